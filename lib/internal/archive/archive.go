// Package archive reads and writes the envelope of a saved model: a line that
// gives the format's version, a gob, and the SHA-256 of both.
package archive

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"

	"github.com/structpred/structpred/lib/atomicfile"
)

const (
	magic   = "structpred model "
	version = 1
)

// ErrDamaged is wrapped by the error for a file that was cut short or changed.
var ErrDamaged = errors.New("the file is damaged")

// Write stores content at path. Whatever was there stays until the new file is
// whole and on disk.
func Write(path string, content any) error {
	return atomicfile.Write(path, func(w io.Writer) error { return encode(w, content) })
}

func encode(f io.Writer, content any) error {
	sum := sha256.New()
	w := io.MultiWriter(f, sum)
	if _, err := fmt.Fprintf(w, "%s%d\n", magic, version); err != nil {
		return err
	}
	if err := gob.NewEncoder(w).Encode(content); err != nil {
		return err
	}
	_, err := f.Write(sum.Sum(nil))
	return err
}

// Read decodes the file at path into content, once its checksum holds.
func Read(path string, content any) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	if err := decode(bufio.NewReader(f), content); err != nil {
		if e, ok := errors.AsType[*os.PathError](err); ok {
			err = e.Err // or the path would be there twice
		}
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func decode(r *bufio.Reader, content any) error {
	start, err := r.Peek(len(magic))
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if string(start) != magic {
		return errors.New("not a saved model")
	}
	all, err := io.ReadAll(r)
	if err != nil {
		return err
	}
	end := max(len(all)-sha256.Size, 0)
	if sum := sha256.Sum256(all[:end]); !bytes.Equal(sum[:], all[end:]) {
		return fmt.Errorf("%w: its checksum is wrong", ErrDamaged)
	}
	line, body, _ := bytes.Cut(all[len(magic):end], []byte("\n"))
	if string(line) != strconv.Itoa(version) {
		return fmt.Errorf("the model is in format %.20q, and this release reads format %d: upgrade to open it", line, version)
	}
	if err := gob.NewDecoder(bytes.NewReader(body)).Decode(content); err != nil {
		return fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return nil
}
