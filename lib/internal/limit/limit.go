// Package limit holds the bounds on sizes that all stages share.
package limit

import (
	"fmt"
	"math"
)

const (
	// MaxCount bounds the number of labels, classes or items of a space.
	MaxCount = 1 << 24

	// MaxTable is the largest number of a loss's values that are held at once.
	MaxTable = 1 << 26
)

// Count refuses a number of things that is not from 1 to MaxCount.
func Count(what string, n int) error {
	if n < 1 || n > MaxCount {
		return fmt.Errorf("the number of %s is %d, want 1 to %d", what, n, MaxCount)
	}
	return nil
}

// Table refuses a table of more than MaxTable values.
func Table(rows, columns int) error {
	if float64(rows)*float64(columns) > MaxTable {
		return fmt.Errorf("a table of %d×%d values is too large to hold (the limit is %d)", rows, columns, MaxTable)
	}
	return nil
}

// AtLeast refuses a setting that is too small.
func AtLeast(name string, n, least int) error {
	if n < least {
		return fmt.Errorf("%s is %d, want %d or more", name, n, least)
	}
	return nil
}

// Text writes a number of outputs, which may be far beyond an int.
func Text(n float64) string {
	switch {
	case math.IsInf(n, 1):
		return "more than 1e308"
	case n < 1e12:
		return fmt.Sprintf("%.0f", n)
	}
	return fmt.Sprintf("%.3g", n)
}
