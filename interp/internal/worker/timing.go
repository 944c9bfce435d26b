package worker

import (
	"context"
	"fmt"
	"go/parser"
	"math"
	"strings"
	"time"

	"gonum.org/v1/gonum/stat"
)

const (
	timeitRuns    = 7
	timeitMinRuns = 3
	timeitBatch   = 100 * time.Millisecond // long enough to hide the cost of compiling the loop
	timeitBudget  = 5 * time.Second
)

// time runs a cell and says how long it took.
func (e *evaluator) time(ctx context.Context, r Request) Reply {
	cpuBefore, err := cpuTime()
	if err != nil {
		return failed(err)
	}
	start := time.Now()
	var took string
	reply := e.runCell(ctx, r, func() error {
		wall := time.Since(start)
		cpuAfter, err := cpuTime()
		if err == nil {
			took = fmt.Sprintf("wall time %s, CPU time %s\n", seconds(wall.Seconds()), seconds((cpuAfter - cpuBefore).Seconds()))
		}
		return err
	})
	reply.Text = took // not printed here, since a replay would miss it
	return reply
}

// timeit runs code many times in a loop, where it defines nothing.
func (e *evaluator) timeit(ctx context.Context, r Request) Reply {
	body, err := e.loopBody(ctx, r)
	if err != nil {
		return failed(err)
	}
	var perLoop []float64
	var spent time.Duration
	loops := 1
	for len(perLoop) < timeitRuns && (len(perLoop) < timeitMinRuns || spent < timeitBudget) {
		start := time.Now()
		if _, err := e.run(ctx, r.Name, fmt.Sprintf("for range %d { %s\n}", loops, body)); err != nil {
			return failed(err)
		}
		took := time.Since(start)
		if len(perLoop) == 0 && took < timeitBatch && loops < 1e9 {
			loops *= 10
			continue
		}
		perLoop, spent = append(perLoop, took.Seconds()/float64(loops)), spent+took
	}
	mean, deviation := stat.MeanStdDev(perLoop, nil)
	noun := "loops"
	if loops == 1 {
		noun = "loop"
	}
	fmt.Printf("%s ± %s per loop (mean ± standard deviation of %d runs, %d %s each)\n",
		seconds(mean), seconds(deviation), len(perLoop), loops, noun)
	return Reply{}
}

// loopBody returns the code as a statement. An expression is first run as a cell,
// so that an error that it returns is reported and not timed.
func (e *evaluator) loopBody(ctx context.Context, r Request) (string, error) {
	if _, err := parser.ParseExpr(r.Text); err != nil {
		// Checked by itself, so that an error quotes the user's line and not the loop.
		defer e.engine.Session().Discard()
		_, err := e.engine.Session().Check(r.Name, r.Text)
		return r.Text, err
	}
	values, err := e.run(ctx, r.Name, r.Text)
	return discard(len(values), r.Text), err
}

// seconds writes a time to three significant digits.
func seconds(s float64) string {
	for _, unit := range []string{"s", "ms", "µs"} {
		if s >= 0.9995 {
			return fmt.Sprintf("%.*f %s", max(0, 2-int(math.Log10(s*1.0005))), s, unit)
		}
		s *= 1000
	}
	return fmt.Sprintf("%.0f ns", s)
}

// discard returns a statement that evaluates an expression of so many values.
func discard(values int, expression string) string {
	if values == 0 {
		return expression
	}
	return strings.Repeat("_, ", values-1) + "_ = " + expression
}
