package sp_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/structpred/structpred/lib/sp"
)

func TestReadStrayQuotes(t *testing.T) {
	noWord := readWith(sp.SkipColumns("w"))
	const inches = "w,a,c\n\"big,1,x\nok,2,y\n5\",3,x\n"
	runReadCases(t, []readCase{
		{"as tokens", asClasses, "w\ta\tc\nsee\t1\tV\n\"\t2\tQ\ngo\t3\tV\n\"\t4\tQ\nnow\t5\tR\n", noWord, "[[1] [2] [3] [4] [5]] [2 0 2 0 1] a / Q|R|V"},
		{"as a class", asClasses, "a\tc\n1\tV\n2\t\"\n3\tN\n4\t\"\n5\tV\n", nil, `[[1] [2] [3] [4] [5]] [2 0 1 0 2] a / "|N|V`},
		{"only one", asClasses, "w,a,c\n\",1,x\n\"p,q\",2,y\n", noWord, "[[1] [2]] [0 1] a / x|y"},
		{"in the last row", asClasses, "a,c\n1,x\n2,\"\n", nil, `[[1] [2]] [1 0] a / "|x`},
		{"beyond the first lines", dataSizesOf, "w,a,c\n" + strings.Repeat("u,1,x\n", 200) + "\",1,x\nv,2,y\n\",1,x\n", noWord, "203 1 2"},
		{"at the ends of words", asClasses, inches, noWord, "error: line 2: the quote here is closed on line 4"},
		{"told that they are plain", asClasses, inches, append(noWord, sp.Quoted(false)), "[[1] [2] [3]] [0 1 0] a / x|y"},
		{"told that they enclose", asClasses, inches, append(noWord, sp.Quoted(true)), "[[3]] [0] a / x"},
		{"twice in a row", asClasses, "w\tv\ta\tc\nu\tu\t1\tx\nu\tu\t1\tx\n\"\t\"\t2\ty\n", readWith(sp.SkipColumns("w", "v")), "error: sp.Quoted(false)"},
		{"speech", asClasses, "w\ta\tc\nu\t1\tx\n\"No\" she said\t2\ty\n", noWord, "error: sp.Quoted(false)"},
		{"a cell of several lines", asClasses, "a,c,w\n1,x,\"\nso, it is, then\"\n2,y,u\n", noWord, "[[1] [2]] [0 1] a / x|y"},
	})
}

func dataSizesOf(path string, options ...sp.ReadOption) string {
	return dataSizes(sp.ReadClasses(path, options...))
}

func TestReadHeaderOfNumbers(t *testing.T) {
	const spectra = "410,520,630,species\n0.1,0.2,0.3,oak\n0.4,0.5,0.6,elm\n0.4,0.5,0.7,elm\n0.1,0.2,0.4,oak\n"
	train, err := sp.ReadClasses(writeDataFile(t, "train", spectra))
	if err != nil {
		t.Fatal(err)
	}
	runReadCases(t, []readCase{
		{"wavelengths", asClasses, spectra, nil, "[[0.1 0.2 0.3] [0.4 0.5 0.6] [0.4 0.5 0.7] [0.1 0.2 0.4]] [1 0 0 1] 410|520|630 / elm|oak"},
		{"under a title", dataSizesOf, "Leaves\n" + spectra, nil, "4 3 2"},
		{"numbered classes", dataSizesOf, "410,520,ill\n0.1,0.2,0\n0.4,0.5,1\n0.3,0.1,1\n", nil, "3 2 2"},
		{"years among like values", dataSizesOf, "2019,2020,2021,trend\n2100,1900,2050,up\n1800,2200,2000,up\n2000,1990,2300,down\n1950,2040,1900,down\n", nil, "4 3 2"},
		{"years alone", asReals, "2019,2020,2021\n2100,1900,2050\n1800,2200,2000\n", nil, "error: line 1: this could be a row or the names"},
		{"numbers alone", asMatrix, "410,520,700\n0.1,0.2,0.3\n0.4,0.5,0.6\n0.2,0.1,0.1\n", nil, "error: line 1: this could be a row or the names"},
		{"a word above numbered classes", asClasses, "2,1,ill\n1,2,0\n3,1,1\n2,2,1\n", nil, "error: line 1: this could be a row or the names"},
		{"like the training file", asMatrix, "630,410,520\n3,1,2\n", readWith(sp.Like(train)), "[[1 2 3]]"},
		{"a rare class first", dataSizesOf, "0.3,0.1,0.5,ash\n0.1,0.2,0.3,oak\n0.4,0.5,0.6,elm\n0.4,0.5,0.7,elm\n0.1,0.2,0.4,oak\n", nil, "5 3 3"},
		{"a class after all", asClasses, spectra + strings.Repeat("0.1,0.2,0.3,oak\n", 100) + "400,500,600,species\n", nil, "error: data.txt: line 1: this could be a row"},
		{"counting", dataSizesOf, "1,2,3,x\n4,5,6,y\n7,8,9,y\n10,11,12,y\n", nil, "4 3 2"},
	})
}

