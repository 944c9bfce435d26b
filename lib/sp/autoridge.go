package sp

import (
	"errors"
	"slices"

	"github.com/structpred/structpred/lib/internal/kernel"
	"github.com/structpred/structpred/lib/internal/limit"
	"github.com/structpred/structpred/lib/internal/model"
	"github.com/structpred/structpred/lib/internal/scale"
	"github.com/structpred/structpred/lib/internal/weights"
)

// A Scaling is a way to put features on a common scale, learnt from the training rows.
type Scaling int

// The scalings that AutoRidge chooses from.
const (
	Unscaled  Scaling = iota // the features as they are
	ZScores                  // each with mean 0 and variance 1
	UnitRange                // each running from 0 to 1
)

// String names the scaling.
func (s Scaling) String() string { return scale.Kind(s).String() }

// An AutoRidgeOption changes what AutoRidge tries, or how much work it does.
type AutoRidgeOption interface{ applyToAutoRidge(*weights.Auto) error }

type (
	// Kernels lists the kernels that AutoRidge tries. They see the features
	// unscaled, unless Scalings is given too.
	Kernels []Kernel

	// Lambdas lists the values of λ that AutoRidge tries.
	Lambdas []float64

	// Scalings lists the scalings of the features that AutoRidge tries.
	Scalings []Scaling

	// SearchRows bounds the training rows that AutoRidge searches on, 3000 by
	// default. The final fit always uses every row.
	SearchRows int

	// ScoredRows bounds the rows that AutoRidge leaves out and decodes for each
	// setting. Lower it for a slow decoder. By default all the search's rows
	// are scored, or at least 800 if the loss's embedding is wide.
	ScoredRows int

	// Centers makes AutoRidge's final fit use Nystrom with so many centres.
	Centers int
)

// The lists are never nil, which would stand for the default search.
func (ks Kernels) applyToAutoRidge(s *weights.Auto) error {
	s.Kernels = append([]kernel.Spec{}, each(ks, func(k Kernel) kernel.Spec { return k.spec })...)
	return nil
}

func (ls Lambdas) applyToAutoRidge(s *weights.Auto) error {
	s.Lambdas = append([]float64{}, ls...)
	return nil
}

func (ss Scalings) applyToAutoRidge(s *weights.Auto) error {
	s.Scalings = append([]scale.Kind{}, each(ss, func(s Scaling) scale.Kind { return scale.Kind(s) })...)
	return nil
}

func (n SearchRows) applyToAutoRidge(s *weights.Auto) error {
	s.SearchRows = int(n)
	return limit.AtLeast("SearchRows", int(n), 2)
}

func (n ScoredRows) applyToAutoRidge(s *weights.Auto) error {
	s.ScoredRows = int(n)
	return limit.AtLeast("ScoredRows", int(n), 1)
}

func (n Centers) applyToAutoRidge(s *weights.Auto) error {
	s.Centers = int(n)
	return limit.AtLeast("Centers", int(n), 1)
}

func (seed Seed) applyToAutoRidge(s *weights.Auto) error {
	s.Seed = uint64(seed)
	return nil
}

// AutoRidge is Ridge with the scaling of the features, the kernel and λ that
// have the lowest leave-one-out risk on the training rows, under the loss that
// is being learnt. Leaving a row out has a closed form, so the search costs one
// reduction of the kernel matrix for each kernel, however many λ there are.
//
// By default it tries the linear, Gaussian and Laplacian kernels on each
// Scaling, and then halves and doubles the γ of the best two for as long as
// that helps. The model's summary shows its choice, and Model.Tuning the grid.
func AutoRidge(options ...AutoRidgeOption) Weighting {
	var settings weights.Auto
	var err error
	for _, o := range options {
		err = errors.Join(err, o.applyToAutoRidge(&settings))
	}
	return Weighting{weights.Weighting{Spec: settings, Err: err}}
}

// Tuning holds the leave-one-out risk of every setting that AutoRidge tried.
// The lowest was chosen for being low, so it flatters the model: measure that
// on test data.
type Tuning struct {
	Loss        string
	Rows        []string // a kernel and a scaling each
	ColumnLabel string
	Columns     []float64   // λ, or the multiple of it that ColumnLabel names
	Risks       [][]float64 // NaN where K + nλI is not positive definite
	Notes       []string

	// These are the choice. The kernel applies to the scaled features, and
	// the scaling follows any that the learner was given by Standardized or Scaled.
	BestRow, BestColumn int
	Scaling             Scaling
	Kernel              Kernel
	Lambda              float64
}

// Tuning returns the search of a model that was fitted with AutoRidge. For a
// Multitask loss it has each task's rows in turn; the choice is the first task's,
// and the notes give every task's.
func (m Model[Z, Y]) Tuning() (Tuning, error) { return tuningOf(orZero(m.model)) }

func tuningOf(m *model.Model) (Tuning, error) {
	s, err := m.Tuning()
	if err != nil {
		return Tuning{}, err
	}
	return Tuning{
		Loss: s.Loss, Rows: slices.Clone(s.Rows), ColumnLabel: s.ColumnLabel, Columns: slices.Clone(s.Columns),
		Risks: each(s.Risks, slices.Clone), Notes: slices.Clone(s.Notes),
		BestRow: s.BestRow, BestColumn: s.BestColumn, Scaling: Scaling(s.Scaling), Kernel: Kernel{s.Kernel}, Lambda: s.Lambda,
	}, nil
}
