package display

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"html"
	"image"
	"slices"
	"strings"

	"github.com/structpred/structpred/display/internal/canvas"
	"github.com/structpred/structpred/display/internal/figure"
	"github.com/structpred/structpred/display/internal/plain"
)

// A Device says what the far end can show. The zero Device is a pipe: plain
// text, 80 columns wide.
type Device struct {
	Notebook bool // it shows HTML, Markdown, LaTeX and PNG
	Pictures bool // it is a terminal that shows PNG
	Color    bool // its text may hold ANSI colours
	Width    int  // in columns of text; 0 means 80

	// Live says that what a notebook shows will soon be replaced. Pictures are then
	// SVG within HTML, which is quicker to make, but is lost from an exported notebook.
	Live bool
}

// A Bundle holds one value in the forms that a device can show, laid out as in
// a Jupyter message. Data maps MIME types to their content, with "image/png" in
// base64, and always has "text/plain", which ends in no newline. A front end
// shows only the richest form that it knows.
type Bundle struct {
	Data     map[string]string
	Metadata map[string]any // under "image/png", its "width" and "height" on the page
}

const (
	mimeText = "text/plain"
	mimeHTML = "text/html"
	mimeSVG  = "image/svg+xml"
	mimePNG  = "image/png"

	density        = 2         // a PNG's pixels for each of the page's
	maxSVGBytes    = 200 << 10 // a larger SVG gives way to a PNG
	maxShownWidth  = 840       // about that of a notebook on a laptop
	maxShrunkWidth = 720       // a wider picture would be hard to read in a narrow window, and scrolls
	minWidth       = 20
)

// Render returns the forms of v that dev can show. It fails for a value that
// should be drawn and cannot be, such as a [Line] with more x than y.
func Render(v any, dev Device) (Bundle, error) {
	view, err := viewOf(v, 0)
	if err != nil {
		return Bundle{}, err
	}
	bundle, _, err := view.render(dev)
	return bundle, err
}

func (dev Device) terminal() figure.Terminal {
	// A notebook is saved, and its text is read where colours are noise.
	return figure.Terminal{Width: max(minWidth, cmp.Or(dev.Width, 80)), Color: dev.Color && !dev.Notebook}
}

func textBundle(text string) Bundle {
	return Bundle{Data: map[string]string{mimeText: text}, Metadata: map[string]any{}}
}

// render also returns, for a picture that is Live, a func that gives its lasting form.
func (v view) render(dev Device) (b Bundle, settle func() (Bundle, error), err error) {
	if v.forms != nil {
		b = textBundle(v.forms[mimeText])
		for mime, content := range v.forms {
			if dev.Notebook {
				b.Data[mime] = content
			}
		}
		return b, nil, nil
	}
	defer catch(&err)
	b = textBundle(figure.Text(v.block, dev.terminal()))
	pictorial := figure.Pictorial(v.block)
	switch {
	case dev.Notebook && v.parts != nil && (!pictorial || v.hasMarkup()):
		b.Data[mimeHTML], err = sideBySideHTML(v.parts)
		dev.Live = false
	case dev.Notebook && !pictorial:
		b.Data[mimeHTML] = figure.HTML(v.block)
	}
	if err != nil || !pictorial || !dev.Notebook && !dev.Pictures {
		return b, nil, err
	}
	if m, ok := v.block.(figure.Image); ok {
		return b, nil, b.addPNG(m.PNG(density))
	}
	if dev.Notebook && dev.Live {
		settle, err = b.addSVG(figure.Draw(v.block).Frozen())
		return b, settle, err
	}
	return b, nil, b.addDrawing(figure.Draw(v.block))
}

func (v view) hasMarkup() bool {
	return len(v.forms) > 1 || slices.ContainsFunc(v.parts, view.hasMarkup)
}

// catch turns a panic into an error: gonum's plots panic on what they cannot draw.
func catch(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("cannot draw the picture: %v", cause)
	}
}

// shownSize returns the size that a picture takes in a notebook.
func shownSize(size image.Point) image.Point {
	return size.Mul(min(size.X, maxShownWidth)).Div(max(1, size.X))
}

func (b Bundle) addPNG(data []byte, size image.Point, err error) error {
	size = shownSize(size)
	b.Data[mimePNG] = base64.StdEncoding.EncodeToString(data)
	b.Metadata[mimePNG] = map[string]any{"width": size.X, "height": size.Y, "unconfined": size.X > maxShrunkWidth}
	return err
}

// addDrawing adds a PNG and no other form, because nbconvert would prefer the other:
// it strips pictures from HTML when it sanitises, and needs Inkscape for any SVG in LaTeX.
func (b Bundle) addDrawing(d canvas.Drawing) error {
	data, err := d.SmallPNG(density)
	return b.addPNG(data, image.Pt(int(d.Width), int(d.Height)), err)
}

func (b Bundle) addSVG(d canvas.Drawing) (settle func() (Bundle, error), err error) {
	svg, err := d.SVG()
	if err != nil || len(svg) > maxSVGBytes {
		return nil, cmp.Or(err, b.addDrawing(d))
	}
	size := shownSize(image.Pt(int(d.Width), int(d.Height)))
	b.Data[mimeHTML] = b.imageElement(mimeSVG, base64.StdEncoding.EncodeToString(svg), size.X, size.Y)
	return func() (lasting Bundle, err error) {
		defer catch(&err)
		lasting = textBundle(b.Data[mimeText])
		return lasting, lasting.addDrawing(d)
	}, nil
}

// imageElement gives the size, so that the page does not jump while a new picture loads.
func (b Bundle) imageElement(mime, content string, width, height int) string {
	limit := "100%"
	if width > maxShrunkWidth {
		limit = "none"
	}
	return fmt.Sprintf(`<img alt="%s" width="%d" height="%d" style="max-width:%s" src="data:%s;base64,%s"/>`,
		html.EscapeString(b.headline()), width, height, limit, mime, content)
}

// headline is the first line of the text, which for a picture is its title.
func (b Bundle) headline() string {
	line, _, _ := strings.Cut(b.Data[mimeText], "\n")
	return line
}

// html returns the bundle's richest form as part of a page.
func (b Bundle) html() string {
	if page, ok := b.Data[mimeHTML]; ok {
		return page
	}
	if size, ok := b.Metadata[mimePNG].(map[string]any); ok {
		return b.imageElement(mimePNG, b.Data[mimePNG], size["width"].(int), size["height"].(int))
	}
	if formula, ok := b.Data[mimeLaTeX]; ok {
		return html.EscapeString(formula)
	}
	return `<pre class="tex2jax_ignore mathjax_ignore">` + html.EscapeString(b.Data[mimeText]) + "</pre>"
}

// Escape returns text with the characters that would command a terminal, or reorder
// what is around them, written as in a Go string. Newlines and tabs stay.
func Escape(text string) string { return plain.Escape(text) }
