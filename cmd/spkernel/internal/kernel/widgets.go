package kernel

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/structpred/structpred/cmd/spkernel/internal/message"
	"github.com/structpred/structpred/display"
	"github.com/structpred/structpred/interp"
)

// These are from the ipywidgets messaging protocol.
const (
	widgetTarget   = "jupyter.widget"
	controlTarget  = "jupyter.widget.control" // by which a reloaded page gets all states at once
	widgetProtocol = "2.1.0"
	widgetView     = "application/vnd.jupyter.widget-view+json"
)

const (
	maxWidgets = 100 // beyond which the oldest is freed

	// A browser holds back further moves until the kernel is idle again. So a quick
	// redraw paces a drag, and a slow one is not waited for, so that it can be cancelled.
	redrawPatience = 200 * time.Millisecond
)

// A widget is a [display.Widget] that clients can see.
type widget struct {
	id, cell string
	controls []display.Control
	values   []float64

	models      []*model // all, which include those below
	inputs      []*model // one for each control
	output, box *model
}

// widgets is the state of all comms. Messages about them are published under its lock.
type widgets struct {
	mu       sync.Mutex
	live     []*widget
	controls map[string]bool // the open comms of controlTarget
}

func (ws *widgets) find(comm string) (*widget, *model) {
	for _, w := range ws.live {
		if i := slices.IndexFunc(w.models, func(m *model) bool { return m.id == comm }); i >= 0 {
			return w, w.models[i]
		}
	}
	return nil, nil
}

// cellOf names the cell that a request runs, and lists it with those that were deleted
// before it. Where a client does not name its cells, the same code is the same cell.
func cellOf(request message.Message, code string) (cell string, gone []string) {
	named := struct {
		CellID       string
		DeletedCells []string
	}{CellID: code}
	_ = json.Unmarshal(request.Metadata, &named) // the protocol does not fix these fields
	return named.CellID, append(named.DeletedCells, named.CellID)
}

func (f frontend) showWidget(out display.Output) {
	w := &widget{id: out.ID, cell: f.cell, controls: out.Widget.Controls, values: out.Widget.Start()}
	w.build(out.Bundle)
	f.widgets.mu.Lock()
	defer f.widgets.mu.Unlock()
	if live := f.widgets.live; len(live) == maxWidgets {
		oldest := live[0]
		f.free(f.request, func(w *widget) bool { return w == oldest })
	}
	f.widgets.live = append(f.widgets.live, w)
	for _, m := range w.models {
		f.publishWith(f.request, "comm_open", object{"version": widgetProtocol},
			object{"comm_id": m.id, "target_name": widgetTarget, "data": object{"state": m.state, "buffer_paths": []any{}}})
	}
	var settings []string
	for _, c := range w.controls {
		settings = append(settings, c.Setting(c.Start))
	}
	f.output("display_data", object{"metadata": object{}, "transient": object{}, "data": object{
		"text/plain": strings.Join(settings, ", "),
		widgetView:   object{"model_id": w.box.id, "version_major": 2, "version_minor": 0},
	}})
}

// free closes some widgets. The caller holds their lock.
func (k *Kernel) free(parent message.Message, unwanted func(*widget) bool) {
	k.widgets.live = slices.DeleteFunc(k.widgets.live, func(w *widget) bool {
		if !unwanted(w) {
			return false
		}
		k.session.Release(w.id)
		for _, m := range slices.Backward(w.models) {
			k.publish(parent, "comm_close", object{"comm_id": m.id, "data": object{}})
		}
		return true
	})
}

func (k *Kernel) freeCells(parent message.Message, cells []string) {
	k.widgets.mu.Lock()
	defer k.widgets.mu.Unlock()
	k.free(parent, func(w *widget) bool { return slices.Contains(cells, w.cell) })
}

// A commContent is that of any message about a comm.
type commContent struct {
	ID     string `json:"comm_id"`
	Target string `json:"target_name"`
	Data   json.RawMessage
}

