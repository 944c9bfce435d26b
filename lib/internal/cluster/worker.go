package cluster

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"gonum.org/v1/gonum/blas/blas64"

	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/slurm"
)

// grace is how long srun has to cancel its job, and Slurm to answer a question.
const grace = 5 * time.Second

// A worker is one srun, and the task at its other end.
type worker struct {
	name string // of its job
	stop context.CancelFunc
	in   io.WriteCloser
	out  *bufio.Reader

	greeted chan struct{} // closed when it has greeted, or never will
	fault   error         // why it never will

	ended  chan struct{} // closed when srun has exited
	exit   error
	stderr excerpt

	job *opening // that it has open
}

var errOtherBuild = errors.New("a worker of another version was refused")

// start asks Slurm for a worker, which may then wait in the queue for long.
func start(args []string) (*worker, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	w := &worker{name: "structpred-" + strings.ToLower(rand.Text()[:10]), stop: stop, greeted: make(chan struct{}), ended: make(chan struct{})}
	// The last of two options wins. Inside an allocation, --exact leaves the other cores to the other workers.
	// With its input or output in a file, a worker would hold its node and never be heard.
	args = slices.Concat(args, []string{
		"--nodes=1", "--ntasks=1", "--exact", "--input=all", "--output=all", "--job-name=" + w.name, program, workerArgument,
	})
	cmd, err := slurm.Command(ctx, "srun", args...)
	if err == nil {
		err = w.launch(cmd)
	}
	if err != nil {
		stop()
		return nil, err
	}
	go w.greet(program)
	return w, nil
}

func (w *worker) launch(cmd *exec.Cmd) (err error) {
	cmd.Env = slices.DeleteFunc(cmd.Environ(), changesOutput)
	cmd.Stderr, cmd.SysProcAttr, cmd.WaitDelay = &w.stderr, endsWithParent(), grace
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) } // on which srun cancels its job
	if w.in, err = cmd.StdinPipe(); err != nil {
		return err
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	w.out = bufio.NewReader(out)
	started := make(chan error)
	go func() {
		// The signal of a parent's death comes when the thread that started the child ends.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := cmd.Start()
		if started <- err; err != nil {
			return
		}
		if w.exit = cmd.Wait(); cmd.ProcessState.ExitCode() < 0 { // killed, so it may have left its job
			ctx, cancel := context.WithTimeout(context.Background(), grace)
			defer cancel()
			_ = slurm.Cancel(ctx, w.name) // the task ends anyway, with its input
		}
		close(w.ended)
	}()
	return <-started
}

// changesOutput picks the variables that stand for srun's --label and --unbuffered.
func changesOutput(variable string) bool {
	return strings.HasPrefix(variable, "SLURM_LABELIO=") || strings.HasPrefix(variable, "SLURM_UNBUFFEREDIO=")
}

func (w *worker) greet(program string) {
	defer close(w.greeted)
	ours, err := build()
	var theirs string
	if err == nil {
		theirs, err = awaitGreeting(w.out)
	}
	if w.fault = err; err == nil && theirs != ours {
		w.fault = fmt.Errorf("%w: on its node, %s is not the program that is running here; if you have rebuilt it, start it again", errOtherBuild, program)
	}
}

func (w *worker) hasEnded() bool {
	select {
	case <-w.ended:
		return true
	default:
		return false
	}
}

// do returns the reply to one piece. An error means that the worker is lost.
func (w *worker) do(job *opening, piece []byte) (reply, []byte, error) {
	if w.job != job {
		_, own := blas64.Implementation().(linalg.BLAS)
		w.job = nil
		if r, _, err := w.ask(request{job.kind, own}, job.shared); err != nil || r.Fault != "" {
			return r, nil, err
		}
		w.job = job
	}
	return w.ask(request{}, piece)
}

func (w *worker) ask(head request, body []byte) (r reply, result []byte, err error) {
	if err = send(w.in, head, body); err == nil {
		result, err = receive(w.out, &r)
	}
	return r, result, err
}

// release ends an idle worker, whose job then counts as completed, or cancels one that is queued.
func (w *worker) release() {
	select {
	case <-w.greeted:
		w.in.Close()
		w.finish()
	default:
		w.cancel()
	}
}

// finish waits for an srun that is about to exit.
func (w *worker) finish() {
	select {
	case <-w.ended:
	case <-time.After(grace):
	}
	w.cancel()
}

func (w *worker) cancel() {
	w.stop()
	<-w.ended
}

// loss ends a worker that failed with err, and returns Slurm's account of it.
func (w *worker) loss(err error) error {
	if errors.Is(err, errOtherBuild) || errors.Is(err, errGarbled) {
		w.cancel()
		return err
	}
	w.finish()
	var account []string
	if job, known := w.status(context.Background()); known {
		account = append(account, job.String())
	} else if w.exit != nil {
		account = append(account, "srun ended with "+w.exit.Error())
	}
	if account = append(account, w.stderr.lines()...); len(account) == 0 {
		return err
	}
	return errors.New(strings.Join(account, "\n"))
}

// status asks after the worker's job. A step inside an allocation has none.
func (w *worker) status(ctx context.Context) (slurm.Job, bool) {
	ctx, cancel := context.WithTimeout(ctx, grace)
	defer cancel()
	jobs, err := slurm.Jobs(ctx, w.name)
	if err != nil || len(jobs) == 0 {
		return slurm.Job{}, false
	}
	return jobs[0], true
}

// An excerpt keeps the start of what is written to it, where a crash has its
// cause, and the end, where srun has its verdict.
type excerpt struct{ head, tail []byte }

func (e *excerpt) Write(p []byte) (int, error) {
	const kept = 1024
	n := min(len(p), kept-len(e.head))
	e.head, e.tail = append(e.head, p[:n]...), append(e.tail, p[n:]...)
	e.tail = e.tail[max(len(e.tail)-kept, 0):]
	return len(p), nil
}

func (e *excerpt) lines() []string {
	const each = 3
	lines := slices.DeleteFunc(strings.Split(string(e.head)+string(e.tail), "\n"), func(line string) bool {
		return strings.TrimSpace(line) == "" || strings.HasSuffix(line, "waiting for resources") || strings.HasSuffix(line, "has been allocated resources")
	})
	if len(lines) > 2*each {
		lines = slices.Replace(lines, each, len(lines)-each, "…")
	}
	return lines
}
