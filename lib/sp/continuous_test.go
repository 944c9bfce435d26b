package sp_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/sp"
)

// beatsGrid fails unless the decoder does as well as every point of the grid
// for its labels, on weights of both signs. Every fifth draw is all negative.
func beatsGrid[Z, Y any](t *testing.T, loss sp.Loss[Z, Y], label func(*rand.Rand) Y, grid func(ys []Y) []Z) {
	t.Run(loss.String(), func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 2))
		problems := 4
		if os.Getenv("SP_SLOW") == "" {
			problems = 1
		}
		for problem := range problems {
			ys := make([]Y, 3+2*problem)
			for i := range ys {
				ys[i] = label(rng)
			}
			row := func(z Z) []float64 {
				values := make([]float64, len(ys))
				for i, y := range ys {
					values[i] = loss.Of(z, y)
				}
				return values
			}
			zs := grid(ys)
			table := make([][]float64, len(zs))
			for k, z := range zs {
				table[k] = row(z)
			}
			for draw := range 10 {
				alpha := make(sp.Weights, len(ys))
				for i := range alpha {
					if alpha[i] = rng.NormFloat64() + 0.3; draw%5 == 4 {
						alpha[i] = -math.Abs(alpha[i])
					}
				}
				z, err := loss.Decode(alpha, ys)
				if err != nil {
					t.Fatalf("problem %d, draw %d: %v", problem, draw, err)
				}
				got := floats.Dot(alpha, row(z))
				for k, values := range table {
					if rival := floats.Dot(alpha, values); rival < got-1e-7*(1+math.Abs(got)) {
						t.Errorf("problem %d, draw %d: %v has %.9g, but %v has %.9g", problem, draw, z, got, zs[k], rival)
						break
					}
				}
			}
		}
	})
}

func fixedGrid[Y, Z any](zs []Z) func([]Y) []Z { return func([]Y) []Z { return zs } }

func evenlySpaced(lo, hi float64, n int) []float64 {
	points := floats.Span(make([]float64, n), lo, hi)
	points[n-1] = hi
	return points
}

func labelSpan(ys []float64) []float64 {
	return append(evenlySpaced(slices.Min(ys), slices.Max(ys), 2000), ys...)
}

func wideReal(rng *rand.Rand) float64 { return 3 * rng.NormFloat64() }

func realLosses(options ...sp.RealOption) []sp.Loss[float64, float64] {
	return []sp.Loss[float64, float64]{
		sp.Squared(options...), sp.Absolute(options...), sp.EpsilonInsensitive(0.5, options...), sp.Pinball(0.2, options...),
		sp.Hinge(options...), sp.Logistic(options...), sp.Huber(0.8, options...), sp.Cauchy(0.1, options...),
		sp.GemanMcClure(0.3, options...), sp.Fair(0.5, options...), sp.L2L1(0.5, options...),
	}
}

func TestRealDecodersBeatAGrid(t *testing.T) {
	for _, loss := range realLosses() {
		beatsGrid(t, loss, wideReal, labelSpan)
	}
	for _, loss := range realLosses(sp.Within(-1, 8)) {
		beatsGrid(t, loss, wideReal, fixedGrid[float64](evenlySpaced(-1, 8, 2000)))
	}
}

func TestRealLossValues(t *testing.T) {
	want := []float64{9, 3, 2.5, 2.4, 3, math.Log(1 + math.Exp(2)), 0.8 * 2.6, 0.005 * math.Log(901),
		4.5 / 101, 0.25 * (6 - math.Log(7)), 0.5 * (math.Sqrt(19) - 1)}
	for k, loss := range realLosses() {
		wantNear(t, loss.String(), loss.Of(2, -1), want[k], 1e-12)
	}
	wantNear(t, "log odds", must(sp.Logistic().Decode(sp.Weights{0.99, 0.01}, []float64{1, -1})), math.Log(99), 1e-9)
}

// Beyond its scale a robust loss cannot tell how far an outlier is.
func TestFarOutliersCostNoPrecision(t *testing.T) {
	alpha := sp.Weights{0.3, 0.1, 0.7, -0.1, 0.1, 0.2, 0.13}
	for _, loss := range []sp.Loss[float64, float64]{sp.Absolute(), sp.Huber(0.3), sp.Cauchy(0.3), sp.GemanMcClure(0.3), sp.Fair(0.3), sp.L2L1(0.3)} {
		decode := func(far float64) float64 {
			return must(loss.Decode(alpha, []float64{0.1, 0.2, 0.35, 0.4, -far, -far - 0.25, far}))
		}
		wantNear(t, loss.String(), decode(1e13), decode(1e6), 1e-5)
	}
}

