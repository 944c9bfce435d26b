// Package prose sets the Markdown and formulas of a lesson as plain text.
package prose

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	tables "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

const widestLine = 100

// Render wraps paragraphs to a width, and writes TeX with Unicode symbols.
func Render(markdown string, width int, color bool) string {
	t := typesetter{source: []byte(markdown), color: color}
	reader := goldmark.New(goldmark.WithExtensions(extension.Table), goldmark.WithParserOptions(parser.WithInlineParsers(util.Prioritized(dollars{}, 0))))
	return t.blocks(reader.Parser().Parse(text.NewReader(t.source)), min(width, widestLine), "\n\n")
}

// A tex is a formula between single or double dollar signs.
type tex struct {
	ast.BaseInline
	source    string
	displayed bool
}

var texKind = ast.NewNodeKind("TeX")

func (*tex) Kind() ast.NodeKind              { return texKind }
func (t *tex) Dump(source []byte, level int) { ast.DumpHelper(t, source, level, nil, nil) }

// dollars parses formulas, in which Markdown's _, * and \ mean nothing.
type dollars struct{}

func (dollars) Trigger() []byte { return []byte("$") }

func (dollars) Parse(_ ast.Node, block text.Reader, _ parser.Context) ast.Node {
	fence := []byte("$")
	if line, _ := block.PeekLine(); bytes.HasPrefix(line, []byte("$$")) {
		fence = []byte("$$")
	}
	block.Advance(len(fence))
	for source := ""; ; block.AdvanceLine() {
		line, _ := block.PeekLine()
		if line == nil {
			return nil
		}
		before, _, closed := bytes.Cut(line, fence)
		if source += string(before); closed {
			block.Advance(len(before) + len(fence))
			return &tex{source: source, displayed: len(fence) == 2}
		}
	}
}

type typesetter struct {
	source []byte
	color  bool
}

func (t typesetter) blocks(parent ast.Node, width int, gap string) string {
	var set []string
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		set = append(set, t.block(n, width))
	}
	return strings.Join(set, gap)
}

func (t typesetter) block(n ast.Node, width int) string {
	switch n := n.(type) {
	case *ast.Heading:
		if t.color {
			return t.styled(ansi.AttrBold, ansi.Strip(t.children(n)))
		}
		return strings.Repeat("#", n.Level) + " " + t.children(n)
	case *ast.Paragraph, *ast.TextBlock:
		return t.paragraph(n, width)
	case *ast.List:
		var items []string
		for item := n.FirstChild(); item != nil; item = item.NextSibling() {
			marker := "- "
			if n.IsOrdered() {
				marker = fmt.Sprintf("%d. ", n.Start+len(items))
			}
			items = append(items, hang(marker, t.blocks(item, width-len(marker), "\n")))
		}
		return strings.Join(items, "\n")
	case *ast.Blockquote:
		return hang("> ", t.blocks(n, width-2, "\n\n"))
	case *tables.Table:
		return t.table(n)
	}
	return hang("    ", strings.TrimRight(string(n.Lines().Value(t.source)), "\n"))
}

// paragraph fills lines, and gives one to each of the displayed formulas that stand side by side.
func (t typesetter) paragraph(parent ast.Node, width int) string {
	var set []string
	var words string
	fill := func() {
		if words = strings.TrimSpace(words); words != "" {
			set, words = append(set, ansi.Wordwrap(words, width, "")), ""
		}
	}
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		if math, ok := n.(*tex); ok && math.displayed {
			formulas := strings.Split(math.source, `\qquad`)
			for i := range formulas {
				formulas[i] = ansi.Wordwrap(formula(formulas[i]), width-4, "")
			}
			fill()
			set = append(set, hang("    ", strings.Join(formulas, "\n")))
		} else {
			words += t.inline(n)
		}
	}
	fill()
	return strings.Join(set, "\n\n")
}

func (t typesetter) table(table ast.Node) string {
	var lines []string
	for row := table.FirstChild(); row != nil; row = row.NextSibling() {
		var cells []string
		for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
			cells = append(cells, t.children(cell))
		}
		lines = append(lines, "| "+strings.Join(cells, " | ")+" |")
	}
	return strings.Join(lines, "\n")
}

func (t typesetter) children(parent ast.Node) (set string) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		set += t.inline(n)
	}
	return set
}

func (t typesetter) inline(n ast.Node) string {
	switch n := n.(type) {
	case *ast.Text:
		words := n.Value(t.source)
		if !n.IsRaw() {
			words = util.ResolveEntityNames(util.UnescapePunctuations(words))
		}
		if n.SoftLineBreak() || n.HardLineBreak() {
			return string(words) + " "
		}
		return string(words)
	case *tex:
		return formula(n.source)
	case *ast.CodeSpan:
		if !t.color {
			return "`" + t.children(n) + "`"
		}
		return t.styled(ansi.AttrCyanForegroundColor, t.children(n))
	case *ast.Emphasis:
		return t.styled(cmp.Or(map[int]ansi.Attr{1: ansi.AttrItalic}[n.Level], ansi.AttrBold), t.children(n))
	case *ast.Link:
		return t.children(n) + " <" + string(n.Destination) + ">"
	case *ast.AutoLink:
		return string(n.URL(t.source))
	}
	return t.children(n)
}

func (t typesetter) styled(style ansi.Attr, words string) string {
	if !t.color {
		return words
	}
	return ansi.SGR(style) + words + ansi.ResetStyle
}

// hang puts a marker before the first line, and indents the others as far.
func hang(marker, words string) string {
	return marker + strings.ReplaceAll(words, "\n", "\n"+strings.Repeat(" ", len(marker)))
}
