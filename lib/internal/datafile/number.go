package datafile

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

var (
	errMissing   = errors.New("is missing")
	errNotNumber = errors.New("is not a number")
)

// isMissing reports whether text is one of the usual marks for an unknown value.
func isMissing(text string) bool {
	switch text {
	case "", "?", "NA", "N/A", "n/a", "#N/A", "#NV", "<NA>", "NaN", "nan", "NULL", "null":
		return true
	}
	return text[0] == '#' && formulaError.MatchString(text)
}

// A formulaError is what a spreadsheet saves for a formula that failed, in any language: #DIV/0!, #NAME?.
var formulaError = regexp.MustCompile(`^#[¡¿]?[\p{Lu}/0]+[!?]$`)

// parseNumber reads a finite number with a decimal point. Its error completes
// a sentence that begins with the name of the value.
func parseNumber(text string) (float64, error) {
	if v, ok := parseShortDecimal(text); ok {
		return v, nil
	}
	v, err := strconv.ParseFloat(text, 64)
	if err != nil && strings.Contains(text, "−") {
		v, err = strconv.ParseFloat(strings.ReplaceAll(text, "−", "-"), 64)
	}
	switch {
	case err == nil && math.Abs(v) <= math.MaxFloat64 && strings.IndexByte(text, '_') < 0:
		return v, nil
	case text == "":
		return 0, errMissing
	case isMissing(text):
		return 0, fmt.Errorf("%w (%s)", errMissing, text)
	case math.IsInf(v, 0):
		return 0, fmt.Errorf("is not finite: %s", quote(text))
	}
	return 0, fmt.Errorf("%w: %s", errNotNumber, quote(text))
}

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14}

// parseShortDecimal reads the commonest numbers, such as -0.125, faster than
// strconv does. Up to 15 digits are exact in a float64, as are the powers of
// ten, so their quotient is correctly rounded.
func parseShortDecimal(text string) (float64, bool) {
	sign := 1.0
	if text != "" && text[0] == '-' {
		sign, text = -1, text[1:]
	}
	if text == "" || text == "." || len(text) > len(powersOfTen) {
		return 0, false
	}
	digits, point := int64(0), -1
	for i := range len(text) {
		switch c := text[i]; {
		case c-'0' <= 9:
			digits = 10*digits + int64(c-'0')
		case c == '.' && point < 0:
			point = i
		default:
			return 0, false
		}
	}
	if point < 0 {
		return sign * float64(digits), true
	}
	return sign * float64(digits) / powersOfTen[len(text)-1-point], true
}

// looksNumeric reports whether text is a number under some convention.
func looksNumeric(text string) bool {
	if text == "" || text[len(text)-1] == ',' || text[0] >= 'A' && text[0] < utf8.RuneSelf {
		return false
	}
	_, err := parseNumber(strings.Replace(text, ",", ".", 1))
	return err == nil || groupedByCommas.MatchString(text) || groupedByPoints.MatchString(text) || groupedBySpaces.MatchString(text)
}

// wholeNumber reads an integer, however it is written: 3, +3, 3.0 or 3e0.
func wholeNumber(text string) (int, bool) {
	v, err := parseNumber(text)
	if err != nil || v != math.Trunc(v) || math.Abs(v) > math.MaxInt32 {
		return 0, false
	}
	return int(v), true
}

var (
	groupedByCommas = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$`)
	groupedByPoints = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?$`)
	// Spreadsheets group with no-break spaces; a plain space may part two numbers.
	groupedBySpaces = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([\x{a0}\x{202f}]\d{3})+([.,]\d*)?$`)
)

// A notation reads the numbers of a delimited file, whose decimal mark may be a
// point or a comma. Unless it is told which, it requires the whole file to use
// one of them, and some number to show that this one does not group thousands.
type notation struct {
	told         rune
	doubtsPoints bool // the separator suggests a locale in which 1.234 is a whole number

	mark    byte
	example string // the first number with that mark
	line    int
	certain bool
}

func (n *notation) parse(text string, line int) (float64, error) {
	v, err := n.parseMarks(text, line)
	if err != nil && groupedBySpaces.MatchString(text) {
		return n.parseMarks(strings.Join(strings.Fields(text), ""), line)
	}
	return v, err
}

func (n *notation) parseMarks(text string, line int) (float64, error) {
	if n.told != 0 {
		return n.parseAsTold(text)
	}
	mark, plain := byte('.'), text
	if strings.IndexByte(text, ',') >= 0 {
		mark, plain = ',', strings.Replace(text, ",", ".", 1)
	}
	v, err := parseNumber(plain)
	switch {
	case err != nil && looksNumeric(text):
		return 0, fmt.Errorf("has separators between thousands: %s; give sp.DecimalMark('.') or sp.DecimalMark(',')", quote(text))
	case err != nil:
		return parseNumber(text)
	case n.certain && mark == n.mark, strings.IndexByte(text, mark) < 0:
		return v, nil
	case n.mark == 0:
		n.mark, n.example, n.line = mark, text, line
	case mark != n.mark:
		return 0, fmt.Errorf("is %s, but line %d has %s; give sp.DecimalMark('.') or sp.DecimalMark(',')", quote(text), n.line, quote(n.example))
	}
	if mark == ',' {
		n.certain = !groupedByCommas.MatchString(text)
	} else {
		n.certain = !n.doubtsPoints || !groupedByPoints.MatchString(text)
	}
	return v, nil
}

func (n *notation) parseAsTold(text string) (float64, error) {
	thousands, grouped := ",", groupedByCommas
	if n.told == ',' {
		thousands, grouped = ".", groupedByPoints
	}
	plain := text
	if strings.Contains(text, thousands) {
		if !grouped.MatchString(text) {
			return 0, fmt.Errorf("%w with the decimal mark %q: %s", errNotNumber, n.told, quote(text))
		}
		plain = strings.ReplaceAll(text, thousands, "")
	}
	if v, err := parseNumber(strings.Replace(plain, ",", ".", 1)); err == nil {
		return v, nil
	}
	return parseNumber(text)
}

// settle fails if the whole file left the meaning of its mark open.
func (n *notation) settle() error {
	if n.mark == 0 || n.certain {
		return nil
	}
	return atLine(n.line, fmt.Errorf("%s could have decimals or thousands; give sp.DecimalMark('.') or sp.DecimalMark(',')", quote(n.example)))
}

// parseBoolean reads true or false, as a program or a spreadsheet writes them.
func parseBoolean(text string) (v float64, ok bool) {
	switch strings.ToLower(text) {
	case "true", "wahr", "vrai", "verdadero":
		return 1, true
	case "false", "falsch", "faux", "falso":
		return 0, true
	}
	return 0, false
}

func isBoolean(text string) bool {
	_, ok := parseBoolean(text)
	return ok
}
