"""sprepl sweep on this machine."""

import os
import shutil

import nbformat
import pytest
from nbformat.v4 import new_markdown_cell
from support import sprepl, wait_for_end
from sweeps import HELD, Study


@pytest.fixture
def study(tmp_path):
    made = Study(tmp_path)
    yield made
    made.close()


def test_each_combination_has_its_row_and_its_notebook(study):
    study.write(
        'display.Record("third", float64(n)/3); display.Clear()',
        'display.Record("name", name); display.Record("cores", runtime.GOMAXPROCS(0))',
        'display.Record("risk", sp.Estimate{Mean: -1, StdErr: 0.5})',
    )
    said = study.sweep("-p", "n=1,2", "-p", r"name==1+1,../a\,b $(c)", "--jobs", "4")
    assert "0 queued, 0 running, 4 done" in said and "0.33333 " in said and "warning" not in said
    rows = study.rows()
    assert [(row["n"], row["name"], row["name (recorded)"], float(row["third"])) for row in rows] == [
        (str(n), name, name, n / 3) for n in (1, 2) for name in ("'=1+1", "../a,b $(c)")
    ]
    for row in rows:
        assert (row["risk"], row["risk (standard error)"], row["run status"]) == ("-1", "0.5", "done")
        assert int(row["cores"]) <= max(1, os.cpu_count() // 4)
        notebook = nbformat.read(study.out / row["run notebook"], 4)
        nbformat.validate(notebook)
        assert f"n = {row['n']}" in notebook.cells[1].source
        assert notebook.cells[2].outputs[0].metadata["structpred.record"] == [["third", row["third"]]]


def test_only_what_is_missing_is_done(study):
    study.sweep("-p", "n=1,2", "-p", "name=a")
    notebook = nbformat.read(study.notebook, 4)
    notebook.cells.append(new_markdown_cell("Prose changes no result."))
    nbformat.write(notebook, study.notebook)
    (study.out / study.column("run notebook")[0]).unlink()
    assert "1 of 3 runs were done before" in study.sweep("-p", "name=a", "-p", "n=3,2,1")
    assert study.tries(1, 2, 3) == [2, 1, 1] and study.column("square") == ["9", "4", "1"]

    study.write(HELD.replace("n*n", "-n*n"))
    assert "code has changed" in study.sweep("-p", "n=2", "-p", "name=a")
    assert study.column("square") == ["-4"] and len(list((study.out / "runs").iterdir())) == 4
    (earlier,) = study.out.glob("results-until-*.csv")
    assert "a,3,9,done" in earlier.read_text()


def test_a_notebooks_own_error_is_tried_once_a_sweep(study):
    study.write(HELD, 'if n == 2 { _ = len(os.ReadFile("data.txt")) }')
    said = study.sweep("-p", "n=1,2", status=1)
    assert "n=2 failed" in said and "data.txt: no such file" in said and study.tries(1, 2) == [1, 1]
    failed = study.rows()[1]
    assert failed["square"] == "" and "data.txt" in failed["run status"]
    assert nbformat.read(study.out / failed["run notebook"], 4).cells[-1].outputs[0].output_type == "error"

    (study.folder / "data.txt").touch()
    study.sweep("-p", "n=1,2")
    assert study.tries(1, 2) == [1, 2] and not (study.out / failed["run notebook"]).exists()


def test_warnings_reach_the_user(study):
    study.write('for i := range 2 { display.Record("i", i) }', 'display.Record("m", map[int]int{}); _ = n')
    said = study.sweep("-p", "n=1")
    assert '"i" was recorded more than once' in said and "cannot record m" in said and study.column("i") == ["1"]


def test_a_killed_run_is_run_again(study):
    study.hold(1)
    study.start("-p", "n=1")
    study.worker(1).kill()
    study.worker(1, attempt=2).parent().kill()
    study.worker(1, attempt=3)
    study.hold()
    assert study.finish().count("n=1 was lost") == 2 and study.column("square") == ["1"]


def test_runs_end_with_the_sweep_and_one_sweep_has_the_folder(study):
    study.hold(2)
    first = study.start("-p", "n=1,2,3", "--jobs", "1")
    worker = study.worker(2)
    second = sprepl("sweep", study.notebook, "-p", "n=4")
    assert second.returncode == 1 and f"another sweep (process {first.pid} on" in second.stderr
    assert "1 of 3 runs done" in study.interrupt()
    wait_for_end([worker])
    assert study.column("run status") == ["done", "not done", "not done"]

    again = study.start("-p", "n=1,2,3", "--jobs", "1")
    worker = study.worker(2, attempt=2)
    processes = [worker, worker.parent()]
    again.kill()
    wait_for_end(processes)
    assert study.tries(1, 2, 3) == [1, 2, 0]


@pytest.mark.parametrize(
    ("args", "status", "message"),
    [
        ([], 2, "at least one -p"),
        (["-p", "lamda=1"], 1, "declares no lamda"),
        (["-p", "n=1", "--slurm", "--mem=1G"], 2, "go last, after --"),
        (["-p", "n=1", "--", "--mem=1G"], 2, "needs --slurm"),
        (["-p", "n=1", "--slurm"], 1, "Slurm is not installed here"),
    ],
)
def test_mistakes_are_told_before_anything_is_written(study, args, status, message):
    done = sprepl("sweep", study.notebook, *args, env={"PATH": os.path.dirname(shutil.which("sprepl"))})
    assert done.returncode == status and message in done.stderr and not study.out.exists()


def test_a_results_file_of_the_users_own_is_kept(study):
    (study.folder / "results.csv").write_text("mine")
    assert "no sweep made" in study.sweep("-p", "n=1", "-o", study.folder, status=1)
    assert (study.folder / "results.csv").read_text() == "mine"
