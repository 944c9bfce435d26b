package display

import (
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/structpred/structpred/lib/sp"
)

func TestRecordKeepsEveryDigit(t *testing.T) {
	var got Output
	Connect(Device{Notebook: true}, func(out Output) { got = out })
	defer Connect(Device{}, nil)
	estimate := sp.Estimate{Mean: 0.25, StdErr: math.NaN()}
	for _, c := range []struct {
		value any
		shown string
		want  recorded
	}{
		{1.0 / 3, "x: 0.333", recorded{{"x", "0.3333333333333333"}}},
		{float32(0.1), "x: 0.1", recorded{{"x", "0.1"}}},
		{int64(1<<53 + 1), "x: 9007199254740993", recorded{{"x", "9007199254740993"}}},
		{true, "x: true", recorded{{"x", "true"}}},
		{"a\x1b[2J", `x: a\x1b[2J`, recorded{{"x", "a\x1b[2J"}}},
		{90 * time.Second, "x: 1m30s", recorded{{"x", "90"}}},
		{[]float64{1, math.Inf(-1)}, "x: [1 -Inf]", recorded{{"x[0]", "1"}, {"x[1]", "-Inf"}}},
		{estimate, "x: 0.25", recorded{{"x", "0.25"}, {"x (standard error)", "NaN"}}},
		{sp.Report{Measures: []sp.Measure{{Name: "risk", Value: 0.5}}}, "risk", recorded{{"x: risk", "0.5"}}},
		{
			sp.Table{Rows: []string{"QS"}, Columns: []string{"0-1"}, Cells: [][]sp.Estimate{{estimate}}},
			"QS", recorded{{"x: QS, 0-1", "0.25"}, {"x: QS, 0-1 (standard error)", "NaN"}},
		},
	} {
		if err := Record("x", c.value); err != nil || !reflect.DeepEqual(got.Metadata[recordKey], c.want) || !strings.Contains(got.Data[mimeText], c.shown) {
			t.Errorf("%v: got %v, shown as %q, and the error %v", c.value, got.Metadata, got.Data[mimeText], err)
		}
	}
}

func TestRecordRefusesWhatNoColumnHolds(t *testing.T) {
	Connect(Device{}, func(out Output) { t.Errorf("shown: %v", out.Data) })
	defer Connect(Device{}, nil)
	cycle := []any{nil}
	cycle[0] = cycle
	for want, value := range map[string]any{
		"got <nil>": nil, "got map[string]int": map[string]int{}, "over 1000 figures": make([]int, 1001), "too deeply": cycle,
		"40000 bytes": strings.Repeat("a", 40000), "names for 1": sp.Table{Rows: []string{"QS"}},
	} {
		if err := Record("x", value); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if Record(" ", 1) == nil {
		t.Error("a blank name was taken")
	}
}
