package learner

import (
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/chain"
	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/embedding"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/loss"
	"github.com/structpred/structpred/lib/internal/output"
	"github.com/structpred/structpred/lib/internal/progress"
	"github.com/structpred/structpred/lib/internal/result"
	"github.com/structpred/structpred/lib/internal/rows"
	"github.com/structpred/structpred/lib/internal/spec"
	"github.com/structpred/structpred/lib/internal/target"
	"github.com/structpred/structpred/lib/internal/weights"
)

const exportedKind = "exported"

func init() { loaders[exportedKind] = loadExported }

// exported is a predictor that was built on a weigher, with the one regression
// that it needs in place of the weigher and its training rows.
type exported struct {
	Regression weights.Coefficients
	Width      int // of a row, or of a part
	PartWidth  int
	Facts      []result.Fact
	Notes      []string

	// One of these says how to decode.
	QS        *exportedQS `cbor:",omitempty"`
	Threshold *float64    `cbor:",omitempty"`
	Pairs     []float64   `cbor:",omitempty"` // of a chain
}

type exportedQS struct {
	Labels output.Stored // a few, to which the loss binds the decoder that it bound to all
	Parts  []int         // of each of them
	Scores int           // last columns of the regression, which are LabelScores
}

// Export is p.Save, with no more of the training data than prediction needs. l
// has the values of the loss that p was fitted for, and train is that of a QS
// fit. The error is errors.ErrUnsupported for QS that needs all of it.
func Export(ctx context.Context, p Predictor, l *loss.Loss, train dataset.Data, labelScores bool) (spec.Record, error) {
	d := p.Describe()
	e := exported{Facts: d.Facts, Notes: d.Notes}
	if d.QS {
		return e.packQS(ctx, d.Weigher, l, train, labelScores)
	}
	saved, err := p.Save()
	if err != nil {
		return saved, err
	}
	var smaller spec.Record
	switch saved.Kind {
	case "threshold":
		smaller, err = e.packThreshold(ctx, d.Weigher, saved)
	case "chain qs":
		smaller, err = e.packChain(ctx, d.Weigher, saved, l.Labels.Shape.Size)
	case "surrogate":
		var s frameworkState
		smaller, err = refold(saved, &s, &s.Scorer)
	case "crf":
		var s crfState
		smaller, err = refold(saved, &s, &s.Scorer)
	default:
		return saved, nil
	}
	if errors.Is(err, errors.ErrUnsupported) {
		return saved, nil
	}
	return smaller, err
}

func (e exported) pack(ctx context.Context, w weights.Weigher, u *embedding.Embedding) (_ spec.Record, err error) {
	if e.Regression, err = weights.Solve(ctx, w, u); err != nil {
		return spec.Record{}, err
	}
	return spec.Pack(exportedKind, e)
}

func (e exported) packQS(ctx context.Context, w weights.Weigher, l *loss.Loss, train dataset.Data, labelScores bool) (spec.Record, error) {
	d, err := l.Bind(ctx, train.Y, train.PartCounts())
	if err != nil {
		return spec.Record{}, err
	}
	if d.U.Identity || d.U.Groups && l.Labels.Each == nil && train.PartWidth == 0 { // a column for each training row, or nearly
		return spec.Record{}, errors.ErrUnsupported
	}
	e.Width, e.PartWidth, e.QS = train.Width(), train.PartWidth, witness(ctx, l, d, train)
	if !labelScores {
		return e.pack(ctx, w, d.U)
	}
	marks := labelMarks(train.Y, LabelCount(l))
	e.QS.Scores = marks.Width
	return e.pack(ctx, w, embedding.New(d.U.Rows, d.U.Width+marks.Width, func(theta []float64, weight float64, i int) {
		d.U.Add(theta[:d.U.Width], weight, i)
		marks.Add(theta[d.U.Width:], weight, i)
	}))
}

// Solved returns the QS predictor whose regression is c, for rows of this width. The loss
// binds the same decoder to the witnesses as to the training labels.
func Solved(ctx context.Context, l *loss.Loss, c weights.Coefficients, d weights.Description, width int, witnesses []any) (Predictor, error) {
	e := exported{Regression: c, Width: width, Facts: d.Facts, QS: &exportedQS{Labels: output.Stored{Type: l.Labels.Type, Values: witnesses}}}
	if lacksIntercept(l, d) {
		progress.Warn(ctx, noIntercept)
		e.Notes = append(e.Notes, noIntercept)
	}
	e.Notes = append(e.Notes, approximation(l)...)
	return e.predictor(ctx, l)
}

// witness returns as few labels as give the decoder d.
func witness(ctx context.Context, l *loss.Loss, d loss.Decoder, train dataset.Data) *exportedQS {
	few := &exportedQS{Labels: output.Stored{Type: l.Labels.Type, Values: train.Y}, Parts: train.PartCounts()}
	if few.Parts == nil {
		few.Labels.Values = target.Witnesses(ctx, l, d.U, train.Y)
	} else if one, err := l.Bind(ctx, train.Y[:1], few.Parts[:1]); err == nil && one.U.Width == d.U.Width {
		few.Labels.Values, few.Parts = train.Y[:1], few.Parts[:1]
	}
	return few
}

