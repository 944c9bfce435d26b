package weights

import (
	"context"
	"errors"
	"fmt"

	"github.com/structpred/structpred/lib/internal/embedding"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/result"
	"github.com/structpred/structpred/lib/internal/rows"
	"github.com/structpred/structpred/lib/internal/spec"
)

// A Spec holds a weighting's settings, in exported fields of plain data.
type Spec interface {
	fmt.Stringer

	// Check returns what is wrong with the settings, if anything.
	Check() error

	// Fit is called only if Check passes.
	Fit(ctx context.Context, p Problem) (Weigher, error)
}

// A sized Spec can tell from the size of its rows that they would not fit in memory.
type sized interface {
	CheckSize(n, width int) error
}

// A Problem is what a weighting may know of the problem that it is fitted to. For
// structured inputs, its rows are the parts.
type Problem struct {
	X    rows.Rows            // at least one row, all finite and of one width
	U    *embedding.Embedding // the one that Regress will be given first
	Loss string

	Intercept bool // the weights will be given an intercept, which the fit should allow for

	Recipe Recipe // for a search on a cluster

	// Profile returns an embedding of the labels for when U is the identity,
	// which says nothing of how they relate.
	Profile func(ctx context.Context) (*embedding.Embedding, error)

	// Sample draws about limit rows, as random.Sample does, and never splits a
	// structured input.
	Sample func(seed uint64, limit int) []int

	// Losses decodes theta, whose row k is the θ of training row rows[k], and
	// returns the loss of each example among rows, which came from Sample.
	Losses func(ctx context.Context, rows []int, theta linalg.Matrix) ([]float64, error)
}

// A Weigher is a fitted weighting. It is safe for concurrent use, and is given
// checked inputs, in batches of bounded size.
type Weigher interface {
	// Alpha returns a row of weights for each input.
	Alpha(ctx context.Context, x rows.Rows) (linalg.Matrix, error)

	// CheaperToRegress reports whether Regress, on an embedding of this width,
	// serves this many inputs at less cost than Alpha.
	CheaperToRegress(width, inputs int) bool

	// Regress returns the map from inputs to their rows θ = α·U.
	Regress(ctx context.Context, u *embedding.Embedding) (Regression, error)

	Describe() Description

	// Save returns the state that the loader of its kind is given.
	Save() (spec.Record, error)
}

// A Regression gives a row of numbers for each input.
type Regression func(ctx context.Context, x rows.Rows) (linalg.Matrix, error)

// A Description is what later stages may know of a fit. A weigher that wraps
// another starts from that one's, so nothing is lost on the way.
type Description struct {
	Facts  []result.Fact // with whatever it chose for itself
	Tuning *Tuning       // nil if it searched for nothing

	Linear     bool // the kernel is linear and has no intercept, so Σ α_i may be near 0
	SumsToOne  bool // Σ α_i is 1 at every input
	ForOneLoss bool // the weights depend on the labels and the loss
}

// A loader rebuilds a weigher that was fitted to the rows x.
type loader func(ctx context.Context, state spec.Record, x rows.Rows) (Weigher, error)

var (
	specs   = spec.Registry{Of: "weighting"}
	loaders = map[string]loader{}
)

// register gives a weighting its name in saved files.
func register(kind string, example Spec, load loader) {
	specs.Add(kind, example)
	loaders[kind] = load
}

// Load undoes Weigher.Save, for a weigher that was fitted to the rows x.
func Load(ctx context.Context, state spec.Record, x rows.Rows) (Weigher, error) {
	load, ok := loaders[state.Kind]
	if !ok {
		return nil, state.Unknown("weighting")
	}
	return load(ctx, state, x)
}

// A Weighting is a Spec that may be missing or wrong, as users hold it. It can
// be a field of another spec.
type Weighting struct {
	Spec Spec
	Err  error // what was wrong with options that the Spec does not show
}

func (w Weighting) String() string {
	if w.Spec == nil {
		return ""
	}
	return w.Spec.String()
}

// Check returns what is wrong with the weighting, if anything.
func (w Weighting) Check() error {
	if w.Spec == nil {
		return errors.New("the weighting is empty: make one with a function such as Ridge")
	}
	if err := errors.Join(w.Err, w.Spec.Check()); err != nil {
		return fmt.Errorf("%v: %w", w, err)
	}
	return nil
}

// CheckSize refuses a fit on n rows that is known not to fit in memory.
func (w Weighting) CheckSize(n, width int) error {
	if s, ok := w.Spec.(sized); ok {
		return s.CheckSize(n, width)
	}
	return nil
}

// Fit learns the weights. The weighting must have passed Check.
func (w Weighting) Fit(ctx context.Context, p Problem) (Weigher, error) {
	if err := w.CheckSize(p.X.Len(), p.X.Width()); err != nil {
		return nil, err
	}
	return w.Spec.Fit(ctx, p)
}

// MarshalCBOR writes the spec.
func (w Weighting) MarshalCBOR() ([]byte, error) { return specs.Marshal(w.Spec) }

// UnmarshalCBOR undoes MarshalCBOR.
func (w *Weighting) UnmarshalCBOR(data []byte) error {
	s, err := specs.Unmarshal(data)
	w.Spec, _ = s.(Spec)
	return err
}

// refit is the loader of a weighting whose saved state is its Spec.
func refit(ctx context.Context, state spec.Record, x rows.Rows) (Weigher, error) {
	s, err := specs.Build(state)
	if err != nil {
		return nil, err
	}
	w := Weighting{Spec: s.(Spec)}
	if err := w.Check(); err != nil {
		return nil, err
	}
	return w.Fit(ctx, Problem{X: x})
}