func TestWeightsOfAnySizeDecodeAlike(t *testing.T) {
	ys := []sp.Vector{{1, 0, 0}, {0, 1, 0}, {0, 0.6, 0.8}}
	want := must(sp.Sphere(3).Geodesic().Decode(sp.Weights{2, 1, -0.5}, ys))
	for _, size := range []float64{1e-300, 1e300} {
		got := must(sp.Sphere(3).Geodesic().Decode(sp.Weights{2 * size, size, -0.5 * size}, ys))
		wantNear(t, "distance", floats.Distance(got, want, 2), 0, 1e-6)
	}
	if z, err := sp.Sphere(3).Geodesic().Decode(sp.Weights{0, 0, 0}, ys); err != nil || sp.Sphere(3).Space().Check(z) != nil {
		t.Errorf("with no weight: got %v, %v", z, err)
	}
}

func threeBins(rng *rand.Rand) sp.Histogram {
	masses := []float64{rng.ExpFloat64(), rng.ExpFloat64(), rng.ExpFloat64(), 0}
	masses[min(rng.IntN(8), 3)] = 0
	return must(sp.HistogramOf(masses[:3]...))
}

func triangle(steps int) (grid []sp.Histogram) {
	for i := 0; i <= steps; i++ {
		for j := 0; i+j <= steps; j++ {
			grid = append(grid, must(sp.HistogramOf(float64(i), float64(j), float64(steps-i-j))))
		}
	}
	return grid
}

func TestHistogramDecodersBeatAGrid(t *testing.T) {
	line, uneven := sp.GridGround(1, 3), sp.MatrixGround([][]float64{{0, 1, 3}, {2, 0, 1}, {1.5, 0.5, 0}})
	for _, loss := range []sp.Loss[sp.Histogram, sp.Histogram]{
		sp.Hellinger(3), sp.ChiSquared(3), sp.FisherRao(3), sp.Wasserstein(line), sp.Wasserstein(uneven),
		sp.Sinkhorn(line, 0.5), sp.SharpSinkhorn(line, 0.5), sp.Sinkhorn(uneven, 0.05), sp.SharpSinkhorn(uneven, 0.2),
		sp.Histograms(3).KernelLoss(sp.Gaussian(8)), sp.Hellinger(3).Plus(sp.ChiSquared(3)),
	} {
		beatsGrid(t, loss, threeBins, fixedGrid[sp.Histogram](triangle(30)))
	}
}

func TestHistogramLossValues(t *testing.T) {
	z, y := sp.Histogram{1, 0, 0}, sp.Histogram{0.25, 0, 0.75}
	wantNear(t, "Hellinger", sp.Hellinger(3).Of(z, y), 0.5, 1e-15)
	wantNear(t, "χ²", sp.ChiSquared(3).Of(z, y), 0.45+0.75, 1e-15)
	wantNear(t, "Fisher-Rao", sp.FisherRao(3).Of(z, y), 4*math.Pi*math.Pi/9, 1e-14)
	// From a single bin there is only one plan.
	line := sp.GridGround(1, 3)
	wantNear(t, "Wasserstein", sp.Wasserstein(line).Of(z, y), 3, 1e-15)
	wantNear(t, "sharp", sp.SharpSinkhorn(line, 2).Of(z, y), 3, 1e-9)
	wantNear(t, "Sinkhorn", sp.Sinkhorn(line, 2).Of(z, y), 3+2*(0.25*math.Log(0.25)+0.75*math.Log(0.75)), 1e-9)
	for _, epsilon := range []float64{0, 0.1} {
		wantNear(t, "plan", must(line.Plan(t.Context(), z, y, epsilon)).At(0, 2), 0.75, 1e-9)
	}
}

func circleGrid() (grid []sp.Vector) {
	for _, angle := range evenlySpaced(-math.Pi, math.Pi, 2000) {
		grid = append(grid, sp.OnCircle(angle))
	}
	return grid
}

func onCircle(rng *rand.Rand) sp.Vector { return sp.OnCircle(7 * rng.Float64()) }

func onGlobe(rng *rand.Rand) sp.Vector {
	return must(sp.OnSphere(rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64()))
}

func globeGrid(ys []sp.Vector) (grid []sp.Vector) {
	for k, height := range evenlySpaced(-1, 1, 4000) {
		around, radius := sp.OnCircle(2*math.Pi*math.Phi*float64(k)), math.Sqrt(1-height*height)
		grid = append(grid, sp.Vector{radius * around[0], radius * around[1], height})
	}
	for _, y := range ys {
		grid = append(grid, y, sp.Vector{-y[0], -y[1], -y[2]})
	}
	return grid
}

