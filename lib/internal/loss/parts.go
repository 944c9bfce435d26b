package loss

import (
	"github.com/structpred/structpred/lib/internal/output"
)

// Parts is a loss without what [New] derives, and so without the closures of its rule and spaces.
type Parts struct {
	spec Spec
	info Info
}

// Parts takes the loss apart, or returns nil if it is empty.
func (l *Loss) Parts() *Parts {
	if l.spec == nil {
		return nil
	}
	info := l.Info
	info.Predictions, info.Labels = output.Space{Shape: l.Predictions.Shape}, output.Space{Shape: l.Labels.Shape}
	return &Parts{l.spec, info}
}

// Loss puts it together again.
func (p *Parts) Loss() *Loss {
	return New(p.spec).With(func(info *Info) {
		predictions, labels := info.Predictions, info.Labels
		predictions.Shape, labels.Shape = p.info.Predictions.Shape, p.info.Labels.Shape
		*info = p.info
		info.Predictions, info.Labels = predictions, labels
	})
}
