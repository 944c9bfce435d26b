"""What the messaging protocol asks of a kernel, checked through jupyter_client and libzmq."""

import tempfile

import ipywidgets
import pytest
import zmq
from jupyter_client.session import Session
from support import TIMEOUT, Kernel

SPIN = 'fmt.Println("spinning")\nfor {}'


def test_kernel_info_on_both_channels_between_busy_and_idle(kernel):
    for channel in ("shell", "control"):
        request = kernel.send(channel, "kernel_info_request", {})
        states = kernel.published(request)
        assert [next(states)["content"]["execution_state"] for _ in range(2)] == ["busy", "idle"]
        info = kernel.reply(request, channel)
        assert (info["protocol_version"], info["supported_features"]) == ("5.5", [])


@pytest.mark.parametrize("key", [b"secret", b""])
def test_ipc_with_and_without_a_key(tmp_path, key):
    with tempfile.TemporaryDirectory() as short, Kernel(tmp_path, key, transport="ipc", ip=f"{short}/k") as kernel:
        assert kernel.run("6 * 7").value == "42"


def test_wrong_or_repeated_signature_runs_nothing(kernel):
    kernel.run("runs := 0")
    socket, session = kernel.client.shell_channel.socket, kernel.client.session
    message = session.msg("execute_request", {"code": "runs++"})
    socket.send_multipart(Session(key=b"wrong").serialize(message))
    socket.send_multipart(Session(key=b"").serialize(message))
    socket.send_multipart([b"not", b"a message"])
    assert kernel.run("runs").value == "0"
    socket.send_multipart(session.serialize(message))
    socket.send_multipart(session.serialize(message))
    kernel.answer(message["header"]["msg_id"])
    assert kernel.run("runs").value == "1"


def test_routing_prefixes_are_echoed(kernel):
    socket, session = kernel.client.shell_channel.socket, kernel.client.session
    socket.send_multipart(session.serialize(session.msg("kernel_info_request"), ident=[b"hop1", b"hop2"]))
    assert socket.poll(1000 * TIMEOUT)
    assert socket.recv_multipart()[:3] == [b"hop1", b"hop2", b"<IDS|MSG>"]


def test_unknown_and_malformed_requests_are_survived(kernel):
    assert kernel.outputs(kernel.send("shell", "teleport_request", {})) == []
    assert kernel.answer(kernel.send("shell", "execute_request", {"code": "1", "new_field": 1})).value == "1"
    reply = kernel.answer(kernel.send("shell", "execute_request", {"code": 5})).reply
    assert reply["status"] == "error" and "malformed" in reply["evalue"]
    for cursor in (-5, 99):
        assert kernel.answer(kernel.client.complete("fm", cursor)).reply["status"] == "ok"


def test_empty_collections_are_never_null(kernel):
    answer = kernel.run("display.Show(1); 2")
    assert (answer.reply["payload"], answer.reply["user_expressions"]) == ([], {})
    assert answer.of_type("execute_result")[0]["metadata"] == answer.of_type("display_data")[0]["metadata"] == {}
    assert kernel.answer(kernel.client.complete("zzzz")).reply["matches"] == []
    assert kernel.answer(kernel.client.inspect("zzzz")).reply["data"] == {}
    assert kernel.answer(kernel.client.history(hist_access_type="search", pattern="zz")).reply["history"] == []


def test_heartbeat_and_control_answer_while_a_cell_runs(kernel):
    kernel.run("kept := 41")
    cell = kernel.start(SPIN)
    with kernel.manager.connect_hb() as heart:
        for beat in (b"ping", b""):
            heart.send(beat)
            assert heart.poll(1000 * TIMEOUT) and heart.recv_multipart() == [beat]
    assert kernel.reply(kernel.send("control", "kernel_info_request", {}), "control")["status"] == "ok"
    assert kernel.reply(kernel.send("control", "interrupt_request", {}), "control") == {"status": "ok"}
    assert kernel.answer(cell).reply["ename"] == "Interrupt"
    assert kernel.run("kept + 1").value == "42"


def test_each_subscription_is_welcomed_and_sees_all_output(kernel):
    with kernel.manager.connect_iopub() as other:
        session = kernel.client.session.clone()

        def receive():
            assert other.poll(1000 * TIMEOUT)
            return session.recv(other)[1]

        assert receive()["content"] == {"subscription": ""}
        other.setsockopt(zmq.SUBSCRIBE, b"stream")
        assert receive()["content"] == {"subscription": "stream"}
        kernel.run("fmt.Print(1)")
        assert [receive()["msg_type"] for _ in range(4)] == ["status", "execute_input", "stream", "status"]


UNTIL_RELEASED = 'for { if _, err := os.Stat("released"); err == nil { break }; time.Sleep(time.Millisecond) }'


@pytest.mark.parametrize("stop_on_error, later", [(True, "aborted"), (False, "ok")])
def test_stop_on_error(kernel, tmp_path, stop_on_error, later):
    cells = [UNTIL_RELEASED + '; time.Sleep(300 * time.Millisecond); panic("boom")', "1", "2"]
    requests = [kernel.client.execute(code, stop_on_error=stop_on_error) for code in cells]
    (tmp_path / "released").touch()
    assert [kernel.answer(r).reply["status"] for r in requests] == ["error", later, later]
    assert kernel.run("3").value == "3"


