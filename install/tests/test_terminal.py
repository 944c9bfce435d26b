"""sprepl on a pseudo-terminal, read through a terminal emulator."""

import base64
import fcntl
import os
import re
import signal
import stat
import struct
import termios

import pexpect
import psutil
import pyte
import pytest
from support import TIMEOUT, wait_for_end, wait_until

UP, DOWN, CTRL_C, CTRL_D, CTRL_R, SHIFT_TAB = "\x1b[A", "\x1b[B", "\x03", "\x04", "\x12", "\x1b[Z"
LEFT, RIGHT = "\x1b[D", "\x1b[C"
PICTURE = "sp.FScore(2).Matrix()"


class Terminal:
    def __init__(self, *args, program="sprepl", attributes="62", rows=24, **environment):
        self.attributes, self.raw = attributes, ""
        self.screen = pyte.Screen(100, rows)
        self.stream = pyte.Stream(self.screen)
        kept = {name: os.environ[name] for name in ("PATH", "SPREPL_HISTORY")}
        self.child = pexpect.spawn(
            program, list(args), env={**kept, "TERM": "xterm", **environment}, dimensions=(rows, 100), encoding="utf-8"
        )
        self.child.delaybeforesend = None

    def read(self):
        try:
            text = self.child.read_nonblocking(1 << 20, timeout=0.01)
        except (pexpect.TIMEOUT, pexpect.EOF):
            return
        if "\x1b[c" in text and self.attributes:
            self.child.send(f"\x1b[?{self.attributes}c")
        self.raw += text
        self.stream.feed(text)

    @property
    def text(self):
        return "\n".join(line.rstrip() for line in self.screen.display).rstrip()

    def until(self, condition):
        return wait_until(lambda: self.read() or condition(), lambda: f"a change to the screen:\n{self.text}")

    def see(self, pattern):
        self.until(lambda: re.search(pattern, self.text))

    def prompt(self, number):
        self.see(rf"sp\[{number}\]>\Z")

    def type(self, keys, then):
        self.child.send(keys)
        self.prompt(then) if isinstance(then, int) else self.see(then)

    def is_cooked(self):
        wanted = termios.ICANON | termios.ECHO
        return termios.tcgetattr(self.child.child_fd)[3] & wanted == wanted

    def end(self):
        self.until(lambda: self.child.flag_eof)
        assert self.is_cooked() and self.raw.rfind("\x1b[?2004h") <= self.raw.rfind("\x1b[?2004l")
        return self.child.wait()


@pytest.fixture
def open_terminal(monkeypatch, tmp_path):
    monkeypatch.setenv("SPREPL_HISTORY", str(tmp_path / "state" / "history"))
    opened = []

    def start(*args, **options):
        opened.append(Terminal(*args, **options))
        if not args:
            opened[-1].prompt(1)
        return opened[-1]

    yield start
    for terminal in opened:
        terminal.child.close(force=True)


@pytest.fixture
def terminal(open_terminal):
    return open_terminal()


def test_the_parser_decides_when_a_cell_ends(terminal):
    terminal.type("func σ(x int) int {\r", r"σ\(x int\) int \{")
    terminal.type("return 2 * x\r", r"\n {12}return 2 \* x")
    terminal.type("}\r", 2)
    terminal.type("σ(21)\r", 3)
    assert terminal.text.endswith("\n       }\nsp[2]> σ(21)\n42\nsp[3]>")
    assert "\x1b[35mfunc" in terminal.raw
    terminal.child.send(CTRL_D)
    assert terminal.end() == 0


def test_nothing_is_overdrawn_at_the_bottom_of_the_window(open_terminal):
    terminal = open_terminal(rows=8)
    for number in range(1, 6):
        terminal.type(f"{number}00\r", number + 1)
    terminal.type("[]int{\r", r"\[\]int\{")
    terminal.type("7,\r", "7,")
    terminal.type("}[0]\r", 7)
    assert terminal.text.endswith("500\nsp[6]> []int{\n            7,\n       }[0]\n7\nsp[7]>")


def test_completion_and_help(terminal):
    terminal.type("αβγ := 42\r", 2)
    terminal.type("α\t", "> αβγ$")
    terminal.type("\r", 3)
    terminal.type("strings.ToUp\t", "strings.ToUpper$")
    terminal.type("\t", r"ToUpperSpecial.*func")
    terminal.type("\t\t", "> strings.ToUpperSpecial\n")
    terminal.type("(" + SHIFT_TAB, "case mapping")


