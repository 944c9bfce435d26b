package linear

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/rows"
)

var links = []Link{Identity, Rectified, Logistic, Softmax}

// classes returns n rows of d features, a tenth of them non-zero, and one-hot
// targets that depend on them through noise.
func classes(seed uint64, n, d, m int) (x, u rows.Sparse) {
	r := rand.New(rand.NewPCG(seed, 0))
	x.Columns, u.Columns = d, m
	for range n {
		var row rows.Row
		scores := make([]float64, m)
		for j := range d {
			if r.IntN(10) == 0 {
				v := r.Float64()
				row.Index, row.Value = append(row.Index, int32(j)), append(row.Value, v)
				scores[j%m] += v
			}
		}
		for c := range scores {
			scores[c] += 0.3 * r.NormFloat64()
		}
		x.Rows = append(x.Rows, row)
		u.Rows = append(u.Rows, rows.Row{Index: []int32{int32(floats.MaxIdx(scores))}, Value: []float64{1}})
	}
	return x, u
}

func mustFit(t *testing.T, x, u rows.Rows, set Settings) Model {
	t.Helper()
	m, err := Fit(t.Context(), x, u, set)
	if err == nil {
		err = m.Check(x.Width())
	}
	if err != nil || !m.Converged {
		t.Fatalf("%v: error %v, converged %v", set, err, m.Converged)
	}
	return m
}

// bothMethods runs a test on narrow and on wide rows.
func bothMethods(t *testing.T, test func(t *testing.T, x, u rows.Sparse)) {
	for _, d := range []int{40, 400} {
		x, u := classes(1, 250, d, 23)
		design, err := newDesign(t.Context(), x)
		if err != nil || design.narrow() != (d == 40) {
			t.Fatalf("%d features: error %v, or the wrong method", d, err)
		}
		t.Run(fmt.Sprint(d, " features"), func(t *testing.T) { test(t, x, u) })
	}
}

func withOnes(x rows.Rows) *mat.Dense {
	m := mat.NewDense(x.Len(), x.Width()+1, nil)
	for i := range x.Len() {
		m.SetRow(i, append(slices.Clone(x.At(i).Expand(x.Width())), 1))
	}
	return m
}

func coefficients(m Model) *mat.Dense {
	return mat.NewDense(len(m.Weights)/m.Outputs()+1, m.Outputs(), slices.Concat(m.Weights, m.Bias))
}

func TestRidgeSolvesTheNormalEquations(t *testing.T) {
	bothMethods(t, func(t *testing.T, x, u rows.Sparse) {
		var normal, right, want mat.Dense
		normal.Mul(withOnes(x).T(), withOnes(x))
		for j := range x.Width() {
			normal.Set(j, j, normal.At(j, j)+2)
		}
		right.Mul(withOnes(x).T(), withOnes(u).Slice(0, u.Len(), 0, u.Width()))
		if err := want.Solve(&normal, &right); err != nil {
			t.Fatal(err)
		}
		for _, data := range [][2]rows.Rows{{x, u}, {rows.Expand(x), rows.Expand(u)}} {
			if got := coefficients(mustFit(t, data[0], data[1], Settings{Identity, 2, 1e-11})); !mat.EqualApprox(got, &want, 1e-4) {
				t.Errorf("%T: the coefficients differ from the closed form", data[0])
			}
		}
	})
}

// objective returns the package's objective and its gradient, from the definition.
func objective(x, u rows.Rows, m Model) (value float64, gradient mat.Dense) {
	var f mat.Dense
	f.Mul(withOnes(x), coefficients(m))
	for i := range x.Len() {
		row, total := f.RawRowView(i), 0.0
		for _, v := range row {
			total += math.Exp(v)
		}
		for c, target := range u.At(i).Expand(u.Width()) {
			v := row[c]
			value += [...]float64{v * v / 2, max(v, 0) * max(v, 0) / 2, math.Log1p(math.Exp(v)), math.Log(total) / float64(len(row))}[m.Link] - target*v
			if !m.Link.exponential() {
				value += target * target / 2
			}
			row[c] = [...]float64{v, max(v, 0), 1 / (1 + math.Exp(-v)), math.Exp(v) / total}[m.Link] - target
		}
	}
	gradient.Mul(withOnes(x).T(), &f)
	floats.AddScaled(gradient.RawMatrix().Data[:len(m.Weights)], m.Penalty, m.Weights)
	return value + m.Penalty/2*floats.Dot(m.Weights, m.Weights), gradient
}

func TestEveryLinkReachesItsMinimum(t *testing.T) {
	bothMethods(t, func(t *testing.T, x, u rows.Sparse) {
		for _, link := range links {
			for _, penalty := range []float64{10, 0.3} {
				least, gradient := objective(x, u, mustFit(t, x, u, Settings{link, penalty, 1e-11}))
				if norm := floats.Norm(gradient.RawMatrix().Data, math.Inf(1)); !(norm < 2e-3) {
					t.Errorf("%v, penalty %v: the gradient reaches %v, want 0", link, penalty, norm)
				}
				if value, _ := objective(x, u, mustFit(t, x, u, Settings{Link: link, Penalty: penalty})); !(value < 1.1*least) {
					t.Errorf("%v, penalty %v: the default tolerance stops at %v, and the minimum is %v", link, penalty, value, least)
				}
			}
		}
	})
}

