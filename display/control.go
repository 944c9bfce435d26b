package display

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"

	"github.com/structpred/structpred/display/internal/figure"
)

const maxOptions = 1000

// A Control sets one argument of the function that is given to [Interact]. Make one
// with [Slider], [LogSlider], [IntSlider], [Choice] or [Checkbox]; its fields are for
// front ends, to which every value is a number.
type Control struct {
	Kind            string // "slider", "log", "int", "choice" or "checkbox"
	Name            string
	From, To, Start float64  // of a choice, indices; of a checkbox, 0 and 1
	Step            float64  // of a log slider, in powers of ten
	Options         []string // of a choice
}

// Slider sets a float64 between from and to.
func Slider(name string, from, to, start float64) Control {
	return Control{Kind: "slider", Name: name, From: from, To: to, Start: start, Step: stepThrough(start-from, to-from)}
}

// LogSlider sets a float64 between from and to, which are above 0, on a logarithmic scale.
func LogSlider(name string, from, to, start float64) Control {
	return Control{Kind: "log", Name: name, From: from, To: to, Start: start, Step: stepThrough(math.Log10(start/from), math.Log10(to)-math.Log10(from))}
}

// stepThrough returns a step for a slider of the given span that lands on start, since
// a browser moves the handle to the nearest step at once. It is round if it can be.
func stepThrough(start, span float64) float64 {
	for _, finer := range []float64{1, 2, 5, 10} {
		if step := roundStep(span / finer); math.Abs(math.Remainder(start, step)) < 1e-6*step {
			return step
		}
	}
	return max(span/1e4, start/math.Ceil(start/roundStep(span)))
}

// roundStep returns 1, 2 or 5 times a power of ten, of which 50 to 125 make up span.
func roundStep(span float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(span/50)))
	for _, times := range []float64{5, 2} {
		if times*power <= span/50 {
			return times * power
		}
	}
	return power
}

// IntSlider sets an int between from and to, both included.
func IntSlider(name string, from, to, start int) Control {
	return Control{Kind: "int", Name: name, From: float64(from), To: float64(to), Start: float64(start), Step: 1}
}

// Choice sets a string to one of the options, or an int to its index. It starts at the first.
func Choice(name string, options ...string) Control {
	return Control{Kind: "choice", Name: name, To: float64(len(options) - 1), Step: 1, Options: slices.Clone(options)}
}

// Checkbox sets a bool.
func Checkbox(name string, start bool) Control {
	c := Control{Kind: "checkbox", Name: name, To: 1, Step: 1}
	if start {
		c.Start = 1
	}
	return c
}

// Setting writes the control's name and a value of it, as in "λ = 0.001".
func (c Control) Setting(value float64) string {
	text := strconv.FormatFloat(value, 'g', 3, 64)
	switch value = c.limit(value); c.Kind {
	case "slider", "int":
		text = strconv.FormatFloat(value, 'f', max(0, int(-math.Floor(math.Log10(c.Step)))), 64)
	case "choice":
		text = c.Options[int(value)]
	case "checkbox":
		text = strconv.FormatBool(value == 1)
	}
	return figure.Clean(c.Name + " = " + text)
}

// limit returns the nearest value that the control can have.
func (c Control) limit(value float64) float64 {
	if c.Kind != "slider" && c.Kind != "log" {
		value = math.Round(value)
	}
	return max(c.From, min(value, c.To))
}

// settable lists the kinds of parameter that each kind of control sets.
var settable = map[string][]reflect.Kind{
	"slider": {reflect.Float64}, "log": {reflect.Float64}, "int": {reflect.Int, reflect.Int64, reflect.Uint64, reflect.Float64},
	"choice": {reflect.String, reflect.Int}, "checkbox": {reflect.Bool},
}

func (c Control) check(parameter reflect.Type) (err error) {
	switch kinds := settable[c.Kind]; {
	case kinds == nil:
		err = errors.New("make it with Slider, LogSlider, IntSlider, Choice or Checkbox")
	case !slices.Contains(kinds, parameter.Kind()):
		err = fmt.Errorf("it sets a parameter of type %v, and the function's is of type %v", kinds[0], parameter)
	case c.Kind == "choice" && (len(c.Options) == 0 || len(c.Options) > maxOptions):
		err = fmt.Errorf("got %d options, want 1 to %d", len(c.Options), maxOptions)
	case c.Kind == "log" && !(c.From > 0):
		err = fmt.Errorf("it runs from %g, want a number above 0 such as 1e-6", c.From)
	case parameter.Kind() == reflect.Uint64 && c.From < 0:
		err = fmt.Errorf("it runs from %g, which a %v cannot be", c.From, parameter)
	case c.From != c.To || c.Kind == "slider" || c.Kind == "log":
		err = checkRange(c.From, c.To)
	}
	if err == nil && !(c.From <= c.Start && c.Start <= c.To) {
		err = fmt.Errorf("it starts at %g, want a value from %g to %g", c.Start, c.From, c.To)
	}
	if err != nil {
		return fmt.Errorf("the control %q: %w", cmp.Or(c.Name, c.Kind), err)
	}
	return nil
}

// argument returns a value of the control for a parameter that has passed check.
func (c Control) argument(value float64, parameter reflect.Type) reflect.Value {
	switch parameter.Kind() {
	case reflect.String:
		return reflect.ValueOf(c.Options[int(value)]).Convert(parameter)
	case reflect.Bool:
		return reflect.ValueOf(value == 1).Convert(parameter)
	}
	return reflect.ValueOf(value).Convert(parameter)
}
