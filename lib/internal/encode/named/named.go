// Package named turns rows that map the names of features to their values into
// sparse rows, with a column for each name that occurs in training. A structured
// input has such a map for each of its parts.
package named

import (
	"cmp"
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

func init() {
	dataset.RegisterEncoder("named features", load)
	dataset.RegisterSource("named features", new(Source))
}

// A Source holds rows by their non-zeros, with the names numbered.
type Source struct {
	names  []string    // sorted
	x      rows.Sparse // the rows, or all their parts
	starts []int       // row i has the parts from starts[i] up to starts[i+1]; nil if it has none
}

type portable struct {
	Names  []string
	X      rows.Sparse
	Starts []int
}

// MarshalCBOR lets the rows go to another process.
func (s *Source) MarshalCBOR() ([]byte, error) { return spec.Marshal(portable{s.names, s.x, s.starts}) }

// UnmarshalCBOR undoes MarshalCBOR.
func (s *Source) UnmarshalCBOR(data []byte) error {
	var p portable
	err := spec.Unmarshal(data, &p)
	*s = Source{p.Names, p.X, p.Starts}
	return err
}

// New copies the rows.
func New(features []map[string]float64) (*Source, error) {
	columns := map[string]int32{}
	for i, row := range features {
		if err := check(row); err != nil {
			return nil, fmt.Errorf("row %d: %w", i, err)
		}
		for name := range row {
			columns[name] = 0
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

// NewParts copies rows that are made of parts.
func NewParts(features [][]map[string]float64) (*Source, error) {
	starts := []int{0}
	for i, row := range features {
		if len(row) == 0 {
			return nil, fmt.Errorf("row %d has no parts", i)
		}
		for k, part := range row {
			if err := check(part); err != nil {
				return nil, fmt.Errorf("row %d, part %d: %w", i, k, err)
			}
		}
		starts = append(starts, starts[i]+len(row))
	}
	s, err := New(slices.Concat(features...))
	if err == nil {
		s.starts = starts
	}
	return s, err
}

func check(features map[string]float64) error {
	for name, v := range features {
		if !linalg.Finite(v) {
			return fmt.Errorf("feature %q is %v", name, v)
		}
	}
	return nil
}

func (s *Source) Len() int {
	if s.starts != nil {
		return len(s.starts) - 1
	}
	return s.x.Len()
}

func (s *Source) Pick(indices []int) dataset.Source {
	if s.starts == nil {
		return &Source{names: s.names, x: s.x.Pick(indices).(rows.Sparse)}
	}
	picked := &Source{s.names, rows.Sparse{Columns: s.x.Columns}, []int{0}}
	for _, i := range indices {
		picked.x.Rows = append(picked.x.Rows, s.x.Rows[s.starts[i]:s.starts[i+1]]...)
		picked.starts = append(picked.starts, picked.x.Len())
	}
	return picked
}

// Append returns the rows of s and then those of more.
func (s *Source) Append(more dataset.Source) (dataset.Source, error) {
	other, err := likeness(more, s.starts != nil)
	if err != nil {
		return nil, err
	}
	all := &Source{names: slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.names, other.names)))), starts: slices.Clone(s.starts)}
	all.x = rows.Sparse{Columns: len(all.names), Rows: slices.Concat(s.under(all.names).Rows, other.under(all.names).Rows)}
	for i := 1; i < len(other.starts); i++ {
		all.starts = append(all.starts, s.x.Len()+other.starts[i])
	}
	return all, nil
}

func likeness(source dataset.Source, parts bool) (*Source, error) {
	switch s, ok := source.(*Source); {
	case ok && parts == (s.starts != nil):
		return s, nil
	case parts:
		return nil, errors.New("want named features for each part of a row, as WithPartFeatures gives")
	}
	return nil, errors.New("want named features for each row, as WithFeatures gives")
}

// under returns the rows or parts with a column for each of some sorted names, and no others.
func (s *Source) under(names []string) rows.Sparse {
	places := make([]int32, len(s.names)) // each column plus 1, 0 until it is looked up, or −1
	x := rows.Sparse{Columns: len(names), Rows: make([]rows.Row, s.x.Len())}
	for i, from := range s.x.Rows {
		row := rows.Row{Index: make([]int32, 0, len(from.Index)), Value: make([]float64, 0, len(from.Index))}
		for k, j := range from.Index {
			if places[j] == 0 {
				places[j] = -1
				if at, known := slices.BinarySearch(names, s.names[j]); known {
					places[j] = int32(at) + 1
				}
			}
			if places[j] > 0 {
				row.Index, row.Value = append(row.Index, places[j]-1), append(row.Value, from.Value[k])
			}
		}
		x.Rows[i] = row
	}
	return x
}

// Describe adds the features to the data's summary.
func (s *Source) Describe(summary *result.Summary) {
	if s.starts != nil {
		summary.Add("parts", "%d", s.x.Len())
	}
	summary.Add("features", "%d names, of which %.3g at a time are not 0", len(s.names), rows.Density(s.x)*float64(len(s.names)))
}

func (s *Source) Fit(context.Context) (dataset.Encoder, error) {
	used := make([]bool, len(s.names))
	for _, row := range s.x.Rows {
		for _, j := range row.Index {
			used[j] = true
		}
	}
	e := Encoder{Parts: s.starts != nil}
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
type Encoder struct {
	Names []string
	Parts bool
}

// PartWidth is for dataset.PartWidth.
func (e Encoder) PartWidth() int {
	if e.Parts {
		return len(e.Names)
	}
	return 0
}

// Encode leaves out the features that training never saw, as is usual for rare ones.
func (e Encoder) Encode(ctx context.Context, source dataset.Source) (_ rows.Rows, notes []string, err error) {
	s, err := likeness(source, e.Parts)
	if err != nil {
		return nil, nil, err
	}
	x, strangers := s.under(e.Names), 0
	if e.Parts {
		x, err = rows.JoinParts(x, s.starts)
		return x, nil, cmp.Or(err, ctx.Err())
	}
	for i, row := range x.Rows {
		if len(row.Index) == 0 && len(s.x.Rows[i].Index) > 0 {
			strangers++
		}
	}
	if strangers > 0 {
		notes = []string{fmt.Sprintf("%d of %d rows have no feature that training saw", strangers, s.Len())}
	}
	return x, notes, ctx.Err()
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
