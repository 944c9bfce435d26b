package encode

import (
	"context"
	"fmt"
	"slices"

	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/memory"
	"github.com/structpred/structpred/lib/internal/rows"
	"github.com/structpred/structpred/lib/internal/table"
)

// Rows encodes a table that has the training table's columns, in any order. The
// notes count what training did not prepare the encoder for.
func (e *Encoder) Rows(ctx context.Context, t *table.Table) (x rows.Rows, notes []string, err error) {
	var surprises Surprises
	x, err = e.encode(ctx, t, &surprises)
	return x, surprises.Notes(), err
}

func (e *Encoder) encode(ctx context.Context, t *table.Table, surprises *Surprises) (rows.Rows, error) {
	sources, err := e.bind(t)
	if err != nil {
		return nil, err
	}
	for _, s := range sources {
		surprises.count(s)
	}
	n, width := t.Len(), e.Width()
	if err := e.checkMemory(sources, n); err != nil {
		return nil, err
	}
	if !e.state.Sparse {
		x := make(rows.Dense, n)
		return x, sources.each(ctx, n, func(i int, row rows.Row) { x[i] = row.Expand(width) })
	}
	x := rows.Sparse{Columns: width, Rows: make([]rows.Row, n)}
	return x, sources.each(ctx, n, func(i int, row rows.Row) {
		x.Rows[i] = rows.Row{Index: slices.Clone(row.Index), Value: slices.Clone(row.Value)}
	})
}

// A source is a column of a table, with all that it takes to encode it.
type source struct {
	*Coding
	height float64 // of a step
	block  Block
	column *table.Column
	places []int32 // of the column's Values among the coding's
}

type sources []source

func (e *Encoder) bind(t *table.Table) (sources, error) {
	var all sources
	for j, b := range e.blocks {
		if !b.Kind.IsFeature() {
			continue
		}
		column, err := t.Match(b.Field, j)
		if err != nil {
			return nil, err
		}
		s := source{Coding: &e.state.Columns[j], height: e.state.Spec.StepHeight, block: b, column: column}
		for _, value := range column.Values {
			s.places = append(s.places, e.values[j].find(value))
		}
		all = append(all, s)
	}
	return all, nil
}

// each calls keep with every row, which it must copy.
func (all sources) each(ctx context.Context, n int, keep func(i int, row rows.Row)) error {
	return linalg.For(ctx, n, 256, func(lo, hi int) {
		var row rows.Row
		for i := lo; i < hi; i++ {
			row = all.encode(row, i)
			keep(i, row)
		}
	})
}

// encode returns row i, in the storage of scratch.
func (all sources) encode(scratch rows.Row, i int) rows.Row {
	row := rows.Row{Index: scratch.Index[:0], Value: scratch.Value[:0]}
	for k := range all {
		switch s := &all[k]; {
		case s.column.Gap(i):
			if s.Flag {
				row = put(row, s.block.To-1, 1)
			}
		case s.block.Kind == table.Text:
			row = s.block.Text.Append(row, s.block.From, s.column.Texts[i])
		case s.block.Kind == table.Category:
			if place := s.places[s.column.Codes[i]]; place != unseen && s.valueWidth() > 0 {
				row = put(row, s.block.From+int(place), 1)
			}
		default:
			row = s.appendNumber(row, s.block.From, s.column.Numbers[i], s.height)
		}
	}
	return row
}

// checkMemory estimates the size of sparse rows from a sample of them.
func (e *Encoder) checkMemory(all sources, n int) error {
	const sample, fewRows = 64, 1 << 12
	if n < fewRows {
		return nil
	}
	rowBytes := 8 * float64(e.Width())
	if e.state.Sparse {
		rowBytes = 0
		for k := range sample {
			rowBytes += 12 * float64(len(all.encode(rows.Row{}, k*(n/sample)).Value)) / sample
		}
	}
	return memory.Check(fmt.Sprintf("encoding %d rows", n), rowBytes/8*float64(n))
}

// Surprises counts the cells that are unlike any in training. Its zero value is empty.
type Surprises struct {
	found []surprise
}

type surprise struct {
	column  string
	gap     bool
	rows    int
	example string
}

func (s *Surprises) count(from source) {
	gaps, novel := surprise{column: from.block.Name, gap: true}, surprise{column: from.block.Name}
	if !from.Flag && from.block.Kind != table.Text && from.block.To > from.block.From {
		gaps.rows = from.column.Gaps()
	}
	for _, code := range from.column.Codes {
		if code >= 0 && from.places[code] == unseen {
			if novel.rows++; novel.rows == 1 {
				novel.example = from.column.Values[code]
			}
		}
	}
	s.add(gaps)
	s.add(novel)
}

func (s *Surprises) add(more surprise) {
	if more.rows == 0 {
		return
	}
	if k := slices.IndexFunc(s.found, func(f surprise) bool { return f.column == more.column && f.gap == more.gap }); k >= 0 {
		s.found[k].rows += more.rows
	} else {
		s.found = append(s.found, more)
	}
}

// Notes returns a sentence for each column and kind of surprise.
func (s *Surprises) Notes() (notes []string) {
	for _, f := range s.found {
		subject := fmt.Sprintf("%d rows have", f.rows)
		if f.rows == 1 {
			subject = "1 row has"
		}
		if f.gap {
			notes = append(notes, fmt.Sprintf("%s a gap in column %q, which had none in training", subject, f.column))
		} else {
			notes = append(notes, fmt.Sprintf("%s a category in column %q that training never saw, such as %s", subject, f.column, table.Show(f.example)))
		}
	}
	return notes
}
