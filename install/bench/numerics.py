"""Time the library beside OpenBLAS, scikit-learn, numpy and POT, and check that their answers agree.

Both sides get the same seeded data and all the cores, one after the other. A ratio above 1 means that
the library is faster. The exit status is 1 if an answer differs; a missed target is only reported.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

# These would hold OpenBLAS to an older processor's kernel. It reads them when numpy is imported.
os.environ.pop("OPENBLAS_CORETYPE", None)
os.environ.pop("OPENBLAS_L2_SIZE", None)

import numpy as np  # noqa: E402
import ot  # noqa: E402
import scipy  # noqa: E402
import sklearn  # noqa: E402
from numpy.typing import ArrayLike, NDArray  # noqa: E402
from scipy.linalg import eigh, lapack  # noqa: E402
from sklearn.datasets import load_digits  # noqa: E402
from sklearn.kernel_approximation import Nystroem  # noqa: E402
from sklearn.kernel_ridge import KernelRidge  # noqa: E402
from sklearn.linear_model import LogisticRegression, Ridge  # noqa: E402
from sklearn.metrics.pairwise import euclidean_distances, rbf_kernel  # noqa: E402
from sklearn.model_selection import GridSearchCV  # noqa: E402
from threadpoolctl import threadpool_info  # noqa: E402

Array = NDArray[Any]
Result = dict[str, float]
LAMBDA = 1e-4
NYSTROM_BYTES = 250e6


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
        time.sleep(0.5)  # OpenBLAS's idle threads spin for a while
        command = [str(self.program), "-repeats", str(repeats), job, str(self.folder)]
        return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def timed(work: Callable[[], Any], repeats: int = 1) -> tuple[float, Any]:
    best = np.inf
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        best = min(best, time.perf_counter() - start)
    return best, result


def in_turns(
    lib: Library, job: str, peer: Callable[[], Any], repeats: int, turns: int = 4
) -> tuple[Result, float, Any]:
    """Each side's best. Taking turns keeps a change in the machine's speed from favouring either."""
    runs, times = [], []
    for _ in range(turns):
        seconds, answer = timed(peer, repeats)
        times.append(seconds)
        runs.append(lib.run(job, repeats))
    return min(runs, key=lambda run: run["seconds"]), min(times), answer


def row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"


def report_time(job: str, ours: Result, peer: str, seconds: float, target: float | None) -> None:
    ratio = seconds / ours["seconds"]
    goal = f"≥ {target:g}: {verdict(ratio >= target)}" if target else ""
    row(job, f"{ours['seconds']:.3g} s", f"{peer}, {seconds:.3g} s", f"{ratio:.2f}", goal)


def report_memory(job: str, ours: Result, limit: float) -> None:
    if "bytes" not in ours:
        row(job, "measured only on Linux", "", "", "")
        return
    row(job, f"{ours['bytes'] / 1e6:.0f} MB", "", "", f"≤ {limit / 1e6:.0f} MB: {verdict(ours['bytes'] <= limit)}")


def require(job: str, agree: object) -> None:
    if not agree:
        sys.exit(f"{job}: the answers differ")


def same_signs(predicted: Array, scores: Array) -> bool:
    return bool(((predicted == (scores > 0)) | (np.abs(scores) < 1e-7)).all())


def multilabel(n: int, d: int, m: int) -> tuple[Array, Array]:
    rng = np.random.default_rng(0)
    directions = rng.standard_normal((d, m)) / np.sqrt(d)
    x = rng.standard_normal((n, d))
    return x, np.sin(x @ directions) + 0.3 * rng.standard_normal((n, m)) > 0


def gemm(lib: Library, n: int = 2000) -> None:
    a, b, c = np.random.default_rng(0).standard_normal((3, n, n))
    lib.give(a=a, b=b)
    ours, seconds, _ = in_turns(lib, "gemm", lambda: np.matmul(a, b, out=c), 5)
    require("gemm", np.allclose(lib.take(), c, rtol=0, atol=1e-10))
    report_time(f"gemm, n = {n}", ours, "OpenBLAS", seconds, 0.9)


def cholesky(lib: Library, n: int = 2000) -> None:
    k = np.asfortranarray(rbf_kernel(multilabel(n, 50, 1)[0], gamma=0.01) + 1e-3 * np.eye(n))
    lib.give(k=k)
    work = k.copy("F")

    def factor() -> Array:
        np.copyto(work, k)
        return lapack.dpotrf(work, lower=1, clean=0, overwrite_a=1)[0]

    ours, seconds, low = in_turns(lib, "cholesky", factor, 15)
    require("Cholesky", np.allclose(np.tril(lib.take()), np.tril(low), rtol=0, atol=1e-10))
    report_time(f"Cholesky, n = {n}", ours, "OpenBLAS", seconds, 0.9)


def fit(lib: Library, n: int = 3000, d: int = 300, m: int = 14) -> None:
    x, y = multilabel(n + 1000, d, m)
    lib.give(x=x[:n], y=y[:n], test=x[n:], gamma=1 / d, lambda_=LAMBDA)
    model, signs = KernelRidge(kernel="rbf", gamma=1 / d, alpha=n * LAMBDA), 2.0 * y[:n] - 1
    ours, seconds, scores = in_turns(lib, "fit", lambda: model.fit(x[:n], signs).predict(x[n:]), 4)
    require("fit", same_signs(lib.take(), scores))
    report_time(f"fit and predict, n = {n}", ours, "KernelRidge", seconds, 2)
    report_memory("its peak memory beyond the data", ours, 1.3 * 8 * n * n)


def grid(lib: Library, n: int = 1500, d: int = 100, m: int = 14) -> None:
    x, y = multilabel(n, d, m)
    gammas, lambdas, signs = np.array([0.125, 0.25, 0.5, 1, 2]) / d, np.logspace(-8, -1, 10), 2.0 * y - 1
    lib.give(x=x, y=y, gamma=gammas, lambda_=lambdas)

    def risks_by_eigh(k: Array) -> Array:
        values, q = eigh(k, driver="evd", overwrite_a=True, check_finite=False)
        inverse = 1 / (values[:, None] + n * lambdas)
        coefficients = (q @ (inverse[:, :, None] * (q.T @ signs)[:, None]).reshape(n, -1)).reshape(n, -1, m)
        held_out = signs[:, None] - coefficients / ((q * q) @ inverse)[:, :, None]
        return ((held_out > 0) != y[:, None]).mean(axis=(0, 2))

    def leave_one_out() -> Array:
        distances = euclidean_distances(x, squared=True)
        return np.array([risks_by_eigh(np.exp(-gamma * distances)) for gamma in gammas])

    def accuracy(model: KernelRidge, rows: Array, truth: Array) -> float:
        return float(((model.predict(rows) > 0) == (truth > 0)).mean())

    settings = {"gamma": gammas, "alpha": n * lambdas}
    search = GridSearchCV(KernelRidge(kernel="rbf"), settings, cv=5, scoring=accuracy, refit=False)
    ours, search_seconds, _ = in_turns(lib, "grid", lambda: search.fit(x, signs), 1, turns=3)
    eigh_seconds, risks = timed(leave_one_out, 3)
    require("grid", np.allclose(lib.take(), risks, rtol=0, atol=1.5 / (n * m)))
    report_time(f"5 bandwidths × 10 λ, n = {n}", ours, "GridSearchCV", search_seconds, 10)
    report_time("the same", ours, "leave-one-out by eigh", eigh_seconds, None)


def nystrom(lib: Library, n: int = 43_907, d: int = 120, m: int = 101, centers: int = 2000) -> None:
    x, y = multilabel(n + 200, d, m)
    features = Nystroem(gamma=1 / d, n_components=centers, random_state=0)
    ridge, signs = Ridge(alpha=n * LAMBDA, fit_intercept=False, solver="cholesky", copy_X=False), 2.0 * y[:n] - 1
    seconds, scores = timed(lambda: ridge.fit(features.fit_transform(x[:n]), signs).predict(features.transform(x[n:])))
    lib.give(x=x[:n], y=y[:n], test=x[n:], centers=features.components_, gamma=1 / d, lambda_=LAMBDA)
    ours = lib.run("nystrom")
    require("Nyström", same_signs(lib.take(), scores))
    report_time(f"Nyström, n = {n:,}, {centers} centres", ours, "Nystroem + Ridge", seconds, 3)
    report_memory("its peak memory beyond the data", ours, NYSTROM_BYTES)


def million(lib: Library, n: int = 1_000_000, d: int = 120, m: int = 101, centers: int = 2000) -> None:
    """The peer would need 16 GB for its features alone, so the library is set beside itself on a tenth."""
    x, y = multilabel(n + 2000, d, m)
    runs, risks = [], []
    for rows in (n // 10, n):
        lib.give(x=x[:rows], y=y[:rows], test=x[n:], centers=x[:centers], gamma=1 / d, lambda_=LAMBDA)
        runs.append(lib.run("nystrom"))
        risks.append((lib.take() != y[n:]).mean())
    require("Nyström on a million rows", risks[1] <= risks[0] + 0.002 < 0.25)  # guessing errs on half
    small, large = runs[0]["seconds"], runs[1]["seconds"]
    goal = f"linear (≥ 0.9): {verdict(10 * small / large >= 0.9)}"
    peer = f"10 × its own time on {n // 10:,} rows, {10 * small:.3g} s"
    row(f"Nyström, n = {n:,}", f"{large:.3g} s", peer, f"{10 * small / large:.2f}", goal)
    report_memory("its peak memory beyond the data", runs[1], NYSTROM_BYTES)


def decode_fscore(alpha: Array, y: Array) -> Array:
    """The best set of each size, and then the best size."""
    m, size = y.shape[1], y.sum(1)
    sizes = np.unique(size[size > 0])
    theta = np.stack([alpha[:, size == s] @ y[size == s] for s in sizes], 2)
    best, best_size = alpha[:, size == 0].sum(1), np.zeros(len(alpha), int)
    for k in range(1, m + 1):
        value = np.partition(theta @ (2 / (sizes + k)), m - k, axis=1)[:, m - k :].sum(1)
        best_size[value > best] = k
        best = np.maximum(best, value)
    z = np.zeros((len(alpha), m))
    for i, k in enumerate(best_size):
        z[i, np.argsort(-theta[i] @ (2 / (sizes + k)), kind="stable")[:k]] = 1
    return z


def fscore(lib: Library) -> None:
    job = "F-score decoding of corel5k's test set"
    if "SP_DATA" not in os.environ:
        row(job, "skipped: SP_DATA is not set", "", "", "")
        return
    lib.give(gamma=0.05, lambda_=LAMBDA)
    ours = lib.run("fscore", 5)
    alpha, y = lib.take("alpha"), lib.take("labels")
    seconds, z = timed(lambda: decode_fscore(alpha, y), 3)

    def expected_score(z: Array) -> Array:  # labels that always occur together can tie
        total = z.sum(1)[:, None] + y.sum(1)
        return (alpha * np.where(total == 0, 1, 2 * (z @ y.T) / np.maximum(total, 1))).sum(1)

    require(job, np.allclose(expected_score(lib.take()), expected_score(z), rtol=0, atol=1e-12))
    report_time(job, ours, "numpy", seconds, 5)


def sinkhorn(lib: Library, n: int = 1000) -> None:
    """The library has one form of the iteration, which is stable at any ε, so it meets both of POT's."""
    cost, mass = ot.dist(*np.random.default_rng(0).random((2, n, 2))), np.full(n, 1 / n)

    def peer(method: str, epsilon: float, iterations: int, threshold: float = 0) -> Callable[[], Array]:
        settings = {"method": method, "numItermax": iterations, "stopThr": threshold, "warn": False}
        return lambda: ot.sinkhorn(mass, mass, cost, epsilon, **settings)

    for method, epsilon, iterations, target in (
        ("sinkhorn", 0.02, 200, 3),
        ("sinkhorn_log", 0.02, 20, 5),
        ("sinkhorn_log", 1e-5, 20, 5),  # where exp(−cost/ε) underflows
    ):
        # The library starts on the other side, and so makes one more half step.
        lib.give(cost=cost.T, mass=mass, epsilon=epsilon, iterations=float(iterations))
        repeats = 10 if method == "sinkhorn" else 1
        ours, seconds, plan = in_turns(lib, "sinkhorn", peer(method, epsilon, iterations), repeats)
        require("Sinkhorn", np.abs(lib.take().T - plan * mass / plan.sum(0)).sum() < 1e-9)
        job = f"Sinkhorn, {n}×{n}, ε = {epsilon}, {iterations} iterations"
        report_time(job, ours, f"POT {method}", seconds, target)
    lib.give(cost=cost, epsilon=0.02)
    threshold = 1e-10 / np.sqrt(n)  # about 1e-10 in ℓ¹
    ours, seconds, plan = in_turns(lib, "plan", peer("sinkhorn", 0.02, 10_000, threshold), 5)
    require("Sinkhorn's plan", np.abs(lib.take() - plan).sum() < 1e-8)
    report_time("the plan at ε = 0.02, to convergence", ours, "POT sinkhorn", seconds, None)


