// Package worker runs cells in a child process, so that a front end survives the
// faults from which Go cannot recover. [Start] is the parent's side and [Serve]
// the child's.
//
// Requests go down one pipe and events come up another, both as JSON. What a cell
// prints comes up pipes of its own, because os.Stdout has to be a real file. To
// keep the two in order, the child writes a marker into those pipes before each
// event, and the parent delivers an event only when it has read up to the marker.
package worker

import (
	"github.com/structpred/structpred/display"
	"github.com/structpred/structpred/interp/internal/check"
)

// An Op is what a request asks for.
type Op string

// The operations that get a Reply. Each comment names the fields that it reads.
const (
	Run          Op = "run"           // Name, Text, Steps
	Time         Op = "time"          // Name, Text
	Timeit       Op = "timeit"        // Name, Text
	Shell        Op = "shell"         // Text
	Chdir        Op = "chdir"         // Text
	Setenv       Op = "setenv"        // Name, Text
	Environ      Op = "environ"       // nothing
	Who          Op = "who"           // nothing
	Export       Op = "export"        // Sources
	Complete     Op = "complete"      // Text, Cursor
	CompletePath Op = "complete path" // Text
	Inspect      Op = "inspect"       // Text, Cursor
	Describe     Op = "describe"      // Text
	Draw         Op = "draw"          // Name, Values: call a widget's function
	Guard        Op = "guard"         // Files: from now on, cells may change no other file that is there
	Unguard      Op = "unguard"       // nothing
	HandOver     Op = "hand over"     // Text: the file to write the session to
	TakeOver     Op = "take over"     // Text: that file
)

// The operations that act at once, even on a request in progress.
const (
	cancel   Op = "cancel"
	input    Op = "input" // Text
	endInput Op = "end of input"
	release  Op = "release" // Name: forget a widget
)

// A Request is a message to the worker.
type Request struct {
	Op      Op
	Name    string    `json:",omitempty"`
	Text    string    `json:",omitempty"`
	Cursor  int       `json:",omitempty"` // in bytes
	Steps   int       `json:",omitempty"` // as in a Source
	Sources []Source  `json:",omitempty"`
	Quiet   bool      `json:",omitempty"` // do not render the last expression's values
	Values  []float64 `json:",omitempty"`
	Files   []File    `json:",omitempty"`
	Origin  int       `json:",omitempty"` // comes back with what its goroutines put out after it
	Device  display.Device
}

// A Source is the Go of a cell, and how much of it ran.
type Source = check.Source

// A Reply ends a request.
type Reply struct {
	Results    []display.Bundle `json:",omitempty"`
	Text       string           `json:",omitempty"`
	Lines      []string         `json:",omitempty"`
	Matches    []Match          `json:",omitempty"`
	Start, End int              `json:",omitempty"` // the bytes that a match replaces
	Failure    *Failure         `json:",omitempty"`
	Defined    bool             `json:",omitempty"` // the session keeps the cell, or Steps of it
	Steps      int              `json:",omitempty"` // as in a Source
	Hint       string           `json:",omitempty"` // for a name that Describe does not find
	Files      []File           `json:",omitempty"` // those that it wrote
	Spared     []string         `json:",omitempty"` // those that a Guard kept it from
	Dir        string           `json:",omitempty"` // the working directory afterwards
}

// A Match is one completion.
type Match struct {
	Text, Kind, Signature string
}

// A Failure says why a request failed.
type Failure struct {
	Kind     string
	Message  string
	Report   string // the message with its source line and traceback
	ExitCode int
}

// The kinds of Failure.
const (
	CompileError = "CompileError"
	Panic        = "Panic"
	Error        = "Error"
	Exit         = "Exit"
	Interrupt    = "Interrupt"
	Crash        = "Crash"
)

// Late is output from a goroutine that a finished request left running. One of
// its last three fields is set.
type Late struct {
	Origin         int
	Stdout, Stderr []byte          `json:",omitempty"`
	Display        *display.Output `json:",omitempty"`
}

// An event is a message from the worker. One of its fields is set.
type event struct {
	Display    *display.Output `json:",omitempty"`
	Late       *Late           `json:",omitempty"`
	WantsInput bool            `json:",omitempty"`
	Reply      *Reply          `json:",omitempty"`
}

// setupVariable names the environment variable that makes a process a worker.
// Its value is a setup.
const setupVariable = "STRUCTPRED_WORKER"

type setup struct {
	Files     []uintptr // indexed by the constants below
	Token     string    // makes the marker one that no cell prints by accident
	OwnStdin  bool      // standard input was inherited, and need not be asked for
	OneStream bool      // standard output and error are the same pipe
}

// The files that a worker inherits. It marks the streams through copies of their
// descriptors, so that a cell may close or replace os.Stdout. Descriptor 2 is left
// to the runtime, for its last words.
const (
	requestsFile = iota
	eventsFile
	stderrFile
	stdoutMarksFile
	stderrMarksFile
	fileCount
)

// marker starts with a byte that is never part of UTF-8, so that text is never
// held back as the possible start of one. It is short enough to be written
// atomically.
func (s setup) marker() []byte { return []byte("\xff" + s.Token) }
