// Package tabular writes tables as CSV, Markdown and LaTeX, in each of which a
// cell's text stays text.
package tabular

import (
	"bytes"
	"encoding/csv"
	"regexp"
	"strings"

	"github.com/structpred/structpred/display/internal/figure"
	"github.com/structpred/structpred/display/internal/plain"
)

// A Sheet is a whole table with the words around it.
type Sheet struct {
	Title string
	figure.Table
	Notes []string
}

func (s Sheet) header() []figure.Entry {
	var head figure.Table
	head.Add(s.Header...)
	return head.Rows[0]
}

func written(row []figure.Entry, write func(figure.Entry) string) []string {
	texts := make([]string, len(row))
	for j, e := range row {
		texts[j] = write(e)
	}
	return texts
}

var number = regexp.MustCompile(`^[-+]?((\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|Inf)$`)

// CSV writes the header and the rows alone. What a spreadsheet would run as a
// formula gets an apostrophe first.
func (s Sheet) CSV() ([]byte, error) {
	inert := func(e figure.Entry) string {
		if start := strings.TrimLeft(e.Text, " \t\r\n"); start != "" && strings.Contains("=+-@", start[:1]) && !number.MatchString(start) {
			return "'" + e.Text
		}
		return e.Text
	}
	var records [][]string
	if s.Header != nil {
		records = append(records, written(s.header(), inert))
	}
	for _, row := range s.Rows {
		records = append(records, written(row, inert))
	}
	var out bytes.Buffer
	err := csv.NewWriter(&out).WriteAll(records)
	return out.Bytes(), err
}

// oneLine writes out control characters, and turns breaks into spaces.
func oneLine(s string) string {
	return strings.Join(strings.Fields(plain.Escape(strings.ReplaceAll(s, "\r\n", "\n"))), " ")
}

var markdownSigns = regexp.MustCompile("[][\\\\`*_<>|~&$]")

func markdown(s string) string { return markdownSigns.ReplaceAllString(oneLine(s), `\$0`) }

// Markdown writes a pipe table, as GitHub, Jupyter and pandoc read it.
func (s Sheet) Markdown() []byte {
	var out bytes.Buffer
	line := func(cells []string) { out.WriteString("| " + strings.Join(cells, " | ") + " |\n") }
	cell := func(e figure.Entry) string {
		if e.Best {
			return "**" + markdown(e.Text) + "**"
		}
		return markdown(e.Text)
	}
	if title := markdown(s.Title); title != "" {
		out.WriteString("**" + title + "**\n\n")
	}
	head, rules := make([]string, len(s.Right)), make([]string, len(s.Right)) // a pipe table must have a header
	copy(head, written(s.header(), cell))
	for j, right := range s.Right {
		if rules[j] = "---"; right {
			rules[j] = "--:"
		}
	}
	line(head)
	line(rules)
	for _, row := range s.Rows {
		line(written(row, cell))
	}
	for _, note := range s.Notes {
		out.WriteString("\nNote: " + markdown(note) + "\n")
	}
	return out.Bytes()
}
