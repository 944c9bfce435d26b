package main

import (
	"flag"
	"fmt"
	"os"
	"runtime"

	"github.com/structpred/structpred/install"
	"github.com/structpred/structpred/notebooks"
)

// A place is the part of a command line that says which kernelspec is meant.
type place struct {
	user, sysPrefix bool
	prefix, name    string
}

func parsePlace(flags *flag.FlagSet, args []string) (p place, err error) {
	flags.BoolVar(&p.user, "user", false, "")
	flags.BoolVar(&p.sysPrefix, "sys-prefix", false, "")
	flags.StringVar(&p.prefix, "prefix", "", "")
	flags.StringVar(&p.name, "name", install.DefaultName, "")
	switch err := parse(flags, args); {
	case err != nil:
		return p, err
	case flags.NArg() > 0:
		return p, usagef("unexpected argument %q", flags.Arg(0))
	case p.user && p.shared() || p.sysPrefix && p.prefix != "":
		return p, usagef("give only one of --user, --sys-prefix and --prefix")
	}
	return p, nil
}

func (p place) shared() bool { return p.sysPrefix || p.prefix != "" }

func (p place) dataDir() (string, error) {
	switch {
	case p.prefix != "":
		return install.PrefixDir(p.prefix)
	case p.sysPrefix:
		return install.SysPrefixDir()
	}
	return install.UserDir()
}

func installKernel(args []string) error {
	flags := new(flag.FlagSet)
	displayName := flags.String("display-name", "", "")
	p, err := parsePlace(flags, args)
	if err != nil {
		return err
	}
	dataDir, err := p.dataDir()
	if err != nil {
		return err
	}
	if err := tryCell(); err != nil {
		return fmt.Errorf("nothing was installed, because this program, built with %s, cannot run a cell:\n%w\n\nBuild it with a Go that it knows:\n\n\t%s",
			runtime.Version(), err, knownGoCommand(args))
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	// Other users may not be able to read this program where it is.
	spec := install.Spec{Name: p.name, DisplayName: *displayName, Program: self, Copy: p.shared() || install.IsTemporary(self)}
	dir, program, err := spec.Write(dataDir)
	if err != nil {
		return err
	}
	fmt.Printf("Installed the kernel %q in %s\n", p.name, dir)
	if spec.Copy {
		fmt.Printf("It runs a copy of this program, %s; install again to update that.\n", program)
	} else {
		fmt.Printf("It runs %s\n", program)
	}
	return nil
}

func uninstallKernel(args []string) error {
	p, err := parsePlace(new(flag.FlagSet), args)
	if err != nil {
		return err
	}
	dataDir, err := p.dataDir()
	if err != nil {
		return err
	}
	dir, err := install.Remove(dataDir, p.name)
	if err != nil {
		return err
	}
	fmt.Printf("Removed the kernel %q from %s\n", p.name, dir)
	return nil
}

func writeCourse(args []string) error {
	flags := new(flag.FlagSet)
	if err := parse(flags, args); err != nil {
		return err
	}
	if flags.NArg() != 1 {
		return usagef("notebooks wants one directory")
	}
	written, kept, err := notebooks.Write(flags.Arg(0))
	for _, path := range written {
		fmt.Println("Wrote", path)
	}
	for _, path := range kept {
		fmt.Println("Kept ", path)
	}
	return err
}
