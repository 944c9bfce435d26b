package loss

import (
	"errors"
	"fmt"
	"slices"

	"github.com/structpred/structpred/lib/internal/joint"
	"github.com/structpred/structpred/lib/internal/limit"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/output"
	"github.com/structpred/structpred/lib/internal/ssvm"
)

// A Need says what a structured SVM asks of an oracle.
type Need struct {
	Structured bool // the rows are made of parts
	Slack      bool // it maximises something other than loss plus score
}

// A Layout is the layout of a joint feature map's scores.
type Layout struct {
	Name            string
	Outputs, Shared int
	Parts           int  // that every input has; 0 if that varies
	NonNegative     bool // the shared weights are
	MarginOnly      bool // the oracle maximises only loss plus score
}

// CheckParts refuses an input with the wrong number of parts.
func (l Layout) CheckParts(parts int) error {
	if l.Parts > 0 && parts != l.Parts {
		return fmt.Errorf("got %d parts, want %d", parts, l.Parts)
	}
	return nil
}

func (l Layout) checkRows(parts []int) error {
	for i, n := range parts {
		if err := l.CheckParts(n); err != nil {
			return fmt.Errorf("row %d: %w", i, err)
		}
	}
	return nil
}

// An Oracle is a built-in joint feature map, with the oracle of one loss.
type Oracle struct {
	Layout

	// Example is given a checked label and the number of parts of its row.
	Example func(y any, parts int) (ssvm.Example, error)

	// Best returns the output of the highest score, shared weights included.
	Best func(scores []float64) any
}

// Oracle returns the loss's own oracle, or else one that enumerates.
func (l *Loss) Oracle(need Need) (Oracle, error) {
	if o, err := l.rule.Oracle(need); !errors.Is(err, errAbsent) {
		return o, err
	}
	if need.Structured {
		return Oracle{}, fmt.Errorf("%s has no oracle for rows made of parts: use JointMap with an oracle of your own", l.Name)
	}
	e, err := l.Enumeration()
	if err != nil {
		return Oracle{}, err
	}
	list, layout := embedOutputs(l.Predictions.Type, e.Outputs)
	return Oracle{
		Layout:  layout,
		Example: func(y any, _ int) (ssvm.Example, error) { return e.Example(list, y) },
		Best:    func(scores []float64) any { return output.Clone(e.Outputs[list.Best(scores)]) },
	}, nil
}

// maxEnumerated is the most outputs that an oracle searches one by one.
const maxEnumerated = 1 << 16

// enumerates reports whether enumeration can serve the need.
func (l *Loss) enumerates(need Need) bool {
	return !need.Structured && l.Predictions.Each != nil && l.Predictions.Size <= maxEnumerated
}

// oracleIfNeeded passes on the loss's oracle only where enumeration cannot serve.
// Enumeration serves every variant, and weights of either sign.
func (l *Loss) oracleIfNeeded(need Need) (Oracle, error) {
	if l.enumerates(need) {
		return Oracle{}, errAbsent
	}
	return l.rule.Oracle(need)
}

// weighted returns the oracle of the loss whose values for a label y are multiplied by factor(y).
func (o Oracle) weighted(factor func(y any) float64) Oracle {
	example := o.Example
	o.Example = func(y any, parts int) (ssvm.Example, error) {
		e, err := example(y, parts)
		if err != nil {
			return nil, err
		}
		f := factor(y)
		if !(f >= 0 && linalg.Finite(f)) {
			return nil, fmt.Errorf("the label's weight is %v, but the oracle needs 0 or more", f)
		}
		return ssvm.Scaled(e, f), nil
	}
	return o
}

// An Enumeration lists a loss's predictions, with their losses for each label.
type Enumeration struct {
	loss    *Loss
	Outputs []any
	index   map[string]int
	columns map[string][]float64
}

// Enumeration lists the predictions, if they are few enough.
func (l *Loss) Enumeration() (*Enumeration, error) {
	if !l.enumerates(Need{}) {
		return nil, fmt.Errorf("%s has no oracle for loss-augmented inference, and the %s are too many to enumerate "+
			"(the limit is %d): use OverCandidates, or JointMap with an oracle of your own", l.Name, l.Predictions.Name, maxEnumerated)
	}
	zs := slices.Collect(l.Predictions.Each)
	return &Enumeration{l, zs, l.Predictions.Index(zs), map[string][]float64{}}, nil
}

// Example returns the example with the label y, when the outputs are embedded as in list.
func (e *Enumeration) Example(list joint.List, y any) (ssvm.Example, error) {
	key := e.loss.Labels.KeyOf(y)
	if e.columns[key] == nil {
		if err := limit.Table(len(e.Outputs), len(e.columns)+1); err != nil {
			return nil, err
		}
		column := make([]float64, len(e.Outputs))
		for i, z := range e.Outputs {
			var err error
			if column[i], err = e.loss.FiniteValue(z, y); err != nil {
				return nil, err
			}
		}
		e.columns[key] = column
	}
	label := -1
	if e.loss.SameType() {
		if i, listed := e.index[e.loss.Predictions.KeyOf(y)]; listed {
			label = i
		}
	}
	return list.Example(e.columns[key], label), nil
}

// embedOutputs embeds outputs in the usual way for their type.
func embedOutputs(t output.Type, outputs []any) (joint.List, Layout) {
	list := make(joint.List, len(outputs))
	switch t {
	case output.Set:
		for i, s := range outputs {
			list[i] = joint.Embed(output.Indicators(s.([]bool)))
		}
		return list, Layout{Name: "a score for each label, by enumeration", Outputs: max(len(outputs[0].([]bool)), 1)}
	case output.Ranking:
		for i, r := range output.As[[]int](outputs) {
			row := make([]float64, len(r))
			for p, item := range r {
				row[item] = discount(p)
			}
			list[i] = joint.Embed(row)
		}
		return list, Layout{Name: "a discounted score for each item, by enumeration", Outputs: max(len(outputs[0].([]int)), 1)}
	}
	for i := range list {
		list[i] = joint.Unit(i)
	}
	return list, Layout{Name: "a score for each output", Outputs: len(outputs)}
}
