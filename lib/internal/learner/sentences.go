package learner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/structpred/structpred/lib/internal/conll"
	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/depparse"
	"github.com/structpred/structpred/lib/internal/deptree"
	"github.com/structpred/structpred/lib/internal/kernel"
	"github.com/structpred/structpred/lib/internal/loss"
	"github.com/structpred/structpred/lib/internal/online"
	"github.com/structpred/structpred/lib/internal/output"
	"github.com/structpred/structpred/lib/internal/progress"
	"github.com/structpred/structpred/lib/internal/scale"
	"github.com/structpred/structpred/lib/internal/span"
	"github.com/structpred/structpred/lib/internal/tagger"
	"github.com/structpred/structpred/lib/internal/weights"
)

// Sentences is how QS, the SVM and the CRF are fitted to sentences: a tagger or a
// parser, whichever the loss's outputs call for. Users do not name it.
type Sentences struct {
	Settings online.Settings
	Decoding ChainDecoding
	dev      *dataset.Data
}

// TunedOn is a learner whose threshold on spans is set on Dev. It has no spec.
type TunedOn struct {
	Spec
	Dev dataset.Data
}

func (t TunedOn) Check(l *loss.Loss) error {
	if t.Spec == nil {
		return errors.New("the learner is empty: make one with a method such as loss.Auto")
	}
	if err := cmp.Or(t.Spec.Check(l), l.Err()); err != nil {
		return err
	}
	_, spans := l.Unscaled().(loss.SpanFScore)
	if s, err := sentencesFor(t.Spec); !spans || err != nil || s.Settings.Method != online.CRF || s.Decoding == ByMode {
		return errors.New("only a threshold on spans is tuned on other data: that of Auto or CRF, for SpanFScore")
	}
	if err := cmp.Or(t.Dev.Check(), l.CheckLabels(t.Dev.Y)); err != nil {
		return fmt.Errorf("dev data: %w", err)
	}
	return nil
}

// ForSentences returns what is fitted in place of s if the inputs are sentences,
// and otherwise a Choice with no Spec.
func ForSentences(s Spec, l *loss.Loss, scaling scale.Kind, train dataset.Data) (Choice, error) {
	if _, ok := train.Source.(conll.Source); !ok {
		if _, spans := l.Unscaled().(loss.SpanFScore); spans {
			return Choice{}, loss.ErrNeedsSentences
		}
		return Choice{}, nil
	}
	if scaling != scale.Unscaled {
		return Choice{}, errors.New("sentences have no numbers to scale: leave out Standardized and Scaled")
	}
	var dev *dataset.Data
	if t, ok := s.(TunedOn); ok {
		s, dev = t.Spec, &t.Dev
	}
	chosen, err := sentencesFor(s)
	chosen.dev = dev
	if _, auto := s.(Auto); auto {
		return because(chosen, "the inputs are sentences, and a CRF's probabilities can be decoded for the loss"), nil
	}
	return Choice{Spec: chosen}, err
}

// sentencesFor translates a learner's settings.
func sentencesFor(s Spec) (Sentences, error) {
	set, k, solver := online.Settings{}, kernel.Spec{Kind: kernel.Linear}, Solver{}
	switch s := s.(type) {
	case Auto:
		set.Method = online.CRF
	case CRF:
		set.Method, set.Lambda, k, solver = online.CRF, s.Lambda, s.Kernel, s.Solver
	case SVM:
		set.Method, set.Lambda, k, solver = online.SVM, 0.5/s.cost(), s.Kernel, s.Solver
	case QS:
		set.Method = online.QS
		switch w := s.Weights.Spec.(type) {
		case weights.Ridge:
			set.Lambda, k = w.Lambda, w.Kernel
		case weights.LinearRidge:
			set.Lambda = w.Lambda
		default:
			if auto, ok := w.(weights.Auto); !ok || auto.Kernels != nil || auto.Lambdas != nil {
				return Sentences{}, fmt.Errorf("on sentences, QS takes sp.LinearRidge(λ) or a plain sp.AutoRidge(), not %v", s.Weights)
			}
		}
	default:
		return Sentences{}, fmt.Errorf("sentences are learnt by Auto, CRF, SVM and QS, not by %v", s)
	}
	set.Passes, set.Seed = solver.Passes, solver.Seed
	switch {
	case k.Kind != kernel.Linear:
		return Sentences{}, fmt.Errorf("sentences have too many features for the kernel %v: use sp.Linear()", k)
	case solver != Solver{Passes: solver.Passes, Seed: solver.Seed, Decoding: solver.Decoding}:
		return Sentences{}, errors.New("on sentences the only options are MaxPasses, Seed and a ChainDecoding")
	}
	return Sentences{Settings: set, Decoding: solver.Decoding}, nil
}

func (s Sentences) String() string {
	return fmt.Sprintf("%s on the features of words", s.Settings.Method)
}
func (Sentences) Check(*loss.Loss) error    { return nil }
func (Sentences) Reads(dataset.Source) bool { return true }

