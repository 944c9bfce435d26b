package interp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/structpred/structpred/interp/internal/extend"
	"github.com/structpred/structpred/interp/internal/worker"
	"github.com/structpred/structpred/lib/atomicfile"
)

const maxLoadDepth = 32

// A magic is a command to the session itself.
type magic struct {
	name, argument, summary string
	run                     func(*Session, context.Context, piece) (Result, *Error)
}

func (m magic) usage() string { return strings.TrimSpace(m.name + " " + m.argument) }

// magics returns them in the order of %help. An argument in brackets is optional.
func magics() []magic {
	return []magic{
		{"%help", "[NAME]", "list the magics, or describe a name", (*Session).help},
		{"%who", "", "list the session's definitions with their types", (*Session).who},
		{"%time", "CODE", "run CODE and say how long it took", (*Session).time},
		{"%timeit", "CODE", "run CODE many times and say how long one run takes", (*Session).timeit},
		{"%%time", "CODE", "%time for the rest of the cell", (*Session).time},
		{"%%timeit", "CODE", "%timeit for the rest of the cell", (*Session).timeit},
		{"%load", "FILE", "run a file as if it were a cell", (*Session).load},
		{"%get", "[MODULE[@VERSION]]", "make a Go module importable, or list those fetched", (*Session).get},
		{"%export", "FILE.go", "write the session as a Go program", (*Session).export},
		{"%history", "[N | FROM-TO]", "list the cells run so far, the last N, or a range", (*Session).listHistory},
		{"%replay", "[1-4,6]", "run what succeeded again, or some cells, in a new worker", (*Session).replay},
		{"%reset", "", "forget all definitions, and stop all goroutines", (*Session).reset},
		{"%cd", "[DIR]", "change the working directory, or show it", (*Session).cd},
		{"%env", "[NAME[=VALUE]]", "list, show or set environment variables", (*Session).environment},
		{"!", "COMMAND", "run a shell command", (*Session).shell},
		{"?", "[NAME]", "show the signature and documentation of a name", (*Session).help},
	}
}

func findMagic(name string) (magic, bool) {
	all := magics()
	i := slices.IndexFunc(all, func(m magic) bool { return m.name == name })
	if i < 0 {
		return magic{}, false
	}
	return all[i], true
}

func (s *Session) runMagic(ctx context.Context, p piece) (Result, *Error) {
	m, ok := findMagic(p.magic)
	if !ok {
		return Result{}, failf("%s:%d: there is no magic %s; %%help lists them", p.cell, p.line+1, p.magic)
	}
	given, required := strings.TrimSpace(p.text) != "", m.argument != "" && m.argument[0] != '['
	if required && !given || given && m.argument == "" {
		return Result{}, failf("%s:%d: usage: %s", p.cell, p.line+1, m.usage())
	}
	return m.run(s, ctx, p)
}

const helpIntroduction = `Cells are Go. The packages sp, display, mat, floats, stat, optimize, plot, plotter, vg and the
standard library need no import. The last expression is shown, a trailing error result may be
left out, and ctx is cancelled by an interrupt. Try ?sp for the library.

`

func (s *Session) help(ctx context.Context, p piece) (Result, *Error) {
	if p.text == "" {
		s.printf("%s", helpIntroduction)
		for _, m := range magics() {
			s.printf("  %-24s %s\n", m.usage(), m.summary)
		}
		return Result{}, nil
	}
	text, err := s.describe(ctx, p.text)
	if err == nil && text == "" {
		reply, _ := s.call(ctx, worker.Request{Op: worker.Describe, Text: p.text})
		err = failf("%s:%d: nothing is called %s", p.cell, p.line+1, strings.TrimSuffix(p.text+"; "+reply.Hint, "; "))
	}
	return Result{Help: text}, err
}

func (s *Session) describe(ctx context.Context, name string) (string, *Error) {
	if m, ok := findMagic(name); ok {
		return m.usage() + "\n\n" + m.summary, nil
	}
	reply, err := s.call(ctx, worker.Request{Op: worker.Describe, Text: name})
	if m, ok := findMagic("%" + name); ok && err == nil && reply.Text == "" {
		return s.describe(ctx, m.name)
	}
	return reply.Text, err
}

func (s *Session) who(ctx context.Context, _ piece) (Result, *Error) {
	reply, err := s.call(ctx, worker.Request{Op: worker.Who})
	s.printf("%s", reply.Text)
	return Result{}, err
}

func (s *Session) time(ctx context.Context, p piece) (Result, *Error) {
	return s.runGo(ctx, worker.Time, p)
}

func (s *Session) timeit(ctx context.Context, p piece) (Result, *Error) {
	return s.runGo(ctx, worker.Timeit, p)
}

func (s *Session) shell(ctx context.Context, p piece) (Result, *Error) {
	_, err := s.call(ctx, worker.Request{Op: worker.Shell, Text: p.text})
	return Result{}, err
}

