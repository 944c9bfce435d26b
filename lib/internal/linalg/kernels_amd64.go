package linalg

import "golang.org/x/sys/cpu"

//go:generate go run -C avogen . -out ../avx2_amd64.s -stubs ../avx2_amd64.go -pkg linalg

// useAssembly is false under GODEBUG=cpu.avx2=off.
var useAssembly = cpu.X86.HasAVX2 && cpu.X86.HasFMA

func multiplyTiles(tiles int, alpha float64, a strip, b []float64, beta float64, c []float64, stride int) {
	if !useAssembly {
		multiplyTilesGo(tiles, alpha, a, b, beta, c, stride)
		return
	}
	checkTiles(tiles, a, b, c, stride)
	if a.colStep == 1 {
		tilesInPlaceAVX2(tiles, a.depth, alpha, &a.data[0], a.rowStep, &b[0], beta, &c[0], stride)
	} else {
		tilesPackedAVX2(tiles, a.depth, alpha, &a.data[0], a.rowStep, &b[0], beta, &c[0], stride)
	}
}

func packPanels(dst []float64, src Matrix, width, panels int) {
	_, _ = dst[panels*width*src.Rows-1], src.Data[(src.Rows-1)*src.Stride+panels*width-1]
	switch {
	case !useAssembly:
		packPanelsGo(dst, src, width, panels)
	case width == tileRows:
		pack6AVX2(&dst[0], &src.Data[0], src.Stride, src.Rows, panels)
	default:
		pack8AVX2(&dst[0], &src.Data[0], src.Stride, src.Rows, panels)
	}
}

func transpose(dst, src Matrix) {
	rows, cols := src.Rows&^7, src.Cols&^3
	if !useAssembly || rows == 0 || cols == 0 {
		transposeGo(dst, src)
		return
	}
	_, _ = src.Data[(rows-1)*src.Stride+cols-1], dst.Data[(cols-1)*dst.Stride+rows-1]
	for i := 0; i < rows; i += 8 {
		transpose8AVX2(&dst.Data[i], dst.Stride, &src.Data[i*src.Stride], src.Stride, cols/4)
	}
	if cols < src.Cols {
		transposeGo(dst.RowSlice(cols, dst.Rows), src.Slice(0, src.Rows, cols, src.Cols))
	}
	if rows < src.Rows {
		transposeGo(dst.Slice(0, cols, rows, dst.Cols), src.Slice(rows, src.Rows, 0, cols))
	}
}

func eliminate(dst, src, coefficients, x []float64, factor float64) {
	if !useAssembly {
		eliminateGo(dst, src, coefficients, x, factor)
		return
	}
	eliminateAVX2((*[stripWidth]float64)(dst), (*[stripWidth]float64)(src), coefficients, x[:len(coefficients)*stripWidth], factor)
}

func addSquares(sums *[stripWidth]float64, x []float64) {
	if useAssembly {
		addSquaresAVX2(sums, x)
	} else {
		addSquaresGo(sums, x)
	}
}

func dot(x, y []float64) float64 {
	if useAssembly {
		return dotAVX2(x, y)
	}
	return dotGo(x, y)
}

func axpy(alpha float64, x, y []float64) {
	if useAssembly {
		axpyAVX2(alpha, x, y)
	} else {
		axpyGo(alpha, x, y)
	}
}

func dot4(dots *[4]float64, a []float64, stride int, x []float64) {
	if useAssembly {
		dot4AVX2(dots, a, stride, x)
	} else {
		dot4Go(dots, a, stride, x)
	}
}

func axpy4(weights *[4]float64, a []float64, stride int, y []float64) {
	if useAssembly {
		axpy4AVX2(weights, a, stride, y)
	} else {
		axpy4Go(weights, a, stride, y)
	}
}

func axpyDot4(w *[4]float64, a []float64, stride int, x, y []float64) {
	if useAssembly {
		axpyDot4AVX2(w, a, stride, x, y)
	} else {
		axpyDot4Go(w, a, stride, x, y)
	}
}

func manhattan4(sums *[4]float64, a []float64, stride int, x []float64) {
	if useAssembly {
		manhattan4AVX2(sums, a, stride, x)
	} else {
		manhattan4Go(sums, a, stride, x)
	}
}

func bounds(x []float64) (lo, hi float64) {
	if useAssembly {
		return boundsAVX2(x)
	}
	return boundsGo(x)
}

// expLanes is the number of values that expAVX2 takes at once.
const expLanes = 16

func exp(x []float64, factor, floor, ceiling float64) {
	if !useAssembly {
		expGo(x, factor, floor, ceiling)
		return
	}
	floor, ceiling = max(floor, -746), min(ceiling, 710) // these already underflow and overflow
	whole := len(x) / expLanes * expLanes
	expAVX2(x[:whole], factor, floor, ceiling)
	if whole < len(x) { // by the same arithmetic, so that no value depends on its position
		var tail [expLanes]float64
		copy(tail[:], x[whole:])
		expAVX2(tail[:], factor, floor, ceiling)
		copy(x[whole:], tail[:])
	}
}

// The assembly stops at an index out of range, and leaves the panic to Go.

func gatherLines(sum *Line, table []Line, index []int32, value []float64) {
	if !useAssembly || gatherLinesAVX2(sum, table, index, value) > 0 {
		gatherLinesGo(sum, table, index, value)
	}
}

func scatterLines(step *Line, table []Line, index []int32, value []float64) {
	done := 0
	if useAssembly {
		done = len(index) - scatterLinesAVX2(step, table, index, value)
	}
	if done < len(index) {
		scatterLinesGo(step, table, index[done:], value[done:])
	}
}

func fastSingles() bool { return useAssembly }

func singleTiles(tiles, depth int, a, b []float32, c []float64, stride int) {
	if !useAssembly {
		singleTilesGo(tiles, depth, a, b, c, stride)
		return
	}
	_, _, _ = a[tileRows*depth-1], b[tiles*singleCols*depth-1], c[(tileRows-1)*stride+tiles*singleCols-1]
	singleTilesAVX2(tiles, depth, &a[0], &b[0], &c[0], stride)
}

func narrow(a, b []float32, depth int, x, center []float64) {
	if !useAssembly || len(x) == 0 {
		narrowGo(a, b, depth, x, center)
		return
	}
	_, _ = a[(len(x)-tileRows)*depth+tileRows-1], b[(len(x)-singleCols)*depth+singleCols-1]
	narrowAVX2(&a[0], &b[0], depth, x, center[:len(x)], singleGrain)
}
