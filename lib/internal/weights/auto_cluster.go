package weights

import (
	"context"

	"github.com/structpred/structpred/lib/internal/cluster"
	"github.com/structpred/structpred/lib/internal/kernel"
	"github.com/structpred/structpred/lib/internal/progress"
	"github.com/structpred/structpred/lib/internal/rows"
	"github.com/structpred/structpred/lib/internal/scale"
	"github.com/structpred/structpred/lib/internal/spec"
)

// A Recipe is plain data from which another process makes a Problem again, all but its X.
type Recipe interface {
	Problem(ctx context.Context) (Problem, error)
}

var recipes = spec.Registry{Of: "problem"}

// RegisterRecipe names a kind of Recipe. Call it from init.
func RegisterRecipe(kind string, example Recipe) { recipes.Add(kind, example) }

// A search is what a worker needs to score any kernel. Of the inputs, that is only the rows that are searched.
type search struct {
	Settings  Auto
	Recipe    spec.Record
	Intercept bool
	X         sampledRows
}

// sampledRows stands for Count rows, of which only those at Places are ever asked for.
type sampledRows struct {
	Count  int
	Places map[int]int // of each among Kept
	Kept   rows.Portable
}

func (s sampledRows) Len() int          { return s.Count }
func (s sampledRows) Width() int        { return s.Kept.Rows().Width() }
func (s sampledRows) At(i int) rows.Row { return s.Kept.Rows().At(s.Places[i]) }

func (s sampledRows) Pick(indices []int) rows.Rows {
	places := make([]int, len(indices))
	for k, i := range indices {
		places[k] = s.Places[i]
	}
	return s.Kept.Rows().Pick(places)
}

type (
	searchPiece struct {
		Transform scale.Transform
		Kernel    kernel.Spec
	}
	searchResult struct{ Lambdas, Risks, Squares []float64 }
)

var searches = cluster.Define("search", func(ctx context.Context, s search) (func(context.Context, searchPiece) (searchResult, error), error) {
	recipe, err := recipes.Build(s.Recipe)
	if err != nil {
		return nil, err
	}
	p, err := recipe.(Recipe).Problem(ctx)
	if err != nil {
		return nil, err
	}
	p.X, p.Intercept = s.X, s.Intercept
	loo, err := s.Settings.newLeaveOneOut(p)
	return func(ctx context.Context, piece searchPiece) (r searchResult, _ error) {
		family := &kernelFamily{transform: piece.Transform, x: piece.Transform.Apply(p.X.Pick(loo.distinct())), kernel: piece.Kernel}
		trials, err := loo.tryAll(ctx, []kernelCandidate{{family, piece.Kernel}}, nil)
		if err != nil {
			return r, err
		}
		r.Lambdas = trials[0].lambdas
		for _, score := range trials[0].scores {
			r.Risks, r.Squares = append(r.Risks, score.risk), append(r.Squares, score.squares)
		}
		return r, nil
	}, err
})

// A trier returns the trial of each candidate.
type trier func(ctx context.Context, candidates []kernelCandidate, bar *progress.Task) ([]kernelTrial, error)

// trier gives each kernel to a worker, if ctx has any.
func (s Auto) trier(ctx context.Context, loo *leaveOneOut) (trier, error) {
	p := loo.problem
	if cluster.Size(ctx) == 0 {
		return loo.tryAll, nil
	}
	recipe, err := recipes.Pack(p.Recipe)
	if err != nil {
		return nil, cluster.Refusal(err)
	}
	x := sampledRows{p.X.Len(), make(map[int]int, len(loo.rows)), rows.PortableOf(p.X.Pick(loo.rows))}
	for k, i := range loo.rows {
		x.Places[i] = k
	}
	job, err := searches.Open(ctx, search{s, recipe, p.Intercept, x})
	return func(ctx context.Context, candidates []kernelCandidate, bar *progress.Task) ([]kernelTrial, error) {
		trials := make([]kernelTrial, len(candidates))
		piece := func(k int) searchPiece { return searchPiece{candidates[k].family.transform, candidates[k].kernel} }
		err := job.Run(ctx, len(candidates), piece, func(k int, r searchResult) error {
			trials[k] = kernelTrial{kernel: candidates[k].kernel, lambdas: r.Lambdas}
			for i, risk := range r.Risks {
				trials[k].scores = append(trials[k].scores, looScore{risk, r.Squares[i]})
			}
			bar.Add(1)
			return nil
		})
		return trials, err
	}, err
}
