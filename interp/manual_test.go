package interp

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/structpred/structpred/display"
)

// goBlock matches a fenced block of Go, but not one fenced as "go norun".
var goBlock = regexp.MustCompile("(?ms)^[ \t]*```go[ \t]*\r?\n(.*?)^[ \t]*```")

// TestManual runs the Go of each page in order, in one session in a directory that
// holds only the table to which the pages link.
func TestManual(t *testing.T) {
	if os.Getenv("SP_SLOW") == "" {
		t.Skip("the manual fits real models")
	}
	pages, err := filepath.Glob("../docs/*.md")
	if err != nil || len(pages) == 0 {
		t.Fatalf("found no pages: %v", err)
	}
	readme, _ := filepath.Glob("../README.md")
	penguins, err := os.ReadFile("../lib/sp/testdata/penguins_raw.csv")
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("SP_DATA", "") // a reader has none
	for _, page := range append(pages, readme...) {
		t.Run(filepath.Base(page), func(t *testing.T) {
			text, err := os.ReadFile(page)
			if err != nil {
				t.Fatal(err)
			}
			u := newUser(t, Options{})
			u.inTempDir(map[string]string{"penguins_raw.csv": string(penguins)})
			close(u.typed)
			for _, at := range goBlock.FindAllSubmatchIndex(text, -1) {
				name := fmt.Sprintf("%s, block at line %d", filepath.Base(page), 1+strings.Count(string(text[:at[0]]), "\n"))
				cell := Cell{Name: name, Source: string(text[at[2]:at[3]]), Device: display.Device{Notebook: true}}
				if _, err := u.Run(context.Background(), cell); err != nil {
					t.Fatalf("%s:\n%v", name, err)
				}
			}
		})
	}
}
