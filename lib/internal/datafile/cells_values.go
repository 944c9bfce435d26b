package datafile

import (
	"fmt"
	"math"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// values reads the cells that are not gaps with parse. Gaps are NaN.
func (c *Cells) values(parse func(i int, text string) (float64, error)) ([]float64, error) {
	values := make([]float64, c.Len())
	for i := range values {
		if i%(1<<14) == 0 && c.file.request.context().Err() != nil {
			return nil, c.file.request.context().Err()
		}
		values[i] = math.NaN()
		if text := c.At(i); !c.isGap(text) {
			if v, err := parse(i, text); err == nil {
				values[i] = v
			} else if !isExcuse(text) {
				return nil, c.failAt(i, err)
			}
		}
	}
	return values, nil
}

// Numbers reads the column as numbers, in which 45% is 0.45. Call
// [Table.SettleNumbers] after the last column.
func (c *Cells) Numbers() ([]float64, error) {
	n := c.notation()
	var example string // the first number that is not 0, whose unit the others must have
	var unit rune
	return c.values(func(i int, text string) (float64, error) {
		amount, own := c.cutUnit(text)
		v, err := n.parse(amount, c.file.place(i))
		switch {
		case err != nil:
			if v, ok := parseAnswer(text); ok {
				return v, nil
			}
			if !looksNumeric(amount) {
				err = fmt.Errorf("is %s, which is not a finite number; %s", quote(text), ifItIsAGap)
			}
			return 0, err
		case v == 0:
		case example == "":
			example, unit = text, own
		case own != unit && (own == '%' || unit == '%' || own != 0 && unit != 0):
			return 0, fmt.Errorf("is %s, but an earlier cell is %s; write them in one unit", quote(text), quote(example))
		}
		if own == '%' {
			v /= 100
		}
		return v, nil
	})
}

const ifItIsAGap = "if it marks a gap, give it to sp.MissingValues"

// plainlyGrouped matches a number that shows which mark groups thousands: 1,234.5 or 1.234.567.
var plainlyGrouped = regexp.MustCompile(`^[-+]?\d{1,3}([.,])\d{3}[.,]\d`)

// notation returns the file's notation, unless the column shows its own.
func (c *Cells) notation() *notation {
	if c.file.notation.told != 0 {
		return c.file.notation
	}
	for i := range c.ends {
		if text := c.At(i); strings.Count(text, ",")+strings.Count(text, ".") >= 2 {
			amount, _ := c.cutUnit(text)
			if mark := plainlyGrouped.FindStringSubmatch(amount); mark != nil {
				return &notation{told: map[string]rune{",": '.', ".": ','}[mark[1]]}
			}
		}
	}
	return c.file.notation
}

// SettleNumbers fails if the numbers read so far leave their decimal mark in doubt.
func (t *Table) SettleNumbers() error { return t.Error(t.notation.settle()) }

// Booleans reads the column as 1 and 0.
func (c *Cells) Booleans() ([]float64, error) {
	return c.values(func(_ int, text string) (float64, error) {
		if v, ok := parseAnswer(text); ok {
			return v, nil
		}
		if v, ok := wholeNumber(strings.Replace(text, ",", ".", 1)); ok && (v == 0 || v == 1) {
			return float64(v), nil
		}
		return 0, fmt.Errorf("is %s, which is neither true nor false; %s", quote(text), ifItIsAGap)
	})
}

// Dates reads the column as Unix seconds. If the order is unknown and matters,
// the dates have to show it, and it is returned.
func (c *Cells) Dates(order DateOrder) ([]float64, DateOrder, error) {
	if order == UnknownOrder && c.dates == nil {
		var err error
		if order, err = c.findOrder(); err != nil {
			return nil, 0, err
		}
	}
	seconds, err := c.values(func(_ int, text string) (float64, error) {
		if c.dates != nil {
			return c.dates.parse(text)
		}
		switch v, ok := parseDate(text, order); {
		case ok:
			return v, nil
		case isDate(text):
			return 0, fmt.Errorf("is %s, but other dates have day and month in the other order; %s", quote(text), whichOrder)
		}
		return 0, fmt.Errorf("is %s, which is not a date such as 2024-01-31; %s", quote(text), ifItIsAGap)
	})
	return seconds, order, err
}

const whichOrder = "give sp.DayFirst(true) or sp.DayFirst(false)"

// findOrder returns the order of the first date that can be read in only one.
// Nobody writes the month first with points, as in 01.02.2024.
func (c *Cells) findOrder() (DateOrder, error) {
	doubtful := absent
	for i := range c.ends {
		text := c.At(i)
		if _, plain := parseDate(text, UnknownOrder); plain {
			continue
		}
		dayFirst, dayOK := parseDate(text, DayFirst)
		switch monthFirst, monthOK := parseDate(text, MonthFirst); {
		case dayOK && (!monthOK || strings.Contains(text[:3], ".")):
			return DayFirst, nil
		case monthOK && !dayOK:
			return MonthFirst, nil
		case dayOK && (doubtful == absent || dayFirst != monthFirst):
			doubtful = i
		}
	}
	if doubtful != absent {
		return 0, c.Errorf(doubtful, "and no date shows whether the day or the month comes first; %s", whichOrder)
	}
	return UnknownOrder, nil
}

// Categories returns the column's distinct values, and each cell's position among them, or -1 for a gap.
func (c *Cells) Categories() (codes []int32, values []string, err error) {
	distinct := newColumn(c.Name, nil)
	codes = make([]int32, c.Len())
	for i := range codes {
		codes[i] = -1
		if text := c.At(i); !c.isGap(text) {
			if codes[i], err = distinct.code(text, i); err != nil {
				return nil, nil, c.failAt(i, fmt.Errorf("cannot be read: %w", err))
			}
		}
	}
	for _, v := range distinct.values {
		values = append(values, v.text)
	}
	return codes, values, nil
}

// Texts returns the cells, with "" for a gap.
func (c *Cells) Texts() ([]string, error) {
	texts := make([]string, c.Len())
	for i := range texts {
		switch text := c.At(i); {
		case !utf8.ValidString(text):
			return nil, c.Errorf(i, "which is not UTF-8; save the file as UTF-8")
		case !c.isGap(text):
			texts[i] = norm.NFC.String(text)
		}
	}
	return texts, nil
}

// Spelling gives one key to the ways in which one category gets written: MALE and male, 1 and 1.0.
func Spelling(value string) string { return strings.ToLower(canonical(norm.NFKC.String(value))) }
