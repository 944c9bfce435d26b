package carry

import (
	"reflect"
	"strings"
	"time"
	"unsafe"

	"github.com/structpred/structpred/interp/internal/engine/abi"
)

// A region is count values of one type, side by side.
type region struct {
	start unsafe.Pointer
	elem  reflect.Type
	count uintptr
}

func (r region) size() uintptr { return r.count * r.elem.Size() }
func (r region) end() uintptr  { return uintptr(r.start) + r.size() }

// A walker finds all that some variables lead to. It knows words by their addresses.
type walker struct {
	typeTable
	symbols   map[symbolKey]symbol
	receivers map[string]reflect.Type // see receiverType

	regions []region
	pending []region           // those whose pointers are still to be followed
	lowest  map[runEnd]uintptr // how far back from each end a run has been taken on

	links     map[unsafe.Pointer]foundLink
	rewrites  map[unsafe.Pointer][]byte
	losses    map[unsafe.Pointer]string
	objects   []foundObject
	objectsAt map[unsafe.Pointer]int
}

type symbolKey struct {
	address unsafe.Pointer
	pointee reflect.Type // nil for a function
}

type symbol struct {
	kind linkKind
	name string
	typ  reflect.Type
}

// Slices of one array mostly end together, at its capacity, so that is how a run is known.
type runEnd struct {
	end  uintptr
	elem reflect.Type
}

type foundLink struct {
	link
	target unsafe.Pointer // of a link to a place or to parts; nil for what has no size
}

type foundObject struct {
	object
	parts []unsafe.Pointer
}

func newWalker(p *Program) *walker {
	return &walker{
		typeTable: typeTable{Program: p, numbers: map[reflect.Type]int{}},
		lowest:    map[runEnd]uintptr{}, links: map[unsafe.Pointer]foundLink{}, rewrites: map[unsafe.Pointer][]byte{},
		losses: map[unsafe.Pointer]string{}, objectsAt: map[unsafe.Pointer]int{},
	}
}

// add takes on a region, and returns its start, or nil if it has no size.
func (w *walker) add(r region) unsafe.Pointer {
	if r.size() == 0 {
		return nil
	}
	key := runEnd{r.end(), r.elem}
	lowest, seen := w.lowest[key]
	if !seen {
		lowest = r.end()
	}
	if uintptr(r.start) < lowest {
		w.lowest[key], w.regions = uintptr(r.start), append(w.regions, r)
		if abi.HasPointers(r.elem) {
			w.pending = append(w.pending, region{r.start, r.elem, (lowest - uintptr(r.start)) / r.elem.Size()})
		}
	}
	return r.start
}

func (w *walker) finish() {
	for len(w.pending) > 0 {
		r := w.pending[len(w.pending)-1]
		w.pending = w.pending[:len(w.pending)-1]
		for i := range r.count {
			w.walk(r.elem, unsafe.Add(r.start, i*r.elem.Size()))
		}
	}
}

// walk follows the pointers of the value of type t at p.
func (w *walker) walk(t reflect.Type, p unsafe.Pointer) {
	if !abi.HasPointers(t) {
		return
	}
	switch v := reflect.NewAt(t, p).Elem(); t.Kind() {
	case reflect.Struct:
		w.walkStruct(v, p)
	case reflect.Array:
		for i := range uintptr(t.Len()) {
			w.walk(t.Elem(), unsafe.Add(p, i*t.Elem().Size()))
		}
	case reflect.String:
		w.point(p, reflect.TypeFor[byte](), v.Len())
	case reflect.Slice:
		w.point(p, t.Elem(), v.Cap())
	case reflect.Pointer:
		w.point(p, t.Elem(), 1)
	case reflect.Interface:
		w.walkInterface(v, p)
	case reflect.Map:
		w.walkMap(v, p)
	case reflect.Func:
		w.walkFunc(p)
	case reflect.Chan:
		w.refuse(v, p, "a channel")
	default:
		w.refuse(v, p, "an unsafe.Pointer")
	}
}

func (w *walker) refuse(v reflect.Value, p unsafe.Pointer, what string) {
	if !v.IsZero() {
		w.losses[p] = "it holds " + what
	}
}

// point follows the word at p to count values of type elem.
func (w *walker) point(p unsafe.Pointer, elem reflect.Type, count int) {
	if *word(p) == nil {
		return
	}
	if named, ok := w.symbol(symbolKey{*word(p), elem}); ok && count == 1 {
		w.links[p] = foundLink{link: named}
		return
	}
	w.links[p] = foundLink{link{Kind: toPlace, Type: w.number(elem)}, w.add(region{*word(p), elem, uintptr(count)})}
}

func (w *walker) symbol(key symbolKey) (link, bool) {
	if w.symbols == nil {
		w.symbols = map[symbolKey]symbol{}
		for name, v := range w.Symbols {
			if !v.CanAddr() {
				w.symbols[symbolKey{address: abi.FuncPointer(v)}] = symbol{toSymbol, name, v.Type()}
				continue
			}
			if v.Type().Size() > 0 {
				w.symbols[symbolKey{v.Addr().UnsafePointer(), v.Type()}] = symbol{toSymbol, name, v.Type()}
			}
			if held, ok := sharedPointer(v); ok && held.Type().Elem().Size() > 0 && w.Shared(name) {
				w.symbols[symbolKey{held.UnsafePointer(), held.Type().Elem()}] = symbol{toShared, name, held.Type().Elem()}
			}
		}
	}
	s, ok := w.symbols[key]
	if !ok {
		return link{}, false
	}
	return link{Kind: s.kind, Type: w.number(s.typ), Name: s.name}, true
}

