package display_test

import (
	"math"
	"testing"

	"github.com/structpred/structpred/display"
)

func TestAChecklistNamesTheFirstCaseThatFails(t *testing.T) {
	for want, values := range map[string][]float64{
		"✓ one":                                 {1, 1 + 1e-10},
		"✗ not yet: one\n  no case was tried":   {},
		"✗ not yet: one\n  f(1) is NaN, want 1": {1, math.NaN()},
		"✗ not yet: one\n  f(0) is 1.000001, want 1\n  (2 of 3 cases fail)": {1.000001, 1, 2},
	} {
		check := display.Checklist{Claim: "one"}
		for i, v := range values {
			check.Near(v, 1, 1e-9, "f(%d)", i)
		}
		if got := text(t, check); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
