"""Time the library beside OpenBLAS, scikit-learn, numpy and POT, and check that their answers agree.

Both sides get the same seeded data and all the cores, and take turns. A ratio above 1 means that the library
is faster. The output is the tables of docs/performance.md. The exit status is 1 if an answer differs; a missed
target is only reported.
"""

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

# These would hold OpenBLAS to an older processor's kernel. It reads them when numpy is imported.
os.environ.pop("OPENBLAS_CORETYPE", None)
os.environ.pop("OPENBLAS_L2_SIZE", None)

import numpy as np  # noqa: E402
import ot  # noqa: E402
import scipy  # noqa: E402
import sklearn  # noqa: E402
from library import PAUSE, TURNS, Array, Library, Result, multilabel, require, verdict  # noqa: E402
from scipy.linalg import blas, cho_factor, cho_solve, eigh, lapack  # noqa: E402
from sklearn.datasets import load_digits  # noqa: E402
from sklearn.kernel_approximation import Nystroem  # noqa: E402
from sklearn.kernel_ridge import KernelRidge  # noqa: E402
from sklearn.linear_model import LogisticRegression, Ridge  # noqa: E402
from sklearn.metrics.pairwise import rbf_kernel  # noqa: E402
from sklearn.model_selection import GridSearchCV  # noqa: E402
from threadpoolctl import threadpool_info  # noqa: E402

LAMBDA = 1e-4
NYSTROM_BYTES = 250e6

# The heading of each table, and the rows that the jobs have added to it.
SAME = ("the same algorithm", "structpred", "peer", "ratio (least to greatest)", "target")
USUAL = ("the usual tool", *SAME[1:])
OTHER = ("other measures", "structpred", "beside", "target")
TABLES: dict[tuple[str, ...], list[tuple[str, ...]]] = {SAME: [], USUAL: [], OTHER: []}


@dataclass
class Peer:
    """A rival, with its time in each turn and its last answer."""

    name: str
    work: Callable[[], Array]
    target: float | None = None
    table: tuple[str, ...] = SAME
    repeats: int = 1
    seconds: list[float] = field(default_factory=list)
    answer: Array = field(default_factory=lambda: np.empty(0))

    def take_turn(self) -> None:
        time.sleep(PAUSE)
        best = np.inf
        for _ in range(self.repeats):
            start = time.perf_counter()
            self.answer = self.work()
            best = min(best, time.perf_counter() - start)
        self.seconds.append(best)


def race(lib: Library, job: str, title: str, *peers: Peer) -> list[Result]:
    """Each turn gives one ratio, so that a drift in the machine's speed favours neither side."""
    runs = []
    for _ in range(TURNS):
        runs.append(lib.run(job, peers[0].repeats))
        for peer in peers:
            peer.take_turn()
    ours = np.array([run["seconds"] for run in runs])
    for peer in peers:
        ratios = np.array(peer.seconds) / ours
        ratio = np.median(ratios)
        row(
            peer.table,
            title,
            f"{np.median(ours):.3g} s",
            f"{peer.name}, {np.median(peer.seconds):.3g} s",
            f"{ratio:.2f} ({ratios.min():.2f} to {ratios.max():.2f})",
            f"≥ {peer.target:g}: {verdict(bool(ratio >= peer.target))}" if peer.target else "",
        )
    return runs


def line(*cells: str) -> str:
    return "| " + " | ".join(cells) + " |"


def row(table: tuple[str, ...], *cells: str) -> None:
    TABLES[table].append(cells)
    print(line(*cells), file=sys.stderr, flush=True)  # as progress


def report_memory(title: str, runs: list[Result], limit: float) -> None:
    title = f"peak memory beyond the data: {title}"
    if "bytes" not in runs[0]:
        row(OTHER, title, "measured only on Linux", "", "")
        return
    peak = max(run["bytes"] for run in runs)
    row(OTHER, title, f"{peak / 1e6:.0f} MB", "", f"≤ {limit / 1e6:.0f} MB: {verdict(peak <= limit)}")


def same_signs(predicted: Array, scores: Array, doubt: float = 1e-7) -> bool:
    return bool(((predicted == (scores > 0)) | (np.abs(scores) < doubt)).all())


def gemm(lib: Library, n: int = 2000) -> None:
    a, b, c = np.random.default_rng(0).standard_normal((3, n, n))
    lib.give(a=a, b=b)
    race(lib, "gemm", f"gemm, n = {n}", Peer("OpenBLAS", lambda: np.matmul(a, b, out=c), 0.9, repeats=3))
    require("gemm", np.allclose(lib.take(), c, rtol=0, atol=1e-10))


