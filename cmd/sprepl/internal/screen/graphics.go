package screen

import (
	"fmt"
	"image"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/cancelreader"
	"golang.org/x/term"
)

// A Protocol is a way of sending pictures to a terminal.
type Protocol string

// The protocols. With None, pictures are drawn in text.
const (
	None   Protocol = ""
	Kitty  Protocol = "kitty"
	ITerm2 Protocol = "iterm2"
	Sixel  Protocol = "sixel"
)

// Graphics is what a terminal can do with pictures.
type Graphics struct {
	Protocol Protocol
	Cell     image.Point // a character's size in pixels, or zero if not known
	Largest  image.Point // a sixel picture is cut off here, if it is not zero
}

// usualCell is a character's size in the pixels of a web page.
var usualCell = image.Pt(8, 17)

const answerTimeout = 500 * time.Millisecond

// Detect finds what the terminal can do. The choice is "auto", "none" or a
// protocol. It also returns any keys that were typed while it asked the terminal.
func Detect(choice string, in, out *os.File) (g Graphics, typed string, err error) {
	switch Protocol(choice) {
	case "none":
		return g, "", nil
	case "auto":
		g.Protocol = announced()
	case Kitty, ITerm2, Sixel:
		g.Protocol = Protocol(choice)
	default:
		return g, "", fmt.Errorf("pictures is %q, want auto, kitty, iterm2, sixel or none", choice)
	}
	if g.Protocol == Kitty || g.Protocol == ITerm2 || !IsLive(out) || !term.IsTerminal(int(in.Fd())) || !inForeground(in) {
		return g, "", nil
	}
	answer := ask(in, out)
	if m := attributesReport.FindStringSubmatch(answer); m != nil && slices.Contains(strings.Split(m[1], ";")[1:], "4") {
		g.Protocol = Sixel
	}
	if m := cellReport.FindStringSubmatch(answer); m != nil {
		g.Cell.Y, _ = strconv.Atoi(m[1])
		g.Cell.X, _ = strconv.Atoi(m[2])
	}
	if m := sixelReport.FindStringSubmatch(answer); m != nil {
		g.Largest.X, _ = strconv.Atoi(m[1])
		g.Largest.Y, _ = strconv.Atoi(m[2])
	}
	return g, anyReport.ReplaceAllString(answer, ""), nil
}

// announced returns the protocol of a terminal that names itself in the environment.
func announced() Protocol {
	name, program := os.Getenv("TERM"), os.Getenv("TERM_PROGRAM")
	switch {
	case os.Getenv("TMUX") != "" || strings.HasPrefix(name, "screen") || strings.HasPrefix(name, "tmux"):
		return None // a multiplexer inherits the names but not the abilities
	case name == "xterm-kitty" || name == "xterm-ghostty" || os.Getenv("KITTY_WINDOW_ID") != "":
		return Kitty
	case program == "iTerm.app" || program == "WezTerm" || program == "mintty" || os.Getenv("LC_TERMINAL") == "iTerm2":
		return ITerm2
	}
	return None
}

var (
	attributesReport = regexp.MustCompile(`\x1b\[\?([\d;]*)c`)
	cellReport       = regexp.MustCompile(`\x1b\[6;([1-9]\d{0,2});([1-9]\d{0,2})t`)
	sixelReport      = regexp.MustCompile(`\x1b\[\?2;0;(\d{2,5});(\d{2,5})S`)
	anyReport        = regexp.MustCompile(`\x1b\[(\?[\d;]*[cS]|6;[\d;]*t)`)
)

// These are xterm's XTWINOPS and XTSMGRAPHICS.
const (
	requestCellSize     = "\x1b[16t"
	requestLargestSixel = "\x1b[?2;1;0S"
)

// ask asks for the sizes of a cell and of the largest sixel picture, which only some
// terminals report, and then for the device's attributes, which all do.
// It returns all that it reads.
func ask(in, out *os.File) string {
	state, err := term.MakeRaw(int(in.Fd()))
	if err != nil {
		return ""
	}
	defer func() { _ = term.Restore(int(in.Fd()), state) }()
	keys, err := cancelreader.NewReader(in)
	if err != nil {
		return ""
	}
	defer keys.Close()
	defer time.AfterFunc(answerTimeout, func() { keys.Cancel() }).Stop()
	_, err = out.WriteString(requestCellSize + requestLargestSixel + ansi.RequestPrimaryDeviceAttributes)
	var answer []byte
	for buffer := make([]byte, 256); err == nil && !attributesReport.Match(answer); {
		var n int
		n, err = keys.Read(buffer)
		answer = append(answer, buffer[:max(n, 0)]...)
	}
	return string(answer)
}
