package learner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/structpred/structpred/lib/internal/conll"
	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/depparse"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/loss"
	"github.com/structpred/structpred/lib/internal/online"
	"github.com/structpred/structpred/lib/internal/output"
	"github.com/structpred/structpred/lib/internal/progress"
	"github.com/structpred/structpred/lib/internal/result"
	"github.com/structpred/structpred/lib/internal/rows"
	"github.com/structpred/structpred/lib/internal/spec"
	"github.com/structpred/structpred/lib/internal/tagger"
	"github.com/structpred/structpred/lib/internal/words"
)

// The state holds hashes of features, so other features need another kind.
const annotatorKind = "sentences"

func init() { loaders[annotatorKind] = loadAnnotator }

// An Annotator is the predictor of a sentence's tags or tree.
type Annotator struct {
	state annotatorState
	own   *conll.Own // a file cannot hold it
}

type annotatorState struct {
	Columns conll.Columns
	Own     bool     // it was trained with a user's features
	Names   []string // of the tags or relations
	Notes   []string

	Tagger  *tagger.Model     `cbor:",omitempty"`
	Parser  *depparse.Model   `cbor:",omitempty"`
	Labeler *depparse.Labeler `cbor:",omitempty"`
}

func (a *Annotator) Save() (spec.Record, error) { return spec.Pack(annotatorKind, a.state) }

func loadAnnotator(_ context.Context, l *loss.Loss, state spec.Record) (Predictor, error) {
	var s annotatorState
	if err := state.Unpack(&s); err != nil {
		return nil, err
	}
	err := errors.New("it does not predict " + l.Labels.Name)
	switch t := l.Labels.Type; {
	case t == output.Sequence && s.Tagger != nil && s.Parser == nil && slices.Equal(s.Names, s.Tagger.Tags) && len(s.Names) == l.Labels.Shape.Size:
		err = s.Tagger.Restore()
	case s.Tagger != nil:
	case t == output.Tree && s.Parser != nil && s.Labeler == nil:
		err = s.Parser.Restore()
	case t == output.LabeledTree && s.Parser != nil && s.Labeler != nil && len(s.Names) == s.Labeler.Table.Classes:
		err = cmp.Or(s.Parser.Restore(), s.Labeler.Restore())
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", spec.ErrDamaged, err)
	}
	return &Annotator{state: s}, nil
}

// Source returns how the training sentences were read, without them.
func (a *Annotator) Source() conll.Source { return conll.Source{Columns: a.state.Columns, Own: a.own} }

func (a *Annotator) Describe() Description {
	var s result.Summary
	var set online.Settings
	if t := a.state.Tagger; t != nil {
		set = t.Settings
		s.Add("features", "%d, from %s", len(t.Table.Index.Keys), a.state.Columns.Seen(a.state.Own))
		switch {
		case t.ByMode:
			s.Add("decoded", "by the sequence of the highest score")
		case t.Goal == tagger.Words:
			s.Add("decoded", "by each word's most probable tag")
		default:
			s.Add("decoded", "for a corpus's F1, by spans more probable than %.2f", t.Threshold)
		}
		if t.TunedOn > 0 {
			s.Add("threshold", "set on %d held-out sentences, where F1 is %.3f", t.TunedOn, t.TunedF1)
		}
	} else {
		p, parts, trees := a.state.Parser, "arcs", "any, by Chu-Liu-Edmonds"
		if set = p.Settings; p.HasSiblings() {
			parts = "arcs and siblings"
		}
		if p.Projective {
			trees = "projective, by Eisner"
		}
		s.Add("features", "of %s, hashed to %d weights", parts, len(p.Weights))
		s.Add("trees", "%s; %.2g%% of the training arcs cross", trees, 100*p.Crossing)
	}
	s.Add("solver", "AdaGrad with λ = %.4g, stopped after %d passes", set.Lambda, set.Passes)
	return Description{Facts: s.Facts, Notes: a.state.Notes}
}

func (a *Annotator) Predict(context.Context, rows.Rows) (Predictions, error) {
	return Predictions{}, errNotSentences
}

