package worker

import (
	"cmp"
	"errors"
	"fmt"
	"go/types"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"weak"
)

// A File is a regular file as it was at one time.
type File struct {
	Path  string // absolute, with no links in it
	Stamp string // differs if the file has been written since; empty if there was none
}

// look stamps a file with its size and time, and with a checksum of its start,
// because a file system's clock may tick only every two seconds.
func look(path string) File {
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() {
		return File{Path: path}
	}
	sum := crc32.NewIEEE()
	if f, err := os.Open(path); err == nil {
		defer f.Close()
		_, _ = io.CopyN(sum, f, min(info.Size(), 64<<10))
	}
	return File{path, fmt.Sprint(info.Size(), info.ModTime().UnixNano(), sum.Sum32())}
}

// A ledger notes how cells leave the files that they write. During a replay it
// keeps their writers from every file that is not as the replayed cells left it.
type ledger struct {
	mu      sync.Mutex
	written map[string]File // since the last report
	open    map[string]handle
	ours    map[File]bool // nil except during a replay
	spared  []string
	copies  []string // opened in place of spared files
}

// A handle is a file that a cell has opened for writing, and may write in later cells.
type handle struct {
	file weak.Pointer[os.File]
	last File // when the request began; zero if it was opened since
}

// A writer is a kind of function that changes files.
type writer int

const (
	writesThroughLinks writer = iota + 1
	movesOrRemoves
)

var writers = map[string]writer{
	"os.Create": writesThroughLinks, "os.CreateTemp": writesThroughLinks, "os.OpenFile": writesThroughLinks,
	"os.Truncate": writesThroughLinks, "os.WriteFile": writesThroughLinks, "io/ioutil.WriteFile": writesThroughLinks,
	"io/ioutil.TempFile": writesThroughLinks, "(*gonum.org/v1/plot.Plot).Save": writesThroughLinks,
	"os.Remove": movesOrRemoves, "os.RemoveAll": movesOrRemoves, "os.Rename": movesOrRemoves,
}

// writerOf returns fn's kind, or 0, and which of its arguments are paths, counting a receiver.
func writerOf(fn *types.Func) (kind writer, paths []int) {
	kind = writers[strings.Replace(fn.FullName(), "(*os.Root)", "os", 1)]
	saves := fn.Pkg() != nil && strings.HasPrefix(fn.Pkg().Path(), "github.com/structpred/structpred/") &&
		slices.ContainsFunc([]string{"Save", "Export", "Write"}, func(verb string) bool { return strings.HasPrefix(fn.Name(), verb) })
	first := 0
	if fn.Signature().Recv() != nil {
		first = 1
	}
	for i, p := range slices.Collect(fn.Signature().Params().Variables()) {
		isPath := kind != 0 && !strings.Contains(fn.Name(), "Temp") || saves && p.Name() == "path"
		if isPath && p.Type() == types.Typ[types.String] {
			kind, paths = cmp.Or(kind, writesThroughLinks), append(paths, first+i)
		}
	}
	return kind, paths
}

// resolve returns the name under which the ledger knows a file.
func (kind writer) resolve(path string) string {
	if real, err := filepath.EvalSymlinks(path); err == nil && kind == writesThroughLinks {
		path = real
	}
	folder, name := filepath.Split(path)
	if !filepath.IsAbs(path) {
		here, _ := os.Getwd()
		folder = here + string(filepath.Separator) + folder
	}
	if real, err := filepath.EvalSymlinks(folder); err == nil {
		folder = real
	}
	return filepath.Join(folder, name)
}

// wrap puts a function that changes files under the ledger.
func (l *ledger) wrap(fn *types.Func, code reflect.Value) reflect.Value {
	if fn.FullName() == "(*os.File).Close" {
		return reflect.ValueOf(func(f *os.File) error {
			defer l.closed(f)
			return code.Interface().(func(*os.File) error)(f)
		})
	}
	kind, at := writerOf(fn)
	if kind == 0 {
		return code
	}
	opens := code.Type().NumOut() > 0 && code.Type().Out(0) == reflect.TypeFor[*os.File]()
	return reflect.MakeFunc(code.Type(), func(args []reflect.Value) []reflect.Value {
		flag := os.O_RDWR | os.O_TRUNC
		if fn.Name() == "OpenFile" {
			flag = int(args[len(args)-2].Int())
		}
		if flag&(os.O_WRONLY|os.O_RDWR|os.O_TRUNC) == 0 {
			return passOn(code, args)
		}
		paths := pathsIn(args, at, kind)
		if l.spare(paths) {
			return l.pretend(code.Type(), opens, paths[0], flag)
		}
		results := passOn(code, args)
		switch err, _ := results[len(results)-1].Interface().(error); {
		case err != nil:
		case opens:
			l.opened(results[0].Interface().(*os.File))
		default:
			l.wrote(paths...)
		}
		return results
	})
}

