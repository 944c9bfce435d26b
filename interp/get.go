package interp

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/structpred/structpred/interp/internal/check"
	"github.com/structpred/structpred/interp/internal/extend"
)

func (s *Session) get(ctx context.Context, p piece) (Result, *Error) {
	if p.text == "" || p.text == "--clear" {
		return Result{}, s.describeCache(p.text == "--clear")
	}
	b, err := s.builder(ctx)
	if err == nil {
		err = s.fetch(ctx, b, strings.Fields(p.text))
	}
	if err != nil {
		return Result{}, buildFailure(ctx, "%get "+p.text, err)
	}
	return Result{}, nil
}

func (s *Session) fetch(ctx context.Context, b *extend.Builder, arguments []string) error {
	bar := s.startBar()
	defer bar.finish()
	b.Progress = bar.report
	wish := s.imports.wish
	var notes []string
	for _, argument := range arguments {
		if strings.HasPrefix(argument, "//") {
			break // a comment
		}
		argument = unquote(argument)
		got, err := b.Get(ctx, wish.Fetched, argument)
		if err != nil {
			return err
		}
		for _, other := range wish.Fetched.Named {
			if now := got.Fetched.Require[other]; other != got.Module && now != wish.Fetched.Require[other] {
				notes = append(notes, fmt.Sprintf("That moved %s to %s.", other, cmp.Or(now, "no version")))
			}
		}
		if wish.Fetched = got.Fetched; got.Package != "" && !isCompiledIn(got.Package) {
			wish = wish.With([]string{got.Package}, b.Project())
		}
		switch path, version, _ := strings.Cut(argument, "@"); {
		case got.Note != "":
			notes = append(notes, fmt.Sprintf("%s needs no %%get: %s.", path, got.Note))
		case version != got.Version:
			notes = append(notes, fmt.Sprintf("To get this same version every time, write:\n%%get %s@%s", path, got.Version))
		}
	}
	bar.finish()
	if len(wish.Packages) == 0 {
		s.imports.wish = wish
	} else if err := s.extend(ctx, b, wish); err != nil {
		return err
	}
	for _, note := range notes {
		s.printf("%s\n", note)
	}
	return nil
}

func (s *Session) describeCache(clear bool) *Error {
	cache, err := extend.OpenCache()
	if err == nil && clear {
		err = cache.Clear()
	}
	if err != nil {
		return failf("%%get: %v", err)
	}
	if clear {
		s.printf("Emptied %s.\n", cache.Dir)
		return nil
	}
	fetched := s.imports.wish.Fetched
	for _, path := range fetched.Named {
		s.printf("%%get %s@%s\n", path, fetched.Require[path])
	}
	s.printf("Built workers take %d MB of at most %d in %s; %%get --clear removes them.\n", cache.Size()>>20, extend.CacheLimit>>20, cache.Dir)
	return nil
}

// exportModule writes the go.mod of an exported program, if that needs one.
func (s *Session) exportModule(path, program string) *Error {
	imports := slices.DeleteFunc(check.Imports(program), func(path string) bool {
		first, _, _ := strings.Cut(path, "/")
		return !strings.Contains(first, ".") && (isCompiledIn(path) || len(s.imports.wish.Project) == 0) // a standard one
	})
	if len(imports) == 0 {
		return nil
	}
	name, flags, err := extend.Export(cmp.Or(s.imports.source, ownSource()), s.imports.wish, s.imports.built, path, imports)
	if err != nil {
		return failf("%%export: the program has no go.mod: %v", err)
	}
	s.printf("Wrote %s. In its folder, run: go run %s%s\n", name, flags, filepath.Base(path))
	return nil
}
