package extend

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"github.com/structpred/structpred/interp/internal/bindings"
	"github.com/structpred/structpred/interp/internal/bindings/bind"
)

// A Wish says what a worker must have.
type Wish struct {
	Packages []string // sorted; none is compiled in
	Fetched  Fetched
	Project  []string // as from [Builder.Project]
}

// With returns the wish with more packages, which may come from another project.
func (w Wish) With(packages, project []string) Wish {
	w.Packages = slices.Compact(slices.Sorted(slices.Values(slices.Concat(w.Packages, packages))))
	w.Project = append(slices.DeleteFunc(slices.Clone(w.Project), func(name string) bool { return slices.Contains(project, name) }), project...)
	return w
}

// An UnknownError is the path of a package that no required module could hold.
type UnknownError string

func (e UnknownError) Error() string {
	return fmt.Sprintf("no go.mod names the module of %s; fetch it with %%get %[1]s", string(e))
}

// Build returns a worker that has the packages, from the cache if it can.
func (b *Builder) Build(ctx context.Context, wish Wish) (*Worker, error) {
	alone := Wish{Packages: wish.Packages, Fetched: wish.Fetched}
	if !slices.ContainsFunc(wish.Packages, func(path string) bool { return !b.isStandard(path) && !isOwnPackage(path) }) {
		alone.Fetched = Fetched{}
		return b.build(ctx, alone)
	}
	w, err := b.build(ctx, wish)
	if err != nil && len(wish.Project) > 0 && ctx.Err() == nil {
		// A go.mod that is broken must not stand in the way of what does not need it.
		if w, err := b.build(ctx, alone); err == nil {
			return w, nil
		}
	}
	return w, err
}

func isOwnPackage(path string) bool {
	return isWithin(path, bind.Module) || slices.Contains(fixed, ownModule().provider(path))
}

// A job is one build.
type job struct {
	*Builder
	wish      Wish
	module    *goMod
	untidy    bool // the go command had to complete module
	cgo       bool
	sourceDir string
	scratch   string
}

// newJob merges the go.mod of a wish, and returns the files that it read.
func (b *Builder) newJob(wish Wish) (*job, []string, error) {
	p, err := readProject(wish.Project)
	if err != nil {
		return nil, nil, err
	}
	j := &job{Builder: b, wish: wish, module: newGoMod(), cgo: ownSettings()["CGO_ENABLED"] == "1" && b.settings.CGO == "1"}
	for _, m := range []*goMod{ownModule(), p.goMod, wish.Fetched.goMod()} {
		j.module.merge(m)
	}
	for _, path := range wish.Fetched.Named {
		j.module.pin(path, wish.Fetched.Require[path])
	}
	for _, path := range wish.Packages {
		j.module.requireReplaced(path)
		if module.CheckImportPath(path) != nil || !b.isStandard(path) && !isOwnPackage(path) && j.module.provider(path) == "" {
			return nil, nil, UnknownError(path)
		}
		if elems := strings.Split(path, "/"); slices.Contains(elems, "internal") || elems[0] == "vendor" {
			return nil, nil, fmt.Errorf("%s is internal to its module, and a cell is outside that", path)
		}
	}
	if j.sourceDir, err = b.sourceDir(); err != nil {
		return nil, nil, err
	}
	j.module.pinOurs(j.sourceDir)
	b.needGo("go" + j.module.Go)
	return j, p.files, nil
}

// The cache finds a worker in two steps. All that cannot be edited leads to the
// lists of files that earlier builds read, and the content of those to the program.
func (b *Builder) build(ctx context.Context, wish Wish) (*Worker, error) {
	j, projectFiles, err := b.newJob(wish)
	if err != nil {
		return nil, err
	}
	key := digest(wish.Packages, j.module.files(bind.Module), ownSettings(), b.settings.GOVERSION, b.settings.GOFLAGS, b.settings.CGO)
	if w := b.cached(key); w != nil {
		w.inputs.Files = append(w.inputs.Files, projectFiles...)
		w.Project, w.stamp = wish.Project, w.inputs.stamp()
		return w, nil
	}

	if j.scratch, err = b.cache.scratch(); err != nil {
		return nil, err
	}
	defer b.cache.trim()
	defer os.RemoveAll(j.scratch)
	b.report("reading packages", 0, 0)
	if err := j.writeModule(); err != nil {
		return nil, err
	}
	packages, err := j.list(ctx)
	if err != nil {
		return nil, err
	}
	in := inputsOf(packages)
	w := &Worker{Project: wish.Project, inputs: inputs{in.Dirs, slices.Concat(in.Files, projectFiles)}}
	w.stamp = w.inputs.stamp()
	if j.untidy {
		w.settled = Fetched{Require: j.module.Require, Sum: j.module.Sum, Go: j.module.Go}
	}
	content := in.content()
	dir, err := b.cache.entry("worker-"+key+"-"+content, func(dir string) error {
		if err := j.compile(ctx, packages, filepath.Join(dir, programName)); err != nil {
			return err
		}
		if in.content() != content {
			return errEditedMeanwhile
		}
		return writeJSON(filepath.Join(dir, "manifest.json"), manifest{in, w.settled})
	})
	if errors.Is(err, errEditedMeanwhile) {
		return b.build(ctx, wish)
	}
	w.Program = filepath.Join(dir, programName)
	return w, err
}

