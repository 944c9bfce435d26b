package bind

import (
	"cmp"
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// A Program is a set of packages checked from source.
type Program struct {
	fset      *token.FileSet
	packages  map[string]*types.Package
	sources   map[*types.Package]*Source
	docs      map[token.Pos]string // by the position of the declared name
	overviews map[*types.Package]string
	generics
}

// A Source says where a package's source is. Its first fields are those of go list.
type Source struct {
	ImportPath, Dir string
	GoFiles         []string
	ImportMap       map[string]string
	Standard        bool

	Generic   bool `json:"-"` // its generic code is wanted
	Exposable bool `json:"-"` // a file can be added to it: see [Bindings]

	files []*ast.File
	texts map[*token.File][]byte
}

type importerFunc func(path string) (*types.Package, error)

func (f importerFunc) Import(path string) (*types.Package, error) { return f(path) }

// Load checks the declarations of packages, each of which comes after those that
// it imports. It compiles nothing.
func Load(sources []*Source, goarch string) (*Program, error) {
	p := &Program{
		fset:      token.NewFileSet(),
		packages:  map[string]*types.Package{"unsafe": types.Unsafe},
		sources:   map[*types.Package]*Source{},
		docs:      map[token.Pos]string{},
		overviews: map[*types.Package]string{},
		generics:  newGenerics(),
	}
	var parsers errgroup.Group
	parsers.SetLimit(runtime.GOMAXPROCS(0))
	for _, source := range sources {
		parsers.Go(func() error { return source.parse(p.fset) })
	}
	if err := parsers.Wait(); err != nil {
		return nil, err
	}
	for _, source := range sources {
		if source.ImportPath == "unsafe" {
			continue
		}
		if err := p.check(source, goarch); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func (s *Source) parse(fset *token.FileSet) error {
	s.files, s.texts = nil, map[*token.File][]byte{}
	for _, name := range s.GoFiles {
		if !filepath.IsAbs(name) {
			name = filepath.Join(s.Dir, name)
		}
		text, err := os.ReadFile(name)
		if err != nil {
			return err
		}
		file, err := parser.ParseFile(fset, name, text, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for _, decl := range file.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok && (!s.Generic || !isGenericFunc(fn)) {
				// Most of the memory, and never looked at. An endless loop suits any signature.
				fn.Body = &ast.BlockStmt{List: []ast.Stmt{&ast.ForStmt{Body: &ast.BlockStmt{}}}}
			}
		}
		if s.files = append(s.files, file); s.Generic {
			s.texts[fset.File(file.FileStart)] = text
		}
	}
	return nil
}

func (p *Program) check(s *Source, goarch string) error {
	var failure error
	config := types.Config{
		IgnoreFuncBodies: !s.Generic,
		Sizes:            types.SizesFor("gc", goarch),
		Importer: importerFunc(func(path string) (*types.Package, error) {
			return p.packages[cmp.Or(s.ImportMap[path], path)], nil
		}),
		Error: func(err error) { // imports that only the removed bodies used are soft errors
			if reported, _ := errors.AsType[types.Error](err); !reported.Soft {
				failure = cmp.Or(failure, err)
			}
		},
	}
	var info *types.Info
	if s.Generic {
		info = p.info
	}
	pkg, _ := config.Check(s.ImportPath, p.fset, s.files, info)
	if failure != nil {
		return failure
	}
	p.packages[s.ImportPath], p.sources[pkg] = pkg, s
	for _, file := range s.files {
		p.collectDocs(file)
		p.overviews[pkg] = cmp.Or(p.overviews[pkg], file.Doc.Text())
		if s.Generic {
			p.collectGenerics(file)
		}
	}
	s.files = nil
	return nil
}

// collectDocs records the comment that documents each name declared in file.
func (p *Program) collectDocs(file *ast.File) {
	record := func(names []*ast.Ident, comments ...*ast.CommentGroup) {
		for _, name := range names {
			if name.IsExported() {
				p.docs[name.Pos()] = cmp.Or(comments...).Text()
			}
		}
	}
	var group *ast.CommentGroup
	ast.Inspect(file, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncDecl:
			record([]*ast.Ident{n.Name}, n.Doc)
			return false
		case *ast.GenDecl:
			group = n.Doc
		case *ast.TypeSpec:
			record([]*ast.Ident{n.Name}, n.Doc, group, n.Comment)
		case *ast.ValueSpec:
			record(n.Names, n.Doc, n.Comment, group)
			return false
		case *ast.Field:
			record(n.Names, n.Doc, n.Comment)
		}
		return true
	})
}
