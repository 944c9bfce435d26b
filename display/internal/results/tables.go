package results

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/structpred/structpred/display/internal/figure"
	"github.com/structpred/structpred/lib/sp"
)

// MaxRows and MaxColumns bound a table.
const (
	MaxRows    = 60
	MaxColumns = 20
)

// Trimmed returns the title, the start of the table, and notes that say what was left out.
func Trimmed(title string, table figure.Table, notes []string) figure.Caption {
	notes = slices.Concat(firstOf(MaxRows, len(table.Rows), "row"), firstOf(MaxColumns, len(table.Right), "column"), notes)
	table.Rows = slices.Clone(head(table.Rows, MaxRows))
	for i, row := range table.Rows {
		table.Rows[i] = head(row, MaxColumns)
	}
	table.Header, table.Right = head(table.Header, MaxColumns), head(table.Right, MaxColumns)
	return figure.Caption{Title: title, Body: table, Notes: notes}
}

func summary(s sp.Summary) figure.Caption {
	table := figure.Table{Right: []bool{false, false}}
	var lines figure.Paragraph // in a terminal, a long value wraps
	for _, f := range s.Facts {
		table.Add(f.Name, f.Value)
	}
	for _, f := range head(s.Facts, MaxRows) {
		lines += figure.Paragraph("  " + figure.Clean(f.Name) + ": " + figure.Clean(f.Value) + "\n")
	}
	c := Trimmed(s.Title, table, warnings(s.Notes))
	c.Body = figure.Either{Picture: c.Body, Text: lines}
	return c
}

// warnings sets off the library's notes, which are clauses.
func warnings(notes []string) []string {
	const maxNotes = 12
	var marked []string
	for _, note := range head(notes, maxNotes) {
		marked = append(marked, "Note: "+note)
	}
	return append(marked, firstOf(maxNotes, len(notes), "note")...)
}

func comparison(t sp.Table) (figure.Block, error) {
	table, err := risks(t)
	c := Trimmed(t.Title, table, warnings(t.Notes))
	if len(t.Rows) > 1 {
		c.Subtitle = "The lowest of each column is marked."
	}
	return c, err
}

// risks writes every cell of t, and marks the lowest of each column.
func risks(t sp.Table) (figure.Table, error) {
	if err := agree(size{"row names", len(t.Rows)}, size{"rows", len(t.Cells)}); err != nil {
		return figure.Table{}, err
	}
	table := figure.Table{Header: append([]string{""}, t.Columns...), Right: []bool{false}}
	for i, row := range t.Cells {
		if err := agree(size{"column names", len(t.Columns)}, size{fmt.Sprint("cells in row ", i), len(row)}); err != nil {
			return figure.Table{}, err
		}
		table.Add(t.Rows[i])
	}
	for j := range t.Columns {
		best, smallest := math.Inf(1), math.Inf(1)
		for _, row := range t.Cells {
			if mean := row[j].Mean; figure.Finite(mean) {
				best = min(best, mean)
				if mean != 0 {
					smallest = min(smallest, math.Abs(mean))
				}
			}
		}
		for i, row := range t.Cells {
			e := row[j]
			text := aligned(e.Mean, smallest)
			if figure.Finite(e.StdErr) && (e.StdErr > 0 || len(e.Values) > 1) {
				text += " ± " + aligned(e.StdErr, smallest)
			}
			tied := math.Abs(e.Mean-best) <= 1e-12*math.Abs(best) && figure.Finite(best) // equal means can be summed in different orders
			table.Rows[i] = append(table.Rows[i], figure.Entry{Text: text, Best: tied && len(t.Rows) > 1})
		}
		table.Right = append(table.Right, true)
	}
	return table, nil
}

// aligned writes v with the decimals that give smallest three significant
// digits, and at least four, so that a column lines up.
func aligned(v, smallest float64) string {
	decimals := 4.0
	if figure.Finite(smallest) {
		power := math.Floor(math.Log10(smallest))
		decimals = max(2-power, min(4, 3-power), 0)
	}
	if decimals > 8 || math.Abs(v) >= 1e9 {
		return strconv.FormatFloat(v, 'e', 2, 64)
	}
	return strconv.FormatFloat(v, 'f', int(decimals), 64)
}
