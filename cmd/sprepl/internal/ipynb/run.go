package ipynb

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/structpred/structpred/display"
	"github.com/structpred/structpred/interp"
)

// The tags that papermill and nbclient give a meaning.
const (
	parametersTag = "parameters"
	injectedTag   = "injected-parameters"
	mayFailTag    = "raises-exception"
	skipTag       = "skip-execution"
)

// A Runner runs notebooks in a session.
type Runner struct {
	Session    *interp.Session
	Device     display.Device
	Parameters []Parameter

	// If Console is not nil, output goes into the notebook, and only progress and
	// requests for input go there. Otherwise all goes to the session's front end.
	Console interp.Frontend
	// Ran is told the outcome of each cell, but for a failure that ends the run.
	Ran func(interp.Result, error)
}

// Run runs the code cells in order until one fails, unless that one is tagged as
// expected to. The cells after it are left without output. Then it closes the session.
// If ctx ends first, the running cell is not waited for, and fails with its cause.
func (r Runner) Run(ctx context.Context, nb *Notebook) error {
	outputs := new(recorder)
	defer outputs.store()
	defer r.Session.Close()
	defer context.AfterFunc(ctx, r.Session.Close)()
	nb.top["metadata"].(object)["language_info"] = interp.LanguageInfo()
	injectAt := -1
	if len(r.Parameters) > 0 {
		nb.Cells = slices.DeleteFunc(nb.Cells, func(c Cell) bool { return c.HasTag(injectedTag) })
		injectAt = 1 + slices.IndexFunc(nb.Cells, func(c Cell) bool { return c.HasTag(parametersTag) })
	}
	for _, cell := range nb.Cells {
		if cell.Type() == "code" {
			cell["outputs"], cell["execution_count"] = []object{}, nil
		}
	}
	for i := 0; i < len(nb.Cells) || i == injectAt; i++ {
		if i == injectAt {
			cell, err := injection(r.Session, r.Parameters, injectAt > 0)
			if err != nil {
				return err
			}
			nb.Cells = slices.Insert(nb.Cells, i, cell)
		}
		if err := r.runCell(ctx, nb.Cells[i], outputs); err != nil {
			return err
		}
	}
	return nil
}

func (r Runner) runCell(ctx context.Context, cell Cell, outputs *recorder) error {
	if cell.Type() != "code" || cell.HasTag(skipTag) || strings.TrimSpace(cell.Source()) == "" {
		return nil
	}
	record, input := outputs.start(cell, r.Console), interp.Cell{Source: cell.Source(), Device: r.Device}
	if r.Console != nil {
		input.Frontend = record
	}
	result, err := r.Session.Run(ctx, input)
	if err != nil && ctx.Err() != nil {
		why := context.Cause(ctx).Error()
		err = &interp.Error{Kind: interp.Interrupt, Message: why, Report: why}
	}
	cell["execution_count"] = r.Session.Count()
	record.result(result, r.Session.Count())
	if failure, ok := errors.AsType[*interp.Error](err); ok {
		record.failure(failure)
		if !cell.HasTag(mayFailTag) || failure.Kind == interp.Interrupt {
			return err
		}
	}
	r.Ran(result, err)
	return nil
}
