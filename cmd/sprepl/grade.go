package main

import (
	"context"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/structpred/structpred/cmd/sprepl/internal/ipynb"
	"github.com/structpred/structpred/display"
)

// A gradingJob is the command line of "sprepl grade", with its paths made absolute.
type gradingJob struct {
	solution, folder, out string
	limit                 time.Duration
}

func parseGradingJob(args []string) (job gradingJob, err error) {
	flags := new(flag.FlagSet)
	flags.DurationVar(&job.limit, "limit", 5*time.Minute, "")
	flags.StringVar(&job.out, "o", "", "")
	names, err := parseAmong(flags, args)
	switch {
	case err != nil:
		return job, err
	case len(names) != 2:
		return job, usagef("grade wants a solution and a folder, and got %d names", len(names))
	case job.limit <= 0:
		return job, usagef("--limit is %v, want a time such as 90s or 5m", job.limit)
	case job.out != "" && !strings.EqualFold(filepath.Ext(job.out), ".csv"):
		return job, usagef("-o is %s, want a name that ends in .csv", job.out)
	case job.out != "":
		job.out, err = writablePath(job.out)
	}
	if err == nil {
		job.solution, err = filepath.Abs(names[0])
	}
	if err == nil {
		job.folder, err = filepath.Abs(names[1])
	}
	return job, err
}

// submissions returns the notebooks in and below the folder, but for the solution and
// what is hidden, such as Jupyter's checkpoints.
func (job gradingJob) submissions() (names []string, err error) {
	solution, err := os.Stat(job.solution)
	if err != nil {
		return nil, err
	}
	err = fs.WalkDir(os.DirFS(job.folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return fmt.Errorf("%s: %w", job.folder, err)
		}
		hidden := name != "." && strings.HasPrefix(entry.Name(), ".")
		if hidden && entry.IsDir() {
			return fs.SkipDir
		}
		info, _ := os.Stat(filepath.Join(job.folder, name))
		if !hidden && !entry.IsDir() && strings.EqualFold(filepath.Ext(name), ".ipynb") && !os.SameFile(info, solution) {
			names = append(names, name)
		}
		return nil
	})
	if err == nil && names == nil {
		err = fmt.Errorf("%s has no notebook to grade", job.folder)
	}
	return names, err
}

func (job gradingJob) mark(path string, solution *ipynb.Notebook) ([]ipynb.Mark, error) {
	nb, err := readNotebook(path)
	if err != nil {
		return nil, err
	}
	if err := os.Chdir(filepath.Dir(path)); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(context.Background(), job.limit, fmt.Errorf("the notebook ran for over %v", job.limit))
	defer cancel()
	return ipynb.Grade(ctx, nb, solution)
}

func (c *console) grade(args []string) error {
	job, err := parseGradingJob(args)
	if err != nil {
		return err
	}
	solution, err := readNotebook(job.solution)
	if err != nil {
		return err
	}
	names, err := job.submissions()
	if err != nil {
		return err
	}
	checks, err := job.mark(job.solution, solution)
	if err != nil {
		return err
	}
	table, legend := display.Table{Columns: []string{"notebook"}}, ""
	for i, check := range checks {
		if !check.Passed {
			return fmt.Errorf("the solution fails its own check %d: %s", i+1, check.Text)
		}
		table.Columns, legend = append(table.Columns, fmt.Sprint(i+1)), legend+fmt.Sprintf("%d: %s\n", i+1, check.Text)
	}
	table.Columns = append(table.Columns, "passed")

	for _, name := range names {
		marks, err := job.mark(filepath.Join(job.folder, name), solution)
		if err != nil {
			c.Error(err.Error())
			marks = make([]ipynb.Mark, len(checks))
		}
		row, passed := []any{name}, 0
		for i, mark := range marks {
			switch {
			case err != nil:
				row = append(row, "?")
			case mark.Passed:
				row, passed = append(row, "✓"), passed+1
			default:
				row = append(row, "✗")
				c.Stderr(oneLine(fmt.Sprintf("%s, check %d: %s", name, i+1, mark.Text)) + "\n")
			}
		}
		table.Add(append(row, passed)...)
	}
	c.Stdout(allRows(table) + "\n" + legend)
	if job.out == "" {
		return nil
	}
	return display.Save(job.out, table)
}

// allRows writes a table that may have more rows than a display shows.
func allRows(table display.Table) string {
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(columns, strings.Join(table.Columns, "\t"))
	for _, row := range table.Rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = oneLine(fmt.Sprint(cell))
		}
		fmt.Fprintln(columns, strings.Join(cells, "\t"))
	}
	columns.Flush()
	return text.String()
}

func oneLine(text string) string {
	return strings.NewReplacer("\n", `\n`, "\t", `\t`).Replace(display.Escape(text))
}
