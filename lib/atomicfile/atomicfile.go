// Package atomicfile replaces a file all at once or not at all.
package atomicfile

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// maxLinks is more than any system follows.
const maxLinks = 255

// Write gives path the content that write produces. What was there stays until the
// new file is whole and on disk, and a failure leaves no other file behind.
//
// As with [os.WriteFile], symbolic links are followed, a file that is there keeps
// its permissions, a read-only one is refused, and a new one gets 0666 less the
// umask. Other hard links to the file keep the old content.
//
// What cannot be replaced is written in place, once write has succeeded: a device,
// a pipe, or a file in a folder where no other may be made.
func Write(path string, write func(io.Writer) error) error {
	if err := replace(path, write); err != nil {
		return &fs.PathError{Op: "cannot write", Path: path, Err: err}
	}
	return nil
}

func replace(path string, write func(io.Writer) error) error {
	mode := fs.FileMode(0o666)
	old, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return cause(err)
	case old.IsDir():
		return errors.New("it is a folder")
	case !old.Mode().IsRegular():
		return overwrite(path, write)
	default:
		probe, err := os.OpenFile(path, os.O_WRONLY, 0) // a rename would not ask
		if err != nil {
			return cause(err)
		}
		probe.Close()
		mode = 0o600 // until it has the old file's group
	}

	target, err := follow(path)
	if err != nil {
		return err
	}
	folder, _ := filepath.Split(target)
	draft, err := os.OpenFile(folder+"."+rand.Text()+".tmp", os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if old != nil && errors.Is(err, fs.ErrPermission) {
		return overwrite(path, write)
	}
	if err != nil {
		return cause(err)
	}
	defer os.Remove(draft.Name())
	defer draft.Close()
	if old != nil {
		// Not every user may give a file away, and not every file system has modes.
		copyOwner(draft, old)
		_ = draft.Chmod(old.Mode().Perm())
	}
	buffer := bufio.NewWriter(nameless{draft})
	if err := write(buffer); err != nil {
		return err
	}
	if err := buffer.Flush(); err != nil {
		return err
	}
	if err := errors.Join(cause(draft.Sync()), cause(draft.Close())); err != nil {
		return err
	}
	return cause(os.Rename(draft.Name(), target))
}

// follow returns where a chain of links ends, which need not exist. It cleans no
// path, because link/.. is not the folder that holds link.
func follow(path string) (string, error) {
	for range maxLinks {
		next, err := os.Readlink(path)
		if err != nil {
			return path, nil
		}
		if folder, _ := filepath.Split(path); !filepath.IsAbs(next) {
			next = folder + next
		}
		path = next
	}
	return "", errors.New("too many links")
}

func overwrite(path string, write func(io.Writer) error) error {
	var content bytes.Buffer
	if err := write(&content); err != nil {
		return err
	}
	return cause(os.WriteFile(path, content.Bytes(), 0o666))
}

// nameless keeps the draft's name, which would only puzzle, out of errors.
type nameless struct{ file *os.File }

func (n nameless) Write(p []byte) (int, error) {
	written, err := n.file.Write(p)
	return written, cause(err)
}

// cause strips the operation and the path from an error of package os.
func cause(err error) error {
	if inner := errors.Unwrap(err); inner != nil {
		return inner
	}
	return err
}
