package output

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"reflect"

	"github.com/structpred/structpred/lib/internal/spec"
)

// Stored is a list of outputs that can be a field of a spec or of a saved state.
type Stored struct {
	Type   Type
	Values []any
}

// MarshalCBOR writes users' own values as a gob, which knows their types by name.
func (s Stored) MarshalCBOR() ([]byte, error) {
	list := s.Type.NewList().Elem()
	for _, v := range s.Values {
		element := reflect.New(list.Type().Elem()).Elem()
		if v != nil {
			element.Set(reflect.ValueOf(v))
		}
		list = reflect.Append(list, element)
	}
	content := list.Interface()
	if s.Type == Any {
		var b bytes.Buffer
		if err := gob.NewEncoder(&b).Encode(content); err != nil {
			return nil, fmt.Errorf("cannot save the training labels (pass a value of each type of yours to gob.Register, here and before Load): %w", err)
		}
		content = b.Bytes()
	}
	record, err := spec.Pack(string(s.Type), content)
	if err != nil {
		return nil, err
	}
	return spec.Marshal(record)
}

// UnmarshalCBOR undoes MarshalCBOR.
func (s *Stored) UnmarshalCBOR(data []byte) error {
	var record spec.Record
	if err := spec.Unmarshal(data, &record); err != nil {
		return err
	}
	if s.Type = Type(record.Kind); plainForms[s.Type] == nil && s.Type != "" {
		return record.Unknown("output")
	}
	if s.Type == Any {
		if err := spec.Unmarshal(record.Value, &record.Gob); err != nil {
			return err
		}
	}
	list := s.Type.NewList()
	err := record.Unpack(list.Interface())
	s.Values = Elements(list.Elem())
	return err
}

// NewList returns a pointer to an empty slice of the type's plain form.
func (t Type) NewList() reflect.Value {
	if form, ok := plainForms[t]; ok {
		return reflect.New(reflect.TypeOf(form))
	}
	return reflect.ValueOf(new([]any))
}

// Elements returns the outputs in a slice of any type.
func Elements(list reflect.Value) (values []any) {
	for i := range list.Len() {
		values = append(values, list.Index(i).Interface())
	}
	return values
}

// UnpackGob decodes a record of format 1 into the struct that rest points to, and
// returns its one further field, a list of outputs. It takes one pass, because
// gob cannot skip a list that holds a nil.
func (t Type) UnpackGob(record spec.Record, list string, rest any) ([]any, error) {
	known := reflect.ValueOf(rest).Elem()
	fields := append(reflect.VisibleFields(known.Type()), reflect.StructField{Name: list, Type: t.NewList().Type().Elem()})
	whole := reflect.New(reflect.StructOf(fields)).Elem()
	err := record.Unpack(whole.Addr().Interface())
	for i := range known.NumField() {
		known.Field(i).Set(whole.Field(i))
	}
	return Elements(whole.FieldByName(list)), err
}
