package main

import (
	"bytes"
	"os"
	"regexp"
	"runtime"
	"testing"
)

func TestBindingsAreFresh(t *testing.T) {
	if os.Getenv("SP_SLOW") == "" {
		t.Skip("checks the standard library from source")
	}
	// Another system than the generator's, to show that the output does not depend on it.
	want, err := generate("..", "windows", "arm64")
	if err != nil {
		t.Fatal(err)
	}
	got, err := existing("..")
	if err != nil {
		t.Fatal(err)
	}
	// A patch release may reword a comment.
	ignored := regexp.MustCompile(`^std\d*/doc/`)
	for _, files := range []map[string][]byte{got, want} {
		for name := range files {
			if !ignored.MatchString(name) && !bytes.Equal(got[name], want[name]) {
				t.Fatalf("%s is stale: run go generate ./interp/... under %s", name, runtime.Version())
			}
		}
	}
}