def test_silent_store_history_and_user_expressions(kernel):
    assert kernel.run("x := 6").reply["execution_count"] == 1
    silent = kernel.run("x++; fmt.Println(x); x", silent=True, user_expressions={"good": "x * 6", "bad": "nope"})
    assert silent.outputs == [] and silent.reply["execution_count"] == 1
    good, bad = (silent.reply["user_expressions"][name] for name in ("good", "bad"))
    assert (good["status"], good["data"]["text/plain"]) == ("ok", "42")
    assert bad["status"] == "error" and "nope" in bad["evalue"]
    assert kernel.run("x", store_history=False).reply["execution_count"] == 1
    assert kernel.run("nope").reply["execution_count"] == 2
    history = kernel.answer(kernel.client.history(hist_access_type="tail", n=9)).reply["history"]
    assert history == [[1, 1, "x := 6"], [1, 2, "nope"]]


def test_a_silent_request_does_not_swallow_later_output(kernel, tmp_path):
    request = kernel.client.execute("go func() { " + UNTIL_RELEASED + '; fmt.Print("late") }()')
    kernel.outputs(kernel.client.execute("1", silent=True))
    (tmp_path / "released").touch()
    assert next(m for m in kernel.published(request) if m["msg_type"] == "stream")["content"]["text"] == "late"


def test_cursor_positions_count_code_points(kernel):
    code = '_ = "𝛼é"; strings.ToLowerS + 1'
    reply = kernel.answer(kernel.client.complete(code, code.index(" + 1"))).reply
    assert code[reply["cursor_start"] : reply["cursor_end"]] == "ToLowerS"
    (detail,) = reply["metadata"]["_jupyter_types_experimental"]
    assert (detail["text"], detail["type"]) == ("ToLowerSpecial", "function") and "string" in detail["signature"]


def test_input(kernel):
    ask = 'var name string; fmt.Print("name? "); _, err := fmt.Scanln(&name); fmt.Print(name, " ", err)'
    request = kernel.client.execute(ask, allow_stdin=True)
    assert kernel.client.get_stdin_msg(timeout=TIMEOUT)["parent_header"]["msg_id"] == request
    kernel.client.input("Ada")
    assert kernel.answer(request).stdout == "name? Ada <nil>"

    assert kernel.run(ask, allow_stdin=False).stdout == "name?  EOF"
    assert not kernel.client.stdin_channel.msg_ready()

    request = kernel.client.execute(ask, allow_stdin=True)
    kernel.client.get_stdin_msg(timeout=TIMEOUT)
    kernel.manager.interrupt_kernel()
    assert kernel.answer(request).reply["ename"] == "Interrupt"


def test_displays_updates_and_streams_come_in_order(kernel):
    answer = kernel.run('var s display.Slot; fmt.Print("a"); s.Show(1); fmt.Print("b"); s.Show(2); display.Clear(); 3')
    assert answer.types[1:] == [
        "stream", "display_data", "stream", "update_display_data", "clear_output", "execute_result",
    ]  # fmt: skip
    (shown,), (updated,) = answer.of_type("display_data"), answer.of_type("update_display_data")
    assert shown["transient"]["display_id"] == updated["transient"]["display_id"]


def test_a_long_fit_shows_one_bar_that_then_goes(kernel):
    answer = kernel.run("""
        slow := sp.KernelFunc("slow", func(a, b []float64) float64 {
            time.Sleep(time.Millisecond)
            return floats.Dot(a, b)
        })
        data := sp.DigitSegments().Head(40)
        _ = sp.Hamming(7).QS(sp.Ridge(slow, 1)).CrossValidate(ctx, data)""")
    assert answer.reply["status"] == "ok", answer.reply
    (bar,), updates = answer.of_type("display_data"), answer.of_type("update_display_data")
    assert "<progress" in bar["data"]["text/html"]
    assert {u["transient"]["display_id"] for u in updates} == {bar["transient"]["display_id"]}
    assert updates[-1]["data"] == {"text/plain": ""}


def test_unknown_comms_are_refused(kernel):
    assert kernel.answer(kernel.client.comm_info()).reply["comms"] == {}
    (closed,) = kernel.outputs(kernel.send("shell", "comm_open", {"comm_id": "c", "target_name": "t", "data": {}}))
    assert (closed["msg_type"], closed["content"]["comm_id"]) == ("comm_close", "c")


def test_widget_models_are_valid_for_ipywidgets(kernel):
    answer = kernel.run("""display.Interact(func(a, b float64, n int, s string, on bool) any { return a },
        display.Slider("a", 0, 1, 0.5), display.LogSlider("b", 1e-6, 1, 1e-3), display.IntSlider("n", 1, 9, 3),
        display.Choice("s", "x", "y"), display.Checkbox("on", true))""")
    made = {}

    def resolved(value):
        return [*map(resolved, value)] if isinstance(value, list) else made.get(str(value), value)

    for message in (m for m in answer.outputs if m["msg_type"] == "comm_open"):
        assert message["metadata"] == {"version": ipywidgets.__protocol_version__}
        state = message["content"]["data"]["state"]
        name = state["_model_name"].removesuffix("Model")
        kind = getattr(ipywidgets, name, None) or getattr(ipywidgets.widgets.widget_description, name)
        given = {key: resolved(value) for key, value in state.items() if not key.startswith("_") and key != "style"}
        widget = kind(**given, **({"options": state["_options_labels"]} if name == "Dropdown" else {}))
        theirs = widget.get_state()
        assert set(state) <= set(theirs)
        assert all(theirs[key] == state[key] for key in state if key.startswith(("_model", "_view", "value")))
        made["IPY_MODEL_" + message["content"]["comm_id"]] = widget
    view, still = answer.of_type("display_data")
    box = made["IPY_MODEL_" + view["data"]["application/vnd.jupyter.widget-view+json"]["model_id"]]
    assert [control.value for control in box.children[:5]] == [0.5, 1e-3, 3, "x", True]
    assert still["data"] == {"text/plain": "0.5"}


def test_a_large_message_passes(kernel):
    assert kernel.answer(kernel.send("shell", "execute_request", {"code": "1", "pad": "x" * 50_000_000})).value == "1"
