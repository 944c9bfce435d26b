// Package loss holds the losses L(z, y), with the decoders that minimise
// Σ α_i L(z, y_i) over z.
//
//	Spec ──Define──▶ Info + Rule ──New──▶ Loss
//
// A loss is one file: a [Spec] that holds its settings, a [Rule] that gives its
// values, and a call of register. With nothing more it is decoded, decomposed
// and served to an SVM from its values alone. Each of the small interfaces in
// capabilities.go that the Rule also implements replaces one of those by a
// better way. A loss that is made from another implements them all, as a
// wrapper, and so must say what becomes of each.
package loss
