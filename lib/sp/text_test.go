package sp_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/structpred/structpred/lib/sp"
)

// csvOf writes a header and n rows.
func csvOf(t *testing.T, header string, n int, row func(rng *rand.Rand) string) string {
	lines, rng := []string{header}, rand.New(rand.NewPCG(uint64(n), 1))
	for range n {
		lines = append(lines, row(rng))
	}
	path := filepath.Join(t.TempDir(), "data.csv")
	if err := os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// cued returns texts of filler, in which the cue of each of one or two labels is hidden.
func cued(t *testing.T, n int, space string, cues, filler []string) sp.Data[sp.Set] {
	return must(sp.ReadLabelSets(csvOf(t, "text,labels", n, func(rng *rand.Rand) string {
		var words, labels []string
		for _, j := range rng.Perm(len(cues))[:1+rng.IntN(2)] {
			words, labels = append(words, cues[j]), append(labels, "for "+cues[j])
		}
		for range 6 {
			words = slices.Insert(words, rng.IntN(len(words)+1), filler[rng.IntN(len(filler))])
		}
		return strings.Join(words, space) + "," + strings.Join(labels, ";")
	}), sp.TextColumns("text")))
}

func TestExplainAtFindsTheWordThatDecided(t *testing.T) {
	spaced := cued(t, 300, " ", []string{"Thanks", "злой", "wow"}, strings.Fields("the a of it is and дом кот so very"))
	unspaced := cued(t, 300, "", []string{"谢谢", "生气", "哇"}, strings.Fields("我 你 今天 的 了 很 他们 这个 是 在"))
	loss := sp.FScore(3)
	for _, data := range []sp.Data[sp.Set]{spaced, unspaced} {
		for _, learner := range []sp.Learner[sp.Set, sp.Set]{
			loss.Auto(), loss.QS(sp.LinearRidge(0.003)), loss.QS(sp.Ridge(sp.Gaussian(0.3), 0.001)), sp.Hamming(3).SVM(sp.Linear(), 1000),
		} {
			model := must(learner.Fit(t.Context(), must(data.Rows(indicesUpTo(280)...))))
			for row := 280; row < 290; row++ {
				e := must(model.ExplainAt(t.Context(), data, row))
				if len(e.Reasons) != data.Y[row].Size() {
					t.Fatalf("%v: row %d has %d labels, and the reasons %v", learner, row, data.Y[row].Size(), e.Reasons)
				}
				for _, r := range e.Reasons {
					p := r.Passages[0]
					top := slices.MaxFunc(p.Words, func(a, b sp.WordScore) int { return cmp.Compare(a.Score, b.Score) })
					if word := p.Text[top.Start:top.End]; !strings.Contains(strings.TrimPrefix(r.For, "for "), word) {
						t.Errorf("%v: in %q the chief word %s is %q", learner, p.Text, r.For, word)
					}
				}
			}
		}
	}
}

func indicesUpTo(n int) []int {
	indices := make([]int, n)
	for i := range indices {
		indices[i] = i
	}
	return indices
}

func TestALinearScoreIsTheSumOfItsTermsAndAConstant(t *testing.T) {
	data := must(sp.ReadReals(csvOf(t, "note,age,site,y", 400, func(rng *rand.Rand) string {
		good, age, site := rng.IntN(2), rng.IntN(60), rng.IntN(3)
		y := float64(2*good+site+5*min(age/30, 1)) + 0.1*rng.NormFloat64()
		return fmt.Sprintf("it was %s,%d,%c,%v", []string{"bad bad", "good"}[good], age, 'A'+site, y)
	}), sp.AutoColumns(), sp.TextColumns("note")))
	model := must(sp.Squared(sp.Within(-99, 99)).Auto().Fit(t.Context(), data))
	if !strings.Contains(factOf(model.Summary(), "chose"), "steps") {
		t.Errorf("a jump at age 30 needs steps, but got %v", model)
	}
	var constants []float64
	for row, z := range must(model.PredictData(t.Context(), data))[:20] {
		r := must(model.ExplainAt(t.Context(), data, row)).Reasons[0]
		wantNear(t, "the score", r.Score, z, 1e-9)
		for _, term := range r.Terms {
			r.Score -= term.Score
		}
		constants = append(constants, r.Score)
		if !slices.ContainsFunc(r.Terms, func(t sp.Term) bool { return strings.HasPrefix(t.Name, "site = ") }) {
			t.Errorf("no term names the site in %v", r.Terms)
		}
	}
	wantNear(t, "the spread of the constant", slices.Max(constants)-slices.Min(constants), 0, 1e-9)
	wantError(t, errorOf(model.ExplainAt(t.Context(), data, 400)), "no row 400")
	wantError(t, errorOf(model.Explain([]float64{1})), "ExplainAt")
}

func TestExplainAtIsExplainOnDenseRows(t *testing.T) {
	iris, loss := sp.Iris(), sp.Classes(3).ZeroOne()
	model := must(loss.QS(sp.Ridge(sp.Gaussian(1), 0.01)).Fit(t.Context(), iris))
	if got, want := must(model.ExplainAt(t.Context(), iris, 70)), must(model.Explain(iris.X[70])); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	svm := must(loss.SVM(sp.Linear(), 100).Standardized().Fit(t.Context(), iris))
	if r := must(svm.ExplainAt(t.Context(), iris, 0)).Reasons[0]; r.For != iris.LabelNames[0] || !strings.HasPrefix(r.Terms[0].Name, "petal") {
		t.Errorf("got %v, want the petal to speak for %s", r, iris.LabelNames[0])
	}
}

func TestAutoOnPenguins(t *testing.T) {
	data := must(sp.ReadClasses("testdata/penguins_raw.csv", sp.LabelColumns("Species"), sp.AutoColumns()))
	if risk := must(sp.Classes(3).ZeroOne().Auto().CrossValidate(t.Context(), data, sp.Folds(5))); !(risk.Mean < 0.03) {
		t.Errorf("the error is %v, want under 0.03", risk)
	}
}
