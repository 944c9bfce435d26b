package sp

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/evaluate"
	"github.com/structpred/structpred/lib/internal/model"
	"github.com/structpred/structpred/lib/internal/result"
)

// A Report scores a model by the measures that papers use.
type Report struct {
	Title    string
	Measures []Measure    // the risk first
	Labels   []LabelScore // nil unless the outputs have classes or labels
	Notes    []string
}

// A Measure is one figure of a Report.
type Measure struct {
	Name  string
	Value float64
}

// A LabelScore is one class's or label's line of a Report.
type LabelScore struct {
	Name                  string
	Precision, Recall, F1 float64
	Support               int // how often it is true
}

// A ReportOption is a setting of a Report: Cutoffs.
type ReportOption interface{ applyToReport(cutoffs *[]int) }

// Cutoffs lists the k of a Report's NDCG@k. The default is 1, 3, 5 and 10.
type Cutoffs []int

func (k Cutoffs) applyToReport(cutoffs *[]int) { *cutoffs = k }

// Report returns the risk on test, and the measures that suit the model's outputs:
//
//	classes    accuracy; micro and macro precision, recall and F1; log loss
//	sets       those, with accuracy for whole sets, and per-example F1
//	sequences  those of classes, over positions, without the log loss
//	rankings   NDCG@k and MAP
//	reals      mean absolute error, root mean squared error and R²
//
// The log loss is that of Probabilities, whose first call fits the model again.
func (m Model[Z, Y]) Report(ctx context.Context, test Data[Y], options ...ReportOption) (Report, error) {
	return report(live(ctx), orZero(m.model), plainData(&test), options)
}

func report(ctx context.Context, m *model.Model, test dataset.Data, options []ReportOption) (Report, error) {
	cutoffs := []int{1, 3, 5, 10}
	for _, o := range options {
		o.applyToReport(&cutoffs)
	}
	r, err := evaluate.Report(ctx, m, test, cutoffs)
	return Report{
		Title: r.Title, Notes: r.Notes,
		Measures: each(r.Measures, func(m result.Measure) Measure { return Measure(m) }),
		Labels:   each(r.Labels, func(l result.LabelScore) LabelScore { return LabelScore(l) }),
	}, err
}

// Value returns the measure of that name, such as "macro F1", in any letter case.
func (r Report) Value(name string) (float64, error) {
	if k := slices.IndexFunc(r.Measures, func(m Measure) bool { return strings.EqualFold(m.Name, name) }); k >= 0 {
		return r.Measures[k].Value, nil
	}
	return 0, fmt.Errorf("the report has no %q, only %q", name, each(r.Measures, func(m Measure) string { return m.Name }))
}

// String returns the report as tables.
func (r Report) String() string {
	labels := [][]string{{"label", "precision", "recall", "F1", "support"}}
	for _, l := range r.Labels {
		labels = append(labels, []string{l.Name, decimals(l.Precision), decimals(l.Recall), decimals(l.F1), strconv.Itoa(l.Support)})
	}
	measures := each(r.Measures, func(m Measure) []string { return []string{m.Name, fmt.Sprintf("%.4g", m.Value)} })
	if r.Labels == nil {
		return tabulate(r.Title, r.Notes, measures)
	}
	return tabulate(r.Title, r.Notes, measures, labels)
}

func decimals(v float64) string { return strconv.FormatFloat(v, 'f', 4, 64) }

// tabulate writes a title, some tables and notes as lines of text.
func tabulate(title string, notes []string, tables ...[][]string) string {
	var text strings.Builder
	text.WriteString(title)
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for k, table := range tables {
		fmt.Fprint(w, strings.Repeat("\n", min(k, 1)))
		for _, row := range table {
			fmt.Fprint(w, "\n  ", strings.Join(row, "\t"))
		}
	}
	w.Flush()
	return Summary{Title: text.String(), Notes: notes}.String()
}
