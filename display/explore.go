package display

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/structpred/structpred/display/internal/figure"
	"github.com/structpred/structpred/display/internal/results"
	"github.com/structpred/structpred/lib/sp"
)

const maxFeatureSliders = 6

// ExploreInput shows a QS model's weights α and its prediction as the input moves
// from x. Up to six features get a slider each. With more, the input moves along the
// line from x to a training row.
func ExploreInput(ctx context.Context, model any, x []float64) error {
	x = slices.Clone(x)
	explain := func(ctx context.Context, x []float64) (sp.Explanation, error) {
		return callAs[sp.Explanation](model, "ExplainContext", ctx, x)
	}
	first, err := explain(ctx, x)
	if err != nil {
		return err
	}
	rows := first.X
	if len(rows) == 0 || slices.ContainsFunc(rows, func(row []float64) bool { return len(row) != len(x) }) {
		return fmt.Errorf("cannot move the input: the model keeps no training rows of its length, %d", len(x))
	}
	if len(x) > maxFeatureSliders {
		controls := []Control{IntSlider("towards row", 0, len(rows)-1, 0), Slider("how far", 0, 1, 0)}
		return interact(ctx, controls, func(ctx context.Context, v []float64) (any, error) {
			way := floats.SubTo(make([]float64, len(x)), rows[int(v[0])], x)
			return explain(ctx, floats.AddScaledTo(way, x, v[1], way))
		})
	}
	controls := make([]Control, len(x))
	for j := range x {
		name, values := fmt.Sprint("feature ", j), append(feature(rows, j), x[j])
		if j < len(first.FeatureNames) {
			name = first.FeatureNames[j]
		}
		low, high := slices.Min(values), slices.Max(values)
		if low == high {
			low, high = low-max(1, math.Abs(low)), high+max(1, math.Abs(high))
		}
		step := roundStep(high - low)
		controls[j] = Slider(name, min(low, step*math.Floor(low/step)), max(high, step*math.Ceil(high/step)), x[j])
	}
	return interact(ctx, controls, func(ctx context.Context, x []float64) (any, error) { return explain(ctx, x) })
}

// ExploreFit fits loss.QS(sp.Ridge(sp.Gaussian(γ), λ)) to train as λ and γ move, and
// shows its decisions and its risk on test.
func ExploreFit(ctx context.Context, loss, train, test any) error {
	rows := inputsOf(train)
	if len(rows) < 2 || slices.ContainsFunc(rows, func(row []float64) bool { return len(row) != len(rows[0]) }) {
		return fmt.Errorf("cannot explore a fit to a %T: want data whose X has at least two rows, all of one length", train)
	}
	// The mean squared distance between rows is twice the sum of the features' variances.
	spread := 0.0
	for j := range rows[0] {
		spread += 2 * stat.Variance(feature(rows, j), nil)
	}
	gamma := math.Pow(10, math.Round(math.Log10(2/cmp.Or(spread, 1))))
	controls := []Control{LogSlider("λ", 1e-8, 10, 1e-3), LogSlider("γ", gamma/1e3, gamma*1e3, gamma)}
	return interact(ctx, controls, func(ctx context.Context, v []float64) (any, error) {
		learner, err := callAs[any](loss, "QS", sp.Ridge(sp.Gaussian(v[1]), v[0]))
		if err != nil {
			return nil, err
		}
		model, err := callAs[any](learner, "Fit", ctx, train)
		if err != nil {
			return nil, err
		}
		return decisions(ctx, model, train, test)
	})
}

// decisions shows a model's regions under some data, if it predicts classes in the
// plane, and otherwise its predictions on test.
func decisions(ctx context.Context, model, under, test any) (any, error) {
	decoded, err := callAs[sp.Decoded](model, "Decoded", ctx, test)
	if _, classes := decoded.Predicted.([]int); err != nil || !classes || len(decoded.X) == 0 || len(decoded.X[0]) != 2 {
		return decoded, err
	}
	regions, err := callAs[sp.Regions](model, "Regions", ctx, under)
	regions.Title = fmt.Sprintf("Risk %.4g on %s", decoded.Risk, figure.Count(len(decoded.Losses), "row"))
	return regions, err
}

