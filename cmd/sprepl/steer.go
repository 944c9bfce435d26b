package main

import (
	"math"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"github.com/structpred/structpred/display"
	"github.com/structpred/structpred/interp"
)

// Display shows an output, and notes the latest that has controls.
func (c *console) Display(out display.Output) {
	if out.Widget != nil {
		if old := c.widget.Swap(&out); old != nil {
			c.session.Release(old.ID)
		}
	}
	c.Screen.Display(out)
}

// steer lets the arrow keys move the controls that the cell has just shown, if any.
// Enter ends that, and so does any other key, which then starts the next cell.
func (c *console) steer() error {
	out := c.widget.Swap(nil)
	if out == nil {
		return nil
	}
	defer c.session.Release(out.ID)
	if c.editor == nil {
		return nil
	}
	cooked, err := term.MakeRaw(int(os.Stdin.Fd()))
	if err != nil {
		return err
	}
	c.SetRaw(true)
	p := panel{console: c, id: out.ID, controls: out.Widget.Controls, values: out.Widget.Start()}
	rest, err := p.follow()
	_ = term.Restore(int(os.Stdin.Fd()), cooked) // it may have hung up
	c.SetRaw(false)
	if rest == "\x03" {
		c.session.Interrupt()
	}
	if p.drawn != nil {
		<-p.drawn
	}
	c.Stdout(p.settings(-1) + "\n")
	if !slices.Contains([]string{"\r", "\n", "\x1b", "\x03"}, rest) {
		c.editor.Type(strings.TrimPrefix(rest, "\r"))
	}
	return err
}

// A panel is the controls of one widget, on the line below it.
type panel struct {
	console  *console
	id       string
	controls []display.Control
	values   []float64
	chosen   int
	line     atomic.Pointer[string]
	drawn    <-chan struct{}
}

// arrows gives the change of control and the steps for each key. Shift makes ten steps.
var arrows = map[string][2]int{
	"\x1b[A": {-1, 0}, "\x1bOA": {-1, 0}, "\x1b[B": {1, 0}, "\x1bOB": {1, 0},
	"\x1b[D": {0, -1}, "\x1bOD": {0, -1}, "\x1b[C": {0, 1}, "\x1bOC": {0, 1}, "\x1b[1;2D": {0, -10}, "\x1b[1;2C": {0, 10},
}

// follow obeys arrow keys, and returns what was typed from the first other one on.
func (p *panel) follow() (rest string, err error) {
	buffer := make([]byte, 4096)
	for rest == "" && err == nil {
		p.line.Store(new(p.settings(p.chosen) + "   (arrow keys; Enter ends)"))
		p.showLine()
		var n int
		n, err = os.Stdin.Read(buffer)
		before := slices.Clone(p.values)
		if rest = p.obey(string(buffer[:n])); !slices.Equal(before, p.values) {
			p.drawn = p.console.session.Move(interp.Move{ID: p.id, Values: slices.Clone(p.values), Device: p.console.Device(), Show: p.show})
		}
	}
	return rest, err
}

func (p *panel) obey(keys string) (rest string) {
	for {
		key, _, n, _ := ansi.DecodeSequence(keys, ansi.NormalState, nil)
		if key == "\x1bO" && n < len(keys) { // whose letter is not part of the sequence
			n++
		}
		arrow, ok := arrows[keys[:n]]
		if !ok {
			return keys
		}
		p.chosen, keys = (p.chosen+arrow[0]+len(p.controls))%len(p.controls), keys[n:]
		c, value := p.controls[p.chosen], &p.values[p.chosen]
		if by := float64(arrow[1]) * c.Step; c.Kind == "log" {
			*value *= math.Pow(10, by)
		} else {
			*value += by
		}
		*value = max(c.From, min(*value, c.To))
	}
}

func (p *panel) settings(marked int) string {
	var all []string
	for i, c := range p.controls {
		if all = append(all, c.Setting(p.values[i])); i == marked {
			all[i] = "◀ " + all[i] + " ▶"
		}
	}
	if marked > 0 && ansi.StringWidth(strings.Join(all[:marked+1], "   ")) >= p.console.Device().Width {
		all = all[marked:]
	}
	return strings.Join(all, "   ")
}

func (p *panel) showLine() {
	p.console.Screen.Display(display.Output{Bundle: textBundle(*p.line.Load()), Progress: true})
}

func (p *panel) show(frame interp.Frame) {
	parts := frame.Shown
	if frame.Printed != "" {
		parts = slices.Insert(parts, 0, textBundle(strings.TrimSuffix(frame.Printed, "\n")))
	}
	if frame.Err != nil {
		parts = append(parts, textBundle(strings.TrimRight(frame.Err.Report, "\n")))
	}
	p.console.Replace(p.id, parts)
	p.showLine()
}

func textBundle(text string) display.Bundle {
	return display.Bundle{Data: map[string]string{"text/plain": text}}
}