// Without features every link must estimate the mean, whatever the targets' range.
func TestEstimatesAreInTheTargetsUnits(t *testing.T) {
	u := rows.Dense{{-1, 5, 3, 0}, {1, 9, 3, 0}, {1, 7, 3, 0}, {1, 7, 3, 0}}
	for _, width := range []int{0, 3000} {
		for _, link := range links[:3] {
			m := mustFit(t, rows.Sparse{Columns: width, Rows: make([]rows.Row, 4)}, u, Settings{link, 0.01, 1e-7})
			got := make([]float64, 4)
			if m.Estimate(got, rows.Row{}); !floats.EqualApprox(got, []float64{0.5, 7, 3, 0}, 2e-3) {
				t.Errorf("%v on %d features estimates %v, want the means", link, width, got)
			}
		}
	}
}

func TestRectifiedEstimatesKeepTheOrderOfNegativeScores(t *testing.T) {
	m := Model{Link: Rectified, Bias: []float64{-2, -0.1, -1}, Low: make([]float64, 3), Span: []float64{1, 1, 1}}
	got := make([]float64, 3)
	if m.Estimate(got, rows.Row{}); !(0 < got[0] && got[0] < got[2] && got[2] < got[1] && got[1] < 1e-8) {
		t.Errorf("got %v, want nearly 0, in the order of the scores", got)
	}
}

func TestCoresDoNotChangeAFit(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, size := range [][2]int{{4000, 20}, {300, 500}} {
		x, u := classes(2, size[0], size[1], 20)
		var fits []Model
		for _, cores := range []int{1, 5} {
			runtime.GOMAXPROCS(cores)
			fits = append(fits, mustFit(t, x, u, Settings{Link: Logistic, Penalty: 1}))
		}
		if !reflect.DeepEqual(fits[0], fits[1]) {
			t.Errorf("%v: the fits differ", size)
		}
	}
}

// cancelling cancels a context when it has been read so many times.
type cancelling struct {
	rows.Rows
	left   *int
	cancel func()
}

func (c cancelling) At(i int) rows.Row {
	if *c.left--; *c.left == 0 {
		c.cancel()
	}
	return c.Rows.At(i)
}

func TestCancellingStopsAFit(t *testing.T) {
	bothMethods(t, func(t *testing.T, x, u rows.Sparse) {
		ctx, cancel := context.WithCancel(linalg.Serial(t.Context()))
		left := 4 * x.Len()
		_, err := Fit(ctx, cancelling{x, &left, cancel}, u, Settings{Softmax, 0.1, 1e-12})
		if !errors.Is(err, context.Canceled) || left < -x.Len() {
			t.Errorf("got the error %v after %d more rows, want cancellation within a pass", err, -left)
		}
	})
}

func TestBadInputIsNamed(t *testing.T) {
	one := rows.Dense{{1}}
	for want, c := range map[string]struct {
		x, u rows.Dense
		set  Settings
	}{
		"penalty is 0":           {one, one, Settings{}},
		"no rows":                {nil, nil, Settings{Penalty: 1}},
		"2 rows of 1 targets":    {one, rows.Dense{{1}, {2}}, Settings{Penalty: 1}},
		"too large":              {rows.Dense{{1e200}}, one, Settings{Penalty: 1}},
		"targets are not finite": {one, rows.Dense{{math.NaN()}}, Settings{Penalty: 1}},
		"not a distribution":     {one, rows.Dense{{0.5, 0.6}}, Settings{Link: Softmax, Penalty: 1}},
	} {
		if _, err := Fit(t.Context(), c.x, c.u, c.set); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want %q", err, want)
		}
	}
	if m := mustFit(t, one, one, Settings{Penalty: 1}); m.Check(2) == nil {
		t.Error("a model of one feature passes for one of two")
	}
}

func TestAModelOfDampedRowsTakesThemAsTheyWere(t *testing.T) {
	x, u := classes(3, 400, 3000, 3)
	for i := range x.Rows {
		x.Rows[i].Value[0], x.Rows[i].Index[0] = float64(i%5), 0
	}
	damped, factors := Damp(x)
	if got := damped.At(1).Value[0]; math.Abs(got-math.Sqrt(dampedSquares/2400.0)) > 1e-12 {
		t.Fatalf("a 1 in a column whose squares add up to 2400 became %v", got)
	}
	m, want, got := mustFit(t, damped, u, Settings{Penalty: 100}), make([]float64, 3), make([]float64, 3)
	m.Scores(want, damped.At(4))
	m.Undamp(factors)
	if m.Scores(got, x.At(4)); !floats.EqualApprox(got, want, 1e-12) {
		t.Errorf("got the scores %v, want %v", got, want)
	}
}
