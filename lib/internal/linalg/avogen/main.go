// Avogen writes linalg's AVX2 and FMA kernels; run it with go generate. It is a
// module of its own so that users do not depend on avo. What each kernel
// computes is defined by its twin in kernels_portable.go.
package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func main() {
	tiles("tilesInPlaceAVX2", false)
	tiles("tilesPackedAVX2", true)
	pack("pack6AVX2", 6)
	pack("pack8AVX2", 8)
	transpose()
	eliminate()
	addSquares()
	dot()
	axpy()
	reduce4("dot4AVX2", false)
	reduce4("manhattan4AVX2", true)
	axpy4()
	axpyDot4()
	bounds()
	exp()
	gatherLines()
	scatterLines()
	singleTiles()
	narrow()
	build.Generate()
}

func function(name, signature string) {
	build.TEXT(name, build.NOSPLIT, signature)
	build.Pragma("noescape")
}

func finish() {
	build.VZEROUPPER()
	build.RET()
}

func word(param string) reg.Register { return build.Load(build.Param(param), build.GP64()) }

func base(slice string) reg.Register { return build.Load(build.Param(slice).Base(), build.GP64()) }

func length(slice string) reg.Register { return build.Load(build.Param(slice).Len(), build.GP64()) }

// bytes loads a count of float64 values as a count of bytes.
func bytes(param string) reg.Register {
	r := word(param)
	build.SHLQ(operand.U8(3), r)
	return r
}

// address locates a parameter on the stack.
func address(param string) operand.Mem {
	b, err := build.Param(param).Resolve()
	if err != nil {
		panic(err)
	}
	return b.Addr
}

func broadcast(from operand.Mem) reg.VecVirtual {
	v := build.YMM()
	build.VBROADCASTSD(from, v)
	return v
}

func load(from operand.Mem) reg.VecVirtual {
	v := build.YMM()
	build.VMOVUPD(from, v)
	return v
}

func zeros(n int) []reg.VecVirtual {
	vs := make([]reg.VecVirtual, n)
	for i := range vs {
		vs[i] = build.YMM()
		build.VXORPD(vs[i], vs[i], vs[i])
	}
	return vs
}

func clone(r reg.Register) reg.Register {
	c := build.GP64()
	build.MOVQ(r, c)
	return c
}

// at addresses the float64 at index i from p.
func at(p reg.Register, i int) operand.Mem { return operand.Mem{Base: p, Disp: 8 * i} }

// advance moves pointers on by n values.
func advance(n int, pointers ...reg.Register) {
	for _, p := range pointers {
		build.ADDQ(operand.I32(8*n), p)
	}
}

// rows addresses consecutive rows from one pointer for every three.
type rows struct {
	pointers []reg.Register
	stride   reg.Register
}

func newRows(first, stride reg.Register, count int) rows {
	r := rows{[]reg.Register{clone(first)}, stride}
	for i := 3; i < count; i += 3 {
		next := build.GP64()
		build.LEAQ(r.at(i-1, 0), next)
		build.ADDQ(stride, next)
		r.pointers = append(r.pointers, next)
	}
	return r
}

func (r rows) at(i, j int) operand.Mem {
	m := at(r.pointers[i/3], j)
	if i%3 > 0 {
		m.Index, m.Scale = r.stride, uint8(i%3)
	}
	return m
}

// loop runs body, and takes step from count, while count is at least step.
func loop(name string, count reg.Register, step int, body func()) {
	build.CMPQ(count, operand.I32(step))
	build.JL(operand.LabelRef(name + "_end"))
	build.Label(name)
	body()
	build.SUBQ(operand.I32(step), count)
	build.CMPQ(count, operand.I32(step))
	build.JGE(operand.LabelRef(name))
	build.Label(name + "_end")
}
