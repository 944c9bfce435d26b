//go:build go1.27

package engine_test

import (
	"strings"
	"testing"
)

func TestSymbolsOfGo127(t *testing.T) {
	s := newSession(t)
	s.must(`import jsonv2 "encoding/json/v2"`)
	s.must("type point struct{ X int }\nfunc (point) MarshalJSON() ([]byte, error) { return json.RawMessage(\"7\"), nil }")
	s.must("func twice[T any](x T) []T { return []T{x, x} }")
	for code, want := range map[string]string{
		`strings.CutLast("a.b.c", ".")`:                              "a.b c true",
		`url.Values{"k": {"v"}}.Clone().Encode()`:                    "k=v",
		`fmt.Sprint(len(uuid.New().String()), " ", unicode.Version)`: "36 17.0.0",
		`string(jsonv2.Marshal([]point{{1}}))`:                       "[7]",
		`string(json.Marshal(map[string]point{"p": {}}))`:            `{"p":7}`,
		`[]func(int) []int{twice}[0](1)`:                             "[1 1]",
		`(func(string) []string)(twice)("a")`:                        "[a a]",
		`struct{ f func(bool) []bool }{f: twice}.f(true)`:            "[true true]",
		"c := make(chan func(int) []int, 1)\nc <- twice\n(<-c)(2)":   "[2 2]",
	} {
		if got := s.must(code); got != want {
			t.Errorf("%s = %s, want %s", code, got, want)
		}
	}
}

func TestSyntaxOfGo127IsRefusedByName(t *testing.T) {
	s := newSession(t)
	s.must("type inner struct{ n int }\ntype outer struct{ inner }")
	for code, want := range map[string]string{
		"type T int\nfunc (T) M[X any](x X) {}": "generic method",
		"func (outer) M[X any](x X) {}":         "generic method",
		"outer{n: 1}":                           "promoted field",
		"rand.New(rand.NewPCG(1, 2)).N(10)":     "N is a generic method",
	} {
		_, err := s.run(t.Context(), "fmt.Println(1)\n"+code)
		if err == nil || !strings.Contains(err.Error(), want) || s.stdout.news() != "" {
			t.Errorf("%s: got %v, want a refusal with %q before the cell runs", code, err, want)
		}
	}
}
