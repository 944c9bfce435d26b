package results

import (
	"fmt"
	"math"
	"strconv"

	"github.com/structpred/structpred/display/internal/figure"
	"github.com/structpred/structpred/display/internal/tabular"
	"github.com/structpred/structpred/lib/sp"
)

// Sheet returns the whole table of a result, for a file. If it is exact, each
// number has a cell to itself and all its digits.
func Sheet(v any, exact bool) (tabular.Sheet, error) {
	switch v := v.(type) {
	case sp.Table:
		table, err := risks(v)
		if exact && err == nil {
			table = exactRisks(v)
		}
		return tabular.Sheet{Title: v.Title, Table: table, Notes: v.Notes}, err
	}
	return tabular.Sheet{}, fmt.Errorf("a value of type %T is not a table: save its picture as .png, .svg or .pdf", v)
}

func exactRisks(t sp.Table) figure.Table {
	table := figure.Table{Header: []string{"learner"}, Right: make([]bool, 1+2*len(t.Columns))}
	for _, name := range t.Columns {
		table.Header = append(table.Header, name, name+" (standard error)")
	}
	for i, row := range t.Cells {
		texts := []string{t.Rows[i]}
		for _, e := range row {
			texts = append(texts, allDigits(e.Mean), allDigits(e.StdErr))
		}
		table.Add(texts...)
	}
	return table
}

// allDigits leaves a gap for NaN.
func allDigits(v float64) string {
	if math.IsNaN(v) {
		return ""
	}
	return strconv.FormatFloat(v, 'g', -1, 64)
}