func TestManifoldDecodersBeatAGrid(t *testing.T) {
	circle, globe := sp.Circle(), sp.Sphere(3)
	for _, loss := range []sp.Loss[sp.Vector, sp.Vector]{circle.Geodesic(), sp.Orientations().Geodesic(), circle.Chordal(),
		circle.Diffusion(0.01), circle.Diffusion(1), circle.Geodesic().Times(circle.Chordal())} {
		beatsGrid(t, loss, onCircle, fixedGrid[sp.Vector](circleGrid()))
	}
	for _, loss := range []sp.Loss[sp.Vector, sp.Vector]{globe.Geodesic(), globe.Chordal(), globe.Diffusion(0.1),
		globe.Chordal().Plus(globe.Diffusion(0.5))} {
		beatsGrid(t, loss, onGlobe, globeGrid)
	}
	wantNear(t, "lines", sp.Orientations().Geodesic().Of(sp.Orientation(0.1), sp.Orientation(math.Pi-0.2)), 0.09, 1e-12)
}

// positiveReals has the metric dx/x, so its means are geometric.
func positiveReals() sp.Manifold {
	return sp.ManifoldFunc("positive reals", 1,
		func(z, v sp.Vector) sp.Vector { return sp.Vector{z[0] * math.Exp(v[0]/z[0])} },
		func(z, y sp.Vector) sp.Vector { return sp.Vector{z[0] * math.Log(y[0]/z[0])} },
	).WithNorm(func(z, v sp.Vector) float64 { return math.Abs(v[0]) / z[0] })
}

func TestOwnManifold(t *testing.T) {
	loss := positiveReals().Geodesic()
	wantNear(t, "distance", loss.Of(sp.Vector{2}, sp.Vector{2 * math.E * math.E}), 4, 1e-12)
	z := must(loss.Decode(sp.Weights{1, 1, -1}, []sp.Vector{{6}, {10}, {3}}))
	wantNear(t, "mean", z[0], 20, 1e-4)
	wantError(t, errorOf(loss.Decode(sp.Weights{1, 1, 1}, []sp.Vector{{6}, {-1}, {3}})), "row 1", "NaN")

	same := func(_, v sp.Vector) sp.Vector { return v }
	halved := func(_, v sp.Vector) sp.Vector { return sp.Vector{v[0] / 2} }
	wantError(t, errorOf(sp.ManifoldFunc("wrong", 1, same, halved).Geodesic().Decode(sp.Weights{1, 1}, []sp.Vector{{1}, {2}})), "does not undo")
}

func TestPositiveDefiniteMeans(t *testing.T) {
	loss := sp.PositiveDefinite(2).Geodesic()
	a, b := sp.Vector{2, 1, 1, 3}, sp.Vector{1, 0, 0, 4}
	// The weights 2 and −1 reflect B in A, which gives A·B⁻¹·A.
	z := must(loss.Decode(sp.Weights{2, -1}, []sp.Vector{a, b}))
	wantNear(t, "error", floats.Distance(z, sp.Vector{4.25, 2.75, 2.75, 3.25}, 2), 0, 1e-5)
	wantNear(t, "distance", loss.Of(sp.Vector{1, 0, 0, 1}, b), math.Pow(math.Log(4), 2), 1e-12)

	rng := rand.New(rand.NewPCG(1, 1))
	random := func() sp.Vector {
		p, q, r := math.Exp(rng.NormFloat64()), math.Exp(rng.NormFloat64()), math.Tanh(rng.NormFloat64())
		return sp.Vector{p * p, p * q * r, p * q * r, q * q}
	}
	alpha, ys := sp.Weights{1, -0.6, 0.8, -0.4, 0.5}, []sp.Vector{random(), random(), random(), random(), random()}
	objective := func(z sp.Vector) (sum float64) {
		for i, y := range ys {
			sum += alpha[i] * loss.Of(z, y)
		}
		return sum
	}
	least := objective(must(loss.Decode(alpha, ys)))
	for range 2000 {
		if rival := random(); objective(rival) < least {
			t.Fatalf("%v beats the decoder", rival)
		}
	}
	if z, err := loss.Decode(sp.Weights{1, -2}, []sp.Vector{a, b}); !errors.Is(err, sp.ErrNotConverged) || !slices.Equal(z, a) {
		t.Errorf("with no minimum: got %v, %v", z, err)
	}
}

func inPlane(rng *rand.Rand) sp.Vector { return sp.Vector{rng.NormFloat64(), rng.NormFloat64()} }

