package main

import (
	"fmt"
	"sync/atomic"
	"unique"
)

type restatedKey struct {
	name string
	n    int
}

func restated() {
	var p atomic.Pointer[restatedKey]
	a, b := &restatedKey{"a", 1}, &restatedKey{"b", 2}
	fmt.Println(p.Load() == nil, p.CompareAndSwap(a, b), p.CompareAndSwap(nil, a), p.Swap(b), p.Load())
	holder := struct{ current atomic.Pointer[[]int] }{}
	store := holder.current.Store
	store(&[]int{1})
	var loader interface{ Load() *[]int } = &holder.current
	fmt.Printf("%v %T\n", *loader.Load(), &p)

	x, y, z := unique.Make(*a), unique.Make(restatedKey{"a", 1}), unique.Make(*b)
	fmt.Println(x == y, x == z, z.Value(), map[unique.Handle[restatedKey]]int{x: 3}[y])
	fmt.Println(unique.Make(7).Value(), unique.Make[any](7).Value(), unique.Make[any](nil).Value(), unique.Make("s") == unique.Make("s"))
}
