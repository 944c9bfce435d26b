"""Time the library on Slurm, and check its answers. Run it under install/scripts/with-slurm.

The output is the table of docs/cluster.md. The exit status is 1 if an answer is wrong;
a missed target is only reported.
"""

import argparse
import contextlib
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import psutil
from library import TURNS, Array, Library, multilabel, require, verdict

MEMORY_LIMIT = 500e6


@dataclass
class Usage:
    """What one process had used when it was last seen."""

    worker: bool
    peak: int
    written: int


def watched(lib: Library, job: str, workers: int) -> tuple[float, list[Usage]]:
    """Run a job. The workers are Slurm's children and not ours, so they are looked up by their program."""
    lib.give(workers=float(workers))
    seen = {}
    with ThreadPoolExecutor(1) as pool:
        run = pool.submit(lib.run, job)
        while not run.done():
            for process in psutil.process_iter(["exe"]):
                if process.info["exe"] == str(lib.program):
                    with contextlib.suppress(psutil.Error, OSError, IndexError):  # it has just ended
                        peak = Path(f"/proc/{process.pid}/status").read_text().split("VmHWM:")[1].split()[0]
                        worker = job not in process.cmdline()
                        seen[process.pid] = Usage(worker, 1024 * int(peak), process.io_counters().write_chars)
            time.sleep(0.25)
    require(f"{job}, the number of workers", sum(usage.worker for usage in seen.values()) == workers)
    return run.result()["seconds"], list(seen.values())


def traffic(usages: list[Usage]) -> str:
    sent, returned = (sum(usage.written for usage in usages if usage.worker == side) for side in (False, True))
    return f"{sent / 1e6:.3g} MB sent, {returned / 1e6:.3g} MB returned"


def study(lib: Library, n: int = 7500, d: int = 100, m: int = 14, learners: int = 8) -> None:
    x, y = multilabel(n, d, m)
    lib.give(x=x, y=y, gamma=np.geomspace(0.1, 3, learners) / d, lambda_=1e-4)
    watched(lib, "study", 0)
    local, seconds = lib.take(), np.zeros((2, TURNS))
    for turn in range(TURNS):
        for workers in (1, 2):
            seconds[workers - 1, turn], usages = watched(lib, "study", workers)
            require("study", np.array_equal(lib.take(), local))
    ratios, (one, two) = seconds[0] / seconds[1], np.median(seconds, axis=1)
    ratio = np.median(ratios)
    print(f"| {learners} learners × 5 folds, n = {n:,} | {one:.3g} s on one node, {two:.3g} s on two | |")
    goal = f"≥ 1.7, in a study of a minute: {verdict(bool(ratio >= 1.7 and one >= 60))}"
    print(f"| its gain | {ratio:.2f} ({ratios.min():.2f} to {ratios.max():.2f}) | {goal} |")
    print(f"| its traffic on two nodes | {traffic(usages)} | |", flush=True)


def start(lib: Library, d: int = 100, m: int = 14) -> None:
    """A study that is all overhead."""
    x, y = multilabel(50, d, m)
    lib.give(x=x, y=y, gamma=1 / d, lambda_=1e-4, workers=2.0)
    seconds = [lib.run("study")["seconds"] for _ in range(TURNS)]
    print(f"| starting workers on idle nodes | {np.median(seconds):.2g} s | |", flush=True)


def files(
    lib: Library, count: int = 20, rows: int = 500_000, d: int = 20, centers: int = 500, classes: int = 5
) -> None:
    rng = np.random.default_rng(0)
    directions = rng.standard_normal((d, classes)) / np.sqrt(d)

    def draw(n: int) -> tuple[Array, Array]:
        x = rng.standard_normal((n, d))
        return x, (np.sin(x @ directions) + 0.2 * rng.standard_normal((n, classes))).argmax(axis=1)

    test, truth = draw(20_000)
    lib.give(test=test, gamma=0.5 / d, lambda_=1e-7, centers=float(centers), classes=float(classes))
    header, errors = ",".join([*(f"x{j}" for j in range(d)), "class"]), []
    for k in range(count):
        np.savetxt(lib.folder / f"{k}.csv", np.c_[draw(rows)], "%.6g", ",", header=header, comments="")
        if k == 0:
            watched(lib, "files", 0)
            errors.append((lib.take() != truth).mean())
    size = sum(path.stat().st_size for path in lib.folder.glob("*.csv"))
    print(f"| {count * rows:,} rows × {d} on {centers} centres | {count} CSV files, {size / 1e9:.2g} GB | |")
    answers = []
    for workers, where in ((0, "without Slurm"), (2, "on two nodes")):
        seconds, usages = watched(lib, "files", workers)
        answers.append(lib.take())
        peak = max(usage.peak for usage in usages)
        goal = f"< {MEMORY_LIMIT / 1e6:.0f} MB: {verdict(peak < MEMORY_LIMIT)}"
        print(f"| its fit {where} | {seconds:.3g} s; {peak / 1e6:.0f} MB in the largest process | {goal} |")
    print(f"| its traffic on two nodes | {traffic(usages)} | |")
    error = (answers[1] != truth).mean()
    print(f"| its test error | {error:.4f}; {errors[0]:.4f} from the first file alone | |", flush=True)
    require("files", (answers[0] != answers[1]).mean() < 1e-3 and error < min(errors[0] + 0.01, 0.5))


def main() -> None:
    jobs: dict[str, Callable[[Library], None]] = {"start": start, "study": study, "files": files}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="lib/bench, built")
    parser.add_argument("--jobs", nargs="+", choices=list(jobs), default=list(jobs))
    args = parser.parse_args()
    print("| measure | result | target |\n|---|---|---|")
    for name in args.jobs:
        with tempfile.TemporaryDirectory() as folder:
            jobs[name](Library(args.program.resolve(), Path(folder)))


if __name__ == "__main__":
    main()
