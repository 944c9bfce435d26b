package worker

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/structpred/structpred/display"
)

// exitGrace is how long a worker has to leave when asked, and how long the
// programs that it started may keep its pipes open afterwards.
const exitGrace = 500 * time.Millisecond

// Config describes a worker and says where its output goes. The funcs are called
// from several goroutines.
type Config struct {
	Program   string // if empty, this one
	Dir       string
	Env       []string // added to this process's environment
	Args      []string // os.Args, if not nil
	Stdin     *os.File // if nil, cells read what Input returns
	OneStream bool     // send standard error to Stdout, in exact order

	Stdout, Stderr func([]byte)
	Display        func(display.Output)
	Late           func(Late)
	Input          func(context.Context) (string, error)
}

// A Process is a running worker.
type Process struct {
	config Config
	cmd    *exec.Cmd

	sending  sync.Mutex
	requests *os.File

	replies    chan Reply
	wantsInput chan struct{}

	done  chan struct{}
	cause string // why it ended; set before done is closed
}

// Start starts this program again as a worker. It does not wait for it to be ready.
func Start(config Config) (*Process, error) {
	if _, isWorker := os.LookupEnv(setupVariable); isWorker {
		return nil, errors.New("this program was started as a worker, but did not call interp.ServeIfWorker first")
	}
	p := &Process{config: config, replies: make(chan Reply, 1), wantsInput: make(chan struct{}, 1), done: make(chan struct{})}
	if err := p.spawn(); err != nil {
		return nil, fmt.Errorf("cannot start a worker process: %w", err)
	}
	return p, nil
}

func (p *Process) spawn() error {
	self, err := os.Executable()
	if p.config.Program != "" {
		self, err = p.config.Program, nil
	}
	if err != nil {
		return err
	}
	var ours, theirs []*os.File
	pipe := func(open func() (r, w *os.File, err error)) (r, w *os.File) {
		if err == nil {
			r, w, err = open()
		}
		ours, theirs = append(ours, r), append(theirs, w)
		return r, w
	}
	requestsR, requestsW := pipe(os.Pipe)
	ours[0], theirs[0] = requestsW, requestsR
	eventsR, eventsW := pipe(os.Pipe)
	dumpR, dumpW := pipe(os.Pipe)
	stdoutR, stdoutW := pipe(unpolledPipe)
	stderrR, stderrW := stdoutR, stdoutW
	if !p.config.OneStream {
		stderrR, stderrW = pipe(unpolledPipe)
	}
	defer closeAll(theirs)

	p.cmd = &exec.Cmd{Path: self, Args: p.config.Args, Dir: p.config.Dir, Stdout: stdoutW, Stderr: dumpW}
	s := setup{Token: rand.Text(), OwnStdin: p.config.Stdin != nil, OneStream: p.config.OneStream}
	if err == nil {
		err = p.launch(s, [fileCount]*os.File{
			requestsFile: requestsR, eventsFile: eventsW, stderrFile: stderrW,
			stdoutMarksFile: stdoutW, stderrMarksFile: stderrW,
		})
	}
	if err != nil {
		closeAll(ours)
		return err
	}
	p.requests = requestsW
	streams := []*stream{newStream(stdoutR, s.marker(), p.config.Stdout)}
	if !p.config.OneStream {
		streams = append(streams, newStream(stderrR, s.marker(), p.config.Stderr))
	}
	go p.supervise(eventsR, dumpR, streams, ours)
	return nil
}

func (p *Process) launch(s setup, files [fileCount]*os.File) (err error) {
	var release func()
	if s.Files, release, err = bequeath(p.cmd, files[:]); err != nil {
		return err
	}
	defer release()
	text, err := json.Marshal(s)
	if err != nil {
		return err
	}
	p.cmd.Env = append(append(p.cmd.Environ(), p.config.Env...), setupVariable+"="+string(text))
	if s.OwnStdin {
		p.cmd.Stdin = p.config.Stdin
	}
	return p.cmd.Start()
}

