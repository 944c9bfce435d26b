package fast

import (
	"go/ast"
	"go/token"
	"reflect"
	"sync"
	"unsafe"
)

// mapAccess makes the closures for maps of one type, from the offsets of their operands.
type mapAccess struct {
	lookUp func(m, key, v, ok uint32) func(*Frame)
	set    func(m, key, v uint32) func(*Frame)
	add    func(m, key, v uint32) func(*Frame) // m[key] += v, or nil
}

// compiledMaps has the commonest types of map. The others are reached through
// reflect, which takes three times as long.
var compiledMaps = sync.OnceValue(func() map[reflect.Type]mapAccess {
	all := map[reflect.Type]mapAccess{}
	for _, add := range []func(map[reflect.Type]mapAccess){keyedBy[string], keyedBy[int], keyedBy[rune], keyedBy[[2]int], keyedBy[[2]string]} {
		add(all)
	}
	return all
})

func keyedBy[K comparable](all map[reflect.Type]mapAccess) {
	for _, add := range []func(map[reflect.Type]mapAccess){
		counter[K, int], counter[K, float64], mapOf[K, bool], mapOf[K, struct{}], mapOf[K, string], mapOf[K, []int], mapOf[K, []string],
	} {
		add(all)
	}
}

func mapOf[K comparable, V any](all map[reflect.Type]mapAccess) {
	all[reflect.TypeFor[map[K]V]()] = mapAccess{
		lookUp: func(m, key, v, ok uint32) func(*Frame) {
			return func(fr *Frame) { *(*V)(fr.at(v)), *(*bool)(fr.at(ok)) = (*(*map[K]V)(fr.at(m)))[*(*K)(fr.at(key))] }
		},
		set: func(m, key, v uint32) func(*Frame) {
			return func(fr *Frame) { (*(*map[K]V)(fr.at(m)))[*(*K)(fr.at(key))] = *(*V)(fr.at(v)) }
		},
	}
}

func counter[K comparable, V int | float64](all map[reflect.Type]mapAccess) {
	mapOf[K, V](all)
	access := all[reflect.TypeFor[map[K]V]()]
	access.add = func(m, key, v uint32) func(*Frame) {
		return func(fr *Frame) { (*(*map[K]V)(fr.at(m)))[*(*K)(fr.at(key))] += *(*V)(fr.at(v)) }
	}
	all[reflect.TypeFor[map[K]V]()] = access
}

func (t *translator) lookUp(m, key operand) (v, ok operand) {
	v, ok = t.temporary(m.t.Elem()), t.temporary(reflect.TypeFor[bool]())
	if access, compiled := compiledMaps()[m.t]; compiled {
		t.emitFunc(access.lookUp(t.direct(m).slot, key.slot, v.slot, ok.slot))
		return v, ok
	}
	cache, operands, present := t.newCache(), t.reflected(m, key, v), ok.slot
	t.emitFunc(func(fr *Frame) {
		values := fr.reflected(cache, operands)
		found := values[0].MapIndex(values[1])
		if *(*bool)(fr.at(present)) = found.IsValid(); found.IsValid() {
			values[2].Set(found)
		} else {
			values[2].SetZero()
		}
	})
	return v, ok
}

// setEntry is m[key] = v, or m[key] += v.
func (t *translator) setEntry(m, key, v operand, add bool) {
	access, compiled := compiledMaps()[m.t]
	if add && access.add != nil {
		t.emitFunc(access.add(t.direct(m).slot, key.slot, v.slot))
		return
	}
	if add {
		old, _ := t.lookUp(m, key)
		v = t.binary(old, token.ADD, v, old)
	}
	if compiled {
		t.emitFunc(access.set(t.direct(m).slot, key.slot, v.slot))
		return
	}
	cache, operands := t.newCache(), t.reflected(m, key, v)
	t.emitFunc(func(fr *Frame) {
		values := fr.reflected(cache, operands)
		values[0].SetMapIndex(values[1], values[2])
	})
}

// reflected puts values where reflect can reach them.
func (t *translator) reflected(values ...operand) (variables []variable) {
	for _, v := range values {
		variables = append(variables, t.variable(t.whole(v)))
	}
	return variables
}

func (t *translator) mapLength(m, into operand) operand {
	mapField, n := t.whole(m).field, t.result(intType, into)
	a := n.slot
	t.emitFunc(func(fr *Frame) { *fr.int(a) = fr.fields.Field(mapField).Len() })
	return n
}

// append lengthens a copy of the slice, in into if that is a temporary of the flat code.
func (t *translator) append(e *ast.CallExpr, into operand) operand {
	s := t.value(e.Args[0])
	var values []uint32
	var spread operand
	for _, arg := range e.Args[1:] {
		if v := t.value(arg); e.Ellipsis.IsValid() {
			spread = v
		} else {
			values = append(values, v.slot)
		}
	}
	if into.field == 0 {
		into = t.temporary(s.t)
	}
	from, to, field, elem, size := s.slot, into.slot, into.field, t.layout(s.t.Elem()), int(s.t.Elem().Size())
	if spread.t != nil {
		t.move(into, s)
		t.appendSlice(into, spread)
		return into
	}
	t.emitFunc(func(fr *Frame) {
		h := (*header)(fr.at(to))
		if *h = *(*header)(fr.at(from)); h.cap-h.len < len(values) {
			fr.fields.Field(field).Grow(len(values))
		}
		for _, v := range values {
			elem.transfer(unsafe.Add(h.data, h.len*size), fr.at(v))
			h.len++
		}
	})
	return into
}

func (t *translator) appendSlice(s, more operand) {
	cache, operands, size := t.newCache(), t.reflected(s, more), int(s.t.Elem().Size())
	if size == 0 || hasPointers(s.t.Elem()) {
		t.emitFunc(func(fr *Frame) {
			values := fr.reflected(cache, operands)
			values[0].Set(reflect.AppendSlice(values[0], values[1]))
		})
		return
	}
	t.emitFunc(func(fr *Frame) {
		to, from := (*header)(fr.at(operands[0].offset)), (*header)(fr.at(operands[1].offset))
		if from.len == 0 {
			return
		}
		if to.cap-to.len < from.len {
			fr.reflected(cache, operands)[0].Grow(from.len)
		}
		copy(unsafe.Slice((*byte)(unsafe.Add(to.data, to.len*size)), from.len*size), unsafe.Slice((*byte)(from.data), from.len*size))
		to.len += from.len
	})
}
