// Package ipynb reads, runs and writes Jupyter notebooks of format 4. What it does
// not understand in a notebook, it keeps.
package ipynb

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

type object = map[string]any

// A Notebook is the content of an .ipynb file.
type Notebook struct {
	Cells []Cell

	top object
}

// A Cell is one cell, as its JSON object.
type Cell object

// Parse reads a notebook whose code is Go.
func Parse(text []byte) (*Notebook, error) {
	text = bytes.TrimPrefix(text, []byte("\ufeff"))
	var shape struct {
		Format   int `json:"nbformat"`
		Metadata struct{ Kernelspec struct{ Language string } }
	}
	if err := json.Unmarshal(text, &shape); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return nil, fmt.Errorf("line %d: not a notebook: %w", 1+bytes.Count(text[:syntax.Offset], []byte("\n")), err)
		}
		return nil, fmt.Errorf("not a notebook: %w", err)
	}
	if shape.Format != 4 {
		return nil, fmt.Errorf("nbformat is %d, want 4", shape.Format)
	}
	if language := shape.Metadata.Kernelspec.Language; language != "" && !strings.EqualFold(language, "go") {
		return nil, fmt.Errorf("the notebook's language is %s, not Go", language)
	}

	nb := new(Notebook)
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&nb.top); err != nil {
		return nil, err
	}
	cells, ok := nb.top["cells"].([]any)
	if !ok {
		return nil, errors.New("not a notebook: it has no list of cells")
	}
	for i, item := range cells {
		cell, _ := item.(object)
		if _, ok := joinLines(cell["source"]); !ok || Cell(cell).Type() == "" {
			return nil, fmt.Errorf("cell %d wants a cell_type, and text as its source", i+1)
		}
		fillIn(cell, "metadata", object{})
		nb.Cells = append(nb.Cells, cell)
	}
	if _, ok := nb.top["metadata"].(object); !ok {
		nb.top["metadata"] = object{}
	}
	fillIn(nb.top, "nbformat_minor", json.Number("4"))
	return nb, nil
}

func fillIn(o object, key string, value any) {
	if o[key] == nil {
		o[key] = value
	}
}

// Marshal returns the notebook laid out as Jupyter does, so that saving it there changes little.
func (nb *Notebook) Marshal() ([]byte, error) {
	nb.top["cells"] = append([]Cell{}, nb.Cells...)
	// From format 4.5 on, each cell must have an id.
	if minor, _ := nb.top["nbformat_minor"].(json.Number); minor.String() >= "5" {
		for i, cell := range nb.Cells {
			fillIn(cell, "id", fmt.Sprintf("sprepl-%d", i+1))
		}
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", " ")
	err := encoder.Encode(nb.top)
	return text.Bytes(), err
}

// Type returns "code", "markdown" or "raw".
func (c Cell) Type() string {
	kind, _ := c["cell_type"].(string)
	return kind
}

// Source returns the cell's text.
func (c Cell) Source() string {
	source, _ := joinLines(c["source"])
	return source
}

// HasTag reports whether the cell's metadata lists a tag.
func (c Cell) HasTag(tag string) bool {
	metadata, _ := c["metadata"].(object)
	tags, _ := metadata["tags"].([]any)
	return slices.ContainsFunc(tags, func(t any) bool { return t == tag })
}

// joinLines reads text, which a notebook holds as one string or as a list of lines.
func joinLines(value any) (string, bool) {
	lines, isList := value.([]any)
	if !isList {
		text, ok := value.(string)
		return text, ok
	}
	var text strings.Builder
	for _, item := range lines {
		line, ok := item.(string)
		if !ok {
			return "", false
		}
		text.WriteString(line)
	}
	return text.String(), true
}

func splitLines(text string) []any {
	lines := []any{}
	for line := range strings.Lines(text) {
		lines = append(lines, line)
	}
	return lines
}
