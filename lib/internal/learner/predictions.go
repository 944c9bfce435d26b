package learner

import (
	"fmt"
	"slices"

	"github.com/structpred/structpred/lib/internal/loss"
)

// Predictions are a predictor's outputs for some rows.
type Predictions struct {
	Outputs []any
	Notes   []string // what the user should know of these rows

	ties []Ties // of each row; nil if the predictor has none
}

// Losses returns the loss of each prediction, averaged over the orders of its tied items.
func (p Predictions) Losses(l *loss.Loss, ys []any) ([]float64, error) {
	losses, err := l.Each(p.Outputs, ys)
	for i, ties := range p.ties {
		if err == nil && ties != nil {
			losses[i], err = ties.meanLoss(l, p.Outputs[i], ys[i], uint64(i))
		}
	}
	return losses, err
}

// HasTies reports whether Losses may differ from the losses of the Outputs.
func (p Predictions) HasTies() bool {
	return slices.ContainsFunc(p.ties, func(t Ties) bool { return t != nil })
}

// unconverged counts the rows whose decoder stopped early.
type unconverged struct {
	count, of int
	first     int
	cause     error // of the first
}

func (e *unconverged) Error() string {
	if e.of == 1 {
		return e.cause.Error()
	}
	return fmt.Sprintf("decoding stopped early on %d of %d rows; row %d: %v", e.count, e.of, e.first, e.cause)
}

func (e *unconverged) Unwrap() error { return e.cause }

func countUnconverged(errs []error) error {
	total := unconverged{of: len(errs)}
	for i, err := range errs {
		if err == nil {
			continue
		}
		if total.count++; total.count == 1 {
			total.first, total.cause = i, err
		}
	}
	if total.count == 0 {
		return nil
	}
	return &total
}
