package datafile

import (
	"context"
	"io"
)

// EachLine calls visit with each line of a text file that is not blank, and its
// number from 1, for formats that other packages read. The file is unpacked and
// decoded as a table's is, under the same limits, and its first skip lines are left
// out. Errors of visit come back as they are.
func EachLine(ctx context.Context, name string, file io.Reader, skip int, visit func(number int, text string) error) error {
	content, err := unpack(ctx, file, false)
	if err != nil {
		return inFile(name, err)
	}
	lines := newLineReader(content, skip)
	for l, ok := lines.next(); ok; l, ok = lines.next() {
		if err := visit(l.number, l.text); err != nil {
			return err
		}
	}
	if err := lines.err(); err != nil {
		return inFile(name, err)
	}
	return nil
}

// Stem is the name that data takes from its file.
func Stem(path string) string { return stem(path) }
