package sp_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/structpred/structpred/lib/sp"
)

func TestReadAwkwardFiles(t *testing.T) {
	folder := filepath.Join("testdata", "files")
	var cases []struct {
		File, Format, Error string
		M                   int
		X                   [][]float64
		Labels              json.RawMessage
		LabelNames          []string `json:"label_names"`
		Queries             map[string][]int
	}
	content, err := os.ReadFile(filepath.Join(folder, "expected.json"))
	if err = errors.Join(err, json.Unmarshal(content, &cases)); err != nil {
		t.Fatal(err)
	}
	for _, c := range cases {
		t.Run(c.File, func(t *testing.T) {
			path := filepath.Join(folder, c.File)
			switch {
			case c.Error != "" && c.Format == "letor":
				checkReading(t, asQueries(path), "error: "+c.File+": "+c.Error)
			case c.Error != "":
				checkReading(t, asSets(path), "error: "+c.File+": "+c.Error)
			case c.Format == "letor":
				checkQueries(t, path, c.X, c.Labels, c.Queries)
			default:
				d, err := sp.ReadLabelSets(path)
				var want [][]int
				if err = errors.Join(err, json.Unmarshal(c.Labels, &want)); err != nil {
					t.Fatal(err)
				}
				same := slices.EqualFunc(d.Y, want, func(y sp.Set, labels []int) bool { return len(y) == c.M && slices.Equal(y.Labels(), labels) })
				if !same || !reflect.DeepEqual(d.X, c.X) || c.LabelNames != nil && !slices.Equal(d.LabelNames, c.LabelNames) {
					t.Errorf("got %v %v %q, want %v %v %q", d.X, d.Y, d.LabelNames, c.X, want, c.LabelNames)
				}
			}
		})
	}
}

func checkQueries(t *testing.T, path string, x [][]float64, labels []byte, queries map[string][]int) {
	d, err := sp.ReadQueries(path)
	var grades []float64
	if err = errors.Join(err, json.Unmarshal(labels, &grades)); err != nil {
		t.Fatal(err)
	}
	var groups [][]int
	for _, rows := range queries {
		groups = append(groups, rows)
	}
	slices.SortFunc(groups, slices.Compare)
	wantX, wantY := make([][]float64, len(groups)), make([]sp.Grades, len(groups))
	for g, rows := range groups {
		for _, i := range rows {
			wantX[g], wantY[g] = append(wantX[g], x[i]...), append(wantY[g], grades[i])
		}
	}
	if !reflect.DeepEqual(d.X, wantX) || !reflect.DeepEqual(d.Y, wantY) || d.PartWidth != len(x[0]) {
		t.Errorf("got %v %v in parts of %d, want %v %v", d.X, d.Y, d.PartWidth, wantX, wantY)
	}
}

// publicDataFolder returns $SP_DATA, and keeps Fetch from the network and the user's cache.
func publicDataFolder(t *testing.T) string {
	folder := os.Getenv("SP_DATA")
	if folder == "" || os.Getenv("SP_SLOW") == "" {
		t.Skip("needs the public data sets in $SP_DATA, and SP_SLOW=1")
	}
	server := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(server.Close)
	t.Setenv("SP_DATA_URL", server.URL)
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	return folder
}

func sumOfFeatures(x [][]float64) (sum float64) {
	for _, row := range x {
		for _, v := range row {
			sum += v
		}
	}
	return sum
}

func TestFetchMulanSets(t *testing.T) {
	publicDataFolder(t)
	// The sums of the training features and labels are numpy's, where they are known.
	for name, want := range map[string]struct {
		train, test, d, m int
		xSum              float64
		ySum              int
	}{
		"emotions": {391, 202, 72, 6, 77550.03357, 709},
		"scene":    {1211, 1196, 294, 6, 109279.075549, 1286},
		"yeast":    {1500, 917, 103, 14, -3.196784, 6342},
		"medical":  {333, 645, 1449, 45, 4410, 418},
		"enron":    {1123, 579, 1001, 53, 94535, 3803},
		"bibtex":   {train: 4880, test: 2515, d: 1836, m: 159},
		"birds":    {train: 322, test: 323, d: 260, m: 19},
		"CAL500":   {train: 402, test: 100, d: 68, m: 174},
		"corel5k":  {train: 4500, test: 500, d: 499, m: 374},
	} {
		train, test, err := sp.Fetch(t.Context(), name)
		if err != nil {
			t.Fatal(err)
		}
		sizes := []int{len(train.X), len(test.X), len(train.X[0]), len(test.X[0]), len(train.Y[0]), len(test.Y[0])}
		if !slices.Equal(sizes, []int{want.train, want.test, want.d, want.d, want.m, want.m}) {
			t.Errorf("%s: got the sizes %v, want %+v", name, sizes, want)
		}
		ySum := 0
		for _, y := range train.Y {
			ySum += y.Size()
		}
		if xSum := sumOfFeatures(train.X); want.ySum > 0 && (math.Abs(xSum-want.xSum) > 1e-6 || ySum != want.ySum) {
			t.Errorf("%s: got the sums %v and %d, want %+v", name, xSum, ySum, want)
		}
	}
	if _, _, err := sp.Fetch(t.Context(), "scenes"); err == nil || !strings.Contains(err.Error(), "scene, yeast") {
		t.Errorf("got %v, want the list of sets", err)
	}
}

func dataSizes[Y any](d sp.Data[Y], err error) string {
	if err == nil {
		err = d.Check()
	}
	if err != nil {
		return "error: " + err.Error()
	}
	return fmt.Sprint(len(d.X), cmp.Or(d.PartWidth, len(d.X[0])), len(d.LabelNames))
}

