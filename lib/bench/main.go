// Bench runs one job of the numeric benchmarks. Its driver, in install/bench,
// writes the job's inputs to a folder, runs the same job in Python, and
// compares the answers that this program leaves there.
//
//	bench JOB FOLDER
//
// It prints its measurements as JSON.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"runtime"
	"runtime/pprof"
	"strings"
	"time"
)

// A job holds its folder, and collects its measurements.
type job struct {
	ctx     context.Context
	folder  string
	results map[string]float64
}

var jobs = map[string]func(*job){
	"gemm": gemm, "cholesky": cholesky, "fit": fit, "grid": grid,
	"nystrom": nystrom, "fscore": decodeFScore, "interrupt": interrupt,
	"sinkhorn": sinkhorn, "plan": plan, "coverage": coverage,
}

var (
	repeats = flag.Int("repeats", 1, "report the best of so many runs")
	profile = flag.String("cpuprofile", "", "write a CPU profile to this file")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	run := jobs[flag.Arg(0)]
	if run == nil || flag.NArg() != 2 {
		log.Fatal("usage: bench JOB FOLDER; the programs in install/bench run it")
	}
	if *profile != "" {
		check(pprof.StartCPUProfile(must(os.Create(*profile))))
		defer pprof.StopCPUProfile()
	}
	j := &job{context.Background(), flag.Arg(1), map[string]float64{}}
	run(j)
	check(json.NewEncoder(os.Stdout).Encode(j.results))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

// measure records the best time of work and, on Linux, how far the process's
// peak resident memory rose during its first run.
func (j *job) measure(work func()) {
	best := math.Inf(1)
	for run := range *repeats {
		runtime.GC()
		before, known := residentBytes("VmRSS")
		start := time.Now()
		work()
		best = min(best, time.Since(start).Seconds())
		if peak, _ := residentBytes("VmHWM"); known && run == 0 {
			j.results["bytes"] = peak - before
		}
	}
	j.results["seconds"] = best
}

func residentBytes(field string) (bytes float64, known bool) {
	status, _ := os.ReadFile("/proc/self/status")
	_, rest, _ := strings.Cut(string(status), field+":")
	_, err := fmt.Sscan(rest, &bytes)
	return 1024 * bytes, err == nil
}
