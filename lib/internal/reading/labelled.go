package reading

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/structpred/structpred/lib/internal/datafile"
	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/output"
)

// labelKinds holds the types of output that a row of a file can have by itself.
var labelKinds = map[output.Type]datafile.Kind{
	output.Class: datafile.Classes, output.Set: datafile.Sets, output.Ranking: datafile.Rankings,
	output.Real: datafile.Reals, output.Vector: datafile.Vectors, output.Histogram: datafile.Vectors,
}

// A Block is some rows of a file, whose labels have not been interpreted.
type Block struct {
	dataset.Data
	File *datafile.Table
	kind output.Type
}

// Labels returns the block's labels, and the names of all that the file has had so far.
func (b Block) Labels() (ys []any, names []string, err error) {
	switch b.kind {
	case output.Class:
		return listed(b.File.Classes())
	case output.Set:
		return listed(b.File.Sets())
	case output.Ranking:
		return listed(b.File.Rankings())
	case output.Histogram:
		return listed(b.File.Histograms())
	}
	ys, names, err = listed(b.File.Vectors())
	if b.kind == output.Real {
		ys = output.Map(ys, func(y any) any { return y.([]float64)[0] })
	}
	return ys, names, err
}

func listed[T any](labels []T, names []string, err error) ([]any, []string, error) {
	return output.List(labels), names, err
}

// Blocks calls visit with each block of a file of numbers, whose labels are of the given
// type. A block is good until the next. visit may return io.EOF to stop early.
func Blocks(path string, labels output.Type, o Options, visit func(Block) error) error {
	var ok bool
	if o.Kind, ok = labelKinds[labels]; !ok || o.HasParts() {
		return fmt.Errorf("labels of type %s cannot be read a block at a time", labels)
	}
	r, err := o.request()
	switch {
	case err != nil:
		return err
	case r.Raw || len(r.OneHot) > 0:
		return errors.New("only columns of numbers can be read a block at a time, since the coding of any other depends on all the rows")
	}
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	stopped := false
	err = datafile.Stream(path, f, r, func(file *datafile.Table) error {
		d, err := o.inputs(file, nil)
		if err == nil {
			err = visit(Block{d, file, labels})
		}
		stopped = errors.Is(err, io.EOF)
		return err
	})
	if stopped {
		return nil
	}
	return err
}
