package ipynb

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/structpred/structpred/display"
	"github.com/structpred/structpred/interp"
)

// maxPrinted is how much of what one cell prints is kept.
const maxPrinted = 64 << 20

// A recorder collects the output of cells as a notebook stores it.
type recorder struct {
	mu    sync.Mutex
	cells []*record
	slots map[string]object // the outputs that can be updated, by ID
}

// A record is the output of one cell and its goroutines. It is that cell's front end.
type record struct {
	*recorder
	console interp.Frontend // for input, and for progress, which is for whoever waits
	cell    Cell
	outputs []object
	printed int
}

func (r *recorder) start(cell Cell, console interp.Frontend) *record {
	r.cells = append(r.cells, &record{recorder: r, console: console, cell: cell})
	return r.cells[len(r.cells)-1]
}

func (r *record) Stdout(text string) { r.print("stdout", text) }
func (r *record) Stderr(text string) { r.print("stderr", text) }

func (r *record) Input(ctx context.Context) (string, error) { return r.console.Input(ctx) }

func (r *record) print(stream, text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.printed > maxPrinted {
		return
	}
	if r.printed += len(text); r.printed > maxPrinted {
		stream, text = "stderr", fmt.Sprintf("\n[the cell printed over %d MiB, and the rest was dropped]\n", maxPrinted>>20)
	}
	if n := len(r.outputs); n == 0 || r.outputs[n-1]["name"] != stream {
		r.outputs = append(r.outputs, object{"output_type": "stream", "name": stream, "text": new(strings.Builder)})
	}
	r.outputs[len(r.outputs)-1]["text"].(*strings.Builder).WriteString(text)
}

func (r *record) Display(out display.Output) {
	if out.Progress {
		r.console.Display(out)
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case out.Clear:
		r.outputs, r.printed = slices.DeleteFunc(r.outputs, func(o object) bool { return recordsOf(o) == nil }), 0
	case out.Update:
		if slot, ok := r.slots[out.ID]; ok {
			setBundle(slot, out.Bundle)
		}
	default:
		output := setBundle(object{"output_type": "display_data"}, out.Bundle)
		r.outputs = append(r.outputs, output)
		if r.slots == nil {
			r.slots = map[string]object{}
		}
		if out.ID != "" {
			r.slots[out.ID] = output
		}
	}
}

func setBundle(output object, b display.Bundle) object {
	data := object{}
	for mime, content := range b.Data {
		if data[mime] = content; strings.HasPrefix(mime, "text/") || mime == "image/svg+xml" {
			data[mime] = splitLines(content)
		}
	}
	if output["data"], output["metadata"] = data, b.Metadata; b.Metadata == nil {
		output["metadata"] = object{}
	}
	return output
}

func (r *record) result(result interp.Result, count int) {
	for i, value := range result.Values {
		if i < len(result.Values)-1 {
			r.Display(display.Output{Bundle: value})
		} else {
			r.add(setBundle(object{"output_type": "execute_result", "execution_count": count}, value))
		}
	}
	if result.Help != "" {
		r.Stdout(result.Help + "\n")
	}
}

func (r *record) failure(err *interp.Error) {
	r.add(object{
		"output_type": "error", "ename": err.Kind, "evalue": err.Message,
		"traceback": strings.Split(strings.TrimRight(err.Report, "\n"), "\n"),
	})
}

func (r *record) add(output object) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.outputs = append(r.outputs, output)
}

// store puts what has been recorded into the cells, once their session is closed.
func (r *recorder) store() {
	r.mu.Lock()
	defer r.mu.Unlock()
	clear(r.slots) // so that no last update changes an output while it is written
	for _, record := range r.cells {
		for _, output := range record.outputs {
			if text, ok := output["text"].(*strings.Builder); ok {
				output["text"] = splitLines(text.String())
			}
		}
		record.cell["outputs"], record.outputs = append([]object{}, record.outputs...), nil
	}
}
