"""sprepl sweep --slurm, on the cluster of install/scripts/with-slurm: two cores, and arrays of up to four tasks."""

import os
import shutil
import signal
import subprocess

import pytest
from support import wait_for_end, wait_until
from sweeps import HELD, Study

pytestmark = pytest.mark.skipif("SLURM_JOB_LOG" not in os.environ, reason="make test-slurm runs these")


def squeue(*args):
    command = ["squeue", "--noheader", "--array", "--format=%i", *args]
    return set(subprocess.run(command, check=True, capture_output=True, text=True).stdout.split())


@pytest.fixture
def study(tmp_path):
    made = Study(tmp_path / "a b, 'c' \"%j\" $(touch x);")
    yield made
    made.close()
    subprocess.run(["scancel", "--me"], check=True)
    wait_until(lambda: not squeue(), "an empty queue")


def test_a_long_grid_survives_a_killed_task(study):
    study.write(
        HELD,
        'display.Record("text", name); display.Record("cores", runtime.GOMAXPROCS(0))',
        'display.Record("memory", os.Getenv("SLURM_MEM_PER_NODE"))',
    )
    text = "`touch x` $HOME '%a'\n#SBATCH --hold"
    study.hold(1, 2)
    study.start("-p", "n=1,2,3,4,5", "-p", f"name={text}", "--slurm", "--", "--mem=700", "-p", "main")
    study.hear("2 running, 0 done")
    assert "3 queued" in study.said() and len({job.split("_")[0] for job in squeue()}) == 2
    study.write('panic("an edit does not reach the runs that are queued")')
    study.worker(2).parent().kill()
    study.hear("signal 9")
    study.hold()
    study.finish()
    assert study.tries(1, 2, 3, 4, 5) == [1, 2, 1, 1, 1] and study.column("square") == ["1", "4", "9", "16", "25"]
    assert {(row["text"], row["cores"], row["memory"]) for row in study.rows()} == {(text, "1", "700")}


def test_an_interrupt_cancels_the_jobs(study):
    study.hold(1, 2)
    study.start("-p", "n=1,2,3,4,5", "--slurm")
    workers = [study.worker(1), study.worker(2)]
    assert "go on" not in study.interrupt()
    wait_for_end(workers)
    wait_until(lambda: not squeue(), "an empty queue")
    assert study.tries(3, 4, 5) == [0, 0, 0]


def test_the_array_outlives_the_sweep_and_is_found_again(study):
    before, args = squeue("--states=all"), ["-p", "n=1,2,3", "--slurm"]
    study.hold(1, 2)
    study.start(*args)
    study.worker(1), study.worker(2)
    study.started[-1].kill()
    study.finish(-signal.SIGKILL)
    assert "add --slurm" in study.sweep(*args[:-1], status=1)

    study.start(*args)
    study.hear("found 3 of the runs")
    study.started[-1].send_signal(signal.SIGHUP)
    assert "Jobs go on" in study.finish(129)

    study.hold(2)
    wait_until(lambda: len(squeue()) == 1, "two runs to end while nobody waits")
    study.start(*args)
    study.hear("1 running, 2 done")
    study.hold()
    study.finish()
    assert study.tries(1, 2, 3) == [1, 1, 1] and study.column("square") == ["1", "4", "9"]
    assert len(squeue("--states=all") - before) == 3


def test_failures_are_told_in_the_words_of_slurm_or_of_the_notebook(study):
    study.write(HELD, 'if n == 2 { panic("my own") }')
    study.hold(1)
    study.start("-p", "n=1,2", "--slurm")
    for attempt in 1, 2, 3:
        job = study.worker(1, attempt).environ()
        subprocess.run(["scancel", "{SLURM_ARRAY_JOB_ID}_{SLURM_ARRAY_TASK_ID}".format(**job)], check=True)
    study.finish(1)
    lost, own = study.column("run status")
    assert "lost 3 times" in lost and "CANCELLED" in lost and "my own" in own and study.tries(1, 2) == [3, 1]


def test_another_version_is_refused(study, tmp_path, monkeypatch):
    program = tmp_path / "sprepl"
    shutil.copy(shutil.which("sprepl"), program)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    study.start("-p", "n=1", "--slurm", "--", "--hold")
    study.hear("1 queued (JobHeldUser)")
    rebuilt = tmp_path / "rebuilt"
    rebuilt.write_bytes(program.read_bytes() + b"\0")
    rebuilt.chmod(0o755)
    rebuilt.replace(program)
    subprocess.run(["scontrol", "release", *squeue()], check=True)
    study.hear("is another version")
    assert study.tries(1) == [0]


def test_what_sbatch_refuses_is_told(study):
    assert "invalid partition" in study.sweep("-p", "n=1", "--slurm", "--", "--partition=none", status=1)
    assert "--array=0-9" in study.sweep("-p", "n=1", "--slurm", "--", "--array=0-9", status=1)
    assert not squeue() and not list(study.out.glob("work/*.batch"))
