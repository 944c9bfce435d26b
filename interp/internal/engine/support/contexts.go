package support

import (
	"context"
	"errors"
	"reflect"
	"slices"
)

// An interrupt reaches the library only through a context. So where a cell's
// call has none, it is given that of the cell whose goroutine makes the call.

var (
	contextType = reflect.TypeFor[context.Context]()
	errorType   = reflect.TypeFor[error]()

	errNilContext = errors.New("the context is nil: pass ctx")
)

// Interruptible returns what cells call in place of f, a function of the library
// or a method with its receiver first.
//
// If f takes a context, that is checked for nil, and during the call it also ends
// with the cell's. If not, contextForm is called, which takes one before f's own
// arguments; or else, if f takes options of the kind that contextOption makes from
// a context, it is given one. Either may be the zero Value.
func Interruptible(f, contextForm, contextOption reflect.Value, receivers int) reflect.Value {
	t := f.Type()
	cellContext := func() reflect.Value { return reflect.ValueOf(&current().run.ctx).Elem() }
	switch last := t.NumIn() - 1; {
	case last >= receivers && t.In(receivers) == contextType:
		return reflect.MakeFunc(t, func(args []reflect.Value) []reflect.Value {
			if args[receivers].IsNil() {
				return failing(t, errNilContext)
			}
			if own, run := args[receivers].Interface().(context.Context), current().run; own.Done() != run.ctx.Done() {
				joined := run.childOf(own)
				defer context.AfterFunc(run.ctx, joined.cancel)()
				if run.ctx.Err() != nil {
					joined.cancel() // AfterFunc does it on another goroutine, perhaps too late
				}
				args = slices.Clone(args)
				args[receivers] = reflect.ValueOf(joined.ctx)
			}
			return apply(f, args)
		})
	case contextForm.IsValid() && isContextForm(contextForm.Type(), t, receivers):
		return reflect.MakeFunc(t, func(args []reflect.Value) []reflect.Value {
			results := apply(contextForm, slices.Concat(args[:receivers], []reflect.Value{cellContext()}, args[receivers:]))
			if n := t.NumOut(); len(results) > n && !results[n].IsNil() {
				return failing(t, results[n].Interface().(error))
			}
			return results[:t.NumOut()]
		})
	case contextOption.IsValid() && t.IsVariadic() && t.In(last).Elem() == contextOption.Type().Out(0):
		return reflect.MakeFunc(t, func(args []reflect.Value) []reflect.Value {
			// It comes first, so that one of the cell's own overrides it.
			options := reflect.Append(reflect.Zero(t.In(last)), contextOption.Call([]reflect.Value{cellContext()})...)
			return apply(f, append(slices.Clone(args[:last]), reflect.AppendSlice(options, args[last])))
		})
	}
	return f
}

// A child is a context of the user's own, with a way to cancel it.
type child struct {
	parent, ctx context.Context
	cancel      context.CancelFunc
}

// childOf returns a child of parent. A call may keep its context, so the child is not
// cancelled afterwards; it is used again, or a loop of calls would pile them up in parent.
func (r *Run) childOf(parent context.Context) *child {
	if last := r.lastChild.Load(); last != nil && reflect.ValueOf(parent).Comparable() && last.parent == parent {
		return last
	}
	c := &child{parent: parent}
	c.ctx, c.cancel = context.WithCancel(parent)
	r.lastChild.Store(c)
	return c
}

// isContextForm reports whether form is plain with a context after the receivers, and perhaps an error at the end.
func isContextForm(form, plain reflect.Type, receivers int) bool {
	params, results := slices.Insert(slices.Collect(plain.Ins()), receivers, contextType), slices.Collect(plain.Outs())
	if form.NumOut() > len(results) {
		results = append(results, errorType)
	}
	return slices.Equal(slices.Collect(form.Ins()), params) && slices.Equal(slices.Collect(form.Outs()), results)
}

func apply(f reflect.Value, args []reflect.Value) []reflect.Value {
	if f.Type().IsVariadic() {
		return f.CallSlice(args)
	}
	return f.Call(args)
}

// failing returns err as the results of a func of the type t. If t has no error result, it fails the cell.
func failing(t reflect.Type, err error) (results []reflect.Value) {
	if t.NumOut() == 0 || t.Out(t.NumOut()-1) != errorType {
		current().poll()
		FailWith(err)
	}
	for result := range t.Outs() {
		results = append(results, reflect.Zero(result))
	}
	results[len(results)-1] = reflect.ValueOf(&err).Elem()
	return results
}