// A manifest lies beside a worker in the cache.
type manifest struct {
	Inputs  inputs
	Settled Fetched
}

var errEditedMeanwhile = errors.New("edited during the build")

const programName = "worker.exe" // Windows needs the extension, and nothing else minds it

func (b *Builder) cached(key string) *Worker {
	entries, _ := os.ReadDir(b.cache.Dir)
	for _, entry := range entries {
		var m manifest
		content, ok := strings.CutPrefix(entry.Name(), "worker-"+key+"-")
		if ok && readJSON(filepath.Join(b.cache.Dir, entry.Name(), "manifest.json"), &m) == nil && m.Inputs.content() == content {
			if dir, found := b.cache.find(entry.Name()); found {
				return &Worker{Program: filepath.Join(dir, programName), inputs: m.Inputs, settled: m.Settled}
			}
		}
	}
	return nil
}

func inputsOf(packages []*listed) (in inputs) {
	for _, p := range packages {
		if !p.isLocal() {
			continue
		}
		in.Dirs = append(in.Dirs, p.Dir)
		for _, name := range p.EmbedFiles {
			in.Files = append(in.Files, filepath.Join(p.Dir, name))
		}
		if !slices.Contains(in.Files, p.Module.GoMod) {
			in.Files = append(in.Files, p.Module.GoMod)
		}
	}
	return in
}

// ownSettings returns those of this program's own build that a worker's repeats,
// so that it finds our packages in the go command's cache, and computes alike.
func ownSettings() map[string]string {
	settings := map[string]string{}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, s := range info.Settings {
			if slices.Contains([]string{"-trimpath", "-gcflags", "-tags", "CGO_ENABLED", "GOAMD64", "GOARM64", "GOEXPERIMENT"}, s.Key) {
				settings[s.Key] = s.Value
			}
		}
	}
	return settings
}

// flagsAndEnv returns what every go command of the job is given.
func (j *job) flagsAndEnv() (flags, env []string) {
	flags, env = []string{"-modfile=" + filepath.Join(j.scratch, "go.mod"), "-buildvcs=false"}, []string{"GOTMPDIR=" + j.scratch}
	for name, value := range ownSettings() {
		if strings.HasPrefix(name, "-") {
			flags = append(flags, name+"="+value)
		} else {
			env = append(env, name+"="+value)
		}
	}
	return flags, append(env, "CGO_ENABLED="+map[bool]string{false: "0", true: "1"}[j.cgo])
}

// run runs a go command in the job's module.
func (j *job) run(ctx context.Context, args ...string) ([]byte, error) {
	flags, env := j.flagsAndEnv()
	b := *j.Builder
	b.env = slices.Concat(b.env, env)
	return b.output(ctx, j.sourceDir, slices.Insert(args, 1, flags...)...)
}

func (j *job) writeModule() error { return writeFiles(j.scratch, j.module.files(bind.Module)) }

// reread takes in what the go command has added to the job's go.mod and go.sum.
func (j *job) reread() error {
	file, sum, err := readGoMod(filepath.Join(j.scratch, "go.mod"))
	if err == nil {
		j.module = goModOf(file, sum, j.sourceDir)
	}
	return err
}

var relativePath = regexp.MustCompile(`(?m)(^|\s)\.\.[/\\][^:\n]*`)

// absolute rewrites the file names in a message of the go command, which are relative to our source.
func (j *job) absolute(message string) string {
	return relativePath.ReplaceAllStringFunc(message, func(match string) string {
		at := strings.Index(match, "..")
		return match[:at] + filepath.Join(j.sourceDir, match[at:])
	})
}

const (
	mainDir = "interp/extended"

	mainSource = `package main

import (
	"` + bind.Module + `/interp"
	"` + bind.Module + `/` + mainDir + `/more"
	"` + bind.Module + `/interp/internal/bindings"
)

func main() {
	bindings.Extend(bindings.Group{Packages: more.Packages, Files: more.Files, Instances: more.Instances})
	interp.ServeIfWorker()
}
`
	exposedSource = "package exposed\n\nvar Values = map[string]any{}\n"
)

