package interp

import (
	"runtime"
	"runtime/debug"
	"strings"
)

const modulePath = "github.com/structpred/structpred"

// Version returns the version of this module that the program was built from, or
// "(devel)" if the build did not record one.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append(info.Deps, &info.Main) {
			if module.Path == modulePath && module.Version != "" {
				return module.Version
			}
		}
	}
	return "(devel)"
}

// LanguageInfo describes the language of cells, as Jupyter's language_info does.
func LanguageInfo() map[string]any {
	return map[string]any{
		"name":            "go",
		"version":         strings.TrimPrefix(runtime.Version(), "go"),
		"mimetype":        "text/x-go",
		"file_extension":  ".go",
		"pygments_lexer":  "go",
		"codemirror_mode": "go",
	}
}
