package display

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"

	"github.com/structpred/structpred/display/internal/figure"
	"github.com/structpred/structpred/display/internal/plain"
	"github.com/structpred/structpred/display/internal/results"
)

// A Table is rows of any values. It shows floats to five significant digits, and
// only its first 60 rows and 20 columns. [Save] writes them all.
type Table struct {
	Title   string
	Columns []string // their names; it may be nil
	Rows    [][]any
}

// Add appends a row.
func (t *Table) Add(cells ...any) { t.Rows = append(t.Rows, slices.Clone(cells)) }

func (t Table) figure() (figure.Block, error) {
	table, err := t.cells(results.MaxRows, results.MaxColumns, cellText)
	return results.Trimmed(t.Title, table, nil), err
}

// cells checks every row, and writes the cells of the first rows and columns.
func (t Table) cells(maxRows, maxColumns int, write func(any) (text string, number bool)) (figure.Table, error) {
	columns := len(t.Columns)
	if columns == 0 && len(t.Rows) > 0 {
		t.Columns, columns = nil, len(t.Rows[0])
	}
	table := figure.Table{Header: t.Columns, Rows: make([][]figure.Entry, len(t.Rows)), Right: make([]bool, columns)}
	for i, row := range t.Rows {
		if len(row) != columns {
			return figure.Table{}, fmt.Errorf("row %d has %d cells, want %d", i, len(row), columns)
		}
		if i >= maxRows {
			continue
		}
		for j, cell := range row[:min(columns, maxColumns)] {
			text, number := write(cell)
			table.Rows[i], table.Right[j] = append(table.Rows[i], figure.Entry{Text: text}), table.Right[j] || number
		}
	}
	return table, nil
}

func cellText(cell any) (text string, number bool) {
	v := reflect.ValueOf(cell)
	if _, named := cell.(fmt.Stringer); !named && v.CanFloat() {
		if f := v.Float(); f >= 1e5 && f < 1e15 || f <= -1e5 && f > -1e15 {
			return strconv.FormatFloat(f, 'f', 0, 64), true
		}
		return strconv.FormatFloat(v.Float(), 'g', 5, 64), true
	}
	return plain.Sprint(cell), v.CanInt() || v.CanUint()
}
