package output

import (
	"reflect"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A Type is what users hold an output in. Its text is part of the model file format.
type Type string

// The types. Each has a plain form in plainForms.
const (
	Class       Type = "int"
	Real        Type = "float64"
	Set         Type = "sp.Set"
	Ranking     Type = "sp.Ranking"
	Sequence    Type = "sp.Sequence"
	Grades      Type = "sp.Grades"
	Histogram   Type = "sp.Histogram"
	Vector      Type = "sp.Vector"
	Grid        Type = "sp.Grid"
	Pose        Type = "sp.Pose"
	Tree        Type = "sp.Tree"
	LabeledTree Type = "sp.LabeledTree"
	Any         Type = "interface {}" // a user's own values, as they are
)

// plainForms holds an empty list of each type.
var plainForms = map[Type]any{
	Class: []int{}, Real: []float64{}, Set: [][]bool{}, Ranking: [][]int{}, Sequence: [][]int{},
	Grades: [][]float64{}, Histogram: [][]float64{}, Vector: [][]float64{}, Grid: [][][]bool{}, Pose: [][]Joint{},
	Tree: [][]int{}, LabeledTree: [][]Dependency{}, Any: []any{},
}

// As returns outputs whose plain form is T.
func As[T any](values []any) []T {
	typed := make([]T, len(values))
	for i, v := range values {
		typed[i] = v.(T)
	}
	return typed
}

// List undoes As.
func List[T any](typed []T) []any {
	values := make([]any, len(typed))
	for i, v := range typed {
		values[i] = v
	}
	return values
}

// Map returns f of each output.
func Map(values []any, f func(any) any) []any {
	mapped := make([]any, len(values))
	for i, v := range values {
		mapped[i] = f(v)
	}
	return mapped
}

// MapRows returns f of each output, which must be a row of numbers.
func MapRows(values []any, f func([]float64) []float64) [][]float64 {
	mapped := make([][]float64, len(values))
	for i, v := range values {
		mapped[i] = f(v.([]float64))
	}
	return mapped
}

// Clone copies an output that is a slice, so that a caller who changes a
// prediction changes nothing else.
func Clone(v any) any {
	from := reflect.ValueOf(v)
	if from.Kind() != reflect.Slice || from.IsNil() {
		return v
	}
	to := reflect.MakeSlice(from.Type(), from.Len(), from.Len())
	reflect.Copy(to, from)
	return to.Interface()
}

// Coordinates returns a copy of an output as numbers, or nil if its type has none.
func (t Type) Coordinates(v any) []float64 {
	numbers := []float64{}
	switch t {
	case Real:
		return []float64{v.(float64)}
	case Vector, Histogram, Grades:
		return append(numbers, v.([]float64)...)
	case Set:
		return Indicators(v.([]bool))
	case Ranking:
		for _, position := range Positions(v.([]int)) {
			numbers = append(numbers, float64(position))
		}
		return numbers
	}
	return nil
}

// HasCoordinates reports whether Coordinates serves the type.
func (t Type) HasCoordinates() bool {
	return slices.Contains([]Type{Real, Vector, Histogram, Grades, Set, Ranking}, t)
}

// Near reports whether two outputs are equal but for rounding.
func Near(a, b any) bool {
	switch x := a.(type) {
	case float64:
		y, ok := b.(float64)
		return ok && floats.EqualApprox([]float64{x}, []float64{y}, Tolerance)
	case []float64:
		y, ok := b.([]float64)
		return ok && floats.EqualApprox(x, y, Tolerance)
	}
	return reflect.DeepEqual(a, b)
}