// ExploreErrors shows a model's predictions on test one at a time, the worst first.
// For classes, numbers and sets, it shows why each was made if the model can say.
func ExploreErrors(ctx context.Context, model, test any) error {
	all, err := callAs[sp.Decoded](model, "Decoded", ctx, test)
	if err != nil {
		return err
	}
	order := results.Indices(len(all.Losses))
	if len(order) == 0 {
		return errors.New("cannot explore the errors: the data has no rows")
	}
	slices.SortStableFunc(order, func(a, b float64) int { return cmp.Compare(all.Losses[int(b)], all.Losses[int(a)]) })
	return interact(ctx, []Control{IntSlider("worst first", 1, len(order), 1)}, func(ctx context.Context, v []float64) (any, error) {
		i := int(order[int(v[0])-1])
		page := headed{
			title:    fmt.Sprintf("Row %d has the loss %s", i, figure.Number(all.Losses[i])),
			subtitle: figure.Shorten(fmt.Sprintf("true: %s; decoded: %s", all.TruthText[i], all.PredictedText[i]), 200),
		}
		switch all.Predicted.(type) {
		case []int, []float64, []sp.Set: // which the subtitle says in full
			if why, err := callAs[sp.Explanation](model, "ExplainAt", ctx, test, i); err == nil { // not every model can
				page.result = why
				return page, nil
			}
		}
		row, err := callAs[any](test, "Rows", i)
		if err == nil {
			page.result, err = callAs[any](model, "Decoded", ctx, row)
		}
		return page, err
	})
}

// ExploreCost decodes a QS classifier again as the cost of missing one class moves,
// while any other mistake costs 1, and shows its decisions on test.
func ExploreCost(ctx context.Context, model sp.Model[int, int], test sp.Data[int]) error {
	classes, err := model.Loss().Labels().All()
	if err != nil {
		return err
	}
	names := figure.Numbers(len(classes), test.LabelNames[:min(len(classes), len(test.LabelNames))]...)
	controls := []Control{Choice("missing", names...), LogSlider("costs", 0.01, 100, 1)}
	if err := controls[0].check(reflect.TypeFor[int]()); err != nil {
		return err
	}
	return interact(ctx, controls, func(ctx context.Context, v []float64) (any, error) {
		missed, costs := int(v[0]), make([][]float64, len(classes))
		for z := range costs {
			costs[z] = slices.Repeat([]float64{1}, len(classes))
			costs[z][missed] = v[1]
			costs[z][z] = 0
		}
		loss := sp.CostMatrix(costs).Named(fmt.Sprintf("missing %s costs %.3g", names[missed], v[1])).WithLabelNames(names...)
		costly, err := loss.ReuseContext(ctx, model.Fitted())
		if err != nil {
			return nil, err
		}
		return decisions(ctx, costly, test, test)
	})
}

// A headed is a result under a further title.
type headed struct {
	title, subtitle string
	result          any
}

func (h headed) figure() (figure.Block, error) {
	body, err := results.Figure(h.result)
	return figure.Caption{Title: h.title, Subtitle: h.subtitle, Body: body}, err
}

func feature(rows [][]float64, j int) []float64 {
	values := make([]float64, len(rows))
	for i, row := range rows {
		values[i] = row[j]
	}
	return values
}

// inputsOf returns the X of an sp.Data, and nil for anything else.
func inputsOf(data any) (rows [][]float64) {
	if v := reflect.Indirect(reflect.ValueOf(data)); v.Kind() == reflect.Struct && v.FieldByName("X").IsValid() {
		rows, _ = v.FieldByName("X").Interface().([][]float64)
	}
	return rows
}

// callAs calls a method of one of the library's generic types, which no interface
// can name for all of their instances.
func callAs[Result any](receiver any, name string, args ...any) (result Result, err error) {
	var method reflect.Value
	if receiver != nil {
		method = reflect.ValueOf(receiver).MethodByName(name)
	}
	if !method.IsValid() || method.Type().NumIn() != len(args) || method.Type().NumOut() == 0 {
		return result, fmt.Errorf("cannot explore a %T: it has no method %s like the library's", receiver, name)
	}
	values := make([]reflect.Value, len(args))
	for i, arg := range args {
		want := method.Type().In(i)
		if method.Type().IsVariadic() && i == len(args)-1 {
			want = want.Elem()
		}
		if values[i] = reflect.ValueOf(arg); arg == nil || !values[i].Type().AssignableTo(want) {
			return result, fmt.Errorf("cannot explore a %T with a %T: want a %v", receiver, arg, want)
		}
	}
	value, err := valueAndError(method.Call(values))
	result, _ = value.(Result)
	return result, err
}
