package display_test

import (
	"bytes"
	"encoding/csv"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/structpred/structpred/display"
	"github.com/structpred/structpred/lib/sp"
)

var twoLearners = sp.Table{
	Title: "Risk", Rows: []string{"QS, λ=0.1", "a|b & 5%"}, Columns: []string{"0-1"}, Notes: []string{"one\n*two*"},
	Cells: [][]sp.Estimate{{{Mean: 1. / 3, StdErr: 0.01}}, {{Mean: -0.5, StdErr: math.NaN()}}},
}

func TestATableOfRisksInEachFormat(t *testing.T) {
	for name, want := range map[string]string{
		"a.csv": "learner,0-1,0-1 (standard error)\n\"QS, λ=0.1\",0.3333333333333333,0.01\na|b & 5%,-0.5,\n",
		"a.md":  "**Risk**\n\n|  | 0-1 |\n| --- | --: |\n| QS, λ=0.1 | 0.3333 ± 0.0100 |\n| a\\|b \\& 5% | **-0.5000** |\n\nNote: one \\*two\\*\n",
		"a.TEX": `% Risk
% Needs \usepackage{booktabs}.
% one *two*
\begin{tabular}{lr}
\toprule
 & 0-1 \\
\midrule
QS, $\lambda$=0.1 & 0.3333 $\pm$ 0.0100 \\
a\textbar{}b \& 5\% & \textbf{\boldmath $-$0.5000} \\
\bottomrule
\end{tabular}
`,
	} {
		if got := string(saved(t, name, &twoLearners)); got != want {
			t.Errorf("%s is\n%s\nwant\n%s", name, got, want)
		}
	}
}

func TestCSVIsWholeAndExact(t *testing.T) {
	var table display.Table
	for i := range 100 {
		row := []any{strings.Repeat("a \"long\",\ntext", 500)}
		for j := range 30 {
			row = append(row, math.Sin(float64(i*j))*math.Pow10(i-50))
		}
		table.Add(row...)
	}
	records := must(csv.NewReader(bytes.NewReader(saved(t, "a.csv", table))).ReadAll())
	var got [][]any
	for i, record := range records {
		got = append(got, []any{record[0]})
		for _, text := range record[1:] {
			got[i] = append(got[i], must(strconv.ParseFloat(text, 64)))
		}
	}
	if !reflect.DeepEqual(got, table.Rows) {
		t.Error("the table did not come back as it was")
	}
	if lines := bytes.Count(saved(t, "a.md", table), []byte("\n")); lines != 102 {
		t.Errorf("the Markdown has %d lines, want 102", lines)
	}
}

func TestCSVHoldsNoFormula(t *testing.T) {
	table := display.Table{Rows: [][]any{{"=1+1", "-1", "<=50K", "@a", "+x", "\t=2", -1e-9, nil, float32(0.1)}}}
	if got, want := string(saved(t, "a.csv", table)), "'=1+1,-1,<=50K,'@a,'+x,'\t=2,-1e-09,,0.1\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWhatIsNoTableIsRefused(t *testing.T) {
	for want, v := range map[string]any{
		"display.Chart is not a table":  display.Line(nil, []float64{1}),
		"*display.Table is not a table": (*display.Table)(nil),
		"no columns":                    display.Table{},
		"row 1 has 2 cells":             display.Table{Rows: [][]any{{1}, {1, 2}}},
		"1 row names and 0 rows":        sp.Table{Rows: []string{"a"}},
	} {
		if err := display.Save(filepath.Join(t.TempDir(), "a.csv"), v); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one with %q", err, want)
		}
	}
}

func TestLaTeXCompiles(t *testing.T) {
	if _, err := exec.LookPath("pdflatex"); err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	odd := display.Table{Title: "a title\n\\undefined", Columns: []string{"[first]", "second"}}
	for sign := '!'; sign <= '~'; sign++ {
		if s := string(sign); !strings.ContainsAny(s, "123456789BCDEFGHIJKLMNOPQRSTUVWXYZbcdefghijklmnopqrstuvwxyz") {
			odd.Add(s+s+"a", "a"+s)
		}
	}
	odd.Add(`\undefined ^^5cundefined`, "two\n\nlines\x00\x1b\xff")
	odd.Add("αβγδεϵζηθικλμµνξοπρσςτυφϕχψω ΓΔΘΛΞΠΣΥΦΨΩ", "Nyström, Ade\u0301lie, Łódź – “10⁻³ x₁” …")
	odd.Add("±−×÷·≤≥≠≈∞∈∉⊂⊆∅∩∪∘√∂∇∑∝‖⟨⟩→←↔↑↓ℓ½′ᵀ⁺ⁿ₊ᵢⱼ", -1.5e-7)
	dir := t.TempDir()
	if *galleryDir != "" {
		dir = *galleryDir
	}
	paper := `\documentclass{article}\usepackage{booktabs}\tracinglostchars=3 \textheight=26cm \voffset=-3cm \begin{document}\input{odd}\newpage\input{risks}\end{document}`
	for name, content := range map[string][]byte{"paper.tex": []byte(paper), "odd.tex": saved(t, "a.tex", odd), "risks.tex": saved(t, "a.tex", twoLearners)} {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	tex := exec.Command("pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex")
	tex.Dir = dir
	if out, err := tex.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestLaTeXSaysWhatOtherScriptsNeed(t *testing.T) {
	for text, want := range map[string]string{"猫": "LuaLaTeX", "Wałęsa": "fontenc"} {
		if got := string(saved(t, "a.tex", display.Table{Rows: [][]any{{text}}})); !strings.Contains(got, want) || !strings.Contains(got, text) {
			t.Errorf("got %s, want %q and %q in it", got, text, want)
		}
	}
}
