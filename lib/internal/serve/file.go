// Package serve puts a model to use without the types of its outputs: on a file,
// on a stream that it answers in CSV, or on rows of named values.
package serve

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"

	"github.com/structpred/structpred/lib/internal/datafile"
	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/encode"
	"github.com/structpred/structpred/lib/internal/learner"
	"github.com/structpred/structpred/lib/internal/minimize"
	"github.com/structpred/structpred/lib/internal/model"
	"github.com/structpred/structpred/lib/internal/progress"
	"github.com/structpred/structpred/lib/internal/reading"
)

// File returns the prediction for each input in a file. Its labels are not read.
func File(ctx context.Context, m *model.Model, path string, o reading.Options) (p learner.Predictions, err error) {
	f, err := os.Open(path)
	if err != nil {
		return p, err
	}
	defer f.Close()
	if a, ok := m.Predictor.(*learner.Annotator); ok {
		return fileOfSentences(ctx, a, path, f, o)
	}
	notes, err := eachBlock(ctx, m, path, f, o, func(b block) error {
		b.Outputs = append(p.Outputs, b.Outputs...)
		p = b.Predictions // inputs of parts, whose ties matter, come in one block
		return nil
	})
	if err != nil {
		return learner.Predictions{}, err
	}
	p.Notes = notes
	return p, nil
}

// A block is some rows of a file, with their predictions.
type block struct {
	file   *datafile.Table
	inputs dataset.Data
	learner.Predictions
}

// eachBlock predicts for one block after another, and returns the notes on them all.
func eachBlock(ctx context.Context, m *model.Model, name string, content io.Reader, o reading.Options, visit func(block) error) ([]string, error) {
	like, err := m.Likeness()
	if err != nil {
		return nil, err
	}
	o.Follow(like)
	o.Context = cmp.Or(o.Context, ctx)
	var surprises encode.Surprises
	var remarks remarks
	err = reading.Stream(name, content, o, func(file *datafile.Table, d dataset.Data) error {
		counted := d
		if source, ok := d.Source.(encode.Source); ok {
			source.Surprises = &surprises
			counted.Source = source
		}
		p, err := m.PredictInputs(progress.Quiet(ctx), counted)
		if minimize.Failed(err) {
			return cmp.Or(ctx.Err(), file.Error(remarks.place(d.Len(), err)))
		}
		if err != nil {
			p.Notes = append(p.Notes, err.Error())
		}
		remarks.add(d.Len(), p.Notes)
		return visit(block{file, d, p})
	})
	return slices.Concat(surprises.Notes(), remarks.notes()), err
}

// remarks gathers the notes on blocks, which speak of each block's own rows. It
// keeps the first of each kind, so that it does not grow with the file.
type remarks struct {
	rows, blocks int
	first        []remark
}

type remark struct {
	kind, text string
	from, to   int // its block's rows, from 1
	again      int // later blocks with a note of its kind
}

var figures = regexp.MustCompile(`\d+`)

func (r *remarks) add(rows int, notes []string) {
	for _, text := range notes {
		kind := figures.ReplaceAllString(text, "")
		if k := slices.IndexFunc(r.first, func(first remark) bool { return first.kind == kind }); k >= 0 {
			r.first[k].again++
		} else {
			r.first = append(r.first, remark{kind: kind, text: text, from: r.rows + 1, to: r.rows + rows})
		}
	}
	r.rows, r.blocks = r.rows+rows, r.blocks+1
}

// place says which rows an error in the next block is about.
func (r *remarks) place(rows int, err error) error {
	if r.blocks == 0 {
		return err
	}
	return fmt.Errorf("among rows %d to %d: %w", r.rows+1, r.rows+rows, err)
}

func (r *remarks) notes() (notes []string) {
	for _, first := range r.first {
		text := first.text
		if r.blocks > 1 {
			text = fmt.Sprintf("among rows %d to %d: %s", first.from, first.to, text)
		}
		if first.again > 0 {
			text += fmt.Sprintf(" (and likewise in %d more of the %d blocks of rows)", first.again, r.blocks)
		}
		notes = append(notes, text)
	}
	return notes
}
