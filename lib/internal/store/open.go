package store

import (
	"context"
	"fmt"
	"os"

	"github.com/structpred/structpred/lib/internal/memory"
	"github.com/structpred/structpred/lib/internal/model"
	"github.com/structpred/structpred/lib/internal/progress"
	"github.com/structpred/structpred/lib/internal/rows"
	"github.com/structpred/structpred/lib/internal/spec"
)

// A file that is opened without its loss may come from anyone, and serve for
// long, so its faults should show at once.

// maxOpened bounds the bytes of such a file.
const maxOpened = 1<<31 - 1

func checkSize(path string) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil // reading it fails with a better message
	case info.Size() > maxOpened:
		return fmt.Errorf("%s: its %d MiB exceed the limit of 2 GiB for a model", path, info.Size()>>20)
	}
	return memory.Check(path, 4*float64(info.Size())/8) // the bytes, and what they decode to
}

// tryOut takes one input through the model, whose stages each passed their own
// checks but may not fit one another. Its caller recovers from a panic.
func tryOut(ctx context.Context, m *model.Model) error {
	if e, ok := m.Encoder.(interface{ Width() int }); ok && e.Width() != m.Width || m.Width < 0 || m.Train.PartWidth != 0 && m.Train.PartWidth != m.Width {
		return spec.ErrDamaged
	}
	if m.Width == 0 || m.Train.PartWidth > 0 { // only the learner, or the loss, knows what an input is like
		return nil
	}
	var x rows.Rows = rows.Sparse{Columns: m.Width, Rows: []rows.Row{{Index: []int32{int32(m.Width - 1)}, Value: []float64{1}}}}
	ctx = progress.With(ctx, func(progress.Report) {})
	x = m.Scaling.Apply(x)
	// An error, unlike a panic, may be about this input alone.
	_, _ = m.Predictor.Predict(ctx, x)
	if c := m.KnownCalibration(); c != nil {
		if scores, err := m.LabelScores(ctx, x); err == nil && len(scores[0]) != c.Width() {
			return spec.ErrDamaged
		}
	}
	return ctx.Err()
}