func (e exported) packThreshold(ctx context.Context, w weights.Weigher, saved spec.Record) (spec.Record, error) {
	var s thresholdState
	if err := saved.Unpack(&s); err != nil {
		return saved, err
	}
	x, err := rows.Restore(s.X, s.Sparse)
	if err != nil {
		return saved, err
	}
	e.Width, e.Threshold = x.Width(), &s.Threshold
	return e.pack(ctx, w, s.embedding())
}

func (e exported) packChain(ctx context.Context, w weights.Weigher, saved spec.Record, classes int) (spec.Record, error) {
	var s chainQSState
	if err := saved.Unpack(&s); err != nil {
		return saved, err
	}
	e.Width, e.PartWidth, e.Pairs = s.Parts.Width(), s.Parts.Width(), s.Pairs
	return e.pack(ctx, w, embedding.Groups(s.Classes, classes).Scaled(slices.Repeat([]float64{s.Sharpness}, len(s.Classes))))
}

// refold saves a state again with its expansion on the features, where that was
// on the rows only because they were fewer.
func refold(saved spec.Record, state any, e *expansion) (spec.Record, error) {
	if err := saved.Unpack(state); err != nil {
		return saved, err
	}
	centers, err := rows.Restore(e.Rows, e.SparseRows)
	if err != nil {
		return saved, errors.ErrUnsupported
	}
	outputs := len(e.Bias)
	c, err := weights.Expansion(e.Kernel, centers, linalg.View(outputs, centers.Len(), e.Weights).Transpose())
	if err != nil || c.HasCenters() {
		return saved, err
	}
	floats.Add(e.Bias, c.Bias)
	e.Kernel, e.Rows, e.SparseRows = c.Kernel, nil, nil
	e.Weights = linalg.View(centers.Width(), outputs, c.Weights).Transpose().Data
	return spec.Pack(saved.Kind, state)
}

// fixedScorer is the Scorer of an exported predictor.
type fixedScorer struct {
	theta   weights.Regression
	in, out int
}

func (s fixedScorer) Plan(context.Context, int) (weights.Regression, int, error) {
	return s.scores, weights.BatchSize(s.out), nil
}

func (s fixedScorer) scores(ctx context.Context, x rows.Rows) (linalg.Matrix, error) {
	if x.Width() != s.in {
		return linalg.Matrix{}, spec.ErrDamaged
	}
	return s.theta(ctx, x)
}

func loadExported(ctx context.Context, l *loss.Loss, state spec.Record) (Predictor, error) {
	var e exported
	if err := state.Unpack(&e); err != nil {
		return nil, err
	}
	return e.predictor(ctx, l)
}

func (e exported) predictor(ctx context.Context, l *loss.Loss) (Predictor, error) {
	theta, err := e.Regression.Regression(e.Width)
	if err != nil {
		return nil, err
	}
	columns, labels := len(e.Regression.Bias), l.Labels.Shape.Size
	p := &Pipeline{Scorer: fixedScorer{theta, e.Width, columns}, PartWidth: e.PartWidth, Serial: l.Serial}
	switch {
	case e.QS != nil && e.QS.Labels.Type == l.Labels.Type:
		err = e.QS.decodeIn(ctx, p, l, columns)
	case e.Threshold != nil && l.Labels.Type == output.Set && columns == labels:
		p.decodeAbove(*e.Threshold)
	case l.Labels.Type == output.Sequence && columns == labels && len(e.Pairs) == chain.PairCount(labels):
		p.Shared = e.Pairs
		p.onChain(labels, l.ByMode)
	default:
		err = spec.ErrDamaged
	}
	if e.Regression.HasCenters() {
		p.Resting = e.Regression.Bias
	}
	p.Facts, p.Notes, p.State = e.Facts, e.Notes, func() (spec.Record, error) { return spec.Pack(exportedKind, e) }
	return p, err
}

func (s *exportedQS) decodeIn(ctx context.Context, p *Pipeline, l *loss.Loss, columns int) error {
	if s.Parts != nil && len(s.Parts) != len(s.Labels.Values) || (s.Parts == nil) != (p.PartWidth == 0) {
		return spec.ErrDamaged
	}
	d, err := l.Bind(ctx, s.Labels.Values, s.Parts)
	if err != nil {
		return err
	}
	if d.U.Width+s.Scores != columns || s.Scores != 0 && (s.Scores != LabelCount(l) || s.Parts != nil) {
		return spec.ErrDamaged
	}
	own := func(scores []float64) []float64 { return scores[:len(scores)-s.Scores] }
	p.Decode = func(ctx context.Context, _ rows.Row, scores []float64) (any, error) {
		return d.Decode(ctx, own(scores))
	}
	p.Ties = func(z any, scores []float64) Ties { return tiesOf(l, d.Sorts, z, own(scores)) }
	if s.Scores > 0 {
		p.PerLabel = func(scores []float64) []float64 { return slices.Clone(scores[d.U.Width:]) }
	}
	return nil
}
