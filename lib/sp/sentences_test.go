package sp_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/structpred/structpred/lib/sp"
)

// toyTreebank writes sentences such as "the W1 W2 saw W3 ." in CoNLL-U. The words W are
// new each time. XPOS marks them as spans.
func toyTreebank(t *testing.T, n int, seed uint64) string {
	t.Helper()
	rng := rand.New(rand.NewPCG(seed, 0))
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, "# sent_id = %d\n", i)
		id, extra := 0, rng.IntN(2)
		add := func(word, upos, span string, head int, relation string) {
			id++
			fmt.Fprintf(&text, "%d\t%s\t_\t%s\t%s\t_\t%d\t%s\t_\t_\n", id, word, upos, span, head, relation)
		}
		name := func() string { return fmt.Sprintf("W%x", rng.Uint32()) }
		verb := 3 + extra
		add("the", "DET", "O", 2, "det")
		add(name(), "PROPN", "B-who", verb, "nsubj")
		if extra == 1 {
			add(name(), "PROPN", "I-who", 2, "flat")
		}
		add("saw", "VERB", "O", 0, "root")
		add(name(), "NOUN", "B-what", verb, "obj")
		add(".", "PUNCT", "O", verb, "punct")
		text.WriteString("\n")
	}
	return writeSentences(t, text.String())
}

func writeSentences(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "sentences.txt")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// learnSentences has each method learn the toy grammar, and keep it in a file.
func learnSentences[Y any](t *testing.T, read func(string, ...sp.ReadOption) (sp.Data[Y], error), lossOf func([]string) sp.Loss[Y, Y], options ...sp.ReadOption) {
	t.Helper()
	ctx, testFile := t.Context(), toyTreebank(t, 20, 2)
	train := must(read(toyTreebank(t, 80, 1), options...))
	loss := lossOf(train.LabelNames)
	learners := []sp.Learner[Y, Y]{loss.Auto(), loss.CRF(sp.Linear(), 1e-4), loss.SVM(sp.Linear(), 1e3), loss.QS(sp.Ridge(sp.Linear(), 1e-4)), loss.Scale(2).Auto()}
	for _, learner := range learners {
		model, path := must(learner.Fit(ctx, train)), filepath.Join(t.TempDir(), "model")
		if err := model.Save(path); err != nil {
			t.Fatal(err)
		}
		for _, m := range []sp.Model[Y, Y]{model, must(model.Loss().Load(path))} {
			test := must(read(testFile, sp.Like(m)))
			if got := must(m.PredictData(ctx, test)); !reflect.DeepEqual(got, test.Y) || m.Summary().Notes != nil {
				t.Errorf("%v predicts %v, want %v", m, got, test.Y)
			}
		}
	}
	for _, row := range must(loss.Compare(learners[:4]...).CrossValidate(ctx, train)).Cells {
		wantNear(t, "the cross-validated risk", row[0].Mean, 0, 0.02)
	}
}

func TestEveryMethodLearnsSentences(t *testing.T) {
	learnSentences(t, sp.ReadTagged, func(tags []string) sp.Loss[sp.Sequence, sp.Sequence] {
		return sp.SequenceHamming(len(tags), sp.AnyLength)
	})
	learnSentences(t, sp.ReadTagged, sp.SpanFScore, sp.LabelColumns("XPOS"), sp.FeatureColumns("UPOS"))
	learnSentences(t, sp.ReadTrees, func([]string) sp.Loss[sp.Tree, sp.Tree] { return sp.Attachment() })
	learnSentences(t, sp.ReadLabeledTrees, func([]string) sp.Loss[sp.LabeledTree, sp.LabeledTree] { return sp.LabeledAttachment() })
}

