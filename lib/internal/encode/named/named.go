// Package named turns rows that map the names of features to their values into
// sparse rows, with a column for each name that occurs in training.
package named

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/result"
	"github.com/structpred/structpred/lib/internal/rows"
	"github.com/structpred/structpred/lib/internal/spec"
)

func init() { dataset.RegisterEncoder("named features", load) }

// A Source holds rows by their non-zeros, with the names numbered.
type Source struct {
	names []string // sorted
	x     rows.Sparse
}

// New copies the rows.
func New(features []map[string]float64) (*Source, error) {
	columns := map[string]int32{}
	for i, row := range features {
		for name, v := range row {
			if columns[name] = 0; !linalg.Finite(v) {
				return nil, fmt.Errorf("row %d: feature %q is %v", i, name, v)
			}
		}
	}
	s := &Source{names: slices.Sorted(maps.Keys(columns))}
	for j, name := range s.names {
		columns[name] = int32(j)
	}
	s.x = rows.Sparse{Columns: len(columns), Rows: make([]rows.Row, len(features))}
	for i, row := range features {
		r := rows.Row{Index: make([]int32, 0, len(row)), Value: make([]float64, 0, len(row))}
		for name, v := range row {
			if v != 0 {
				r.Index = append(r.Index, columns[name])
			}
		}
		slices.Sort(r.Index)
		for _, j := range r.Index {
			r.Value = append(r.Value, row[s.names[j]])
		}
		s.x.Rows[i] = r
	}
	return s, nil
}

func (s *Source) Len() int { return s.x.Len() }

func (s *Source) Pick(indices []int) dataset.Source {
	return &Source{s.names, s.x.Pick(indices).(rows.Sparse)}
}

func (s *Source) Fit(context.Context) (dataset.Encoder, error) {
	used := make([]bool, len(s.names))
	for _, row := range s.x.Rows {
		for _, j := range row.Index {
			used[j] = true
		}
	}
	var e Encoder
	for j, name := range s.names {
		if used[j] {
			e.Names = append(e.Names, name)
		}
	}
	if e.Names == nil {
		return nil, errors.New("every feature is 0 in every row")
	}
	return e, nil
}

// An Encoder holds the names of the training rows' features, sorted.
type Encoder struct{ Names []string }

// Encode leaves out the features that training never saw, as is usual for rare ones.
func (e Encoder) Encode(ctx context.Context, source dataset.Source) (rows.Rows, []string, error) {
	s, ok := source.(*Source)
	if !ok {
		return nil, nil, errors.New("the model takes named features: give them to the data with WithFeatures")
	}
	places := make([]int32, len(s.names)) // each column plus 1, 0 until it is looked up, or −1
	x, strangers := rows.Sparse{Columns: len(e.Names), Rows: make([]rows.Row, s.Len())}, 0
	for i, from := range s.x.Rows {
		row := rows.Row{Index: make([]int32, 0, len(from.Index)), Value: make([]float64, 0, len(from.Index))}
		for k, j := range from.Index {
			if places[j] == 0 {
				places[j] = -1
				if at, known := slices.BinarySearch(e.Names, s.names[j]); known {
					places[j] = int32(at) + 1
				}
			}
			if places[j] > 0 {
				row.Index, row.Value = append(row.Index, places[j]-1), append(row.Value, from.Value[k])
			}
		}
		if x.Rows[i] = row; len(row.Index) == 0 && len(from.Index) > 0 {
			strangers++
		}
	}
	if strangers > 0 {
		return x, []string{fmt.Sprintf("%d of %d rows have no feature that training saw", strangers, s.Len())}, ctx.Err()
	}
	return x, nil, ctx.Err()
}

// Attribute implements dataset.Attributor.
func (e Encoder) Attribute(_ dataset.Source, terms rows.Row) (named []result.Term, _ []result.Passage) {
	for j, score := range terms.NonZeros() {
		named = append(named, result.Term{Name: e.Names[j], Score: score})
	}
	return named, nil
}

func (e Encoder) Save() (spec.Record, error) { return spec.Pack("named features", e) }

func load(record spec.Record) (dataset.Encoder, error) {
	var e Encoder
	if err := record.Unpack(&e); err != nil {
		return nil, err
	}
	if len(e.Names) == 0 || !slices.IsSorted(e.Names) {
		return nil, spec.ErrDamaged
	}
	return e, nil
}
