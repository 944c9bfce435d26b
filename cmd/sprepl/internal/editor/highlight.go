package editor

import (
	"go/scanner"
	"go/token"
	"go/types"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// The colours are the terminal's own, which suit its background.
var (
	green   = ansi.SGR(ansi.AttrGreenForegroundColor)
	yellow  = ansi.SGR(ansi.AttrYellowForegroundColor)
	magenta = ansi.SGR(ansi.AttrMagentaForegroundColor)
	cyan    = ansi.SGR(ansi.AttrCyanForegroundColor)
	gray    = ansi.SGR(ansi.AttrBrightBlackForegroundColor)
)

const plain = "\x1b[0m" // readline takes the shorter ansi.ResetStyle for text

// highlight adds colours to source, which need not be valid, and changes nothing else.
func highlight(source string) string {
	var out strings.Builder
	done := 0
	paint := func(from, to int, color string) {
		out.WriteString(source[done:from])
		// Each line is drawn on its own.
		out.WriteString(color + strings.ReplaceAll(source[from:to], "\n", plain+"\n"+color) + plain)
		done = to
	}
	if strings.IndexAny(source, "%!?") == 0 {
		paint(0, strings.IndexAny(source+" ", " \n"), magenta)
		if source[0] == '!' {
			return out.String() + source[done:]
		}
	}

	var s scanner.Scanner
	file := token.NewFileSet().AddFile("", -1, len(source))
	s.Init(file, []byte(source), nil, scanner.ScanComments)
	for {
		pos, tok, text := s.Scan()
		if tok == token.EOF {
			return out.String() + source[done:]
		}
		if from, color := file.Offset(pos), colorOf(tok, text); color != "" && from >= done {
			paint(from, min(from+len(text), len(source)), color)
		}
	}
}

func colorOf(tok token.Token, text string) string {
	switch {
	case tok.IsKeyword():
		return magenta
	case tok == token.COMMENT:
		return gray
	case tok == token.STRING || tok == token.CHAR:
		return green
	case tok == token.IDENT:
		if types.Universe.Lookup(text) != nil {
			return cyan
		}
	case tok.IsLiteral():
		return yellow
	}
	return ""
}