func TestReadKeepsAnOrdinaryFirstRow(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))

	for range 200 {
		n, d := 6+rng.IntN(30), 1+rng.IntN(5)
		var text strings.Builder
		for i := range n {
			for range d {
				fmt.Fprintf(&text, "%.2f,", rng.NormFloat64())
			}
			fmt.Fprintln(&text, []string{"rare", "p", "q"}[min(i, 1+i%2)])
		}
		path := writeDataFile(t, "data", text.String())
		checkReading(t, dataSizesOf(path), fmt.Sprint(n, d, 3))
	}
}

func TestReadCodesThatSpellOneNumber(t *testing.T) {
	const codes = "a,c\n1,038\n2,38\n3,V10\n"
	train, err := sp.ReadClasses(writeDataFile(t, "train", codes))
	if err != nil {
		t.Fatal(err)
	}
	runReadCases(t, []readCase{
		{"leading zeros", asClasses, codes, nil, "[[1] [2] [3]] [0 1 2] a / 038|38|V10"},
		{"without words", asClasses, "a,c\n1,01\n2,1\n3,1.0\n", nil, "[[1] [2] [3]] [0 1 1] a / 01|1"},
		{"wells of a plate", asClasses, "a,c\n1,1E1\n2,10\n", nil, "[[1] [2]] [1 0] a / 10|1E1"},
		{"one of them in a test file", asClasses, "a,c\n1,38\n", readWith(sp.Like(train)), "[[1]] [1] a / 038|38|V10"},
		{"a third in a test file", asClasses, "a,c\n1,0038\n", readWith(sp.Like(train)), "error: class 0038 is not among"},
		{"padded throughout", asClasses, "a,c\n1,01\n2,02\n", nil, "[[1] [2]] [1 2] a / 0|1|2"},
		{"declared", asClasses, "@relation r\n@attribute a real\n@attribute c {1,01,1.0}\n@data\n1,1.0\n2,01\n", nil, "[[1] [2]] [2 1] a / 1|01|1.0"},
		{"in lists", asSets, "a,tags\n1,038;V10\n2,38\n", nil, "[[1] [2]] [[1 0 1] [0 1 0]] a / 038|38|V10"},
		{"in rankings", asRankings, "a,r\n1,1>01\n", nil, "[[1]] [[1 0]] a / 01|1"},
	})
}

func TestReadOrdinaryFiles(t *testing.T) {
	arff := func(attribute, rows string) string {
		return "@relation r\n@attribute a " + attribute + "\n@attribute b real\n@attribute c {x,'y z'}\n@data\n" + rows
	}
	runReadCases(t, []readCase{
		{"booleans", asClasses, "a,b,c\nTrue,FALSE,x\nfalse,WAHR,y\n", nil, "[[1 0] [0 1]] [0 1] a|b / x|y"},
		{"booleans without a header", asClasses, "True,False,x\nFalse,True,y\n", nil, "[[1 0] [0 1]] [0 1]  / x|y"},
		{"a column named true", asReals, "guess,true\n1,2\n", nil, "[[1]] [2] guess / 1"},
		{"tabs", asClasses, arff("real", "1\t2\tx\n3\t4\t'y z' % note\n{0 5\t1 6}\n"), nil, "[[1 2] [3 4] [5 6]] [0 1 0] a|b / x|y z"},
		{"spaces", asClasses, arff("{7\t8}", "7  2 x\n8, 4 'y z'\n"), nil, "[[7 2] [8 4]] [0 1] a|b / x|y z"},
		{"too few", asClasses, arff("real", "1\tx\n"), nil, "error: line 6: the row has 1 values"},
		// The seconds are those of date -u +%s.
		{"dates", asClasses, arff("date", "2001-04-03T12:12:12,1,x\n"), nil, "[[9.86299932e+08 1]] [0] a|b / x|y z"},
		{"dates of a pattern", asClasses, arff(`DATE "dd/MM/yyyy HH:mm Z"`, "'3/4/2001 14:12 +0200',1,x\n"), nil, "[[9.8629992e+08 1]] [0] a|b / x|y z"},
		{"years", asClasses, arff("date yyyy", "2001,1,x\n"), nil, "[[2001 1]] [0] a|b / x|y z"},
		{"not a date", asClasses, arff("date yyyy-MM-dd", "2001-02-30,1,x\n"), nil, `error: line 6: feature a is "2001-02-30", which is not a date`},
		{"missing date", asClasses, arff("date", "?,1,x\n"), nil, "error: feature a is missing"},
	})
	checkReading(t, dataSizesOf(filepath.Join("testdata", "numpy", "zeros.npz")), "1500 1000 2")
	checkReading(t, asClasses(filepath.Join("testdata", "numpy", "pickled_names.npz")), "[[1 2] [3 4]] [1 0]  / 0|1")
	checkReading(t, dataSizesOf(writeDataFile(t, "zeros.gz", gzipText(strings.Repeat(strings.Repeat("0,", 4500)+"x\n", 1000))), sp.LabelsLast(1)), "1000 4500 1")
}

func TestReadStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, path := range []string{writeDataFile(t, "data", "1,2\n"), filepath.Join("testdata", "numpy", "zeros.npz")} {
		if _, err := sp.ReadClasses(path, sp.ReadContext(ctx)); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v, want the context's error", path, err)
		}
	}
}
