package ipynb

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/structpred/structpred/display"
	"github.com/structpred/structpred/interp"
)

const (
	checkTag  = "check"
	claimsTag = "claims" // on a cell that checks a lesson's prose, which students do not get
)

// A Mark is the outcome of one check.
type Mark struct {
	Passed bool
	Text   string // the claim, or why it does not hold
}

// checks returns the positions of the cells tagged "check" or, if there are none,
// of those that call display.Check or make a display.Checklist.
func (nb *Notebook) checks() []int {
	var tagged, calling []int
	for i, cell := range nb.Cells {
		switch {
		case cell.Type() != "code" || cell.HasTag(claimsTag):
		case cell.HasTag(checkTag):
			tagged = append(tagged, i)
		case strings.Contains(cell.Source(), "display.Check"):
			calling = append(calling, i)
		}
	}
	if tagged == nil {
		return calling
	}
	return tagged
}

// find returns the position of the cell with the ID of like, or else with its text, or -1.
func (nb *Notebook) find(like Cell) int {
	id, _ := like["id"].(string)
	at := slices.IndexFunc(nb.Cells, func(c Cell) bool { return c["id"] == id && c.Type() == like.Type() })
	if at < 0 && strings.TrimSpace(like.Source()) != "" {
		at = slices.IndexFunc(nb.Cells, func(c Cell) bool { return c.Source() == like.Source() })
	}
	return at
}

// place returns where a solution's check goes in nb: in place of nb's copy, or if that
// was deleted, before the next of the solution's cells that nb still has.
func (nb *Notebook) place(solution *Notebook, check int) (at int, replaces bool) {
	for i, cell := range solution.Cells[check:] {
		if at := nb.find(cell); at >= 0 {
			return at, i == 0
		}
	}
	return len(nb.Cells), false
}

// Grade runs nb in a new session with the checks of solution in place of its own, and
// goes on after any failure. The checks that it has not reached when ctx ends fail
// with the cause of that.
func Grade(ctx context.Context, nb, solution *Notebook) ([]Mark, error) {
	checks := solution.checks()
	if checks == nil {
		return nil, errors.New(`the solution has no cell that is tagged "check" or calls display.Check`)
	}
	session, err := interp.NewSession(new(examiner), interp.Options{})
	if err != nil {
		return nil, err
	}
	defer session.Close()
	defer context.AfterFunc(ctx, session.Close)()

	before, replaced := map[int][]int{}, map[int]bool{}
	for k, check := range checks {
		at, replaces := nb.place(solution, check)
		before[at], replaced[at] = append(before[at], k), replaced[at] || replaces
	}
	marks := make([]Mark, len(checks))
	for i := range len(nb.Cells) + 1 {
		for _, k := range before[i] {
			marks[k] = examine(ctx, session, solution.Cells[checks[k]].Source())
		}
		if i < len(nb.Cells) && !replaced[i] && nb.Cells[i].Type() == "code" && !nb.Cells[i].HasTag(skipTag) {
			_, _ = session.Run(ctx, interp.Cell{Source: nb.Cells[i].Source()}) // the checks tell what that cost
		}
	}
	return marks, nil
}

// examine runs a check, which passes if it shows a tick and no cross.
func examine(ctx context.Context, session *interp.Session, source string) Mark {
	e := new(examiner)
	result, err := session.Run(ctx, interp.Cell{Source: source, Name: "check", Frontend: e})
	for _, value := range result.Values {
		e.Display(display.Output{Bundle: value})
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	switch failure, failed := errors.AsType[*interp.Error](err); {
	case failed && ctx.Err() != nil:
		return Mark{Text: context.Cause(ctx).Error()}
	case failed:
		return Mark{Text: failure.Message}
	case e.crosses != nil:
		return Mark{Text: e.crosses[0]}
	case e.ticks == nil:
		return Mark{Text: "the check showed no verdict"}
	}
	return Mark{Passed: true, Text: strings.Join(e.ticks, "; ")}
}

// An examiner is a front end that keeps only the verdicts that are shown to it.
type examiner struct {
	mu             sync.Mutex
	ticks, crosses []string
}

func (*examiner) Stdout(string)                         {}
func (*examiner) Stderr(string)                         {}
func (*examiner) Input(context.Context) (string, error) { return "", io.EOF }

func (e *examiner) Display(out display.Output) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if claim, ok := strings.CutPrefix(out.Data["text/plain"], "✓ "); ok {
		e.ticks = append(e.ticks, claim)
	} else if why, ok := strings.CutPrefix(out.Data["text/plain"], "✗ "); ok {
		e.crosses = append(e.crosses, strings.ReplaceAll(why, "\n  ", "; "))
	}
}
