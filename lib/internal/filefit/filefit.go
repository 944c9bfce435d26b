// Package filefit fits Nyström weights to files that are never held in memory.
//
// Each file is a piece of three passes: to count its rows and find the names of
// its labels, to take its share of the centres, and to sum. So the fit has the
// centres and the numbering that the files would give if they were joined.
package filefit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/structpred/structpred/lib/internal/cluster"
	"github.com/structpred/structpred/lib/internal/datafile"
	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/learner"
	"github.com/structpred/structpred/lib/internal/loss"
	"github.com/structpred/structpred/lib/internal/model"
	"github.com/structpred/structpred/lib/internal/output"
	"github.com/structpred/structpred/lib/internal/progress"
	"github.com/structpred/structpred/lib/internal/random"
	"github.com/structpred/structpred/lib/internal/reading"
	"github.com/structpred/structpred/lib/internal/rows"
	"github.com/structpred/structpred/lib/internal/scale"
	"github.com/structpred/structpred/lib/internal/weights"
)

// Fit returns a model that has coefficients in place of its training rows.
func Fit(ctx context.Context, l *model.Learner, paths []string, o reading.Options) (*model.Model, error) {
	if err := cmp.Or(ctx.Err(), l.Check()); err != nil {
		return nil, err
	}
	f := &fit{learner: l}
	if err := cmp.Or(f.takeWeights(), f.takePaths(paths)); err != nil {
		return nil, err
	}
	ctx, f.bar = progress.Start(ctx, "fitting to files", 3*len(paths))
	defer f.bar.Finish()
	for _, step := range []func(context.Context) error{
		func(ctx context.Context) error { return f.peek(ctx, o) }, f.survey, f.draw, f.sum,
	} {
		if err := step(ctx); err != nil {
			return nil, cmp.Or(ctx.Err(), err)
		}
	}
	return f.model(ctx)
}

// A fit holds what the passes so far have found.
type fit struct {
	learner   *model.Learner
	weights   weights.Nystrom
	intercept bool
	bar       *progress.Task

	files   []file
	plan    plan
	rows    int
	centers rows.Rows
	system  *weights.System
}

func (f *fit) takeWeights() error {
	qs, _ := f.learner.Spec.(learner.QS)
	s := qs.Weights.Spec
	if with, ok := s.(weights.Intercept); ok {
		s, f.intercept = with.Of.Spec, true
	}
	var ok bool
	if f.weights, ok = s.(weights.Nystrom); !ok {
		return fmt.Errorf("only QS with Nystrom or NystromAt can be fitted to files that are not held, and this is %s", f.learner.Name)
	}
	if _, tasks := f.learner.Loss.Tasks(); tasks {
		return fmt.Errorf("%s gives each task its own rows, so it cannot be fitted to files that are not held", f.learner.Loss.Name)
	}
	return nil
}

func (f *fit) takePaths(paths []string) error {
	if len(paths) == 0 {
		return errors.New("the list of files is empty")
	}
	seen := map[string]bool{}
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return err
		}
		if !info.Mode().IsRegular() {
			return fmt.Errorf("%s is not a plain file, which can be read more than once; filepath.Glob lists a folder's files", path)
		}
		if path, err = filepath.Abs(path); err != nil {
			return err
		}
		target, err := filepath.EvalSymlinks(path)
		if err != nil {
			return err
		}
		if seen[target] {
			return fmt.Errorf("%s is listed twice", target)
		}
		f.files, seen[target] = append(f.files, file{Path: path}), true
	}
	return nil
}

