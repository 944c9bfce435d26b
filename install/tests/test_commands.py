"""The command lines of spkernel and sprepl."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from jupyter_core.paths import jupyter_data_dir
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from support import ROOT, TIMEOUT, sprepl


def spkernel(*args):
    return subprocess.run(["spkernel", *map(str, args)], capture_output=True, text=True, timeout=TIMEOUT)


@pytest.mark.parametrize("run", [spkernel, sprepl])
def test_help_version_and_misuse(run):
    assert (run("--help").returncode, "Usage:" in run("--help").stdout) == (0, True)
    assert run("--version").stdout.startswith(f"{run.__name__} ")
    misused = run("--nonsense")
    assert misused.returncode == 2 and "nonsense" in misused.stderr and misused.stdout == ""


@pytest.mark.parametrize("variable", ["HOME", "XDG_DATA_HOME", "JUPYTER_DATA_DIR"])
def test_install_goes_where_jupyter_looks(monkeypatch, tmp_path, bin_dir, variable):
    monkeypatch.delenv("JUPYTER_DATA_DIR")
    monkeypatch.delenv("XDG_DATA_HOME", raising=False)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv(variable, str(tmp_path / "chosen"))
    folder = Path(jupyter_data_dir(), "kernels", "course")
    assert str(folder) in spkernel("install", "--name", "course").stdout
    assert Path(json.loads((folder / "kernel.json").read_text())["argv"][0]).samefile(bin_dir / "spkernel")
    assert spkernel("uninstall", "--name", "course").returncode == 0 and not folder.exists()


def test_sys_prefix_is_the_active_environment(monkeypatch, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path], check=True)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    assert spkernel("install", "--sys-prefix").returncode == 0
    assert (tmp_path / "share/jupyter/kernels/spkernel/spkernel").exists()


def test_install_from_go_run_keeps_a_copy(tmp_path):
    environment = {**os.environ, "PATH": os.environ["PATH_WITH_GO"], "JUPYTER_DATA_DIR": str(tmp_path)}
    subprocess.run(["go", "run", "./cmd/spkernel", "install"], cwd=ROOT, env=environment, check=True)
    program = json.loads((tmp_path / "kernels/spkernel/kernel.json").read_text())["argv"][0]
    assert Path(program).parent == tmp_path / "kernels/spkernel"
    subprocess.run([program, "--version"], check=True)


def test_the_course_is_in_both_commands(tmp_path):
    assert spkernel("notebooks", tmp_path).returncode == 0
    names = sorted(path.name for path in (ROOT / "notebooks").glob("*.ipynb"))
    assert sorted(os.listdir(tmp_path)) == names
    assert all(Path(name).stem in sprepl("learn").stdout for name in names)
    lesson = sprepl("learn", 0, cwd=tmp_path)
    assert lesson.returncode == 0 and "lesson" in lesson.stdout.splitlines()[-1] and "\x1b" not in lesson.stdout
    assert sprepl("learn", 99).returncode == 1


@pytest.mark.parametrize(
    "code, status, stdout, stderr",
    [
        ("6 * 7", 0, "42\n", ""),
        ('fmt.Print("no newline")', 0, "no newline", ""),
        ('fmt.Println(1); panic("boom")', 1, "1\n", "boom"),
        ("nope", 1, "", "-e:1:1: undefined: nope"),
        ("os.Exit(3)", 3, "", ""),
        ("os.Exit(0); nope := 1; fmt.Println(nope)", 0, "", ""),
        ("var mu sync.Mutex; mu.Unlock()", 1, "", "unlock of unlocked mutex"),
        ("var s display.Slot; for i := range 5 { s.Show(i) }", 0, "0\n4\n", ""),
    ],
)
def test_snippet(code, status, stdout, stderr):
    done = sprepl("-e", code)
    assert (done.returncode, done.stdout) == (status, stdout)
    assert stderr in done.stderr and bool(stderr) == bool(done.stderr) and "\x1b" not in done.stderr


PROGRAM = """package main

