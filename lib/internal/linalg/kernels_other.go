//go:build !amd64

package linalg

func packPanels(dst []float64, src Matrix, width, panels int) { packPanelsGo(dst, src, width, panels) }
func transpose(dst, src Matrix)                               { transposeGo(dst, src) }
func addSquares(sums *[stripWidth]float64, x []float64)       { addSquaresGo(sums, x) }
func dot(x, y []float64) float64                              { return dotGo(x, y) }
func axpy(alpha float64, x, y []float64)                      { axpyGo(alpha, x, y) }
func bounds(x []float64) (lo, hi float64)                     { return boundsGo(x) }
func exp(x []float64, factor, floor, ceiling float64)         { expGo(x, factor, floor, ceiling) }

func dot4(dots *[4]float64, a []float64, stride int, x []float64) { dot4Go(dots, a, stride, x) }

func axpy4(weights *[4]float64, a []float64, stride int, y []float64) { axpy4Go(weights, a, stride, y) }

func axpyDot4(w *[4]float64, a []float64, stride int, x, y []float64) { axpyDot4Go(w, a, stride, x, y) }

func manhattan4(sums *[4]float64, a []float64, stride int, x []float64) {
	manhattan4Go(sums, a, stride, x)
}

func gatherLines(sum *Line, table []Line, index []int32, value []float64) {
	gatherLinesGo(sum, table, index, value)
}

func scatterLines(step *Line, table []Line, index []int32, value []float64) {
	scatterLinesGo(step, table, index, value)
}

func fastSingles() bool { return false }

func singleTiles(tiles, depth int, a, b []float32, c []float64, stride int) {
	singleTilesGo(tiles, depth, a, b, c, stride)
}

func narrow(a, b []float32, depth int, x, center []float64) { narrowGo(a, b, depth, x, center) }
