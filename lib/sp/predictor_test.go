package sp_test

import (
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/structpred/structpred/lib/sp"
)

func opened(t *testing.T, write func(path string) error) sp.Predictor {
	t.Helper()
	path := filepath.Join(t.TempDir(), "model")
	if err := write(path); err != nil {
		t.Fatal(err)
	}
	return must(sp.Open(path))
}

// streamed returns the output and then the notes, or the error.
func streamed(t *testing.T, p sp.Predictor, content string, options sp.StreamOptions) string {
	var out strings.Builder
	notes, err := p.PredictStream(t.Context(), &out, strings.NewReader(content), options)
	if err != nil {
		return out.String() + "error: " + err.Error()
	}
	return out.String() + strings.Join(notes, "\n")
}

func TestEveryWayToPredictAgrees(t *testing.T) {
	d := readPenguins()
	model := must(sp.Classes(3).ZeroOne().QS(sp.Ridge(sp.Linear(), 10)).Fit(t.Context(), d))
	want, probabilities := must(model.PredictData(t.Context(), d)), must(model.Probabilities(t.Context(), d))
	if slices.Equal(want, d.Y) {
		t.Fatal("the model must make mistakes, or the labels would pass for its predictions")
	}
	records := must(csv.NewReader(strings.NewReader(string(must(os.ReadFile(penguinsPath))))).ReadAll())
	var other strings.Builder // no labels, the columns reversed, one more, and semicolons
	w := csv.NewWriter(&other)
	w.Comma = ';'
	for i, record := range records {
		record = append(slices.Delete(slices.Clone(record), 2, 3), fmt.Sprint("bird ", i))
		slices.Reverse(record)
		_ = w.Write(record) // a builder takes everything
	}
	w.Flush()
	for _, path := range []string{penguinsPath, writeDataFile(t, "new.csv", other.String())} {
		if got := must(model.PredictFile(t.Context(), path)); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", path, got, want)
		}
	}
	p := opened(t, model.Save)
	out := streamed(t, p, other.String(), sp.StreamOptions{Keep: []string{"Individual ID"}, Probabilities: true})
	written := must(csv.NewReader(strings.NewReader(out)).ReadAll())
	if len(written) != len(records) || written[0][1] != "prediction" || written[0][2] != "p_"+d.LabelNames[0] {
		t.Fatalf("got\n%.300s", out)
	}
	var group sync.WaitGroup
	for i, record := range records[1:] {
		group.Go(func() {
			row, name := map[string]any{}, d.LabelNames[want[i]]
			for j, cell := range record {
				row[records[0][j]] = cell
			}
			got, err := p.Predict(t.Context(), row)
			last, _ := strconv.ParseFloat(written[i+1][4], 64)
			if err != nil || got.Text != name || written[i+1][0] != record[6] || written[i+1][1] != name ||
				math.Abs(got.Probabilities[d.LabelNames[2]]-probabilities[i][2]) > 1e-9 || math.Abs(last-probabilities[i][2]) > 1e-6 {
				t.Errorf("row %d: got %+v (%v) and %v, want %s and %v", i, got, err, written[i+1], name, probabilities[i])
			}
		})
	}
	group.Wait()
}

func nearest[Z, Y any](t *testing.T, loss sp.Loss[Z, Y], train sp.Data[Y]) sp.Predictor {
	return opened(t, must(loss.QS(sp.NearestNeighbors(1)).Fit(t.Context(), train)).Save)
}

