package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// total adds the four lanes of v into its first.
func total(v reg.VecVirtual) {
	high := build.XMM()
	build.VEXTRACTF128(operand.U8(1), v, high)
	build.VADDPD(high, v.AsX(), v.AsX())
	build.VHADDPD(v.AsX(), v.AsX(), v.AsX())
}

func scalar(from operand.Mem) reg.VecVirtual {
	v := build.XMM()
	build.VMOVSD(from, v)
	return v
}

func dot() {
	function("dotAVX2", "func(x, y []float64) float64")
	x, y, n, sums := base("x"), base("y"), length("x"), zeros(4)
	vectors := func(count int) func() {
		return func() {
			for j := range count {
				build.VFMADD231PD(at(y, 4*j), load(at(x, 4*j)), sums[j])
			}
			advance(4*count, x, y)
		}
	}
	loop("sixteen", n, 16, vectors(4))
	loop("four", n, 4, vectors(1))
	build.VADDPD(sums[1], sums[0], sums[0])
	build.VADDPD(sums[3], sums[2], sums[2])
	build.VADDPD(sums[2], sums[0], sums[0])
	total(sums[0])
	loop("one", n, 1, func() {
		build.VFMADD231SD(at(y, 0), scalar(at(x, 0)), sums[0].AsX())
		advance(1, x, y)
	})
	build.VZEROUPPER()
	build.Store(sums[0].AsX(), build.ReturnIndex(0))
	build.RET()
}

func axpy() {
	function("axpyAVX2", "func(alpha float64, x, y []float64)")
	addRows([]reg.VecVirtual{broadcast(address("alpha"))}, rows{pointers: []reg.Register{base("x")}})
}

func axpy4() {
	function("axpy4AVX2", "func(weights *[4]float64, a []float64, stride int, y []float64)")
	var weights []reg.VecVirtual
	from := word("weights")
	for i := range 4 {
		weights = append(weights, broadcast(at(from, i)))
	}
	addRows(weights, newRows(base("a"), bytes("stride"), 4))
}

// addRows adds the weighted rows of a to the parameter y.
func addRows(weights []reg.VecVirtual, a rows) {
	y, n := base("y"), length("y")
	vectors := func(count int) func() {
		return func() {
			for j := range count {
				sum := load(at(y, 4*j))
				for i, w := range weights {
					build.VFMADD231PD(a.at(i, 4*j), w, sum)
				}
				build.VMOVUPD(sum, at(y, 4*j))
			}
			advance(4*count, append(a.pointers, y)...)
		}
	}
	loop("sixteen", n, 16, vectors(4))
	loop("four", n, 4, vectors(1))
	loop("one", n, 1, func() {
		sum := scalar(at(y, 0))
		for i, w := range weights {
			build.VFMADD231SD(a.at(i, 0), w.AsX(), sum)
		}
		build.VMOVSD(sum, at(y, 0))
		advance(1, append(a.pointers, y)...)
	})
	finish()
}

// reduce4 sums, for each of four rows, its products with x or its absolute
// differences from x.
func reduce4(name string, manhattan bool) {
	function(name, "func(sums *[4]float64, a []float64, stride int, x []float64)")
	a, x, n, sums := newRows(base("a"), bytes("stride"), 4), base("x"), length("x"), zeros(8)
	unsigned := build.YMM()
	if manhattan {
		unsigned = load(lanes("unsigned", operand.U64(1<<63-1)))
	}
	vectors := func(count int) func() {
		return func() {
			for j := range count {
				v := load(at(x, 4*j))
				for i, sum := range sums[4*j : 4*j+4] {
					if !manhattan {
						build.VFMADD231PD(a.at(i, 4*j), v, sum)
						continue
					}
					d := build.YMM()
					build.VSUBPD(a.at(i, 4*j), v, d)
					build.VANDPD(unsigned, d, d)
					build.VADDPD(d, sum, sum)
				}
			}
			advance(4*count, append(a.pointers, x)...)
		}
	}
	loop("eight", n, 8, vectors(2))
	loop("four", n, 4, vectors(1))
	for i := range 4 {
		build.VADDPD(sums[4+i], sums[i], sums[i])
		total(sums[i])
	}
	loop("one", n, 1, func() {
		v := scalar(at(x, 0))
		for i, sum := range sums[:4] {
			if !manhattan {
				build.VFMADD231SD(a.at(i, 0), v, sum.AsX())
				continue
			}
			d := build.XMM()
			build.VSUBSD(a.at(i, 0), v, d)
			build.VANDPD(unsigned.AsX(), d, d)
			build.VADDSD(d, sum.AsX(), sum.AsX())
		}
		advance(1, append(a.pointers, x)...)
	})
	out := word("sums")
	for i, sum := range sums[:4] {
		build.VMOVSD(sum.AsX(), at(out, i))
	}
	finish()
}

