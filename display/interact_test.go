package display_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/structpred/structpred/display"
	"github.com/structpred/structpred/lib/sp"
)

// widgetOf returns the one output of a call that shows controls.
func widgetOf(t testing.TB, show func() error) (out display.Output, err error) {
	t.Helper()
	display.Connect(display.Device{}, func(sent display.Output) { out = sent })
	defer display.Connect(display.Device{}, nil)
	err = show()
	return out, err
}

func moved(t *testing.T, out display.Output, values ...float64) string {
	t.Helper()
	bundle, err := out.Widget.Draw(ctx, values, display.Device{Width: 200})
	if err != nil {
		t.Fatal(err)
	}
	return bundle.Data["text/plain"]
}

func TestControlsSetTheirParameters(t *testing.T) {
	type name string
	out := must(widgetOf(t, func() error {
		return display.Interact(func(a, b float64, n int, s name, i int, on bool) string { return fmt.Sprintln(a, b, n, s, i, on) },
			display.Slider("a", -1, 1, 0.5), display.LogSlider("b", 1e-6, 1, 1e-3), display.IntSlider("n", 1, 9, 3),
			display.Choice("s", "x", "y"), display.Choice("i", "x", "y"), display.Checkbox("on", true))
	}))
	var settings []string
	for _, c := range out.Widget.Controls {
		settings = append(settings, c.Setting(c.Start))
	}
	got := []string{out.Data["text/plain"], moved(t, out, 0, 0.1, 4.6, 1, 1, 0), moved(t, out, -9, 0, 99, 7, -1, 5), strings.Join(settings, ", ")}
	want := []string{"0.5 0.001 3 x 0 true\n", "0 0.1 5 y 1 false\n", "-1 1e-06 9 y 0 true\n", "a = 0.50, b = 0.001, n = 3, s = x, i = x, on = true"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestASlidersStepsLandOnItsStart(t *testing.T) {
	for _, start := range []float64{0.5, 0.62, 1, math.Pi, 8, 10, 50} {
		linear, log := display.Slider("x", 0.5, 50, start), display.LogSlider("x", 0.5, 50, start)
		for _, steps := range []float64{(start - 0.5) / linear.Step, math.Log10(start/0.5) / log.Step} {
			if !(math.Abs(steps-math.Round(steps)) < 1e-5) || steps > 2000 {
				t.Errorf("%g is %g steps along", start, steps)
			}
		}
	}
}

func TestControlsAppearThoughTheFirstCallFails(t *testing.T) {
	out, err := widgetOf(t, func() error {
		return display.Interact(func(on bool) (any, error) { return "fine", map[bool]error{false: errors.New("off")}[on] }, display.Checkbox("on", false))
	})
	if err == nil || out.Widget == nil || moved(t, out, 1) != "fine" {
		t.Errorf("got %+v, %v", out, err)
	}
}

func TestInteractNamesWhatIsWrong(t *testing.T) {
	f, slider := math.Abs, display.Slider("x", 0, 1, 0)
	model := fit(sp.Classes(3).ZeroOne(), 1, 1e-3, petals())
	for want, err := range map[string]error{
		"want a function":                          display.Interact(3, slider),
		"2 controls for a func(float64)":           display.Interact(f, slider, slider),
		"must return what is to be shown":          display.Interact(func(float64) error { return nil }, slider),
		`"n": it sets a parameter of type float64`: display.Interact(func(int) any { return 0 }, display.Slider("n", 0, 1, 0)),
		"starts at 2, want a value from 0 to 1":    display.Interact(f, display.Slider("x", 0, 1, 2)),
		"starts at NaN":                            display.Interact(f, display.Slider("x", 0, 1, math.NaN())),
		"from 1 to 0":                              display.Interact(f, display.Slider("x", 1, 0, 0)),
		"above 0 such as 1e-6":                     display.Interact(f, display.LogSlider("x", 0, 1, 1)),
		"got 0 options":                            display.Interact(strings.ToUpper, display.Choice("s")),
		"make it with Slider":                      display.Interact(f, display.Control{}),
		"no method Explain":                        display.ExploreInput(ctx, petals(), nil),
		"want a sp.Data[int]":                      display.ExploreErrors(ctx, model, sp.DigitSegments()),
		"at least two rows":                        display.ExploreFit(ctx, model.Loss(), nil, nil),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestExplorersShowWhatTheLibraryGives(t *testing.T) {
	loss, digits := sp.Classes(3).ZeroOne(), sp.DigitSegments()
	model, segments := fit(loss, 1, 1e-3, petals()), fit(sp.Hamming(7), 1e-3, 1e-4, digits.Head(50))
	wide := func(v any) string { return render(t, v, display.Device{Width: 200})["text/plain"] }
	expect := func(show func() error, values []float64, want string) {
		t.Helper()
		if got := moved(t, must(widgetOf(t, show)), values...); !strings.Contains(got, want) {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
	expect(func() error { return display.ExploreInput(ctx, model, []float64{1, 1}) }, []float64{5, 2}, wide(must(model.Explain([]float64{5, 2}))))
	expect(func() error { return display.ExploreInput(ctx, segments, digits.X[99]) }, []float64{7, 1}, wide(must(segments.Explain(digits.X[7]))))
	expect(func() error { return display.ExploreFit(ctx, loss, petals(), petals().Head(120)) }, []float64{1, 0.01},
		fmt.Sprintf("Risk %.4g on 120 rows", must(fit(loss, 0.01, 1, petals()).Risk(ctx, petals().Head(120)))))

	losses := must(segments.Decoded(ctx, digits.Head(200))).Losses
	expect(func() error { return display.ExploreErrors(ctx, segments, digits.Head(200)) }, []float64{1}, fmt.Sprintf("Row %d has", slices.Index(losses, slices.Max(losses))))

	wary := must(sp.CostMatrix([][]float64{{0, 1, 20}, {1, 0, 20}, {1, 1, 0}}).Reuse(model.Fitted()))
	expect(func() error { return display.ExploreCost(ctx, model, petals()) }, []float64{2, 20}, fmt.Sprintf("Risk %.4g on", must(wary.Risk(ctx, petals()))))
}

func TestASlotSettlesAsItWasShown(t *testing.T) {
	var out display.Output
	display.Connect(notebook, func(sent display.Output) { out = sent })
	defer display.Connect(display.Device{}, nil)
	weights := sp.Weights{1, -2, 3}
	want := render(t, weights, notebook)
	if err := new(display.Slot).Show(weights); err != nil || svgOf(out.Data) == "" || out.Data["image/png"] != "" {
		t.Fatalf("got %.20q, %v", out.Data, err)
	}
	weights[0] = 9
	if got := must(out.Settle()).Data; got["image/png"] != want["image/png"] || len(got) != 2 {
		t.Errorf("got %.20q, want %.20q", got, want)
	}
}

// BenchmarkRedraw is one move of a slider for λ: a fit to 200 rows, α and its picture.
func BenchmarkRedraw(b *testing.B) {
	digits := sp.DigitSegments()
	out := must(widgetOf(b, func() error {
		return display.Interact(func(lambda float64) (sp.Weights, error) {
			return fit(sp.FScore(7), 1e-3, lambda, digits.Head(200)).Alpha(digits.X[900])
		}, display.LogSlider("λ", 1e-6, 1, 1e-3))
	}))
	for b.Loop() {
		must(out.Widget.Draw(ctx, []float64{1e-4}, live))
	}
}
