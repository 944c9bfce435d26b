package model

import (
	"errors"
	"fmt"

	"github.com/structpred/structpred/lib/internal/learner"
	"github.com/structpred/structpred/lib/internal/loss"
	"github.com/structpred/structpred/lib/internal/scale"
	"github.com/structpred/structpred/lib/internal/spec"
)

// Portable is a checked learner that can go to another process of this program.
type Portable struct {
	Learner *Learner

	// Sizes lists the numbers of rows that it will be fitted to. A BySize goes as its choice for each.
	Sizes func() []int
}

type portable struct {
	Name    string
	Loss    loss.Portable
	Scaling scale.Kind
	Spec    spec.Record
	BySize  map[int]Portable // in place of Spec
}

// MarshalCBOR says why the learner cannot go, if it cannot.
func (p Portable) MarshalCBOR() (_ []byte, err error) {
	l := p.Learner
	w := portable{Name: l.Name, Loss: loss.Portable{Loss: l.Loss}, Scaling: l.Scaling}
	if b, ok := l.Spec.(BySize); ok {
		w.BySize, err = b.choices(l.Loss, p.Sizes())
	} else if w.Spec, err = learner.Record(l.Spec); errors.Is(err, spec.ErrNone) {
		err = errors.New("it calls a function of yours")
	}
	if err != nil {
		return nil, fmt.Errorf("the learner %s: %w", l.Name, err)
	}
	return spec.Marshal(w)
}

func (b BySize) choices(l *loss.Loss, sizes []int) (map[int]Portable, error) {
	if _, tasks := l.Tasks(); tasks {
		return nil, errors.New("it is chosen by a function of yours, from the number of observations")
	}
	choices := map[int]Portable{}
	for _, n := range sizes {
		chosen := b.Of(n)
		if err := chosen.Check(); err != nil {
			return nil, err
		}
		choices[n] = Portable{chosen, func() []int { return []int{n} }}
	}
	return choices, nil
}

// UnmarshalCBOR undoes MarshalCBOR.
func (p *Portable) UnmarshalCBOR(data []byte) (err error) {
	var w portable
	if err := spec.Unmarshal(data, &w); err != nil {
		return err
	}
	p.Learner = &Learner{Name: w.Name, Loss: w.Loss.Loss, Scaling: w.Scaling}
	if w.BySize != nil {
		p.Learner.Spec = BySize{w.Name, func(n int) *Learner { return w.BySize[n].Learner }}
		return nil
	}
	p.Learner.Spec, err = learner.Build(w.Spec)
	return err
}
