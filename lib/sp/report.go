package sp

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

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
//	spans      those of whole spans over the corpus, by type; conlleval's F1 is the micro F1
//	trees      UAS and, with relations, LAS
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
	title := sheet(r.Title, nil, len(r.Measures), false, func(i int) []string { return []string{r.Measures[i].Name, number(r.Measures[i].Value)} }, nil)
	if r.Labels == nil {
		return Summary{Title: title, Notes: r.Notes}.String()
	}
	return sheet(title+"\n", []string{"label", "precision", "recall", "F1", "support"}, len(r.Labels), false, func(i int) []string {
		l := r.Labels[i]
		return []string{l.Name, number(l.Precision), number(l.Recall), number(l.F1), strconv.Itoa(l.Support)}
	}, r.Notes)
}
