package interp

import (
	"context"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/structpred/structpred/display"
	"github.com/structpred/structpred/interp/internal/worker"
)

const (
	// movePatience is how long a call may go on after it began, once it is stale.
	// If all stale calls were cancelled, nothing would show until a drag paused.
	movePatience = 250 * time.Millisecond

	maxFramePrinted = 1 << 20
	maxFrameShown   = 100
)

// A Move gives new values to the controls of a [display.Widget].
type Move struct {
	ID     string // of the widget's Output
	Values []float64
	Device display.Device

	// Show is given the outcome, unless a later move of the widget has taken this one's place.
	Show func(Frame)
}

// A Frame is all that a widget's function put out in one call.
type Frame struct {
	Printed string           // on either stream
	Shown   []display.Bundle // ending with its result
	Err     *Error
}

// A mover holds at most one waiting move for each widget.
type mover struct {
	mu      sync.Mutex
	waiting []Move
	idle    chan struct{} // closed, and then nil, when the last move has been shown

	running string // the widget that is being drawn
	began   time.Time
	cancel  context.CancelFunc
}

// Move has a widget drawn again, after any running cell. It returns at once, with a
// channel that is closed when no move is left.
func (s *Session) Move(m Move) (done <-chan struct{}) {
	q := &s.mover
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting = append(slices.DeleteFunc(q.waiting, func(old Move) bool { return old.ID == m.ID }), m)
	if q.running == m.ID && q.cancel != nil {
		time.AfterFunc(movePatience-time.Since(q.began), q.cancel)
	}
	if q.idle == nil {
		q.idle = make(chan struct{})
		go func() {
			for s.nextMove() {
			}
		}()
	}
	return q.idle
}

// take returns the oldest waiting move, and the context in which to make it.
func (q *mover) take() (m Move, ctx context.Context, ok bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.waiting) == 0 {
		close(q.idle)
		q.idle, q.cancel = nil, nil
		return m, nil, false
	}
	m, q.waiting = q.waiting[0], q.waiting[1:]
	ctx, q.cancel = context.WithCancel(context.Background())
	q.running, q.began = m.ID, time.Now()
	return m, ctx, true
}

func (s *Session) nextMove() bool {
	s.turn.Lock()
	defer s.turn.Unlock()
	m, moveCtx, ok := s.mover.take()
	if !ok {
		return false
	}
	ctx, end := s.interruptible(moveCtx)
	defer end()
	out := new(framer)
	defer s.out.connect(out)()
	s.device = m.Device
	reply, err := s.call(ctx, worker.Request{Op: worker.Draw, Name: m.ID, Values: m.Values})
	s.out.flush()
	if err == nil || err.Kind != Interrupt || moveCtx.Err() == nil {
		m.Show(out.finish(reply.Results, err))
	}
	return true
}

// Release frees the function of a widget that will not be moved again.
func (s *Session) Release(id string) {
	s.mu.Lock()
	p := s.process
	s.mu.Unlock()
	if p != nil {
		p.Release(id)
	}
}

// A framer is the front end of one move.
type framer struct {
	mu      sync.Mutex
	printed []byte
	shown   []display.Output
	dropped bool
}

func (f *framer) Stdout(text string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.printed) < maxFramePrinted {
		f.printed = append(f.printed, text...)
	} else {
		f.dropped = true
	}
}

func (f *framer) Stderr(text string)                    { f.Stdout(text) }
func (f *framer) Input(context.Context) (string, error) { return "", io.EOF }

func (f *framer) Display(out display.Output) {
	f.mu.Lock()
	defer f.mu.Unlock()
	earlier := slices.IndexFunc(f.shown, func(old display.Output) bool { return out.Update && old.ID == out.ID })
	switch {
	case out.Progress:
	case out.Clear:
		f.printed, f.shown, f.dropped = nil, nil, false
	case earlier >= 0:
		f.shown[earlier] = out
	case len(f.shown) < maxFrameShown:
		f.shown = append(f.shown, out)
	default:
		f.dropped = true
	}
}

func (f *framer) finish(results []display.Bundle, err *Error) Frame {
	f.mu.Lock()
	defer f.mu.Unlock()
	frame := Frame{Printed: string(f.printed), Err: err}
	if f.dropped {
		frame.Printed += "\n[the rest of the output was dropped]\n"
	}
	for _, out := range f.shown {
		frame.Shown = append(frame.Shown, out.Bundle)
	}
	frame.Shown = append(frame.Shown, results...)
	return frame
}