func TestLossesOnSentences(t *testing.T) {
	spans := sp.SpanFScore([]string{"O", "B-a", "I-a"})
	wantNear(t, "one of two spans", spans.Of(sp.Sequence{1, 2, 0, 0}, sp.Sequence{1, 2, 0, 1}), 1.0/3, 1e-15)
	wantNear(t, "no spans", spans.Of(sp.Sequence{0}, sp.Sequence{0}), 0, 0)
	wantNear(t, "heads", sp.Attachment().Of(sp.Tree{-1, 0, 0, 2}, sp.Tree{-1, 0, 1, 2}), 0.25, 0)
	wantNear(t, "relations", sp.LabeledAttachment().Of(sp.LabeledTree{{Head: -1}, {Relation: 1}}, sp.LabeledTree{{Head: -1}, {Relation: 2}}), 0.5, 0)
	wantError(t, errorOf(sp.Attachment().Mean([]sp.Tree{{-1, 2, 1}}, []sp.Tree{{-1, 0, 0}})), "cycle")
	wantError(t, errorOf(sp.Attachment().Mean([]sp.Tree{{-1}}, []sp.Tree{{-1, 0}})), "1 words", "2")
	wantError(t, sp.SpanFScore([]string{"NOUN", "VERB"}).Err(), `"NOUN" marks no span`)
}

func TestLabelledTreesDecodeAsEnumerationDoes(t *testing.T) {
	loss := sp.LabeledAttachment()
	var all []sp.LabeledTree
	for code := range 12 * 12 * 12 {
		var tree sp.LabeledTree
		for ; len(tree) < 3; code /= 12 {
			tree = append(tree, sp.Dependency{Head: code%4 - 1, Relation: code % 12 / 4})
		}
		if loss.Labels().Check(tree) == nil {
			all = append(all, tree)
		}
	}
	rng := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		var alpha sp.Weights
		var labels []sp.LabeledTree
		for len(labels) < 8 { // the third relation stays unused, so the enumeration has one that is
			if y := all[rng.IntN(len(all))]; !slices.ContainsFunc(y, func(d sp.Dependency) bool { return d.Relation == 2 }) {
				alpha, labels = append(alpha, rng.NormFloat64()), append(labels, y)
			}
		}
		risk := func(z sp.LabeledTree) (sum float64) {
			for i, y := range labels {
				sum += alpha[i] * loss.Of(z, y)
			}
			return sum
		}
		best := math.Inf(1)
		for _, z := range all {
			best = min(best, risk(z))
		}
		wantNear(t, "the decoder's risk", risk(must(loss.Decode(alpha, labels))), best, 1e-12)
	}
}

func TestOwnWordFeatures(t *testing.T) {
	ctx := t.Context()
	var sentences, tags [][]string
	listed := map[string]bool{}
	rng := rand.New(rand.NewPCG(1, 2))
	for i := range 200 { // only the list tells the tags
		word := fmt.Sprintf("%x", rng.Uint64())
		listed[word], sentences, tags = i%2 == 0, append(sentences, []string{word}), append(tags, []string{fmt.Sprint(i % 2)})
	}
	own := sp.WordFeatures(func(words []string, t int) []string { return []string{fmt.Sprint(listed[words[t]])} })
	loss := sp.SequenceHamming(2, sp.AnyLength)
	model := must(loss.Auto().Fit(ctx, must(sp.Tagged(sentences[:150], tags[:150], own))))
	wantNear(t, "the risk", must(model.Risk(ctx, must(sp.Tagged(sentences[150:], tags[150:], sp.Like(model))))), 0, 0.03)

	path := filepath.Join(t.TempDir(), "model")
	if err := model.Save(path); err != nil {
		t.Fatal(err)
	}
	loaded, unlabelled := must(loss.Load(path)), must(sp.Tagged(sentences, nil))
	wantError(t, errorOf(loaded.PredictData(ctx, unlabelled)), "give sp.WordFeatures again")
	if got := must(loaded.PredictData(ctx, must(sp.Tagged(sentences, nil, own)))); !reflect.DeepEqual(got, must(model.PredictData(ctx, unlabelled))) {
		t.Error("the loaded model predicts otherwise")
	}
}

// A word is a span in 2 of 10 training sentences. In dev it always is, or never.
func TestTheDevSetSetsTheThreshold(t *testing.T) {
	data := func(spans int, options ...sp.ReadOption) sp.Data[sp.Sequence] {
		var sentences, tags [][]string
		for i := range 100 {
			if sentences, tags = append(sentences, []string{"Sure", "and", "maybe"}), append(tags, []string{"B-x", "O", "O"}); i%10 < spans {
				tags[i][2] = "B-x"
			}
		}
		return must(sp.Tagged(sentences, tags, options...))
	}
	train := data(2)
	for _, spans := range []int{0, 10} {
		dev := data(spans, sp.Like(train))
		model := must(sp.SpanFScore(train.LabelNames).Auto().TunedOn(dev).Fit(t.Context(), train))
		wantNear(t, model.String(), must(model.Risk(t.Context(), dev)), 0, 0)
	}
}

