package sp

import (
	"errors"

	"github.com/structpred/structpred/lib/internal/conll"
	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/reading"
)

// Like reads a file so that it agrees with train, which is a [Data], a [Model]
// or a [Predictor]: the same features in the same order, and the same numbers for
// classes, labels and items. Columns are matched by name, and those that train
// lacks are left out. A missing column or an unknown label is an error.
func Like(train any) ReadOption {
	original, ok := train.(interface {
		likeness() (reading.Likeness, error)
	})
	if !ok {
		return checkedReadSetting(false, nil, "Like takes an sp.Data or an sp.Model, got %T", train)
	}
	like, err := original.likeness()
	return readOption(func(o *reading.Options) error { o.Follow(like); return err })
}

func (d Data[Y]) likeness() (reading.Likeness, error) {
	sets, _ := any(d.Y).([]Set)
	return likeData(unlabelled(&d), sets)
}

func likeData(d dataset.Data, sets []Set) (reading.Likeness, error) {
	if d.Len() == 0 {
		return reading.Likeness{}, errors.New("the data given to Like has no rows")
	}
	like := reading.Likeness{Header: d.Header, Width: d.Width(), Sparse: d.IsSparse()}
	if s, ok := d.Source.(conll.Source); ok {
		like.Sentences = &s
	}
	if len(sets) > 0 {
		like.LabelCount = len(sets[0])
	}
	return like, nil
}

func (m Model[Z, Y]) likeness() (reading.Likeness, error) { return orZero(m.model).Likeness() }
