package display

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"html"
	"strings"

	"github.com/structpred/structpred/display/internal/figure"
	"github.com/structpred/structpred/display/internal/plain"
)

// A Device says what the far end can show. The zero Device is a pipe: plain
// text, 80 columns wide.
type Device struct {
	Notebook bool // it shows HTML, Markdown, LaTeX, SVG and PNG
	Pictures bool // it is a terminal that shows PNG
	Color    bool // its text may hold ANSI colours
	Width    int  // in columns of text; 0 means 80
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

	density     = 2        // a PNG's pixels for each of the page's
	maxSVGBytes = 48 << 10 // a larger SVG gives way to a PNG, if that is smaller
	minWidth    = 20
)

// Render returns the forms of v that dev can show. It fails for a value that
// should be drawn and cannot be, such as a [Line] with more x than y.
func Render(v any, dev Device) (Bundle, error) {
	view, err := viewOf(v, 0)
	if err != nil {
		return Bundle{}, err
	}
	return view.render(dev)
}

func (dev Device) terminal() figure.Terminal {
	// A notebook is saved, and its text is read where colours are noise.
	return figure.Terminal{Width: max(minWidth, cmp.Or(dev.Width, 80)), Color: dev.Color && !dev.Notebook}
}

func textBundle(text string) Bundle {
	return Bundle{Data: map[string]string{mimeText: text}, Metadata: map[string]any{}}
}

func (v view) render(dev Device) (b Bundle, err error) {
	if v.forms != nil {
		b = textBundle(v.forms[mimeText])
		for mime, content := range v.forms {
			if dev.Notebook {
				b.Data[mime] = content
			}
		}
		return b, nil
	}
	defer catch(&err)
	b = textBundle(figure.Text(v.block, dev.terminal()))
	switch {
	case dev.Notebook && v.parts != nil:
		b.Data[mimeHTML], err = sideBySideHTML(v.parts)
	case dev.Notebook && !figure.Pictorial(v.block):
		b.Data[mimeHTML] = figure.HTML(v.block)
	case dev.Notebook:
		err = b.addPicture(v.block)
	case dev.Pictures && figure.Pictorial(v.block):
		err = b.addPNG(v.block)
	}
	return b, err
}

// catch turns a panic into an error: gonum's plots panic on what they cannot draw.
func catch(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("cannot draw the picture: %v", cause)
	}
}

func (b Bundle) addPNG(block figure.Block) error {
	data, size, err := figure.PNG(block, density)
	b.Data[mimePNG] = base64.StdEncoding.EncodeToString(data)
	b.Metadata[mimePNG] = map[string]any{"width": size.X, "height": size.Y}
	return err
}

// addPicture adds the block as SVG, or as PNG where that is smaller.
func (b Bundle) addPicture(block figure.Block) error {
	if _, ok := block.(figure.Image); ok {
		return b.addPNG(block)
	}
	svg, err := figure.Draw(block).SVG()
	if err != nil {
		return err
	}
	if len(svg) > maxSVGBytes {
		if err := b.addPNG(block); err != nil || len(b.Data[mimePNG]) < 2*len(svg) {
			return err
		}
		delete(b.Data, mimePNG)
		delete(b.Metadata, mimePNG)
	}
	// Until a notebook is trusted, JupyterLab shows SVG only in an img element.
	b.Data[mimeSVG] = string(svg)
	b.Data[mimeHTML] = fmt.Sprintf(`<img alt="%s" style="max-width:100%%" src="data:%s;base64,%s">`,
		html.EscapeString(b.headline()), mimeSVG, base64.StdEncoding.EncodeToString(svg))
	return nil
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
		return fmt.Sprintf(`<img alt="%s" width="%d" src="data:%s;base64,%s">`, html.EscapeString(b.headline()), size["width"], mimePNG, b.Data[mimePNG])
	}
	if formula, ok := b.Data[mimeLaTeX]; ok {
		return html.EscapeString(formula)
	}
	return `<pre class="tex2jax_ignore mathjax_ignore">` + html.EscapeString(b.Data[mimeText]) + "</pre>"
}

// Escape returns text with the characters that would command a terminal, or reorder
// what is around them, written as in a Go string. Newlines and tabs stay.
func Escape(text string) string { return plain.Escape(text) }
