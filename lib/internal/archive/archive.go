// Package archive reads and writes the envelope of a saved model: a line that
// gives the format, from format 2 on a line that gives the release that wrote
// it, the content, and the SHA-256 of all that.
package archive

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/structpred/structpred/lib/atomicfile"
	"github.com/structpred/structpred/lib/internal/spec"
)

const (
	magic = "structpred model "

	// Format is the layout that this release writes. It reads all earlier ones.
	Format = 2

	// Release numbers this release, for the files that it writes. Raise it when
	// a file can hold a kind or a field that the last release does not know.
	Release = 2
)

// ErrDamaged is wrapped by the error for a file that was cut short or changed.
var ErrDamaged = spec.ErrDamaged

// An Envelope is a file whose checksum holds.
type Envelope struct {
	Format  int
	Release int // 0 if the file does not say
	Content []byte
}

// Advice says what opens a file that this release cannot.
func (e Envelope) Advice() string {
	if e.Release > Release {
		return fmt.Sprintf("upgrade to release %d, which wrote it, or to a later one; this is release %d", e.Release, Release)
	}
	return fmt.Sprintf("upgrade to a release later than this one, release %d", Release)
}

// Write stores content at path. Whatever was there stays until the new file is
// whole and on disk.
func Write(path string, content []byte) error {
	return atomicfile.Write(path, func(f io.Writer) error {
		sum := sha256.New()
		header := fmt.Sprintf("%s%d\nrelease %d\n", magic, Format, Release)
		if _, err := io.Copy(io.MultiWriter(f, sum), io.MultiReader(strings.NewReader(header), bytes.NewReader(content))); err != nil {
			return err
		}
		_, err := f.Write(sum.Sum(nil))
		return err
	})
}

// Read returns the file at path, in a format that this release knows.
func Read(ctx context.Context, path string) (Envelope, error) {
	f, err := os.Open(path)
	if err != nil {
		return Envelope{}, err
	}
	defer f.Close()
	defer context.AfterFunc(ctx, func() { f.Close() })()
	e, err := decode(bufio.NewReader(f))
	if inner, ok := errors.AsType[*os.PathError](err); ok {
		err = inner.Err // or the path would be there twice
	}
	if err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return e, cmp.Or(ctx.Err(), err)
}

func decode(r *bufio.Reader) (Envelope, error) {
	start, err := r.Peek(len(magic))
	if err != nil && !errors.Is(err, io.EOF) {
		return Envelope{}, err
	}
	if string(start) != magic {
		return Envelope{}, errors.New("not a saved model")
	}
	all, err := io.ReadAll(r)
	if err != nil {
		return Envelope{}, err
	}
	end := max(len(all)-sha256.Size, 0)
	if sum := sha256.Sum256(all[:end]); !bytes.Equal(sum[:], all[end:]) {
		return Envelope{}, fmt.Errorf("%w: its checksum is wrong", ErrDamaged)
	}
	var e Envelope
	format, content, _ := bytes.Cut(all[len(magic):end], []byte("\n"))
	if e.Format, _ = strconv.Atoi(string(format)); e.Format != 1 {
		var release []byte
		release, content, _ = bytes.Cut(content, []byte("\n"))
		e.Release, _ = strconv.Atoi(string(bytes.TrimPrefix(release, []byte("release "))))
	}
	if e.Format < 1 || e.Format > Format {
		return e, fmt.Errorf("the model is in format %.20q, and this release reads formats up to %d: %s", format, Format, e.Advice())
	}
	e.Content = content
	return e, nil
}
