package datafile

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A DateOrder says how to read a date such as 01/02/2024.
type DateOrder uint8

// The orders of day and month.
const (
	UnknownOrder DateOrder = iota
	DayFirst
	MonthFirst
)

const timeOfDay = `(?:(?:T|,? +)(\d{1,2}):(\d\d)(?::(\d\d(?:[.,]\d+)?))? ?([AaPp][Mm])? ?(Z|UTC|GMT|[-+]\d\d(?::?\d\d)?)?)?$`

// A dateForm has three parts, one of which may be a month's name, and then the time.
var dateForm = regexp.MustCompile(`^(\d{4}|\d{1,2}|[A-Za-z]{3,9})(?:[-/.]|\.? )(\d{1,2}|[A-Za-z]{3,9})(?:[-/.]|[.,]? )(\d{4}|\d{1,2})` + timeOfDay)

// parseDate returns a date in Unix seconds, taking it for UTC unless it has a
// zone. It reads 2024-01-31, 31 Jan 2024, Jan 31, 2024, and in the given order
// 31/01/2024 and 31.01.24, each with or without a time.
func parseDate(text string, order DateOrder) (float64, bool) {
	if len(text) < 6 || len(text) > 48 {
		return 0, false
	}
	part := dateForm.FindStringSubmatch(text)
	if part == nil {
		return 0, false
	}
	year, month, day := part[3], part[2], part[1]
	switch {
	case len(day) == 4 && day[0] <= '9':
		year, day = day, year
	case len(year) == 1, len(year) == 2 && strings.Count(text, ".") >= 2 && len(day)+len(month) < 4: // a version, such as 1.2.10
		return 0, false
	case month[0] > '9':
	case day[0] > '9', order == MonthFirst:
		month, day = day, month
	case order == UnknownOrder:
		return 0, false
	}
	y, m, d := digits(year), monthNumber(month), digits(day)
	if len(year) == 2 { // as POSIX has it
		y = 1969 + (y+31)%100
	}
	midnight := time.Date(y, time.Month(m), d, 0, 0, 0, 0, time.UTC)
	seconds, ok := parseTime(part[4:])
	return float64(midnight.Unix()) + seconds, ok && int(midnight.Month()) == m && midnight.Day() == d
}

// digits returns the value of a run of digits, or else 0.
func digits(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

func monthNumber(text string) int {
	for m := time.January; m <= time.December && text[0] > '9'; m++ {
		if name := m.String(); len(text) <= len(name) && strings.EqualFold(name[:len(text)], text) {
			return int(m)
		}
	}
	return digits(text)
}

// parseTime returns the seconds from midnight UTC, given the groups of timeOfDay.
func parseTime(part []string) (float64, bool) {
	hour, minute, half, zone := digits(part[0]), digits(part[1]), strings.ToUpper(part[3]), strings.Replace(part[4], ":", "", 1)
	second, _ := parseNumber(strings.Replace(part[2], ",", ".", 1)) // 0 if there are none
	ok := hour < 24 && minute < 60 && second < 61 && (half == "" || hour <= 12)
	switch half {
	case "AM":
		hour %= 12
	case "PM":
		hour = hour%12 + 12
	}
	if zone != "" && zone[0] <= '9' {
		east := digits((zone + "00")[:5])
		minute -= east/100*60 + east%100
	}
	return float64(3600*hour+60*minute) + second, ok
}

func isDate(text string) bool {
	return slices.ContainsFunc([]DateOrder{DayFirst, MonthFirst}, func(order DateOrder) bool { _, ok := parseDate(text, order); return ok })
}

// javaFields gives Go's layout for the fields of Java's SimpleDateFormat, in
// which an ARFF file declares its dates. Java accepts one digit where two are shown.
var javaFields = map[string]string{
	"yyyy": "2006", "yy": "06", "MMMM": "January", "MMM": "Jan", "MM": "01", "M": "1", "dd": "02", "d": "2",
	"EEEE": "Monday", "EEE": "Mon", "HH": "15", "H": "15", "hh": "03", "h": "3", "mm": "04", "m": "4", "ss": "05", "s": "5",
	"SSS": "000", "a": "PM", "Z": "Z0700", "X": "Z07", "XX": "Z0700", "XXX": "Z07:00",
}

var (
	javaToken  = regexp.MustCompile(`'[^']*'|y+|M+|d+|E+|H+|h+|m+|s+|S+|X+|[A-Za-z]`)
	shortening = strings.NewReplacer("2006", "2006", "Z07", "Z07", "01", "1", "02", "2", "03", "3", "04", "4", "05", "5")
)

// A datePattern is how an ARFF attribute writes its dates.
type datePattern struct {
	java    string
	layout  string
	unknown string // a field that Go cannot read
}

func newDatePattern(java string) *datePattern {
	p := &datePattern{java: java}
	p.layout = javaToken.ReplaceAllStringFunc(java, func(token string) string {
		if token[0] == '\'' {
			return strings.Trim(token, "'")
		}
		if javaFields[token] == "" {
			p.unknown = token
		}
		return javaFields[token]
	})
	return p
}

// parse returns Unix seconds. Its error is like that of parseNumber.
func (p *datePattern) parse(text string) (float64, error) {
	switch {
	case isMissing(text):
		return parseNumber(text)
	case p.unknown != "":
		return 0, fmt.Errorf("has dates with the field %s, which is not supported; leave it out with sp.SkipColumns", p.unknown)
	}
	for _, layout := range []string{p.layout, shortening.Replace(p.layout)} {
		if t, err := time.Parse(layout, text); err == nil {
			return float64(t.Unix()) + float64(t.Nanosecond())/1e9, nil
		}
	}
	return 0, fmt.Errorf("is %s, which is not a date of the form %s", quote(text), quote(p.java))
}
