package filefit

import (
	"context"
	"fmt"
	"slices"

	"github.com/structpred/structpred/lib/internal/cluster"
	"github.com/structpred/structpred/lib/internal/datafile"
	"github.com/structpred/structpred/lib/internal/loss"
	"github.com/structpred/structpred/lib/internal/output"
	"github.com/structpred/structpred/lib/internal/progress"
	"github.com/structpred/structpred/lib/internal/reading"
	"github.com/structpred/structpred/lib/internal/rows"
	"github.com/structpred/structpred/lib/internal/scale"
	"github.com/structpred/structpred/lib/internal/target"
	"github.com/structpred/structpred/lib/internal/weights"
)

// A plan is what the files of a pass share. Each pass fills in more of it.
type plan struct {
	Loss    loss.Portable
	Request datafile.Request
	Like    reading.Likeness
	Kind    scale.Kind

	Scaling   scale.Transform
	Witnesses output.Stored // a few labels, to which the loss binds the decoder that it would bind to all
	Features  *weights.Features
}

// A file is a piece of a pass.
type file struct {
	Path    string
	Rows    int   // 0 until they have been counted
	Centers []int // its rows that were drawn
}

// blocks calls visit with each block and the number of its first row, and returns how many rows there are.
func (p plan) blocks(ctx context.Context, f file, visit func(b reading.Block, first int) error) (n int, err error) {
	o := reading.Options{Request: p.Request}
	o.Follow(p.Like)
	o.Context = ctx
	err = reading.Blocks(f.Path, p.Loss.Loss.Labels.Type, o, func(b reading.Block) error {
		b.X = p.Scaling.Apply(b.X)
		n += b.Len()
		return visit(b, n-b.Len())
	})
	if err == nil && f.Rows > 0 && n != f.Rows {
		err = fmt.Errorf("%s changed during the fit: it had %d rows, and now has %d", f.Path, f.Rows, n)
	}
	return n, err
}

// labels returns a block's labels, which suit the loss.
func (p plan) labels(b reading.Block) ([]any, error) {
	ys, _, err := b.Labels()
	if err != nil {
		return nil, err
	}
	for i, y := range ys {
		if err := p.Loss.Loss.Labels.Member(y); err != nil {
			return nil, b.File.RowError(i, err)
		}
	}
	return ys, nil
}

func (p plan) asRows(list []rows.Row) rows.Rows {
	sparse := rows.Sparse{Columns: p.Like.Width, Rows: list}
	if p.Like.Sparse {
		return sparse
	}
	return rows.Expand(sparse)
}

// pass defines a pass that needs nothing to be prepared.
func pass[R any](name string, do func(plan, context.Context, file) (R, error)) cluster.Kind[plan, file, R] {
	return cluster.Define(name, func(_ context.Context, p plan) (func(context.Context, file) (R, error), error) {
		return func(ctx context.Context, f file) (R, error) { return do(p, ctx, f) }, nil
	})
}

var (
	surveys = pass("survey of a file", plan.survey)
	draws   = pass("draw from a file", plan.draw)
	sums    = pass("sums of a file", plan.sum)
)

type surveyed struct {
	Rows  int
	Names []string    // of its labels
	Tally scale.Tally // if the features are to be scaled
}

func (p plan) survey(ctx context.Context, f file) (s surveyed, err error) {
	var last reading.Block
	s.Rows, err = p.blocks(ctx, f, func(b reading.Block, _ int) error {
		if last = b; p.Kind != scale.Unscaled {
			s.Tally.Add(scale.TallyOf(b.X))
		}
		return nil
	})
	if err == nil {
		_, s.Names, err = last.Labels()
	}
	return s, err
}

type drawn struct {
	Centers   []rows.Row
	Witnesses output.Stored
}

func (p plan) draw(ctx context.Context, f file) (d drawn, err error) {
	l := p.Loss.Loss
	d.Witnesses.Type = l.Labels.Type
	_, err = p.blocks(ctx, f, func(b reading.Block, first int) error {
		for len(d.Centers) < len(f.Centers) && f.Centers[len(d.Centers)] < first+b.Len() {
			row := b.X.At(f.Centers[len(d.Centers)] - first)
			d.Centers = append(d.Centers, rows.Row{Index: slices.Clone(row.Index), Value: slices.Clone(row.Value)})
		}
		ys, err := p.labels(b)
		if err == nil {
			d.Witnesses.Values, err = witnesses(ctx, l, d.Witnesses.Values, ys)
		}
		return err
	})
	return d, err
}

// maxWitnesses bounds the labels that a decoder may depend on, and so the width of an embedding that has a column for each.
const maxWitnesses = 1 << 14

// witnesses returns a few labels that stand for the known ones and for more.
func witnesses(ctx context.Context, l *loss.Loss, known, more []any) ([]any, error) {
	ys, _ := l.Labels.Distinct(slices.Concat(known, more))
	d, err := l.Bind(progress.Quiet(ctx), ys, nil)
	if err != nil {
		return nil, err
	}
	if d.U.Identity || d.U.Groups && l.Labels.Each == nil {
		return nil, errUnbounded(l)
	}
	if ys = target.Witnesses(progress.Quiet(ctx), l, d.U, ys); len(ys) > maxWitnesses {
		return nil, fmt.Errorf("the decoder of %s depends on more than %d different labels, the limit for a fit to files", l.Name, maxWitnesses)
	}
	return output.Map(ys, output.Clone), nil
}

func errUnbounded(l *loss.Loss) error {
	return fmt.Errorf("the decoder of %s needs every training label, so it cannot be fitted to files that are not held: read them, and use Fit", l.Name)
}

func (p plan) sum(ctx context.Context, f file) (weights.Moments, error) {
	l, few := p.Loss.Loss, p.Witnesses.Values
	alone, err := l.Bind(progress.Quiet(ctx), few, nil)
	if err != nil {
		return weights.Moments{}, err
	}
	summer, err := p.Features.Summer()
	if err != nil {
		return weights.Moments{}, err
	}
	_, err = p.blocks(ctx, f, func(b reading.Block, _ int) error {
		ys, err := p.labels(b)
		if err != nil {
			return err
		}
		// After the witnesses, a block's labels get the columns that every other block's get.
		d, err := l.Bind(progress.Quiet(ctx), slices.Concat(few, ys), nil)
		if err != nil {
			return err
		}
		if last := len(few) - 1; !slices.Equal(d.U.Block(last, last+1).Data, alone.U.Block(last, last+1).Data) {
			return errUnbounded(l)
		}
		return summer.Add(ctx, b.X, d.U.Range(len(few), d.U.Rows))
	})
	return summer.Moments(), err
}
