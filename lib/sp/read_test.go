package sp_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/structpred/structpred/lib/sp"
)

func writeDataFile(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func gzipText(content string) string {
	var packed bytes.Buffer
	z := gzip.NewWriter(&packed)
	_, _ = z.Write([]byte(content)) // a buffer takes everything
	_ = z.Close()
	return packed.String()
}

// A textReader returns what a reader finds, as text, or its error.
type textReader func(path string, options ...sp.ReadOption) string

func readerText[Y any](read func(string, ...sp.ReadOption) (sp.Data[Y], error)) textReader {
	return func(path string, options ...sp.ReadOption) string {
		d, err := read(path, options...)
		if err == nil {
			err = d.Check()
		}
		if err != nil {
			return "error: " + err.Error()
		}
		text := fmt.Sprintf("%v %v %s / %s", d.X, d.Y, strings.Join(d.FeatureNames, "|"), strings.Join(d.LabelNames, "|"))
		return strings.NewReplacer("true", "1", "false", "0").Replace(strings.TrimSpace(text))
	}
}

var (
	asSets       = readerText(sp.ReadLabelSets)
	asClasses    = readerText(sp.ReadClasses)
	asRankings   = readerText(sp.ReadRankings)
	asReals      = readerText(sp.ReadReals)
	asVectors    = readerText(sp.ReadVectors)
	asHistograms = readerText(sp.ReadHistograms)
	asQueries    = readerText(sp.ReadQueries)
	asSequences  = readerText(sp.ReadSequences)
)

func asMatrix(path string, options ...sp.ReadOption) string {
	x, err := sp.ReadMatrix(path, options...)
	if err != nil {
		return "error: " + err.Error()
	}
	return fmt.Sprint(x)
}

type readCase struct {
	name    string
	read    textReader
	content string
	options []sp.ReadOption
	want    string // the data, or "error: " and a part of the message
}

func readWith(options ...sp.ReadOption) []sp.ReadOption { return options }

func checkReading(t *testing.T, got, want string) {
	t.Helper()
	part, wantsError := strings.CutPrefix(want, "error: ")
	if wantsError && strings.HasPrefix(got, "error: ") && strings.Contains(got, part) || got == want {
		return
	}
	t.Errorf("\n got %s\nwant %s", got, want)
}

func runReadCases(t *testing.T, cases []readCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			checkReading(t, c.read(writeDataFile(t, "data.txt", c.content), c.options...), c.want)
		})
	}
}

func TestReadSpreadsheetForms(t *testing.T) {
	const clean = "a,b,kind\n1234.5,2,red oak\n-0.25,3,élm\n"
	semicolons := strings.ReplaceAll(clean, ",", ";")
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(strings.ReplaceAll(clean, ",", "\t"))) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for name, content := range map[string]string{
		"clean":              clean,
		"gzip":               gzipText(clean),
		"BOM":                "\ufeff" + clean,
		"UTF-16":             string(wide),
		"CRLF":               strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":                 strings.ReplaceAll(clean, "\n", "\r"),
		"no last newline":    strings.TrimSpace(clean),
		"semicolons":         semicolons,
		"decimal commas":     strings.ReplaceAll(semicolons, ".", ","),
		"grouped by spaces":  strings.ReplaceAll(semicolons, "1234.5", "1\u00a0234.5"),
		"line for Excel":     "sep=;\n" + semicolons,
		"empty rows":         strings.ReplaceAll(clean, "\n", "\n,,\n  \n"),
		"trailing separator": strings.ReplaceAll(clean, "\n", ",\n"),
		"empty first column": ",a,b,kind\n,1234.5,2,red oak\n,-0.25,3,élm\n",
		"title":              "Trees of 2024\n\n" + clean,
		"padded title":       "Trees,,\n,,\n" + clean,
		"export details":     "Exported,2024-01-02\nRows,2\n" + clean,
		"details in words":   "Exported,today\nBy,the lab\n" + clean,
		"two-row header":     "size,,\n" + clean,
		"numpy header":       "# " + clean,
		"comments":           "# by \"us\n" + clean + "# end\n",
		"padded cells":       strings.ReplaceAll(clean, ",", " , "),
		"quotes":             `"a", "b" ,"kind"` + "\n" + `"1234.5","2","red` + "\n" + `oak"` + "\n-0.25,3,élm",
		"row names":          ",a,b,kind\n0,1234.5,2,red oak\n1,-0.25,3,élm\n",
		"other spellings":    "a,b,kind\n1.2345E+03,2.0,red\u00a0oak\n−0.25,+3,e\u0301lm\x00\n",
	} {
		t.Run(name, func(t *testing.T) {
			checkReading(t, asClasses(writeDataFile(t, "trees.CSV", content)), "[[1234.5 2] [-0.25 3]] [0 1] a|b / red oak|élm")
		})
	}
}

