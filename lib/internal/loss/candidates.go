package loss

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/structpred/structpred/lib/internal/output"
)

func init() { register("candidates", Candidates{}) }

// Candidates is a loss with only some of its predictions, among which it is decoded.
type Candidates struct {
	Loss        *Loss
	Predictions output.Stored
}

// OverCandidates returns the loss with only the given predictions.
func (l *Loss) OverCandidates(candidates []any) *Loss {
	if l.Err() != nil {
		return l
	}
	if err := l.Predictions.CheckAll("candidate", candidates); err != nil {
		return l.WithFault(err)
	}
	candidates, _ = l.Predictions.Distinct(candidates)
	return New(Candidates{l, output.Stored{Type: l.Predictions.Type, Values: output.Map(candidates, output.Clone)}})
}

// Restrict returns the loss with only those predictions for which keep is true.
func (l *Loss) Restrict(keep func(z any) bool) *Loss {
	if keep == nil {
		return l.WithFault(errors.New("cannot restrict it: the function is nil"))
	}
	all, err := l.Predictions.All()
	if err = cmp.Or(l.Err(), err); err != nil {
		return l.WithFault(fmt.Errorf("cannot restrict it: %w", err))
	}
	return l.OverCandidates(slices.DeleteFunc(all, func(z any) bool { return !keep(z) }))
}

func (c Candidates) Define() (Info, Rule) {
	info, whole, zs := c.Loss.Info, &c.Loss.Predictions, c.Predictions.Values
	info.Predictions = whole.Only(fmt.Sprintf("%d chosen %s", len(zs), whole.Name), zs)
	info.Fault, info.Decoding = whole.CheckAll("candidate", zs), Decoding{Searched: true}
	return info, wrapper(restricted{c.Loss, &info.Predictions})
}

// restricted drops the whole loss's decoders and oracle, which could leave the candidates.
type restricted struct {
	whole       *Loss
	predictions *output.Space
}

func (r restricted) Of(z, y any) float64       { return r.whole.Of(z, y) }
func (r restricted) Agree(z, y any) error      { return r.whole.rule.Agree(z, y) }
func (r restricted) Tasks() (TaskSplit, error) { return r.whole.rule.Tasks() }
func (restricted) Oracle(Need) (Oracle, error) { return Oracle{}, errAbsent }

func (restricted) Bind(context.Context, []any) (Decoder, error) { return Decoder{}, errAbsent }

func (restricted) BindParts(context.Context, []any, []int) (Decoder, error) {
	return Decoder{}, errAbsent
}

func (r restricted) Affine() (Affine, error) {
	a, err := r.whole.rule.Affine()
	if err != nil {
		return a, err
	}
	f, err := Factor("F", r.predictions, a.Rank, a.F)
	if err == nil {
		a.MaxF = largestRow(f, 2)
	}
	return a, err
}