// bound holds the types whose values mean something only in the process that made them.
var bound = map[string]string{
	"os.file": "an open file", "os.root": "an open directory", "internal/poll.FD": "an open file or connection",
	"os.Process": "a process", "time.Timer": "a timer", "time.Ticker": "a ticker", "sync.Map": "a sync.Map", "sync.Cond": "a sync.Cond",
	"reflect.rtype": "a reflect.Type", "reflect.Value": "a reflect.Value", "unique.Handle": "a unique.Handle",
}

func (w *walker) walkStruct(v reflect.Value, p unsafe.Pointer) {
	t := v.Type()
	if parts, late := w.Dismantle(v.Addr().Interface()); parts != nil {
		kind := toParts
		if late {
			kind = toLateParts
		}
		w.rewrites[p] = make([]byte, t.Size())
		w.links[p] = foundLink{link{Kind: kind, Type: w.number(t)}, w.add(region{unsafe.Pointer(&parts), reflect.TypeFor[any](), 1})}
		return
	}
	name, _, _ := strings.Cut(t.Name(), "[")
	switch name = t.PkgPath() + "." + name; {
	case bound[name] != "":
		w.refuse(v, p, bound[name])
		return
	case name == "sync.Pool": // which may always be emptied
		maker, _ := t.FieldByName("New")
		w.rewrites[p] = make([]byte, t.Size())
		w.walk(maker.Type, unsafe.Add(p, maker.Offset))
		return
	case name == "sync/atomic.Pointer" && t.Field(0).Type.Kind() == reflect.Array: // a [0]*T gives its word a type
		w.point(p, t.Field(0).Type.Elem().Elem(), 1)
		return
	case name == "time.Time": // its monotonic reading counts from the start of this process
		w.rewrites[p] = bytesAt(unsafe.Pointer(new((*time.Time)(p).Round(0))), t.Size())
	}
	for field := range t.Fields() {
		w.walk(field.Type, unsafe.Add(p, field.Offset))
	}
}

func (w *walker) walkInterface(v reflect.Value, p unsafe.Pointer) {
	if v.IsNil() {
		return
	}
	dynamic, data := v.Elem().Type(), unsafe.Pointer(&(*abi.Words)(p).Data)
	w.links[p] = foundLink{link: link{Kind: toTable, Type: w.number(dynamic), To: place{Block: w.number(v.Type())}}}
	if abi.IsDirect(dynamic) {
		w.walk(dynamic, data)
	} else {
		w.point(data, dynamic, 1)
	}
}

// object links the word at p to what it leads to, and calls describe if that is new.
func (w *walker) object(p unsafe.Pointer, describe func() foundObject) {
	n, seen := w.objectsAt[*word(p)]
	if !seen {
		n = len(w.objects)
		w.objectsAt[*word(p)], w.objects = n, append(w.objects, describe())
	}
	w.links[p] = foundLink{link: link{Kind: toObject, Type: none, To: place{Block: n}}}
}

func (w *walker) walkMap(m reflect.Value, p unsafe.Pointer) {
	if m.IsNil() {
		return
	}
	w.object(p, func() foundObject {
		t, n := m.Type(), m.Len()
		keys, elems := reflect.MakeSlice(reflect.SliceOf(t.Key()), n, n), reflect.MakeSlice(reflect.SliceOf(t.Elem()), n, n)
		for i, entries := 0, m.MapRange(); i < n && entries.Next(); i++ {
			keys.Index(i).SetIterKey(entries)
			elems.Index(i).SetIterValue(entries)
		}
		parts := []unsafe.Pointer{w.add(region{keys.UnsafePointer(), t.Key(), uintptr(n)}), w.add(region{elems.UnsafePointer(), t.Elem(), uintptr(n)})}
		return foundObject{object{Type: w.number(t), Len: n, Types: []int{w.number(t.Key()), w.number(t.Elem())}}, parts}
	})
}

func (w *walker) walkFunc(p unsafe.Pointer) {
	f := *word(p)
	if f == nil {
		return
	}
	if label, captured, ok := w.Open(f); ok {
		w.object(p, func() foundObject {
			closure := foundObject{object: object{Type: none, Label: label}}
			for _, v := range captured {
				closure.Types = append(closure.Types, w.number(v.Type()))
				closure.parts = append(closure.parts, w.add(region{v.Addr().UnsafePointer(), v.Type(), 1}))
			}
			return closure
		})
		return
	}
	if named, ok := w.symbol(symbolKey{address: f}); ok {
		w.links[p] = foundLink{link: named}
	} else if code := abi.EntryOf(f); abi.CapturesNothing(f) && codeName(code) != "" {
		w.links[p] = foundLink{link: link{Kind: toCode, Type: none, Name: codeName(code)}}
	} else if receiver := w.receiverType(codeName(code)); receiver != nil {
		w.object(p, func() foundObject {
			part := w.add(region{unsafe.Pointer(&(*abi.MethodValue)(f).Receiver), receiver, 1})
			return foundObject{object{Type: none, Code: codeName(code), Types: []int{w.number(receiver)}}, []unsafe.Pointer{part}}
		})
	} else {
		w.losses[p] = "it holds a closure that compiled code made"
	}
}