// checkColumns refuses sentences that do not have what the training ones had.
func (a *Annotator) checkColumns(s conll.Source) error {
	if a.state.Parser != nil {
		return checkForTrees(s)
	}
	if want := a.state.Columns.Extra; !slices.EqualFunc(s.Columns.Extra, want, strings.EqualFold) {
		return fmt.Errorf("beside the words it has the columns %q, but the training data had %q; read it with the option sp.Like(model)", s.Columns.Extra, want)
	}
	switch {
	case s.Own != nil && !a.state.Own:
		return errors.New("it has sp.WordFeatures, but the training data had none")
	case s.Own == nil && a.own == nil && a.state.Own:
		return errors.New("the model was trained with a function of yours, which a file cannot hold: give sp.WordFeatures again when you read the data")
	}
	return nil
}

func (a *Annotator) PredictSource(ctx context.Context, source dataset.Source) (Predictions, error) {
	s, ok := source.(conll.Source)
	if !ok {
		return Predictions{}, fmt.Errorf("test data: %w", errNotSentences)
	}
	if err := a.checkColumns(s); err != nil {
		return Predictions{}, fmt.Errorf("test data: %w", err)
	}
	ctx, bar := progress.Start(ctx, "predicting", s.Len())
	defer bar.Finish()
	own, zs := cmp.Or(s.Own, a.own).Features(), make([]any, s.Len())
	err := linalg.Each(ctx, len(zs), own != nil, func(i int) error {
		zs[i] = a.predict(ctx, s.Sentences[i], own)
		bar.Add(1)
		return ctx.Err()
	})
	if err != nil {
		return Predictions{}, err
	}
	return Predictions{Outputs: zs}, nil
}

func (a *Annotator) predict(ctx context.Context, s words.Sentence, own words.Func) any {
	if a.state.Parser == nil {
		return a.state.Tagger.Predict(s, own)
	}
	heads := a.state.Parser.Predict(ctx, s)
	if a.state.Labeler == nil {
		return heads
	}
	return output.JoinTree(heads, a.state.Labeler.Predict(s, heads))
}

// fileBatch is the number of sentences of a file that are held at a time.
const fileBatch = 512

// Annotate predicts for the sentences of a file, whose labels may be absent. It
// calls visit, in order, with each block and its prediction, which is nil for a
// block of comments alone.
func (a *Annotator) Annotate(ctx context.Context, name string, content io.Reader, o conll.Options, own *conll.Own, visit func(b *conll.Block, z any) error) error {
	var blocks []*conll.Block
	source := conll.Source{Columns: a.state.Columns, Own: own}
	flush := func() error {
		p, err := a.PredictSource(progress.Quiet(ctx), source)
		for i := 0; i < len(blocks) && err == nil; i++ {
			var z any
			if blocks[i].Len() > 0 {
				z, p.Outputs = p.Outputs[0], p.Outputs[1:]
			}
			err = visit(blocks[i], z)
		}
		blocks, source.Sentences = nil, nil
		return err
	}
	o.Word = cmp.Or(o.Word, a.state.Columns.Word)
	err := conll.Stream(ctx, name, content, o, func(b *conll.Block) (err error) {
		if blocks = append(blocks, b); b.Len() == 0 {
			return nil
		}
		var s words.Sentence
		if a.state.Parser != nil {
			s, err = b.TaggedSentence()
		} else {
			s, err = b.Sentence(a.state.Columns)
		}
		if source.Sentences = append(source.Sentences, s); err == nil && len(blocks) >= fileBatch {
			err = flush()
		}
		return err
	})
	if err != nil {
		return err
	}
	return flush()
}

// Write writes a block with a prediction from Annotate in its columns.
func (a *Annotator) Write(w io.Writer, b *conll.Block, z any) (err error) {
	switch {
	case z == nil:
	case a.state.Parser == nil:
		err = b.SetTags(a.state.Columns, z.([]int), a.state.Names)
	default:
		heads, relations := output.SplitTree(z)
		err = b.SetTree(heads, relations, a.state.Names)
	}
	if err != nil {
		return err
	}
	return b.Write(w)
}
