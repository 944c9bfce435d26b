package datafile

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"
)

// interpret reads content to the end, as a reader of that kind would.
func interpret(content io.Reader, r Request) (t *Table, labels int, err error) {
	if t, err = parse(filepath.Join("no such folder", "data"), content, r); err != nil {
		return nil, 0, err
	}
	if r.Kind.grouped() {
		if _, err := t.Groups(); err != nil {
			return nil, 0, err
		}
	}
	switch r.Kind {
	case Classes, Sequences:
		y, _, err := t.Classes()
		return t, len(y), err
	case Sets:
		y, _, err := t.Sets()
		return t, len(y), err
	case Rankings:
		y, _, err := t.Rankings()
		return t, len(y), err
	case Reals, Vectors:
		y, _, err := t.Vectors()
		return t, len(y), err
	case Queries:
		y, err := t.Grades()
		return t, len(y), err
	}
	return t, len(t.X), nil
}

func compress(text string) string {
	var packed bytes.Buffer
	z := gzip.NewWriter(&packed)
	_, _ = io.WriteString(z, text) // a buffer takes everything
	_ = z.Close()
	return packed.String()
}

func npyFile(descr, order, shape, data string) string {
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }\n", descr, order, shape)
	return npyMagic + "\x01\x00" + string([]byte{byte(len(header)), 0}) + header + data
}

func TestRefusesBeforeAllocating(t *testing.T) {
	var wide strings.Builder
	wide.WriteString("@relation 'r: -C 1'\n")
	for j := range 20000 {
		fmt.Fprintf(&wide, "@attribute a%d real\n", j)
	}
	for name, c := range map[string]struct {
		content string
		kind    Kind
		want    string
	}{
		"huge index":     {"0 1:1\n0 4000000000:1\n", Sets, "line 2: feature 4000000000 exceeds the limit"},
		"overflow":       {"0 99999999999999999999:1\n", Sets, "exceeds the limit"},
		"huge label":     {"2000000000 1:1\n", Sets, "line 1: the label"},
		"wide and long":  {strings.Repeat("0 1000000:1\n", 300), Sets, "line 269: 269 rows of 1000000 columns exceed"},
		"promised width": {"1 999999999 2\n0 1:1\n", Sets, "columns exceed the limit"},
		"promised count": {"1 2 999999999\n0 1:1\n", Sets, "columns exceed the limit"},
		"sparse ARFF":    {wide.String() + "@data\n" + strings.Repeat("{}\n", 20000), Sets, "rows of 20000 columns exceed"},
		"gzip bomb":      {strings.Repeat(compress(strings.Repeat("0", 1<<22)), 1000), Unlabeled, "the line exceeds the limit"},
		"huge shape":     {npyFile("<f8", "False", "4294967296, 4294967296", ""), Unlabeled, "exceeds the limit"},
		"empty promise":  {npyFile("<f8", "True", "1000000, 200", "12345678"), Unlabeled, "the data ends before"},
		"no first row":   {npyFile("|u1", "False", "2, 1000000", ""), Unlabeled, "the data ends before"},
		"huge header":    {npyMagic + "\x02\x00\xff\xff\xff\xff", Unlabeled, "header is damaged"},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, _, err := interpret(strings.NewReader(c.content), Request{Kind: c.kind})
		runtime.ReadMemStats(&after)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
		if used := (after.TotalAlloc - before.TotalAlloc) >> 20; used > 64 {
			t.Errorf("%s: allocated %d MiB", name, used)
		}
	}
}

func TestRefusesEveryTruncationOfGzip(t *testing.T) {
	for _, content := range []string{strings.Repeat("1.25,2.5\n", 300), npyFile("|u1", "False", "2, 2", "abcd")} {
		packed := compress(content)
		for n := 2; n <= len(packed); n++ {
			if _, _, err := interpret(strings.NewReader(packed[:n]), Request{}); (err == nil) != (n == len(packed)) {
				t.Fatalf("%d of %d bytes: got %v", n, len(packed), err)
			}
		}
	}
}

func TestLinesAreCountedAcrossReads(t *testing.T) {
	lines := newLineReader(iotest.OneByteReader(strings.NewReader("a\r\n\r\nb\rc\n\n d\r")), 0)
	got, err := lines.sample(false)
	if want := []line{{1, "a"}, {3, "b"}, {4, "c"}, {6, " d"}}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v (%v), want %v", got, err, want)
	}
}