// path resolves a magic's argument, which may be quoted or start with ~.
func (s *Session) path(argument string) string {
	path := unquote(argument)
	if rest, ok := strings.CutPrefix(path, "~"); ok && (rest == "" || os.IsPathSeparator(rest[0])) {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(s.dir, path)
}

// unquote removes a pair of quotes. It knows no escapes, which would spoil C:\new.
func unquote(text string) string {
	if n := len(text); n >= 2 && text[0] == text[n-1] && strings.ContainsAny(text[:1], "\"'`") {
		return text[1 : n-1]
	}
	return text
}

func (s *Session) load(ctx context.Context, p piece) (Result, *Error) {
	if s.loading == maxLoadDepth {
		return Result{}, failf("%%load %s: files load each other more than %d deep", p.text, maxLoadDepth)
	}
	source, err := os.ReadFile(s.path(p.text))
	if err != nil {
		return Result{}, failf("%%load: %v", err)
	}
	s.loading++
	defer func() { s.loading-- }()
	return s.runSource(ctx, unquote(p.text), string(source))
}

// exportHeader marks the files that %export may overwrite.
const exportHeader = extend.ExportHeader

func (s *Session) export(ctx context.Context, p piece) (Result, *Error) {
	path := s.path(p.text)
	if filepath.Ext(path) != ".go" {
		return Result{}, failf("%%export: %s does not end in .go", p.text)
	}
	switch old, err := os.ReadFile(path); {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return Result{}, failf("%%export: %v", err)
	case len(old) > 0 && !strings.HasPrefix(string(old), exportHeader):
		return Result{}, failf("%%export: %s exists, and is not an earlier export; remove it or choose another name", path)
	}
	reply, failure := s.call(ctx, worker.Request{Op: worker.Export, Sources: s.journal.live})
	if failure != nil {
		return Result{}, failure
	}
	err := atomicfile.Write(path, func(w io.Writer) error {
		_, err := io.WriteString(w, exportHeader+reply.Text)
		return err
	})
	if err != nil {
		return Result{}, failf("%%export: %v", err)
	}
	s.printf("Wrote %s.\n", path)
	return Result{}, s.exportModule(path, reply.Text)
}

func (s *Session) listHistory(_ context.Context, p piece) (Result, *Error) {
	entries := s.History()
	first, last := 1, len(entries)
	if p.text != "" {
		from, to, isRange := strings.Cut(p.text, "-")
		a, errFrom := strconv.Atoi(from)
		b, errTo := strconv.Atoi(to)
		switch {
		case errFrom != nil || isRange && (errTo != nil || b < a):
			return Result{}, failf("%%history: got %s, want a count such as 5 or a range such as 2-4", p.text)
		case isRange:
			first, last = a, b
		default:
			first, last = last-a, last-1 // the last entry is this %history
		}
	}
	for _, e := range entries {
		if first <= e.Number && e.Number <= last {
			label := fmt.Sprintf("%4d: ", e.Number)
			s.printf("%s%s\n", label, strings.ReplaceAll(strings.TrimRight(e.Source, "\r\n"), "\n", "\n"+strings.Repeat(" ", len(label))))
		}
	}
	return Result{}, nil
}

func (s *Session) reset(context.Context, piece) (Result, *Error) {
	s.stopWorker()
	s.imports.forget()
	s.journal = journal{dir: s.dir}
	_, err := s.worker()
	return Result{}, err
}

func (s *Session) cd(ctx context.Context, p piece) (Result, *Error) {
	if p.text != "" {
		request := worker.Request{Op: worker.Chdir, Text: s.path(p.text)}
		if _, err := s.call(ctx, request); err != nil {
			return Result{}, err
		}
		s.record(step{request: request})
	}
	s.printf("%s\n", s.dir)
	return Result{}, nil
}

func (s *Session) environment(ctx context.Context, p piece) (Result, *Error) {
	if at := strings.IndexAny(p.text, "= \t"); at >= 0 {
		value := strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(p.text[at:]), "="))
		request := worker.Request{Op: worker.Setenv, Name: p.text[:at], Text: unquote(value)}
		_, err := s.call(ctx, request)
		if err == nil {
			s.record(step{request: request})
			s.env = append(s.env, request.Name+"="+request.Text)
		}
		return Result{}, err
	}
	reply, err := s.call(ctx, worker.Request{Op: worker.Environ})
	if err != nil {
		return Result{}, err
	}
	slices.Sort(reply.Lines)
	for _, line := range reply.Lines {
		switch name, value, _ := strings.Cut(line, "="); {
		case p.text == "" && looksSecret(name):
			s.printf("%s=<hidden>\n", name)
		case p.text == "":
			s.printf("%s\n", line)
		case p.text == name:
			s.printf("%s\n", value)
			return Result{}, nil
		}
	}
	if p.text != "" {
		return Result{}, failf("%%env: %s is not set", p.text)
	}
	return Result{}, nil
}

// looksSecret keeps keys out of a listing, which a notebook would save.
func looksSecret(name string) bool {
	return slices.ContainsFunc([]string{"KEY", "TOKEN", "SECRET", "PASSW", "CREDENTIAL"}, func(word string) bool {
		return strings.Contains(strings.ToUpper(name), word)
	})
}
