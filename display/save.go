package display

import (
	"fmt"
	"io"
	"math"
	"path/filepath"
	"strings"

	"github.com/structpred/structpred/display/internal/canvas"
	"github.com/structpred/structpred/display/internal/figure"
	"github.com/structpred/structpred/lib/atomicfile"
)

// Save writes v to a file, in the format that the path's extension names: a
// picture or a table as .png, .svg or .pdf, and a table as .csv, .md or .tex.
// It replaces a file that is there, unless v cannot be written.
//
// CSV has every digit. LaTeX is a tabular for the package booktabs, to be put in
// a paper by \input. [Sized] makes a picture fit a paper's column.
func Save(path string, v any) error {
	var data []byte
	var err error
	switch extension := strings.ToLower(filepath.Ext(path)); extension {
	case ".png", ".svg", ".pdf":
		data, err = encodePicture(v, extension)
	case ".csv", ".md", ".tex":
		data, err = encodeTable(v, extension)
	default:
		err = fmt.Errorf("got the extension %q, want .png, .svg or .pdf, or for a table .csv, .md or .tex", extension)
	}
	if err != nil {
		return fmt.Errorf("cannot save %s: %w", path, err)
	}
	return atomicfile.Write(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

func encodePicture(v any, extension string) (data []byte, err error) {
	view, err := viewOf(v, 0)
	if err != nil {
		return nil, err
	}
	if view.forms != nil {
		return nil, fmt.Errorf("a value of type %T has no picture", v)
	}
	defer catch(&err)
	if img, ok := view.block.(figure.Image); ok && extension == ".png" {
		return canvas.EncodePNG(img.Image)
	}
	switch d := figure.Draw(view.block); extension {
	case ".svg":
		return d.SVG()
	case ".pdf":
		return d.PDF()
	default:
		const printedDots = 300.0 / 72 // in a printer's point
		return d.PNG(max(density, int(math.Ceil(printedDots*d.Printed))))
	}
}