func TestReadDelimited(t *testing.T) {
	runReadCases(t, []readCase{
		{"no header", asClasses, "1.5 2 3\n4  5\t1\n", nil, "[[1.5 2] [4 5]] [3 1]  / 0|1|2|3"},
		{"class by name", asClasses, "Label,a\n-1,5\n+1.0,6\n", nil, "[[5] [6]] [0 1] a / -1|1"},
		{"classes as codes", asClasses, "a,year\n5,2020\n6,999\n", nil, "[[5] [6]] [1 0] a / 999|2020"},
		{"named numbers", asClasses, "5,1\n6,0\n", readWith(sp.LabelNames("no", "yes")), "[[5] [6]] [1 0]  / no|yes"},
		{"fractional class", asClasses, "1,2\n1,0.5\n", nil, "error: line 2: the class 0.5 is not a whole number"},
		{"class not last", asClasses, strings.Repeat("1,5,0\n2,6,0\n", 10), nil, "error: the last column is \"0\" in every row"},
		{"missing class", asClasses, "a,c\n1,x\n2,NA\n", nil, "error: line 3: label c is missing"},
		{"row of totals", asSets, "n,a,tags\nx,1.5,p;q\ny,2,p\nTotal,3.5,\n", readWith(sp.SkipColumns("n")), `error: line 4: the row "Total" sums up the others`},
		{"row of means", asReals, ",a,c\nx,1,2\ny,2,5\nmean,1.5,3.5\n", nil, `error: line 4: the row "mean" sums up`},
		{"the word total", asClasses, "n,a,c\nx,1,0\ny,2,1\ntotal,7,1\n", readWith(sp.SkipColumns("n")), "[[1] [2] [7]] [0 1 1] a / 0|1"},
		{"failed formula", asClasses, "a,c\n1,x\n2,#DIV/0!\n", nil, "error: line 3: label c is missing"},
		{"hashtags", asClasses, "a,c\n1,#go\n2,#GO\n", nil, "[[1] [2]] [1 0] a / #GO|#go"},
		{"comment or row", asClasses, "t,a,c\nx,1,2\n# 1 hit,3,4\n", readWith(sp.SkipColumns("t")), "error: line 3: \"# 1 hit,3,4\" could be a comment or a row"},
		{"quoted hash", asClasses, "t,a,c\nx,1,0\n\"# 1 hit\",3,1\n# so, that is, all\n", readWith(sp.SkipColumns("t")), "[[1] [3]] [0 1] a / 0|1"},
		{"row commented out", asClasses, "a,c\n1,0\n# 2,1\n3,1\n", nil, "[[1] [3]] [0 1] a / 0|1"},
		{"two row names", asClasses, ",,a,c\n0,0,2,0\n0,1,3,1\n", nil, "error: if the others are row names"},
		{"two row names, as told", asClasses, ",,a,c\n0,0,2,0\n0,1,3,1\n", readWith(sp.Header(true), sp.SkipColumns("2")), "[[2] [3]] [0 1] a / 0|1"},
		{"missing feature", asClasses, "a,b,c\n1,2,x\n\n1,,x\n", nil, "error: data.txt: line 4: feature b is missing"},
		{"damaged first row", asClasses, "x,1\nx,1,2\ny,3,4\n", readWith(sp.LabelsFirst(1)), "error: line 1: the table has 3 columns"},
		{"first row missing", asMatrix, "NA,NA\n1,2\n3,4\n", nil, "error: line 1: feature 1 is missing"},
		{"first row unlike the rest", asMatrix, "1;2;3\n4,5,6\n7,8,9\n", nil, "error: line 1: the table has 3 columns"},
		{"long row", asMatrix, "1,2\n3,4\n5,6,7\n", nil, "error: line 3: the table has 2 columns"},
		{"infinite", asMatrix, "1,2\n3,1e999\n", nil, "error: line 2: feature 2 is not finite"},
		{"units", asClasses, "a,b,c\ncm,kg,\n1,2,x\n3,4,y\n", nil, `error: line 2: feature a is not a number: "cm"`},
		{"open quote", asClasses, "a,c\n1,\"x\n2,y\n", nil, "error: line 2: a quote is not closed"},
		{"not UTF-8", asClasses, "a,c\n1,\xe9lm\n", nil, "error: line 2: the text"},
		{"escape codes", asClasses, "a,c\n1,\x1b[1mx\n", nil, `error: "\x1b[1mx" holds a control character`},
		{"only a header", asClasses, "a,b\n", nil, "error: no rows"},
		{"empty", asClasses, "", nil, "error: no rows"},
		{"commas for both jobs", asReals, "a,b,c\n1,5,2,5,3,5\n1,5,2,5,3,5\n", nil, "error: line 1: the header has 3 names, but the rows have 6"},
		{"decimals or thousands", asMatrix, "1,234;5\n6;7,500\n", nil, `error: line 1: "1,234" could have decimals or thousands`},
		{"points among semicolons", asMatrix, "1.234;5\n6;7\n", nil, "error: could have decimals or thousands"},
		{"both marks", asMatrix, "1,5;2\n1.234;3\n", nil, `error: line 2: feature 1 is "1.234", but line 1 has "1,5"`},
		{"told the mark", asMatrix, "1,5;2\n1.234;1.000,25\n", readWith(sp.DecimalMark(',')), "[[1.5 2] [1234 1000.25]]"},
		{"against the mark", asMatrix, "1.5;2\n", readWith(sp.DecimalMark(',')), "error: line 1: feature 1 is not a number"},
		{"pandas's numbers", asMatrix, "0,1,2\n0.5,1.5,2.5\n", nil, "error: line 1: this could be a row or the names"},
		{"numbers as names", asClasses, "400,410,class\n1,2,x\n", nil, "error: line 1: this could be a row or the names"},
		{"told of the header", asClasses, "400,410,class\n1,2,x\n", readWith(sp.Header(true)), "[[1 2]] [0] 400|410 / x"},
		{"cost matrix", asMatrix, "0,1,2\n1,0,1\n2,1,0\n", nil, "[[0 1 2] [1 0 1] [2 1 0]]"},
		{"skipping", asReals, "9,9,9\nid,a,y\nu,1,2.5\n", readWith(sp.SkipLines(1), sp.SkipColumns("ID")), "[[1]] [2.5] a / y"},
		{"unknown column", asReals, "a,y\n1,2\n", readWith(sp.LabelColumns("z")), `error: no column is named "z"; the columns are a, y`},
		{"one-hot", asReals, "site,a,y\nlake,1,2\nhill,3,4\n", readWith(sp.OneHot("site")), "[[1 0 1] [3 1 0]] [2 4] a|site=hill|site=lake / y"},
		{"two choices", asReals, "1,2\n", readWith(sp.LabelsFirst(1), sp.LabelsLast(1)), "error: give only one"},
		{"bad option", asReals, "1,2\n", readWith(sp.LabelsLast(0)), "error: LabelsLast(0)"},
		{"workbook", asReals, "PK\x03\x04", nil, "error: damaged"},
	})
}

