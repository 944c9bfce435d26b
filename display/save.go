package display

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/structpred/structpred/display/internal/canvas"
	"github.com/structpred/structpred/display/internal/figure"
	"github.com/structpred/structpred/lib/atomicfile"
)

// Save writes the picture or table of v to a file, as PNG, SVG or PDF according
// to the path's extension. It replaces a file that is there, unless v cannot be drawn.
func Save(path string, v any) error {
	view, err := viewOf(v, 0)
	if err != nil {
		return err
	}
	if view.forms != nil {
		return fmt.Errorf("cannot save %s: a value of type %T has no picture", path, v)
	}
	data, err := encode(view.block, strings.ToLower(filepath.Ext(path)))
	if err != nil {
		return fmt.Errorf("cannot save %s: %w", path, err)
	}
	return atomicfile.Write(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

func encode(block figure.Block, extension string) (data []byte, err error) {
	defer catch(&err)
	switch extension {
	case ".png":
		if img, ok := block.(figure.Image); ok {
			return canvas.EncodePNG(img.Image)
		}
		return figure.Draw(block).PNG(density)
	case ".svg":
		return figure.Draw(block).SVG()
	case ".pdf":
		return figure.Draw(block).PDF()
	}
	return nil, fmt.Errorf("got the extension %q, want .png, .svg or .pdf", extension)
}
