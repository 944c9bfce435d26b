package model

import (
	"context"
	"errors"
	"fmt"

	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/learner"
	"github.com/structpred/structpred/lib/internal/loss"
	"github.com/structpred/structpred/lib/internal/scale"
)

// BySize is the learner that, given n training rows, is Of(n). It has no spec.
type BySize struct {
	Name string
	Of   func(n int) *Learner
}

func (b BySize) String() string { return b.Name }

func (b BySize) Check(*loss.Loss) error {
	if b.Of == nil {
		return errors.New("the function that makes a learner is nil")
	}
	return nil
}

func (b BySize) Expand(l *loss.Loss, train dataset.Data) (dataset.Data, error) {
	return learner.QS{}.Expand(l, train)
}

func (b BySize) CheckSize(l *loss.Loss, size learner.Size) error {
	chosen := b.Of(size.Rows)
	if sized, ok := chosen.Spec.(learner.Sized); ok && chosen.Check() == nil {
		return sized.CheckSize(l, size)
	}
	return nil
}

func (b BySize) Fit(ctx context.Context, l *loss.Loss, train dataset.Data) (learner.Predictor, error) {
	chosen := b.Of(train.Len())
	switch err := chosen.Check(); {
	case err != nil:
		return nil, err
	case !standsFor(chosen.Loss, l):
		return nil, fmt.Errorf("BySize is for %s on %s, but its learner is for %s on %s", l.Name, l.Labels.Name, chosen.Loss.Name, chosen.Loss.Labels.Name)
	case chosen.Scaling != scale.Unscaled:
		return nil, errors.New("call Standardized or Scaled on the result of BySize, not inside it")
	}
	return chosen.Spec.Fit(ctx, chosen.Loss, train)
}

// standsFor allows a loss whose decoder or candidates follow the size, which keeps its name.
func standsFor(chosen, l *loss.Loss) bool {
	return chosen.Name == l.Name && chosen.Labels.Name == l.Labels.Name || l.Same(chosen)
}
