package sp

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/structpred/structpred/lib/internal/datafile"
	"github.com/structpred/structpred/lib/internal/model"
	"github.com/structpred/structpred/lib/internal/reading"
	"github.com/structpred/structpred/lib/internal/serve"
	"github.com/structpred/structpred/lib/internal/store"
)

// PredictFile returns the prediction for each row of a file. Its columns are
// found by name, in any order. Others, and the labels, may be there or not, and a
// missing one is an error that names it. A tagger or a parser takes a file of sentences.
func (m Model[Z, Y]) PredictFile(ctx context.Context, path string, options ...ReadOption) ([]Z, error) {
	zs, err := predictFile(live(ctx), orZero(m.model), path, options)
	return typedList[Z](zs), err
}

func predictFile(ctx context.Context, m *model.Model, path string, options []ReadOption) ([]any, error) {
	o, err := readOptions(datafile.Unlabeled, options)
	if err != nil {
		return nil, err
	}
	p, err := serve.File(ctx, m, path, o)
	return m.Deliver(ctx, p), err
}

// A Predictor is a model from a file, whatever its outputs: it takes named columns
// and gives named predictions. Any number of goroutines may use it at once.
type Predictor struct{ model *model.Model }

// Open reads a model that Export wrote, or one that Save wrote for a built-in
// loss. It needs no loss to be given. A file holds only data, so opening it runs
// no code, and a damaged one is an error.
func Open(path string) (Predictor, error) { return OpenContext(context.Background(), path) }

// OpenContext is Open, and stops when ctx does.
func OpenContext(ctx context.Context, path string) (Predictor, error) {
	m, err := store.Load(live(ctx), nil, path)
	return Predictor{m}, err
}

// Columns names the columns that a row must have. Those of a model that was
// trained without names are "1", "2" and so on.
func (p Predictor) Columns() []string {
	like, _ := p.likeness() // an empty model has none
	return like.Columns()
}

// LabelNames names the classes, labels or items.
func (p Predictor) LabelNames() []string {
	return slices.Clone(orZero(orZero(p.model).Loss).LabelNames)
}

// Summary describes the model.
func (p Predictor) Summary() Summary { return summaryOf(orZero(p.model).Summary()) }

// String returns the summary as text.
func (p Predictor) String() string { return p.Summary().String() }

func (p Predictor) likeness() (reading.Likeness, error) { return orZero(p.model).Likeness() }

// A Prediction is what a [Predictor] says of one row.
type Prediction struct {
	Text    string    // the Names or the Numbers, joined by ";"
	Names   []string  // a class, a set's labels, a ranking's items from the best, or a sequence's classes
	Numbers []float64 // a real, or the coordinates of a vector or a histogram

	Probabilities map[string]float64 // of each class or label; nil if the model has none
	Notes         []string           // such as a category that training never saw
}

// String returns the Text.
func (p Prediction) String() string { return p.Text }

// Predict returns the prediction for a row. A value is a string, as a file would
// hold it, or a number, a bool or a time.Time; nil is a gap. A missing column is
// an error, except that a model of sparse rows takes it for 0. Other columns are ignored.
func (p Predictor) Predict(ctx context.Context, row map[string]any) (Prediction, error) {
	r, err := serve.Named(live(ctx), orZero(p.model), row)
	return Prediction{r.Text, r.Names, r.Numbers, r.Probabilities, r.Notes}, err
}

// StreamOptions say how [Predictor.PredictStream] reads and writes.
type StreamOptions struct {
	Name          string       // of the input, for errors
	Read          []ReadOption // what the input does not say about itself
	Keep          []string     // columns to copy to the output, such as an identifier
	Probabilities bool         // add a column p_NAME for each class or label
}

// PredictStream reads a file's content from in, as [Model.PredictFile] would, and
// writes CSV with a column "prediction" to out, in constant memory. What a
// spreadsheet would run as a formula gets an apostrophe first. This is "sprepl predict".
//
// A tagger or a parser writes its input back, with the predicted columns filled in.
func (p Predictor) PredictStream(ctx context.Context, out io.Writer, in io.Reader, options StreamOptions) (notes []string, err error) {
	o, err := readOptions(datafile.Unlabeled, options.Read)
	if err != nil {
		return nil, err
	}
	job := serve.Job{Name: cmp.Or(options.Name, "input"), Read: o, Carry: options.Keep, Probabilities: options.Probabilities}
	return serve.Stream(live(ctx), orZero(p.model), out, in, job)
}