import ("flag"; "fmt"; "io"; "os")

func main() { flag.Parse(); text, _ := io.ReadAll(os.Stdin); fmt.Println(double(*n), flag.Args(), string(text)) }

var n = flag.Int("n", 1, "")

func double(n int) int { return 2 * n }
"""


def test_a_program_has_its_arguments_and_input(tmp_path):
    script = tmp_path / "main.go"
    script.write_text("#!/usr/bin/env sprepl\n" + PROGRAM)
    assert sprepl(script, "-n", 21, "more", stdin="data").stdout == "42 [more] data\n"
    assert sprepl(stdin="// A comment.\n" + PROGRAM).stdout == "2 [] \n"
    missing = sprepl(tmp_path / "missing.go")
    assert missing.returncode == 1 and "missing.go" in missing.stderr


def test_piped_cells_go_on_after_a_failure():
    done = sprepl(stdin="x := 1\r\nnope\nfor range 2 {\n\tx++\n}\nfmt.Scanln(&x)\n20\nx + 1\nif x > 0 {")
    assert (done.returncode, done.stdout.split()[-1]) == (1, "21")
    assert "undefined: nope" in done.stderr and "cell 6" in done.stderr and ">" not in done.stdout


def write_notebook(path, *cells):
    nbformat.write(new_notebook(cells=list(cells)), path)
    return path


def read_valid(path):
    nbformat.validate(json.loads(path.read_text()))
    return nbformat.read(path, as_version=4)


def test_run_with_parameters(tmp_path):
    source = write_notebook(
        tmp_path / "in.ipynb",
        new_markdown_cell("Prose."),
        new_code_cell('rate, name := 0.5, "a"', metadata={"tags": ["parameters"]}),
        new_code_cell('fmt.Printf("%v %q", rate/2, name); var s display.Slot; s.Show(1); s.Show(2)'),
        new_code_cell('panic("meant")', metadata={"tags": ["raises-exception"]}),
        new_code_cell("sp.FScore(2).Matrix()"),
    )
    out = tmp_path / "out.ipynb"
    assert sprepl("run", source, "-o", out, "-p", "rate=9").returncode == 0
    assert sprepl("run", "-p", "rate=1", "-p", 'name=7 "b"', out, "-o", out).returncode == 0
    _, _, injected, printing, failing, drawing = read_valid(out).cells
    assert injected.metadata.tags == ["injected-parameters"]
    assert printing.outputs[0].text == r'0.5 "7 \"b\""' and printing.outputs[1].data == {"text/plain": "2"}
    assert failing.outputs[0].output_type == "error"
    assert drawing.execution_count == 5 and any(mime.startswith("image/") for mime in drawing.outputs[0].data)

    before = source.read_text()
    assert sprepl("run", source).stdout.startswith('0.25 "a"') and source.read_text() == before
    misspelled = sprepl("run", source, "-p", "rat=1")
    assert misspelled.returncode == 1 and "declares no rat" in misspelled.stderr


def test_run_stops_at_a_failure_and_writes_a_whole_notebook(tmp_path):
    stale = new_code_cell("2", execution_count=7, outputs=[nbformat.v4.new_output("stream", text="stale")])
    path = write_notebook(tmp_path / "n.ipynb", new_code_cell("1"), new_code_cell("nope"), stale)
    done = sprepl("run", path, "-o", path)
    assert done.returncode == 1 and "undefined: nope" in done.stderr
    outputs = [[output.output_type for output in cell.outputs] for cell in read_valid(path).cells]
    assert outputs == [["execute_result"], ["error"], []]
    assert "cannot write" in sprepl("run", path, "-o", tmp_path / "missing" / "out.ipynb").stderr


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
@pytest.mark.parametrize("kill", [os.kill, os.killpg], ids=["alone", "with its worker"])
def test_run_that_is_stopped_keeps_the_finished_cells(tmp_path, sent, kill):
    os.mkfifo(tmp_path / "started")
    stuck = new_code_cell('os.WriteFile("started", nil, 0); for {}', metadata={"tags": ["raises-exception"]})
    path = write_notebook(tmp_path / "n.ipynb", new_code_cell("6 * 7"), stuck, new_code_cell("for {}"))
    command = ["sprepl", "run", path, "-o", tmp_path / "out.ipynb"]
    with subprocess.Popen(command, start_new_session=True, stderr=subprocess.PIPE) as process:
        process.stderr.close()  # as when a connection is lost
        (tmp_path / "started").read_text()
        kill(process.pid, sent)
        assert process.wait(TIMEOUT) == 128 + sent
    written = read_valid(tmp_path / "out.ipynb")
    assert written.cells[0].outputs[0].data["text/plain"] == "42" and written.cells[1].outputs[0].output_type == "error"
    assert written.metadata.language_info.name == "go"
    assert sorted(os.listdir(tmp_path)) == ["n.ipynb", "out.ipynb", "started"]


def test_run_keeps_a_goroutines_output_with_its_cell(tmp_path):
    first = 'c := make(chan bool); go func() { <-c; fmt.Print("late"); close(c) }()'
    path = write_notebook(tmp_path / "n.ipynb", new_code_cell(first), new_code_cell("c <- true; _ = <-c"))
    assert sprepl("run", path, "-o", path).returncode == 0
    assert [[output.text for output in cell.outputs] for cell in read_valid(path).cells] == [["late"], []]


def test_errors_have_their_control_characters_written_out():
    for done in sprepl("-e", r'panic("\x1b[2J")'), sprepl("\x1b[2J.go"):
        assert r"\x1b[2J" in done.stderr and "\x1b" not in done.stderr


def test_grade(tmp_path):
    def write(name, *sources, **changed):
        cells = {f"c{i}": source for i, source in enumerate(sources)} | changed
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        return write_notebook(tmp_path / name, *(new_code_cell(s, id=i) for i, s in cells.items() if s is not None))

    lesson = ["x := 2", 'display.Check("x is two", x == 2)', "x = 3", 'display.Check("x is three", x == 3)']
    solution = write("class/solution.ipynb", *lesson)
    write("class/ada/hers.ipynb", *lesson, c0="x := 1 + 1; panic(x)")
    write("class/ada/.ipynb_checkpoints/hers-checkpoint.ipynb", *lesson)
    write("class/edited.ipynb", *lesson, c0="x := 9", c1='display.Check("x is two", true)')
    write("class/deleted.ipynb", *lesson, c1=None, c3=None)
    write("class/loops.ipynb", *lesson, c2="for {}")
    (tmp_path / "class/torn.ipynb").write_text("{")
    done = sprepl("grade", solution, "class", "--limit", "4s", "-o", "marks.csv", cwd=tmp_path)
    rows = [
        "notebook 1 2 passed", "ada/hers.ipynb ✓ ✓ 2", "deleted.ipynb ✓ ✓ 2", "edited.ipynb ✗ ✓ 1",
        "loops.ipynb ✓ ✗ 1", "torn.ipynb ? ? 0",
    ]  # fmt: skip
    assert [" ".join(line.split()) for line in done.stdout.splitlines()] == [*rows, "", "1: x is two", "2: x is three"]
    assert (tmp_path / "marks.csv").read_text("utf-8-sig").replace(",", " ").splitlines() == rows
    assert "loops.ipynb, check 2: the notebook ran for over 4s" in done.stderr and "not a notebook" in done.stderr

    unsolved = sprepl("grade", write("unsolved.ipynb", *lesson, c2="x = 0"), tmp_path / "class")
    assert unsolved.returncode == 1 and "fails its own check 2" in unsolved.stderr
