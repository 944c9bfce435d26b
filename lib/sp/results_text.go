package sp

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/structpred/structpred/lib/internal/order"
)

// These are the results as fmt prints them. Package display draws them.

// shownRows bounds the lines of a long result.
const shownRows = 20

// sheet returns a title, aligned columns and notes. line gives the cells of one
// of n rows, of which only the first few are shown if cut is set.
func sheet(title string, header []string, n int, cut bool, line func(i int) []string, notes []string) string {
	var b strings.Builder
	w := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	write := func(cells []string) {
		fmt.Fprint(w, "\n  ", strings.Join(each(cells, func(cell string) string { return strings.Join(strings.Fields(cell), " ") }), "\t"))
	}
	if header != nil {
		write(header)
	}
	for i := range n {
		if cut && i == shownRows {
			write([]string{fmt.Sprintf("… %d more", n-i)})
			break
		}
		write(line(i))
	}
	_ = w.Flush() // a Builder cannot fail
	return Summary{Title: title + b.String(), Notes: notes}.String()
}

// item returns values[i], or the zero value for a result that a user left incomplete.
func item[T any](values []T, i int) (v T) {
	if i >= 0 && i < len(values) {
		return values[i]
	}
	return v
}

func number(v float64) string { return fmt.Sprintf("%.4g", v) }

// String returns the table as aligned text.
func (t Table) String() string {
	return sheet(t.Title, slices.Concat([]string{""}, t.Columns), len(t.Cells), false, func(i int) []string {
		return slices.Concat([]string{item(t.Rows, i)}, each(t.Cells[i], func(e Estimate) string { return Estimate{Mean: e.Mean, StdErr: e.StdErr}.String() }))
	}, t.Notes)
}

// String lists the first points of the series.
func (s Series) String() string { return s.text("x", "y") }

func (s Series) text(x, y string) string {
	return sheet(s.Name, []string{x, y}, len(s.X), true, func(i int) []string {
		e := Estimate{Mean: item(s.Y, i), StdErr: math.NaN()}
		if s.StdErr != nil {
			e.StdErr = item(s.StdErr, i)
		}
		return []string{number(s.X[i]), e.String()}
	}, nil)
}

// String lists the first points of each series.
func (c Curve) String() string {
	lines := []string{c.Title}
	for _, s := range c.Series {
		lines = append(lines, "  "+strings.ReplaceAll(s.text(cmp.Or(c.XLabel, "x"), cmp.Or(c.YLabel, "y")), "\n", "\n  "))
	}
	return Summary{Title: strings.Join(lines, "\n"), Notes: c.Notes}.String()
}

// String is the curve's, whose names hold the slopes.
func (r Rates) String() string { return r.Curve.String() }

// String gives the risk, and the first rows.
func (d Decoded) String() string {
	title := fmt.Sprintf("%s: risk %.4g on %d rows", d.Loss, d.Risk, len(d.Losses))
	return sheet(title, []string{"row", "predicted", "true", "loss"}, len(d.Losses), true, func(i int) []string {
		return []string{strconv.Itoa(i), item(d.PredictedText, i), item(d.TruthText, i), number(d.Losses[i])}
	}, d.Notes)
}

// String gives the best outputs, and the training rows, words or columns that count most.
func (e Explanation) String() string {
	text := fmt.Sprintf("%s: predicts %s", e.Loss, e.Prediction)
	add := func(header []string, n int, line func(i int) []string) {
		if n > 0 {
			text = sheet(text, header, n, true, line, nil)
		}
	}
	add([]string{"output", "estimated risk"}, len(e.Candidates), func(i int) []string {
		return []string{e.Candidates[i].Output, number(e.Candidates[i].Risk)}
	})
	add([]string{"training row", "α", "label"}, len(e.Influential), func(i int) []string {
		row := e.Influential[i]
		return []string{strconv.Itoa(row), number(item(e.Alpha, row)), item(e.Labels, row)}
	})
	for _, r := range e.Reasons {
		add([]string{"for " + r.For, number(r.Score)}, len(r.Terms), func(i int) []string { return []string{r.Terms[i].Name, number(r.Terms[i].Score)} })
	}
	return text
}

// String gives the choice, and the risk of every setting.
func (t Tuning) String() string {
	title := fmt.Sprintf("Leave-one-out risk, %s: chose %s, λ = %.4g", t.Loss, item(t.Rows, t.BestRow), t.Lambda)
	return sheet(title, slices.Concat([]string{t.ColumnLabel}, each(t.Columns, number)), len(t.Risks), false, func(i int) []string {
		return slices.Concat([]string{item(t.Rows, i)}, each(t.Risks[i], number))
	}, t.Notes)
}

// String gives the first rows and columns of the matrix.
func (m LossMatrix) String() string {
	if m.Values == nil || m.Values.IsEmpty() {
		return m.Loss + ": an empty matrix"
	}
	n, columns := m.Values.Dims()
	shown := min(columns, shownRows)
	header := slices.Concat([]string{`z \ y`}, each(order.UpTo(shown), func(j int) string { return item(m.Labels, j) }))
	if shown < columns {
		header = append(header, fmt.Sprintf("… %d more", columns-shown))
	}
	return sheet(fmt.Sprintf("%s: %d×%d values", m.Loss, n, columns), header, n, true, func(i int) []string {
		return slices.Concat([]string{item(m.Predictions, i)}, each(m.Values.RawRowView(i)[:shown], number))
	}, nil)
}

// String gives the share of the plane in which each output is decided.
func (r Regions) String() string { return shares(r.Title, "the plane", r.Outputs, r.Decisions, nil) }

// String gives the share of the distributions for which each output is decided.
func (t Triangle) String() string {
	return shares(t.Title, "the triangle", t.Outputs, t.Decisions, t.Notes)
}

func shares(title, whole string, outputs []string, decisions [][]int, notes []string) string {
	all, counts := slices.Concat(decisions...), map[int]int{}
	for _, d := range all {
		counts[d]++
	}
	decided := slices.Sorted(maps.Keys(counts))
	return sheet(title, []string{"decision", "share of " + whole}, len(decided), true, func(i int) []string {
		return []string{cmp.Or(item(outputs, decided[i]), "undecided"), fmt.Sprintf("%.1f%%", 100*float64(counts[decided[i]])/float64(len(all)))}
	}, notes)
}

// String names the learner, and the size of its training data.
func (f Fitted[Y]) String() string { return f.fitted.String() }

// String names the map's loss.
func (m JointMap[Z, Y]) String() string {
	return "your joint feature map, for " + orZero(orZero(m.joint).loss).Name
}