func TestReadPublicFiles(t *testing.T) {
	folder := publicDataFolder(t)
	at := func(name string) string { return filepath.Join(folder, filepath.FromSlash(name)) }
	for _, c := range [][2]string{
		{dataSizes(sp.ReadLabelSets(at("meka-music/Music.arff.gz"))), "592 71 6"},
		{dataSizes(sp.ReadLabelSets(at("meka-music/Music_missing_classes.arff.gz"))), "error: is missing"},
		{dataSizes(sp.ReadQueries(at("ohsumed/S1.txt.gz"))), "21 45 0"},
		{dataSizes(sp.ReadQueries(at("ohsumed/S5.txt.gz"))), "22 45 0"},
		{dataSizes(sp.ReadQueries(at("ohsumed/S1-feature-null.txt.gz"))), "error: is NULL"},
		{dataSizes(sp.ReadSequences(at("ocr/letter.data.gz"))), "6877 128 26"},
		{dataSizes(sp.ReadSequences(at("ocr/letter.data.gz"), sp.InFolds(1))), "704 128 26"},
		{dataSizes(sp.ReadRankings(at("label-ranking/authorship.txt.gz"))), "841 70 4"},
		{dataSizes(sp.ReadRankings(at("label-ranking/vowel.txt.gz"))), "528 10 11"},
		{dataSizes(sp.ReadClasses(at("usps/zip.test.gz"), sp.LabelsFirst(1))), "2007 256 10"},
	} {
		checkReading(t, c[0], c[1])
	}
	for name, want := range map[string]sp.Data[int]{"digits.csv.gz": sp.Digits(), "iris.csv": sp.Iris(), "wine_data.csv": sp.Wine()} {
		if d, err := sp.ReadClasses(at("uci/" + name)); err != nil || !reflect.DeepEqual(d.X, want.X) || !slices.Equal(d.Y, want.Y) {
			t.Errorf("%s differs from the embedded set (%v)", name, err)
		}
	}
	arff, err1 := sp.ReadLabelSets(at("yeast/yeast-test.arff.gz"))
	libsvm, err2 := sp.ReadLabelSets(at("libsvm-yeast/yeast_test.txt.gz"))
	if err := errors.Join(err1, err2); err != nil || !reflect.DeepEqual(arff.X, libsvm.X) || !reflect.DeepEqual(arff.Y, libsvm.Y) {
		t.Errorf("yeast differs between ARFF and LIBSVM (%v)", err)
	}
}

func TestReadOCRTable(t *testing.T) {
	pixels := strings.Repeat("\t1", 128) + "\t\n"
	table := "1\to\t2\t1\t1\t0" + pixels + "2\tn\t-1\t1\t2\t0" + pixels + "3\tz\t-1\t2\t1\t4" + pixels
	d, err := sp.ReadSequences(writeDataFile(t, "letter.data", table))
	if err != nil || fmt.Sprint(d.Y, d.PartWidth, d.ImageWidth, sumOfFeatures(d.X)) != "[[14 13] [25]] 128 8 384" {
		t.Errorf("got %v in parts of %d (%v)", d.Y, d.PartWidth, err)
	}
	checkReading(t, dataSizes(sp.ReadSequences(writeDataFile(t, "letter.data", table), sp.InFolds(4), sp.Like(d))), "1 128 26")
	checkReading(t, asSequences(writeDataFile(t, "letter.data", table+"4\ta\t5\t3\t1\t4"+pixels)), "error: line 4: the file ends in the middle of a word")
	checkReading(t, asSequences(writeDataFile(t, "letter.data", table+"5\ta\t-1\t3\t2\t4"+pixels)), "error: line 4: the letter has position 2")
}

func TestEmbeddedData(t *testing.T) {
	// The sums are those of scikit-learn's copies.
	for want, load := range map[string]func() sp.Data[int]{"1797 64 10 561718.00": sp.Digits, "150 4 3 2078.70": sp.Iris, "178 13 3 159975.30": sp.Wine} {
		d := load()
		d.X[0][0], d.Y[0], d.LabelNames[0] = 99, 99, "changed"
		d = load()
		checkReading(t, fmt.Sprintf("%s %.2f", dataSizes(d, nil), sumOfFeatures(d.X)), want)
		if d.Y[0] != 0 || d.LabelNames[0] == "changed" || len(d.FeatureNames) != len(d.X[0]) {
			t.Errorf("%s: got the class %d and the names %q, %q", d.Name, d.Y[0], d.LabelNames, d.FeatureNames)
		}
	}
	// The usual table of a seven-segment display, with the top segment in the lowest bit.
	patterns := []int{0x3f, 0x06, 0x5b, 0x4f, 0x66, 0x6d, 0x7d, 0x07, 0x7f, 0x6f}
	segments := sp.DigitSegments()
	for i, digit := range sp.Digits().Y {
		for j, lit := range segments.Y[i] {
			if lit != (patterns[digit]>>j&1 == 1) {
				t.Fatalf("row %d, a %d, has the segments %v", i, digit, segments.Y[i].Labels())
			}
		}
	}
}

func ExampleReadLabelSets() {
	data, err := sp.ReadLabelSets("testdata/files/escaped_names.arff")
	fmt.Printf("%v %v %q %v\n", data.X[0], data.Y[0].Labels(), data.LabelNames, err)
	// Output: [1.5] [0] ["Tom's Owl" "Reed & Marsh"] <nil>
}
