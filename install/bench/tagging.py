"""Time the tagger beside CRFsuite, and the parser, from reading the files to the predictions.

DATA holds wnut17/{train,test}.conll.gz and ewt/en_ewt-ud-{dev,test}.conllu.gz. Every run is a
process of its own, and the sides take turns. This program scores both sides' predictions.
A missed target is only reported.
"""

import argparse
import gzip
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

Labels = list[list[str]]
Result = dict[str, Any]
UPOS, HEAD, DEPREL = 3, 6, 7
WNUT = ("wnut17/train.conll.gz", "wnut17/test.conll.gz")
EWT = ("ewt/en_ewt-ud-dev.conllu.gz", "ewt/en_ewt-ud-test.conllu.gz")
SOLVERS: dict[str, tuple[str, dict[str, float]]] = {
    "lbfgs": ("CRFsuite, L-BFGS", {"c1": 0.1, "c2": 0.1, "max_iterations": 100}),
    "ap": ("CRFsuite, averaged perceptron", {"max_iterations": 10}),
}


def read(path: Path, *columns: int) -> Iterator[tuple[list[str], list[str]]]:
    """Yield each sentence's words and labels: the given columns of CoNLL-U, or else the last."""
    with gzip.open(path, "rt", encoding="utf-8") as file:
        for empty, lines in groupby(file, str.isspace):
            rows = [line.rstrip("\n").split("\t") for line in lines]
            if ".conllu" in path.name:
                rows = [[row[1], " ".join(row[c] for c in columns)] for row in rows if row[0].isdigit()]
            if not empty:
                yield [row[0] for row in rows], [row[-1] for row in rows]


def shape(word: str) -> str:
    kinds = ("X" if c.isupper() else "x" if c.islower() else "d" if c.isdigit() else c for c in word)
    return "".join(kind for kind, _ in groupby(kinds))


def features(words: list[str]) -> list[list[str]]:
    """The usual ones: words and shapes in a window of five, and affixes of up to four letters."""
    padded = [("", "")] * 2 + [(word.lower(), shape(word)) for word in words] + [("", "")] * 2
    rows = []
    for t, (word, _) in enumerate(padded[2:-2]):
        row = ["bias"]
        for place, (near, kinds) in enumerate(padded[t : t + 5]):
            row += [f"w{place}={near}", f"h{place}={kinds}"]
        for n in range(1, min(4, len(word)) + 1):
            row += [f"p{n}={word[:n]}", f"s{n}={word[-n:]}"]
        rows.append(row)
    return rows


def peak_bytes() -> int | None:
    status = Path("/proc/self/status")
    return 1024 * int(status.read_text().partition("VmHWM:")[2].split()[0]) if status.exists() else None


def crfsuite(solver: str, train: Path, test: Path) -> Result:
    import pycrfsuite

    start = time.perf_counter()
    trainer = pycrfsuite.Trainer(solver, SOLVERS[solver][1] | {"feature.possible_transitions": True}, verbose=False)
    for words, tags in read(train, UPOS):
        trainer.append(features(words), tags)
    with tempfile.TemporaryDirectory() as folder:
        trainer.train(f"{folder}/model")
        tagger = pycrfsuite.Tagger()
        with tagger.open(f"{folder}/model"):
            predicted = [tagger.tag(features(words)) for words, _ in read(test, UPOS)]
    return {"seconds": time.perf_counter() - start, "peak": peak_bytes(), "predicted": predicted}


def run_peer(solver: str, train: Path, test: Path) -> Result:
    command = [sys.executable, __file__, "--peer", solver, str(train), str(test)]
    result: Result = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    return result


def run_library(program: str, job: str, train: Path, test: Path) -> Result:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "train").write_bytes(train.read_bytes())
        (folder / "test").write_bytes(test.read_bytes())
        result: Result = json.loads(subprocess.run([program, job, name], stdout=subprocess.PIPE, check=True).stdout)
        return result | {"predicted": json.loads((folder / "answer").read_text(encoding="utf-8"))}


def accuracy(predicted: Labels, truth: Labels) -> float:
    right = [a == b for z, y in zip(predicted, truth, strict=True) for a, b in zip(z, y, strict=True)]
    return sum(right) / len(right)