func TestMisuseOfSentences(t *testing.T) {
	ctx, path := t.Context(), toyTreebank(t, 10, 1)
	tagged, trees := must(sp.ReadTagged(path, sp.LabelColumns("XPOS"))), must(sp.ReadTrees(path))
	spans, attachment := sp.SpanFScore(tagged.LabelNames), sp.Attachment()
	model := must(spans.Auto().Fit(ctx, tagged))
	dense := sp.Data[sp.Sequence]{X: [][]float64{{1}, {2}}, Y: []sp.Sequence{{0}, {1}}, PartWidth: 1}
	short := trees
	short.Y = slices.Repeat([]sp.Tree{{-1}}, trees.Len())
	for want, err := range map[string]error{
		"use sp.Linear()":              errorOf(attachment.SVM(sp.Gaussian(1), 1).Fit(ctx, trees)),
		"the only options":             errorOf(attachment.SVM(sp.Linear(), 1, sp.SlackRescaling).Fit(ctx, trees)),
		"not by chain QS":              errorOf(spans.ChainQS(sp.AutoRidge()).Fit(ctx, tagged)),
		"no numbers to scale":          errorOf(attachment.Auto().Standardized().Fit(ctx, trees)),
		"only a threshold on spans":    errorOf(attachment.Auto().TunedOn(trees).Fit(ctx, trees)),
		"but its label has 1":          errorOf(attachment.Auto().Fit(ctx, short)),
		"only by a tagger":             errorOf(spans.CRF(sp.Linear(), 1).Fit(ctx, dense)),
		"number their tags":            errorOf(sp.SpanFScore([]string{"O", "I-who", "B-who", "B-what"}).Auto().Fit(ctx, tagged)),
		"use PredictData":              errorOf(model.Predict([]float64{1})),
		`label 0 is "B-who"`:           errorOf(model.Risk(ctx, must(sp.ReadTagged(writeSentences(t, "a B-who\nb O\n"))))),
		`has the columns ["UPOS"]`:     errorOf(model.PredictData(ctx, must(sp.ReadTagged(path, sp.Like(model), sp.FeatureColumns("UPOS"))))),
		"both the tags":                errorOf(sp.ReadTagged(path, sp.FeatureColumns("UPOS"))),
		"an option is for tables":      errorOf(sp.ReadTagged(path, sp.OneHot("a"))),
		"apply only to ReadTagged":     errorOf(sp.ReadClasses(path, sp.WordColumn("1"))),
		"is not made of sentences":     errorOf(sp.ReadTagged(path, sp.Like(dense))),
		"sentence 0 has 1 words and 2": errorOf(sp.Tagged([][]string{{"a"}}, [][]string{{"x", "y"}})),
	} {
		wantError(t, err, want)
	}
}

func TestRelationsThatTrainingLacksAreWrong(t *testing.T) {
	model := must(sp.LabeledAttachment().Auto().Fit(t.Context(), must(sp.ReadLabeledTrees(toyTreebank(t, 30, 1)))))
	text := strings.ReplaceAll(string(must(os.ReadFile(toyTreebank(t, 1, 2)))), "\tobj\t", "\tacl\t")
	test := must(sp.ReadLabeledTrees(writeSentences(t, text), sp.Like(model)))
	wantNear(t, "the risk", must(model.Risk(t.Context(), test)), 1/float64(len(test.Words()[0])), 1e-15)
}

