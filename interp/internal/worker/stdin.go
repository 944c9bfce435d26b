package worker

import (
	"os"
	"sync"
	"sync/atomic"
	"time"
)

const (
	inputPoll     = 10 * time.Millisecond
	inputPatience = 3 // polls for which a read must stay blocked
)

// A keyboard makes os.Stdin a pipe, and asks the front end for a line when a cell
// is blocked reading it.
//
// os.Stdin must be an *os.File, which has no hook for reads. But a File lets one
// reader in at a time, so a probe that reads nothing gets stuck exactly when
// another goroutine is stuck.
type keyboard struct {
	ask     func()
	answers atomic.Int64 // how many have gone into the pipe

	mu    sync.Mutex
	stdin *os.File // the value that cells hold
	r, w  *os.File // w is nil after the end of input
	used  bool     // text has been supplied, and some may be unread
}

// open prepares for a cell. If the last one got any input, met its end or closed
// the file, the same *os.File gets a new pipe. So nothing is left to read, and
// readers made by earlier cells work again.
func (k *keyboard) open() error {
	k.mu.Lock()
	defer k.mu.Unlock()
	if _, closed := k.r.Stat(); k.w != nil && !k.used && closed == nil {
		return nil
	}
	r, w, err := os.Pipe()
	if err != nil {
		return err
	}
	if k.stdin == nil {
		k.stdin = new(os.File)
		os.Stdin = k.stdin
	}
	k.w.Close()
	k.r.Close()
	k.r, k.w, *k.stdin, k.used = r, w, *r, false
	return nil
}

// supply types text. It does not wait for the cell to read it all.
func (k *keyboard) supply(text string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.used = true
	go func(w *os.File) {
		_, _ = w.WriteString(text) // fails only after the end of input
		k.answers.Add(1)
	}(k.w)
}

// end makes reads return io.EOF.
func (k *keyboard) end() {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.w.Close()
	k.w = nil
}

// watch asks for input whenever it is needed, until stop is called.
func (k *keyboard) watch() (stop func()) {
	k.mu.Lock()
	pipe := k.r
	k.mu.Unlock()
	stopped, finished := make(chan struct{}), make(chan struct{})
	timer := time.AfterFunc(inputPoll, func() { // most cells end before this
		defer close(finished)
		k.poll(pipe, stopped)
	})
	return func() {
		close(stopped)
		if !timer.Stop() {
			<-finished
		}
	}
}

func (k *keyboard) poll(pipe *os.File, stopped <-chan struct{}) {
	raw, err := pipe.SyscallConn()
	if err != nil {
		return // a cell closed os.Stdin, so nothing can wait on it
	}
	ticker := time.NewTicker(inputPoll)
	defer ticker.Stop()
	for {
		var started, returned atomic.Bool
		go func() {
			started.Store(true)
			_ = raw.Read(func(uintptr) bool { return true })
			returned.Store(true)
		}()
		for stuck, answers := 0, k.answers.Load(); ; {
			select {
			case <-stopped:
				return
			case <-ticker.C:
			}
			if returned.Load() {
				break
			}
			// The next read may have got in before the probe, which then stays stuck.
			if now := k.answers.Load(); now != answers {
				stuck, answers = 0, now
			}
			if started.Load() {
				if stuck++; stuck == inputPatience {
					k.ask()
				}
			}
		}
	}
}
