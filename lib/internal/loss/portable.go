package loss

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/structpred/structpred/lib/internal/output"
	"github.com/structpred/structpred/lib/internal/spec"
)

// Portable is a loss that can go to another process of this program, and give the
// same bits there. A user's function on finite outputs goes as its table, and
// what wraps one is made again around that, so that it keeps its decoder.
type Portable struct{ Loss *Loss }

// portable is the encoded form. Without a Spec, Form says what the rest means.
type portable struct {
	Spec spec.Record
	Form form

	Inner               []Portable // none or one
	Predictions, Labels output.Listing
	Values              []float64       // a table of the loss, of the labels' weights or of their blocks, or one factor
	Images              []output.Stored // of each output under Prediction, Inverse and Label, or the blocks' members

	Name, Formula string
	LabelNames    []string
	Ordered       bool
	Shapes        [2]output.Shape
}

type form int

const (
	ofSpec form = iota
	ofTable
	ofZeroOne
	ofScaled
	ofReweighted
	ofReparametrized
	ofBlocks
)

// MarshalCBOR says why the loss cannot go, if it cannot.
func (p Portable) MarshalCBOR() ([]byte, error) {
	l := p.Loss
	w := portable{
		Name: l.Name, Formula: l.Formula, LabelNames: l.LabelNames, Ordered: l.Ordered,
		Shapes: [2]output.Shape{l.Predictions.Shape, l.Labels.Shape},
	}
	var err error
	if w.Spec, err = l.Record(); err != nil {
		if err := w.tabulate(l); err != nil {
			return nil, fmt.Errorf("the loss %s: %w", l.Name, err)
		}
	}
	return spec.Marshal(w)
}

func (w *portable) tabulate(l *Loss) error {
	var err, labelsErr error
	switch s := l.spec.(type) {
	case Scaled:
		w.Form, w.Inner, w.Values = ofScaled, []Portable{{s.Loss}}, []float64{s.Factor}
		return nil
	case ZeroOne:
		w.Form = ofZeroOne
		w.Labels, err = s.Space.Listing()
		return err
	case Blocks:
		sets, err := l.Labels.All()
		w.Form, w.Images = ofBlocks, []output.Stored{l.Labels.Type.Portable(s.Members)}
		for _, set := range sets {
			w.Values = append(w.Values, float64(s.Block(set)))
		}
		return err
	case Reweighted:
		if s.Prediction == nil && s.Label != nil {
			ys, err := l.Labels.All()
			w.Form, w.Inner, w.Values = ofReweighted, []Portable{{s.Loss}}, output.As[float64](output.Map(ys, func(y any) any { return s.Label(y) }))
			return err
		}
	case Reparametrized:
		if s.Inverse != nil || s.Prediction == nil {
			w.Form, w.Inner = ofReparametrized, []Portable{{s.Loss}}
			return w.tabulateMaps(s)
		}
	}
	if _, affine, _ := l.ClosedForm(); !l.OwnDecoder && (affine || !l.Searched) {
		return errors.New("it is built on a function of yours in a way that a table cannot stand for")
	}
	w.Form = ofTable
	if w.Values, err = l.table(context.Background()); err != nil {
		return err
	}
	w.Predictions, err = l.Predictions.Listing()
	w.Labels, labelsErr = l.Labels.Listing()
	return cmp.Or(err, labelsErr)
}

func (w *portable) tabulateMaps(s Reparametrized) error {
	for k, f := range []func(any) any{s.Prediction, s.Inverse, s.Label} {
		space := s.Loss.mapped(k)
		var images []any
		if f != nil {
			all, err := space.All()
			if err != nil {
				return err
			}
			images = output.Map(all, f)
		}
		w.Images = append(w.Images, space.Type.Portable(images))
	}
	return nil
}

// mapped returns the space of the k-th of a Reparametrized's functions.
func (l *Loss) mapped(k int) *output.Space {
	return [...]*output.Space{&l.Predictions, &l.Predictions, &l.Labels}[k]
}

// lookUp returns the function that takes each output of a space to its image.
func lookUp[T any](s *output.Space, images []T) func(any) T {
	if len(images) == 0 {
		return nil
	}
	index := s.Index(slices.Collect(s.Each))
	return func(v any) T { return images[index[s.KeyOf(v)]] }
}

// UnmarshalCBOR undoes MarshalCBOR.
func (p *Portable) UnmarshalCBOR(data []byte) (err error) {
	var w portable
	if err := spec.Unmarshal(data, &w); err != nil {
		return err
	}
	var l *Loss
	if len(w.Inner) > 0 {
		l = w.Inner[0].Loss
	}
	switch w.Form {
	case ofSpec:
		if l, err = Build(w.Spec); err != nil {
			return err
		}
	case ofTable:
		l = New(Tabulated{w.Predictions.Restore(), w.Labels.Restore(), w.Values})
	case ofZeroOne:
		l = New(ZeroOne{w.Labels.Restore()})
	case ofScaled:
		l = New(Scaled{l, w.Values[0]})
	case ofBlocks:
		members := w.Images[0].Values
		sets := output.Subsets(len(members[0].([]bool)))
		block := lookUp(&sets, w.Values)
		l = New(Blocks{func(set any) int { return int(block(set)) }, members})
	case ofReweighted:
		l = New(Reweighted{Name: w.Name, Loss: l, Label: lookUp(&l.Labels, w.Values)})
	case ofReparametrized:
		image := func(k int) func(any) any { return lookUp(l.mapped(k), w.Images[k].Values) }
		l = New(Reparametrized{w.Name, l, image(0), image(1), image(2)})
	}
	p.Loss = l.With(func(info *Info) {
		info.Name, info.Formula, info.LabelNames, info.Ordered = w.Name, w.Formula, w.LabelNames, w.Ordered
		info.Predictions.Shape, info.Labels.Shape = w.Shapes[0], w.Shapes[1]
	})
	return nil
}
