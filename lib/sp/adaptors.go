package sp

// A user's function on outputs reaches lib/internal as one on their plain forms.
// That is a method value of an adaptor, and not a closure, so that a host can take
// it apart and carry it to another worker.

// An adaptor holds a function of one of the types below.
type adaptor struct{ f any }

type (
	ofOutput[T, R any]      func(T) R
	ofOutputs[Z, Y any]     func(Z, Y) float64
	toOutput[T any]         func(T) T
	featuresFunc[Z any]     func([]float64, Z) []float64
	decoderFunc[Z, Y any]   func(Weights, []Y) Z
	oracleFunc[Z any]       func(w, x []float64) Z
	augmentedFunc[Z, Y any] func(w, x []float64, y Y) Z
)

//nolint:unused // the methods of adaptor call it
func (f ofOutput[T, R]) call(v any) R { return f(typed[T](v)) }

func (f ofOutputs[Z, Y]) call(z, y any) float64              { return f(typed[Z](z), typed[Y](y)) }
func (f toOutput[T]) call(v any) any                         { return plain(f(typed[T](v))) }
func (f featuresFunc[Z]) call(x []float64, z any) []float64  { return f(x, typed[Z](z)) }
func (f oracleFunc[Z]) call(w, x []float64) any              { return plain(f(w, x)) }
func (f augmentedFunc[Z, Y]) call(w, x []float64, y any) any { return plain(f(w, x, typed[Y](y))) }

func (f decoderFunc[Z, Y]) call(ys []any) func([]float64) any {
	labels := typedList[Y](ys)
	return func(alpha []float64) any { return plain(f(alpha, labels)) }
}

func (a *adaptor) toBool(v any) bool        { return a.f.(interface{ call(any) bool }).call(v) }
func (a *adaptor) toInt(v any) int          { return a.f.(interface{ call(any) int }).call(v) }
func (a *adaptor) toFloat(v any) float64    { return a.f.(interface{ call(any) float64 }).call(v) }
func (a *adaptor) toFloats(v any) []float64 { return a.f.(interface{ call(any) []float64 }).call(v) }
func (a *adaptor) toOutput(v any) any       { return a.f.(interface{ call(any) any }).call(v) }
func (a *adaptor) ofPair(z, y any) float64 {
	return a.f.(interface{ call(z, y any) float64 }).call(z, y)
}
func (a *adaptor) oracle(w, x []float64) any {
	return a.f.(interface{ call(w, x []float64) any }).call(w, x)
}

func (a *adaptor) features(x []float64, z any) []float64 {
	return a.f.(interface {
		call([]float64, any) []float64
	}).call(x, z)
}

func (a *adaptor) augmented(w, x []float64, y any) any {
	return a.f.(interface {
		call(w, x []float64, y any) any
	}).call(w, x, y)
}

func (a *adaptor) decoder(ys []any) func([]float64) any {
	return a.f.(interface {
		call([]any) func([]float64) any
	}).call(ys)
}

func adapt(f any) *adaptor { return &adaptor{f} }

// from returns a user's function of an output as one of its plain form. Nil stays nil.
//
//go:noinline
func from[T any, R bool | int | float64 | []float64](f func(T) R) func(any) R {
	if f == nil {
		return nil
	}
	a := adapt(ofOutput[T, R](f))
	for _, method := range []any{a.toBool, a.toInt, a.toFloat} {
		if method, ok := method.(func(any) R); ok {
			return method
		}
	}
	return any(a.toFloats).(func(any) R)
}

// between is from for a function that also returns an output.
//
//go:noinline
func between[T any](f func(T) T) func(any) any {
	if f == nil {
		return nil
	}
	return adapt(toOutput[T](f)).toOutput
}

// ofPair is from for a loss's values.
func ofPair[Z, Y any](f func(Z, Y) float64) func(z, y any) float64 {
	if f == nil {
		return nil
	}
	return adapt(ofOutputs[Z, Y](f)).ofPair
}