// compile binds the packages, and builds the worker.
func (j *job) compile(ctx context.Context, packages []*listed, program string) error {
	out, err := j.bind(ctx, packages)
	if err != nil {
		if _, words := j.run(ctx, append([]string{"build", "-mod=readonly"}, j.wish.Packages...)...); words != nil {
			return errors.New(j.absolute(words.Error()))
		}
		return err
	}
	out.Files["main.go"], out.Files["exposed/exposed.go"] = []byte(mainSource), []byte(exposedSource)
	imports := "package main\n" // a package may export nothing, and be imported for its init
	for _, path := range j.wish.Packages {
		imports += fmt.Sprintf("import _ %q\n", path)
	}
	out.Files["imports.go"] = []byte(imports)
	added := map[string][]byte{}
	for name, content := range out.Files {
		added[filepath.Join(j.sourceDir, mainDir, name)] = content
	}
	for _, p := range packages {
		if content := out.Exposures[p.ImportPath]; content != nil {
			dir, err := j.editableDir(p)
			if err != nil {
				return err
			}
			added[filepath.Join(dir, "structpred.gen.go")] = content
		}
	}
	overlay, files := map[string]string{}, map[string][]byte{}
	for name, content := range added {
		stored := filepath.Join("overlay", fmt.Sprint(len(files)))
		overlay[name], files[stored] = filepath.Join(j.scratch, stored), content
	}
	overlayFile := filepath.Join(j.scratch, "overlay.json")
	if err := errors.Join(writeFiles(j.scratch, files), writeJSON(overlayFile, map[string]any{"Replace": overlay}), j.writeModule()); err != nil {
		return err
	}
	return j.goBuild(ctx, "-overlay="+overlayFile, program)
}

func (j *job) bind(ctx context.Context, packages []*listed) (out *bind.Bindings, err error) {
	var sources []*bind.Source
	for _, p := range packages {
		p.Exposable, p.Generic = p.isForeign(), p.isForeign() || slices.Contains(j.wish.Packages, p.ImportPath)
		sources = append(sources, &p.Source)
	}
	plan := bind.Plan{Importable: j.wish.Packages, Group: func(string) string { return "more" }, Restated: bindings.Restated(), Base: bindings.Base{}}
	type result struct {
		out *bind.Bindings
		err error
	}
	done := make(chan result, 1)
	go func() {
		var r result
		defer func() {
			if fault := recover(); fault != nil { // it must not end the front end
				r.err = fmt.Errorf("cannot write the bindings, which is this program's own fault: %v", fault)
			}
			done <- r
		}()
		var program *bind.Program
		if program, r.err = bind.Load(sources, runtime.GOARCH); r.err == nil {
			r.out, r.err = program.Bind(plan)
		}
	}()
	select {
	case r := <-done:
		return r.out, r.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// editableDir returns a directory of the package to which an overlay may add a
// file. None may in the module cache, so such a module is built from a copy.
func (j *job) editableDir(p *listed) (string, error) {
	if p.isLocal() {
		return p.Dir, nil
	}
	root, err := j.cache.entry("module-"+digest(p.Module.Dir), func(dir string) error {
		goMod, err := os.ReadFile(p.Module.GoMod) // an old module has none of its own
		return errors.Join(err, os.CopyFS(dir, os.DirFS(p.Module.Dir)), writeFiles(dir, map[string][]byte{"go.mod": goMod}))
	})
	j.module.replace(p.Module.Path, module.Version{Path: root})
	return filepath.Join(root, strings.TrimPrefix(p.Dir, p.Module.Dir)), err
}

// goBuild builds the main package. The go command names each package as it starts
// on it, in much the order in which it lists them, which gives the progress.
func (j *job) goBuild(ctx context.Context, overlay, program string) error {
	out, err := j.run(ctx, "list", "-mod=readonly", overlay, "-e", "-deps", "./"+mainDir)
	if err != nil {
		return err
	}
	order := strings.Fields(string(out))
	flags, env := j.flagsAndEnv()
	cmd := j.command(ctx, j.sourceDir, slices.Concat([]string{"build", "-mod=readonly", overlay, "-v", "-ldflags=-s -w", "-o", program}, flags, []string{"./" + mainDir})...)
	cmd.Env = slices.Concat(cmd.Env, env)
	stderr, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return err
	}
	j.report("compiling", 0, len(order))
	var complaints strings.Builder
	for lines, done := bufio.NewScanner(stderr), 0; lines.Scan(); {
		if i := slices.Index(order, lines.Text()); i < 0 {
			complaints.WriteString(lines.Text() + "\n")
		} else {
			done = max(done, i)
			j.report("compiling", done, len(order))
		}
	}
	return inWordsOf(j.absolute(complaints.String()), cmd.Wait())
}
