package carry

import (
	"cmp"
	"encoding/gob"
	"io"
	"reflect"
	"slices"
	"sort"
	"unsafe"

	"github.com/structpred/structpred/interp/internal/engine/abi"
)

// Save writes the values of variables, which nothing may change meanwhile.
func Save(out io.Writer, p *Program, variables []Variable) error {
	w := newWalker(p)
	starts := make([]unsafe.Pointer, len(variables))
	for i, v := range variables {
		starts[i] = w.add(region{v.Value.Addr().UnsafePointer(), v.Value.Type(), 1})
	}
	w.finish()

	l := w.merge()
	m := manifest{Blocks: l.blocks}
	for p, found := range w.links {
		at := l.find(p)
		if found.At = at.Offset; found.Kind == toPlace || found.Kind >= toParts {
			found.To = l.find(found.target)
		}
		m.Blocks[at.Block].Links = append(m.Blocks[at.Block].Links, found.link)
	}
	for p, why := range w.losses {
		b := &m.Blocks[l.find(p).Block]
		b.Lost = max(b.Lost, why) // any one of them, but always the same
	}
	for _, o := range w.objects {
		for _, part := range o.parts {
			o.Parts = append(o.Parts, l.find(part))
		}
		m.Objects = append(m.Objects, o.object)
	}
	for i, v := range variables {
		m.Variables = append(m.Variables, variableRecord{v.Label, w.number(v.Value.Type()), l.find(starts[i])})
	}
	m.Types = w.records
	if err := gob.NewEncoder(out).Encode(m); err != nil {
		return err
	}

	rewrites := map[int][]unsafe.Pointer{}
	for p := range w.rewrites {
		rewrites[l.find(p).Block] = append(rewrites[l.find(p).Block], p)
	}
	var image []byte
	for i, b := range m.Blocks {
		content := bytesAt(l.starts[i], b.Size)
		if b.Elem != none {
			image = append(image[:0], content...)
			for _, p := range rewrites[i] {
				copy(image[l.find(p).Offset:], w.rewrites[p])
			}
			for _, link := range b.Links {
				clear(image[link.At:][:wordSize])
			}
			content = image
		}
		if _, err := out.Write(content); err != nil {
			return err
		}
	}
	return nil
}

// A layout is the blocks in the order of their addresses.
type layout struct {
	blocks []block
	starts []unsafe.Pointer
}

func (l layout) find(p unsafe.Pointer) place {
	if p == nil {
		return place{Block: none}
	}
	i := sort.Search(len(l.starts), func(i int) bool { return uintptr(l.starts[i]) > uintptr(p) }) - 1
	return place{i, uintptr(p) - uintptr(l.starts[i])}
}

// merge joins the regions that overlap. Without package unsafe, of two such
// regions either one is within the other, or both are parts of one array.
func (w *walker) merge() (l layout) {
	slices.SortFunc(w.regions, func(a, b region) int {
		return cmp.Or(cmp.Compare(uintptr(a.start), uintptr(b.start)), cmp.Compare(b.end(), a.end()))
	})
	var open region
	for _, r := range w.regions {
		for r.elem.Kind() == reflect.Array {
			r = region{r.start, r.elem.Elem(), r.count * uintptr(r.elem.Len())}
		}
		last := len(l.blocks) - 1
		if last < 0 || uintptr(r.start) >= uintptr(open.start)+l.blocks[last].Size {
			b := block{Elem: none, Size: r.size(), Skew: uintptr(r.start) % wordSize}
			if abi.HasPointers(r.elem) {
				b.Elem = w.number(r.elem)
			}
			open, l.blocks, l.starts = r, append(l.blocks, b), append(l.starts, r.start)
			continue
		}
		b, offset := &l.blocks[last], uintptr(r.start)-uintptr(open.start)
		if offset+r.size() <= b.Size {
			continue
		}
		b.Size = offset + r.size()
		sameArray := r.elem.Size() == open.elem.Size() && w.shape(r.elem) == w.shape(open.elem) && offset%r.elem.Size() == 0
		if (b.Elem != none || abi.HasPointers(r.elem)) && !sameArray {
			b.Lost = "it holds memory that is used as two types"
		}
	}
	return l
}
