package output

import (
	"context"
	"errors"
	"fmt"

	"github.com/structpred/structpred/lib/internal/minimize"
)

// Values is the space of a user's own values.
func Values(values []any) Space {
	whole := Space{Type: Any, Shape: Shape{Kind: "value"}, Format: func(v any, _ []string) string { return fmt.Sprint(v) }}
	space := whole.Only(fmt.Sprintf("%d given outputs", len(values)), values)
	if int(space.Size) < len(values) {
		space.Err = fmt.Errorf("only %d of the %d outputs differ", int(space.Size), len(values))
	}
	return space
}

// Only returns the space of the distinct values given.
func (s *Space) Only(name string, values []any) Space {
	values, _ = s.Distinct(values)
	members := make(map[string]bool, len(values))
	for i, v := range values {
		values[i], members[s.KeyOf(v)] = Clone(v), true
	}
	part := *s
	part.Spec = Spec{}
	part.Name, part.Size, part.Minimize, part.Random, part.Among = name, float64(len(values)), nil, nil, nil
	part.Each = func(yield func(any) bool) {
		for i := 0; i < len(values) && yield(Clone(values[i])); i++ {
		}
	}
	part.Member = func(v any) error {
		if s.Member != nil {
			if err := s.Member(v); err != nil {
				return err
			}
		}
		if !members[s.KeyOf(v)] {
			return fmt.Errorf("%s is not one of the %s", s.Text(v, nil), name)
		}
		return nil
	}
	if len(values) == 0 {
		part.Err = errors.New("the space has no outputs")
	}
	return part
}

// Preimage returns the space of the values that f takes into s. A finite space
// is taken to be its own preimage. inverse may be nil.
func (s *Space) Preimage(f, inverse func(any) any) Space {
	before := *s
	before.Spec = Spec{}
	before.Member = func(v any) error {
		if s.Each != nil {
			if err := s.Member(v); err != nil {
				return err
			}
		}
		if err := s.Member(f(v)); err != nil {
			return fmt.Errorf("%v maps off the space: %w", v, err)
		}
		return nil
	}
	if s.Each != nil {
		return before
	}
	before.Random, before.Among, before.Minimize = nil, nil, nil
	if inverse != nil && s.Minimize != nil {
		before.Minimize = func(ctx context.Context, objective func(any) float64, labels []any) (any, error) {
			best, err := s.Minimize(ctx, func(v any) float64 { return objective(inverse(v)) }, Map(labels, f))
			if minimize.Failed(err) {
				return best, err
			}
			return inverse(best), err
		}
	}
	return before
}
