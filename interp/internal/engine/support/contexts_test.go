package support

import (
	"context"
	"errors"
	"reflect"
	"testing"
	"time"
)

func TestInterruptibleCallsFollowTheCell(t *testing.T) {
	type option struct{ ctx context.Context }
	waits := func(ctx context.Context, _ int) error { <-ctx.Done(); return ctx.Err() }
	wrap := func(f, form any, receivers int) any {
		withContext := reflect.ValueOf(func(ctx context.Context) option { return option{ctx} })
		return Interruptible(reflect.ValueOf(f), reflect.ValueOf(form), withContext, receivers).Interface()
	}
	function := wrap(func(int) error { return nil }, waits, 0).(func(int) error)
	method := wrap(func(string, int) error { return nil }, func(_ string, ctx context.Context, n int) error { return waits(ctx, n) }, 1).(func(string, int) error)
	reader := wrap(func(options ...option) error { return waits(options[0].ctx, 0) }, nil, 0).(func(...option) error)
	explicit := wrap(waits, nil, 0).(func(context.Context, int) error)
	unrelated := wrap(func(string) error { return nil }, waits, 0).(func(string) error)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	NewRun(ctx, nil).Do(func() {
		for name, err := range map[string]error{
			"function": function(1), "method": method("", 1), "reader": reader(option{}), "Background": explicit(context.Background(), 1),
		} {
			if !errors.Is(err, context.Canceled) {
				t.Errorf("%s: got %v, want the end of the cell's context", name, err)
			}
		}
		if err := unrelated(""); err != nil {
			t.Errorf("a form with other arguments was called: %v", err)
		}
	})
	noError := wrap(func(int) {}, waits, 0).(func(int))
	if failure := NewRun(ctx, nil).Do(func() { noError(1) }); failure == nil || failure.Cause != OmittedError {
		t.Errorf("got %v, want the error that only the context form can return", failure)
	}
}

func TestAContextOfTheUsersOwnEndsWithItselfOrTheCell(t *testing.T) {
	var given context.Context
	var during func()
	call := Interruptible(reflect.ValueOf(func(ctx context.Context) error {
		given = ctx
		during()
		return ctx.Err()
	}), reflect.Value{}, reflect.Value{}, 0).Interface().(func(context.Context) error)
	own, stop := context.WithTimeout(context.Background(), time.Hour)
	defer stop()

	cell, interrupt := context.WithCancel(t.Context())
	NewRun(cell, nil).Do(func() {
		during = func() {
			interrupt()
			select {
			case <-given.Done():
			case <-time.After(time.Minute):
			}
		}
		if err := call(own); !errors.Is(err, context.Canceled) || own.Err() != nil {
			t.Errorf("an interrupt gave the call %v and the user's context %v, want only the call cancelled", err, own.Err())
		}
	})
	NewRun(t.Context(), nil).Do(func() {
		during = func() {}
		err := call(own)
		kept := given
		if err := errors.Join(err, call(own), kept.Err()); err != nil || given != kept {
			t.Errorf("two calls in the next cell got %p and %p with %v, want one live context", kept, given, err)
		}
		if stop(); kept.Err() == nil {
			t.Error("a context that a call kept did not end with the user's")
		}
	})
}
