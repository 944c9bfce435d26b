"""Times imports that build a worker, from empty caches: import_timings.py SPREPL

Each figure is for a whole run of sprepl, and includes the go command.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def timed(what: str, sprepl: Path, code: str, home: Path) -> None:
    env = {**os.environ, "XDG_CACHE_HOME": str(home / "cache"), "GOCACHE": str(home / "go-build")}
    before, start = os.times(), time.perf_counter()
    subprocess.run([sprepl, "-e", code], cwd=home, env=env, check=True, capture_output=True)
    wall, after = time.perf_counter() - start, os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    print(f"| {what} | {wall:.2f} s | {cpu:.2f} s |", flush=True)


def write_package(home: Path, name: str, value: int) -> None:
    (home / name).mkdir(exist_ok=True)
    (home / name / "cost.go").write_text(
        f'package {name}\n\nimport "github.com/structpred/structpred/lib/sp"\n\n'
        f"func Cost(y sp.Set) int {{ return {value} * len(y) }}\n"
    )


def main() -> None:
    sprepl = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        (home / "go.mod").write_text("module thesis\n\ngo 1.26\n")
        write_package(home, "costs", 1)
        write_package(home, "more", 2)
        one, both = 'import "thesis/costs"', 'import ("thesis/costs"; "thesis/more")'
        print("| import | wall | CPU |\n|---|---|---|")
        timed("none", sprepl, "1", home)
        timed("the first, with nothing compiled", sprepl, one, home)
        timed("one more package", sprepl, both, home)
        write_package(home, "costs", 3)
        timed("after an edit", sprepl, both, home)
        timed("cached", sprepl, both, home)


if __name__ == "__main__":
    main()