func TestReadsWhatEncodingCSVWrites(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	words := []string{"x", `say "a"`, "a,b", "a;b", "a|b c", "é"}
	for range 300 {
		var text bytes.Buffer
		w := csv.NewWriter(&text)
		w.Comma = rune(",;\t|"[rng.IntN(4)])
		comma, d := rng.IntN(2) == 0, 1+rng.IntN(4)
		var records [][]string
		if rng.IntN(2) == 0 {
			records = append(records, []string{"p", "q r", "s, t", "u", "v"}[:d+1])
		}
		x, y := make([][]float64, 2+rng.IntN(150)), []string{}
		for i := range x {
			var record []string
			for range d {
				x[i] = append(x[i], rng.NormFloat64()*math.Pow(10, float64(rng.IntN(9)-4)))
				cell := fmt.Sprint(x[i][len(x[i])-1])
				if comma {
					cell = strings.Replace(cell, ".", ",", 1)
				}
				record = append(record, cell)
			}
			y = append(y, words[rng.IntN(len(words))])
			records = append(records, append(record, y[i]))
		}
		if err := w.WriteAll(records); err != nil {
			t.Fatal(err)
		}
		table, _, err := interpret(bytes.NewReader(text.Bytes()), Request{Kind: Classes})
		if err != nil {
			t.Fatalf("%v in\n%.300s", err, &text)
		}
		classes, names, _ := table.Classes()
		if !slices.EqualFunc(table.X, x, slices.Equal) || !slices.EqualFunc(classes, y, func(k int, name string) bool { return names[k] == name }) {
			t.Fatalf("misread\n%.300s", &text)
		}
	}
}

// fuzzRead checks that any content is either refused or becomes a whole table.
func fuzzRead(f *testing.F, pattern string, seeds ...string) {
	paths, _ := filepath.Glob(filepath.Join("..", "..", "sp", "testdata", filepath.FromSlash(pattern)))
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		seeds = append(seeds, string(content))
	}
	requests := []Request{
		{}, {LabelsLast: 2}, {LabelsFirst: 1, OneHot: []string{"a"}}, {Header: new(true), DecimalMark: ','},
		{Features: []string{"b", "a=1"}, FeatureCount: 2, Labels: []string{"p", "q"}}, {Folds: []int{1}},
	}
	for i, seed := range seeds {
		for kind := range Sequences + 1 {
			f.Add(seed, uint8(kind), uint8(0))
			f.Add(seed, uint8(kind), uint8(i+int(kind)))
		}
	}
	f.Fuzz(func(t *testing.T, content string, kind, request uint8) {
		r := requests[int(request)%len(requests)]
		r.Kind = Kind(kind) % (Sequences + 1)
		table, labels, err := interpret(strings.NewReader(content), r)
		if err != nil {
			if strings.ContainsAny(err.Error(), "\x00\x1b") {
				t.Fatalf("the error has control characters: %q", err)
			}
			return
		}
		width := len(table.X[0])
		if labels != len(table.X) || width == 0 || table.FeatureNames != nil && len(table.FeatureNames) != width {
			t.Fatalf("%d rows of %d, with %d labels and %d names", len(table.X), width, labels, len(table.FeatureNames))
		}
		for _, row := range table.X {
			if len(row) != width || slices.ContainsFunc(row, func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }) {
				t.Fatalf("bad row %v", row)
			}
		}
	})
}

func FuzzShortDecimal(f *testing.F) {
	rng := rand.New(rand.NewPCG(3, 4))
	for range 200 {
		f.Add(strconv.FormatFloat(rng.NormFloat64()*100, 'f', rng.IntN(15), 64))
	}
	for _, seed := range []string{"-0", ".5", "5.", "-.", "1.2.3", "999999999999999", ".00000000000001"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, ok := parseShortDecimal(text)
		if want, err := strconv.ParseFloat(text, 64); ok && (err != nil || math.Float64bits(got) != math.Float64bits(want)) {
			t.Errorf("%q: got %v, want %v (%v)", text, got, want, err)
		}
	})
}

func FuzzARFF(f *testing.F) { fuzzRead(f, "files/*.arff") }

func FuzzLIBSVM(f *testing.F) { fuzzRead(f, "files/*.[sl][ve]*", "2 3 2\n0 1:5\n1\n") }

func FuzzNumPy(f *testing.F) {
	fuzzRead(f, "numpy/[cxy]*", npyFile(">i2", "True", "2, 1, 2", "abcdefgh"))
}

func FuzzDelimited(f *testing.F) {
	fuzzRead(f, "files/*.csv", "a,b,p,q\n1,2.5,0,1\n", "Title\n\nsep=;\na;b;tags\r\n1,5;2;\"p|q\"\r\n;;\n", "1 2 b>a\n3 4 a>b\n",
		",qid,fold,a,label\n0,7,1,5,2\n", "2,1,x,y\n1,0\n2,1\n", compress("# a\tb\n1\t2\n"))
}

func BenchmarkRead(b *testing.B) {
	for name, kind := range map[string]Kind{
		"scene/scene-train.arff.gz": Sets, "bibtex/bibtex-train.arff.gz": Sets, "libsvm-yeast/yeast_train.txt.gz": Sets,
		"usps/zip.train.gz": Unlabeled, "ocr/letter.data.gz": Sequences,
	} {
		b.Run(filepath.Base(name), func(b *testing.B) {
			if os.Getenv("SP_DATA") == "" {
				b.Skip("needs the public data sets in $SP_DATA")
			}
			b.ReportAllocs()
			for b.Loop() {
				if _, err := Read(filepath.Join(os.Getenv("SP_DATA"), name), Request{Kind: kind}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
