// Package progress carries reports from a long computation to whoever waits
// for it, through the computation's context.
//
// Only the outermost task counts steps, so that a cross-validation made of
// fits made of factorisations is one bar. Warnings always get through.
package progress

import (
	"context"
	"fmt"
	"sync"
)

// A Report is the state of a task, or a warning.
type Report struct {
	Task        string
	Done, Total int    // Total is 0 when it is not known
	Finished    bool   // the task's last report, whether it succeeded or not
	Live        any    // a drawable snapshot of the work so far, or nil
	Warning     string // when not empty, the other fields are unset
	Status      string // of the pieces of work that are on a cluster, if any are
}

type key struct{}

// listener serialises the reports of concurrent workers.
type listener struct {
	mu     *sync.Mutex
	report func(Report)
	nested bool
	task   *Task // the outermost, if one has started
}

// With returns a context whose reports go to report, one at a time.
func With(ctx context.Context, report func(Report)) context.Context {
	return context.WithValue(ctx, key{}, listener{mu: new(sync.Mutex), report: report})
}

// Warn tells the listener of something that did not stop the computation.
func Warn(ctx context.Context, format string, args ...any) {
	if l, ok := ctx.Value(key{}).(listener); ok {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.report(Report{Warning: fmt.Sprintf(format, args...)})
	}
}

// Quiet returns a context under which no task is shown, for work on one row.
// Warnings still get through.
func Quiet(ctx context.Context) context.Context {
	l, ok := ctx.Value(key{}).(listener)
	if !ok {
		return ctx
	}
	l.nested = true
	return context.WithValue(ctx, key{}, l)
}

// A Task counts the steps of one computation. It is safe for concurrent use.
// The nil Task, which Start returns when nobody listens, does nothing.
type Task struct {
	to    listener
	state Report
}

// Start begins a task of total steps. The task's own work should run under the
// returned context.
func Start(ctx context.Context, name string, total int) (context.Context, *Task) {
	l, ok := ctx.Value(key{}).(listener)
	if !ok || l.nested {
		return ctx, nil
	}
	t := &Task{to: l, state: Report{Task: name, Total: total}}
	t.Add(0)
	l.nested, l.task = true, t
	return context.WithValue(ctx, key{}, l), t
}

// SetStatus changes the Status of the outermost task.
func SetStatus(ctx context.Context, status string) {
	l, _ := ctx.Value(key{}).(listener)
	l.task.update(func(r *Report) { r.Status = status })
}

// Add records that more steps are done.
func (t *Task) Add(steps int) { t.update(func(r *Report) { r.Done += steps }) }

// Show attaches a snapshot of the work so far, which must not change afterwards.
func (t *Task) Show(live any) { t.update(func(r *Report) { r.Live = live }) }

// Finish ends the task.
func (t *Task) Finish() { t.update(func(r *Report) { r.Finished = true }) }

func (t *Task) update(change func(*Report)) {
	if t == nil {
		return
	}
	t.to.mu.Lock()
	defer t.to.mu.Unlock()
	change(&t.state)
	t.to.report(t.state)
}
