package ipynb

import (
	"fmt"
	"go/scanner"
	"go/token"
	"slices"
	"strings"
)

func (c Cell) runs() bool {
	return c.Type() == "code" && !c.HasTag(skipTag) && !c.HasTag(injectedTag) && strings.TrimSpace(c.Source()) != ""
}

// Code returns all in the notebook that decides what a run with parameters does: not its prose, nor its outputs.
func (nb *Notebook) Code() string {
	var code strings.Builder
	for _, cell := range nb.Cells {
		if cell.runs() {
			fmt.Fprintf(&code, "%t %t %q\n", cell.HasTag(parametersTag), cell.HasTag(mayFailTag), cell.Source())
		}
	}
	return code.String()
}

// CheckParameter finds, without running anything, the plain cases in which setting a variable
// would fail or change nothing: the notebook does not know it, or sets it afresh before using it.
func (nb *Notebook) CheckParameter(name string) error {
	injectAt := 1 + slices.IndexFunc(nb.Cells, func(c Cell) bool { return c.HasTag(parametersTag) })
	declared := slices.ContainsFunc(nb.Cells[:injectAt], func(c Cell) bool { return c.runs() && strings.Contains(c.Source(), name) })
	if injectAt > 0 && !declared {
		return fmt.Errorf("-p %s: the notebook's parameters cell declares no %s", name, name)
	}
	for i, cell := range nb.Cells {
		if i < injectAt || !cell.runs() {
			continue
		}
		switch mentioned, overwritten := firstMention(cell.Source(), name); {
		case overwritten:
			return fmt.Errorf("-p %s: cell %d sets %s afresh, so every run would be the same; set it only in the cell tagged %q", name, i+1, name, parametersTag)
		case mentioned:
			return nil
		}
	}
	if !declared {
		return fmt.Errorf("-p %s: no cell of the notebook mentions %s", name, name)
	}
	return nil
}

// firstMention looks at the first top-level statement that has the name, and reports
// whether it has it just once, in a list of names that is declared or assigned to.
func firstMention(source, name string) (mentioned, overwritten bool) {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(source)), []byte(source), nil, 0)
	depth, mentions, inList, previous := 0, 0, true, token.SEMICOLON
	for {
		_, tok, text := s.Scan()
		if tok == token.IDENT && text == name && previous != token.PERIOD {
			mentions++
		}
		switch previous = tok; tok {
		case token.IDENT, token.COMMA, token.VAR, token.CONST:
			continue
		case token.DEFINE, token.ASSIGN:
			overwritten = overwritten || inList && mentions > 0
		case token.LPAREN, token.LBRACK, token.LBRACE:
			depth++
		case token.RPAREN, token.RBRACK, token.RBRACE:
			depth--
		}
		inList = tok == token.SEMICOLON && depth <= 0
		if tok == token.EOF || inList && mentions > 0 {
			return mentions > 0, overwritten && mentions == 1
		}
	}
}
