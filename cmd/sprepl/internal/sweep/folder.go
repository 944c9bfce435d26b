package sweep

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/structpred/structpred/lib/atomicfile"
)

// A folder holds a sweep. It is all that the tasks and the process that waits for them share.
//
//	results.csv
//	runs/ID.ipynb           a run that reached its end
//	runs/ID.failed.ipynb    the latest try at one that did not
//	work/ID.json            the outcome of a run, written last
//	work/CODE.ipynb         the notebook as it was when its runs were started
//	work/BATCH.batch        runs that were started together, until they have ended
//	work/BATCH-TASK.log     what Slurm and the task said
//	work/lock
type folder string

func (f folder) results() string           { return filepath.Join(string(f), "results.csv") }
func (f folder) notebook(id string) string { return filepath.Join(string(f), "runs", id+".ipynb") }
func (f folder) failed(id string) string   { return f.notebook(id + ".failed") }
func (f folder) work(name string) string   { return filepath.Join(string(f), "work", name) }
func (f folder) outcome(id string) string  { return f.work(id + ".json") }

// An outcome is how a notebook ended of its own accord. A task that is killed leaves none.
type outcome struct {
	Error    string      `json:",omitempty"`
	Records  [][2]string `json:",omitempty"` // names and values
	Warnings []string    `json:",omitempty"`
	Build    string
}

var errLocked = errors.New("locked")

// open makes the folder, and keeps other sweeps out of it until release is called or this process ends.
func (f folder) open(log Log) (release func(), err error) {
	if entries, _ := os.ReadDir(string(f)); len(entries) > 0 && !exists(f.work("lock")) &&
		(exists(f.results()) || exists(f.work(""))) {
		return nil, fmt.Errorf("%s has a results.csv or a work folder that no sweep made; name another folder with -o", f)
	}
	if err := os.MkdirAll(f.work(""), 0o777); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(f.work("lock"), os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return nil, err
	}
	switch err := lock(file); {
	case errors.Is(err, errLocked):
		defer file.Close()
		owner, _ := io.ReadAll(file)
		return nil, fmt.Errorf("another sweep%s is using %s; wait for it, or name another folder with -o", owner, f)
	case err != nil:
		log.Notef("warning: cannot lock %s (%v), so start no other sweep in it", f, err)
	}
	host, _ := os.Hostname()
	_ = file.Truncate(0) // the text is only for the message above
	fmt.Fprintf(file, " (process %d on %s)", os.Getpid(), host)
	if err := os.MkdirAll(filepath.Dir(f.notebook("")), 0o777); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return func() { file.Close() }, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func remove(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func write(path string, data []byte) error {
	return atomicfile.Write(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

func writeJSON(path string, v any) error {
	return atomicfile.Write(path, func(w io.Writer) error { return json.NewEncoder(w).Encode(v) })
}

func readJSON(path string, v any) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, v); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:6])
}
