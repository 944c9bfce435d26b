package extend

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
)

// Project returns the go.mod and the go.work that govern the builder's directory, where there are any.
func (b *Builder) Project() []string {
	return slices.DeleteFunc([]string{b.settings.GOMOD, b.settings.GOWORK}, func(name string) bool {
		return name == "" || name == "off" || name == os.DevNull || isExported(name)
	})
}

// A project is the user's own modules.
type project struct {
	*goMod
	files []string // those that it was read from
}

// readProject reads go.mod and go.work files, of which the later has the say.
func readProject(names []string) (project, error) {
	p := project{goMod: newGoMod()}
	own := map[string]string{} // directories by module path
	for _, name := range names {
		var err error
		if filepath.Base(name) == "go.mod" {
			err = p.readModule(filepath.Dir(name), own)
		} else {
			err = p.readWorkspace(name, own)
		}
		if err != nil {
			return p, err
		}
	}
	for path, dir := range own {
		p.use(path, dir)
	}
	return p, nil
}

func (p *project) readModule(dir string, own map[string]string) error {
	name := filepath.Join(dir, "go.mod")
	file, sum, err := readGoMod(name)
	if err != nil {
		return err
	}
	p.files = append(p.files, name)
	if file.Module != nil && !isOurs(file.Module.Mod.Path) { // in a checkout of ours, what is compiled in wins
		own[file.Module.Mod.Path] = dir
		p.merge(goModOf(file, sum, dir))
	}
	return nil
}

func readGoMod(name string) (file *modfile.File, sum []byte, err error) {
	text, err := os.ReadFile(name)
	if err != nil {
		return nil, nil, err
	}
	sum, _ = os.ReadFile(filepath.Join(filepath.Dir(name), "go.sum")) // the go command says if one is needed
	file, err = modfile.Parse(name, text, nil)
	return file, sum, err
}

func (p *project) readWorkspace(name string, own map[string]string) error {
	text, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	file, err := modfile.ParseWork(name, text, nil)
	if err != nil {
		return err
	}
	p.files = append(p.files, name)
	for _, use := range file.Use {
		if err := p.readModule(resolve(filepath.Dir(name), use.Path), own); err != nil {
			return err
		}
	}
	for _, r := range file.Replace {
		if r.Old.Version == "" { // it also overrides the modules' replacements of single versions
			p.replace(r.Old.Path, r.New)
		}
	}
	p.addReplacements(file.Replace, filepath.Dir(name))
	sum, _ := os.ReadFile(name + ".sum")
	p.addSums(sum)
	return nil
}

// addReplacements adds the replace lines of a file in dir.
func (m *goMod) addReplacements(lines []*modfile.Replace, dir string) {
	for _, r := range lines {
		if m.Replace[r.Old] = r.New; r.New.Version == "" {
			m.Replace[r.Old] = module.Version{Path: resolve(dir, r.New.Path)}
		}
	}
}

// requireReplaced requires the module of a package if a line replaces it and none
// requires it, as go mod tidy would once the package is imported.
func (m *goMod) requireReplaced(pkg string) {
	for old := range m.Replace {
		if isWithin(pkg, old.Path) && m.Require[old.Path] == "" && !isOurs(old.Path) {
			m.require(old.Path, cmp.Or(old.Version, zeroVersion(old.Path)))
		}
	}
}

func resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}
