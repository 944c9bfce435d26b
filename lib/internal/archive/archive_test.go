package archive_test

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/structpred/structpred/lib/internal/archive"
)

type content struct {
	Name   string
	Values [][]float64
}

var sample = content{"two\nlines", [][]float64{{0.1, -5e-324}, {1e308}}}

// written returns the path and the bytes of a file that holds sample.
func written(t *testing.T) (string, []byte) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "model")
	if err := archive.Write(path, sample); err != nil {
		t.Fatal(err)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return path, data
}

// refusal returns the error for a file of these bytes, which must name it and leave the content alone.
func refusal(t *testing.T, path string, data []byte) error {
	t.Helper()
	if err := os.WriteFile(path, data, 0o666); err != nil {
		t.Fatal(err)
	}
	var got content
	err := archive.Read(path, &got)
	if err == nil || strings.Count(err.Error(), path) != 1 || !reflect.DeepEqual(got, content{}) {
		t.Fatalf("%q gave %v and the error %v", data, got, err)
	}
	return err
}

func sealed(body []byte) []byte {
	sum := sha256.Sum256(body)
	return slices.Concat(body, sum[:])
}

func TestReadReturnsWhatWasWritten(t *testing.T) {
	path, _ := written(t)
	var got content
	if err := archive.Read(path, &got); err != nil || !reflect.DeepEqual(got, sample) {
		t.Errorf("got %v, %v; want %v", got, err, sample)
	}
}

func TestEveryCutAndEveryChangedByteIsRefused(t *testing.T) {
	path, data := written(t)
	for i := range data {
		changed := slices.Clone(data)
		changed[i] ^= 1
		for _, damaged := range [][]byte{data[:i], changed} {
			err := refusal(t, path, damaged)
			if i < len("structpred model ") {
				if !strings.Contains(err.Error(), "not a saved model") {
					t.Errorf("byte %d: %v", i, err)
				}
			} else if !errors.Is(err, archive.ErrDamaged) {
				t.Errorf("byte %d: %v", i, err)
			}
		}
	}
	if err := refusal(t, path, append(data, '\n')); !errors.Is(err, archive.ErrDamaged) {
		t.Errorf("an extra byte: %v", err)
	}
}

func TestARightChecksumDoesNotExcuseTheContent(t *testing.T) {
	path, data := written(t)
	line, body, _ := bytes.Cut(data[:len(data)-sha256.Size], []byte("\n"))
	err := refusal(t, path, sealed(slices.Concat([]byte("structpred model 99\n"), body)))
	if text := strings.TrimPrefix(err.Error(), path); errors.Is(err, archive.ErrDamaged) || !strings.Contains(text, "99") || !strings.Contains(text, "upgrade") {
		t.Errorf("a later format: %v", err)
	}
	if err := refusal(t, path, sealed(slices.Concat(line, []byte("\nnonsense")))); !errors.Is(err, archive.ErrDamaged) {
		t.Errorf("nonsense: %v", err)
	}
}

func TestAFailedWriteLeavesTheOldFileAlone(t *testing.T) {
	path, before := written(t)
	if archive.Write(path, func() {}) == nil {
		t.Fatal("a func was written")
	}
	after, _ := os.ReadFile(path)
	if files, _ := os.ReadDir(filepath.Dir(path)); !bytes.Equal(before, after) || len(files) != 1 {
		t.Errorf("the file is now %q, among %v", after, files)
	}
}

func TestTheSystemsErrorsKeepTheirCause(t *testing.T) {
	dir := t.TempDir()
	if err := archive.Read(filepath.Join(dir, "absent"), new(content)); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("an absent file: %v", err)
	}
	if err := archive.Read(dir, new(content)); err == nil || errors.Is(err, archive.ErrDamaged) || strings.Count(err.Error(), dir) != 1 {
		t.Errorf("a folder: %v", err)
	}
}
