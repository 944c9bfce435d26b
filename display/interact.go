package display

import (
	"context"
	"crypto/rand"
	"fmt"
	"reflect"
	"slices"
)

const maxControls = 20

// A Widget makes an [Output] follow some controls. A front end that has none shows
// the output as it is.
type Widget struct {
	Controls []Control

	// Draw returns what to show for a value of each control.
	Draw func(ctx context.Context, values []float64, dev Device) (Bundle, error) `json:"-"`
}

// Interact shows what f returns, under controls that call f again as they move:
//
//	display.Interact(func(lambda float64) any {
//		return loss.QS(sp.Ridge(kernel, lambda)).Fit(ctx, train).Alpha(x)
//	}, display.LogSlider("λ", 1e-6, 1, 1e-3))
//
// f has a parameter for each control, and returns a value, or a value and an error.
// A call that a later move has made stale is interrupted. Where nothing can move, as
// in a saved notebook or a pipe, the result for the starting values shows.
func Interact(f any, controls ...Control) error {
	fn := reflect.ValueOf(f)
	if fn.Kind() != reflect.Func || fn.IsNil() {
		return fmt.Errorf("cannot interact with %T: want a function, such as func(x float64) any", f)
	}
	signature := fn.Type()
	if signature.NumIn() != len(controls) || signature.IsVariadic() {
		return fmt.Errorf("got %d controls for a %v, want one for each parameter", len(controls), signature)
	}
	results := slices.Collect(signature.Outs())
	if n := len(results); n > 0 && results[n-1] == reflect.TypeFor[error]() {
		results = results[:n-1]
	}
	if len(results) != 1 {
		return fmt.Errorf("cannot interact with a %v: it must return what is to be shown, and then at most an error", signature)
	}
	for i, c := range controls {
		if err := c.check(signature.In(i)); err != nil {
			return err
		}
	}
	return interact(context.Background(), slices.Clone(controls), func(_ context.Context, values []float64) (any, error) {
		args := make([]reflect.Value, len(values))
		for i, value := range values {
			args[i] = controls[i].argument(value, signature.In(i))
		}
		return valueAndError(fn.Call(args))
	})
}

func valueAndError(results []reflect.Value) (value any, err error) {
	if len(results) > 1 {
		err, _ = results[1].Interface().(error)
	}
	return results[0].Interface(), err
}

func interact(ctx context.Context, controls []Control, f func(context.Context, []float64) (any, error)) error {
	if len(controls) == 0 || len(controls) > maxControls {
		return fmt.Errorf("got %d controls, want 1 to %d", len(controls), maxControls)
	}
	widget := &Widget{Controls: controls, Draw: func(ctx context.Context, values []float64, dev Device) (Bundle, error) {
		if len(values) != len(controls) {
			return Bundle{}, fmt.Errorf("got %d values for %d controls", len(values), len(controls))
		}
		values = slices.Clone(values)
		for i, c := range controls {
			values[i] = c.limit(values[i])
		}
		v, err := f(ctx, values)
		if err != nil {
			return Bundle{}, err
		}
		return Render(v, dev)
	}}

	// The controls appear even if f fails or panics at first, since other values may suit it.
	to, out := currentFrontEnd(), Output{Bundle: textBundle(""), ID: rand.Text(), Widget: widget}
	defer func() { to.send(out) }()
	bundle, err := widget.Draw(ctx, widget.Start(), to.dev)
	if err == nil {
		out.Bundle = bundle
	}
	return err
}

// Start returns the starting value of each control.
func (w *Widget) Start() []float64 {
	values := make([]float64, len(w.Controls))
	for i, c := range w.Controls {
		values[i] = c.Start
	}
	return values
}
