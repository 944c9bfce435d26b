package sweep

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestValuesArePartedAtBareCommas(t *testing.T) {
	for list, want := range map[string][]string{
		``:                     {""},
		`1e-3,a b,`:            {"1e-3", "a b", ""},
		`[]int{1,2},f(g(1),2)`: {"[]int{1,2}", "f(g(1),2)"},
		`"a,\"(",b`:            {`"a,\"("`, "b"},
		`a\,b,C:\c,:),it's,é`:  {"a,b", `C:\c`, ":)", "it's", "é"},
	} {
		if got := splitValues(list); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", list, got, want)
		}
	}
}

func upTo(n int) string {
	values := make([]string, n)
	for i := range values {
		values[i] = fmt.Sprint(i)
	}
	return strings.Join(values, ",")
}

func TestBadGridsAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"a=1": "given twice", "b=1,2,1": `"1" twice`, "b": "want name=value", "b=\xff": "not UTF-8", "b=" + upTo(101): "10100 runs",
	} {
		var g Grid
		if err := g.Add("a=" + upTo(100)); err != nil {
			t.Fatal(err)
		}
		if err := g.Add(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20s: got %v, want %q", text, err, want)
		}
	}
}

func TestIDsAreSafeAndDistinctInAnyFileSystem(t *testing.T) {
	long := strings.Repeat("x", 300)
	grid := Grid{{"a", []string{"x", "X", "../x", "..%x", "x b=1", long, long + "y"}}, {"b", []string{"1", ""}}}
	seen := map[string]bool{}
	for _, s := range grid.settings() {
		for _, code := range []string{"one", "other"} {
			id := s.id(code)
			if seen[strings.ToLower(id)] || !regexp.MustCompile(`^\w[\w=.+-]{1,100}$`).MatchString(id) {
				t.Errorf("%v has the ID %s", s, id)
			}
			seen[strings.ToLower(id)] = true
			if swapped := (setting{s[1], s[0]}).id(code); swapped != id {
				t.Errorf("got %s and %s for one setting", id, swapped)
			}
		}
	}
	if len(seen) != 28 {
		t.Errorf("got %d IDs, want 28", len(seen))
	}
}
