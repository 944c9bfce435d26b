package loss

import (
	"cmp"
	"fmt"
)

func init() { register("pair", Pair{}) }

// Pair is the sum or the product of two losses on the same spaces. It has no
// fast decoder.
type Pair struct {
	First, Second *Loss
	Product       bool
}

func (p Pair) Define() (Info, Rule) {
	a, b, operator := p.First, p.Second, "+"
	if p.Product {
		operator = "×"
	}
	info := a.derived(fmt.Sprintf("(%s) %s (%s)", a.Name, operator, b.Name))
	info.Serial, info.Ordered, info.Fault = a.Serial || b.Serial, a.Ordered || b.Ordered, cmp.Or(a.Err(), b.Err())
	for _, names := range [][2]string{{a.Predictions.Name, b.Predictions.Name}, {a.Labels.Name, b.Labels.Name}} {
		if info.Fault == nil && names[0] != names[1] {
			info.Fault = fmt.Errorf("one loss is on %s, and the other on %s", names[0], names[1])
		}
	}
	return info, p
}

func (p Pair) Of(z, y any) float64 {
	if p.Product {
		return p.First.Of(z, y) * p.Second.Of(z, y)
	}
	return p.First.Of(z, y) + p.Second.Of(z, y)
}

func (p Pair) Agree(z, y any) error {
	_, first := p.First.Value(z, y)
	_, second := p.Second.Value(z, y)
	return cmp.Or(first, second)
}

func (p Pair) Tasks() (TaskSplit, error) {
	if p.Product {
		return TaskSplit{}, errAbsent
	}
	return p.First.rule.Tasks()
}