def interrupt(lib: Library, n: int = 8000, d: int = 120, m: int = 14) -> None:
    x, y = multilabel(n, d, m)
    lib.give(x=x, y=y, gamma=1 / d, lambda_=LAMBDA)
    wait = 1000 * lib.run("interrupt")["seconds"]
    row(f"longest wait for an interrupted fit, n = {n}", f"{wait:.0f} ms", "", "", f"≤ 100 ms: {verdict(wait <= 100)}")


def coverage(lib: Library, train: int = 60, held: int = 1000, splits: int = 20, level: float = 0.9) -> None:
    x, y = load_digits(return_X_y=True)
    rng = np.random.default_rng(0)
    orders = np.array([rng.permutation(len(y)) for _ in range(splits)])
    lib.give(x=x, classes=1.0 * y, orders=1.0 * orders, ends=[1.0 * train, train + held], level=level)
    lib.run("coverage")
    covered, size = lib.take().mean(axis=0)
    peer = np.zeros(2)
    for order in orders:
        model, rest = LogisticRegression(max_iter=1000).fit(x[order[:train]], y[order[:train]]), order[train:]
        p = np.zeros((len(rest), y.max() + 1))
        p[:, model.classes_] = model.predict_proba(x[rest])
        p[np.arange(len(rest)), p.argmax(axis=1)] = 1  # the prediction is in every set
        of_truth = p[np.arange(len(rest)), y[rest]]
        least = np.sort(of_truth[:held])[held - int(np.ceil((held + 1) * level))]
        peer += np.array([(of_truth[held:] >= least).mean(), (p[held:] >= least).sum(axis=1).mean()]) / splits
    goal = f"0.89 to 0.92: {verdict(0.89 <= covered <= 0.92)}"
    row(f"coverage of {level:.0%} sets of digits", f"{covered:.3f}", f"LogisticRegression, {peer[0]:.3f}", "", goal)
    row("their mean size", f"{size:.2f}", f"LogisticRegression, {peer[1]:.2f}", "", "")


def main() -> None:
    jobs: dict[str, Callable[[Library], None]] = {
        job.__name__: job
        for job in (gemm, cholesky, fit, grid, nystrom, million, fscore, interrupt, sinkhorn, coverage)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="lib/bench, built")
    parser.add_argument("--jobs", nargs="+", choices=list(jobs), default=list(jobs))
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the inputs there, for profiling")
    args = parser.parse_args()
    pool: dict[str, Any] = next((p for p in threadpool_info() if p["user_api"] == "blas"), {})
    blas = " ".join(str(pool.get(key, "?")) for key in ("internal_api", "version", "architecture"))
    print(f"numpy {np.__version__}, SciPy {scipy.__version__}, scikit-learn {sklearn.__version__}, ", end="")
    print(f"POT {ot.__version__}; ", end="")
    print(f"{blas}, {pool.get('num_threads', '?')} threads\n")
    row("job", "structpred", "peer", "ratio", "target")
    print("|---" * 5 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        for name in args.jobs:
            folder = (args.keep or Path(scratch)) / name
            folder.mkdir(parents=True, exist_ok=True)
            jobs[name](Library(args.program.resolve(), folder))


if __name__ == "__main__":
    main()
