package check

import (
	"os"
	"slices"
	"strings"
	"testing"
)

const assistCell = `
// A Point is a place.
type Point struct {
	// X is how far to the right.
	X, Y float64
	label string
}

// Norm is the distance from the origin.
func (p *Point) Norm() float64 { return math.Hypot(p.X, p.Y) }

type Marked struct{ Point }

// lambda regularizes.
lambda := 0.5
origin := Point{}
func scale(x float64) float64 { return x }
`

func assistSession(t testing.TB) *Session {
	s := NewSession()
	mustCheck(t, s, assistCell, "// scale doubles.\nfunc scale(value float64) float64 { return 2 * value }")
	return s
}

// atCursor removes the | from src, and returns where it was.
func atCursor(src string) (string, int) {
	before, after, _ := strings.Cut(src, "|")
	return before + after, len(before)
}

func TestComplete(t *testing.T) {
	s := assistSession(t)
	t.Chdir(t.TempDir())
	for _, err := range []error{os.Mkdir("data", 0o755), os.WriteFile("data/scène.arff", nil, 0o644), os.WriteFile(".hidden", nil, 0o644)} {
		if err != nil {
			t.Fatal(err)
		}
	}
	for marked, want := range map[string]string{
		"lam|":                       "lambda",
		"α := 1\nαβ := α|":           "α",
		"x := 1 + LAM|":              "lambda",
		"fmt.Println(lam|bda)":       "lambda",
		"origin.|":                   "Norm X Y label",
		"Marked{}.|":                 "Norm Point X Y label",
		"strings.Fields|":            "Fields FieldsFunc FieldsFuncSeq FieldsSeq",
		"strings.toupper|":           "ToUpper ToUpperSpecial",
		"strco|":                     "strconv",
		"fall|":                      "fallthrough",
		"sp.FScore(3).Dec|ode":       "Decode DecodeContext Decomposition DecompositionContext",
		"os.Open(\"f\").Stat().Si|":  "Size",
		"f := os.Open(\"f\")\nf.Na|": "Name",
		"time.Now().\n\tYear|":       "Year YearDay",
		"Point{|":                    "X Y label",
		"[]Point{{X: 1, |}}":         "Y label",
		"&Point{Y: 1, la|":           "label lambda",
		"Point{X: la|":               "lambda",
		"for i, pt := range []Point{} {\n\tpt.N|": "Norm",
		"if origin.N|":                                           "Norm",
		"switch {\ncase origin.N|":                               "Norm",
		"func f(count int) {\n\tif cou|":                         "count",
		"func f(p Poi|":                                          "Point",
		"func (p Point) Twice() { p.Tw| }":                       "Twice",
		"sort.Slice(nil, func(i, j int) bool { return origin.N|": "Norm",
		"if inner := 1; true {\n}\ninn|":                         "",
		"lat|\nlater := 1":                                       "",
		"lat|\nfunc later() {}":                                  "later",
		"oops oops\norigin.N|":                                   "Norm",
		"func g() {}\nfunc g() {}\nnear := 1\nnea|":              "near",
		"import m \"math\"\nm.Sqrt2|":                            "Sqrt2",
		"import \"math/r|":                                       "math/rand math/rand/v2",
		"import (\n\t\"fmt\"\n\tc \"combin|\"\n)":                "gonum.org/v1/gonum/stat/combin",
		"import \"os\"\nos.Open(\"|":                             "data/",
		"os.Open(`data/sc|`)":                                    "data/scène.arff",
		"// lam|":                                                "",
		"1.|":                                                    "",
		"12|":                                                    "",
	} {
		src, cursor := atCursor(marked)
		c := s.Complete(src, cursor)
		var texts []string
		for _, item := range c.Items {
			texts = append(texts, item.Text)
		}
		if got := strings.Join(texts, " "); got != want || c.End != cursor {
			t.Errorf("%q: got %q up to %d, want %q", marked, got, c.End, want)
		}
	}
	if got, want := s.Complete("1 + origin.No", 13), (Completion{"Norm", "method", "func() float64"}); got.Start != 11 || got.Items[0] != want {
		t.Errorf("got %v, want %v from 11", got, want)
	}
	if got := answer(s, "cell", "origin.Twice"); !strings.Contains(got, "undefined") {
		t.Errorf("completion left a method behind: %s", got)
	}
}

