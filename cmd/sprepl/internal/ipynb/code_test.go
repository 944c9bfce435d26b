package ipynb

import (
	"strings"
	"testing"
)

func TestAParameterThatWouldChangeNothingIsRefused(t *testing.T) {
	for _, c := range []struct{ parameters, later, want string }{
		{"n := 1", "f(n)", ""},
		{"n := 1; f := func() int { return n }", "f()", ""},
		{"n := 1", "n := 2 * n", ""},
		{"n := 1", "n += 2", ""},
		{"n := 1", "f(n)\nn := 2", ""},
		{"n := 1", "x.n = 2\nm := n", ""},
		{"n := 1", "for n := range 3 {\nf(n)\n}", ""},
		{"n := 1", "if x {\nf()\nn = 2\n}", ""},
		{"n := 1", "func f() {\ng()\nn := 2\n}", ""},
		{"n := 1", "x[n] = 2", ""},
		{"", "%time f(n)", ""},
		{"m := 1", "f(m)", "declares no n"},
		{"", "// n\nf(\"n\")", "no cell of the notebook mentions n"},
		{"n := 1", "f()\nm, n := 1, 2\nf(n)", "cell 2 sets n afresh"},
		{"", "var n float64 = 3", "cell 1 sets n afresh"},
		{"", "n = 3", "cell 1 sets n afresh"},
	} {
		nb := new(Notebook)
		if c.parameters != "" {
			nb.Cells = []Cell{{"cell_type": "code", "source": c.parameters, "metadata": object{"tags": []any{parametersTag}}}}
		}
		nb.Cells = append(nb.Cells, Cell{"cell_type": "code", "source": c.later})
		if err := nb.CheckParameter("n"); (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q then %q: got %v, want %q", c.parameters, c.later, err, c.want)
		}
	}
}
