package kernel

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/structpred/structpred/cmd/spkernel/internal/message"
	"github.com/structpred/structpred/display"
	"github.com/structpred/structpred/interp"
)

// A cell can fail before the rest of a "run all" has arrived, so a failure is
// not announced until the shell channel has been quiet for this long.
const batchGap = 50 * time.Millisecond

var notebook = display.Device{Notebook: true}

// An execution is an execute_request.
type execution struct {
	Code            string
	Silent          bool
	StoreHistory    bool              `json:"store_history"`
	UserExpressions map[string]string `json:"user_expressions"`
	AllowStdin      bool              `json:"allow_stdin"`
	StopOnError     bool              `json:"stop_on_error"`
}

func (k *Kernel) execute(request message.Message) (object, error) {
	e := &execution{StoreHistory: true, StopOnError: true}
	if err := parse(request, e); err != nil {
		return nil, err
	}
	request.Content = nil // the session keeps front for as long as it lasts
	cell, gone := cellOf(request, e.Code)
	k.freeCells(request, gone)
	front := frontend{k, request, cell, e.Silent, e.AllowStdin}
	numbered := e.StoreHistory && !e.Silent && strings.TrimSpace(e.Code) != ""
	count := k.session.Count()
	if numbered {
		count++
	}
	front.output("execute_input", object{"code": e.Code, "execution_count": count})

	result, err := k.session.Run(context.Background(), interp.Cell{Source: e.Code, Device: notebook, Frontend: front, Unnumbered: !numbered})
	if err != nil {
		front.output("error", errorContent(err))
		if e.StopOnError && !e.Silent {
			k.doomQueue()
		}
		return nil, err
	}
	for i, value := range result.Values {
		content := bundleContent(value)
		if i < len(result.Values)-1 { // a cell has one result
			front.output("display_data", content)
			continue
		}
		content["execution_count"] = count
		front.output("execute_result", content)
	}
	payload := []object{}
	if result.Help != "" {
		payload = append(payload, object{"source": "page", "data": object{"text/plain": result.Help}, "start": 0})
	}
	return object{"execution_count": count, "payload": payload, "user_expressions": front.evaluate(e.UserExpressions)}, nil
}

func (f frontend) evaluate(expressions map[string]string) object {
	values := object{}
	for _, name := range slices.Sorted(maps.Keys(expressions)) {
		result, err := f.session.Run(context.Background(), interp.Cell{Source: expressions[name], Device: notebook, Frontend: f, Unnumbered: true})
		if err == nil && len(result.Values) != 1 {
			err = errors.New("a user expression must have one value")
		}
		var value object
		if err != nil {
			value = errorContent(err)
			value["status"] = "error"
		} else {
			value = bundleContent(result.Values[0])
			value["status"] = "ok"
		}
		values[name] = value
	}
	return values
}

// doomQueue marks the requests that were sent before their client could know of a failure.
func (k *Kernel) doomQueue() {
	for deadline := time.Now().Add(20 * batchGap); time.Now().Before(deadline); {
		wait := batchGap - time.Since(*k.lastArrival.Load())
		if wait <= 0 {
			break
		}
		time.Sleep(wait)
	}
	k.doomed = len(k.queue)
}

func (k *Kernel) abort(message.Message) (object, error) {
	// The protocol deprecates this status, but it is how clients tell that a cell did not run.
	// JupyterLab would number the cell with any count that came with it.
	return object{"status": "aborted"}, nil
}

func bundleContent(b display.Bundle) object {
	if b.Metadata == nil {
		b.Metadata = object{}
	}
	return object{"data": b.Data, "metadata": b.Metadata}
}

// traceback cuts a report into lines. JupyterLab shows nothing else of an error.
func traceback(report string) []string {
	return strings.Split(strings.TrimRight(report, "\n"), "\n")
}