func TestInspect(t *testing.T) {
	s := assistSession(t)
	for marked, want := range map[string]string{
		"strings.Fie|lds":                   "func strings.Fields(s string) []string\n\nFields splits",
		"strings.Repeat(\"a\", |":           "func strings.Repeat(",
		"strings.Repeat(\"a|":               "func strings.Repeat(",
		"strings.Repeat(\"a\", 2)|":         "func strings.Repeat(",
		"math.Max(math.Abs(1), |)":          "func math.Max(",
		"math.Max(math.Abs(|1), 2)":         "func math.Abs(",
		"sort|":                             "package sort // import \"sort\"\n\nPackage sort",
		"math.Pi|":                          "const math.Pi untyped float = 3.14159",
		"sp.FScore(3).Of|":                  ".Of(z sp.Set, y sp.Set) float64\n\nOf ",
		"sp.Loss.Of|":                       ".Of(z Z, y Y) float64\n\nOf ",
		"mat.Dense.Mul|":                    "Mul takes",
		"|lambda":                           "var lambda float64\n\nlambda regularizes.",
		"scale(|":                           "func scale(value float64) float64\n\nscale doubles.",
		"origin.Norm|":                      "Norm is the distance",
		"origin.X|":                         "field X float64\n\nX is how far",
		"origin|":                           "A Point is a place.\n\nMethods:\n    Norm() float64",
		"Point{|":                           "type Point struct {\n    X float64",
		"sync.Mutex|":                       "// unexported fields",
		"// new is new.\nfunc h() {}\nh(|)": "func h()\n\nnew is new.",
		"sp.Kernel|":                        "Given by:\n    Cosine, ",
		"sp.ReadOption|":                    " LabelsFirst,",
		"io.Closer|":                        "type io.Closer interface\n\nCloser is",
		"len(|":                             "func len(v T) int",
		"ctx|":                              "An interrupt cancels it",
	} {
		if got, _ := s.Inspect(atCursor(marked)); !strings.Contains(got.String(), want) {
			t.Errorf("%q: got %.200q, want it to contain %q", marked, got, want)
		}
	}
	for _, marked := range []string{"|", "nothing|", "1 + |", "strings.Nope|"} {
		if got, ok := s.Inspect(atCursor(marked)); ok {
			t.Errorf("%q: got %.200q, want nothing", marked, got)
		}
	}
	if got, _ := s.Describe(" distuv.Normal "); !strings.HasPrefix(got.Signature, "type distuv.Normal struct") {
		t.Errorf("a package that is not imported: got %q", got.Signature)
	}
}

func TestDefinitions(t *testing.T) {
	s := assistSession(t)
	mustCheck(t, s, "import \"os\"\nconst n = 2")
	want := []Definition{
		{"Marked", "type", "struct"},
		{"Point", "type", "struct"},
		{"Point.Norm", "method", "func() float64"},
		{"lambda", "variable", "float64"},
		{"n", "constant", "untyped int"},
		{"origin", "variable", "Point"},
		{"scale", "function", "func(value float64) float64"},
	}
	if got := s.Definitions(); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestIsComplete(t *testing.T) {
	for src, want := range map[string]string{
		"":                             "complete",
		"x := 1":                       "complete",
		"undefined(1) // {":            "complete",
		"for {\n}":                     "complete",
		"for {":                        "incomplete\t",
		"for { // forever\n":           "incomplete\t",
		"func f() {\n\tif true {":      "incomplete\t\t",
		"func f() {\n\tx := 1":         "incomplete\t",
		"f(func() {":                   "incomplete\t",
		"import (":                     "incomplete\t",
		"x := []int{\n\t1,":            "incomplete\t",
		"switch x {\ncase 1:":          "incomplete\t",
		"x := 1 +":                     "incomplete\t",
		"x := 1 + // more":             "incomplete\t",
		"loss.":                        "incomplete\t",
		"x :=":                         "incomplete",
		"outer:":                       "incomplete",
		"if x {\n} else":               "incomplete",
		"s := `a\nb":                   "incomplete",
		"f(`a":                         "incomplete",
		"/* a":                         "incomplete",
		"f(1":                          "incomplete\t",
		"s := \"a":                     "invalid",
		"x := )":                       "invalid",
		"if x":                         "invalid",
		"for {\n\tx = = 1":             "invalid",
		"import = 7q":                  "invalid",
		"type T struct {\n\tX int\n}}": "invalid",
	} {
		if status, indent := IsComplete(src); status.String()+indent != want {
			t.Errorf("%q: got %q, want %q", src, status.String()+indent, want)
		}
	}
}

// Typing a cell passes through every prefix of it.
func TestEveryPrefixIsHandled(t *testing.T) {
	s := assistSession(t)
	src := `import ("os"; . "math")
type S[T any] struct{ x []T }
func (s *S[T]) Each(f func(T) bool) { for _, x := range s.x { f(x) } }
func (p Point) Add(q ...Point) (r Point) { switch v := any(q).(type) { case nil: return; default: _ = v }; return }
const (a = iota; b)
var m, n = map[string][2]int{"é": {1, 2}}, len(os.ReadFile("f"))
func init() { select { case <-ctx.Done(): } }
outer:
for range n { go func() { defer recover() }(); continue outer }`
	step := 1
	if os.Getenv("SP_SLOW") == "" {
		step = 7
	}
	for i := 0; i < len(src); i += step {
		s.Complete(src[:i], i)
		s.Inspect(src[:i], i)
		s.Complete(src[:i]+src[i+1:], len(src)-1)
		_, err := s.Check("cell", src[:i])
		if status, _ := IsComplete(src[:i]); err == nil && status == Invalid {
			t.Errorf("%q is called invalid, and compiles", src[:i])
		}
		s.Discard()
	}
}

func BenchmarkComplete(b *testing.B) {
	s := assistSession(b)
	for _, src := range []string{"la", "sp.", "sp.FScore(3).QS(nil).Fi"} {
		b.Run(src, func(b *testing.B) {
			for b.Loop() {
				s.Complete(src, len(src))
			}
		})
	}
}
