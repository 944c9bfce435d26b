package interp

import (
	"context"
	"slices"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/structpred/structpred/display"
)

// A Frontend is the user's end of a session. Calls come one at a time and in
// order, though also between cells, from goroutines that a cell left running.
// Only Input may overlap the others. A method that blocks holds back the cell.
type Frontend interface {
	// Stdout and Stderr receive what cells print. No character is split between calls.
	Stdout(text string)
	Stderr(text string)

	// Display receives what cells show, progress bars included.
	Display(display.Output)

	// Input returns a line, with its newline, for a cell that is waiting on
	// os.Stdin. After an error the cell reads io.EOF. Input must return when ctx
	// is cancelled.
	Input(ctx context.Context) (string, error)
}

// JupyterLab drops output above 1000 messages a second, so what is printed or
// updated in quick succession is merged.
const (
	mergeWindow = 20 * time.Millisecond
	mergeBytes  = 256 << 10
	mergeTurns  = 8 // between the two streams in one window, beyond which their order is lost
)

// An outbox merges output on its way to a Frontend.
type outbox struct {
	to Frontend

	mu      sync.Mutex
	queue   []parcel
	bytes   int
	partial [2][]byte // the start of a character whose end is still to come, by stream
	timer   *time.Timer
}

const (
	stdout = iota
	stderr
)

// A parcel is text for one of the streams, unless it has an update.
type parcel struct {
	stream int
	text   []byte
	update *display.Output
}

func (o *outbox) print(stream int, text []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if held := o.partial[stream]; len(held) > 0 {
		text = append(held, text...)
	}
	whole := wholeCharacters(text)
	o.partial[stream] = slices.Clone(text[whole:])
	o.add(stream, text[:whole])
	if o.bytes >= mergeBytes {
		o.send()
	}
}

// wholeCharacters returns the length of text without an unfinished last character.
func wholeCharacters(text []byte) int {
	for i := len(text) - 1; i >= max(0, len(text)-utf8.UTFMax); i-- {
		if utf8.RuneStart(text[i]) {
			if !utf8.FullRune(text[i:]) {
				return i
			}
			break
		}
	}
	return len(text)
}

func (o *outbox) add(stream int, text []byte) {
	if len(text) == 0 {
		return
	}
	o.bytes += len(text)
	for i, p := range slices.Backward(o.queue) {
		if p.update == nil && p.stream == stream {
			o.queue[i].text = append(p.text, text...)
			return
		}
		if len(o.queue) < mergeTurns {
			break
		}
	}
	o.enqueue(parcel{stream: stream, text: slices.Clone(text)})
}

func (o *outbox) enqueue(p parcel) {
	o.queue = append(o.queue, p)
	if o.timer == nil {
		o.timer = time.AfterFunc(mergeWindow, func() {
			o.mu.Lock()
			defer o.mu.Unlock()
			o.send()
		})
	}
}

func (o *outbox) display(out display.Output) {
	o.mu.Lock()
	defer o.mu.Unlock()
	switch {
	case out.Warning:
		o.add(stderr, []byte(out.Data["text/plain"]+"\n"))
	case out.Update:
		o.queue = slices.DeleteFunc(o.queue, func(p parcel) bool { return p.update != nil && p.update.ID == out.ID })
		o.enqueue(parcel{update: &out})
	default:
		o.send()
		o.to.Display(out)
	}
}

// flush delivers all that is held back.
func (o *outbox) flush() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for stream, held := range o.partial {
		o.add(stream, held)
		o.partial[stream] = nil
	}
	o.send()
}

func (o *outbox) send() {
	if o.timer != nil {
		o.timer.Stop()
	}
	for _, p := range o.queue {
		switch {
		case p.update != nil:
			o.to.Display(*p.update)
		case p.stream == stdout:
			o.to.Stdout(string(p.text))
		default:
			o.to.Stderr(string(p.text))
		}
	}
	o.queue, o.bytes, o.timer = nil, 0, nil
}

// input asks for a line once the user can see the prompt that the cell printed.
func (o *outbox) input(ctx context.Context) (string, error) {
	o.flush()
	return o.to.Input(ctx)
}
