"""Time cells beside CPython, and beside themselves with the fast path off.

Each file in loops/ has a cell and, below a line "----", a Python program that must print the
same. The rivals take turns. A time is the least CPU time of a few rounds, less that of start-up.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

ROUNDS = 3
# A front end does not count its worker's memory as its own, so the cell reports what it has taken.
REPORT_MEMORY = "\nvar taken runtime.MemStats\nruntime.ReadMemStats(&taken)\nprintln(taken.Sys)\n"


class Run(NamedTuple):
    seconds: float
    output: str
    errors: str


def run(program: str, source: str, fast_path: str = "on") -> Run:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "loop.py" if program == sys.executable else "loop.go")
        path.write_text(source, encoding="utf-8")
        env = {**os.environ, "STRUCTPRED_FAST_PATH": fast_path}
        before = children_seconds()
        done = subprocess.run([program, path], env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"{source.splitlines()[0]}\n{done.stderr}")
    return Run(children_seconds() - before, done.stdout, done.stderr)


def children_seconds() -> float:
    import resource  # not on Windows, which does not count the time of children

    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def best(*rivals: tuple[str, str, str]) -> list[Run]:
    rounds = [[run(*rival) for rival in rivals] for _ in range(ROUNDS)]
    return [min(runs) for runs in zip(*rounds, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sprepl")
    parser.add_argument("loops", nargs="*", help="the names of the loops to run; by default, all")
    args = parser.parse_args()
    our_start, their_start = (r.seconds for r in best((args.sprepl, "_ = 1", "on"), (sys.executable, "pass", "")))

    speeds = []
    print(f"{'loop':14} {'seconds':>8} {'× CPython':>10} {'× path off':>11}")
    for path in sorted(Path(__file__).with_name("loops").glob("*.txt")):
        if args.loops and path.stem not in args.loops:
            continue
        cell, _, python = path.read_text(encoding="utf-8").partition("\n----\n")
        cell += "" if python else REPORT_MEMORY
        rivals = [(args.sprepl, cell, "on"), (args.sprepl, cell, "off")]
        on, off, *theirs = best(*rivals, *([(sys.executable, python, "")] if python else []))
        if any(other.output != on.output for other in (off, *theirs)):
            sys.exit(f"{path.stem}: the outputs differ: {[r.output for r in (on, off, *theirs)]}")
        seconds = max(on.seconds - our_start, 1e-3)
        gain = (off.seconds - our_start) / seconds
        if theirs:
            speeds.append((theirs[0].seconds - their_start) / seconds)
            print(f"{path.stem:14} {seconds:8.3f} {speeds[-1]:10.2f} {gain:11.1f}", flush=True)
        else:
            memory = int(on.errors) / int(off.errors)
            print(f"{path.stem:14} {seconds:8.3f} {'':10} {gain:11.1f}   in {memory:.2f} of the memory", flush=True)
    if speeds:
        print(f"{'geometric mean':23} {geometric_mean(speeds):10.2f}")


if __name__ == "__main__":
    main()