func TestReadEachKindOfLabel(t *testing.T) {
	atMostTwo := sp.Projection("at most 2", 1, func(v sp.Vector) sp.Vector { return sp.Vector{min(v[0], 2)} })
	runReadCases(t, []readCase{
		{"label columns", asSets, "a,p,q\n5,1,FALSE\n6,0.0,TRUE\n", readWith(sp.LabelsLast(2)), "[[5] [6]] [[1 0] [0 1]] a / p|q"},
		{"label columns unsaid", asSets, "a,p,q\n5,1,0\n6,0,1\n", nil, "error: sp.LabelsLast(m)"},
		{"label of 2", asSets, "a,p,q\n5,1,0\n6,2,1\n", readWith(sp.LabelsLast(2)), `error: line 3: label p is "2", want 0 or 1`},
		{"label left empty", asSets, "a,p,q\n5,1,0\n6,,1\n", readWith(sp.LabelsLast(2)), "error: line 3: label p is missing"},
		{"three-valued label", asSets, "a,p\n5,1\n6,0\n7,-1\n", readWith(sp.LabelsLast(1)), "error: may mean unknown"},
		{"lists", asSets, "a,tags\n5,sky; old town\n6,\n7,sky\n", nil, "[[5] [6] [7]] [[1 1] [0 0] [0 1]] a / old town|sky"},
		{"Python's lists", asSets, "a,tags\n5,\"['b', 'a']\"\n6,[]\n", nil, "[[5] [6]] [[1 1] [0 0]] a / a|b"},
		{"marks inside quotes", asSets, "a,tags\n5,\"['a;b', 'c, d']\"\n6,['old town']\n", nil, "[[5] [6]] [[1 1 0] [0 0 1]] a / a;b|c, d|old town"},
		{"numpy's strings", asSets, "a,tags\n5,['old town' 'sea']\n6,[np.str_('sea')]\n", nil, "[[5] [6]] [[1 1] [0 1]] a / old town|sea"},
		{"numpy's integers", asSets, "a,tags\n5,\"[np.int64(0), np.int64(2)]\"\n", nil, "[[5]] [[1 0 1]] a / 0|1|2"},
		{"Python's sets", asSets, "a,tags\n5,\"{'b', 'a'}\"\n6,set()\n7,frozenset({'b'})\n", nil, "[[5] [6] [7]] [[1 1] [0 0] [0 1]] a / a|b"},
		{"R's vectors", asSets, "a\ttags\n5\tc(\"a\", \"b\")\n6\tcharacter(0)\n7\tb\n", nil, "[[5] [6] [7]] [[1 1] [0 0] [0 1]] a / a|b"},
		{"escapes", asSets, "a\ttags\n5\t[\"\\u00e9lm\", \"it's\"]\n6\t['it\\'s', '\\xe9lm']\n", nil, "[[5] [6]] [[1 1] [1 1]] a / it's|élm"},
		{"lists of numbers", asSets, "a,tags\n5,0 2\n6,2\n", nil, "[[5] [6]] [[1 0 1] [0 0 1]] a / 0|1|2"},
		{"lists like decimals", asSets, "a;tags\n5;1,0\n6;1\n", readWith(sp.LabelsLast(1)), "[[5] [6]] [[1 1] [0 1]] a / 0|1"},
		{"one label or two", asSets, "a,tags\n5,old town\n", nil, "error: line 2: \"old town\" could be one label or several"},
		{"told of spaces", asSets, "a,tags\n5,old town\n", readWith(sp.ListSeparator(' ')), "[[5]] [[1 1]] a / old|town"},
		{"rankings", asRankings, "x,r\n5,b>c>a\n6,a > b > c\n", nil, "[[5] [6]] [[1 2 0] [0 1 2]] x / a|b|c"},
		{"numbered items", asRankings, "5,10>2>1\n", nil, "[[5]] [[2 1 0]]  / 1|2|10"},
		{"places", asRankings, "x,a,b,c\n5,3,1,2\n", readWith(sp.LabelsLast(3)), "[[5]] [[1 2 0]] x / a|b|c"},
		{"places or items", asRankings, "5,3,1,2\n", readWith(sp.LabelsLast(3)), "error: could list items or their places"},
		{"tied places", asRankings, "x,a,b\n5,1,1\n", readWith(sp.LabelsLast(2)), "error: line 2 (row 0): the places must be"},
		{"partial ranking", asRankings, "x,r\n5,b>c>a\n6,a>b\n", nil, "error: line 3: the ranking lacks c"},
		{"item twice", asRankings, "x,r\n5,a>b>a\n", nil, "error: line 2: item a is ranked twice"},
		{"vectors", asVectors, "a,u,v\n1,2,3\n", readWith(sp.LabelColumns("v", "u")), "[[1]] [[3 2]] a / v|u"},
		{"off the space", asVectors, "a,u\n1,2\n1,3\n", readWith(sp.LabelsLast(1), sp.LabelSpace(atMostTwo)), "error: line 3 (row 1): "},
		{"histograms", asHistograms, "1,0.25,0.75\n2,0.4999,0.4999\n", readWith(sp.LabelsLast(2)), "[[1] [2]] [[0.25 0.75] [0.5 0.5]]  /"},
		{"too much mass", asHistograms, "a,p,q\n1,1,0\n2,0.5,0.6\n", readWith(sp.LabelsLast(2)), "error: line 3 (row 1): the histogram sums to 1.1"},
		{"negative mass", asHistograms, "1,1.5,-0.5\n", readWith(sp.LabelsLast(2)), "error: (row 0): bin 1"},
		{"queries", asQueries, "qid,a,grade\nu,1,2\nv,2,0\nu,3,1\n", nil, "[[1 3] [2]] [[2 1] [0]] a /"},
		{"no qid", asQueries, "1 qid:1 1:2\n0 1:3\n", nil, "error: line 2: the row has no qid"},
		{"unjudged", asQueries, "-1 qid:1 1:2\n", nil, "error: line 1 (row 0): the grade -1 is negative"},
		{"sequences", asSequences, "w,a,tag\n1,5,n\n1,6,v\n2,7,n\n", readWith(sp.GroupColumn("w")), "[[5 6] [7]] [[0 1] [0]] a / n|v"},
		{"split sequence", asSequences, "sequence,a,tag\n1,5,n\n2,6,v\n1,7,n\n", nil, "error: line 4 (row 2): sequence 1 resumes"},
		{"folds share numbers", asClasses, "fold,a,tag\n0,5,n\n1,6,v\n", readWith(sp.InFolds(1)), "[[6]] [1] a / n|v"},
		{"unknown fold", asClasses, "fold,a,tag\n0,5,n\n", readWith(sp.InFolds(0, 3)), "error: no row is in fold 3"},
	})
}

