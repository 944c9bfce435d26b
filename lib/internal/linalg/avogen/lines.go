package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// eachLine calls body with the address of each indexed line of the table, and
// its value in every lane. It stops at an index out of range, and returns how
// many it did not reach.
func eachLine(body func(line reg.Register, value reg.VecVirtual), after func()) {
	table, size, index, value, n := base("table"), length("table"), base("index"), base("value"), length("index")
	loop("one", n, 1, func() {
		line, v := build.GP64(), build.YMM()
		build.MOVLQSX(at(index, 0), line)
		build.CMPQ(line, size)
		build.JAE(operand.LabelRef("one_end"))
		build.SHLQ(operand.U8(6), line)
		build.ADDQ(table, line)
		build.VMOVSD(at(value, 0), v.AsX())
		build.VCVTSD2SS(v.AsX(), v.AsX(), v.AsX())
		build.VBROADCASTSS(v.AsX(), v)
		body(line, v)
		build.ADDQ(operand.I32(4), index)
		advance(1, value)
	})
	after()
	build.Store(n, build.ReturnIndex(0))
	finish()
}

func gatherLines() {
	function("gatherLinesAVX2", "func(sum *[16]float32, table [][16]float32, index []int32, value []float64) int")
	sums := zeros(2)
	eachLine(func(line reg.Register, value reg.VecVirtual) {
		for half, sum := range sums {
			build.VFMADD231PS(at(line, 4*half), value, sum)
		}
	}, func() {
		out := word("sum")
		for half, sum := range sums {
			build.VMOVUPS(sum, at(out, 4*half))
		}
	})
}

func scatterLines() {
	function("scatterLinesAVX2", "func(step *[16]float32, table [][16]float32, index []int32, value []float64) int")
	from := word("step")
	steps := []reg.VecVirtual{load(at(from, 0)), load(at(from, 4))}
	eachLine(func(line reg.Register, value reg.VecVirtual) {
		for half, step := range steps {
			sum := load(at(line, 4*half))
			build.VFMADD231PS(step, value, sum)
			build.VMOVUPS(sum, at(line, 4*half))
		}
	}, func() {})
}
