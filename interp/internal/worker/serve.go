package worker

import (
	"context"
	"encoding/json"
	"fmt"
	"go/types"
	"io"
	"os"
	"os/signal"
	"reflect"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"github.com/structpred/structpred/display"
	"github.com/structpred/structpred/interp/internal/engine/support"
)

// Serve returns at once unless this process was started by [Start]. Then it
// answers requests, and exits when its parent closes the pipe or dies.
func Serve() {
	text, isWorker := os.LookupEnv(setupVariable)
	if !isWorker {
		return
	}
	// Ctrl-C reaches the whole process group, and the parent decides what it means.
	// signal.Ignore would be inherited by the programs that cells start.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)

	var s setup
	if json.Unmarshal([]byte(text), &s) != nil || len(s.Files) != fileCount {
		fatal(fmt.Errorf("$%s is set, but not by a front end", setupVariable))
	}
	os.Unsetenv(setupVariable)
	// The collector lets the heap grow to twice what is live, which a cgroup would punish
	// by death. This tells it of the limit; where none can be read, there is nothing to do.
	_, _ = memlimit.Set()
	newServer(s).serve()
}

// runtimeStderr is descriptor 2. This reference keeps it open.
var runtimeStderr = os.Stderr

// fatal ends the worker in the words of the runtime, which the parent looks for.
func fatal(err error) {
	fmt.Fprintln(runtimeStderr, "fatal error:", err)
	os.Exit(2)
}

type server struct {
	requests *json.Decoder
	keyboard *keyboard // nil if standard input was inherited
	sorter   sorter
	ledger   ledger
	stage    stage

	sending sync.Mutex
	events  *json.Encoder
	marker  []byte
	marked  []*os.File
}

// A job is a request that will get a reply.
type job struct {
	Request
	ctx context.Context
}

func newServer(s setup) *server {
	srv := &server{
		requests: json.NewDecoder(inherit(s.Files[requestsFile], "requests")),
		events:   json.NewEncoder(inherit(s.Files[eventsFile], "events")),
		marker:   s.marker(),
		marked:   []*os.File{inherit(s.Files[stdoutMarksFile], "stdout"), inherit(s.Files[stderrMarksFile], "stderr")},
	}
	srv.sorter.send = srv.send
	srv.ledger.written, srv.ledger.open = map[string]File{}, map[string]handle{}
	srv.stage.widgets = map[string]*display.Widget{}
	if s.OneStream {
		srv.marked = srv.marked[:1]
	}
	os.Stderr = inherit(s.Files[stderrFile], stderrName)
	if !s.OwnStdin {
		srv.keyboard = &keyboard{ask: func() { srv.send(event{WantsInput: true}) }}
	}
	return srv
}

// Wrap and Stderr make the server the cells' [support.Host].
func (s *server) Wrap(fn *types.Func, code reflect.Value) reflect.Value {
	return s.sorter.wrap(fn, s.ledger.wrap(fn, code))
}

func (s *server) Stderr() io.Writer { return s.sorter.writer(os.Stderr) }

func (s *server) display(out display.Output) {
	s.stage.keep(out, s.sorter.isLate())
	s.sorter.sort(Late{Display: &out}, func() { s.send(event{Display: &out}) })
}

func (s *server) serve() {
	support.TheHost = s
	jobs := make(chan job, 1)
	go s.listen(jobs)
	e, err := newEvaluator()
	if err != nil {
		fatal(err)
	}
	for j := range jobs {
		display.Connect(j.Device, s.display)
		s.sorter.turnTo(j.Origin)
		reply := s.answer(e, j)
		s.stage.settle(func(out display.Output) { s.send(event{Display: &out}) })
		s.sorter.turnTo(0)
		reply.Dir, _ = os.Getwd() // empty if it has been removed
		s.send(event{Reply: &reply})
	}
}

func (s *server) answer(e *evaluator, j job) (reply Reply) {
	if s.keyboard != nil {
		if err := s.keyboard.open(); err != nil {
			return failed(err)
		}
		defer s.keyboard.watch()()
		defer func() {
			if j.ctx.Err() != nil {
				s.keyboard.end() // or the stopped cell would take the next one's input
			}
		}()
	}
	switch j.Op {
	case Draw:
		reply = s.stage.draw(j.ctx, e, j.Request)
	case Guard:
		s.ledger.guard(j.Files)
	case Unguard:
		s.ledger.unguard()
	case Run, Time:
		s.ledger.begin()
		reply = e.answer(j.ctx, j.Request)
		reply.Files, reply.Spared = s.ledger.report()
	default:
		reply = e.answer(j.ctx, j.Request)
	}
	return reply
}

// listen reads requests even while a cell runs, which is how an interrupt, or the
// death of the parent, is noticed.
func (s *server) listen(jobs chan<- job) {
	interrupt := context.CancelFunc(func() {})
	for {
		var r Request
		if s.requests.Decode(&r) != nil {
			os.Exit(0)
		}
		switch r.Op {
		case cancel:
			interrupt()
		case input:
			s.keyboard.supply(r.Text)
		case release:
			s.stage.release(r.Name)
		case endInput:
			s.keyboard.end()
		default:
			// Only an interrupt cancels ctx: goroutines may use it after their cell ends.
			ctx, stop := context.WithCancel(withOrigin(context.Background(), r.Origin))
			interrupt = stop
			jobs <- job{r, ctx}
		}
	}
}

func (s *server) send(e event) {
	s.sending.Lock()
	defer s.sending.Unlock()
	for _, f := range s.marked {
		if _, err := f.Write(s.marker); err != nil {
			fatal(err)
		}
	}
	if err := s.events.Encode(e); err != nil {
		fatal(err)
	}
}