func TestReadARFFAndLIBSVM(t *testing.T) {
	const head = "% about\n@RELATION 'r: -C -1'\n@attribute a real\n@attribute s {7,20}\n@attribute\tp\t{1,0} % last\n@data\n"
	runReadCases(t, []readCase{
		{"dense", asSets, head + "1.5, 20, '1' % note\n", nil, "[[1.5 20]] [[1]] a|s / p"},
		{"omitted is the first value", asSets, head + "{}\n", nil, "[[0 7]] [[1]] a|s / p"},
		{"the option wins", asClasses, head + "3,7,1\n", readWith(sp.LabelsFirst(1)), "[[7 1]] [3] s|p / 0|1|2|3"},
		{"undeclared", asSets, head + "1,8,1\n", nil, `error: line 7: feature s is "8", which is not among`},
		{"short row", asSets, head + "1,7\n", nil, "error: line 7: the row has 2 values, but the header declares 3"},
		{"index too high", asSets, head + "{3 1}\n", nil, "error: line 7: got \"3\", want the index"},
		{"index twice", asSets, head + "{0 1,0 2}\n", nil, "error: line 7: attribute 0 occurs twice"},
		{"cut short", asSets, head + "{0 1\n", nil, "error: line 7: the sparse row has no closing }"},
		{"weights", asSets, head + "1,7,1,{2}\n", nil, "error: line 7: weights on rows"},
		{"no labels said", asSets, "@relation r\n@attribute a real\n@attribute p {0,1}\n@data\n1,1\n", nil, "error: no XML file"},
		{"a filter's flag", asSets, "@relation 'r-weka.filters.Add -C 1'\n@attribute p {0,1}\n@attribute q {0,1}\n@data\n1,1\n", nil, "error: no XML file"},
		{"declared classes", asClasses, "@relation r\n@attribute a real\n@attribute c {z,y,x}\n@data\n1,y\n", nil, "[[1]] [1] a / z|y|x"},
		{"no @data", asSets, "@relation r\n@attribute a real\n", nil, "error: line 2: the file ends before @data"},
		{"signed classes", asClasses, "+1 2:1 1:3\n-1 1:2\n", nil, "[[3 1] [2 0]] [1 0] 1|2 / -1|1"},
		{"reals", asReals, "0.5 2:1 # note\n", nil, "[[0 1]] [0.5] 1|2 /"},
		{"sizes first", asSets, "2 3 2\n0 1:5\n1\n", nil, "[[0 5 0] [0 0 0]] [[1 0] [0 1]] 0|1|2 / 0|1"},
		{"fewer rows than promised", asSets, "3 3 2\n0 1:5\n", nil, "error: promises 3 rows"},
		{"sizes given", asSets, "0 1:5\n", readWith(sp.FeatureCount(2), sp.LabelCount(2), sp.FirstFeature(0)), "[[0 5]] [[1 0]] 0|1 / 0|1"},
		{"sets as classes", asClasses, "0,1 1:5\n", nil, "error: line 1: the row has several labels"},
		{"negative label", asSets, "-1 1:5\n", nil, "error: line 1: the label \"-1\""},
		{"bad pair", asSets, "0 1:5 2\n", nil, `error: line 1: got "2", want index:value`},
	})
}

