package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/structpred/structpred/display"
	"github.com/structpred/structpred/lib/sp"
)

// predict writes the predictions of a saved model for a file. It needs no interpreter.
func predict(args []string) error {
	var options sp.StreamOptions
	flags, paths := predictFlags(&options), []string(nil)
	for { // options may come before, between or after the paths
		if err := parse(flags, args); err != nil {
			return err
		}
		if args = flags.Args(); len(args) == 0 {
			break
		}
		paths, args = append(paths, args[0]), args[1:]
	}
	if len(paths) != 2 {
		return usagef("predict takes a model and a file, or - for standard input")
	}
	model, err := sp.Open(paths[0])
	if err != nil {
		return err
	}
	in := os.Stdin
	if options.Name = paths[1]; options.Name == "-" {
		options.Name = "standard input"
	} else if in, err = os.Open(options.Name); err != nil {
		return err
	}
	defer in.Close()
	var out io.Writer = os.Stdout
	if term.IsTerminal(int(os.Stdout.Fd())) {
		out = escaper{out}
	}
	notes, err := model.PredictStream(context.Background(), out, in, options)
	for _, note := range notes {
		fmt.Fprintln(os.Stderr, "sprepl: note:", display.Escape(note))
	}
	if err != nil {
		return errors.New(asFlags.Replace(err.Error()))
	}
	return nil
}

func predictFlags(options *sp.StreamOptions) *flag.FlagSet {
	flags := new(flag.FlagSet)
	flags.BoolVar(&options.Probabilities, "probabilities", false, "")
	flags.Func("id", "", func(name string) error { options.Keep = append(options.Keep, name); return nil })
	text := func(name string, option func(string) (sp.ReadOption, error)) {
		flags.Func(name, "", func(value string) error {
			o, err := option(value)
			options.Read = append(options.Read, o)
			return err
		})
	}
	text("skip", func(name string) (sp.ReadOption, error) { return sp.SkipColumns(name), nil })
	text("missing", func(mark string) (sp.ReadOption, error) { return sp.MissingValues(mark), nil })
	text("skip-lines", func(value string) (sp.ReadOption, error) {
		n, err := strconv.Atoi(value)
		return sp.SkipLines(n), err
	})
	for name, option := range map[string]func(rune) sp.ReadOption{"separator": sp.Separator, "decimal-mark": sp.DecimalMark} {
		text(name, func(value string) (sp.ReadOption, error) {
			if value == `\t` || value == "tab" {
				value = "\t"
			}
			if utf8.RuneCountInString(value) != 1 {
				return nil, errors.New("want one character")
			}
			return option([]rune(value)[0]), nil
		})
	}
	for name, option := range map[string]func(bool) sp.ReadOption{"header": sp.Header, "quoted": sp.Quoted, "day-first": sp.DayFirst} {
		flags.BoolFunc(name, "", func(value string) error {
			set, err := strconv.ParseBool(value)
			options.Read = append(options.Read, option(set))
			return err
		})
	}
	return flags
}

// asFlags rewrites the options that a reader's error offers as this command's own.
var asFlags = strings.NewReplacer(
	"sp.Header(true)", "--header", "sp.Header(false)", "--header=false", "sp.Quoted(true)", "--quoted", "sp.Quoted(false)", "--quoted=false",
	"sp.DayFirst(true)", "--day-first", "sp.DayFirst(false)", "--day-first=false", "sp.DecimalMark('.')", "--decimal-mark=.", "sp.DecimalMark(',')", "--decimal-mark=,",
	"sp.MissingValues", "--missing", "sp.SkipLines", "--skip-lines ", "sp.SkipColumns", "--skip ")

// An escaper keeps a file's text from acting on the terminal.
type escaper struct{ w io.Writer }

func (e escaper) Write(p []byte) (int, error) {
	_, err := io.WriteString(e.w, display.Escape(string(p)))
	return len(p), err
}