// axpyDot4 does the arithmetic of axpy4 and of dot4 in one loop.
func axpyDot4() {
	function("axpyDot4AVX2", "func(w *[4]float64, a []float64, stride int, x, y []float64)")
	w, a, x, y, n, sums := word("w"), newRows(base("a"), bytes("stride"), 8), base("x"), base("y"), length("x"), zeros(8)
	var weights []reg.VecVirtual
	for i := range 4 {
		weights = append(weights, broadcast(at(w, i)))
	}
	vectors := func(count int) func() {
		return func() {
			for j := range count {
				v, out := load(at(x, 4*j)), load(at(y, 4*j))
				for i, weight := range weights {
					build.VFMADD231PD(a.at(4+i, 4*j), v, sums[4*j+i])
					build.VFMADD231PD(a.at(i, 4*j), weight, out)
				}
				build.VMOVUPD(out, at(y, 4*j))
			}
			advance(4*count, append(a.pointers, x, y)...)
		}
	}
	loop("eight", n, 8, vectors(2))
	loop("four", n, 4, vectors(1))
	for i := range 4 {
		build.VADDPD(sums[4+i], sums[i], sums[i])
		total(sums[i])
	}
	loop("one", n, 1, func() {
		v, out := scalar(at(x, 0)), scalar(at(y, 0))
		for i, weight := range weights {
			build.VFMADD231SD(a.at(4+i, 0), v, sums[i].AsX())
			build.VFMADD231SD(a.at(i, 0), weight.AsX(), out)
		}
		build.VMOVSD(out, at(y, 0))
		advance(1, append(a.pointers, x, y)...)
	})
	for i, sum := range sums[:4] {
		build.VMOVSD(sum.AsX(), at(w, i))
	}
	finish()
}

func bounds() {
	function("boundsAVX2", "func(x []float64) (lo, hi float64)")
	x, n := base("x"), length("x")
	var lo, hi [2]reg.VecVirtual
	for j := range 2 {
		lo[j], hi[j] = broadcast(at(x, 0)), broadcast(at(x, 0))
	}
	widen := func(j int, least, most reg.VecVirtual) {
		build.VMINPD(least, lo[j], lo[j])
		build.VMAXPD(most, hi[j], hi[j])
	}
	loop("eight", n, 8, func() {
		for j := range 2 {
			v := load(at(x, 4*j))
			widen(j, v, v)
		}
		advance(8, x)
	})
	loop("one", n, 1, func() {
		v := broadcast(at(x, 0))
		widen(0, v, v)
		advance(1, x)
	})
	widen(0, lo[1], hi[1])
	for _, lanes := range []operand.U8{0b01_00_11_10, 0b10_11_00_01} { // the halves swapped, then the neighbours
		build.VPERMPD(lanes, lo[0], lo[1])
		build.VPERMPD(lanes, hi[0], hi[1])
		widen(0, lo[1], hi[1])
	}
	build.VZEROUPPER()
	build.Store(lo[0].AsX(), build.Return("lo"))
	build.Store(hi[0].AsX(), build.Return("hi"))
	build.RET()
}
