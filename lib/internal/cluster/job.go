// Package cluster spreads the pieces of a computation over Slurm's nodes.
//
// A worker is this same program, started by srun and spoken to through its
// standard input and output. Slurm does all the scheduling, and no port is opened.
// Without a cluster in the context, the same pieces run here, one after another.
package cluster

import (
	"context"
	"errors"
	"fmt"

	"github.com/structpred/structpred/lib/internal/progress"
	"github.com/structpred/structpred/lib/internal/spec"
)

// An Error is a fault of the cluster, or of work that cannot go there. It says
// nothing of the method that was being run.
type Error struct{ error }

func (e Error) Unwrap() error { return e.error }

// Refusal returns the error for work that cannot travel, for the given reason.
func Refusal(reason error) error {
	if _, worded := errors.AsType[Error](reason); worded {
		return reason
	}
	return Error{fmt.Errorf("this cannot be sent to Slurm's workers: %w; run the whole notebook there instead, with sprepl sweep --slurm", reason)}
}

// A Kind is a computation in pieces. S is what all pieces share, P is a piece,
// and R is its result. All three travel as package spec encodes them.
type Kind[S, P, R any] struct {
	name string
	open func(context.Context, S) (func(context.Context, P) (R, error), error)
}

// An opener and a server are a Kind's functions, on encoded values.
type (
	opener func(ctx context.Context, shared []byte) (server, error)
	server func(ctx context.Context, piece []byte) ([]byte, error)
)

var kinds = map[string]opener{}

// Define registers a kind of computation. Call it as the program starts.
// open returns the function that does one piece, whose result must not depend on
// the pieces that it did before.
func Define[S, P, R any](name string, open func(context.Context, S) (func(context.Context, P) (R, error), error)) Kind[S, P, R] {
	kinds[name] = func(ctx context.Context, data []byte) (server, error) {
		var shared S
		if err := spec.Unmarshal(data, &shared); err != nil {
			return nil, err
		}
		do, err := open(ctx, shared)
		return func(ctx context.Context, data []byte) ([]byte, error) {
			var piece P
			if err := spec.Unmarshal(data, &piece); err != nil {
				return nil, err
			}
			result, err := do(ctx, piece)
			if err != nil {
				return nil, err
			}
			return spec.Marshal(result)
		}, err
	}
	return Kind[S, P, R]{name, open}
}

// A Job is a Kind with what its pieces share. A worker is sent that once.
type Job[P, R any] struct {
	local   func(context.Context, P) (R, error)
	opening *opening // nil if the job is local
}

// An opening is the encoded start of a job.
type opening struct {
	kind   string
	shared []byte
}

// Open returns the job, on the cluster of ctx if it has one. What cannot travel is refused here.
func (k Kind[S, P, R]) Open(ctx context.Context, shared S) (Job[P, R], error) {
	if Size(ctx) == 0 {
		do, err := k.open(ctx, shared)
		return Job[P, R]{local: do}, err
	}
	data, err := spec.Marshal(shared)
	if err != nil {
		return Job[P, R]{}, Refusal(err)
	}
	return Job[P, R]{opening: &opening{k.name, data}}, nil
}

// Run does the pieces from 0 to n−1, and calls done once for each: in order if
// they run here, and otherwise as they finish. It stops at the first error.
// piece and done are called on the caller's goroutine, and piece may be called again.
func (j Job[P, R]) Run(ctx context.Context, n int, piece func(k int) P, done func(k int, result R) error) error {
	if j.opening != nil {
		encode := func(k int) ([]byte, error) { return spec.Marshal(piece(k)) }
		return poolOf(ctx).run(ctx, j.opening, n, encode, func(k int, data []byte) error {
			var result R
			if err := spec.Unmarshal(data, &result); err != nil {
				return Error{err}
			}
			return done(k, result)
		})
	}
	for k := range n {
		result, err := j.local(ctx, piece(k))
		if err == nil {
			err = done(k, result)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Map returns the result of each piece, and counts them on bar, which may be nil.
func (j Job[P, R]) Map(ctx context.Context, pieces []P, bar *progress.Task) ([]R, error) {
	results := make([]R, len(pieces))
	return results, j.Run(ctx, len(pieces), func(k int) P { return pieces[k] }, func(k int, result R) error {
		results[k] = result
		bar.Add(1)
		return nil
	})
}
