package extend

import (
	"bytes"
	"go/version"
	"maps"
	"slices"
	"strings"
	"sync"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/structpred/structpred/interp/internal/bindings/bind"
)

// fixed lists the modules whose bindings are compiled in, or whose insides the
// engine knows. They stay at our versions, whatever else asks for.
var fixed = []string{"git.sr.ht/~sbinet/gg", "github.com/traefik/yaegi", "golang.org/x/image", "gonum.org/v1/gonum", "gonum.org/v1/plot"}

func isOurs(modulePath string) bool {
	return modulePath == bind.Module || slices.Contains(fixed, modulePath)
}

// A goMod is what a go.mod and its go.sum say.
type goMod struct {
	Go      string // as "1.26.0"
	Require map[string]string
	Replace map[module.Version]module.Version `json:"-"` // directories are absolute
	Exclude []module.Version
	Sum     []string
}

func newGoMod() *goMod {
	return &goMod{Require: map[string]string{}, Replace: map[module.Version]module.Version{}}
}

// ownModule is our own go.mod.
var ownModule = sync.OnceValue(func() *goMod {
	file, err := modfile.Parse("go.mod", ownGoMod, nil)
	if err != nil {
		panic(err)
	}
	return goModOf(file, ownGoSum, "")
})

func goModOf(file *modfile.File, sum []byte, dir string) *goMod {
	m := newGoMod()
	if file.Go != nil {
		m.Go = file.Go.Version
	}
	for _, r := range file.Require {
		m.require(r.Mod.Path, r.Mod.Version)
	}
	for _, x := range file.Exclude {
		m.Exclude = append(m.Exclude, x.Mod)
	}
	m.addReplacements(file.Replace, dir)
	m.addSums(sum)
	return m
}

func (m *goMod) require(path, version string) {
	if semver.Compare(version, m.Require[path]) > 0 {
		m.Require[path] = version
	}
}

func (m *goMod) addSums(text []byte) {
	for line := range bytes.Lines(text) {
		if line := strings.TrimSpace(string(line)); line != "" {
			m.Sum = append(m.Sum, line)
		}
	}
}

// merge adds other. Each module gets the higher of its two versions, as the go
// command would give it, and the replacement of other.
//
// A tidy go.mod lists every module that its packages need, and so does the
// result. The go command then reads no other go.mod, and needs no network.
func (m *goMod) merge(other *goMod) {
	if version.Compare("go"+other.Go, "go"+m.Go) > 0 {
		m.Go = other.Go
	}
	for path, version := range other.Require {
		m.require(path, version)
	}
	maps.Copy(m.Replace, other.Replace)
	m.Exclude, m.Sum = append(m.Exclude, other.Exclude...), append(m.Sum, other.Sum...)
}

// replace makes to stand for every version of a module.
func (m *goMod) replace(path string, to module.Version) {
	maps.DeleteFunc(m.Replace, func(old, _ module.Version) bool { return old.Path == path })
	m.Replace[module.Version{Path: path}] = to
}

// pin holds a module at one version.
func (m *goMod) pin(path, version string) {
	m.Require[path] = version
	m.Exclude = slices.DeleteFunc(m.Exclude, func(x module.Version) bool { return x.Path == path })
	m.replace(path, module.Version{Path: path, Version: version})
}

// use makes the module in dir available.
func (m *goMod) use(path, dir string) {
	m.require(path, zeroVersion(path))
	m.replace(path, module.Version{Path: dir})
}

func zeroVersion(path string) string {
	_, major, _ := module.SplitPathVersion(path)
	return module.ZeroPseudoVersion(module.PathMajorPrefix(major))
}

// pinOurs keeps what is compiled in as it is. Our source is in sourceDir.
func (m *goMod) pinOurs(sourceDir string) {
	for _, path := range fixed {
		m.pin(path, ownModule().Require[path])
	}
	delete(m.Require, bind.Module)
	m.replace(bind.Module, module.Version{Path: sourceDir})
}

// provider returns the required module that a package would be in, or "".
func (m *goMod) provider(pkg string) (best string) {
	for path := range m.Require {
		if isWithin(pkg, path) && len(path) > len(best) {
			best = path
		}
	}
	return best
}

func isWithin(pkg, modulePath string) bool { return strings.HasPrefix(pkg+"/", modulePath+"/") }

// files returns the go.mod and go.sum of a module with the given path.
func (m *goMod) files(path string) map[string][]byte {
	file := new(modfile.File)
	_ = file.AddModuleStmt(path) // each of these has been parsed or checked before
	_ = file.AddGoStmt(m.Go)
	for _, path := range slices.Sorted(maps.Keys(m.Require)) {
		file.AddNewRequire(path, m.Require[path], false)
	}
	for _, x := range m.Exclude {
		_ = file.AddExclude(x.Path, x.Version)
	}
	replaced := slices.Collect(maps.Keys(m.Replace))
	module.Sort(replaced)
	for _, old := range replaced {
		_ = file.AddReplace(old.Path, old.Version, m.Replace[old].Path, m.Replace[old].Version)
	}
	file.Cleanup()
	sum := slices.Compact(slices.Sorted(slices.Values(m.Sum)))
	return map[string][]byte{"go.mod": modfile.Format(file.Syntax), "go.sum": []byte(strings.Join(append(sum, ""), "\n"))}
}
