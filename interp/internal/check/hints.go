package check

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/structpred/structpred/interp/internal/bindings"
)

// hints holds the slips that a message alone gives away.
var hints = []struct {
	pattern *regexp.Regexp
	hint    string
}{
	{regexp.MustCompile(`^too many arguments in call to .*\.Fit\n\thave \((?:context\.Context, )?\[\]\[\]float64, \[\](.*)\)\n`), "write Fit(ctx, sp.Data[$1]{X: …, Y: …})"},
	{regexp.MustCompile(`^cannot use .* \[\]\[\]float64\) as context\.Context value in argument to .*\.Fit:`), "write Fit(ctx, data), with the rows and their outputs in one sp.Data"},
	{regexp.MustCompile(`^cannot use (.*) \(.* \[\]\[\]float64\) as \[\]float64 value in argument to .*\.Predict$`), "for many rows, write PredictAll(ctx, $1)"},
	{regexp.MustCompile(`^not enough arguments.*\n\thave \((?:[^c]|c[^o]).*\n\twant \(context\.Context`), "pass ctx first"},
	{regexp.MustCompile(`mismatched types (int and float64|float64 and int)\)$`), "convert the int with float64(…)"},
	{regexp.MustCompile(`^cannot use (\w+) \(variable of type int\) as float64 value`), "write float64($1)"},
	{regexp.MustCompile(`^([\w.]+) \((type|built-in)\) (is not an expression|must be called)$`), "?$1 describes it"},
	{regexp.MustCompile(`requires go1\.\d+ or later`), "cells are written in the language of Go 1.26, whichever Go built this program"},
}

// borrowedNames holds what those who know Python and scikit-learn will try, in lower case.
var (
	borrowedNames = map[string]string{
		"help": "%help lists the magics, and ?name describes a name",
		"quit": "Ctrl-D leaves the terminal", "exit": "Ctrl-D leaves the terminal",
		"none": "did you mean nil?",
	}
	borrowedMembers = map[string]string{
		"score": "Risk", "predict_proba": "Marginals", "decision_function": "Scores", "best_params_": "Tuning", "shape": "Len",
	}
)

// hint suggests a way out of a type error, or returns "".
func (u *unit) hint(p problem) string {
	for _, known := range hints {
		if match := known.pattern.FindStringSubmatchIndex(p.msg); match != nil {
			return string(known.pattern.ExpandString(nil, known.hint, p.msg, match))
		}
	}
	path := pathTo(u.files, func(n ast.Node) bool {
		id, ok := n.(*ast.Ident)
		return ok && id.Pos() == p.pos && id.Name != "_" && id.Name != "main" && id.Name != attachCue && id.Name != publishCue
	})
	if path == nil {
		return ""
	}
	if hint := u.staleTypeHint(p, path); hint != "" {
		return hint
	}
	id := path[len(path)-1].(*ast.Ident)
	switch sel, _ := path[len(path)-2].(*ast.SelectorExpr); {
	case strings.Contains(p.msg, "but have") || strings.Contains(p.msg, "but does have"):
		return ""
	case sel != nil && sel.Sel == id && strings.Contains(p.msg, "undefined"):
		return u.selectorHint(sel)
	case strings.HasPrefix(p.msg, "unknown field "):
		return didYouMean(id.Name, u.literalFields(path))
	case p.msg == "undefined: "+id.Name:
		if paths := packagesNamed(id.Name); sel != nil && len(paths) > 0 {
			return "import " + strings.Join(paths, " or ")
		}
		if isBeingDefined(id, path) {
			return fmt.Sprintf("to call itself, it must be declared first: var %s func(…); %[1]s = func(…) {…}", id.Name)
		}
		candidates := u.visible(path)
		if sel != nil {
			candidates = slices.DeleteFunc(candidates, func(obj types.Object) bool { return obj.Pkg() == nil })
			return cmp.Or(didYouMean(id.Name, candidates), didYouMeanName(id.Name, maps.Keys(preloaded())))
		}
		near := cmp.Or(didYouMean(id.Name, candidates), borrowedNames[strings.ToLower(id.Name)])
		if assign, ok := path[len(path)-2].(*ast.AssignStmt); ok && near == "" && assign.Tok == token.ASSIGN && id.Pos() < assign.TokPos {
			return "declare it with := in the place of ="
		}
		return near
	case strings.Contains(p.msg, "cannot call") && types.Universe.Lookup(id.Name) != nil:
		return fmt.Sprintf("your variable %s hides the built-in %[1]s", id.Name)
	}
	return ""
}