func boxGrid(ys []sp.Vector) (grid []sp.Vector) {
	var sides [2][]float64
	for j := range sides {
		for _, y := range ys {
			sides[j] = append(sides[j], y[j])
		}
		sides[j] = evenlySpaced(slices.Min(sides[j]), slices.Max(sides[j]), 40)
	}
	for _, x := range sides[0] {
		for _, y := range sides[1] {
			grid = append(grid, sp.Vector{x, y})
		}
	}
	return grid
}

func TestVectorDecodersBeatAGrid(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	var outputs []sp.Vector
	for i := range 100 {
		outputs = append(outputs, sp.Vector{rng.NormFloat64()/2 + float64(2*(i%2)-1), rng.NormFloat64()})
	}
	for _, loss := range []sp.Loss[sp.Vector, sp.Vector]{
		sp.SquaredEuclidean(2), sp.Vectors(2).KernelLoss(sp.Gaussian(2)), sp.Vectors(2).KernelLoss(sp.Polynomial(3, 0.3, 1)),
		must(sp.FisherEmbedding(t.Context(), outputs, 2, 0)),
	} {
		beatsGrid(t, loss, inPlane, boxGrid)
	}
}

func TestKernelLossOnFiniteOutputs(t *testing.T) {
	loss := sp.Subsets(3).KernelLoss(sp.Gaussian(0.5))
	wantNear(t, "value", loss.Of(sp.Set{true, true, false}, sp.Set{false, true, true}), 1-math.Exp(-1), 1e-15)
	must(loss.Check(t.Context()))
	ys := []sp.Vector{{0, 0}, {1, 0}, {1.1, 0}}
	if z := must(sp.Vectors(2).KernelLoss(sp.Gaussian(1)).OverCandidates(ys...).Decode(sp.Weights{1, 1, 1}, ys)); !slices.Equal(z, ys[1]) {
		t.Errorf("got %v, want %v", z, ys[1])
	}
}

func TestClosure(t *testing.T) {
	grow := func(v float64) float64 { return 1 + v*v }
	for _, loss := range []sp.Loss[float64, float64]{
		sp.Cauchy(0.5).Times(sp.Absolute()), sp.Huber(1).Plus(sp.Pinball(0.3)),
		sp.Absolute().Reweight("by label", nil, grow), sp.Absolute().Reweight("by both", grow, grow),
		sp.Huber(1).Reparametrize("undone", math.Asinh, math.Sinh, math.Asinh), sp.Huber(1).Reparametrize("searched", math.Asinh, nil, math.Asinh),
	} {
		beatsGrid(t, loss, wideReal, labelSpan)
	}
	wantNear(t, "product", sp.Squared().Times(sp.Absolute()).Of(1, 3), 8, 0)
	wantNear(t, "reweighted", sp.Absolute().Reweight("w", grow, math.Sqrt).Of(1, 4), 12, 0)

	logError := sp.Squared().Reparametrize("log error", math.Log, math.Exp, math.Log)
	wantNear(t, "geometric mean", must(logError.Decode(sp.Weights{1, 1}, []float64{2, 8})), 4, 1e-12)
	wantError(t, errorOf(logError.Decode(sp.Weights{1, 1}, []float64{2, -8})), "row 1", "-8")
	wantError(t, errorOf(sp.Squared().Reparametrize("bad", math.Log, math.Sqrt, math.Log).Decode(sp.Weights{1}, []float64{9})), "inverse is wrong")

	size := func(s sp.Set) float64 { return float64(s.Size()) - 1.5 }
	flip := func(s sp.Set) sp.Set { return sp.Set{!s[1], s[2], s[0]} }
	unflip := func(s sp.Set) sp.Set { return sp.Set{s[2], !s[0], s[1]} }
	for _, loss := range []sp.Loss[sp.Set, sp.Set]{
		sp.Hamming(3).Times(sp.FScore(3)), sp.FScore(3).Reweight("label", nil, size), sp.FScore(3).Reweight("both", size, size),
		sp.FScore(3).Reparametrize("undone", flip, unflip, flip), sp.FScore(3).Reparametrize("searched", flip, nil, nil),
	} {
		if _, err := loss.Check(t.Context()); err != nil || !loss.Exact() {
			t.Errorf("%v: error %v, exact %v", loss, err, loss.Exact())
		}
	}
}

