package sp

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/structpred/structpred/lib/internal/kernel"
	"github.com/structpred/structpred/lib/internal/linalg"
)

// A Kernel is a similarity k(x, x′) between inputs. A constructor that is given
// bad arguments still returns a Kernel, whose every use reports the cause.
type Kernel struct{ spec kernel.Spec }

// Linear is the kernel x·x′. It has no intercept: see Weighting.WithIntercept.
func Linear() Kernel { return Kernel{kernel.Spec{Kind: kernel.Linear}} }

// Polynomial is the kernel (γ x·x′ + offset)^degree.
func Polynomial(degree int, gamma, offset float64) Kernel {
	return Kernel{kernel.Spec{Kind: kernel.Polynomial, Degree: degree, Gamma: gamma, Offset: offset}}
}

// Gaussian is the kernel exp(−γ‖x − x′‖²). A bandwidth σ is γ = 1/(2σ²).
func Gaussian(gamma float64) Kernel { return Kernel{kernel.Spec{Kind: kernel.Gaussian, Gamma: gamma}} }

// Laplacian is the kernel exp(−γ Σ_j |x_j − x′_j|).
func Laplacian(gamma float64) Kernel {
	return Kernel{kernel.Spec{Kind: kernel.Laplacian, Gamma: gamma}}
}

// Cosine is the kernel x·x′ / (‖x‖‖x′‖), or 0 if either input is all zeros.
func Cosine() Kernel { return Kernel{kernel.Spec{Kind: kernel.Cosine}} }

// KernelFunc is a kernel of your own, which should be symmetric and, for Ridge,
// positive semidefinite. It is called from one goroutine at a time, and must
// not change its arguments. A model that uses it cannot be saved.
func KernelFunc(name string, k func(x, y []float64) float64) Kernel {
	return Kernel{kernel.Spec{Kind: kernel.Func, Name: name, Func: k}}
}

// Precomputed is the kernel k(i, j) = matrix[i][j] on inputs that are row
// numbers, as made by RowNumbers. The numbers travel with their rows, so splits
// and cross-validation work as for any data.
//
// The matrix is symmetric, and may have further rows below for inputs that are
// never trained on. It is kept without copying.
func Precomputed(matrix [][]float64) Kernel {
	return Kernel{kernel.Spec{Kind: kernel.Precomputed, Table: matrix}}
}

// RowNumbers returns the inputs {0}, {1}, …, {n−1}, for a Precomputed kernel.
func RowNumbers(n int) [][]float64 {
	x := linalg.New(max(n, 0), 1)
	for i := range x.Data {
		x.Data[i] = float64(i)
	}
	return x.ToRows()
}

// Plus returns the kernel k(x, x′) + other(x, x′).
func (k Kernel) Plus(other Kernel) Kernel { return Kernel{k.spec.Join(kernel.Sum, other.spec)} }

// Times returns the kernel k(x, x′)·other(x, x′).
func (k Kernel) Times(other Kernel) Kernel { return Kernel{k.spec.Join(kernel.Product, other.spec)} }

// Scale returns the kernel factor·k(x, x′), for a positive factor.
func (k Kernel) Scale(factor float64) Kernel {
	return Kernel{kernel.Spec{Kind: kernel.Scaled, Factor: factor, Parts: []kernel.Spec{k.spec}}}
}

// String describes the kernel and its settings.
func (k Kernel) String() string { return k.spec.String() }

// Err reports what was wrong with the arguments that made the kernel, if anything.
func (k Kernel) Err() error { return k.spec.Check() }

// Of returns k(x, y). Like Loss.Of, it panics with an error that names the
// cause if it cannot.
func (k Kernel) Of(x, y []float64) float64 {
	m, err := k.Matrix(context.Background(), [][]float64{x}, [][]float64{y})
	if err != nil {
		panic(err)
	}
	return m.At(0, 0)
}

// Matrix returns the matrix of k(x[i], y[j]). With x twice it is the Gram matrix.
func (k Kernel) Matrix(ctx context.Context, x, y [][]float64) (*mat.Dense, error) {
	return k.spec.Matrix(live(ctx), x, y)
}
