// Package unsolve makes a student's notebook from its solution.
//
// In a solution, an exercise's answer is marked by comments on lines of their own:
//
//	// Solution:
//	return 1 - rho[z]
//	// Unsolved:
//	// return 0
//	// Wrong:
//	// return rho[z]
//	// End.
//
// The student gets the lines after "Unsolved:", uncommented, which keep the cell
// running. Each "Wrong:" starts a plausible answer that the tests require the check
// to refuse. A cell with the tag "claims" tests the prose, and is left out.
package unsolve

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A Notebook holds the parts of an ipynb file that an author writes.
type Notebook struct {
	Cells    []Cell          `json:"cells"`
	Metadata json.RawMessage `json:"metadata"`
	Format   int             `json:"nbformat"`
	Minor    int             `json:"nbformat_minor"`
}

// A Cell is a cell without its outputs.
type Cell struct {
	Type     string `json:"cell_type"`
	ID       string `json:"id"`
	Metadata struct {
		Tags []string `json:"tags,omitempty"`
	} `json:"metadata"`
	Source []string `json:"source"`
}

// Student returns the students' copy of a solution.
func Student(solution Notebook) (Notebook, error) {
	student := solution
	student.Cells = nil
	for i, cell := range solution.Cells {
		if slices.Contains(cell.Metadata.Tags, "claims") {
			continue
		}
		var err error
		if cell.Source, err = withoutAnswers(cell.Source); err != nil {
			return Notebook{}, fmt.Errorf("cell %d: %w", i+1, err)
		}
		student.Cells = append(student.Cells, cell)
	}
	return student, nil
}

func withoutAnswers(lines []string) (kept []string, err error) {
	const answer, placeholder, wrong, outside = "// Solution:", "// Unsolved:", "// Wrong:", "// End."
	mayFollow := map[string][]string{outside: {answer}, answer: {placeholder}, placeholder: {wrong, outside}, wrong: {wrong, outside}}
	state := outside // the latest marker
	for _, line := range lines {
		switch marker := strings.TrimSpace(line); {
		case mayFollow[marker] != nil && !slices.Contains(mayFollow[state], marker):
			return nil, fmt.Errorf("got %q, want one of %q", marker, mayFollow[state])
		case mayFollow[marker] != nil:
			if state = marker; state == answer {
				kept = append(kept, strings.Replace(line, "Solution:", "Your answer goes here.", 1))
			}
		case state == outside:
			kept = append(kept, line)
		case state == placeholder:
			kept = append(kept, strings.Replace(line, "// ", "", 1))
		}
	}
	if state != outside {
		return nil, errors.New("an answer has no end")
	}
	return kept, nil
}
