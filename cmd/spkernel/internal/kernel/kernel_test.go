package kernel

import "testing"

func TestExecute(t *testing.T) {
	c := newClient(t)
	reply, outputs := c.ask("execute", object{"code": `fmt.Print("a"); display.Show(1); math.Modf(2.5)`, "user_expressions": object{"e": "6 * 7"}})
	c.expect("[execute_input stream display_data display_data execute_result]", kinds(outputs))
	c.expect("ok 1 42 0.5", reply["status"], reply["execution_count"], dig(reply, "user_expressions", "e", "data", "text/plain"), dig(outputs[4].content, "data", "text/plain"))

	reply, outputs = c.ask("execute", object{"code": `fmt.Print("a")`, "silent": true})
	c.expect("1 []", reply["execution_count"], kinds(outputs))

	reply, outputs = c.ask("execute", object{"code": `panic("\x1b[2J")`})
	c.expect(`error 2 Panic panic: \x1b[2J`, reply["status"], reply["execution_count"], reply["ename"], dig(outputs[1].content, "traceback", 0))

	reply, _ = c.ask("execute", object{"code": 5})
	c.expect("error 2", reply["status"], reply["execution_count"])
}

func TestAbortedCellsTakeNoCount(t *testing.T) {
	c := newClient(t)
	c.start(`var s string; fmt.Scanln(&s); panic(s)`)
	c.receive(c.stdin)
	queued := c.start("1")
	c.send(c.stdin, "input_reply", object{"value": "boom"})
	c.expect("[]", kinds(c.outputs(queued)))
	c.expect("error map[status:aborted]", c.receive(c.shell).content["status"], c.receive(c.shell).content)
	reply, _ := c.ask("execute", object{"code": "1"})
	c.expect("ok 2", reply["status"], reply["execution_count"])
}

func TestTwoReadsAreTwoQuestions(t *testing.T) {
	c := newClient(t)
	cell := c.start("var a, b int; fmt.Scanln(&a); fmt.Scanln(&b); a * b")
	for _, answer := range []string{"6", "7"} {
		c.expect(cell, c.receive(c.stdin).parent)
		c.send(c.stdin, "input_reply", object{"value": answer})
	}
	c.expect("42", dig(c.until("execute_result").content, "data", "text/plain"))
}

func TestAGoroutineAnswersTheRequestThatStartedIt(t *testing.T) {
	c := newClient(t)
	first := c.start(`start := make(chan bool); go func() { <-start; fmt.Print("late") }()`)
	c.start("close(start)")
	c.expect(first, c.until("stream").parent)
}

func TestControlWorksWhileACellRuns(t *testing.T) {
	c := newClient(t)
	c.start(`fmt.Print("spinning"); for {}`)
	c.until("stream")
	c.send(c.control, "kernel_info_request", object{})
	c.expect("go", dig(c.receive(c.control).content, "language_info", "name"))
	c.send(c.control, "interrupt_request", object{})
	c.expect("ok Interrupt", c.receive(c.control).content["status"], c.receive(c.shell).content["ename"])
	c.send(c.control, "shutdown_request", object{"restart": true})
	c.expect("true", c.receive(c.control).content["restart"])
	<-c.served
}

func TestAssistanceCountsCodePoints(t *testing.T) {
	c := newClient(t)
	reply, _ := c.ask("complete", object{"code": `_ = "𝛼é"; strings.ToLowerS + 1`, "cursor_pos": 26})
	c.expect("[ToLowerSpecial] 18 26", reply["matches"], reply["cursor_start"], reply["cursor_end"])
	reply, _ = c.ask("inspect", object{"code": `"𝛼𝛼𝛼𝛼" + strconv.Itoa`, "cursor_pos": 20})
	c.expect("true", reply["found"])
	reply, _ = c.ask("is_complete", object{"code": "if true {"})
	c.expect("incomplete \t", reply["status"], reply["indent"])
}

func TestHistory(t *testing.T) {
	c := newClient(t)
	for _, code := range []string{"1+1", "x := 2", "1+1"} {
		c.ask("execute", object{"code": code})
	}
	for want, query := range map[string]object{
		"[[1 3 [1+1 2]]]":          {"hist_access_type": "tail", "n": 1, "output": true},
		"[[1 2 x := 2]]":           {"hist_access_type": "range", "start": 2, "stop": 3},
		"[]":                       {"hist_access_type": "range", "session": 7},
		"[[1 1 1+1] [1 3 1+1]]":    {"hist_access_type": "search", "pattern": "?+*"},
		"[[1 2 x := 2] [1 3 1+1]]": {"hist_access_type": "search", "unique": true},
	} {
		reply, _ := c.ask("history", query)
		c.expect(want, reply["history"])
	}
}
