// Package weights learns the α_i(x) of the estimator f(x) = argmin_z Σ α_i(x) L(z, y_i).
//
//	Spec ──Fit(Problem)──▶ Weigher ──Alpha(x)──▶ α
//	                               ──Regress(U)─▶ x ↦ θ = α·U
//
// A weighting is one file: a [Spec] that holds its settings, a [Weigher], and a
// call of register. It knows a loss only through a [Problem].
package weights