// peek takes the columns from the start of the first file.
func (f *fit) peek(ctx context.Context, o reading.Options) (err error) {
	if o.LabelFile != "" {
		if len(f.files) > 1 && !strings.EqualFold(filepath.Ext(o.LabelFile), ".xml") {
			return errors.New("one LabelFile cannot hold the labels of several files: save each with its labels, as numpy.savez(path, X=x, Y=y) does")
		}
		if o.LabelFile, err = filepath.Abs(o.LabelFile); err != nil {
			return err
		}
	}
	if o.CheckVector != nil {
		return errors.New("leave out LabelSpace: the labels are checked against the loss's own space")
	}
	o.Context = ctx
	l := f.learner.Loss
	return reading.Blocks(f.files[0].Path, l.Labels.Type, o, func(b reading.Block) error {
		like := reading.Likeness{Header: b.Header, Width: b.Width(), Sparse: b.IsSparse()}
		like.LabelNames = o.Labels
		f.plan = plan{Loss: loss.Portable{Loss: l}, Request: o.Request, Like: like, Kind: f.learner.Scaling}
		return io.EOF
	})
}

func (f *fit) survey(ctx context.Context) error {
	found, err := each(ctx, f, surveys)
	if err != nil {
		return err
	}
	var tally scale.Tally
	lists := make([][]string, len(found))
	for k, s := range found {
		f.files[k].Rows, f.rows = s.Rows, f.rows+s.Rows
		lists[k] = s.Names
		tally.Add(s.Tally)
	}
	names := datafile.MergeNames(lists)
	if l := f.learner.Loss; l.Labels.Type == output.Class && len(names) > l.Labels.Shape.Size {
		return fmt.Errorf("the files have %d classes, %.8q, but %s has %d", len(names), names[:min(len(names), 10)], l.Name, l.Labels.Shape.Size)
	}
	f.plan.Like.LabelNames, f.plan.Scaling = names, f.learner.Scaling.For(tally)
	return nil
}

func (f *fit) draw(ctx context.Context) error {
	if f.weights.Centers == nil {
		drawn, start := random.Sample(f.weights.Seed, f.rows, f.weights.Count), 0
		for k := range f.files {
			for end := start + f.files[k].Rows; len(drawn) > 0 && drawn[0] < end; drawn = drawn[1:] {
				f.files[k].Centers = append(f.files[k].Centers, drawn[0]-start)
			}
			start += f.files[k].Rows
		}
	}
	found, err := each(ctx, f, draws)
	if err != nil {
		return err
	}
	var centers []rows.Row
	var labels []any
	for _, d := range found {
		centers = append(centers, d.Centers...)
		if labels, err = witnesses(ctx, f.learner.Loss, labels, d.Witnesses.Values); err != nil {
			return err
		}
	}
	f.plan.Witnesses = output.Stored{Type: f.learner.Loss.Labels.Type, Values: labels}
	if f.centers = f.plan.asRows(centers); f.weights.Centers != nil {
		f.centers = rows.Dense(f.weights.Centers)
		return weights.CheckCenters(f.weights.Centers, f.plan.Like.Width)
	}
	return nil
}

func (f *fit) sum(ctx context.Context) (err error) {
	if f.system, err = f.weights.System(ctx, f.centers, f.rows); err != nil {
		return err
	}
	f.plan.Features = new(f.system.Features())
	job, err := sums.Open(ctx, f.plan)
	if err != nil {
		return err
	}
	return job.Run(ctx, len(f.files), func(k int) file { return f.files[k] }, func(_ int, m weights.Moments) error {
		f.system.Add(m)
		f.bar.Add(1)
		return nil
	})
}

func each[R any](ctx context.Context, f *fit, pass cluster.Kind[plan, file, R]) ([]R, error) {
	job, err := pass.Open(ctx, f.plan)
	if err != nil {
		return nil, err
	}
	return job.Map(ctx, f.files, f.bar)
}

func (f *fit) model(ctx context.Context) (*model.Model, error) {
	c, description, err := f.system.Solve(ctx, f.intercept)
	if err != nil {
		return nil, err
	}
	l, like := f.learner.Loss, f.plan.Like
	p, err := learner.Solved(ctx, l, c, description, like.Width, f.plan.Witnesses.Values)
	if err != nil {
		return nil, err
	}
	model.Warn(ctx, l.Misgivings(like.LabelNames))
	fitted := &model.Fitted{
		Learner: f.learner, Rows: f.rows, Width: like.Width, Train: dataset.Data{Header: like.Header}, Scaling: f.plan.Scaling, Exported: true,
	}
	return model.New(l, fitted, p), nil
}
