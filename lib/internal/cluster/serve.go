package cluster

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"

	"gonum.org/v1/gonum/blas/blas64"

	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/progress"
	"github.com/structpred/structpred/lib/slurm"
)

// workerArgument is the one argument of a worker. Slurm can be told to drop the environment.
const workerArgument = "-structpred-slurm-worker"

// ServeIfWorker returns at once, unless this process was started as a worker.
// Then it serves until its standard input ends, and exits.
func ServeIfWorker() {
	if len(os.Args) != 2 || os.Args[1] != workerArgument {
		return
	}
	runtime.GOMAXPROCS(slurm.Cores())
	if err := serve(os.Stdin, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// serve keeps reading while it works, so that it returns as soon as nobody waits for it.
func serve(in io.Reader, out io.Writer) error {
	ours, err := build()
	if err == nil {
		_, err = fmt.Fprintln(out, greeting+ours)
	}
	var s session
	replied := make(chan error, 1)
	replied <- nil
	for r := bufio.NewReader(in); err == nil; {
		var head request
		var body []byte
		if body, err = receive(r, &head); err != nil {
			break
		}
		if err = <-replied; err == nil {
			go func() { replied <- s.answer(out, head, body) }()
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// A session is the job that a worker has open.
type session struct {
	serve    server
	warnings []string
}

func (s *session) answer(out io.Writer, head request, body []byte) (err error) {
	s.warnings = nil
	ctx := progress.Quiet(progress.With(context.Background(), func(r progress.Report) { s.warnings = append(s.warnings, r.Warning) }))
	var result []byte
	if head.Kind == "" {
		result, err = s.serve(ctx, body)
	} else {
		if s.serve = nil; head.OwnBLAS { // the last job's data may go before the next comes
			blas64.Use(linalg.BLAS{})
		}
		s.serve, err = kinds[head.Kind](ctx, body)
	}
	r := reply{Warnings: s.warnings}
	if err != nil {
		r.Fault = err.Error()
	}
	return send(out, r, result)
}
