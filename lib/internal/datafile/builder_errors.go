package datafile

import (
	"errors"
	"fmt"
)

func (s *sink) title() string {
	switch s.role {
	case asLabel:
		return "label " + mention(s.name)
	case asGroup:
		return "column " + mention(s.name)
	}
	return "feature " + mention(s.name)
}

func (s *sink) missing() error { return missingValue(s.title()) }

func missingValue(title string) error {
	return fmt.Errorf("%s %w; it must not be read as 0", title, errMissing)
}

func (s *sink) undeclared(cell string) error {
	if isMissing(cell) {
		return s.missing()
	}
	return fmt.Errorf("%s is %s, which is not among its declared values %s", s.title(), quote(cell), mentionAll(s.values))
}

func (b *builder) numberError(s *sink, err error) error {
	switch {
	case errors.Is(err, errMissing):
		return fmt.Errorf("%s %w; it must not be read as 0", s.title(), err)
	case !errors.Is(err, errNotNumber) || b.t.earlier+b.t.rows > 1:
		return fmt.Errorf("%s %w", s.title(), err)
	case s.role == asLabel:
		return fmt.Errorf("%s %w; if this line is data, %s", s.title(), err, whichLabels)
	}
	hint := ""
	if b.notation != nil {
		hint = "; if this line is not data, give sp.Header(true) or sp.SkipLines(n)"
	}
	return fmt.Errorf("%s %w; for a column of text give sp.OneHot, sp.SkipColumns or sp.LabelColumns with its name%s", s.title(), err, hint)
}