func TestReadLikeTrainingData(t *testing.T) {
	like := func(d any, err error) []sp.ReadOption {
		if err != nil {
			t.Fatal(err)
		}
		return readWith(sp.Like(d))
	}
	file := func(content string) string { return writeDataFile(t, "train", content) }
	nominal := func(values string) string {
		return "@relation r\n@attribute s {" + values + "}\n@attribute y real\n@data\nhill,1\n"
	}
	sparse := like(sp.ReadLabelSets(file("0,2 0:1 2:1\n")))
	classes := like(sp.ReadClasses(file("a,b,kind\n1,2,x\n3,4,y\n")))
	columns := like(sp.ReadLabelSets(file("a,p,q\n1,0,1\n"), sp.LabelsLast(2)))
	lists := like(sp.ReadLabelSets(file("a,tags\n1,sea;old town\n")))
	oneHot := like(sp.ReadReals(file("s,y\nhill,1\nlake,2\n"), sp.OneHot("s")))
	runReadCases(t, []readCase{
		{"sparse", asSets, "1 1:5\n", sparse, "[[0 5 0]] [[0 1 0]] 0|1|2 / 0|1|2"},
		{"new feature", asSets, "1 3:5\n", sparse, "error: line 1: feature 3 is beyond the 3 expected"},
		{"new label", asSets, "3 1:5\n", sparse, "error: line 1: label 3 is not among the 3 expected"},
		{"other base", asSets, "0 0:5\n", like(sp.ReadLabelSets(file("0 1:1 2:1\n"))), "error: line 1: feature 0 occurs"},
		{"other order", asClasses, "kind,B,a\ny,6,5\n", classes, "[[5 6]] [1] a|b / x|y"},
		{"extra column", asClasses, "id,a,b,kind\nu,5,6,y\n", classes, "[[5 6]] [1] a|b / x|y"},
		{"no header", asClasses, "5,6,y\n", classes, "[[5 6]] [1] a|b / x|y"},
		{"too narrow", asClasses, "5,y\n", classes, "error: has 1 features, but 2 are expected"},
		{"missing feature", asClasses, "a,kind\n5,y\n", classes, `error: lacks the feature "b"`},
		{"new class", asClasses, "a,b,kind\n5,6,z\n", classes, "error: line 2: class z is not among"},
		{"features alone", asMatrix, "b,kind,a\n6,?,5\n", classes, "[[5 6]]"},
		{"label columns", asSets, "q,a,p\n1,5,0\n", columns, "[[5]] [[0 1]] a / p|q"},
		{"missing label column", asSets, "a,q\n5,1\n", columns, "error: has 1 label columns, but 2 are expected"},
		{"other label columns", asSets, "a,u,v\n5,1,0\n", columns, "error: say which columns"},
		{"lists", asSets, "a,tags\n5,old town\n", lists, "[[5]] [[1 0]] a / old town|sea"},
		{"one-hot", asReals, "s,y\nlake,3\n", oneHot, "[[0 1]] [3] s=hill|s=lake / y"},
		{"new value", asReals, "s,y\nsea,3\n", oneHot, `error: line 2: feature s is "sea"`},
		{"same nominal values", asReals, nominal("lake,hill"), like(sp.ReadReals(file(nominal("lake,hill")))), "[[1]] [1] s {lake,hill} / y"},
		{"other nominal values", asReals, nominal("hill,lake"), like(sp.ReadReals(file(nominal("lake,hill")))), "error: declares other values"},
		{"not data", asReals, "1,2\n", readWith(sp.Like(3)), "error: Like takes an sp.Data or an sp.Model, got int"},
	})
}

