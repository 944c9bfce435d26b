package main

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"sort"
	"strings"
)

type whole interface {
	int | int8 | int16 | int32 | int64 | uint | uint8 | uint16 | uint32 | uint64 | uintptr
}

func conversionsOf[T whole | float32 | float64](x T) {
	fmt.Println(int(x), int8(x), int16(x), int32(x), int64(x), uint(x), uint8(x), uint16(x), uint32(x), uint64(x), float32(x), float64(x))
}

func comparisonsOf[T whole | float32 | float64 | string](x, y T) {
	taken := ""
	for i, holds := range []bool{x < y, x <= y, x == y, x != y, x >= y, x > y} {
		taken += fmt.Sprint(i, holds)
	}
	if x < y {
		taken += "<"
	}
	if x <= y {
		taken += "≤"
	}
	if x == y {
		taken += "="
	}
	if x != y {
		taken += "≠"
	}
	if x >= y {
		taken += "≥"
	}
	if x > y {
		taken += ">"
	}
	fmt.Println(taken)
}

func onIntegers[T whole]() {
	values := []T{0, 1, 7, 100, ^T(0), ^T(0) / 2, ^T(0) << 6}
	for _, x := range values {
		conversionsOf(x)
		for _, y := range values {
			comparisonsOf(x, y)
			fmt.Println(x+y, x-y, x*y, x&y, x|y, x^y, x&^y, -x, ^x)
			attempt(func() { fmt.Println(x/y, x%y) })
			attempt(func() { fmt.Println(x<<y, x>>y) })
		}
		attempt(func() { fmt.Println(values[x]) })
		attempt(func() { fmt.Println("text"[x], [2]int{3, 4}[x]) })
	}
}

func onFloats[T float32 | float64]() {
	values := []T{0, 0.1, 2.5, T(math.Copysign(0, -1)), T(math.Inf(1)), T(math.NaN())}
	conversionsOf(values[2])
	for _, x := range values {
		for _, y := range values {
			comparisonsOf(x, y)
			fmt.Println(x+y, x-y, x*y, x/y, -x, math.Sqrt(float64(x)), math.Abs(float64(-y)))
		}
	}
}

func onMaps[K comparable, V int | float64 | string | int8](key, other K, v V) {
	m := map[K]V{}
	m[key] += v
	m[key] += m[key]
	_, has := m[other]
	fmt.Println(m[key], m[other], has, len(m))
	attempt(func() { map[K]V(nil)[key] += v })
}

// Each copies in another way, with pointers that only the copy keeps alive.
type (
	few struct {
		b     byte
		s     string
		p     *int
		e     error
		empty struct{}
	}
	many [20]*string
)

func copiesOf[T any](build func(int) T, show func(T) string) {
	var all []T
	for i := range 5 {
		all = append(all, build(i), build(-i))
		all[0], all[len(all)-1] = all[len(all)-1], all[0]
		all[1] = all[i]
	}
	runtime.GC()
	for _, v := range all {
		fmt.Print(show(v), " ")
	}
	fmt.Println(cap(all) >= len(all))
}

type walker interface {
	walk(depth int, s string) string
}

type wideWalker struct {
	name string
	a, b int8
}

type pointerWalker struct{ next walker }

func (w wideWalker) walk(depth int, s string) string { return fmt.Sprint(w, depth, s) }
func (w *pointerWalker) walk(depth int, s string) string {
	if w == nil {
		return s
	}
	return w.next.walk(depth+1, s+"p") + w.next.walk(depth+2, "")
}

// bySize has methods of each kind that compiled code has a quick way into.
type bySize []string

func (b bySize) Len() int           { return len(b) }
func (b bySize) Less(i, j int) bool { return len(b[i]) < len(b[j]) }
func (b *bySize) Swap(i, j int)     { (*b)[i], (*b)[j] = (*b)[j], (*b)[i] }

type tooLong struct{ *bySize }

func (t *tooLong) Len() (n int) {
	defer func() { n++ }()
	return t.bySize.Len()
}

// reenter is called by itself directly, through a defer and through compiled code, with frames of each kind idle.
func reenter(n int) (total int) {
	if n == 0 {
		return 1
	}
	own := n * 1000
	total = reenter(n - 1)
	func() {
		defer func() { total += reenter(n - 1); recover() }()
		total += sort.Search(3, func(i int) bool { return reenter(n-1)%3 == i })
		_ = sort.Search(3, func(i int) bool { return []bool{}[reenter(n-1)] })
	}()
	return total + own
}

func fastpath() {
	for _, f := range []func(){
		onIntegers[int], onIntegers[int8], onIntegers[int16], onIntegers[int32], onIntegers[uint], onIntegers[uint8],
		onIntegers[uint16], onIntegers[uint32], onIntegers[uintptr], onFloats[float32], onFloats[float64],
	} {
		f()
	}
	comparisonsOf("a", "b")
	z, w := complex(1, 2), complex64(complex(0.5, -1))
	fmt.Println(z+z, z-1, z*z, z/2, -z, z == z, w*w, complex128(w), complex64(z) != w)

	onMaps("a", "b", 2)
	onMaps(1, 2, 0.5)
	onMaps([2]int{1}, [2]int{}, "s")
	onMaps[any](1, 1.0, int8(100))
	attempt(func() { _ = map[any]int{}[[]int{}] })

	copiesOf(func(i int) few { return few{b: byte(i), s: fmt.Sprint(i), p: &i, e: errors.New("e")} }, func(v few) string { return fmt.Sprint(v.b, v.s, *v.p, v.e) })
	copiesOf(func(i int) many { return many{19: new(fmt.Sprint(i))} }, func(v many) string { return *v[19] })
	copiesOf(func(i int) [3]int16 { return [3]int16{2: int16(i)} }, func(v [3]int16) string { return fmt.Sprint(v) })
	copiesOf(func(int) struct{} { return struct{}{} }, func(struct{}) string { return "-" })
	s := []*int{new(1), new(2), new(3)}
	*(*[2]*int)(s[1:]) = *(*[2]*int)(s)
	fmt.Println(*s[0], *s[1], *s[2])

	for _, w := range []walker{wideWalker{"w", 1, 2}, &pointerWalker{&pointerWalker{&wideWalker{"v", 3, 4}}}, (*pointerWalker)(nil), (*wideWalker)(nil)} {
		attempt(func() { fmt.Println(w.walk(1, "s")) })
	}
	var sums []func(int) int
	for k := range 3 {
		sums = append(sums, func(n int) int { return n + k }, func(n int) int { return sums[0](n) * k })
	}
	for i := range 2 * len(sums) {
		fmt.Print(sums[i/2](10), strings.Map(func(r rune) rune { return r + rune(i) }, "aé"), " ")
	}
	fmt.Println(reenter(3))
	for i, r := range "a\xffé世" {
		fmt.Print(i, r, " ")
	}
	words := bySize{"ccc", "a", "bb", ""}
	sort.Stable(&words)
	fmt.Println(words)
	attempt(func() { sort.Sort(&tooLong{&words}) })
	attempt(func() { sort.Sort((*bySize)(nil)) })
	numbers := []int16{1, 2, 3, 4}
	numbers = append(append(append(numbers[:1], numbers[2:]...), numbers...), numbers[:0]...)
	fmt.Println(copy(numbers[1:], numbers), copy(numbers[:0], numbers), numbers, append([]int(nil), []int{}...) == nil)
	var missing *few
	attempt(func() { _ = &missing.s })
	attempt(func() { missing.empty = struct{}{} })
	attempt(func() { _ = &*missing })
}
