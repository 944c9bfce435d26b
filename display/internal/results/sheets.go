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
	share, significant := fourDecimals, measureText
	if exact {
		share, significant = allDigits, allDigits
	}
	switch v := v.(type) {
	case sp.Table:
		table, err := risks(v)
		if exact && err == nil {
			table = exactRisks(v)
		}
		return tabular.Sheet{Title: v.Title, Table: table, Notes: v.Notes}, err
	case sp.Report:
		table := figure.Table{Header: []string{"measure", "value"}, Right: []bool{false, true}}
		for _, m := range v.Measures {
			table.Add(m.Name, significant(m.Value))
		}
		return tabular.Sheet{Title: v.Title, Table: table, Notes: v.Notes}, nil
	case []sp.LabelScore:
		return tabular.Sheet{Table: labelScores(v, share)}, nil
	case sp.Probabilities:
		table, err := probabilityTable(v, share)
		return tabular.Sheet{Table: table}, err
	case sp.Importance:
		if err := checkImportance(v); err != nil {
			return tabular.Sheet{}, err
		}
		table := figure.Table{Header: []string{"column", "rise in risk", "standard error"}, Right: []bool{false, true, true}}
		for _, j := range largest(v.Rises, len(v.Rises)) {
			table.Add(v.Columns[j], significant(v.Rises[j]), significant(v.StdErrs[j]))
		}
		return tabular.Sheet{Title: "Importance under " + v.Loss, Table: table, Notes: v.Notes}, nil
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