func TestReportsOnSentences(t *testing.T) {
	ctx, train := t.Context(), toyTreebank(t, 40, 1)
	// The models find the toy grammar's answer. In the truth here the second span is
	// of the other type, the full stop hangs from it, and the object is a subject.
	test := writeSentences(t, strings.NewReplacer("B-what", "B-who", "3\tpunct", "4\tpunct", "\tobj", "\tnsubj").Replace(
		"1\tthe\t_\tDET\tO\t_\t2\tdet\t_\t_\n2\tW1\t_\tPROPN\tB-who\t_\t3\tnsubj\t_\t_\n3\tsaw\t_\tVERB\tO\t_\t0\troot\t_\t_\n"+
			"4\tW2\t_\tNOUN\tB-what\t_\t3\tobj\t_\t_\n5\t.\t_\tPUNCT\tO\t_\t3\tpunct\t_\t_\n"))
	tagged := must(sp.ReadTagged(train, sp.LabelColumns("XPOS")))
	tagger := must(sp.SpanFScore(tagged.LabelNames).Auto().Fit(ctx, tagged))
	spans := must(tagger.Report(ctx, must(sp.ReadTagged(test, sp.Like(tagger)))))
	if want := []sp.LabelScore{{Name: "what"}, {Name: "who", Precision: 1, Recall: 0.5, F1: 2.0 / 3, Support: 2}}; !slices.Equal(spans.Labels, want) {
		t.Errorf("got %v, want %v", spans.Labels, want)
	}
	wantNear(t, "span F1", must(spans.Value("micro F1")), 0.5, 0)
	wantNear(t, "accuracy", must(spans.Value("accuracy")), 0.8, 0)

	parser := must(sp.LabeledAttachment().Auto().Fit(ctx, must(sp.ReadLabeledTrees(train))))
	trees := must(parser.Report(ctx, must(sp.ReadLabeledTrees(test, sp.Like(parser)))))
	wantNear(t, "UAS", must(trees.Value("UAS")), 0.8, 0)
	wantNear(t, "LAS", must(trees.Value("LAS")), 0.6, 0)
}

func TestATaggerAndAParserFillInAFile(t *testing.T) {
	ctx, train, path := t.Context(), toyTreebank(t, 60, 1), toyTreebank(t, 600, 2) // more than one batch
	want := string(must(os.ReadFile(path)))
	blank := regexp.MustCompile(`(?m)^(\d+\t\S+\t_)\t\S+(\t\S+\t_)\t\S+\t\S+`).ReplaceAllString(want, "$1\t_$2\t_\t_")
	tagged := must(sp.ReadTagged(train))
	tagger := must(sp.SequenceHamming(len(tagged.LabelNames), sp.AnyLength).Auto().Fit(ctx, tagged))
	parser := must(sp.LabeledAttachment().Auto().Fit(ctx, must(sp.ReadLabeledTrees(train))))

	if got := must(tagger.PredictFile(ctx, writeSentences(t, blank))); !reflect.DeepEqual(got, must(sp.ReadTagged(path)).Y) {
		t.Errorf("PredictFile gave %v", got)
	}
	wantError(t, errorOf(parser.PredictFile(ctx, writeSentences(t, blank))), "line 2", "tag the file first")
	withTags := streamed(t, opened(t, tagger.Export), blank, sp.StreamOptions{})
	if got := streamed(t, opened(t, parser.Export), withTags, sp.StreamOptions{}); got != want || blank == want {
		t.Errorf("got\n%.400s\nwant\n%.400s", got, want)
	}
	wantError(t, errorOf(opened(t, tagger.Save).Predict(ctx, map[string]any{"1": "word"})), "PredictStream")
}

// These files hold hashes of features, which must keep their meaning. They are never rewritten.
func TestStoredModelsOfSentences(t *testing.T) {
	want := string(must(os.ReadFile("testdata/sentences/two.conllu")))
	for _, name := range []string{"tagger-format2.model", "parser-format2.model"} {
		if got := streamed(t, must(sp.Open("testdata/sentences/"+name)), want, sp.StreamOptions{}); got != want {
			t.Errorf("%s gives\n%s", name, got)
		}
	}
}

func TestTagsThatDifferOnlyInCaseAreNoted(t *testing.T) {
	for tag, want := range map[string]bool{"noun": true, "VERB": false} {
		data := must(sp.ReadTagged(writeDataFile(t, "tags.conll", "The DET\ncat NOUN\n\nA DET\ndog "+tag+"\n")))
		if got := fmt.Sprint(data); strings.Contains(got, "taken for different labels") != want {
			t.Errorf("with %s, got %s", tag, got)
		}
	}
}
