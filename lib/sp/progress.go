package sp

import (
	"context"

	"github.com/structpred/structpred/lib/internal/progress"
	"github.com/structpred/structpred/lib/internal/result"
)

// Progress is the state of a long call, or a warning from it.
type Progress struct {
	Task        string
	Done, Total int    // Total is 0 when it is not known
	Finished    bool   // the task's last report, whether it succeeded or not
	Live        any    // a drawable snapshot such as a solver's convergence so far, or nil
	Warning     string // when not empty, the other fields are unset
	Status      string // under WithSlurm, how many pieces of work are queued, running and done
}

// WithProgress returns a context under which long calls report to report, one
// call at a time. A cell's ctx already reports to the screen.
func WithProgress(ctx context.Context, report func(Progress)) context.Context {
	if report == nil {
		report = func(Progress) {}
	}
	return progress.With(live(ctx), func(r progress.Report) {
		if history, ok := r.Live.(result.Convergence); ok {
			r.Live = convergenceOf(history)
		}
		report(Progress(r))
	})
}
