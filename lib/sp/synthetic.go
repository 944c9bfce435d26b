package sp

import "github.com/structpred/structpred/lib/internal/synthetic"

// SyntheticCurve draws n points of y = sin(2πx), for x from −1 to 1, with
// Gaussian noise of the given deviation. The given share of them are outliers,
// uniform from −3 to 9. As for all the synthetic data, the seed fixes the rows
// and not the function, so two seeds give a training and a test set.
func SyntheticCurve(n int, noise, outliers float64, seed uint64) (Data[float64], error) {
	return typedData[float64](synthetic.Curve(n, noise, outliers, seed))
}

// SyntheticHistograms draws n histograms of a bump that moves across the bins
// as x goes from −1 to 1. Gaussian noise is added to x to place each bump.
func SyntheticHistograms(n, bins int, noise float64, seed uint64) (Data[Histogram], error) {
	return typedData[Histogram](synthetic.Histograms(n, bins, noise, seed))
}

// SyntheticCircle draws n points of the Circle at the angle πx + sin(πx), for x
// from −1 to 1, with Gaussian noise on the angle.
func SyntheticCircle(n int, noise float64, seed uint64) (Data[Vector], error) {
	return typedData[Vector](synthetic.Circle(n, noise, seed))
}

// SyntheticSphere draws n points of a spiral on Sphere(3), for x from −1 to 1.
// Gaussian noise is added to each coordinate before the point is scaled back.
func SyntheticSphere(n int, noise float64, seed uint64) (Data[Vector], error) {
	return typedData[Vector](synthetic.Sphere(n, noise, seed))
}

// SyntheticOrientations draws n positions in the square from −1 to 1, each with
// the Orientation of a field like a fingerprint's loop: it has one core and one
// delta. Gaussian noise is added to the angle.
func SyntheticOrientations(n int, noise float64, seed uint64) (Data[Vector], error) {
	return typedData[Vector](synthetic.Orientations(n, noise, seed))
}

// SyntheticTasks draws n rows of two tasks, cos(πx) and sin(πx) for x from −1 to
// 1, which together lie on the Circle. Each value gets Gaussian noise. The given
// share of the rows observe only one task, and have NaN for the other.
func SyntheticTasks(n int, noise, partial float64, seed uint64) (Data[Vector], error) {
	return typedData[Vector](synthetic.Tasks(n, noise, partial, seed))
}

// SyntheticLowRank draws n rows of 20 Gaussian features, with outputs of the
// given size that are a linear map of the given rank, plus Gaussian noise.
// Without the noise, an output's coordinates have a variance of about 1.
func SyntheticLowRank(n, size, rank int, noise float64, seed uint64) (Data[Vector], error) {
	return typedData[Vector](synthetic.LowRank(n, size, rank, noise, seed))
}

// SyntheticRatings draws n users, each with two features of taste, who rate m
// items from 1 to 5. Gaussian noise is added before a rating is rounded, and the
// given share of the ratings are missing, as NaN.
func SyntheticRatings(n, m int, noise, missing float64, seed uint64) (Data[Grades], error) {
	return typedData[Grades](synthetic.Ratings(n, m, noise, missing, seed))
}

// SyntheticSequences returns n seeded sequences of 4 to 10 positions over 2 to 26
// classes, named by letters. Four times in five a class is followed by the next in
// a cycle. A position's part is its class's unit vector plus Gaussian noise, so
// that its neighbours help to read it.
func SyntheticSequences(n, classes int, noise float64, seed uint64) (Data[Sequence], error) {
	return typedData[Sequence](synthetic.Sequences(n, classes, noise, seed))
}

// SyntheticGrids returns n seeded images of side×side pixels, each showing two
// discs, for GridHamming(side, side). A pixel's part is one number: 1 in the
// foreground and −1 outside it, plus Gaussian noise.
func SyntheticGrids(n, side int, noise float64, seed uint64) (Data[Grid], error) {
	return typedData[Grid](synthetic.Grids(n, side, noise, seed))
}

// SyntheticPoses returns n seeded stick figures on side×side pixels, with a side of
// at least 8, for MissedJoints(side, side, data.Y[0].Parents(), radius). A pixel's
// part holds the responses of four detectors, for a body, a head, a hand and a foot,
// plus Gaussian noise. Left and right look alike: only the tree tells them apart.
func SyntheticPoses(n, side int, noise float64, seed uint64) (Data[Pose], error) {
	return typedData[Pose](synthetic.Poses(n, side, noise, seed))
}