def spans(sentences: Labels) -> set[tuple[int, int, int, str]]:
    """The spans of BIO tags as conlleval reads them: a stray I opens one."""
    found: list[tuple[int, int, int, str]] = []
    for i, tags in enumerate(sentences):
        for t, tag in enumerate(tags):
            if tag.startswith("I-") and t > 0 and tags[t - 1][2:] == tag[2:]:
                found[-1] = (i, found[-1][1], t, tag[2:])
            elif tag != "O":
                found.append((i, t, t, tag[2:]))
    return set(found)


def span_f1(predicted: Labels, truth: Labels) -> float:
    z, y = spans(predicted), spans(truth)
    return 2 * len(z & y) / (len(z) + len(y))


def row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def goal(text: str, met: bool) -> str:
    return f"{text}: {'met' if met else 'MISSED'}"


def fastest(sides: dict[str, Callable[[], Result]], turns: int) -> dict[str, Result]:
    rounds = [{name: run() for name, run in sides.items()} for _ in range(turns)]
    return {name: min((r[name] for r in rounds), key=lambda result: result["seconds"]) for name in sides}


def memory(result: Result) -> str:
    return f"{result['peak'] / 1e6:.0f} MB" if result.get("peak") else ""


def tagging(args: argparse.Namespace, title: str, job: str, files: tuple[str, str], target: float) -> None:
    train, test = (args.data / name for name in files)
    truth = [tags for _, tags in read(test, UPOS)]
    sides: dict[str, Callable[[], Result]] = {"Auto": partial(run_library, args.program, job, train, test)}
    sides |= {name: partial(run_peer, solver, train, test) for solver, (name, _) in SOLVERS.items()}
    results = fastest(sides, args.turns)
    for name, result in results.items():
        score = (span_f1 if job == "spans" else accuracy)(result["predicted"], truth)
        share = result["seconds"] / results[SOLVERS["lbfgs"][0]]["seconds"]
        met = score >= target and share <= 0.3 and (result.get("peak") or 0) <= 120e6
        verdict = goal(f"≥ {target} in 0.3 of the time and 120 MB", met) if name == "Auto" else ""
        row(title, name, f"{score:.3f}", f"{result['seconds']:.2f} s", f"{share:.2f}", memory(result), verdict)


def parsing(args: argparse.Namespace, title: str, job: str, columns: list[int], target: float | None) -> None:
    train, test = (args.data / name for name in EWT)
    result = run_library(args.program, job, train, test)
    score = accuracy(result["predicted"], [labels for _, labels in read(test, *columns)])
    verdict = goal(f"≥ {target} in 15 s", score >= target and result["seconds"] <= 15) if target else ""
    method = {"trees-qs": "QS", "trees-svm": "SVM"}.get(job, "Auto")
    row(title, method, f"{score:.3f}", f"{result['seconds']:.2f} s", "", memory(result), verdict)


def main() -> None:
    if sys.argv[1:2] == ["--peer"]:
        json.dump(crfsuite(sys.argv[2], Path(sys.argv[3]), Path(sys.argv[4])), sys.stdout)
        return
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the path of lib/bench's program")
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--turns", type=int, default=3, help="report each tagger's fastest of so many runs")
    args = parser.parse_args()
    if missing := [name for name in WNUT + EWT if not (args.data / name).exists()]:
        print(f"Tagging and trees are skipped: set SP_DATA to a folder with {', '.join(missing)}.")
        return
    row("job", "method", "score", "time", "share of L-BFGS's", "peak memory", "target")
    row("---", "---", "---:", "---:", "---:", "---:", "---")
    tagging(args, "WNUT-17, span F1", "spans", WNUT, 0.26)
    tagging(args, "EWT, UPOS accuracy", "tags", EWT, 0.929)
    parsing(args, "EWT, UAS", "trees", [HEAD], 0.825)
    parsing(args, "EWT, UAS", "trees-svm", [HEAD], None)
    parsing(args, "EWT, UAS", "trees-qs", [HEAD], None)
    parsing(args, "EWT, LAS", "relations", [HEAD, DEPREL], None)


if __name__ == "__main__":
    main()
