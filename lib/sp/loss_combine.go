package sp

import "github.com/structpred/structpred/lib/internal/loss"

// WithValues returns a loss of your own on this loss's spaces, as Space.Loss does
// on one space. It serves predictions and labels of different types:
//
//	sp.MAP(5).WithValues("the first is wrong", func(z sp.Ranking, y sp.Set) float64 { … })
func (l Loss[Z, Y]) WithValues(name string, of func(z Z, y Y) float64) Loss[Z, Y] {
	return Loss[Z, Y]{loss.New(loss.Func{Name: name, Like: orZero(l.loss), Value: ofPair(of)})}
}

// Plus returns the sum of two losses on the same spaces. A sum has no fast
// decoder, so it is decoded as a loss from Space.Loss is.
func (l Loss[Z, Y]) Plus(other Loss[Z, Y]) Loss[Z, Y] {
	return Loss[Z, Y]{loss.New(loss.Pair{First: orZero(l.loss), Second: orZero(other.loss)})}
}

// Times returns the product of two losses on the same spaces. Like a sum, it is
// decoded as a loss from Space.Loss is.
func (l Loss[Z, Y]) Times(other Loss[Z, Y]) Loss[Z, Y] {
	return Loss[Z, Y]{loss.New(loss.Pair{First: orZero(l.loss), Second: orZero(other.loss), Product: true})}
}

// Scale returns the loss multiplied by a positive factor. It keeps its decoders,
// its decomposition and its oracle for the structured SVM.
func (l Loss[Z, Y]) Scale(factor float64) Loss[Z, Y] {
	return Loss[Z, Y]{loss.New(loss.Scaled{Loss: orZero(l.loss), Factor: factor})}
}

// Restrict returns the loss with only those predictions for which keep is true.
// The predictions must be few enough to enumerate. The labels do not change.
func (l Loss[Z, Y]) Restrict(keep func(Z) bool) Loss[Z, Y] {
	return Loss[Z, Y]{orZero(l.loss).Restrict(from(keep))}
}

// OverCandidates returns the loss with only the given predictions, among which
// it is decoded. The training labels are the usual choice:
//
//	loss.OverCandidates(train.Y...)
func (l Loss[Z, Y]) OverCandidates(candidates ...Z) Loss[Z, Y] {
	return Loss[Z, Y]{orZero(l.loss).OverCandidates(plainList(candidates))}
}

// WithDecoder returns the loss with a decoder of your own, which must return the
// z that minimises Σ alpha[i]·L(z, labels[i]) for weights of either sign, and
// must not change the labels. Check tests it against enumeration.
func (l Loss[Z, Y]) WithDecoder(decode func(alpha Weights, labels []Y) Z) Loss[Z, Y] {
	own := loss.WithDecoder{Loss: orZero(l.loss)}
	if decode != nil {
		own.Decoder = adapt(decoderFunc[Z, Y](decode)).decoder
	}
	return Loss[Z, Y]{loss.New(own)}
}

// Reweight returns the loss
//
//	prediction(z) · L(z, y) · label(y)
//
// A nil function stands for 1. Weights on labels alone keep the loss's decoders
// and its oracle for the structured SVM; otherwise it is decoded as a loss from
// Space.Loss is.
func (l Loss[Z, Y]) Reweight(name string, prediction func(Z) float64, label func(Y) float64) Loss[Z, Y] {
	return Loss[Z, Y]{loss.New(loss.Reweighted{Name: name, Loss: orZero(l.loss), Prediction: from(prediction), Label: from(label)})}
}

// Reparametrize returns the loss
//
//	L(prediction(z), label(y))
//
// A nil function changes nothing, and none may change its argument. If inverse
// undoes prediction, or both are nil, the loss keeps its decoders and its oracle;
// otherwise it is decoded as a loss from Space.Loss is. Squared error in the
// logarithm is
//
//	sp.Squared().Reparametrize("log error", math.Log, math.Exp, math.Log)
func (l Loss[Z, Y]) Reparametrize(name string, prediction, inverse func(Z) Z, label func(Y) Y) Loss[Z, Y] {
	return Loss[Z, Y]{loss.New(loss.Reparametrized{
		Name: name, Loss: orZero(l.loss), Prediction: between(prediction), Inverse: between(inverse), Label: between(label),
	})}
}