func TestExactContinuousDecodersPassCheck(t *testing.T) {
	check := func(s sp.Summary, err error) {
		t.Helper()
		if err != nil {
			t.Error(err)
		}
	}
	ctx := t.Context()
	for _, loss := range slices.Concat(realLosses(), realLosses(sp.Within(0, 9))) {
		check(loss.Check(ctx))
	}
	check(sp.Hellinger(5).Check(ctx))
	check(sp.Wasserstein(sp.GridGround(1, 7)).Check(ctx))
	for _, loss := range []sp.Loss[sp.Vector, sp.Vector]{sp.SquaredEuclidean(3), sp.Circle().Geodesic(), sp.Circle().Diffusion(0.1),
		sp.Sphere(4).Chordal(), sp.Multitask(sp.Huber(1), sp.Vectors(2))} {
		check(loss.Check(ctx))
	}
	check(sp.PairwiseComparisons(5).Check(ctx))
}

func TestOutputsOffTheirSpaceNameTheRow(t *testing.T) {
	alpha := sp.Weights{1, 1}
	histogram := func(h ...float64) error { return errorOf(sp.Hellinger(2).Decode(alpha, []sp.Histogram{{1, 0}, h})) }
	wantError(t, histogram(0.5, 0.4), "row 1", "sums to 0.9")
	wantError(t, histogram(1.5, -0.5), "row 1", "bin 1 is -0.5")
	wantError(t, histogram(1, 0, 0), "row 1", "3 bins", "on 2")
	wantError(t, errorOf(sp.Cauchy(1).Decode(alpha, []float64{0, math.NaN()})), "row 1", "NaN")
	wantError(t, errorOf(sp.Circle().Geodesic().Decode(alpha, []sp.Vector{{1, 0}, {3, 4}})), "row 1", "length 5")
	matrix := func(m ...float64) error {
		return errorOf(sp.PositiveDefinite(2).Geodesic().Decode(alpha, []sp.Vector{{1, 0, 0, 1}, m}))
	}
	wantError(t, matrix(1, 2, 2, 1), "row 1", "not positive definite")
	wantError(t, matrix(1, 0.5, 0, 1), "row 1", "not symmetric")
}

func TestBadContinuousSettings(t *testing.T) {
	line := sp.GridGround(1, 4)
	for want, err := range map[string]error{
		"scale is 0":       sp.Cauchy(0).Err(),
		"τ is 1":           sp.Pinball(1).Err(),
		"is empty":         sp.Squared(sp.Within(2, 1)).Err(),
		"bins is -1":       sp.ChiSquared(-1).Err(),
		"ε is 0":           sp.Sinkhorn(line, 0).Err(),
		"Wasserstein is":   sp.Sinkhorn(line, 1e-9).Err(),
		"ground is empty":  sp.Wasserstein(sp.Ground{}).Err(),
		"row 1 has 1":      sp.Sinkhorn(sp.MatrixGround([][]float64{{0, 1}, {1}}), 1).Err(),
		"Starts is 0":      sp.FisherRao(3, sp.Starts(0)).Err(),
		"of 3 columns":     sp.Hellinger(4).WithImageWidth(3).Err(),
		"not 1":            sp.Sphere(1).Diffusion(1).Err(),
		"t is 0":           sp.Circle().Diffusion(0).Err(),
		"and spheres":      sp.PositiveDefinite(2).Chordal().Err(),
		"manifold is":      sp.Manifold{}.Geodesic().Err(),
		"have coordinates": sp.Classes(3).KernelLoss(sp.Linear()).Err(),
		"no mass":          errorOf(sp.HistogramOf(0, 0)),
		"no direction":     errorOf(sp.OnSphere(0, 0)),
		"even height":      errorOf(sp.LowerHalves(sp.Iris())),
	} {
		wantError(t, err, want)
	}
}

func TestDecodersSayWhenTheyStopEarly(t *testing.T) {
	data := must(sp.SyntheticHistograms(12, 6, 0.1, 1))
	for _, loss := range []sp.Loss[sp.Histogram, sp.Histogram]{sp.ChiSquared(6, sp.MaxIterations(1)),
		sp.FisherRao(6, sp.MaxIterations(1)), sp.SharpSinkhorn(sp.GridGround(1, 6), 1, sp.MaxIterations(1))} {
		model := must(loss.QS(sp.Ridge(sp.Gaussian(1), 1e-2)).Fit(t.Context(), data))
		zs, err := model.PredictAll(t.Context(), data.X)
		if !errors.Is(err, sp.ErrNotConverged) || loss.Predictions().Check(zs[0]) != nil {
			t.Errorf("%v: got %v, %v", loss, zs[0], err)
		}
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := model.PredictAll(ctx, data.X); !errors.Is(err, context.Canceled) {
			t.Errorf("%v: after an interrupt, got %v", loss, err)
		}
	}
}
