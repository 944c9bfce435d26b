package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/structpred/structpred/lib/internal/order"
	"github.com/structpred/structpred/lib/internal/progress"
)

const (
	// attempts is how often a piece is tried, and how many workers in a row may fail in one place of the pool.
	attempts = 3

	// Slurm is asked why the workers are queued at these intervals, doubling, so as to spare its controller.
	firstInquiry, lastInquiry = 2 * time.Second, time.Minute
)

// A run is one call's use of a pool. All its fields belong to the caller's
// goroutine. Others only wait for workers, and post what to do next.
type run struct {
	*pool
	job    *opening
	encode func(k int) ([]byte, error)
	done   func(k int, result []byte) error

	events chan func() error
	over   chan struct{}

	queue    []int       // of pieces
	tries    map[int]int // the workers that were lost on each piece
	finished int
	seats    []seat
	reason   string // why no worker has started, in Slurm's word
}

// A seat is the state of one place in the pool.
type seat struct {
	state    state
	failures int // since it last finished a piece
}

type state int

const (
	vacant state = iota
	starting
	ready
	busy
	abandoned
)

func (p *pool) run(ctx context.Context, job *opening, n int, encode func(int) ([]byte, error), done func(int, []byte) error) error {
	if p.fault != nil {
		return Error{p.fault}
	}
	if err := p.acquire(ctx); err != nil {
		return err
	}
	defer p.yield()
	r := &run{
		pool: p, job: job, encode: encode, done: done, events: make(chan func() error), over: make(chan struct{}),
		queue: order.UpTo(n), tries: map[int]int{}, seats: make([]seat, p.size),
	}
	defer r.close(ctx)
	tick := time.NewTicker(time.Second / 2)
	defer tick.Stop()
	r.inquire(ctx, firstInquiry)
	for r.finished < n {
		err := r.assign(ctx)
		if progress.SetStatus(ctx, r.status()); err != nil {
			return err
		}
		select {
		case next := <-r.events:
			err = next()
		case <-tick.C:
		case <-ctx.Done():
			err = ctx.Err()
		}
		if err != nil {
			return cmp.Or(ctx.Err(), err)
		}
	}
	return nil
}

// close leaves the workers for the next call, unless this one was cut short.
func (r *run) close(ctx context.Context) {
	close(r.over)
	if len(r.queue)+r.count(busy) > 0 || ctx.Err() != nil {
		r.end((*worker).cancel)
	}
	progress.SetStatus(ctx, "")
}

// await calls wait on another goroutine, and then its result on the run's.
func (r *run) await(wait func() (next func() error)) {
	go func() {
		select {
		case r.events <- wait():
		case <-r.over:
		}
	}()
}

func (r *run) count(s state) (n int) {
	for _, seat := range r.seats {
		if seat.state == s {
			n++
		}
	}
	return n
}

// assign gives pieces to the workers that are ready, and starts workers for the rest.
// A queued worker has no piece, so it holds nothing up.
func (r *run) assign(ctx context.Context) error {
	unclaimed := len(r.queue) - r.count(ready) - r.count(starting)
	for i := 0; i < len(r.seats) && len(r.queue) > 0; i++ {
		var err error
		switch s := r.seats[i].state; {
		case s == ready:
			err = r.hand(ctx, i)
		case s == vacant && (unclaimed > 0 || r.workers[i] != nil):
			unclaimed--
			err = r.fill(ctx, i)
		}
		if err != nil {
			return Error{err}
		}
	}
	return nil
}

// fill finds a worker for a seat, which may be left from the last call.
func (r *run) fill(ctx context.Context, i int) (err error) {
	if r.workers[i] == nil || r.workers[i].hasEnded() {
		if r.workers[i], err = start(r.args); err != nil {
			return err
		}
	}
	w := r.workers[i]
	r.seats[i].state = starting
	r.await(func() func() error {
		if <-w.greeted; w.fault != nil {
			reason := w.loss(w.fault)
			return func() error { return r.replace(ctx, i, reason) }
		}
		return func() error {
			r.seats[i].state = ready
			return nil
		}
	})
	return nil
}

// hand gives the next piece to a worker that is ready.
func (r *run) hand(ctx context.Context, i int) error {
	k, w := r.queue[0], r.workers[i]
	piece, err := r.encode(k)
	if err != nil {
		return Refusal(err)
	}
	r.queue, r.seats[i].state = r.queue[1:], busy
	r.await(func() func() error {
		answer, result, err := w.do(r.job, piece)
		if err != nil {
			reason := w.loss(err)
			return func() error { return r.retry(ctx, i, k, reason) }
		}
		return func() error {
			r.seats[i], r.finished = seat{state: ready}, r.finished+1
			for _, warning := range answer.Warnings {
				progress.Warn(ctx, "%s", warning)
			}
			if answer.Fault != "" {
				return errors.New(answer.Fault)
			}
			return r.done(k, result)
		}
	})
	return nil
}

// retry queues a piece again after its worker was lost.
func (r *run) retry(ctx context.Context, i, k int, reason error) error {
	r.queue = slices.Insert(r.queue, 0, k)
	if r.tries[k]++; r.tries[k] == attempts {
		return Error{fmt.Errorf("%d workers were lost on the same piece of work; the last: %w", attempts, reason)}
	}
	if err := r.replace(ctx, i, reason); err != nil {
		return err
	}
	progress.Warn(ctx, "a worker was lost, and its piece is run again: %s", firstLine(reason))
	return nil
}

// replace frees a seat for a new worker, or gives it up if they keep failing.
// That is no error while others work, as when a site limits a user's jobs.
func (r *run) replace(ctx context.Context, i int, reason error) error {
	s := &r.seats[i]
	r.workers[i], s.state, s.failures = nil, vacant, s.failures+1
	switch {
	case errors.Is(reason, errOtherBuild), errors.Is(reason, errGarbled):
		return Error{reason}
	case s.failures < attempts:
		return nil
	}
	if s.state = abandoned; r.count(starting)+r.count(ready)+r.count(busy) == 0 {
		return Error{fmt.Errorf("a worker failed %d times in a row, and no other is running: %w", attempts, reason)}
	}
	if r.count(abandoned) == 1 && r.count(ready)+r.count(busy) > 0 {
		progress.Warn(ctx, "going on with fewer workers, since one failed %d times in a row: %s", attempts, firstLine(reason))
	}
	return nil
}

func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return line
}

// inquire finds out, after a delay, why all the workers are still queued.
func (r *run) inquire(ctx context.Context, delay time.Duration) {
	r.await(func() func() error {
		select {
		case <-time.After(delay):
		case <-r.over:
		}
		return func() error {
			r.inquire(ctx, min(2*delay, lastInquiry))
			if i := slices.IndexFunc(r.seats, func(s seat) bool { return s.state == starting }); i >= 0 && r.count(busy) == 0 {
				w := r.workers[i]
				r.await(func() func() error {
					job, _ := w.status(ctx)
					return func() error {
						r.reason = job.Reason
						return nil
					}
				})
			}
			return nil
		}
	})
}

func (r *run) status() string {
	text := fmt.Sprintf("%d queued, %d running, %d done", len(r.queue), r.count(busy), r.finished)
	if r.count(busy) == 0 && r.reason != "" {
		text += " (" + r.reason + ")"
	}
	return text
}
