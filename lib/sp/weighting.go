package sp

import "github.com/structpred/structpred/lib/internal/weights"

// A Weighting is a way to learn the weights α_i(x), such as Ridge. It holds
// settings only, and can serve any number of fits.
type Weighting struct{ weighting weights.Weighting }

func weightingOf(s weights.Spec) Weighting { return Weighting{weights.Weighting{Spec: s}} }

// String describes the weighting and its settings.
func (w Weighting) String() string { return w.weighting.String() }

// WithIntercept returns the weighting with a constant term that is not
// penalised, so that the weights sum to 1:
//
//	α(x) + (1 − Σ α_i(x))·v
//
// Labels far from zero then need no centring, and far from the training rows
// the prediction is their typical label. For Ridge, Nystrom and AutoRidge, v makes
// this the exact minimum, as with scikit-learn's fit_intercept. For TraceNorm the
// labels' embedding is centred. Weights that already sum to 1 do not change.
func (w Weighting) WithIntercept() Weighting { return Weighting{w.weighting.WithIntercept()} }

// Ridge learns the weights of kernel ridge regression on n training rows:
//
//	α(x) = (K + nλI)⁻¹ k_x
//
// scikit-learn's alpha is nλ. A fit takes n³/3 operations and about 4n² bytes, and
// is refused at once if they would not fit in memory: see Nystrom. The Linear
// kernel on d < n features is solved as a d×d system instead.
func Ridge(k Kernel, lambda float64) Weighting {
	return weightingOf(weights.Ridge{Kernel: k.spec, Lambda: lambda})
}

// LinearRidge is ridge regression on the features themselves, with an intercept
// that is not penalised, as in scikit-learn's Ridge with alpha = nλ. Its weights
// sum to 1. It is solved iteratively, in memory that follows the non-zeros, so it
// suits text and other sparse rows of any width.
func LinearRidge(lambda float64) Weighting { return weightingOf(weights.LinearRidge{Lambda: lambda}) }

// A NystromOption changes how Nystrom draws its centres. Seed is one.
type NystromOption interface{ applyToNystrom(seed *Seed) }

func (s Seed) applyToNystrom(seed *Seed) { *seed = s }

// Nystrom approximates Ridge through M centres, drawn at random from the n
// training rows:
//
//	α(x) = K_nM (K_nMᵀ K_nM + nλ K_MM)⁻¹ k_M(x)
//
// A fit is one pass over the rows. It takes about nM² operations and 16M² bytes,
// however large n is. With M ≥ n it gives the weights of Ridge.
func Nystrom(k Kernel, lambda float64, centers int, options ...NystromOption) Weighting {
	var seed Seed
	for _, o := range options {
		o.applyToNystrom(&seed)
	}
	return weightingOf(weights.Nystrom{Kernel: k.spec, Lambda: lambda, Count: centers, Seed: uint64(seed)})
}

// NystromAt is Nystrom with centres of your own, such as those of a clustering.
// They are not scaled by Learner.Standardized.
func NystromAt(k Kernel, lambda float64, centers [][]float64) Weighting {
	return weightingOf(weights.Nystrom{Kernel: k.spec, Lambda: lambda, Count: len(centers), Centers: centers})
}

// NadarayaWatson weighs each training row by its share of the kernel's values:
//
//	α_i(x) = k(x, x_i) / Σ_j k(x, x_j)
//
// The kernel must not be negative. Gaussian and Laplacian weights are right
// even where all the kernel's values would underflow.
func NadarayaWatson(k Kernel) Weighting { return weightingOf(weights.NadarayaWatson{Kernel: k.spec}) }

// NearestNeighbors gives the weight 1/k to each of the k training rows that are
// nearest in Euclidean distance. A tie goes to the earlier row.
func NearestNeighbors(k int) Weighting { return weightingOf(weights.Neighbors{Neighbors: k}) }

// TraceNorm learns weights of low rank, for outputs that vary in few directions.
// With U_y the loss's embedding of a label, and φ the kernel's features, it
// minimises
//
//	(1/n) Σ ‖W φ(x_i) − U_i‖² + λ‖W‖_*
//
// where ‖W‖_* is the sum of W's singular values. The solution needs only the Gram
// matrices of the inputs and of the outputs, and has W φ(x) = Σ α_i(x) U_i. Unlike
// Ridge's, these weights depend on the labels and the loss, so fit them again
// for another loss. If a loss has no finite embedding, U_y holds its values at 64
// of the labels. The embedding's width, or else n, must be at most 512.
func TraceNorm(k Kernel, lambda float64) Weighting {
	return weightingOf(weights.TraceNorm{Kernel: k.spec, Lambda: lambda})
}
