"""The way to lib/bench, and what the drivers of its numeric jobs share."""

import json
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
Result = dict[str, float]
TURNS = 5
PAUSE = 0.3  # seconds; OpenBLAS's idle threads spin for a while


class Library:
    """The Go side, lib/bench, and the folder that it shares with this program."""

    def __init__(self, program: Path, folder: Path) -> None:
        self.program, self.folder = program, folder

    def give(self, **arrays: ArrayLike) -> None:
        for name, array in arrays.items():
            matrix = np.atleast_2d(array)
            with open(self.folder / name.rstrip("_"), "wb") as file:
                if matrix.dtype != bool:
                    np.array(matrix.shape, "<f8").tofile(file)
                matrix.tofile(file)

    def take(self, name: str = "answer") -> Array:
        values = np.fromfile(self.folder / name, "<f8")
        return values[2:].reshape(values[:2].astype(int))

    def run(self, job: str, repeats: int = 1) -> Result:
        time.sleep(PAUSE)
        command = [str(self.program), "-repeats", str(repeats), job, str(self.folder)]
        return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def verdict(met: bool) -> str:
    return "met" if met else "**missed**"


def require(job: str, agree: object) -> None:
    if not agree:
        sys.exit(f"{job}: the answers differ")


def multilabel(n: int, d: int, m: int) -> tuple[Array, Array]:
    rng = np.random.default_rng(0)
    directions = rng.standard_normal((d, m)) / np.sqrt(d)
    x = rng.standard_normal((n, d))
    return x, np.sin(x @ directions) + 0.3 * rng.standard_normal((n, m)) > 0
