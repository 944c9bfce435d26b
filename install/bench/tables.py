"""Time Auto on tables and text beside scikit-learn, from reading the files to the predictions.

DATA holds adult/adult.data.gz, penguins/penguins_raw.csv.gz and goemotions/{train,test}.csv.gz.
Every run is a process of its own, and the sides take turns. This program scores both sides'
predictions. A missed target is only reported.
"""

import argparse
import csv
import gzip
import json
import math
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from statistics import fmean
from string import ascii_lowercase
from typing import Any

Rows = list[list[str]]
Result = dict[str, Any]
ADULT, PENGUINS = "adult/adult.data.gz", "penguins/penguins_raw.csv.gz"
EMOTIONS = ("goemotions/train.csv.gz", "goemotions/test.csv.gz")
PEERS = Path(__file__).with_name("tables_peers.py")


def read(path: Path) -> tuple[list[str], Rows]:
    with gzip.open(path, "rt", encoding="utf-8", newline="") as file:
        header, *rows = (row for row in csv.reader(file, skipinitialspace="adult" in path.name) if row)
    return header, rows


def race(sides: dict[str, list[str]], header: list[str], train: Iterable[list[str]], test: Rows, turns: int) -> Result:
    """Give each command a folder with the two files, and return its fastest run."""
    with tempfile.TemporaryDirectory() as folder:
        for name, rows in (("train.csv", train), ("test.csv", test)):
            with open(Path(folder, name), "w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows([header, *rows])

        def run(command: list[str]) -> Result:
            result: Result = json.loads(subprocess.run([*command, folder], stdout=subprocess.PIPE, check=True).stdout)
            answer: Result = json.loads(Path(folder, "answer").read_text(encoding="utf-8"))
            return result | answer

        rounds = [{name: run(command) for name, command in sides.items()} for _ in range(turns)]
    return {name: min((r[name] for r in rounds), key=lambda result: result["seconds"]) for name in sides}


def peer(name: str) -> list[str]:
    return [sys.executable, str(PEERS), name]


def risk(result: Result, test: Rows) -> float:
    """One minus the per-example F1 against the last column, which for classes is the error rate."""
    pairs = ((set(z), set(row[-1].split(";"))) for z, row in zip(result["predicted"], test, strict=True))
    return 1 - fmean(2 * len(z & y) / (len(z) + len(y)) for z, y in pairs)


def log_loss(result: Result, test: Rows) -> float:
    pairs = zip(result["probabilities"], test, strict=True)
    return -fmean(math.log(max(p[result["classes"].index(row[-1])], 1e-15)) for p, row in pairs)


def row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def cost(result: Result, reference: Result) -> list[str]:
    memory = f"{result['peak'] / 1e6:.0f} MB" if result.get("peak") else ""
    return [f"{result['seconds']:.2f} s", f"{result['seconds'] / reference['seconds']:.2f}", memory]


def goal(text: str, met: bool) -> str:
    return f"{text}: {'met' if met else 'MISSED'}"


def adult(args: argparse.Namespace) -> None:
    header, rows = read(args.data / ADULT)
    train, test = [r for i, r in enumerate(rows) if i % 4 != 3], rows[3::4]
    sides = {"Auto": [args.program, "table"], "HistGradientBoosting": peer("trees")}
    sides |= {"logistic regression": peer("logistic"), "the same on our steps": peer("steps")}
    results = race(sides, header, train, test, args.turns)
    ours, trees = results["Auto"], results["HistGradientBoosting"]
    close = risk(ours, test) <= risk(trees, test) + 0.007 and log_loss(ours, test) <= log_loss(trees, test) + 0.012
    small = ours["seconds"] <= 20 and ours.get("peak", 0) <= 500e6 and ours["exported"] < 2e6
    verdict = goal("within 0.007 and 0.012 of the trees; 20 s, 500 MB, a file of 2 MB", close and small)
    for name, result in results.items():
        scores = f"{risk(result, test):.3f}; {log_loss(result, test):.3f}"
        note = f"exports {ours['exported'] / 1e6:.2f} MB. {verdict}" if result is ours else ""
        row("Adult, error; log loss", name, scores, *cost(result, trees), note)


def penguins(args: argparse.Namespace) -> None:
    header, rows = read(args.data / PENGUINS)
    label = header.index("Species")
    header, *rows = ([*r[:label], *r[label + 1 :], r[label]] for r in [header, *rows])
    sides = {"Auto": [args.program, "table"], "logistic regression": peer("logistic")}
    totals: dict[str, Result] = {name: {"seconds": 0, "errors": 0, "peak": 0} for name in sides}
    for fold in range(5):
        train, test = [r for i, r in enumerate(rows) if i % 5 != fold], rows[fold::5]
        for name, result in race(sides, header, train, test, 1).items():
            totals[name]["seconds"] += result["seconds"]
            totals[name]["errors"] += risk(result, test) * len(test)
            totals[name]["peak"] = max(totals[name]["peak"], result.get("peak", 0))
    for name, total in totals.items():
        error = total["errors"] / len(rows)
        verdict = goal("under 0.03", error < 0.03) if name == "Auto" else ""
        row("penguins, 5-fold error", name, f"{error:.3f}", *cost(total, totals["logistic regression"]), verdict)


def shifted(text: str, k: int) -> str:
    """Rename the words by Caesar's cipher, which keeps their lengths."""
    return text.lower().translate(str.maketrans(ascii_lowercase, ascii_lowercase[k:] + ascii_lowercase[:k]))


def lengthened(text: str, k: int) -> str:
    """Rename the words by an ending, so that ten copies hold 13 times the text."""
    return re.sub(r"\w+", rf"\g<0>q{ascii_lowercase[k - 1]}", text)


def emotions(args: argparse.Namespace) -> None:
    (header, train), (_, test) = (read(args.data / name) for name in EMOTIONS)
    auto = {"Auto": [args.program, "text"]}
    sides = auto | {"LinearSVC, tf-idf of words and pairs": peer("words"), "the same on our features": peer("trigrams")}
    results = race(sides, header, train, test, args.turns)
    ours, reference, _ = results.values()
    met = risk(ours, test) <= 0.405 and ours["seconds"] <= 0.35 * reference["seconds"] and ours.get("peak", 0) <= 160e6
    for name, result in results.items():
        verdict = goal("0.405 in 0.35 of the time and 160 MB", met) if result is ours else ""
        row("GoEmotions, 1 − F1", name, f"{risk(result, test):.3f}", *cost(result, reference), verdict)

    for how, rename in (("letters shifted", shifted), ("words lengthened", lengthened)):
        copies = ([rename(text, k) if k else text, labels] for k in range(10) for text, labels in train)
        large = race(auto, header, copies, test, 1)["Auto"]
        met = large["seconds"] <= 12 * ours["seconds"] and large.get("peak", 0) <= 12 * ours.get("peak", 0)
        verdict = goal("12 times Auto's time and memory", met)
        row(f"ten copies, {how}", "Auto", f"{risk(large, test):.3f}", *cost(large, ours), verdict)


def main() -> None:
    jobs = {"adult": (adult, [ADULT]), "penguins": (penguins, [PENGUINS]), "emotions": (emotions, list(EMOTIONS))}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the path of lib/bench's program")
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--jobs", nargs="+", choices=list(jobs), default=list(jobs))
    parser.add_argument("--turns", type=int, default=1, help="report each side's fastest of so many runs")
    args = parser.parse_args()
    row("job", "method", "risk", "time", "share of the first peer's", "peak memory", "target")
    row("---", "---", "---:", "---:", "---:", "---:", "---")
    for name in args.jobs:
        job, files = jobs[name]
        if missing := [file for file in files if not (args.data / file).exists()]:
            row(name, f"skipped: set SP_DATA to a folder with {', '.join(missing)}", *[""] * 5)
        else:
            job(args)


if __name__ == "__main__":
    main()