func TestPredictStream(t *testing.T) {
	file := func(content string) string { return writeDataFile(t, "train", content) }
	classes := nearest(t, sp.Classes(4).ZeroOne(), must(sp.ReadClasses(file("a,c\n1,=1+1\n2,-1\n3,<=50K\n4,\"@a,b\"\n"))))
	sets := nearest(t, sp.Hamming(2), must(sp.ReadLabelSets(file("a,tags\n1,sea;sky\n2,\n"))))
	reals := nearest(t, sp.Squared(), must(sp.ReadReals(file("-0.5,1,1\n7,2,5\n"), sp.LabelsFirst(1))))
	rankings := nearest(t, sp.Kendall(2), must(sp.ReadRankings(file("a,r\n1,y>x\n2,x>y\n"))))
	words := nearest(t, sp.Classes(2).ZeroOne(), must(sp.ReadClasses(file("text,c\n\"good, good\",up\nbad day,down\ngood day,up\nso bad,down\n"), sp.TextColumns("text"))))
	sparse := nearest(t, sp.Classes(2).ZeroOne(), must(sp.ReadClasses(file("0 0:1\n1 1:1 2:1\n"), sp.KeepSparse())))
	sites := nearest(t, sp.Classes(2).ZeroOne(), must(sp.ReadClasses(file("site,c\nhill,x\nlake,y\n"), sp.AutoColumns())))
	sequences := nearest(t, sp.SequenceHamming(2, sp.AnyLength), must(sp.ReadSequences(file("w,a,tag\n1,5,n\n1,6,v\n"), sp.GroupColumn("w"))))
	for _, c := range []struct {
		p             sp.Predictor
		content, keep string
		want          string
	}{
		{classes, "id,a\n+u,1\n-2,2\nv,3\nw,4\n", "id", "id,prediction\n'+u,'=1+1\n-2,-1\nv,<=50K\nw,\"'@a,b\"\n"},
		{classes, gzipText("a\n3\n"), "", "prediction\n<=50K\n"},
		{classes, "b\n1\n", "", "error: none of the features a"},
		{classes, "a\n1\n", "id", `error: no column is named "id"`},
		{classes, "a,b\n1,x\nNA,y\n", "", "error: input: line 3: feature a is missing"},
		{sets, "a\n1\n2\n", "", "prediction\nsea;sky\n\"\"\n"},
		{reals, "1,1\n2,5\n", "", "prediction\n-0.5\n7\n"},
		{reals, "9,2,5\n", "", "prediction\n7\n"},
		{rankings, "a\n1\n", "", "prediction\ny;x\n"},
		{words, "text\nbad, so bad\ngood\n", "", "prediction\ndown\nup\n"},
		{sparse, "1:1\n", "", "prediction\n1\n"},
		{sequences, "a,w\n6,p\n5,p\n5,q\n", "w", "w,prediction\np,v;n\nq,n\n"},
	} {
		checkReading(t, streamed(t, c.p, c.content, sp.StreamOptions{Keep: strings.Fields(c.keep)}), c.want)
	}
	many := streamed(t, sites, "site\n"+strings.Repeat("lake\nsea\n", 3000), sp.StreamOptions{})
	wantParts(t, many[len(many)-200:], `3000 rows have a category in column "site" that training never saw`)
	if strings.Count(many, "prediction") != 1 || strings.Count(many, "\n") < 6001 {
		t.Errorf("got %d lines", strings.Count(many, "\n"))
	}
	checkReading(t, streamed(t, reals, "1,1\n", sp.StreamOptions{Probabilities: true}), "error: no probabilities")
	checkReading(t, streamed(t, sp.Predictor{}, "1,1\n", sp.StreamOptions{}), "error: empty")

	dated := nearest(t, sp.Squared(), must(sp.ReadReals(file("d,ok,n,y\n2020-01-01,no,1,1\n2020-01-05,yes,2,2\n"), sp.AutoColumns())))
	for _, c := range []struct {
		p    sp.Predictor
		row  map[string]any
		want string
	}{
		{dated, map[string]any{"d": time.Date(2020, 1, 4, 0, 0, 0, 0, time.UTC), "OK": true, "n": nil, "more": 3}, "2"},
		{dated, map[string]any{"d": "2020-01-01", "ok": new(false), "n": uint8(1)}, "1"},
		{dated, map[string]any{"d": "2020-01-01", "n": 1}, `error: no column is named "ok"`},
		{dated, map[string]any{"d": "soon", "ok": 1, "n": 1}, `error: column d is "soon"`},
		{dated, map[string]any{"d": []int{1}}, "error: type []int"},
		{reals, map[string]any{"1": 2.0, "2": "5"}, "7"},
		{sets, map[string]any{"a": 1}, "sea;sky"},
		{sparse, map[string]any{"2": 1, "1": 1}, "1"},
		{sparse, map[string]any{"0": 1}, "0"},
	} {
		got, err := c.p.Predict(t.Context(), c.row)
		if err != nil {
			got.Text = "error: " + err.Error()
		}
		checkReading(t, got.Text, c.want)
	}
}
