package kernel

import (
	"fmt"
	"strings"
	"testing"
)

// interact runs a cell, and returns the IDs of the models that it opens, by name.
func (c *client) interact(cell, code string) map[string]string {
	c.t.Helper()
	_, outputs := c.ask("execute", object{"code": code}, object{"cellId": cell})
	ids := map[string]string{}
	for _, m := range outputs {
		if m.kind == "comm_open" {
			ids[dig(m.content, "data", "state", "_model_name").(string)] = m.content["comm_id"].(string)
		}
	}
	return ids
}

func (c *client) move(comm string, value any) string {
	return c.send(c.shell, "comm_msg", object{"comm_id": comm, "data": object{"method": "update", "state": object{"value": value}}})
}

// frame returns the next content of a widget's output, as text.
func (c *client) frame() string {
	c.t.Helper()
	for {
		if outputs, ok := dig(c.until("comm_msg").content, "data", "state", "outputs").([]any); ok {
			var texts []string
			for _, out := range outputs {
				for _, text := range []any{dig(out, "text"), dig(out, "data", "text/plain"), dig(out, "ename")} {
					if text != nil {
						texts = append(texts, text.(string))
					}
				}
			}
			return strings.Join(texts, "|")
		}
	}
}

const hundredth = `display.Interact(func(n int) any { fmt.Print("n", n); return 100 / n }, display.IntSlider("n", 0, 100, 1))`

func TestAFailedMoveShowsInPlaceAndTheNextWorks(t *testing.T) {
	c := newClient(t)
	slider := c.interact("a", hundredth)["IntSliderModel"]
	c.move(slider, 0)
	c.expect("n0|Panic", c.frame())
	c.move(slider, 4)
	c.expect("n4|25", c.frame())
	c.ask("execute", object{"code": "%reset"})
	c.move(slider, 5)
	c.expect("Error", c.frame())
}

func TestMovesWaitForACellAndOnlyTheLastIsSureToShow(t *testing.T) {
	c := newClient(t)
	slider := c.interact("a", `state := "before"
		display.Interact(func(n int) any {
			for n%2 == 1 {} // only a later move ends this
			return fmt.Sprint(state, n)
		}, display.IntSlider("n", 0, 100, 0))`)["IntSliderModel"]
	c.start("fmt.Scanln(&state)")
	c.receive(c.stdin)
	for n := 1; n < 100; n += 2 {
		c.move(slider, n)
	}
	c.move(slider, 100)
	c.send(c.stdin, "input_reply", object{"value": "after"})
	c.expect("after100", c.frame())
	c.receive(c.shell)

	c.outputs(c.move(slider, 1)) // the kernel is idle again, though the call goes on
	c.move(slider, 2)
	c.expect("after2", c.frame())
}

func TestRunningACellAgainFreesItsWidgetAndAReloadFindsTheRest(t *testing.T) {
	c := newClient(t)
	old, other := c.interact("a", hundredth), c.interact("b", hundredth)
	renewed := c.interact("a", hundredth+" // edited")
	c.move(other["IntSliderModel"], 50)
	c.frame()

	reply, _ := c.ask("comm_info", object{"target_name": widgetTarget})
	c.send(c.shell, "comm_open", object{"comm_id": "page", "target_name": controlTarget, "data": object{}})
	c.send(c.shell, "comm_msg", object{"comm_id": "page", "data": object{"method": "request_states"}})
	states := dig(c.until("comm_msg").content, "data", "states")
	for _, known := range []any{reply["comms"], states} {
		has := func(ids map[string]string) bool { return dig(known, ids["VBoxModel"]) != nil }
		c.expect("false true true", has(old), has(other), has(renewed))
	}
	c.expect("50 2", dig(states, other["IntSliderModel"], "state", "value"), dig(states, other["OutputModel"], "state", "outputs", 1, "data", "text/plain"))

	c.ask("execute", object{"code": "1"}, object{"cellId": "a", "deletedCells": []string{"b"}})
	reply, _ = c.ask("comm_info", object{"target_name": widgetTarget})
	c.expect("map[]", fmt.Sprint(reply["comms"]))
}
