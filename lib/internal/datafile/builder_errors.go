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

func (b *builder) missing(s *sink) error { return b.t.missingValue(s.title(), s.role) }

func (t *Table) missingValue(title string, r role) error {
	return fmt.Errorf("%s %w; %s", title, errMissing, t.aboutGaps(r))
}

func (t *Table) aboutGaps(r role) string {
	if r == asLabel {
		return "it must not be read as 0" + t.offerAutoColumns("leaves out the rows without a label")
	}
	return "it must not be read as 0" + t.offerAutoColumns("imputes and flags gaps")
}

// trainsInBlocks reports whether the table is a block of training rows, whose features can only be numbers.
func (t *Table) trainsInBlocks() bool { return t.visit != nil && t.request.Kind != Unlabeled }

// offerAutoColumns says what that option does, where it can be given.
func (t *Table) offerAutoColumns(does string) string {
	switch r := t.request; {
	case r.HasParts() || t.lists || t.trainsInBlocks():
	case r.FeatureCount > 0 || len(r.Features) > 0:
		return "; sp.AutoColumns() on the training file " + does
	case r.Kind != Unlabeled:
		return "; sp.AutoColumns() " + does
	}
	return ""
}

func (b *builder) undeclared(s *sink, cell string) error {
	if isMissing(cell) {
		return b.missing(s)
	}
	return fmt.Errorf("%s is %s, which is not among its declared values %s", s.title(), quote(cell), mentionAll(s.values))
}

func (b *builder) numberError(s *sink, err error) error {
	switch later := b.t.earlier+b.t.rows > 1; {
	case errors.Is(err, errMissing):
		return fmt.Errorf("%s %w; %s", s.title(), err, b.t.aboutGaps(s.role))
	case !errors.Is(err, errNotNumber), later && s.role == asLabel:
		return fmt.Errorf("%s %w", s.title(), err)
	case later, len(b.t.request.Features) > 0 && s.role != asLabel:
		return fmt.Errorf("%s %w%s", s.title(), err, b.t.offerAutoColumns("takes text, categories and dates"))
	case s.role == asLabel:
		return fmt.Errorf("%s %w; if this line is data, %s", s.title(), err, whichLabels)
	}
	options, hint := "sp.OneHot, sp.SkipColumns", ""
	if b.t.trainsInBlocks() {
		options = "sp.SkipColumns"
	}
	if b.notation != nil {
		hint = "; if this line is not data, give sp.Header(true) or sp.SkipLines(n)"
	}
	return fmt.Errorf("%s %w; for a column of text give %s or sp.LabelColumns with its name%s%s",
		s.title(), err, options, b.t.offerAutoColumns("takes a table as it comes"), hint)
}
