package figure

import (
	"fmt"
	"html"
	"strings"
)

// HTML returns the words and tables of b as part of a page, where they take its
// theme and can be selected. It is for blocks that are not [Pictorial].
//
// It uses only the elements that nbconvert keeps when it sanitises a page, and so no
// th, thead, tbody or small.
func HTML(b Block) string {
	var page strings.Builder
	writeHTML(&page, b)
	// These classes stop MathJax from reading the text between dollar signs as a formula.
	return `<div class="tex2jax_ignore mathjax_ignore">` + page.String() + "</div>"
}

func escape(s string) string { return html.EscapeString(Clean(s)) }

func writeHTML(page *strings.Builder, b Block) {
	switch b := b.(type) {
	case Table:
		b.writeHTML(page)
	case Paragraph:
		page.WriteString("<pre>")
		for line := range strings.Lines(string(b)) {
			page.WriteString(escape(strings.TrimSuffix(line, "\n")) + "\n")
		}
		page.WriteString("</pre>")
	case Highlights:
		b.writeHTML(page)
	case Caption:
		b.writeHTML(page)
	case Either:
		writeHTML(page, b.Picture)
	case Column:
		for _, part := range b {
			writeHTML(page, part)
		}
	case Row:
		writeHTML(page, Column(b))
	}
}

func (c Caption) writeHTML(page *strings.Builder) {
	for _, title := range []string{c.Title, c.Heading} {
		if title != "" {
			fmt.Fprintf(page, "<div><b>%s</b></div>", escape(title))
		}
	}
	note := func(text string) {
		if text != "" {
			fmt.Fprintf(page, `<div style="font-size:smaller">%s</div>`, escape(text))
		}
	}
	note(c.Subtitle)
	writeHTML(page, c.Body)
	for _, text := range c.Notes {
		note(text)
	}
}

func (tb Table) writeHTML(page *strings.Builder) {
	cell := func(role string, j int, content string) {
		align := "left"
		if tb.Right[j] {
			align = "right"
		}
		fmt.Fprintf(page, `<td%s style="text-align:%s">%s</td>`, role, align, content)
	}
	page.WriteString(`<table style="margin:4px 0">`)
	if tb.Header != nil {
		page.WriteString(`<tr style="background:none;border-bottom:1px solid #999">`)
		for j, name := range tb.Header {
			cell(` role="columnheader"`, j, "<b>"+escape(name)+"</b>")
		}
		page.WriteString("</tr>")
	}
	for _, row := range tb.Rows {
		page.WriteString("<tr>")
		for j, e := range row {
			content := escape(e.Text)
			if e.Best {
				content = `<b style="background-color:rgba(86,180,233,0.3);padding:2px 4px;margin:-4px;border-radius:3px">` + content + "</b>"
			} else if e.Color != Ink {
				content = fmt.Sprintf(`<span style="color:#%06x">%s</span>`, e.Color, content)
			}
			cell("", j, content)
		}
		page.WriteString("</tr>")
	}
	page.WriteString("</table>")
}
