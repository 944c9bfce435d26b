package display

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
)

// An Output is what [Show], [Clear], a [Slot] or a progress bar asks of a front end.
type Output struct {
	Bundle

	ID     string // if not empty, names this output for later updates
	Update bool   // replace the earlier output of this ID
	Clear  bool   // remove the cell's outputs; the other fields are unset

	// Progress marks a progress bar, which a terminal draws on standard error.
	// Its text is one line, and its last update is empty.
	Progress bool

	// Warning marks a line of text for standard error.
	Warning bool

	// Widget, if not nil, has controls that change this output.
	Widget *Widget

	// Settle, if not nil, returns the form in which a notebook should keep this output.
	// A host sends that as an update when the cell ends, unless a newer one has come.
	Settle func() (Bundle, error) `json:"-"`
}

// A frontEnd is where outputs go.
type frontEnd struct {
	dev  Device
	send func(Output)
}

var connected atomic.Pointer[frontEnd]

// Connect makes later outputs go to send, rendered for dev. It is for programs
// that host cells; send is called by whichever goroutine shows something. Until
// Connect is called, and after a call with a nil send, outputs are printed as text.
func Connect(dev Device, send func(Output)) {
	if send == nil {
		connected.Store(nil)
		return
	}
	connected.Store(&frontEnd{dev, send})
}

func currentFrontEnd() frontEnd {
	if f := connected.Load(); f != nil {
		return *f
	}
	return frontEnd{send: printOutput}
}

func printOutput(out Output) {
	switch {
	case out.Clear, out.Progress:
	case out.Warning:
		fmt.Fprintln(os.Stderr, out.Data[mimeText])
	default:
		fmt.Println(out.Data[mimeText])
	}
}

// Show shows each value in turn, as a cell shows its last expression. So that
// Show(f()) suits an f that also returns an error, a last value of several is
// dropped if it is nil, and is shown alone and returned if it is an error.
func Show(values ...any) error {
	if last := len(values) - 1; last > 0 {
		switch err := values[last].(type) {
		case nil:
			values = values[:last]
		case error:
			return errors.Join(err, Show(err))
		}
	}
	to := currentFrontEnd()
	for _, v := range values {
		bundle, err := Render(v, to.dev)
		if err != nil {
			return err
		}
		to.send(Output{Bundle: bundle})
	}
	return nil
}

// Clear removes what the running cell has shown and printed so far.
func Clear() { currentFrontEnd().send(Output{Clear: true}) }

// A Slot is a place in the output whose content can be replaced. The zero Slot
// is ready to use, and takes its place when it first shows something.
type Slot struct {
	mu sync.Mutex
	id string
}

// Show shows v in place of what s showed before.
func (s *Slot) Show(v any) error {
	to := currentFrontEnd()
	view, err := viewOf(v, 0)
	if err != nil {
		return err
	}
	to.dev.Live = true
	bundle, settle, err := view.render(to.dev)
	if err != nil {
		return err
	}
	s.put(to, Output{Bundle: bundle, Settle: settle})
	return nil
}

func (s *Slot) put(to frontEnd, out Output) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if out.Update = s.id != ""; !out.Update {
		s.id = rand.Text()
	}
	out.ID = s.id
	to.send(out)
}
