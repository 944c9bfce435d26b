package carry

import (
	"bufio"
	"cmp"
	"encoding/gob"
	"io"
	"maps"
	"reflect"
	"slices"
	"sync"
	"unsafe"

	"github.com/structpred/structpred/interp/internal/engine/abi"
)

// A restorer numbers the objects after the blocks, as the nodes of one graph.
type restorer struct {
	*Program
	manifest
	types   []reflect.Type
	symbols func() map[string]reflect.Value

	uses, users [][]int32      // the edges, both ways
	assemblies  map[int][]link // by block

	lost   []string         // why, by node
	starts []unsafe.Pointer // by node
}

// Restore gives variables the values that [Save] wrote under their labels. It returns,
// by label, why each of those that were saved has not been set.
func Restore(in *bufio.Reader, p *Program, variables map[string]reflect.Value) (lost map[string]string, err error) {
	r := &restorer{Program: p, assemblies: map[int][]link{}, symbols: sync.OnceValue(func() map[string]reflect.Value { return maps.Collect(p.Symbols) })}
	if err := gob.NewDecoder(in).Decode(&r.manifest); err != nil {
		return nil, err
	}
	r.types = p.resolve(r.manifest.Types)
	r.lost, r.starts = make([]string, len(r.Blocks)+len(r.Objects)), make([]unsafe.Pointer, len(r.Blocks)+len(r.Objects))

	lost = map[string]string{}
	for _, saved := range r.Variables {
		switch v, ok := variables[saved.Label]; {
		case !ok:
			lost[saved.Label] = "its declaration no longer compiles"
		case p.shape(v.Type()) != r.manifest.Types[saved.Type].Shape:
			lost[saved.Label] = "its type has changed"
		case saved.At.Block != none && (saved.At.Offset != 0 || r.Blocks[saved.At.Block].Size != v.Type().Size()):
			lost[saved.Label] = "it is part of another value"
		case saved.At.Block != none:
			r.starts[saved.At.Block] = v.Addr().UnsafePointer()
		}
	}
	r.findLosses()
	if err := r.readBlocks(in); err != nil {
		return nil, err
	}
	r.link()
	for _, kind := range []linkKind{toParts, toLateParts} {
		visited := make([]bool, len(r.lost))
		for node := 0; node < len(visited) && len(r.assemblies) > 0; node++ {
			r.assemble(node, kind, visited)
		}
	}
	for _, saved := range r.Variables {
		if saved.At.Block != none && r.lost[saved.At.Block] != "" && lost[saved.Label] == "" {
			lost[saved.Label] = r.lost[saved.At.Block]
			variables[saved.Label].SetZero()
		}
	}
	return lost, nil
}

// lacks says why a saved type cannot be used here, if it cannot.
func (r *restorer) lacks(t int) string {
	if t == none || r.types[t] != nil {
		return ""
	}
	return "the type " + r.manifest.Types[t].String + " has changed"
}

// findLosses draws the edges, and finds the nodes that are lost.
func (r *restorer) findLosses() {
	r.uses, r.users = make([][]int32, len(r.lost)), make([][]int32, len(r.lost))
	own := make([]string, len(r.lost))
	lose := func(node int, why string) { own[node] = cmp.Or(own[node], why) }
	use := func(user, node int) {
		if node != none {
			r.uses[user], r.users[node] = append(r.uses[user], int32(node)), append(r.users[node], int32(user))
		}
	}
	for i, b := range r.Blocks {
		lose(i, b.Lost)
		lose(i, r.lacks(b.Elem))
		for _, l := range b.Links {
			lose(i, r.lacks(l.Type))
			switch {
			case own[i] != "":
			case b.Elem == none:
				lose(i, "it holds memory that is used as two types")
			case l.Kind == toPlace || l.Kind >= toParts:
				use(i, l.To.Block)
			case l.Kind == toObject:
				use(i, len(r.Blocks)+l.To.Block)
			case r.outside(l) == nil:
				lose(i, "it holds "+r.describe(l)+", which has changed")
			}
		}
	}
	for i, o := range r.Objects {
		node := len(r.Blocks) + i
		lose(node, r.lacks(o.Type))
		for j, part := range o.Parts {
			lose(node, r.lacks(o.Types[j]))
			use(node, part.Block)
		}
		if o.Code != "" && codeByName()[o.Code] == 0 {
			lose(node, "it holds "+o.Code+", which has changed")
		}
		if o.Label != "" && !r.canMake(o) {
			lose(node, "it holds a function of a cell that no longer compiles as it did")
		}
	}
	for node, why := range own {
		r.lose(node, why)
	}
}

// lose marks a node as lost, and all that leads to it.
func (r *restorer) lose(node int, why string) {
	for stack := []int32{int32(node)}; why != "" && len(stack) > 0; {
		node, rest := stack[len(stack)-1], stack[:len(stack)-1]
		if stack = rest; r.lost[node] == "" {
			r.lost[node], stack = why, append(stack, r.users[node]...)
		}
	}
}

func (r *restorer) canMake(closure object) bool {
	make, types := r.Closure(closure.Label)
	if make == nil || len(types) != len(closure.Types) {
		return false
	}
	for i, t := range types {
		if r.shape(t) != r.manifest.Types[closure.Types[i]].Shape {
			return false
		}
	}
	return true
}

func (r *restorer) describe(l link) string {
	if l.Kind == toTable {
		return "a " + r.manifest.Types[l.Type].String
	}
	return l.Name
}

