package output

import (
	"fmt"
)

// A Listing is a space as it goes to another process: its spec or, if it has none, its outputs.
type Listing struct {
	Space   *Space
	Outputs Stored
	Name    string
	Shape   Shape
}

// Listing fails for a space that has no spec and is too large to list.
func (s *Space) Listing() (Listing, error) {
	if s.Spec.Kind != "" {
		return Listing{Space: s, Name: s.Name, Shape: s.Shape}, nil
	}
	all, err := s.All()
	return Listing{Outputs: s.Type.Portable(all), Name: s.Name, Shape: s.Shape}, err
}

// Restore returns the space.
func (l Listing) Restore() (s Space) {
	if l.Space != nil {
		s = *l.Space
	} else {
		s = Values(l.Outputs.Values)
		s.Type = l.Outputs.Type
	}
	s.Name, s.Shape = l.Name, l.Shape
	return s
}

// Portable returns outputs as they go to another process. That does not know a
// user's own types, and need only tell their values apart, so they go as text.
func (t Type) Portable(values []any) Stored {
	if t == Any {
		values = Map(values, func(v any) any { return fmt.Sprintf("%#v", v) })
	}
	return Stored{t, values}
}
