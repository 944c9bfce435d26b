package abi

import (
	"reflect"
	"unsafe"
)

// Compiled types whose descriptors are known: one for each kind that has a body of its own.
type (
	probeInt       int
	probeArray     [3]string
	probeChan      <-chan string
	probeFunc      func(int8) string
	probeInterface interface{ Len() int }
	probeMap       map[int8]string
	probePointer   *string
	probeSlice     []string
	probeStruct    struct{ a, b int32 }
)

func (probeInt) Len() int      { return 0 }
func (probeArray) Len() int    { return 0 }
func (probeChan) Len() int     { return 0 }
func (probeFunc) Len() int     { return 0 }
func (probeMap) Len() int      { return 0 }
func (probeSlice) Len() int    { return 0 }
func (p probeStruct) Len() int { return int(p.a + p.b) }

var probes = []reflect.Type{
	reflect.TypeFor[probeInt](), reflect.TypeFor[probeArray](), reflect.TypeFor[probeChan](),
	reflect.TypeFor[probeFunc](), reflect.TypeFor[probeInterface](), reflect.TypeFor[probeMap](),
	reflect.TypeFor[probePointer](), reflect.TypeFor[probeSlice](), reflect.TypeFor[probeStruct](),
}

// bodySizes holds, by kind, the size of a descriptor up to its uncommon section,
// or 0 where that was not found.
var bodySizes = measureBodies()

func bodySize(kind reflect.Kind) uintptr { return bodySizes[kind] }

// measureBodies looks behind each probe's descriptor for its uncommon section,
// which it knows by the name of this package and the number of methods.
func measureBodies() (sizes [reflect.UnsafePointer + 1]uintptr) {
	const head, word, longest = unsafe.Sizeof(descriptor{}), unsafe.Sizeof(uintptr(0)), 256
	section := func(t reflect.Type, at uintptr) *uncommon {
		return (*uncommon)(unsafe.Add(unsafe.Pointer(descriptorOf(t)), at))
	}
	for kind := range sizes {
		sizes[kind] = head
	}
	thisPackage := section(reflect.TypeFor[probeInt](), head).pkgPath
	for _, t := range probes {
		methods := uint16(t.NumMethod())
		if t.Kind() == reflect.Interface {
			methods = 0 // they are in its body
		}
		sizes[t.Kind()] = 0
		for at := head; at <= longest; at += word {
			if u := section(t, at); u.pkgPath == thisPackage && u.methodCount == methods && u.exported == methods {
				sizes[t.Kind()] = at
				break
			}
		}
	}
	return sizes
}
