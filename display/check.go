package display

import (
	"fmt"
	"math"
)

// Check shows whether a claim holds: a tick if it does, and "not yet" if it does
// not. Either way the cell goes on.
func Check(claim string, holds bool) error { return Show(verdict(claim, holds)) }

func verdict(claim string, holds bool) string {
	if holds {
		return "✓ " + claim
	}
	return "✗ not yet: " + claim
}

// A Checklist tries a claim on several cases, as the exercises of the course do.
// It shows as [Check] does, with the first case that failed.
//
//	check := display.Checklist{Claim: "it is the square"}
//	for _, x := range []float64{-2, 0, 3} {
//		check.Near(square(x), x*x, 1e-9, "square(%g)", x)
//	}
//	check
type Checklist struct {
	Claim string

	tried, failed int
	first         string
}

// That adds a case. The other arguments, as for fmt.Printf, say what is wrong if it does not hold.
func (c *Checklist) That(holds bool, format string, args ...any) {
	if c.tried++; holds {
		return
	}
	if c.failed++; c.failed == 1 {
		c.first = fmt.Sprintf(format, args...)
	}
}

// Near adds a case that holds if got is within tolerance of want. The other
// arguments, as for fmt.Printf, name what was computed.
func (c *Checklist) Near(got, want, tolerance float64, format string, args ...any) {
	digits := 4
	for digits < 17 && fmt.Sprintf("%.*g", digits, got) == fmt.Sprintf("%.*g", digits, want) {
		digits++
	}
	c.That(got == want || math.Abs(got-want) <= tolerance, "%s is %.*g, want %.*g", fmt.Sprintf(format, args...), digits, got, digits, want)
}

// Display returns the verdict. A claim that was tried on nothing does not hold.
func (c Checklist) Display() any {
	switch {
	case c.tried == 0:
		return verdict(c.Claim, false) + "\n  no case was tried"
	case c.failed > 1:
		return fmt.Sprintf("%s\n  %s\n  (%d of %d cases fail)", verdict(c.Claim, false), c.first, c.failed, c.tried)
	case c.failed == 1:
		return verdict(c.Claim, false) + "\n  " + c.first
	}
	return verdict(c.Claim, true)
}