// onComm makes a handler that runs under the widgets' lock.
func onComm(handle func(*Kernel, message.Message, commContent) object) handler {
	return func(k *Kernel, request message.Message) (object, error) {
		var content commContent
		if err := parse(request, &content); err != nil {
			return nil, err
		}
		k.widgets.mu.Lock()
		defer k.widgets.mu.Unlock()
		return handle(k, request, content), nil
	}
}

func (k *Kernel) commInfo(_ message.Message, wanted commContent) object {
	comms := object{}
	add := func(id, target string) {
		if wanted.Target == "" || wanted.Target == target {
			comms[id] = object{"target_name": target}
		}
	}
	for id := range k.widgets.controls {
		add(id, controlTarget)
	}
	for _, w := range k.widgets.live {
		for _, m := range w.models {
			add(m.id, widgetTarget)
		}
	}
	return object{"comms": comms}
}

func (k *Kernel) commOpen(request message.Message, comm commContent) object {
	if comm.Target == controlTarget {
		k.widgets.controls[comm.ID] = true
	} else {
		k.publish(request, "comm_close", object{"comm_id": comm.ID, "data": object{}})
	}
	return nil
}

func (k *Kernel) commClose(request message.Message, comm commContent) object {
	delete(k.widgets.controls, comm.ID)
	closed, _ := k.widgets.find(comm.ID)
	k.free(request, func(w *widget) bool { return w == closed })
	return nil
}

// commMessage waits a little for any redraw, unless more messages for comms have come.
func (k *Kernel) commMessage(request message.Message) (object, error) {
	var drawn <-chan struct{}
	_, err := onComm(func(k *Kernel, request message.Message, comm commContent) object {
		drawn = k.answerComm(request, comm)
		return nil
	})(k, request)
	if more := k.queuedComms.Add(-1); drawn != nil && more == 0 {
		select {
		case <-drawn:
		case <-time.After(redrawPatience):
		}
	}
	return nil, err
}

func (k *Kernel) answerComm(request message.Message, comm commContent) (drawn <-chan struct{}) {
	var data struct {
		Method string
		State  object
	}
	_ = json.Unmarshal(comm.Data, &data) // what is not understood has no method
	w, m := k.widgets.find(comm.ID)
	switch {
	case data.Method == "request_states" && k.widgets.controls[comm.ID]:
		k.tell(request, comm.ID, object{"method": "update_states", "states": k.widgets.states()})
	case m == nil:
	case data.Method == "request_state":
		k.tell(request, m.id, object{"method": "update", "state": m.state})
	case data.Method == "update" && data.State != nil:
		maps.Copy(m.state, data.State)
		k.tell(request, m.id, object{"method": "echo_update", "state": data.State}) // for the other clients
		if value, moved := valueIn(data.State); moved && slices.Contains(w.inputs, m) {
			w.values[slices.Index(w.inputs, m)] = value
			return k.redraw(request, w)
		}
	}
	return nil
}

func (ws *widgets) states() object {
	states := object{}
	for _, w := range ws.live {
		for _, m := range w.models {
			states[m.id] = object{
				"model_name": m.state["_model_name"], "model_module": m.state["_model_module"],
				"model_module_version": m.state["_model_module_version"], "state": m.state,
			}
		}
	}
	return states
}

func (k *Kernel) redraw(request message.Message, w *widget) (drawn <-chan struct{}) {
	return k.session.Move(interp.Move{ID: w.id, Values: slices.Clone(w.values), Device: notebook, Show: func(frame interp.Frame) {
		k.widgets.mu.Lock()
		defer k.widgets.mu.Unlock()
		if slices.Contains(k.widgets.live, w) {
			w.output.state["outputs"] = frameOutputs(frame)
			k.tell(request, w.output.id, object{"method": "update", "state": object{"outputs": w.output.state["outputs"]}})
		}
	}})
}

func (k *Kernel) tell(parent message.Message, comm string, data object) {
	data["buffer_paths"] = []any{}
	k.publish(parent, "comm_msg", object{"comm_id": comm, "data": data})
}