// isBeingDefined reports whether id is within "id := func…".
func isBeingDefined(id *ast.Ident, path []ast.Node) bool {
	return slices.ContainsFunc(path, func(n ast.Node) bool {
		assign, ok := n.(*ast.AssignStmt)
		if !ok || assign.Tok != token.DEFINE {
			return false
		}
		_, isFunc := assign.Rhs[0].(*ast.FuncLit)
		return isFunc && baseName(assign.Lhs[0]) == id.Name
	})
}

func (u *unit) selectorHint(sel *ast.SelectorExpr) string {
	if id, ok := sel.X.(*ast.Ident); ok {
		name, isPackage := u.cell.Info.Uses[id].(*types.PkgName)
		if isPackage && bindings.Omitted(name.Imported().Path(), sel.Sel.Name) {
			return types.ExprString(sel) + " is generic, and no instance of it is compiled into this program"
		}
		for _, path := range bindings.Paths() {
			if packageName(path) != id.Name || mustImport(path).Scope().Lookup(sel.Sel.Name) == nil {
				continue
			}
			if isPackage {
				return fmt.Sprintf("%s is %q here; %s is in %q, which you can import", id.Name, name.Imported().Path(), sel.Sel.Name, path)
			}
			return fmt.Sprintf("your %s hides the package; import %q to get it back", id.Name, path)
		}
	}
	if t := u.cell.Info.TypeOf(sel.X); t != nil {
		named := receiverType(types.NewSignatureType(types.NewParam(token.NoPos, nil, "", t), nil, nil, nil, nil, false))
		if named != nil && named.Obj().Pkg() != nil && bindings.Omitted(named.Obj().Pkg().Path(), named.Obj().Name()+"."+sel.Sel.Name) {
			return sel.Sel.Name + " is a generic method, which cells cannot call"
		}
	}
	members := u.members(sel.X)
	for _, member := range members {
		if IsLibrary(member.Pkg()) && member.Name() == borrowedMembers[strings.ToLower(sel.Sel.Name)] {
			return "did you mean " + member.Name() + "?"
		}
	}
	return didYouMean(sel.Sel.Name, members)
}

// staleTypeHint explains an error that involves a type that has since been declared again.
func (u *unit) staleTypeHint(p problem, path []ast.Node) string {
	var statement ast.Node
	for _, n := range path {
		switch n.(type) {
		case ast.Stmt, ast.Spec:
			statement = n
		}
	}
	if statement == nil {
		return ""
	}
	for n := range ast.Preorder(statement) {
		id, _ := n.(*ast.Ident)
		obj := u.cell.Info.Uses[id]
		if obj == nil || u.source.contains(obj.Pos()) {
			continue
		}
		stale := ""
		mentionsType(obj.Type(), func(t types.Type) bool {
			if named, ok := t.(*types.Named); ok && named.Obj().Pkg() == u.pkg {
				name := named.Obj().Name()
				if (u.object(name) != named.Obj() || u.newTypes()[name]) && strings.Contains(p.msg, name) {
					stale = name
				}
			}
			return stale != ""
		})
		if stale != "" {
			return fmt.Sprintf("%s has an earlier definition of %s: run the cell that declares %[1]s again", id.Name, stale)
		}
	}
	return ""
}

func didYouMean(wrong string, objects []types.Object) string {
	var names []string
	for _, obj := range objects {
		if token.IsIdentifier(obj.Name()) {
			names = append(names, obj.Name())
		}
	}
	return didYouMeanName(wrong, slices.Values(names))
}

func didYouMeanName(wrong string, names iter.Seq[string]) string {
	if near := nearest(wrong, names); near != "" {
		return "did you mean " + near + "?"
	}
	return ""
}

// nearest returns the candidate that wrong is most likely a slip for, or "".
func nearest(wrong string, candidates iter.Seq[string]) string {
	typed := []rune(strings.ToLower(wrong))
	best, bound := "", min((len(typed)+2)/4, 3)
	for candidate := range candidates {
		meant := []rune(strings.ToLower(candidate))
		if candidate == wrong || len(meant) > len(typed)+bound || len(typed) > min(len(meant)+bound, 100) {
			continue
		}
		if d := editDistance(typed, meant); d < bound || d == bound && (best == "" || candidate < best) {
			best, bound = candidate, d
		}
	}
	return best
}

// editDistance counts the insertions, deletions, substitutions and swaps of neighbors that turn a into b.
func editDistance(a, b []rune) int {
	d := make([][]int, len(a)+1)
	for i := range d {
		d[i] = make([]int, len(b)+1)
		for j := range d[i] {
			if i == 0 || j == 0 {
				d[i][j] = i + j
				continue
			}
			cost := 1
			if a[i-1] == b[j-1] {
				cost = 0
			}
			d[i][j] = min(d[i-1][j]+1, d[i][j-1]+1, d[i-1][j-1]+cost)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				d[i][j] = min(d[i][j], d[i-2][j-2]+1)
			}
		}
	}
	return d[len(a)][len(b)]
}
