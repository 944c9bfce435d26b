package cluster

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"
)

// MaxWorkers bounds a pool, each of whose workers takes an srun on this machine.
const MaxWorkers = 1000

// linger is how long workers wait for the next call, so that it need not queue again.
const linger = 20 * time.Second

// A pool holds the workers of one context. One call at a time uses it.
type pool struct {
	args  []string
	size  int
	fault error // what was wrong with the arguments

	turn    chan struct{} // its holder owns the fields below
	workers []*worker     // nil where none has been started
	idle    *time.Timer
}

type key struct{}

// With returns a context whose jobs run on up to so many workers, which srun starts with args.
func With(ctx context.Context, workers int, args []string) context.Context {
	p := &pool{args: slices.Clone(args), size: 1, turn: make(chan struct{}, 1)}
	switch {
	case workers < 1 || workers > MaxWorkers:
		p.fault = fmt.Errorf("WithSlurm: got %d workers, want 1 to %d", workers, MaxWorkers)
	case len(args) > 0 && !strings.HasPrefix(args[0], "-"):
		p.fault = fmt.Errorf("WithSlurm: got %q, want options of srun such as \"--time=30\"", args[0])
	default:
		p.size = workers
	}
	p.workers = make([]*worker, p.size)
	context.AfterFunc(ctx, p.releaseIfIdle)
	return context.WithValue(ctx, key{}, p)
}

func poolOf(ctx context.Context) *pool {
	p, _ := ctx.Value(key{}).(*pool)
	return p
}

// Size returns the most workers that ctx may use, or 0 if it has no cluster.
func Size(ctx context.Context) int {
	if p := poolOf(ctx); p != nil {
		return p.size
	}
	return 0
}

// acquire waits for the pool's turn, which the caller holds unless there is an error.
func (p *pool) acquire(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case p.turn <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	if p.idle != nil {
		p.idle.Stop()
	}
	return nil
}

func (p *pool) yield() {
	p.idle = time.AfterFunc(linger, p.releaseIfIdle)
	<-p.turn
}

func (p *pool) releaseIfIdle() {
	select {
	case p.turn <- struct{}{}:
		p.end((*worker).release)
		<-p.turn
	default:
	}
}

// end ends every worker in the given way, and waits for that.
func (p *pool) end(how func(*worker)) {
	var all sync.WaitGroup
	for _, w := range p.workers {
		if w != nil {
			all.Go(func() { how(w) })
		}
	}
	all.Wait()
	clear(p.workers)
}
