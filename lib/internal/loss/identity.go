package loss

import (
	"math"
	"slices"

	"github.com/structpred/structpred/lib/internal/output"
	"github.com/structpred/structpred/lib/internal/random"
	"github.com/structpred/structpred/lib/internal/spec"
)

var specs = spec.Registry{Of: "loss"}

// register gives a loss its name in saved files.
func register(kind string, example Spec) { specs.Add(kind, example) }

// Kinds lists the registered losses.
func Kinds() []string { return specs.Kinds() }

// Record returns the loss's spec. The error wraps spec.ErrNone if it has none.
func (l *Loss) Record() (spec.Record, error) { return specs.Pack(l.spec) }

// Build undoes Record.
func Build(record spec.Record) (l *Loss, err error) {
	s, err := specs.Build(record)
	if err != nil {
		return nil, err
	}
	defer func() {
		if recover() != nil { // a wrapper that wraps nothing
			err = spec.ErrDamaged
		}
	}()
	l = New(s.(Spec))
	return l, l.Err()
}

// MarshalCBOR lets a loss be a field of another spec.
func (l *Loss) MarshalCBOR() ([]byte, error) { return specs.Marshal(l.spec) }

// UnmarshalCBOR undoes MarshalCBOR.
func (l *Loss) UnmarshalCBOR(data []byte) error {
	var record spec.Record
	if err := spec.Unmarshal(data, &record); err != nil {
		return err
	}
	built, err := Build(record)
	if err == nil {
		*l = *built
	}
	return err
}

// An Identity tells a loss from others, whatever they are called. A loss that
// depends on a user's function has no spec, and is known by its values.
type Identity struct {
	Spec                      spec.Record // of no Kind if there is none
	Name, Predictions, Labels string

	Values   []float64 // at the pairs that probe chooses; NaN where there is no value
	Complete bool      // those pairs are all there are
}

// Label returns the loss's Identity without its values, which can be slow.
func (l *Loss) Label() Identity {
	id := Identity{Name: l.Name, Predictions: l.Predictions.Name, Labels: l.Labels.Name}
	if record, err := l.Record(); err == nil {
		id.Spec = record
	}
	return id
}

// Identity returns the identity of a loss that has no fault.
func (l *Loss) Identity() Identity {
	id := l.Label()
	id.Values, id.Complete = l.probe()
	return id
}

// probe returns the loss on up to 64×64 fixed pairs, or 8×8 if the predictions
// are continuous, where one value can be slow.
func (l *Loss) probe() (values []float64, complete bool) {
	const listed, drawn = 64, 8
	rng, n := random.New(0), listed
	if l.Predictions.Each == nil {
		n = drawn
	}
	some := func(s *output.Space) []any {
		if s.Size <= listed {
			return slices.Collect(s.Each)
		}
		return s.Sample(rng, n)
	}
	zs, ys := some(&l.Predictions), some(&l.Labels)
	for _, z := range zs {
		for _, y := range ys {
			values = append(values, l.probeAt(z, y))
		}
	}
	return values, max(l.Predictions.Size, l.Labels.Size) <= listed
}

// probeAt takes a panic for no value: a user's function need not serve outputs
// that the data never has.
func (l *Loss) probeAt(z, y any) (value float64) {
	defer func() {
		if recover() != nil {
			value = math.NaN()
		}
	}()
	return l.valueOrNaN(z, y)
}

// Matches reports whether id is the identity of l. Two specs must be equal. If
// either is missing the values decide, with the names where they are only a sample.
func (l *Loss) Matches(id Identity) (bool, error) {
	record, err := l.Record()
	hasSpec := err == nil
	if hasSpec && id.Spec.Kind != "" {
		// Packing it again fills in any field that the spec has gained since.
		other, err := Build(id.Spec)
		if err != nil {
			return false, err
		}
		theirs, err := other.Record()
		return record.Equal(theirs), err
	}
	if id.Predictions != l.Predictions.Name || id.Labels != l.Labels.Name {
		return false, nil
	}
	values, complete := l.probe()
	if len(values) == 0 && (hasSpec || id.Spec.Kind != "") {
		return false, nil
	}
	near := func(a, b float64) bool {
		return math.Abs(a-b) <= 1e-9*max(math.Abs(a), math.Abs(b), 1e-3) || math.IsNaN(a) && math.IsNaN(b)
	}
	return slices.EqualFunc(values, id.Values, near) && (complete && id.Complete || id.Name == l.Name), nil
}

// Same reports whether two losses that have no fault are one.
func (l *Loss) Same(other *Loss) bool {
	if a, b := l.Label().Spec, other.Label().Spec; a.Kind != "" && b.Kind != "" {
		return a.Equal(b)
	}
	same, _ := l.Matches(other.Identity())
	return same
}
