package sp

import (
	"context"

	"github.com/structpred/structpred/lib/internal/store"
)

// Export writes only what prediction needs: the encoder, the names, the loss and
// the coefficients. [Open], [Loss.Load] and "sprepl predict" read the file, which
// appears whole or not at all.
//
// A linear model's file holds no training row, unless its loss has no finite
// decomposition. A loss of your own goes in as its table, or is refused with the
// reason. A model of classes or label sets is calibrated first, if it has not
// been, so that the file gives probabilities too. Unlike Save's, the file serves
// this loss alone, and has no weights α.
func (m Model[Z, Y]) Export(path string) error { return m.ExportContext(context.Background(), path) }

// ExportContext is Export, and stops when ctx does.
func (m Model[Z, Y]) ExportContext(ctx context.Context, path string) error {
	return store.Export(live(ctx), orZero(m.model), path)
}
