package output

import "github.com/structpred/structpred/lib/internal/spec"

// A Spec is the plain data from which a built-in space is made again.
type Spec struct {
	Kind   string
	Sizes  []int     `cbor:",omitempty"`
	Bounds []float64 `cbor:",omitempty"`
}

func sized(kind string, sizes ...int) Spec { return Spec{Kind: kind, Sizes: sizes} }

// spaces gives, for each Kind, the least number of Sizes and the constructor.
var spaces = map[string]struct {
	sizes int
	build func(n []int) Space
}{
	"classes":           {1, func(n []int) Space { return Classes(n[0]) }},
	"subsets":           {1, func(n []int) Space { return Relevant(n[0]) }},
	"subsets of a size": {2, func(n []int) Space { return SubsetsOfSize(n[0], n[1]) }},
	"rankings":          {1, func(n []int) Space { return Ranked(n[0]) }},
	"grades":            {1, func(n []int) Space { return Graded(n[0]) }},
	"ratings":           {1, func(n []int) Space { return Ratings(n[0]) }},
	"sequences":         {2, func(n []int) Space { return Sequences(n[0], n[1]) }},
	"grids":             {2, func(n []int) Space { return Grids(n[0], n[1]) }},
	"poses":             {2, func(n []int) Space { return Poses(n[0], n[1], n[2:]) }},
	"trees":             {0, func([]int) Space { return Trees() }},
	"labelled trees":    {0, func([]int) Space { return LabeledTrees() }},
	"reals":             {0, func([]int) Space { return Reals() }},
	"vectors":           {1, func(n []int) Space { return Vectors(n[0]) }},
	"task values":       {1, func(n []int) Space { return TaskValues(n[0]) }},
	"histograms":        {1, func(n []int) Space { return Histograms(n[0]) }},
}

func (s Spec) space() (Space, error) {
	if kind, ok := spaces[s.Kind]; ok && len(s.Sizes) >= kind.sizes {
		return kind.build(s.Sizes), nil
	}
	if s.Kind == "interval" && len(s.Bounds) == 2 {
		return Interval(s.Bounds[0], s.Bounds[1]), nil
	}
	m, err := s.manifold()
	return m.Space(), err
}

func (s Spec) manifold() (Manifold, error) {
	switch {
	case s.Kind == "orientations":
		return Orientations(), nil
	case s.Kind == "sphere" && len(s.Sizes) == 1:
		return Sphere(s.Sizes[0]), nil
	case s.Kind == "positive definite" && len(s.Sizes) == 1:
		return PositiveDefinite(s.Sizes[0]), nil
	}
	return Manifold{}, spec.Record{Kind: s.Kind}.Unknown("space")
}

// MarshalCBOR lets a space be a field of a loss's spec.
func (s Space) MarshalCBOR() ([]byte, error) {
	if s.Spec.Kind == "" {
		return nil, spec.ErrNone
	}
	return spec.Marshal(s.Spec)
}

// UnmarshalCBOR undoes MarshalCBOR.
func (s *Space) UnmarshalCBOR(data []byte) error {
	err := spec.Unmarshal(data, &s.Spec)
	if err == nil {
		*s, err = s.Spec.space()
	}
	return err
}

// MarshalCBOR lets a manifold be a field of a loss's spec.
func (m Manifold) MarshalCBOR() ([]byte, error) { return m.points.MarshalCBOR() }

// UnmarshalCBOR undoes MarshalCBOR.
func (m *Manifold) UnmarshalCBOR(data []byte) error {
	var s Spec
	err := spec.Unmarshal(data, &s)
	if err == nil {
		*m, err = s.manifold()
	}
	return err
}
