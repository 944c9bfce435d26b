package conll

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

const plain = "#tag\tO\nAnn\tB-PER\n\"\tO\n,\tO\n\t\n#\tO\nRome\tB-LOC\n"

const universal = `# sent_id = 1
# text = Don't go, Ann
1-2	Don't	_	_	_	_	_	_	_	_
1	Do	do	AUX	VB	_	3	aux	_	_
2	n't	not	PART	RB	_	3	advmod	_	_
3	go	go	VERB	VB	Mood=Imp|VerbForm=Fin	0	root	_	SpaceAfter=No
3.1	go	go	VERB	_	_	_	_	3:conj	_
4	,	,	PUNCT	,	_	5	punct	_	_
5	Ann	Ann	PROPN	NNP	_	3	vocative	_	_

1	#	#	SYM	NN	_	0	root	_	_

`

func file(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func describe(c *Corpus) string {
	var out []string
	for i, s := range c.Sentences {
		for t, word := range s.Words {
			out = append(out, word+"/"+c.Names[c.Labels[i][t]])
		}
		out = append(out, "¶")
	}
	return strings.Join(out, " ")
}

func TestPlainColumnsAsPeopleSaveThem(t *testing.T) {
	const want = `#tag/O Ann/B-PER "/O ,/O ¶ #/O Rome/B-LOC ¶`
	replace := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(plain) }
	for name, content := range map[string]string{
		"clean":         plain,
		"Windows":       "\ufeff" + replace("\n", "\r\n"),
		"spaces":        replace("\t", "  "),
		"aligned":       replace("\t", "\t\t", "\n", " \n"),
		"a spaced line": replace("Ann\t", "Ann\t", ",\tO", ", O"),
		"empty lines":   "\n\n" + replace("\t\n", "\n\n\n") + "\n\n",
		"header":        "Token\tLabel\n" + plain,
		"comments":      "# id 1\tdomain=en\n" + replace("\t\n", "\n# id = 2\n"),
		"CoNLL-2003":    "-DOCSTART- -X- -X- O\n\n# text = a b\n" + replace("\t\n", "\n", "\t", " NN I-NP "),
		"commas":        replace("\t", ",", `"`, `""""`, ",", `","`),
		"semicolons":    "word;tag\n" + replace("\t", ";", `"`, `""""`),
		"quoted tabs":   replace(`"`, `""""`),
		"numbered":      "#\tsource\n1\t#tag\tO\n2\tAnn\tB-PER\n3\t\"\tO\n4\t,\tO\n\n1\t#\tO\n2\tRome\tB-LOC",
		"grouped":       "Sentence #,Word,Tag\nSentence: 1,#tag,O\n,Ann,B-PER\n,\"\"\"\",O\n,\",\",O\nSentence: 2,#,O\n,Rome,B-LOC\n",
	} {
		c, err := ReadTagged(t.Context(), file(t, "a.txt", content), Options{}, Columns{}, nil)
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got := describe(c); got != want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestAccentsHaveOneSpelling(t *testing.T) {
	const whole, apart = "caf\u00e9", "cafe\u0301"
	read, err := ReadTagged(t.Context(), file(t, "a.txt", apart+"\t"+whole+"\n"+whole+"\t"+apart+"\n"), Options{}, Columns{}, nil)
	held, other := Tagged([][]string{{apart, whole}}, [][]string{{whole, apart}}, nil)
	if err := errors.Join(err, other); err != nil {
		t.Fatal(err)
	}
	for _, c := range []*Corpus{read, held} {
		if got := describe(c); got != strings.Repeat(whole+"/"+whole+" ", 2)+"¶" {
			t.Errorf("got %+q", got)
		}
	}
}

func TestUniversal(t *testing.T) {
	for _, content := range []string{universal, strings.ReplaceAll(universal, "\t", "  "), strings.ReplaceAll(universal, "\n", "\t\r\n"),
		strings.NewReplacer("\n2\t", "\n\n2.0\t", "\t3\t", "\t3.0\t").Replace(universal)} {
		path := file(t, "a.txt", content)
		c, err := ReadTagged(t.Context(), path, Options{}, Columns{Label: "xpos", Extra: []string{"3"}}, nil)
		if err != nil || describe(c) != "Do/VB n't/RB go/VB ,/, Ann/NNP ¶ #/NN ¶" || c.Sentences[0].Columns[0][1] != "not" {
			t.Fatalf("got %+v, %v", c, err)
		}
		c, err = ReadTrees(t.Context(), path, Options{}, true, nil)
		if err != nil || describe(c) != "Do/aux n't/advmod go/root ,/punct Ann/vocative ¶ #/root ¶" || !reflect.DeepEqual(c.Heads, [][]int{{2, 2, -1, 4, 2}, {-1}}) {
			t.Fatalf("got %+v, %v", c, err)
		}
	}
}

func TestErrorsGiveTheLine(t *testing.T) {
	change := func(old, new string) string { return strings.Replace(universal, old, new, 1) }
	var long strings.Builder
	for i := range 1001 {
		fmt.Fprintf(&long, "%d\ta\t_\tX\t_\t_\t%d\tdep\t_\t_\n", i+1, i)
	}
	for _, c := range [][2]string{
		{change("\t0\troot", "\t1\troot"), `line 4: the word "Do" is in a cycle`},
		{change("\t5\tpunct", "\t6\tpunct"), `line 8: the HEAD "6" is out of range`},
		{change("\t5\tpunct", "\t0\tpunct"), `line 8: the word "," is a second root`},
		{change("\t5\tpunct", "\t_\tpunct"), "line 8: the word has no HEAD"},
		{change("\tpunct", "\t_"), "line 8: the word has no DEPREL"},
		{change("PUNCT", "_"), "line 8: the word has no UPOS"},
		{change("\tpunct\t_", ""), "line 8: got 8 columns, want 10"},
		{change("\n\n", "\n"), "line 10: the ID is 1, want 6"},
		{change("Ann\tAnn", "Ann\xe9\tAnn"), "line 9: the text is not UTF-8"},
		{"My treebank\n\n" + universal, "sp.SkipLines(1)"},
		{long.String(), "line 1001: the sentence exceeds the limit"},
		{plain, "line 1: trees need the 10 columns"},
		{"# nothing\n", "no sentences"},
	} {
		path := file(t, "a.conllu", c[0])
		if _, err := ReadTrees(t.Context(), path, Options{}, true, nil); err == nil || !strings.Contains(err.Error(), c[1]) || !strings.HasPrefix(err.Error(), path) {
			t.Errorf("got %v, want %s", err, c[1])
		}
	}
	for _, c := range [][2]string{
		{"alone\n" + plain, "line 1: got 1 columns, want 2"},
		{plain + "New York\n", "line 8: got 1 columns, want 2"},
		{plain + "Acme\tB-ORG\n", `line 8: the tag "B-ORG" is not among`},
		{`"Ann" "B-PER"`, `line 1: the tag "B-PER" has quotes around it`},
		{"\"Ann\"\t\"B-PER\"\n\"\t\"O\"\n", `line 1: the tag "B-PER" has quotes around it`},
		{"just\nwords\n", "no column of tags"},
		{strings.Repeat("a\tO\r\r\n", 30), "a sentence of its own"},
		{strings.Repeat("a\tO\n", MaxWords+1), "line 100001: the sentence exceeds the limit"},
	} {
		if _, err := ReadTagged(t.Context(), file(t, "a", c[0]), Options{}, Columns{}, []string{"O", "B-PER", "B-LOC"}); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("got %v, want %s", err, c[1])
		}
	}
}

func TestTagsBeforeWords(t *testing.T) {
	path := file(t, "a", "O\t"+strings.Join(strings.Split("abcdefghijkl", ""), "\nO\t"))
	if _, err := ReadTagged(t.Context(), path, Options{}, Columns{}, nil); err == nil || !strings.Contains(err.Error(), "if the tags come first") {
		t.Errorf("got %v", err)
	}
	if c, err := ReadTagged(t.Context(), path, Options{}, Columns{Word: "2", Label: "1"}, nil); err != nil || !strings.HasPrefix(describe(c), "a/O b/O") {
		t.Errorf("got %+v, %v", c, err)
	}
}

func rewrite(t *testing.T, content string, change func(*Block) error) string {
	t.Helper()
	var out strings.Builder
	err := Each(t.Context(), file(t, "a", content), Options{}, func(b *Block) error { return errors.Join(change(b), b.Write(&out)) })
	if err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestWritingKeepsWhatIsNotPredicted(t *testing.T) {
	tag := func(c Columns, name string) func(*Block) error {
		return func(b *Block) error { return b.SetTags(c, make([]int, b.Len()), []string{name}) }
	}
	const one = "# c\n1\ta\tb\tNOUN\tNN\t_\t_\t_\t_\tSpaceAfter=No\n\n"
	for _, c := range []struct {
		content string
		change  func(*Block) error
		want    string
	}{
		{universal, func(*Block) error { return nil }, universal},
		{strings.ReplaceAll(universal, "\t", " "), func(*Block) error { return nil }, universal},
		{one, tag(Columns{}, "X"), strings.Replace(one, "NOUN", "X", 1)},
		{one, tag(Columns{Label: "XPOS"}, "Y"), strings.Replace(one, "NN", "Y", 1)},
		{one, tag(Columns{Width: 2}, "O"), strings.Replace(one, "=No", "=No|Tag=O", 1)},
		{one, func(b *Block) error { return b.SetTree([]int{-1}, nil, nil) }, strings.Replace(one, "_\t_\t_", "_\t0\t_", 1)},
		{one, func(b *Block) error { return b.SetTree([]int{-1}, []int{0}, []string{"root"}) }, strings.Replace(one, "_\t_\t_", "_\t0\troot", 1)},
		{"a\n#\n\nb\n", tag(Columns{Width: 2}, "O"), "a\tO\n#\tO\n\nb\tO\n\n"},
		{"a\tB\n", tag(Columns{Width: 2}, "O"), "a\tO\n\n"},
		{"-DOCSTART- X\n\na NN\n", tag(Columns{Width: 3}, "O"), "-DOCSTART- X\n\na NN O\n\n"},
	} {
		if got := rewrite(t, c.content, c.change); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestEachStops(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	visits := 0
	err := Each(ctx, file(t, "a", plain), Options{}, func(*Block) error { visits++; cancel(); return nil })
	if !errors.Is(err, context.Canceled) || visits != 1 {
		t.Errorf("got %v after %d sentences", err, visits)
	}
}