def test_a_long_menu_leaves_the_input_in_view(terminal):
    terminal.type("sp.\t", "AutoRidge")
    terminal.type("FSc\t", r"sp\[1\]> sp.FScore\Z")


def test_arrows_move_within_a_cell(terminal):
    terminal.type("max(1,\r", r"max\(1,")
    terminal.type("2)" + UP + "\x05 30," + DOWN + "\r", "\n30\n")
    terminal.prompt(2)
    terminal.type("x := 4\x1b\rx + 1\r", "\n5\nsp.3")


def test_a_paste_is_one_cell_and_waits_for_enter(terminal):
    terminal.type("\x1b[200~x := 6\rif x > 0 {\r\tx *= 7\r}\rx\x1b[201~", r"\}\n +x$")
    terminal.type("\r", 2)
    assert terminal.text.endswith("\n42\nsp[2]>")


def test_history_is_private_lasting_and_searchable(open_terminal):
    first = open_terminal()
    first.type("1000 + 234\r", 2)
    first.type("5 * 5\r", 3)
    first.child.send("exit\r")
    assert first.end() == 0
    assert stat.S_IMODE(os.stat(os.environ["SPREPL_HISTORY"]).st_mode) == 0o600
    second = open_terminal()
    second.type(UP + UP, r"5 \* 5")
    second.type("\r", "\n25\n")
    second.prompt(2)
    second.type(CTRL_R + "1000", r"1000 \+ 234")
    second.type("\r", "\n1234\n")


def test_ctrl_c_stops_a_cell_or_drops_the_input(terminal):
    terminal.type("kept := 41\r", 2)
    terminal.type('fmt.Println("spin" + "ning"); for {}\r', "spinning")
    terminal.type(CTRL_C, 3)
    terminal.type("kept = 0" + CTRL_C + "kept + 1\r", "\n42\n")


def test_input_and_its_interruption(terminal):
    ask = 'var n int; fmt.Print("n" + "? "); fmt.Scanln(&n); n + 1\r'
    terminal.type(ask, r"n\?\Z")
    terminal.type("41\r", r"n\? 41\n42\n")
    terminal.prompt(2)
    terminal.type(ask, r"n\?\Z")
    terminal.type(CTRL_C, 3)
    terminal.type("7 * 7\r", "\n49\n")


def test_updates_replace_and_late_output_waits(terminal):
    terminal.type("var s display.Slot; for i := range 3 { s.Show(100 + i); time.Sleep(50e6) }\r", 2)
    assert terminal.text.endswith("}\n102\nsp[2]>")
    terminal.type('go func() { time.Sleep(300e6); fmt.Println("la" + "te") }()\r', "late")
    terminal.type("1 + 1\r", r"late\n(.*\n)?2\nsp\[4\]>\Z")