def cholesky(lib: Library, n: int = 2000) -> None:
    k = np.asfortranarray(rbf_kernel(multilabel(n, 50, 1)[0], gamma=0.01) + 1e-3 * np.eye(n))
    lib.give(k=k)
    work = k.copy("F")

    def factor() -> Array:
        np.copyto(work, k)
        return lapack.dpotrf(work, lower=1, clean=0, overwrite_a=1)[0]

    peer = Peer("OpenBLAS", factor, 0.9, repeats=10)
    race(lib, "cholesky", f"Cholesky, n = {n}", peer)
    require("Cholesky", np.allclose(np.tril(lib.take()), np.tril(peer.answer), rtol=0, atol=1e-10))


def product(a: Array, b: Array) -> Array:
    """a @ b by SciPy's OpenBLAS, uncopied. Numpy has its own, whose idle threads would slow SciPy's."""
    left, right = (m if m.flags.f_contiguous else m.T for m in (b.T, a.T))
    flips = {"trans_a": not b.T.flags.f_contiguous, "trans_b": not a.T.flags.f_contiguous}
    return blas.get_blas_funcs("gemm", (a, b))(1, left, right, **flips).T


class Gaussian:
    """The kernel's values at fixed rows: one product for the exponents, and exp in place on every core."""

    def __init__(self, rows: Array, gamma: float, dtype: type[np.floating[Any]] = np.float64) -> None:
        self.right = (gamma * np.c_[2 * rows, -np.ones(len(rows)), -(rows * rows).sum(1)]).astype(dtype)
        self.threads = max(pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas")

    def __call__(self, x: Array) -> Array:
        k = product(np.c_[x, (x * x).sum(1), np.ones(len(x))].astype(self.right.dtype), self.right.T)
        with ThreadPoolExecutor(self.threads) as pool:
            list(pool.map(lambda part: np.exp(part, out=part), np.array_split(k, self.threads)))
        return k


def fit(lib: Library, n: int = 3000, d: int = 300, m: int = 14) -> None:
    x, y = multilabel(n + 1000, d, m)
    lib.give(x=x[:n], y=y[:n], test=x[n:], gamma=1 / d, lambda_=LAMBDA)
    model, signs = KernelRidge(kernel="rbf", gamma=1 / d, alpha=n * LAMBDA), 2.0 * y[:n] - 1

    def by_cholesky() -> Array:
        kernel = Gaussian(x[:n], 1 / d)
        k = kernel(x[:n])
        k[np.diag_indices(n)] += n * LAMBDA
        factor = cho_factor(k.T, lower=True, overwrite_a=True, check_finite=False)
        return product(kernel(x[n:]), cho_solve(factor, signs, check_finite=False))

    peers = (
        Peer("numpy and LAPACK", by_cholesky, repeats=2),
        Peer("KernelRidge", lambda: model.fit(x[:n], signs).predict(x[n:]), 2, USUAL, repeats=2),
    )
    title = f"fit and predict, n = {n}"
    report_memory(title, race(lib, "fit", title, *peers), 1.3 * 8 * n * n)
    require("fit", all(same_signs(lib.take(), peer.answer) for peer in peers))


def grid(lib: Library, n: int = 1500, d: int = 100, m: int = 14) -> None:
    x, y = multilabel(n, d, m)
    gammas, lambdas, signs = np.array([0.125, 0.25, 0.5, 1, 2]) / d, np.logspace(-8, -1, 10), 2.0 * y - 1
    lib.give(x=x, y=y, gamma=gammas, lambda_=lambdas)

    def risks_by_eigh(k: Array) -> Array:
        values, q = eigh(k.T, driver="evd", overwrite_a=True, check_finite=False)
        inverse = 1 / (values[:, None] + n * lambdas)
        coefficients = product(q, (inverse[:, :, None] * product(q.T, signs)[:, None]).reshape(n, -1))
        held_out = signs[:, None] - coefficients.reshape(n, -1, m) / product(np.square(q, out=q), inverse)[:, :, None]
        return ((held_out > 0) != y[:, None]).mean(axis=(0, 2))

    def leave_one_out() -> Array:
        return np.array([risks_by_eigh(Gaussian(x, gamma)(x)) for gamma in gammas])

    def accuracy(model: KernelRidge, rows: Array, truth: Array) -> float:
        return float(((model.predict(rows) > 0) == (truth > 0)).mean())

    settings = {"gamma": gammas, "alpha": n * lambdas}
    search = GridSearchCV(KernelRidge(kernel="rbf"), settings, cv=5, scoring=accuracy, refit=False)
    same = Peer("numpy's leave-one-out", leave_one_out, 3)
    usual = Peer("GridSearchCV", lambda: search.fit(x, signs).cv_results_["mean_test_score"], 10, USUAL)
    race(lib, "grid", f"search of 5 bandwidths × 10 λ, n = {n}", same, usual)
    require("grid", np.allclose(lib.take(), same.answer, rtol=0, atol=1.5 / (n * m)))


def streaming_pass(
    x: Array, signs: Array, test: Array, centers: Array, lambda_: float, dtype: type[np.floating[Any]]
) -> Array:
    """Nyström's scores on the test rows, with each block's kernel values and products in dtype, and sums in float64."""
    gamma, height = 1 / x.shape[1], 4096
    exact, kernel = Gaussian(centers, gamma), Gaussian(centers, gamma, dtype)
    second, cross = len(x) * lambda_ * exact(centers).T, np.zeros((len(centers), signs.shape[1]))
    part = np.zeros(second.shape, np.float32, order="F")
    for start in range(0, len(x), height):
        phi = kernel(x[start : start + height])
        if dtype == np.float64:
            second = blas.dsyrk(1, phi.T, beta=1, c=second, lower=1, overwrite_c=1)
        else:
            second += blas.ssyrk(1, phi.T, beta=0, c=part, lower=1, overwrite_c=1)
        cross += product(phi.T, signs[start : start + height].astype(dtype, copy=False))
    factor = cho_factor(second, lower=True, overwrite_a=True, check_finite=False)
    return product(exact(test), cho_solve(factor, cross, check_finite=False))


def nystrom(lib: Library, n: int = 43_907, d: int = 120, m: int = 101, centers: int = 2000) -> None:
    """At the smaller λ the library refuses float32, having tried it on one block."""
    x, y = multilabel(n + 1000, d, m)
    features = Nystroem(gamma=1 / d, n_components=centers, random_state=0).fit(x[:n])
    ridge, signs = Ridge(alpha=n * LAMBDA, fit_intercept=False, solver="cholesky", copy_X=False), 2.0 * y[:n] - 1
    stream = partial(streaming_pass, x[:n], signs, x[n:], features.components_)

    def pipeline() -> Array:
        return ridge.fit(features.fit_transform(x[:n]), signs).predict(features.transform(x[n:]))

    def compare(lambda_: float, *others: Peer) -> None:
        lib.give(x=x[:n], y=y[:n], test=x[n:], centers=features.components_, gamma=1 / d, lambda_=lambda_)
        peers = (Peer("numpy's pass in float64", partial(stream, lambda_, np.float64), 1.5), *others)
        title = f"Nyström, n = {n:,}, λ = {lambda_:g}"
        report_memory(title, race(lib, "nystrom", title, *peers), NYSTROM_BYTES)
        predicted = lib.take()
        risk, risks = (predicted != y[n:]).mean(), [((peer.answer > 0) != y[n:]).mean() for peer in peers]
        beside = "; ".join(f"{peer.name}, {theirs:.5f}" for peer, theirs in zip(peers, risks, strict=True))
        row(OTHER, f"test risk: {title}", f"{risk:.5f}", beside, "")
        require("Nyström", same_signs(predicted, peers[0].answer, 1e-5) and np.allclose(risks, risk, rtol=0, atol=1e-4))

    single = Peer("numpy's pass in float32, unchecked", partial(stream, LAMBDA, np.float32))
    compare(LAMBDA, single, Peer("Nystroem + Ridge", pipeline, 3, USUAL))
    compare(LAMBDA / 100)


def million(lib: Library, n: int = 1_000_000, d: int = 120, m: int = 101, centers: int = 2000) -> None:
    """One run, which shows the memory. It is set beside the library's own on a tenth of the rows."""
    x, y = multilabel(n + 2000, d, m)
    drawn = x[np.random.default_rng(0).choice(n // 10, centers, replace=False)]
    runs, risks = [], []
    for rows in (n // 10, n):
        lib.give(x=x[:rows], y=y[:rows], test=x[n:], centers=drawn, gamma=1 / d, lambda_=LAMBDA)
        runs.append(lib.run("nystrom"))
        risks.append((lib.take() != y[n:]).mean())
    require("Nyström on a million rows", risks[1] <= risks[0] + 0.002 < 0.25)  # guessing errs on half
    small, large = runs[0]["seconds"], runs[1]["seconds"]
    title, goal = f"Nyström, n = {n:,}", f"≤ 11 times as long: {verdict(large <= 11 * small)}"
    row(OTHER, f"{title}, one run", f"{large:.3g} s", f"itself on {n // 10:,} rows, {small:.3g} s", goal)
    report_memory(title, runs[1:], NYSTROM_BYTES)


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
        row(USUAL, job, "skipped: SP_DATA is not set", "", "", "")
        return
    lib.give(gamma=0.05, lambda_=LAMBDA)
    lib.run("fscore")
    alpha, y = lib.take("alpha"), lib.take("labels")
    peer = Peer("numpy on every size", lambda: decode_fscore(alpha, y), 5, USUAL, repeats=2)
    race(lib, "fscore", job, peer)

    def expected_score(z: Array) -> Array:  # labels that always occur together can tie
        total = z.sum(1)[:, None] + y.sum(1)
        return (alpha * np.where(total == 0, 1, 2 * (z @ y.T) / np.maximum(total, 1))).sum(1)

    require(job, np.allclose(expected_score(lib.take()), expected_score(peer.answer), rtol=0, atol=1e-12))


def sinkhorn(lib: Library, n: int = 1000) -> None:
    """The library has one form of the iteration, which is stable at any ε, so it meets all of POT's."""
    cost, mass = ot.dist(*np.random.default_rng(0).random((2, n, 2))), np.full(n, 1 / n)

    def by(method: str, epsilon: float, iterations: int, threshold: float = 0) -> Callable[[], Array]:
        settings = {"method": method, "numItermax": iterations, "stopThr": threshold, "warn": False}
        if method == "sinkhorn_stabilized":
            # By default it rebuilds its kernel in every iteration at this size, and the plan in every twentieth.
            settings |= {"tau": 1e100, "print_period": iterations}
        return lambda: ot.sinkhorn(mass, mass, cost, epsilon, **settings)

    for method, epsilon, iterations, target, table in (
        ("sinkhorn_stabilized", 1e-3, 1000, 3, SAME),
        ("sinkhorn_stabilized", 1e-4, 1000, 3, SAME),
        ("sinkhorn_stabilized", 1e-5, 1000, 3, SAME),  # where exp(−cost/ε) underflows
        ("sinkhorn", 0.02, 200, 3, SAME),
        ("sinkhorn_log", 1e-5, 20, 5, USUAL),
    ):
        peer = Peer(f"POT {method}", by(method, epsilon, iterations), target, table, 1 if table == USUAL else 3)
        # The library starts on the other side, and so makes one more half step.
        lib.give(cost=cost.T, mass=mass, epsilon=epsilon, iterations=float(iterations))
        race(lib, "sinkhorn", f"Sinkhorn, ε = {epsilon:g}, {iterations} iterations", peer)
        require("Sinkhorn", np.abs(lib.take().T - peer.answer * mass / peer.answer.sum(0)).sum() < 1e-9)
        require("the mass of POT's plan", np.isclose(peer.answer.sum(), 1))
    lib.give(cost=cost, epsilon=0.02)
    threshold = 1e-10 / np.sqrt(n)  # about 1e-10 in ℓ¹
    peer = Peer("POT sinkhorn", by("sinkhorn", 0.02, 10_000, threshold), None, USUAL, repeats=5)
    race(lib, "plan", "the plan at ε = 0.02, to convergence", peer)
    require("Sinkhorn's plan", np.abs(lib.take() - peer.answer).sum() < 1e-8)


def interrupt(lib: Library, n: int = 8000, d: int = 120, m: int = 14) -> None:
    x, y = multilabel(n, d, m)
    lib.give(x=x, y=y, gamma=1 / d, lambda_=LAMBDA)
    wait = 1000 * lib.run("interrupt")["seconds"]
    goal = f"≤ 100 ms: {verdict(wait <= 100)}"
    row(OTHER, f"longest wait for an interrupted fit, n = {n}", f"{wait:.0f} ms", "", goal)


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
    title = f"coverage of {level:.0%} sets of digits"
    row(OTHER, title, f"{covered:.3f}", f"LogisticRegression, {peer[0]:.3f}", goal)
    row(OTHER, "their mean size", f"{size:.2f}", f"LogisticRegression, {peer[1]:.2f}", "")


def main() -> None:
    jobs: dict[str, Callable[[Library], None]] = {
        job.__name__: job
        for job in (grid, nystrom, sinkhorn, fit, gemm, cholesky, fscore, million, interrupt, coverage)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="lib/bench, built")
    parser.add_argument("--jobs", nargs="+", choices=list(jobs), default=list(jobs))
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the inputs there, for profiling")
    args = parser.parse_args()
    pool: dict[str, Any] = next((p for p in threadpool_info() if p["user_api"] == "blas"), {})
    stack = " ".join(str(pool.get(key, "?")) for key in ("internal_api", "version", "architecture"))
    with tempfile.TemporaryDirectory() as scratch:
        for name in args.jobs:
            folder = (args.keep or Path(scratch)) / name
            folder.mkdir(parents=True, exist_ok=True)
            jobs[name](Library(args.program.resolve(), folder))
    print(f"\nnumpy {np.__version__}, SciPy {scipy.__version__}, scikit-learn {sklearn.__version__}, ", end="")
    print(f"POT {ot.__version__}; {stack}, {pool.get('num_threads', '?')} threads")
    for heading, rows in TABLES.items():
        if rows:
            print("", line(*heading), "|---" * len(heading) + "|", *(line(*cells) for cells in rows), sep="\n")


if __name__ == "__main__":
    main()
