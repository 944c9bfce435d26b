package sweep

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/structpred/structpred/display"
)

const maxCells = 10_000_000

// No parameter has a space in its name.
const (
	statusColumn   = "run status"
	notebookColumn = "run notebook"
)

// recorded returns the names that runs have recorded, in the order of their first appearance.
func (s *sweep) recorded() (names []string) {
	seen := map[string]bool{}
	for _, r := range s.runs {
		for _, record := range r.Records {
			if !seen[record[0]] {
				seen[record[0]], names = true, append(names, record[0])
			}
		}
	}
	return names
}

// table has a row of text for each run: its parameters, and its values under the names.
func (s *sweep) table(names []string) display.Table {
	var t display.Table
	for _, a := range s.Grid {
		t.Columns = append(t.Columns, a.name)
	}
	taken, column := append(slices.Clone(t.Columns), statusColumn, notebookColumn), map[string]int{}
	for _, name := range names {
		if column[name] = len(t.Columns); slices.Contains(taken, name) {
			name += " (recorded)"
		}
		t.Columns = append(t.Columns, name)
	}
	for _, r := range s.runs {
		row := slices.Repeat([]any{""}, len(t.Columns))
		for j, p := range r.Setting {
			row[j] = p.Value
		}
		for _, record := range r.Records {
			row[column[record[0]]] = record[1]
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

// gather writes the CSV.
func (s *sweep) gather() error {
	names := s.recorded()
	if len(names)*len(s.runs) > maxCells {
		return fmt.Errorf("%d runs record %d different names, and the limit is %d cells; let each run use the same names", len(s.runs), len(names), maxCells)
	}
	t := s.table(names)
	t.Columns = append(t.Columns, statusColumn, notebookColumn)
	for i, r := range s.runs {
		status, notebook := "not done", ""
		switch r.phase {
		case done:
			status, notebook = "done", "runs/"+filepath.Base(s.folder.notebook(r.ID))
		case failed:
			cause, _, _ := strings.Cut(r.Error, "\n")
			if status = "failed: " + cause; exists(s.folder.failed(r.ID)) {
				notebook = "runs/" + filepath.Base(s.folder.failed(r.ID))
			}
		}
		t.Rows[i] = append(t.Rows[i], status, notebook)
	}
	return display.Save(s.folder.results(), t)
}

// shown is the table for a screen, which rounds the values that are long decimals.
func (s *sweep) shown() display.Table {
	t := s.table(s.recorded())
	t.Title = folder(s.Folder).results()
	for _, row := range t.Rows {
		for j := len(s.Grid); j < len(row); j++ {
			text := row[j].(string)
			if x, err := strconv.ParseFloat(text, 64); err == nil && strings.Contains(text, ".") && strconv.FormatFloat(x, 'g', -1, 64) == text {
				row[j] = x
			}
		}
	}
	return t
}

// warn says what the reader of the CSV should know, and would otherwise find only in the notebooks.
func (s *sweep) warn() {
	var warnings []string
	warned, otherBuilds := map[string][]*run{}, 0
	for _, r := range s.runs {
		for _, text := range r.Warnings {
			if warned[text] = append(warned[text], r); len(warned[text]) == 1 {
				warnings = append(warnings, text)
			}
		}
		if r.phase == done && r.Build != s.batch.Build {
			otherBuilds++
		}
	}
	for _, text := range warnings[:min(len(warnings), maxWarnings)] {
		who := warned[text][0].Setting.String()
		if n := len(warned[text]); n > 1 {
			who = fmt.Sprint(n, " runs")
		}
		s.log.Notef("warning from %s: %s", who, text)
	}
	if len(warnings) > maxWarnings {
		s.log.Notef("the runs' notebooks have more warnings")
	}
	if otherBuilds > 0 {
		s.log.Notef("warning: another version of sprepl did %d of the runs; delete a run's notebook to have it done again", otherBuilds)
	}
	if s.count(done) > 0 && s.recorded() == nil {
		s.log.Notef(`warning: no run recorded a value; a cell does so with display.Record("risk", risk)`)
	}
}