func TestFilesReadApartDoNotMisalignInSilence(t *testing.T) {
	for _, files := range [][2]string{
		{"a,b,c\n1,2,x\n3,4,y\n", "a,b,c\n1,2,y\n"},
		{"a,b,c\n1,2,x\n3,4,y\n", "b,a,c\n1,2,x\n3,4,y\n"},
		{"0 0:1\n1 1:1\n", "0 1:1\n1 2:1\n"},
	} {
		train, err1 := sp.ReadClasses(writeDataFile(t, "train", files[0]))
		test, err2 := sp.ReadClasses(writeDataFile(t, "test", files[1]))
		model, err3 := sp.Classes(2).ZeroOne().QS(sp.Ridge(sp.Linear(), 1)).Fit(t.Context(), train)
		if err1 != nil || err2 != nil || err3 != nil {
			t.Fatal(err1, err2, err3)
		}
		if _, err := model.Risk(t.Context(), test); err == nil || !strings.Contains(err.Error(), "sp.Like") {
			t.Errorf("%q: got %v, want a refusal that suggests sp.Like", files, err)
		}
	}
}

// The arrays were written by numpy 2. With x = arange(12).reshape(3, 4) - 2,
// the integer ones hold x and the real ones x/4.
func TestReadNumPy(t *testing.T) {
	const (
		whole    = "[[-2 -1 0 1] [2 3 4 5] [6 7 8 9]]"
		quarters = "[[-0.5 -0.25 0 0.25] [0.5 0.75 1 1.25] [1.5 1.75 2 2.25]]"
	)
	path := func(name string) string { return filepath.Join("testdata", "numpy", name) }
	for name, want := range map[string]string{
		"i1": whole, "i2": whole, "i4": whole, "i8": whole, "fortran": whole, "f2": quarters, "f4": quarters, "f8": quarters,
		"u1":      "[[198 199 200 201] [202 203 204 205] [206 207 208 209]]",
		"b1":      "[[0 0 0 1] [1 1 1 1] [1 1 1 1]]",
		"cube":    "[[0 1 2 3 4 5] [6 7 8 9 10 11]]",
		"nan":     "error: row 1: feature 2 is missing",
		"complex": "error: type c16", "objects": "error: type O", "records": "error: arrays of records",
		"other": "error: the arrays are i1, i2",
	} {
		checkReading(t, asMatrix(path("types.npz"), sp.Arrays(name)), want)
	}
	checkReading(t, asSets(path("sets.npz")), quarters+" [[1 0] [0 0] [1 1]] a|b|c|d / sea|ciel étoilé")
	checkReading(t, asClasses(path("classes.npz")), "[[0 1 2 3 4 5] [6 7 8 9 10 11]] [1 0]  / dog|cat")
	checkReading(t, asClasses(path("classes.npz"), sp.LabelNames("cat", "dog")), "[[0 1 2 3 4 5] [6 7 8 9 10 11]] [0 1]  / cat|dog")
	checkReading(t, asClasses(path("x.npy"), sp.LabelFile(path("y.npy"))), quarters+" [0 1 0]  / oak|élm")
	checkReading(t, asSets(path("types.npz"), sp.Arrays("f8", "i4")), `error: row 0: label y0 is "-2"`)
	checkReading(t, asReals(path("types.npz"), sp.Arrays("f8", "nan")), "error: the features have 3 rows, but the labels have 2")
	for _, name := range []string{"x.npy", "sets.npz"} {
		content, err := os.ReadFile(path(name))
		if err != nil {
			t.Fatal(err)
		}
		checkReading(t, asMatrix(writeDataFile(t, name+".gz", gzipText(string(content)))), quarters)
		checkReading(t, asMatrix(writeDataFile(t, name, string(content[:len(content)-9]))), "error: data")
	}
}

func TestReadFindsTheLongestXMLPrefix(t *testing.T) {
	path := writeDataFile(t, "toy-big-train.arff", "@relation r\n@attribute a real\n@attribute p {0,1}\n@attribute q {0,1}\n@data\n5,1,0\n")
	for name, content := range map[string]string{
		"toy.xml":          `<labels><label name="p"/></labels>`,
		"toy-big.xml.gz":   gzipText(`<labels><label name="q"><label name="p"/></label></labels>`),
		"toy-big-test.xml": `<labels><label name="z"/></labels>`,
	} {
		if err := os.WriteFile(filepath.Join(filepath.Dir(path), name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	checkReading(t, asSets(path), "[[5]] [[1 0]] a / p|q")
	checkReading(t, asSets(path, sp.LabelFile(filepath.Join(filepath.Dir(path), "toy-big-test.xml"))), `error: no column is named "z"`)
	checkReading(t, asClasses(path), "error: 2 columns hold labels")
	checkReading(t, asSets(path+"x"), "error: toy-big-train.arffx")
	checkReading(t, asSets(filepath.Dir(path)), "error: is a directory")
}
