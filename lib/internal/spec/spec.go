// Package spec stores settings and fitted state as plain data, from which they
// can be built again. Saved files and equality use it; display text is never an
// identity.
//
// The data is a struct's exported fields, in deterministic CBOR. Kinds and field
// names are part of the model file format. A struct may gain a field whose zero
// value keeps the old meaning, tagged `cbor:",omitempty"` so that earlier releases
// still open the files that do not use it.
package spec

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"math"

	"github.com/fxamacker/cbor/v2"
)

var (
	// ErrNone is wrapped by the error for a value that has no spec.
	ErrNone = errors.New("it depends on a function that a file cannot hold")

	// ErrUnknown is wrapped by the error for a kind or a field of a later release.
	ErrUnknown = errors.New("this release does not know")

	// ErrDamaged is wrapped by the error for data that no release wrote.
	ErrDamaged = errors.New("the file is damaged")
)

// maxNesting allows for a sum of some hundreds of losses or kernels.
const maxNesting = 1024

var (
	encoding = must(cbor.CoreDetEncOptions().EncMode())
	decoding = must(cbor.DecOptions{
		ExtraReturnErrors: cbor.ExtraDecErrorUnknownField, FieldNameMatching: cbor.FieldNameMatchingCaseSensitive,
		MaxNestedLevels: maxNesting, MaxArrayElements: math.MaxInt32, MaxMapPairs: math.MaxInt32,
		UTF8: cbor.UTF8DecodeInvalid, // names come from users' files
	}.DecMode())
)

func must[T any](mode T, err error) T {
	if err != nil {
		panic(err)
	}
	return mode
}

// Marshal encodes v, and refuses what Unmarshal could not read back.
func Marshal(v any) ([]byte, error) {
	data, err := encoding.Marshal(v)
	if err != nil {
		return nil, err
	}
	return data, decoding.Wellformed(data)
}

// Unmarshal decodes data into v, and refuses a field that v does not have.
func Unmarshal(data []byte, v any) error {
	err := decoding.Unmarshal(data, v)
	if _, unknown := errors.AsType[*cbor.UnknownFieldError](err); unknown {
		return fmt.Errorf("it has a setting that %w", ErrUnknown)
	}
	if err != nil && !errors.Is(err, ErrUnknown) && !errors.Is(err, ErrDamaged) {
		return fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return err
}

// A Record is an encoded value, and the name of its layout.
type Record struct {
	Kind  string
	Value cbor.RawMessage
	Gob   []byte `cbor:"-"` // stands for Value in a file of format 1
}

// Pack encodes v.
func Pack(kind string, v any) (Record, error) {
	data, err := Marshal(v)
	return Record{Kind: kind, Value: data}, err
}

// Unpack decodes the record into v.
func (r Record) Unpack(v any) error {
	if r.Gob != nil {
		return gob.NewDecoder(bytes.NewReader(r.Gob)).Decode(v)
	}
	return Unmarshal(r.Value, v)
}

// Equal reports whether two records that this release packed hold the same value.
func (r Record) Equal(other Record) bool {
	return r.Kind == other.Kind && bytes.Equal(r.Value, other.Value)
}

// Unknown returns the error for a record whose kind nothing registered.
func (r Record) Unknown(of string) error {
	return fmt.Errorf("it has a kind of %s, %.40q, that %w", of, r.Kind, ErrUnknown)
}
