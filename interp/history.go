package interp

import "slices"

// An Entry is a numbered cell that has been run, whether it succeeded or not.
type Entry struct {
	Number int // from 1
	Source string
	Value  string // the text of its last value, if it had one
}

// Count returns the number of the latest numbered cell, or 0.
func (s *Session) Count() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.history)
}

// History returns the numbered cells, oldest first.
func (s *Session) History() []Entry {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.history)
}