func closeAll(files []*os.File) {
	for _, f := range files {
		f.Close()
	}
}

// supervise delivers all that the worker says, and then why it ended.
func (p *Process) supervise(events, dump *os.File, streams []*stream, files []*os.File) {
	defer close(p.done)
	var readers sync.WaitGroup
	lastWords := make(chan string, 1)
	readers.Go(func() { lastWords <- readDump(dump, p.config.Stderr) })
	for _, s := range streams {
		readers.Go(s.copy)
	}

	for decoder := json.NewDecoder(events); ; {
		var e event
		if decoder.Decode(&e) != nil {
			break
		}
		for _, s := range streams {
			s.awaitMarker()
		}
		p.deliver(e)
		for _, s := range streams {
			s.resume()
		}
	}
	for _, s := range streams {
		s.ignoreMarkers()
	}

	// A worker that has stopped making sense is of no more use.
	kill := time.AfterFunc(exitGrace, p.Kill)
	status := p.cmd.Wait()
	kill.Stop()
	drained := make(chan struct{})
	go func() {
		readers.Wait()
		closeAll(files)
		close(drained)
	}()
	select {
	case <-drained:
	case <-time.After(exitGrace): // the streams go on without being waited for
	}
	fault := ""
	select {
	case fault = <-lastWords:
	default: // a program that a cell started still has descriptor 2
	}
	p.cause = causeOfDeath(fault, status)
}

func (p *Process) deliver(e event) {
	switch {
	case e.Display != nil:
		p.config.Display(*e.Display)
	case e.Late != nil:
		p.config.Late(*e.Late)
	case e.WantsInput:
		select {
		case p.wantsInput <- struct{}{}:
		default:
		}
	case e.Reply != nil:
		p.replies <- *e.Reply
	}
}

// send reports no error, because a worker that cannot be written to has ended,
// and Call says how.
func (p *Process) send(r Request) {
	p.sending.Lock()
	defer p.sending.Unlock()
	_ = json.NewEncoder(p.requests).Encode(r)
}

// Call sends a request and waits for its reply, which comes after all its output.
// Cancelling ctx interrupts it. If the worker ends first, the reply's failure is
// a Crash. Calls must not overlap.
func (p *Process) Call(ctx context.Context, r Request) Reply {
	select {
	case <-p.wantsInput: // asked too late for the last call
	default:
	}
	p.send(r)

	var asking sync.WaitGroup
	defer asking.Wait()
	inputCtx, stopAsking := context.WithCancel(ctx)
	defer stopAsking()
	for interrupted := ctx.Done(); ; {
		select {
		case reply := <-p.replies:
			return reply
		case <-interrupted:
			interrupted = nil
			p.send(Request{Op: cancel})
		case <-p.wantsInput:
			asking.Go(func() { p.supplyInput(inputCtx) })
		case <-p.done:
			if len(p.replies) > 0 {
				return <-p.replies
			}
			return Reply{Failure: &Failure{Kind: Crash, Message: p.cause}}
		}
	}
}

func (p *Process) supplyInput(ctx context.Context) {
	switch text, err := p.config.Input(ctx); {
	case err == nil:
		p.send(Request{Op: input, Text: text})
	case ctx.Err() == nil:
		p.send(Request{Op: endInput})
	}
}

// Release has the worker forget a widget. It may overlap a Call.
func (p *Process) Release(widget string) { p.send(Request{Op: release, Name: widget}) }

// Done is closed when the worker has ended and all its output is delivered.
func (p *Process) Done() <-chan struct{} { return p.done }

// Cause waits for the worker to end, and says why it did.
func (p *Process) Cause() string {
	<-p.done
	return p.cause
}

// Kill ends the worker at once.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // fails only if it has ended already
}

// Stop ends the worker and waits for its last output.
func (p *Process) Stop() {
	p.requests.Close()
	defer time.AfterFunc(exitGrace, p.Kill).Stop()
	<-p.done
}
