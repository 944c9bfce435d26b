// Package extend builds workers that have more packages than are compiled in.
//
// A program cannot load Go code, so this one holds its own source, and has the
// user's go command compile that again, with bindings of the wanted packages:
//
//	get.go       resolves what %get asks for, in a module of its own
//	project.go   reads the user's go.mod and go.work
//	module.go    merges those with our go.mod into the build's
//	list.go      finds the source of the packages
//	build.go     binds them, and compiles
//	inputs.go    notices edits to the user's own packages
//	cache.go     keeps the results
//	export.go    gives an exported program its go.mod
//
// Our source is the main module of every build. Nothing is written to it or to the
// user's modules: the go command sees the new files through -modfile and -overlay.
package extend

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"go/version"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"
)

//go:generate go run ./gen

var (
	//go:embed go.mod.txt
	ownGoMod []byte
	//go:embed go.sum.txt
	ownGoSum []byte
)

// A Source is the source of this module.
type Source struct {
	folders map[string]fs.FS
	digest  func() string
}

// NewSource returns the source that has the given top-level folders.
func NewSource(folders map[string]fs.FS) *Source {
	return &Source{folders, sync.OnceValue(func() string {
		sum := sha256.New()
		for _, name := range slices.Sorted(maps.Keys(folders)) {
			_ = fs.WalkDir(folders[name], ".", func(path string, _ fs.DirEntry, _ error) error {
				if file, err := folders[name].Open(path); err == nil {
					size, _ := io.Copy(sum, file) // a directory has nothing to read
					fmt.Fprintln(sum, path, size, file.Close())
				}
				return nil
			})
		}
		return digest(sum.Sum(nil), ownGoMod, ownGoSum)
	})}
}

func (s *Source) writeTo(dir string) error {
	for name, folder := range s.folders {
		if err := os.CopyFS(filepath.Join(dir, name), folder); err != nil {
			return err
		}
	}
	return writeFiles(dir, map[string][]byte{"go.mod": ownGoMod, "go.sum": ownGoSum})
}

// A Builder runs the user's go command.
type Builder struct {
	// Progress, if set, is told of each step. The total is 0 where it is unknown.
	Progress func(task string, done, total int)

	source    *Source
	cache     Cache
	goCommand string
	env       []string
	settings  settings
}

// settings are those of go env.
type settings struct {
	GOVERSION, GOROOT, GOMOD, GOWORK, GOFLAGS string
	CGO                                       string `json:"CGO_ENABLED"`
}

// ErrNoGo says that there is no go command.
var ErrNoGo = errors.New("the go command is not on PATH: install Go from https://go.dev/dl, or add its folder with %env PATH=…")

// NewBuilder returns a builder for a session with the given working directory and environment.
func NewBuilder(ctx context.Context, source *Source, dir string, env []string) (*Builder, error) {
	b := &Builder{source: source, env: env, goCommand: lookGo(env)}
	if b.goCommand == "" {
		return nil, ErrNoGo
	}
	var err error
	if b.cache, err = OpenCache(); err != nil {
		return nil, err
	}
	b.env = slices.Concat([]string{"GOGC=400"}, env, []string{"GO111MODULE=on", "GOTOOLCHAIN=local", "GOOS=" + runtime.GOOS, "GOARCH=" + runtime.GOARCH})
	out, err := b.output(ctx, dir, "env", "-json", "GOVERSION", "GOROOT", "GOMOD", "GOWORK", "GOFLAGS", "CGO_ENABLED")
	if err == nil {
		err = json.Unmarshal(out, &b.settings)
	}
	b.env = append(b.env, "GOWORK=off")
	b.needGo("")
	return b, err
}

// needGo picks the toolchain. It must be of this program's release, whose runtime
// the engine knows and whose source our type checker reads, and no older than oldest.
func (b *Builder) needGo(oldest string) {
	own, _, _ := strings.Cut(runtime.Version(), " ")
	current, _, _ := strings.Cut(b.settings.GOVERSION, " ")
	wanted := current
	if version.Lang(current) != version.Lang(own) {
		wanted, _, _ = strings.Cut(own, "-")
	}
	if version.Lang(oldest) == version.Lang(own) && version.Compare(oldest, wanted) > 0 {
		wanted = oldest
	}
	if wanted != current {
		b.settings.GOVERSION, b.env = wanted, append(b.env, "GOTOOLCHAIN="+wanted)
	}
}

func lookGo(env []string) string {
	for _, line := range slices.Backward(env) {
		if name, value, _ := strings.Cut(line, "="); name == "PATH" || runtime.GOOS == "windows" && strings.EqualFold(name, "PATH") {
			for _, dir := range filepath.SplitList(value) {
				if found, err := exec.LookPath(filepath.Join(dir, "go")); err == nil && filepath.IsAbs(dir) {
					return found
				}
			}
			break
		}
	}
	return ""
}

func (b *Builder) command(ctx context.Context, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, b.goCommand, args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = dir, b.env, 100*time.Millisecond
	return cmd
}

// output runs the go command. Its error is in that command's words.
func (b *Builder) output(ctx context.Context, dir string, args ...string) ([]byte, error) {
	var complaints bytes.Buffer
	cmd := b.command(ctx, dir, args...)
	cmd.Stderr = &complaints
	out, err := cmd.Output()
	return out, inWordsOf(complaints.String(), err)
}

func inWordsOf(complaints string, err error) error {
	if err == nil || errors.Is(err, exec.ErrWaitDelay) {
		return nil
	}
	lines := slices.DeleteFunc(strings.Split(strings.TrimSpace(complaints), "\n"), func(line string) bool {
		return strings.HasPrefix(line, "go: downloading ")
	})
	words := cmp.Or(strings.Join(lines, "\n"), "go: "+err.Error())
	if strings.Contains(words, "requires go >= ") {
		words += fmt.Sprintf("\nThis program was built with %s, and so must its workers be. Install it again with a newer Go.", runtime.Version())
	}
	return errors.New(words)
}

func (b *Builder) report(task string, done, total int) {
	if b.Progress != nil {
		b.Progress(task, done, total)
	}
}

// sourceDir returns where our source is on disk.
func (b *Builder) sourceDir() (string, error) {
	return b.cache.entry("source-"+b.source.digest(), b.source.writeTo)
}

// digest returns a short name for the values, which must be plain data.
func digest(values ...any) string {
	text, _ := json.Marshal(values)
	return fmt.Sprintf("%.12x", sha256.Sum256(text))
}

func writeFiles(dir string, files map[string][]byte) error {
	for name, content := range files {
		name = filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, content, 0o644)); err != nil {
			return err
		}
	}
	return nil
}
