package display

import (
	"cmp"
	"fmt"
	"image"
	"reflect"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot"

	"github.com/structpred/structpred/display/internal/figure"
	"github.com/structpred/structpred/display/internal/plain"
	"github.com/structpred/structpred/display/internal/results"
	"github.com/structpred/structpred/lib/sp"
)

// A Displayer is a value that draws itself.
type Displayer interface {
	// Display returns what to show in the value's place: a [Chart], a [Table],
	// [Markdown], an image, or anything else that can be shown.
	Display() any
}

// maxDepth bounds how deeply Displayers and layouts lead to others.
const maxDepth = 16

// A view is a value made ready to show.
type view struct {
	block figure.Block      // the value as a figure, or as part of one
	forms map[string]string // if not nil, the value is text or markup, and these are its forms by MIME type
	parts []view            // if not nil, a notebook sets these side by side

	heading string // HTML that goes above it in a layout
}

func textView(text string) view {
	return view{block: figure.Paragraph(text), forms: map[string]string{mimeText: text}}
}

func viewOf(v any, depth int) (view, error) {
	if depth > maxDepth {
		return view{}, fmt.Errorf("cannot show %T: Display methods and layouts are nested more than %d deep", v, maxDepth)
	}
	if r := reflect.ValueOf(v); r.Kind() == reflect.Pointer && r.IsNil() {
		return textView(plain.Sprint(v)), nil
	}
	switch v := canonical(v).(type) {
	case Displayer:
		return viewOf(v.Display(), depth+1)
	case Layout:
		return v.view(depth)
	case Picture:
		return v.view(depth)
	case markup:
		return markupView(v)
	}
	block, err := blockOf(canonical(v))
	if err != nil {
		return view{}, fmt.Errorf("cannot show %T: %w", v, err)
	}
	if block == nil {
		return textView(plain.Sprint(v)), nil
	}
	return view{block: block}, nil
}

// canonical makes a pointer to one of our values or results look like the value,
// and a gonum matrix or plot look like its pointer, which has the methods.
func canonical(v any) any {
	r := reflect.ValueOf(v)
	if !r.IsValid() {
		return v
	}
	from := func(t reflect.Type, like reflect.Type) bool { return t.PkgPath() == like.PkgPath() }
	switch t := r.Type(); {
	case t.Kind() == reflect.Pointer && (from(t.Elem(), reflect.TypeFor[sp.Curve]()) || from(t.Elem(), reflect.TypeFor[Chart]())):
		return r.Elem().Interface()
	case t.Kind() == reflect.Struct && from(t, reflect.TypeFor[mat.Dense]()) || t == reflect.TypeFor[plot.Plot]():
		pointer := reflect.New(t)
		pointer.Elem().Set(r)
		return pointer.Interface()
	}
	return v
}

// blockOf returns the figure of v, or nil if it has none.
func blockOf(v any) (_ figure.Block, err error) {
	defer catch(&err)
	switch v := v.(type) {
	case interface{ figure() (figure.Block, error) }:
		return v.figure()
	case *plot.Plot:
		return figure.Gonum{Plot: v}, cmp.Or(checkAxis("x", v.X), checkAxis("y", v.Y))
	case mat.Matrix:
		return results.Matrix(v), nil
	case image.Rectangle, *image.Rectangle, *image.Uniform: // images only in a technical sense
		return nil, nil
	case image.Image:
		if v.Bounds().Empty() {
			return figure.Caption{Title: "An empty image"}, nil
		}
		return figure.Image{Image: v}, nil
	}
	return results.Figure(v)
}

func checkAxis(name string, a plot.Axis) error {
	if _, log := a.Scale.(plot.LogScale); log && a.Min <= 0 {
		return fmt.Errorf("its %s axis is logarithmic and starts at %g: set its Min above 0 and leave out such points", name, a.Min)
	}
	return nil
}
