package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// singleTiles is the 6×16 micro-kernel, which sums in float32 and adds each sum to a float64.
func singleTiles() {
	function("singleTilesAVX2", "func(tiles, depth int, a, b *float32, c *float64, stride int)")
	count, b := word("tiles"), word("b")
	c := newRows(word("c"), bytes("stride"), 6)
	loop("tile", count, 1, func() {
		sums, a, depth := zeros(12), word("a"), word("depth")
		for i := range 6 {
			build.PREFETCHT0(c.at(i, 0))
			build.PREFETCHT0(c.at(i, 8))
		}
		steps := func(n int) func() {
			return func() {
				for k := range n {
					left, right := load(at(b, 8*k)), load(at(b, 8*k+4))
					for i := range 6 {
						v := build.YMM()
						build.VBROADCASTSS(operand.Mem{Base: a, Disp: 4 * (6*k + i)}, v)
						build.VFMADD231PS(left, v, sums[2*i])
						build.VFMADD231PS(right, v, sums[2*i+1])
					}
				}
				advance(8*n, b)
				advance(3*n, a)
			}
		}
		loop("four", depth, 4, steps(4))
		loop("one", depth, 1, steps(1))
		for i, sum := range sums {
			high := build.XMM()
			build.VEXTRACTF128(operand.U8(1), sum, high)
			for j, half := range []reg.Register{sum.AsX(), high} {
				wide, out := build.YMM(), c.at(i/2, i%2*8+4*j)
				build.VCVTPS2PD(half, wide)
				build.VADDPD(out, wide, wide)
				build.VMOVUPD(wide, out)
			}
		}
		advance(16, c.pointers...)
	})
	finish()
}

// narrow converts runs of 48 values, and stores each in eight panels of 6 and in three of 16.
func narrow() {
	function("narrowAVX2", "func(a, b *float32, depth int, x, center []float64, grain float64)")
	a, b, x, center, grain := word("a"), word("b"), base("x"), base("center"), broadcast(address("grain"))
	stepA, stepB := build.GP64(), build.GP64()
	build.IMUL3Q(operand.U32(4*6), word("depth"), stepA)
	build.IMUL3Q(operand.U32(4*16), word("depth"), stepB)
	loop("run", length("x"), 48, func() {
		for j := 0; j < 48; j += 4 {
			v, four := load(at(x, j)), build.XMM()
			build.VSUBPD(at(center, j), v, v)
			build.VADDPD(grain, v, v)
			build.VSUBPD(grain, v, v)
			build.VCVTPD2PSY(v, four)
			build.VMOVUPS(four, at(b, j%16/2))
			if j%16 == 12 {
				build.ADDQ(stepB, b)
			}
			for pair, store := range []func(...operand.Op){build.VMOVLPS, build.VMOVHPS} {
				place := (j/2 + pair) % 3
				if store(four, at(a, place)); place == 2 {
					build.ADDQ(stepA, a)
				}
			}
		}
		advance(48, x, center)
	})
	finish()
}