// outside returns the word of a link to something that is this program's own, or nil.
func (r *restorer) outside(l link) unsafe.Pointer {
	switch l.Kind {
	case toTable:
		if iface := r.types[l.To.Block]; iface != nil {
			return abi.TableOf(iface, r.types[l.Type])
		}
	case toCode:
		if code := codeByName()[l.Name]; code != 0 {
			return abi.FuncOfCode(code)
		}
	case toShared:
		if v, ok := r.symbols()[l.Name]; ok {
			if held, ok := sharedPointer(v); ok && held.Type().Elem() == r.types[l.Type] {
				return held.UnsafePointer()
			}
		}
	case toSymbol:
		switch v, ok := r.symbols()[l.Name]; {
		case !ok || v.Type() != r.types[l.Type]:
		case v.CanAddr():
			return v.Addr().UnsafePointer()
		default:
			return abi.FuncPointer(v)
		}
	}
	return nil
}

// readBlocks gives each block its memory and its bytes, which hold no pointer.
func (r *restorer) readBlocks(in *bufio.Reader) error {
	for i, b := range r.Blocks {
		switch {
		case r.lost[i] != "":
			if _, err := in.Discard(int(b.Size)); err != nil {
				return err
			}
			continue
		case r.starts[i] != nil && b.Elem != none:
			reflect.SliceAt(r.types[b.Elem], r.starts[i], int(b.Size/r.types[b.Elem].Size())).Clear() // as the collector expects
		case r.starts[i] != nil:
		case b.Elem == none:
			words := make([]uintptr, (b.Skew+b.Size+wordSize-1)/wordSize)
			r.starts[i] = unsafe.Add(unsafe.Pointer(&words[0]), b.Skew)
		default:
			count := int(b.Size / r.types[b.Elem].Size())
			r.starts[i] = reflect.MakeSlice(reflect.SliceOf(r.types[b.Elem]), count, count).UnsafePointer()
		}
		if _, err := io.ReadFull(in, bytesAt(r.starts[i], b.Size)); err != nil {
			return err
		}
	}
	return nil
}

// nothing is what a pointer to no size points to.
var nothing uintptr

func (r *restorer) address(p place) unsafe.Pointer {
	if p.Block == none {
		return unsafe.Pointer(&nothing)
	}
	return unsafe.Add(r.starts[p.Block], p.Offset)
}

// link sets every pointer, and then fills the maps, whose keys are complete only then.
func (r *restorer) link() {
	for i := range r.Blocks {
		r.linkBlock(i)
	}
	for i := range r.Objects {
		r.fill(i)
	}
}

// fill gives an object, if it is a map, the entries that its parts now have.
func (r *restorer) fill(i int) {
	o := r.Objects[i]
	if o.Type == none || r.lost[len(r.Blocks)+i] != "" {
		return
	}
	t := r.types[o.Type]
	m := reflect.NewAt(t, unsafe.Pointer(new(r.object(i)))).Elem()
	m.Clear()
	keys, elems := reflect.SliceAt(t.Key(), r.address(o.Parts[0]), o.Len), reflect.SliceAt(t.Elem(), r.address(o.Parts[1]), o.Len)
	for j := range o.Len {
		m.SetMapIndex(keys.Index(j), elems.Index(j))
	}
}

func (r *restorer) linkBlock(i int) {
	if i == none || r.lost[i] != "" {
		return
	}
	links := r.Blocks[i].Links
	r.Blocks[i].Links = nil
	for _, l := range links {
		switch at := word(unsafe.Add(r.starts[i], l.At)); l.Kind {
		case toPlace:
			*at = r.address(l.To)
		case toObject:
			*at = r.object(l.To.Block)
		case toParts, toLateParts:
			r.assemblies[i] = append(r.assemblies[i], l)
		default:
			*at = r.outside(l)
		}
	}
}

// object returns the word of a map, which starts empty, or of a closure. A closure
// copies what it captures, which is older than itself, so that is linked first.
func (r *restorer) object(i int) unsafe.Pointer {
	o, start := r.Objects[i], &r.starts[len(r.Blocks)+i]
	switch {
	case *start != nil:
	case o.Type != none:
		*start = reflect.MakeMapWithSize(r.types[o.Type], o.Len).UnsafePointer()
	case o.Code != "":
		r.linkBlock(o.Parts[0].Block)
		*start = unsafe.Pointer(&abi.MethodValue{Code: codeByName()[o.Code], Receiver: *word(r.address(o.Parts[0]))})
	default:
		make, types := r.Closure(o.Label)
		var captured []reflect.Value
		for j, part := range o.Parts {
			r.linkBlock(part.Block)
			captured = append(captured, reflect.NewAt(types[j], r.address(part)).Elem())
		}
		*start = make(captured)
	}
	return *start
}

// assemble fills the dismantled structs of one kind that a node leads to, the innermost first.
func (r *restorer) assemble(node int, kind linkKind, visited []bool) {
	if visited[node] {
		return
	}
	visited[node] = true
	for _, used := range r.uses[node] {
		r.assemble(int(used), kind, visited)
	}
	if i := node - len(r.Blocks); i >= 0 && slices.ContainsFunc(r.Objects[i].Parts, func(p place) bool { return r.assemblies[p.Block] != nil }) {
		if r.fill(i); r.Objects[i].Label != "" { // a closure has taken its copies already
			r.lose(node, "it holds a closure over a value of the library")
		}
	}
	for _, l := range r.assemblies[node] {
		if l.Kind == kind && r.lost[node] == "" {
			p := reflect.NewAt(r.types[l.Type], unsafe.Add(r.starts[node], l.At))
			if err := r.Assemble(p.Interface(), *(*any)(r.address(l.To))); err != nil {
				r.lose(node, err.Error())
			}
		}
	}
}
