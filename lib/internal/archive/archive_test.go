package archive_test

import (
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

var sample = []byte("two\nlines\x00")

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
	got, err := archive.Read(t.Context(), path)
	if err == nil || strings.Count(err.Error(), path) != 1 || got.Content != nil {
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
	want := archive.Envelope{Format: archive.Format, Release: archive.Release, Content: sample}
	if got, err := archive.Read(t.Context(), path); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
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

func TestALaterFormatNamesItsRelease(t *testing.T) {
	path, _ := written(t)
	err := refusal(t, path, sealed([]byte("structpred model 99\nrelease 41\ncontent")))
	if text := err.Error(); errors.Is(err, archive.ErrDamaged) || !strings.Contains(text, `"99"`) || !strings.Contains(text, "upgrade to release 41") {
		t.Error(err)
	}
}

func TestFormat1HasNoLineForItsRelease(t *testing.T) {
	path, _ := written(t)
	if err := os.WriteFile(path, sealed(slices.Concat([]byte("structpred model 1\n"), sample)), 0o666); err != nil {
		t.Fatal(err)
	}
	if got, err := archive.Read(t.Context(), path); err != nil || !reflect.DeepEqual(got, archive.Envelope{Format: 1, Content: sample}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestTheSystemsErrorsKeepTheirCause(t *testing.T) {
	dir := t.TempDir()
	if _, err := archive.Read(t.Context(), filepath.Join(dir, "absent")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("an absent file: %v", err)
	}
	if _, err := archive.Read(t.Context(), dir); err == nil || errors.Is(err, archive.ErrDamaged) || strings.Count(err.Error(), dir) != 1 {
		t.Errorf("a folder: %v", err)
	}
}
