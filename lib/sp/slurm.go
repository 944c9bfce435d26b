package sp

import (
	"context"

	"github.com/structpred/structpred/lib/internal/cluster"
	"github.com/structpred/structpred/lib/internal/datafile"
	"github.com/structpred/structpred/lib/internal/filefit"
	"github.com/structpred/structpred/lib/internal/model"
)

// A program that imports this package is its own worker. It serves from here, so
// that its author has no call to forget, and nothing of theirs runs on a node.
func init() { cluster.ServeIfWorker() }

// WithSlurm returns a context under which long calls run on a Slurm cluster, on
// up to so many workers. Each is a job that srun starts with args, such as
// "--partition=short" or "--cpus-per-task=8"; no shell sees them.
//
// CrossValidate, Test, LearningCurve, ValidationCurve and the searches of AutoRidge
// and Auto then give what they give here, bit for bit on like processors. A Nyström
// fit is shared out by rows, and [Learner.FitFiles] by files; those agree up to rounding.
//
// A loss of yours on finite outputs travels as its table. Any other function of
// yours is refused: "sprepl sweep --slurm" runs a whole notebook there instead.
//
// The workers are this same program, whose file must be at the same path on the nodes.
// They start when a call needs them, and end 20 seconds after the last, on an interrupt,
// or with this process. A piece of work whose worker is lost is run again.
func WithSlurm(ctx context.Context, workers int, args ...string) context.Context {
	return cluster.With(live(ctx), workers, args)
}

// FitFiles is Fit on the rows of some files, which it reads a block at a time and
// never holds, so they may exceed the memory. Under [WithSlurm] each worker reads
// whole files for itself. The learner must be QS with Nystrom or NystromAt, and may
// have an intercept and a scaling.
//
// The files are read as by the reader of the loss's labels, such as [ReadClasses], with
// these options; their features must be numbers. The model predicts as Fit on the
// joined files would, up to rounding. Like an exported one, it has no weights α.
func (l Learner[Z, Y]) FitFiles(ctx context.Context, paths []string, options ...ReadOption) (Model[Z, Y], error) {
	m, err := fitFiles(ctx, l.learner, paths, options)
	return Model[Z, Y]{m}, err
}

func fitFiles(ctx context.Context, l *model.Learner, paths []string, options []ReadOption) (*model.Model, error) {
	o, err := readOptions(datafile.Unlabeled, options)
	if err != nil {
		return nil, err
	}
	return filefit.Fit(live(ctx), learnerOf(l), paths, o)
}
