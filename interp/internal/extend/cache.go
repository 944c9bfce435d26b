package extend

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A Cache is a directory of one user's, with a subdirectory for each entry. An entry
// is made under another name and then renamed, and never changes after that, so
// that any number of sessions can share the cache without locks.
type Cache struct {
	Dir   string
	limit int64
}

// CacheLimit is the size beyond which the entries that were used longest ago are removed.
const CacheLimit = 1 << 30

// inUse is how long after its last use a build may still be reading an entry.
const inUse = time.Hour

// OpenCache returns the user's cache, which it creates if need be.
func OpenCache() (Cache, error) {
	dir, err := os.UserCacheDir()
	if err != nil {
		return Cache{}, fmt.Errorf("there is no place for built workers: %w", err)
	}
	c := Cache{filepath.Join(dir, "structpred", "workers"), CacheLimit}
	if err := os.MkdirAll(c.Dir, 0o700); err != nil {
		return c, err
	}
	return c, checkPrivate(c.Dir)
}

// find returns the directory of an entry if it is there, and marks it as used.
func (c Cache) find(name string) (dir string, found bool) {
	dir = filepath.Join(c.Dir, name)
	return dir, os.Chtimes(dir, time.Time{}, time.Now()) == nil
}

// entry returns the directory of an entry, which fill makes if there is none.
func (c Cache) entry(name string, fill func(dir string) error) (string, error) {
	dir, found := c.find(name)
	if found {
		return dir, nil
	}
	staging, err := c.scratch()
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(staging)
	if err := fill(staging); err != nil {
		return "", err
	}
	err = os.Rename(staging, dir)
	if _, found := c.find(name); !found { // another session may have been first
		return "", err
	}
	return dir, nil
}

// scratch returns a new directory, which the caller removes.
func (c Cache) scratch() (string, error) { return os.MkdirTemp(c.Dir, "scratch-") }

type cached struct {
	name string
	used time.Time
	size int64
}

// entries returns them, the last used first.
func (c Cache) entries() []cached {
	var all []cached
	dirs, _ := os.ReadDir(c.Dir)
	for _, dir := range dirs {
		info, err := dir.Info()
		if err != nil {
			continue // another session has removed it
		}
		entry := cached{name: dir.Name(), used: info.ModTime()}
		_ = filepath.WalkDir(filepath.Join(c.Dir, dir.Name()), func(_ string, file fs.DirEntry, err error) error {
			if err == nil && !file.IsDir() {
				if info, err := file.Info(); err == nil {
					entry.size += info.Size()
				}
			}
			return nil
		})
		all = append(all, entry)
	}
	slices.SortFunc(all, func(a, b cached) int { return b.used.Compare(a.used) })
	return all
}

// Size returns the bytes that the cache holds.
func (c Cache) Size() (size int64) {
	for _, entry := range c.entries() {
		size += entry.size
	}
	return size
}

// trim removes entries until the rest are within the limit. A finished worker can go at
// any time, as a running one needs no file; anything else only when no build is using it.
func (c Cache) trim() {
	var total int64
	for i, entry := range c.entries() {
		idle := time.Since(entry.used) > inUse
		total += entry.size
		if total > c.limit && i > 0 && (idle || strings.HasPrefix(entry.name, "worker-")) || idle && isScratch(entry) {
			_ = c.remove(entry.name) // it is tried again after the next build
			total -= entry.size
		}
	}
}

func isScratch(entry cached) bool { return strings.HasPrefix(entry.name, "scratch-") }

// Clear removes every entry.
func (c Cache) Clear() (err error) {
	for _, entry := range c.entries() {
		if !isScratch(entry) || time.Since(entry.used) > inUse {
			err = errors.Join(err, c.remove(entry.name))
		}
	}
	return err
}

// remove first renames the entry, so that nobody finds a part of it.
func (c Cache) remove(name string) error {
	bin, err := c.scratch()
	if err != nil {
		return err
	}
	if err = os.Rename(filepath.Join(c.Dir, name), filepath.Join(bin, name)); errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return errors.Join(err, os.RemoveAll(bin))
}
