package display

import (
	"fmt"
	"slices"
	"strings"

	"github.com/structpred/structpred/display/internal/figure"
	"github.com/structpred/structpred/display/internal/results"
)

const (
	maxParts  = 24
	maxImages = 100
)

// A Layout is several values that are shown as one.
type Layout struct {
	values []any
	titles []string
}

// SideBySide sets up to 24 values in a row, which wraps after three. Plots shrink to fit.
func SideBySide(values ...any) Layout { return Layout{values: slices.Clone(values)} }

// Titles gives each value a title, in place of its own.
func (l Layout) Titles(titles ...string) Layout {
	l.titles = slices.Clone(titles)
	return l
}

func (l Layout) view(depth int) (view, error) {
	if len(l.values) > maxParts {
		return view{}, fmt.Errorf("cannot show %d values side by side: the limit is %d", len(l.values), maxParts)
	}
	if l.titles != nil && len(l.titles) != len(l.values) {
		return view{}, fmt.Errorf("got %d titles for %d values side by side", len(l.titles), len(l.values))
	}
	var parts []view
	var blocks []figure.Block
	allPictures := true
	for i, v := range l.values {
		part, err := viewOf(v, depth+1)
		if err != nil {
			return view{}, err
		}
		if l.titles != nil {
			part = part.titled(l.titles[i])
		}
		parts, blocks = append(parts, part), append(blocks, part.block)
		allPictures = allPictures && figure.Pictorial(part.block)
	}
	row := figure.Beside(blocks)
	if allPictures {
		return view{block: row}, nil
	}
	for i := range parts {
		parts[i].block = row[i]
	}
	return view{block: row, parts: parts}, nil
}

func (v view) titled(title string) view {
	caption, ok := v.block.(figure.Caption)
	if !ok {
		caption = figure.Caption{Body: v.block}
	}
	caption.Title = title
	v.block = caption
	if v.forms != nil || v.parts != nil {
		v.heading = figure.HTML(figure.Caption{Title: title})
	}
	return v
}

func sideBySideHTML(parts []view) (string, error) {
	var page strings.Builder
	for _, part := range parts {
		bundle, _, err := part.render(Device{Notebook: true, Live: true})
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&page, `<div style="display:inline-block;vertical-align:top;margin:0 16px 8px 0">%s%s</div>`, part.heading, bundle.html())
	}
	return "<div>" + page.String() + "</div>", nil
}

// A Gallery is a set of small images.
type Gallery struct {
	rows     [][]float64
	width    int
	captions []string
}

// Images shows the first 100 rows as grey images of the given width, stored row
// by row, on which larger values are darker. Captions, if any, go one under each.
func Images(rows [][]float64, width int, captions ...string) Gallery {
	return Gallery{rows, width, captions}
}

func (g Gallery) figure() (figure.Block, error) {
	if g.captions != nil && len(g.captions) != len(g.rows) {
		return nil, fmt.Errorf("got %d captions for %d images", len(g.captions), len(g.rows))
	}
	rows := g.rows[:min(len(g.rows), maxImages)]
	for i, row := range rows {
		if g.width < 1 || len(row) == 0 || len(row)%g.width != 0 {
			return nil, fmt.Errorf("row %d has %d values, which do not make an image of width %d", i, len(row), g.width)
		}
	}
	caption := figure.Caption{Body: results.Images(rows, g.width, g.captions)}
	if len(rows) < len(g.rows) || len(rows) == 0 {
		caption.Notes = []string{fmt.Sprintf("%d of %d images.", len(rows), len(g.rows))}
	}
	return caption, nil
}
