package minimize

import (
	"math"
	"math/rand/v2"
	"testing"
)

// checkAgainstGrid fails unless z is in [lo, hi] and as low as every point of a fine grid there.
func checkAgainstGrid(t *testing.T, f func(float64) float64, z, lo, hi float64) {
	t.Helper()
	if !(lo <= z && z <= hi) {
		t.Fatalf("%v is outside [%v, %v]", z, lo, hi)
	}
	const cells = 4000
	for i := range cells + 1 {
		if at := lo + (hi-lo)*float64(i)/cells; f(at) < f(z)-1e-9 {
			t.Fatalf("f(%v) = %v, but f(%v) = %v", z, f(z), at, f(at))
		}
	}
}

func TestPiecewiseBeatsAGrid(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for trial := range 200 {
		bend := float64(trial % 2)
		slope, curvature, hi := rng.NormFloat64(), bend*rng.NormFloat64(), -2.0
		knots := make([]Knot, rng.IntN(8))
		for k := range knots {
			hi += rng.Float64()
			knots[k] = Knot{hi, rng.NormFloat64(), bend * rng.NormFloat64()}
		}
		hi += rng.Float64()
		f := func(z float64) float64 {
			sum := (z + 2) * (slope + curvature*(z+2)/2)
			for _, k := range knots {
				past := max(z-k.At, 0)
				sum += past * (k.Slope + k.Curvature*past/2)
			}
			return sum
		}
		checkAgainstGrid(t, f, Piecewise(-2, hi, slope, curvature, knots), -2, hi)
	}
}

func TestPiecewiseTakesTheLeftEndOfAFlatBottom(t *testing.T) {
	if z := Piecewise(0, 9, -1, 0, []Knot{{At: 2, Slope: 1}, {At: 5, Slope: 1}}); z != 2 {
		t.Errorf("got %v, want 2", z)
	}
}

// waves is Σ_k w_k·sin(k·z + k²).
type waves []float64

func (w waves) sum(z float64, order float64) (sum float64) {
	for i, weight := range w {
		k := float64(i + 1)
		sum += weight * math.Pow(k, order) * math.Sin(k*z+k*k+order*math.Pi/2)
	}
	return sum
}

func (w waves) Value(z float64) (value, size float64)            { return w.sum(z, 0), float64(len(w)) }
func (w waves) Derivatives(z float64) (slope, curvature float64) { return w.sum(z, 1), w.sum(z, 2) }

func (w waves) LeastCurvature(lo, hi float64) float64 {
	least := w.sum((lo+hi)/2, 2)
	for i, weight := range w {
		least -= math.Abs(weight) * math.Pow(float64(i+1), 3) * (hi - lo) / 2
	}
	return least
}

func TestGlobalAndScanFindTheLowestOfManyDips(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for range 25 {
		w := make(waves, 1+rng.IntN(9))
		for k := range w {
			w[k] = rng.NormFloat64()
		}
		f, lo, hi := func(z float64) float64 { return w.sum(z, 0) }, -3*rng.Float64(), 3*rng.Float64()
		z, proved := Global(w, lo, hi)
		if !proved || z != lo && z != hi && math.Abs(w.sum(z, 1)) > 1e-10 {
			t.Errorf("%v: at %v the slope is %v, and proved is %v", w, z, w.sum(z, 1), proved)
		}
		checkAgainstGrid(t, f, z, lo, hi)
		if scanned := Scan(f, lo, hi, nil); math.Abs(scanned-z) > 1e-6 {
			t.Errorf("%v: Scan gives %v, and Global %v", w, scanned, z)
		}
	}
}

func TestScanTriesTheGivenPointsAndAvoidsNaN(t *testing.T) {
	needle := func(z float64) float64 { return math.Sqrt(z) - 5*math.Exp(-1e12*(z-0.3001)*(z-0.3001)) }
	if z := Scan(needle, -1, 1, []float64{7, 0.3001}); math.Abs(z-0.3001) > 1e-8 {
		t.Errorf("got %v, want 0.3001", z)
	}
}
