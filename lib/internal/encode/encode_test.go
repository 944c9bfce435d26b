package encode

import (
	"bytes"
	"encoding/gob"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/structpred/structpred/lib/internal/rows"
	"github.com/structpred/structpred/lib/internal/table"
)

var gap = math.NaN()

func numbers(name string, kind table.Kind, values ...float64) table.Column {
	return table.Column{Field: table.Field{Name: name, Kind: kind}, Numbers: values}
}

func category(name, values string, codes ...int32) table.Column {
	return table.Column{Field: table.Field{Name: name, Kind: table.Category}, Values: strings.Fields(values), Codes: codes}
}

func tableOf(columns ...table.Column) *table.Table { return &table.Table{Columns: columns} }

func fit(t *testing.T, s Spec, train *table.Table) *Encoder {
	t.Helper()
	e, err := s.Fit(t.Context(), train)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

// named returns the features of each row that are not zero.
func named(t *testing.T, e *Encoder, of *table.Table) (all []map[string]float64, notes []string) {
	t.Helper()
	x, notes, err := e.Rows(t.Context(), of)
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range rows.Expand(x) {
		features := map[string]float64{}
		for j, v := range row {
			if v != 0 {
				features[e.Name(j)] = math.Round(v*1e9) / 1e9
			}
		}
		all = append(all, features)
	}
	return all, notes
}

func TestEncodesAsTrainingRowsTaught(t *testing.T) {
	e := fit(t, Spec{}, tableOf(
		numbers("a", table.Number, 1, 5, gap, 1, 5), // mean 3, deviation 2
		numbers("ok", table.Boolean, 1, 0, 0, 0, 0),
		numbers("flat", table.Number, 0.3, 0.30000000000000004, 0.3, 0.3, 0.3),
		category("site", "lake hill sea", 0, 1, 1, -1, 0)))
	got, notes := named(t, e, tableOf(
		category("site", "sea HILL", 0, 1, -1),
		numbers("flat", table.Number, 9, 9, 9),
		numbers("ok", table.Boolean, 1, gap, 0),
		numbers("a", table.Number, 103, gap, 3)))
	want := []map[string]float64{{"a": 50, "ok": 0.8}, {"a is missing": 1, "site=hill": 1}, {"ok": -0.2, "site is missing": 1}}
	if !reflect.DeepEqual(got, want) || e.Width() != 6 {
		t.Errorf("got %v of %d features, want %v of 6", got, e.Width(), want)
	}
	if want := []string{
		`1 row has a gap in column "ok", which had none in training`,
		`1 row has a category in column "site" that training never saw, such as sea`,
	}; !slices.Equal(notes, want) {
		t.Errorf("got the notes %q, want %q", notes, want)
	}
	if _, _, err := e.Rows(t.Context(), tableOf(numbers("a", table.Number, 1))); err == nil || !strings.Contains(err.Error(), `"ok"`) {
		t.Errorf("got %v, want the name of the missing column", err)
	}
}

func TestZScoresAtAnyScale(t *testing.T) {
	for _, pair := range [][2]float64{{1.7e9, 1.7e9 + 0.001}, {-1e308, 1.5e308}, {1e-300, 3e-300}} {
		train := tableOf(numbers("a", table.Number, pair[:]...))
		got, _ := named(t, fit(t, Spec{}, train), train)
		if math.Abs(got[0]["a"]+1) > 1e-3 || math.Abs(got[1]["a"]-1) > 1e-3 {
			t.Errorf("%v: got %v, want -1 and 1", pair, got)
		}
	}
}

func TestStepsAreWhatTheirNamesSay(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	values := make([]float64, 400)
	for i := range values {
		values[i] = max(0, math.Round(50*rng.NormFloat64()+20)) // a third are 0
	}
	train := tableOf(numbers("a", table.Number, values...))
	e := fit(t, Spec{Steps: 16, StepHeight: 1}, train)
	got, _ := named(t, e, train)
	if e.Width() != 17 || len(slices.Compact(slices.Clone(e.State().Columns[0].Steps))) != 16 {
		t.Fatalf("got the steps %v, want 16 different ones", e.State().Columns[0].Steps)
	}
	for j := 1; j < e.Width(); j++ {
		words, set := strings.Fields(e.Name(j)), 0
		threshold, _ := strconv.ParseFloat(words[2], 64)
		for i, v := range values {
			holds := (v >= threshold) == (words[1] == "≥")
			if set += count(holds); got[i][e.Name(j)] != float64(count(holds)) {
				t.Fatalf("%s is %v at %v", e.Name(j), got[i][e.Name(j)], v)
			}
		}
		if set == 0 || 2*set > len(values) {
			t.Errorf("%s holds in %d of %d rows, want at most half", e.Name(j), set, len(values))
		}
	}
}

func TestDatesHaveTheCyclesThatRecur(t *testing.T) {
	const christmas2020 = 1608854400 // a Friday
	train := tableOf(numbers("d", table.Date, christmas2020, christmas2020+20*day))
	got, _ := named(t, fit(t, Spec{}, train), train)
	if want := (map[string]float64{"d": -1, "d on Friday": 1}); !reflect.DeepEqual(got[0], want) {
		t.Errorf("got %v, want %v", got[0], want)
	}
	train.Columns[0].Numbers[1] += 735*day + 3600
	got, _ = named(t, fit(t, Spec{}, train), train)
	if want := (map[string]float64{"d": -1, "d in December": 1, "d on Friday": 1, "d in hour 0": 1}); !reflect.DeepEqual(got[0], want) {
		t.Errorf("got %v, want %v", got[0], want)
	}
}

func TestStateSurvivesGob(t *testing.T) {
	train := tableOf(
		table.Column{Field: table.Field{Name: "t", Kind: table.Text}, Texts: []string{"a fine day", "", "fine rain"}},
		table.Column{Field: table.Field{Name: "id", Kind: table.Identifier}, Texts: []string{"u", "v", "w"}},
		numbers("a", table.Number, 1, 2, 4), category("c", "x y", 0, 1, -1))
	e := fit(t, Spec{Steps: 4}, train)
	var stored bytes.Buffer
	var state State
	if err := gob.NewEncoder(&stored).Encode(e.State()); err != nil {
		t.Fatal(err)
	}
	if err := gob.NewDecoder(&stored).Decode(&state); err != nil {
		t.Fatal(err)
	}
	again, err := New(state)
	if err != nil {
		t.Fatal(err)
	}
	want, _ := named(t, e, train)
	if got, _ := named(t, again, train); !reflect.DeepEqual(got, want) || got[0]["t: fine"] == 0 || got[1]["t is missing"] != 1 {
		t.Errorf("got %v, want %v", got, want)
	}
	for name, damage := range map[string]func(*Coding){
		"lower": func(c *Coding) { c.Lower = 9 }, "cycle": func(c *Coding) { c.Cycles = []Cycle{7} },
		"kind": func(c *Coding) { c.Field.Kind = table.Category }, "scale": func(c *Coding) { c.Scale = gap },
	} {
		state.Columns = slices.Clone(e.State().Columns)
		damage(&state.Columns[2])
		if _, err := New(state); err == nil {
			t.Errorf("a damaged %s was accepted", name)
		}
	}
}
