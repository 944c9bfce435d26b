package notebooks

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestWriteOverwritesNothing(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "course")
	written, kept, err := Write(dir)
	if err != nil || len(written) == 0 || len(kept) > 0 {
		t.Fatalf("first Write: got %v, %v, %v", written, kept, err)
	}
	if err := os.WriteFile(written[0], []byte("my answers"), 0o666); err != nil {
		t.Fatal(err)
	}
	again, kept, err := Write(dir)
	if err != nil || len(again) > 0 || !slices.Equal(kept, written) {
		t.Errorf("second Write: got %v, %v, %v", again, kept, err)
	}
	if text, _ := os.ReadFile(written[0]); string(text) != "my answers" {
		t.Errorf("%s was overwritten", written[0])
	}
}

// The files under testdata are those of earlier releases, and are never rewritten.
func TestWriteReplacesOnlyUneditedLessonsOfEarlierReleases(t *testing.T) {
	paths, _ := filepath.Glob("testdata/release*/*.ipynb")
	if len(paths) < 13 {
		t.Fatalf("found %d earlier lessons", len(paths))
	}
	for _, path := range paths {
		old, err := os.ReadFile(path)
		name := filepath.Base(path)
		if line := digest(old) + " " + name; err != nil || !strings.Contains(earlier, line) {
			t.Errorf("earlier.txt lacks the line (%v)\n%s", err, line)
		}
	}

	const name = "11-your-own-problem.ipynb"
	old, _ := os.ReadFile("testdata/release1/" + name)
	now, _ := course.ReadFile(name)
	for _, c := range []struct {
		from, to string
		replaced bool
	}{
		{"", "", true},
		{`"execution_count": 1,`, `"execution_count": 40,`, true},
		{`"cells": [`, `"cells": [{"cell_type": "code", "source": ""},`, true},
		{`"cells": [`, `"cells": [{"cell_type": "markdown", "source": "My notes"},`, false},
		{"small := loss", "small := mine", false},
		{`"cells": [`, `"cells": [[`, false},
	} {
		if !bytes.Contains(old, []byte(c.from)) {
			t.Fatalf("the lesson has no %s", c.from)
		}
		path, want := filepath.Join(t.TempDir(), name), bytes.Replace(old, []byte(c.from), []byte(c.to), 1)
		if err := os.WriteFile(path, want, 0o666); err != nil {
			t.Fatal(err)
		}
		if c.replaced {
			want = now
		}
		_, kept, err := Write(filepath.Dir(path))
		if got, _ := os.ReadFile(path); err != nil || !bytes.Equal(got, want) || (len(kept) == 0) != c.replaced {
			t.Errorf("with %s: kept %v, %v", c.to, kept, err)
		}
	}
}
