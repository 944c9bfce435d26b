package dataset

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/structpred/structpred/lib/internal/rows"
)

// Paired refuses numbers of inputs and of labels that differ.
func Paired(inputs, labels int) error {
	if inputs != labels {
		return fmt.Errorf("the field X has %d rows, but Y has %d", inputs, labels)
	}
	return nil
}

// Check returns nil if d can be learnt from, and otherwise names the first fault.
func (d Data) Check() error { return cmp.Or(Paired(d.Len(), len(d.Y)), d.CheckInputs()) }

// CheckInputs is Check without the labels.
func (d Data) CheckInputs() error {
	switch {
	case d.Len() == 0:
		return errors.New("there are no rows")
	case d.PartWidth < 0:
		return fmt.Errorf("PartWidth is %d, want 0 or more", d.PartWidth)
	case d.PartWidth > 0 && d.Source != nil:
		return errors.New("inputs that are not yet numbers cannot be cut into parts: set PartWidth to 0")
	case d.PartWidth > 0 && rows.IsSparse(d.X):
		return errors.New("sparse rows cannot be cut into parts: set PartWidth to 0, or use WithPartFeatures")
	case d.Source == nil && d.Width() == 0:
		return errors.New("row 0 has no features")
	}
	width := d.Width()
	for i, row := range d.Dense() {
		if err := rows.Check(row, width, d.PartWidth > 0, "row 0 has"); err != nil {
			return fmt.Errorf("row %d: %w", i, err)
		}
	}
	return nil
}

// SameColumns refuses data whose features or labels are not those of other,
// whose rows or parts have the given width. Names are compared where both have them.
func (d Data) SameColumns(other Header, width int, otherName string) error {
	if d.PartWidth != other.PartWidth {
		return fmt.Errorf("PartWidth is %d, but in %s it is %d", d.PartWidth, otherName, other.PartWidth)
	}
	if d.Width() != width {
		return fmt.Errorf("its rows have %d features, but those of %s have %d; read a second file with the option sp.Like(first)", d.Width(), otherName, width)
	}
	if err := sameNames("feature", d.FeatureNames, other.FeatureNames, otherName); err != nil {
		return err
	}
	return d.SameLabels(other, otherName)
}

// SameLabels refuses labels that are numbered otherwise than those of other.
func (h Header) SameLabels(other Header, otherName string) error {
	return sameNames("label", h.LabelNames, other.LabelNames, otherName)
}

func sameNames(what string, names, others []string, otherName string) error {
	for j := range min(len(names), len(others)) {
		if names[j] != others[j] {
			return fmt.Errorf("%s %d is %q, but in %s it is %q; read a second file with the option sp.Like(first)",
				what, j, names[j], otherName, others[j])
		}
	}
	return nil
}
