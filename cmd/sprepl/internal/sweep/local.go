package sweep

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os/exec"
	"strings"
	"sync"
	"time"
)

// local runs each task in a process of this machine, which ends if this one does.
type local struct {
	program      string
	cores, slots int

	mu        sync.Mutex
	tasks     map[string]status
	lifelines map[string]io.Closer
	running   sync.WaitGroup
}

func newLocal(program string, cores, slots int) *local {
	return &local{program: program, cores: cores, slots: slots, tasks: map[string]status{}, lifelines: map[string]io.Closer{}}
}

func (l *local) start(_ context.Context, b batch) (started int, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.lifelines) == l.slots {
		return 0, nil
	}
	var said bytes.Buffer
	cmd, id := exec.Command(l.program, localTask), b.Tasks[0].ID
	cmd.Env = append(cmd.Environ(), fmt.Sprint("GOMAXPROCS=", max(1, l.cores/l.slots)))
	cmd.Stderr, cmd.WaitDelay = &said, time.Second
	lifeline, err := cmd.StdinPipe()
	if err != nil {
		return 0, err
	}
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	_ = json.NewEncoder(lifeline).Encode(b.of(b.Tasks[:1])) // if the task has died, Wait says why
	l.tasks[id], l.lifelines[id] = status{phase: running}, lifeline
	l.running.Go(func() {
		_ = cmd.Wait()
		l.mu.Lock()
		defer l.mu.Unlock()
		l.tasks[id] = status{phase: ended, why: cmd.ProcessState.String() + lastWords(said.String())}
		delete(l.lifelines, id)
	})
	return 1, nil
}

func (l *local) poll(context.Context) (map[string]status, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return maps.Clone(l.tasks), nil
}

func (*local) pause(time.Duration) time.Duration { return 50 * time.Millisecond }

func (l *local) leave(bool) error {
	l.mu.Lock()
	for _, lifeline := range l.lifelines {
		lifeline.Close()
	}
	l.mu.Unlock()
	l.running.Wait()
	return nil
}

// lastWords returns the end of a log, as lines to put under a message.
func lastWords(log string) string {
	const maxLines, maxBytes = 3, 1000
	lines := strings.FieldsFunc(log[max(0, len(log)-maxBytes):], func(r rune) bool { return r == '\n' })
	return strings.Join(append([]string{""}, lines[max(0, len(lines)-maxLines):]...), "\n")
}
