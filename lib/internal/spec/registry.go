package spec

import (
	"maps"
	"reflect"
	"slices"
)

// A Registry names the struct types that hold one stage's settings. It is filled
// as the program starts, and only read afterwards.
type Registry struct {
	Of    string // the stage, for messages
	types map[string]reflect.Type
	kinds map[reflect.Type]string
}

// Add registers the type of example under a kind.
func (r *Registry) Add(kind string, example any) {
	if r.types == nil {
		r.types, r.kinds = map[string]reflect.Type{}, map[reflect.Type]string{}
	}
	if r.types[kind] != nil {
		panic("spec: a second " + r.Of + " of kind " + kind)
	}
	t := reflect.TypeOf(example)
	r.types[kind], r.kinds[t] = t, kind
}

// Kinds lists what is registered.
func (r *Registry) Kinds() []string { return slices.Sorted(maps.Keys(r.types)) }

// Pack returns the spec of v. A type that is not registered has none.
func (r *Registry) Pack(v any) (Record, error) {
	kind, ok := r.kinds[reflect.TypeOf(v)]
	if !ok {
		return Record{}, ErrNone
	}
	return Pack(kind, v)
}

// Build undoes Pack.
func (r *Registry) Build(record Record) (any, error) {
	t, ok := r.types[record.Kind]
	if !ok {
		return nil, record.Unknown(r.Of)
	}
	v := reflect.New(t)
	err := record.Unpack(v.Interface())
	return v.Elem().Interface(), err
}

// Marshal encodes the spec of v, for a value that is a field of another spec.
func (r *Registry) Marshal(v any) ([]byte, error) {
	record, err := r.Pack(v)
	if err != nil {
		return nil, err
	}
	return Marshal(record)
}

// Unmarshal undoes Marshal.
func (r *Registry) Unmarshal(data []byte) (any, error) {
	var record Record
	if err := Unmarshal(data, &record); err != nil {
		return nil, err
	}
	return r.Build(record)
}
