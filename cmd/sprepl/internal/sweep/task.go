package sweep

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/structpred/structpred/cmd/sprepl/internal/ipynb"
	"github.com/structpred/structpred/display"
	"github.com/structpred/structpred/interp"
	"github.com/structpred/structpred/lib/slurm"
)

// The first arguments of a task. One of an array has the path of its batch as a second.
// A local one reads its batch from standard input, and ends when that is closed.
const (
	arrayTask = "--sweep-array-task"
	localTask = "--sweep-local-task"
)

const maxWarnings = 5

// A batch is all that the tasks of some runs need to know.
type batch struct {
	Build       string // of the program that made it
	Folder, Dir []byte // the sweep's, and the notebook's; JSON would alter a string that is not UTF-8
	Code        string // names the copy of the notebook
	Tasks       []task
}

type task struct {
	ID      string
	Setting setting
}

func (b batch) of(tasks []task) batch {
	b.Tasks = tasks
	return b
}

// build identifies this program. A version alone would not, since every build from a checkout may have the same.
func build() (program, id string, err error) {
	if program, err = os.Executable(); err != nil {
		return "", "", err
	}
	file, err := os.Open(program)
	if err != nil {
		return "", "", err
	}
	defer file.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	return program, fmt.Sprintf("%s %x", interp.Version(), sum.Sum(nil)[:6]), err
}

// ServeIfTask does one run and exits, if a sweep started this process for that.
func ServeIfTask() {
	if len(os.Args) < 2 || os.Args[1] != arrayTask && os.Args[1] != localTask {
		return
	}
	if err := serve(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "sprepl:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

func serve(args []string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	var b batch
	if args[0] == localTask {
		if err := json.NewDecoder(os.Stdin).Decode(&b); err != nil {
			return err
		}
		go func() {
			_, _ = io.Copy(io.Discard, os.Stdin)
			stop()
		}()
		return b.do(ctx, 0)
	}
	index, err := strconv.Atoi(os.Getenv("SLURM_ARRAY_TASK_ID"))
	if err != nil || len(args) != 2 {
		return errors.New(arrayTask + " is for the tasks of a sweep's job array")
	}
	if err := readJSON(args[1], &b); err != nil {
		return fmt.Errorf("the sweep was withdrawn, or this node does not share its folder: %w", err)
	}
	return b.do(ctx, index)
}

// do runs one task's notebook, and keeps it. Unless something stops it, it then writes the outcome.
func (b batch) do(ctx context.Context, index int) error {
	switch program, own, err := build(); {
	case err != nil:
		return err
	case own != b.Build:
		return fmt.Errorf("refused, since %s is another version (%s) than the one that started the sweep (%s)", program, own, b.Build)
	case index < 0 || index >= len(b.Tasks):
		return fmt.Errorf("there is no task %d among %d", index, len(b.Tasks))
	}
	f, t := folder(b.Folder), b.Tasks[index]
	nb, _, err := readNotebook(f.work(b.Code + ".ipynb"))
	if err != nil {
		return err
	}
	if err := errors.Join(os.Chdir(string(b.Dir)), os.Setenv("GOMAXPROCS", strconv.Itoa(slurm.Cores()))); err != nil {
		return err
	}
	session, err := interp.NewSession(unattended{}, interp.Options{})
	if err != nil {
		return err
	}
	failure := ipynb.Runner{
		Session: session, Device: display.Device{Notebook: true}, Parameters: t.Setting,
		Console: unattended{}, Ran: func(interp.Result, error) {},
	}.Run(ctx, nb)

	text, err := nb.Marshal()
	if err != nil {
		return err
	}
	if failure == nil {
		if err := errors.Join(write(f.notebook(t.ID), text), remove(f.failed(t.ID))); err != nil {
			return err
		}
		return writeJSON(f.outcome(t.ID), b.outcomeOf(nb))
	}
	if err := write(f.failed(t.ID), text); err != nil {
		return err
	}
	// A signal to the whole job may end the cell's processes a moment before it reaches this one.
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(200 * time.Millisecond):
	}
	if cell, ok := errors.AsType[*interp.Error](failure); ok && cell.Kind == interp.Crash {
		return errors.New(cell.Message) // the system may have killed it
	}
	return errors.Join(failure, writeJSON(f.outcome(t.ID), outcome{Error: failure.Error(), Build: b.Build}))
}

func (b batch) outcomeOf(nb *ipynb.Notebook) outcome {
	o, at := outcome{Build: b.Build}, map[string]int{}
	warn := func(text string) {
		if len(o.Warnings) < maxWarnings && !slices.Contains(o.Warnings, text) {
			o.Warnings = append(o.Warnings, text)
		}
	}
	records, warnings := nb.Findings()
	for _, record := range records {
		if i, repeated := at[record[0]]; !repeated {
			at[record[0]], o.Records = len(o.Records), append(o.Records, record)
		} else if o.Records[i] != record {
			o.Records[i] = record
			warn(fmt.Sprintf("%q was recorded more than once, and only its last value is gathered", record[0]))
		}
	}
	for _, text := range warnings {
		warn(text)
	}
	return o
}

func readNotebook(path string) (*ipynb.Notebook, []byte, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, nil, err
	}
	nb, err := ipynb.Parse(text)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", path, err)
	}
	return nb, text, nil
}

// unattended is the front end of a run that nobody watches.
type unattended struct{}

func (unattended) Stdout(string)                         {}
func (unattended) Stderr(text string)                    { os.Stderr.WriteString(text) }
func (unattended) Display(display.Output)                {}
func (unattended) Input(context.Context) (string, error) { return "", io.EOF }
