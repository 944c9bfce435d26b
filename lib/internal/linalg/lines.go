package linalg

// LineWidth is the length of a Line.
const LineWidth = 16

// A Line fills one cache line. A table of them is the fastest form for a tall
// matrix that sparse rows multiply, since each non-zero then costs one fetch.
type Line = [LineWidth]float32

// GatherLines sets sum = Σ_k value[k]·table[index[k]].
func GatherLines(sum *Line, table []Line, index []int32, value []float64) {
	mustAgree("lengths", len(index), len(value))
	gatherLines(sum, table, index, value)
}

// ScatterLines adds value[k]·step to table[index[k]], for each k.
func ScatterLines(step *Line, table []Line, index []int32, value []float64) {
	mustAgree("lengths", len(index), len(value))
	scatterLines(step, table, index, value)
}

func gatherLinesGo(sum *Line, table []Line, index []int32, value []float64) {
	for c := 0; c < LineWidth; c += 8 {
		var s0, s1, s2, s3, s4, s5, s6, s7 float32
		for k, j := range index {
			v, r := float32(value[k]), table[j][c:c+8]
			s0, s1, s2, s3 = s0+v*r[0], s1+v*r[1], s2+v*r[2], s3+v*r[3]
			s4, s5, s6, s7 = s4+v*r[4], s5+v*r[5], s6+v*r[6], s7+v*r[7]
		}
		*(*[8]float32)(sum[c:]) = [8]float32{s0, s1, s2, s3, s4, s5, s6, s7}
	}
}

func scatterLinesGo(step *Line, table []Line, index []int32, value []float64) {
	for c := 0; c < LineWidth; c += 4 {
		s0, s1, s2, s3 := step[c], step[c+1], step[c+2], step[c+3]
		if s0 == 0 && s1 == 0 && s2 == 0 && s3 == 0 {
			continue
		}
		for k, j := range index {
			v, r := float32(value[k]), table[j][c:c+4]
			r[0], r[1], r[2], r[3] = r[0]+v*s0, r[1]+v*s1, r[2]+v*s2, r[3]+v*s3
		}
	}
}
