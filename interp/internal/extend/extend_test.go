package extend

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"
)

func TestCopiesAreFresh(t *testing.T) {
	for name, copied := range map[string][]byte{"go.mod": ownGoMod, "go.sum": ownGoSum} {
		if text, err := os.ReadFile("../../../" + name); err != nil || !bytes.Equal(text, copied) {
			t.Errorf("the copy of %s is stale (%v): run go generate ./interp/...", name, err)
		}
	}
}

func fileOf(size int) func(string) error {
	return func(dir string) error { return os.WriteFile(filepath.Join(dir, "file"), make([]byte, size), 0o644) }
}

func TestCacheKeepsWhatWasUsedLast(t *testing.T) {
	c := Cache{t.TempDir(), 250}
	for i, name := range []string{"worker-used-again", "scratch-abandoned", "source-idle", "worker-old", "source-in-use", "worker-1", "worker-2"} {
		dir, err := c.entry(name, fileOf(100))
		age := time.Duration(10-i) * time.Minute
		if i < 3 {
			age += inUse
		}
		if err := errors.Join(err, os.Chtimes(dir, time.Time{}, time.Now().Add(-age))); err != nil {
			t.Fatal(err)
		}
	}
	c.find("worker-used-again")
	c.trim()
	var kept []string
	for _, entry := range c.entries() {
		kept = append(kept, entry.name)
	}
	if want := []string{"worker-used-again", "worker-2", "source-in-use"}; !slices.Equal(kept, want) {
		t.Errorf("kept %v, want %v", kept, want)
	}
}

func TestCacheEntryIsWholeOrAbsent(t *testing.T) {
	c := Cache{t.TempDir(), CacheLimit}
	if _, err := c.entry("e", func(dir string) error { return errors.Join(fileOf(1)(dir), os.ErrInvalid) }); err == nil || c.Size() != 0 {
		t.Fatalf("a failed entry gives %v, and leaves %d bytes", err, c.Size())
	}
	var started, makers sync.WaitGroup
	started.Add(4)
	for range 4 {
		makers.Go(func() {
			dir, err := c.entry("e", func(dir string) error {
				started.Done()
				started.Wait()
				return fileOf(7)(dir)
			})
			if content, _ := os.ReadFile(filepath.Join(dir, "file")); err != nil || len(content) != 7 {
				t.Errorf("got %v, and %d bytes", err, len(content))
			}
		})
	}
	if makers.Wait(); c.Size() != 7 {
		t.Errorf("the cache holds %d bytes, want 7", c.Size())
	}
}

func TestCacheIsPrivate(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("sets the cache's place as on Linux")
	}
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	c, err := OpenCache()
	if info, _ := os.Stat(c.Dir); err != nil || info.Mode().Perm() != 0o700 {
		t.Fatalf("got %v, and %v", err, info)
	}
	if err := os.Chmod(c.Dir, 0o777); err != nil {
		t.Fatal(err)
	}
	if _, err := OpenCache(); err == nil {
		t.Error("a cache that anyone can write to is accepted")
	}
}