@pytest.mark.parametrize("sent", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_restores_the_terminal(terminal, sent):
    terminal.until(lambda: not terminal.is_cooked())
    workers = psutil.Process(terminal.child.pid).children()
    terminal.child.kill(sent)
    assert terminal.end() == 128 + sent
    wait_for_end(workers)


def test_ctrl_z_suspends_and_fg_resumes(open_terminal):
    shell = open_terminal("--norc", "--noprofile", program="bash", PS1="shell$ ", HISTFILE="")
    shell.type("sprepl\r", 1)
    shell.type("40 + " + 3 * LEFT, r"40 \+")
    shell.type("\x1a", r"Stopped.*\nshell\$\Z")
    (sprepl,) = psutil.Process(shell.child.pid).children()
    shell.until(lambda: all(p.status() == psutil.STATUS_STOPPED for p in [sprepl, *sprepl.children()]))
    shell.type("fg\r", r"fg\nsprepl\nsp\[1\]> 40 \+\Z")
    shell.type("0\x052\r", r"> 400 \+ 2\n402\nsp\[2\]>\Z")

    shell.type('fmt.Println("spin" + "ning"); for {}\r', "spinning")
    shell.type("\x1a", r"Stopped.*\nshell\$\Z")
    shell.type("fg\r", r"fg\nsprepl\Z")
    shell.until(lambda: sprepl.status() != psutil.STATUS_STOPPED)
    shell.type(CTRL_C, 3)


def test_arrow_keys_move_controls(terminal):
    terminal.type("n, twice := display.IntSlider(`n`, 0, 20, 2), display.Checkbox(`twice`, false)\r", 2)
    terminal.type("f := func(n int, twice bool) any { if twice { n *= 2 }; return fmt.Sprint(`got `, 120/n) }\r", 3)
    terminal.type("display.Interact(f, n, twice)\r", r"twice\)\ngot 60\n◀ n = 2 ▶   twice = false")
    terminal.type(LEFT * 2, r"twice\)\npanic: .*divide by zero[^◀]*\n◀ n = 0 ▶")
    terminal.type(RIGHT * 3 + DOWN + RIGHT, r"twice\)\ngot 20\nn = 3   ◀ twice = true ▶")
    terminal.type("6 * 7\r", r"twice\)\ngot 20\nn = 3   twice = true\nsp\[4\]> 6 \* 7\n42\n")
    terminal.type("display.Interact(f, n, twice)\r", "◀")
    terminal.type("\r", 6)


def test_no_color_on_a_terminal_that_answers_nothing(open_terminal):
    terminal = open_terminal(NO_COLOR="1", attributes=None)
    terminal.type(f'if true {{ display.Show({PICTURE}) }}; panic("boom")\r', 2)
    assert not re.search(r"\x1b\[([0-9]+;)*[349][0-8][0-9;]*m", terminal.raw)


def test_a_dumb_terminal_gets_no_escape_codes(open_terminal):
    terminal = open_terminal(TERM="dumb")
    terminal.type("max(1,\r", r"\.\.\.\Z")
    terminal.type("42)\r", 2)
    terminal.type(CTRL_C, r"\^C\nsp\[2\]>\Z")
    terminal.type(PICTURE + "\r", 3)
    terminal.child.send(CTRL_D)
    assert terminal.end() == 0
    assert "\n42\r\n" in terminal.raw and "\x1b" not in terminal.raw


@pytest.mark.parametrize(
    "options, payload",
    [
        ({"TERM": "xterm-kitty"}, r"\x1b_G[^;]*;([^\x1b]*)\x1b\\"),
        ({"TERM_PROGRAM": "iTerm.app"}, r"\x1b\]1337;File=[^:]*inline=1[^:]*:([^\a]*)\a"),
    ],
    ids=["kitty", "iterm2"],
)
def test_pictures_as_png(open_terminal, options, payload):
    terminal = open_terminal("-e", PICTURE, **options)
    terminal.child.expect(pexpect.EOF, timeout=TIMEOUT)
    picture = base64.b64decode("".join(re.findall(payload, terminal.child.before)))
    assert picture.startswith(b"\x89PNG") and picture.endswith(b"IEND\xaeB`\x82")


def test_clear_removes_kittys_pictures(open_terminal):
    terminal = open_terminal("-e", f"display.Show({PICTURE}, {PICTURE}); display.Clear()", TERM="xterm-kitty")
    terminal.child.expect(pexpect.EOF, timeout=TIMEOUT)
    keys = re.findall(r"\x1b_G([^;\x1b]*)", terminal.child.before)
    commands = [dict(re.findall(r"(\w)=(\w+)", text)) for text in keys]
    shown, deleted = ({c["i"] for c in commands if c.get("a") == action} for action in "Td")
    assert len(shown) == 2 and shown == deleted


def test_sixel_takes_the_size_of_a_cell_from_the_system(open_terminal):
    terminal = open_terminal(attributes="62;4")
    fcntl.ioctl(terminal.child.child_fd, termios.TIOCSWINSZ, struct.pack("4H", 24, 100, 100 * 15, 24 * 30))
    terminal.child.send(PICTURE + "\r")
    picture = re.compile(r'\x1b\[(\d+)A\x1b7\x1bP[\d;]*q"1;1;\d+;(\d+)#')
    rows, height = terminal.until(lambda: picture.search(terminal.raw)).groups()
    assert int(height) == 30 * int(rows)


@pytest.mark.parametrize("attributes", ["62;4;22", "62;22"])
def test_sixel_only_where_the_terminal_has_it(open_terminal, attributes):
    terminal = open_terminal("-e", PICTURE, attributes=attributes)
    assert terminal.end() == 0
    assert bool(re.search(r"\x1bP[\d;]*q.{1000,}\x1b\\", terminal.raw, re.DOTALL)) == (";4;" in attributes)
    assert ";4;" in attributes or "F-score" in terminal.text


def test_learn_offers_each_cell_to_run(open_terminal):
    terminal = open_terminal("learn", "0", rows=200)
    terminal.see(r"sp\[1\]> \S")
    terminal.type("\r", 2)
    terminal.type("6 * 7\r", 3)
    terminal.type("\r", r"sp\[3\]> \S")
    assert "\n42\n" in terminal.text