func pathsIn(args []reflect.Value, at []int, kind writer) (paths []string) {
	for _, i := range at {
		path := args[i].String()
		if root, ok := args[0].Interface().(*os.Root); ok {
			path = filepath.Join(root.Name(), path)
		}
		paths = append(paths, kind.resolve(path))
	}
	return paths
}

// spare reports whether a replay must leave the paths alone, and notes the files that are why.
func (l *ledger) spare(paths []string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.ours == nil {
		return false
	}
	before := len(l.spared)
	for _, path := range paths {
		_ = filepath.WalkDir(path, func(path string, _ fs.DirEntry, _ error) error {
			if _, open := l.open[path]; !open {
				if now := look(path); now.Stamp != "" && !l.ours[now] {
					l.spared = append(l.spared, path)
				}
			}
			return nil
		})
	}
	return len(l.spared) > before
}

// pretend returns the results of a writer that succeeded. One that opens a file opens a copy.
func (l *ledger) pretend(signature reflect.Type, opens bool, path string, flag int) (results []reflect.Value) {
	if opens {
		f, err := l.openCopy(path, flag)
		return []reflect.Value{reflect.ValueOf(f), reflect.ValueOf(&err).Elem()}
	}
	for t := range signature.Outs() {
		results = append(results, reflect.Zero(t))
	}
	return results
}

func (l *ledger) openCopy(path string, flag int) (*os.File, error) {
	to, err := os.CreateTemp("", "replay-*"+filepath.Ext(path))
	if err != nil {
		return nil, err
	}
	l.mu.Lock()
	l.copies = append(l.copies, to.Name())
	l.mu.Unlock()
	if flag&os.O_TRUNC == 0 {
		var from *os.File
		if from, err = os.Open(path); err == nil {
			defer from.Close()
			_, err = io.Copy(to, from)
		}
	}
	if err := errors.Join(err, to.Close()); err != nil {
		return nil, err
	}
	return os.OpenFile(to.Name(), flag&^os.O_EXCL, 0)
}

func (l *ledger) wrote(paths ...string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, path := range paths {
		l.note(look(path))
	}
}

func (l *ledger) note(f File) {
	if f.Stamp == "" {
		return
	}
	if l.written[f.Path] = f; l.ours != nil {
		l.ours[f] = true
	}
}

func (l *ledger) opened(f *os.File) {
	path := writesThroughLinks.resolve(f.Name())
	l.mu.Lock()
	defer l.mu.Unlock()
	l.open[path] = handle{file: weak.Make(f)}
}

func (l *ledger) closed(f *os.File) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for path, h := range l.open {
		if h.file.Value() == f {
			l.settle(path, h)
			delete(l.open, path)
		}
	}
}

func (l *ledger) settle(path string, h handle) {
	if now := look(path); now != h.last {
		l.note(now)
	}
}

// begin starts a request. What befell an open file since the last one was not a cell's doing.
func (l *ledger) begin() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for path, h := range l.open {
		l.open[path] = handle{h.file, look(path)}
	}
}

// report ends a request, and returns the files that it wrote and those that it was kept from.
func (l *ledger) report() (written []File, spared []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for path, h := range l.open {
		l.settle(path, h)
		if _, err := h.file.Value().Stat(); err != nil { // closed through an interface, or collected
			delete(l.open, path)
		}
	}
	for _, f := range l.written {
		written = append(written, f)
	}
	clear(l.written)
	spared, l.spared = l.spared, nil
	return written, spared
}

// guard starts a replay of the cells that left the given files.
func (l *ledger) guard(ours []File) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.ours = map[File]bool{}
	for _, f := range ours {
		l.ours[f] = true
	}
}

func (l *ledger) unguard() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, path := range l.copies {
		os.Remove(path)
	}
	l.ours, l.copies = nil, nil
}
