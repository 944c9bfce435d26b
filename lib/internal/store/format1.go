package store

import (
	"fmt"
	"strings"

	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/loss"
	"github.com/structpred/structpred/lib/internal/output"
	"github.com/structpred/structpred/lib/internal/rows"
	"github.com/structpred/structpred/lib/internal/scale"
	"github.com/structpred/structpred/lib/internal/spec"
)

// format1 is the content of a model that release 1 saved, as a gob. Each
// record's state is a gob too, of the struct that format 2 still uses.
type format1 struct {
	Learner     string
	Loss        string
	LossDigest  string
	Predictions string
	Labels      string
	LabelType   string // of a slice of them
	FittedFor   string // the loss of the first fit, which Reuse may have changed
	Rows, Width int
	Scaling     scale.Transform
	Train       spec.Record // an sp.Data, without rows unless QS is set
	QS          bool
	State       spec.Record
}

// migrate reads format 1. That knows a loss only by its name, so it takes the
// loss that is asked for to be the file's if the names agree.
func migrate(content []byte, l *loss.Loss) (file, error) {
	var old format1
	if err := (spec.Record{Gob: content}).Unpack(&old); err != nil {
		return file{}, fmt.Errorf("%w: %w", spec.ErrDamaged, err)
	}
	f := file{
		Loss:    loss.Identity{Name: old.Loss, Predictions: old.Predictions, Labels: old.Labels},
		Learner: old.Learner, Rows: old.Rows, Width: old.Width, Scaling: old.Scaling, State: old.State, QS: old.QS,
		Labels: output.Stored{Type: output.Type(strings.TrimPrefix(old.LabelType, "[]"))},
	}
	if l == nil || l.Labels.Type != f.Labels.Type {
		return f, nil
	}
	if !old.QS && old.Loss == l.Name && old.Predictions == l.Predictions.Name && old.Labels == l.Labels.Name && old.LossDigest == l.Digest {
		f.Loss = l.Identity()
	}
	if old.State.Kind == "trace norm" {
		if f.Only = (&loss.Identity{Name: old.FittedFor}); old.FittedFor == l.Name {
			f.Only = new(l.Identity())
		}
	}
	var train struct {
		X                        rows.Dense
		Name                     string
		FeatureNames, LabelNames []string
		PartWidth, ImageWidth    int
	}
	var err error
	f.Labels.Values, err = f.Labels.Type.UnpackGob(old.Train, "Y", &train)
	f.X, f.Header = train.X, dataset.Header{
		Name: train.Name, FeatureNames: train.FeatureNames, LabelNames: train.LabelNames, PartWidth: train.PartWidth, ImageWidth: train.ImageWidth,
	}
	return f, err
}
