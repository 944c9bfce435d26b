package interp

import (
	"crypto/rand"
	"fmt"
	"html"
	"strings"
	"sync"
	"time"

	"github.com/structpred/structpred/display"
)

// A bar shows the progress of work that the front end does itself, and not the worker.
type bar struct {
	finish func()

	mu          sync.Mutex
	task        string
	done, total int
}

const barInterval = 500 * time.Millisecond // quicker work shows no bar

func (s *Session) startBar() *bar {
	b, stop, started, notebook := &bar{task: "building"}, make(chan struct{}), time.Now(), s.device.Notebook
	var drawing sync.WaitGroup
	drawing.Go(func() {
		out := display.Output{ID: rand.Text(), Progress: true}
		for {
			select {
			case <-time.After(barInterval):
				out.Data = b.draw(time.Since(started), notebook)
				s.out.display(out)
				out.Update = true
			case <-stop:
				if out.Data = map[string]string{"text/plain": ""}; out.Update {
					s.out.display(out)
				}
				return
			}
		}
	})
	b.finish = sync.OnceFunc(func() {
		close(stop)
		drawing.Wait()
	})
	return b
}

func (b *bar) report(task string, done, total int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.task, b.done, b.total = task, done, total
}

func (b *bar) draw(elapsed time.Duration, notebook bool) map[string]string {
	const width = 20
	b.mu.Lock()
	defer b.mu.Unlock()
	status, blocks, element := elapsed.Round(time.Second).String(), "", "<progress></progress>"
	if b.total > 0 {
		filled := width * b.done / b.total
		blocks = strings.Repeat("█", filled) + strings.Repeat("░", width-filled) + " "
		element = fmt.Sprintf(`<progress max="%d" value="%d"></progress>`, b.total, b.done)
	}
	data := map[string]string{"text/plain": b.task + " " + blocks + status}
	if notebook {
		data["text/html"] = fmt.Sprintf("<div>%s %s %s</div>", html.EscapeString(b.task), element, status)
	}
	return data
}
