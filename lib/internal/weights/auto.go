package weights

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/structpred/structpred/lib/internal/embedding"
	"github.com/structpred/structpred/lib/internal/kernel"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/result"
	"github.com/structpred/structpred/lib/internal/rows"
	"github.com/structpred/structpred/lib/internal/scale"
	"github.com/structpred/structpred/lib/internal/spec"
)

func init() { register("tuned", Auto{}, loadTuned) }

// Auto is Ridge with the scaling, kernel and λ of least leave-one-out risk.
type Auto struct {
	Kernels  []kernel.Spec // nil, like the next two, for the default search
	Lambdas  []float64
	Scalings []scale.Kind

	SearchRows, ScoredRows, Centers int // 0 if not given
	Seed                            uint64
}

func (s Auto) String() string { return "auto ridge" }

func (s Auto) Check() error {
	var errs []error
	if s.Kernels != nil {
		errs = append(errs, checkEach("Kernels", s.Kernels, kernel.Spec.Check))
	}
	if s.Lambdas != nil {
		errs = append(errs, checkEach("Lambdas", s.Lambdas, func(lambda float64) error { return kernel.Positive("λ", lambda) }))
	}
	if s.Scalings != nil {
		errs = append(errs, checkEach("Scalings", s.Scalings, scale.Kind.Check))
	}
	return errors.Join(errs...)
}

func (s Auto) CheckSize(n, width int) error {
	if s.Centers > 0 || s.allPrimal(n, width) {
		return nil
	}
	return checkExactFit(n)
}

// allPrimal reports whether no n×n matrix is needed.
func (s Auto) allPrimal(n, width int) bool {
	return s.Kernels != nil && !slices.ContainsFunc(s.Kernels, func(k kernel.Spec) bool { return !primal(k, n, width) })
}

func (s Auto) Fit(ctx context.Context, p Problem) (Weigher, error) {
	s.Lambdas = slices.Compact(slices.Sorted(slices.Values(s.Lambdas)))
	choice, err := s.Search(ctx, p)
	if err != nil {
		return nil, err
	}
	final := s.Settled(&choice, p.X.Len(), p.X.Width())
	p.X = choice.Transform.Apply(p.X)
	inner, err := final.Fit(ctx, p)
	if err != nil {
		return nil, err
	}
	return &tunedRidge{inner, choice}, nil
}

// Settled returns the weighting that a search on n rows chose, for features in its Scaling.
func (s Auto) Settled(choice *Tuning, n, width int) Weighting {
	if s.Centers > 0 && !primal(choice.Kernel, n, width) {
		return Weighting{Spec: Nystrom{Kernel: choice.Kernel, Lambda: choice.Lambda, Count: s.Centers, Seed: s.Seed}}
	}
	return Weighting{Spec: Ridge{choice.Kernel, choice.Lambda}}
}

// A Tuning holds the leave-one-out risk of every setting that Auto tried, and its choice.
type Tuning struct {
	Loss                string
	Rows                []string
	ColumnLabel         string
	Columns             []float64
	Risks               [][]float64
	Notes               []string
	BestRow, BestColumn int
	Scaling             scale.Kind
	Transform           scale.Transform
	Kernel              kernel.Spec
	Lambda              float64
	Inner               spec.Record // set only in a file
}

// tunedRidge is a fit on features that it scales itself.
type tunedRidge struct {
	Weigher
	tuning Tuning
}

func (r *tunedRidge) Alpha(ctx context.Context, x rows.Rows) (linalg.Matrix, error) {
	return r.Weigher.Alpha(ctx, r.tuning.Transform.Apply(x))
}

func (r *tunedRidge) Regress(ctx context.Context, u *embedding.Embedding) (Regression, error) {
	inner, err := r.Weigher.Regress(ctx, u)
	return func(ctx context.Context, x rows.Rows) (linalg.Matrix, error) {
		return inner(ctx, r.tuning.Transform.Apply(x))
	}, err
}

func (r *tunedRidge) leverages(ctx context.Context, x rows.Rows) ([]float64, error) {
	return leverages(ctx, r.Weigher, r.tuning.Transform.Apply(x))
}

func (r *tunedRidge) Describe() Description {
	s, d := r.tuning, r.Weigher.Describe()
	search := append([]string{fmt.Sprintf("%s, best of %d settings", s.Loss, len(s.Rows)*len(s.Columns))}, s.Notes...)
	risk := fmt.Sprintf("%.4g (%s)", s.Risks[s.BestRow][s.BestColumn], strings.Join(search, "; "))
	d.Facts = slices.Concat([]result.Fact{{Name: "features", Value: s.Scaling.String()}}, d.Facts, []result.Fact{{Name: "leave-one-out risk", Value: risk}})
	d.Tuning = &s
	return d
}

func (r *tunedRidge) Save() (spec.Record, error) {
	state := r.tuning
	var err error
	if state.Inner, err = r.Weigher.Save(); err != nil {
		return spec.Record{}, err
	}
	return spec.Pack("tuned", state)
}

func loadTuned(ctx context.Context, s spec.Record, x rows.Rows) (Weigher, error) {
	var state Tuning
	if err := s.Unpack(&state); err != nil {
		return nil, err
	}
	if !state.Transform.Suits(x.Width()) || len(state.Rows) != len(state.Risks) ||
		uint(state.BestRow) >= uint(len(state.Risks)) || uint(state.BestColumn) >= uint(len(state.Risks[state.BestRow])) {
		return nil, errors.Join(spec.ErrDamaged, errors.New("the sizes of the tuning disagree"))
	}
	inner, err := Load(ctx, state.Inner, state.Transform.Apply(x))
	state.Inner = spec.Record{}
	return &tunedRidge{inner, state}, err
}
