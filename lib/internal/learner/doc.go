// Package learner holds the methods that fit a predictor for a loss: QS, and the
// rivals that it is compared with.
//
//	Spec ──Fit(loss, data)──▶ Predictor
//	                          rows ──Scorer──▶ θ or scores ──Decode──▶ outputs
//
// A learner is one file: a [Spec] that holds its settings, a function that loads
// its saved state, and a call of register. Most return a [Pipeline].
package learner
