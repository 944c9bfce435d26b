package worker

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/structpred/structpred/display"
)

// A stage keeps the parts of outputs that are funcs, and so cannot leave the worker.
type stage struct {
	mu        sync.Mutex
	widgets   map[string]*display.Widget
	unsettled []display.Output // the latest of each ID
}

func (s *stage) keep(out display.Output, late bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if out.Widget != nil {
		s.widgets[out.ID] = out.Widget
	}
	s.unsettled = slices.DeleteFunc(s.unsettled, func(old display.Output) bool { return old.ID == out.ID })
	if out.Settle != nil && !late {
		s.unsettled = append(s.unsettled, out)
	}
}

func (s *stage) release(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.widgets, id)
}

// settle sends the lasting form of each picture that was shown in a quick one.
func (s *stage) settle(send func(display.Output)) {
	s.mu.Lock()
	defer s.mu.Unlock() // or a goroutine's newer picture could be overwritten
	for _, out := range s.unsettled {
		if bundle, err := out.Settle(); err == nil { // the quick form stays otherwise
			send(display.Output{Bundle: bundle, ID: out.ID, Update: true})
		}
	}
	s.unsettled = nil
}

// draw calls a widget's function as if it were a cell.
func (s *stage) draw(ctx context.Context, e *evaluator, r Request) Reply {
	s.mu.Lock()
	widget := s.widgets[r.Name]
	s.mu.Unlock()
	if widget == nil {
		return failed(errors.New("the function of these controls is gone with the session's definitions: run their cell again"))
	}
	ctx, r.Device.Live = display.WithProgress(ctx), true
	drawn := make(chan Reply, 1)
	err := e.engine.Do(ctx, func() {
		bundle, err := widget.Draw(ctx, r.Values, r.Device)
		reply := failed(err)
		if err == nil {
			reply.Results = []display.Bundle{bundle}
		}
		drawn <- reply
	})
	if err == nil && ctx.Err() != nil {
		return Reply{Failure: &Failure{Kind: Interrupt, Message: "interrupted"}}
	}
	if err != nil {
		return failed(err)
	}
	return <-drawn
}
