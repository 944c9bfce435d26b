// Package study holds what the programs that reproduce published tables share.
package study

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"

	"github.com/structpred/structpred/lib/sp"
)

var workers = flag.Int("slurm", 0, "use so many of Slurm's workers; what follows -- goes to srun")

// Main parses the flags and runs a study. It exits with status 1 if the study
// fails or is interrupted.
func Main(run func(ctx context.Context) error) {
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	if *workers != 0 {
		ctx = sp.WithSlurm(ctx, *workers, flag.Args()...)
	}
	err := run(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// Path returns the path of a public data file under $SP_DATA.
func Path(elem ...string) (string, error) {
	root := os.Getenv("SP_DATA")
	if root == "" {
		return "", errors.New("set SP_DATA to the folder that holds " + filepath.Join(elem...))
	}
	return filepath.Join(root, filepath.Join(elem...)), nil
}

// Header prints the first two lines of a Markdown table.
func Header(columns ...string) {
	Row(columns...)
	fmt.Println(strings.Repeat("|---", len(columns)) + "|")
}

// Row prints a line of a Markdown table.
func Row(cells ...string) {
	fmt.Println("| " + strings.Join(cells, " | ") + " |")
}