func (s Sentences) Fit(ctx context.Context, l *loss.Loss, train dataset.Data) (Predictor, error) {
	t := l.Labels.Type
	if !slices.Contains([]output.Type{output.Sequence, output.Tree, output.LabeledTree}, t) {
		return nil, fmt.Errorf("sentences are given tags or trees, but %s is on %s", l.Name, l.Labels.Name)
	}
	if err := serves(string(s.Settings.Method), t, l); err != nil {
		return nil, err
	}
	source, err := labelled(train)
	if err != nil {
		return nil, fmt.Errorf("training data: %w", err)
	}
	p := &Annotator{state: annotatorState{Columns: source.Columns, Own: source.Own != nil, Names: train.LabelNames}, own: source.Own}
	if t == output.Sequence {
		err = s.fitTagger(ctx, p, l, train)
	} else {
		err = s.fitParser(ctx, p, l, train)
	}
	return p, err
}

// labelled returns the sentences of some data, each of which its label must fit.
func labelled(d dataset.Data) (conll.Source, error) {
	source, ok := d.Source.(conll.Source)
	if !ok {
		return source, errNotSentences
	}
	for i, s := range source.Sentences {
		labels, _ := output.SplitTree(d.Y[i])
		if len(labels) != len(s.Words) {
			return source, fmt.Errorf("row %d has %d words, but its label has %d", i, len(s.Words), len(labels))
		}
	}
	return source, nil
}

var errNotSentences = errors.New("the inputs are not sentences: read them with sp.ReadTagged or sp.ReadTrees")

const notForLoss = "the model does not decode for this loss, but for span F1 if the tags mark spans, and else for the most right words"

func (s Sentences) fitTagger(ctx context.Context, p *Annotator, l *loss.Loss, train dataset.Data) (err error) {
	problem := tagger.Problem{Goal: tagger.Words, Own: p.own.Features(), ByMode: s.Decoding == ByMode || s.Decoding == 0 && l.ByMode}
	switch spec := l.Unscaled().(type) {
	case loss.SpanFScore:
		if n := min(len(spec.Tags), len(train.LabelNames)); !slices.Equal(spec.Tags[:n], train.LabelNames[:n]) {
			return errors.New("the loss and the data number their tags differently: use sp.SpanFScore(train.LabelNames)")
		}
		problem.Goal, p.state.Names = tagger.Spans, spec.Tags
	case loss.Sequence:
	default:
		p.state.Notes = []string{notForLoss}
		if _, err := span.NewScheme(train.LabelNames); err == nil && len(train.LabelNames) == l.Labels.Shape.Size {
			problem.Goal = tagger.Spans
		}
	}
	p.state.Names = named(l.Labels.Shape.Size, p.state.Names)
	problem.Tags = p.state.Names
	problem.Train = tagger.Corpus{Sentences: train.Source.(conll.Source).Sentences, Tags: output.As[[]int](train.Y)}
	if s.dev != nil {
		source, err := labelled(*s.dev)
		if err = cmp.Or(err, p.checkColumns(source), s.dev.SameLabels(train.Header, "the training data")); err != nil {
			return fmt.Errorf("dev data: %w", err)
		}
		problem.Dev = tagger.Corpus{Sentences: source.Sentences, Tags: output.As[[]int](s.dev.Y)}
	}
	p.state.Tagger, err = tagger.Fit(ctx, problem, s.Settings)
	return err
}

func (s Sentences) fitParser(ctx context.Context, p *Annotator, l *loss.Loss, train dataset.Data) (err error) {
	bank := depparse.Treebank{Sentences: train.Source.(conll.Source).Sentences}
	if err := checkForTrees(train.Source.(conll.Source)); err != nil {
		return fmt.Errorf("training data: %w", err)
	}
	if s.Decoding != 0 {
		return errors.New("a ChainDecoding is for sequences, not for trees")
	}
	if _, ok := l.Unscaled().(loss.Attachment); !ok {
		p.state.Notes = []string{notForLoss}
	}
	var relations [][]int
	count := 0
	for _, y := range train.Y {
		heads, labels := output.SplitTree(y)
		if bank.Heads, relations = append(bank.Heads, heads), append(relations, labels); labels != nil {
			count = max(count, slices.Max(labels)+1)
		}
	}
	if count > 0 {
		if p.state.Labeler, err = depparse.FitLabeler(progress.Quiet(ctx), bank, relations, count, s.Settings.Seed); err != nil {
			return err
		}
		p.state.Names = named(count, p.state.Names)
	}
	p.state.Parser, err = depparse.Fit(ctx, bank, s.Settings)
	return err
}

// named returns a name for each of so many labels.
func named(count int, given []string) []string {
	names := make([]string, count)
	for j := range names {
		names[j] = output.NameOf(j, given)
	}
	return names
}

func checkForTrees(source conll.Source) error {
	for i, s := range source.Sentences {
		if len(s.Columns) != 1 || source.Own != nil {
			return errors.New("a parser sees words and their UPOS alone: read them with sp.ReadTrees")
		}
		if len(s.Words) > deptree.MaxWords {
			return fmt.Errorf("row %d exceeds the limit of %d words in a tree", i, deptree.MaxWords)
		}
	}
	return nil
}
