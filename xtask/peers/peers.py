"""The Python peers of `cargo xtask peers`.

Each line of input is `job rows path`, for a file of columns of doubles. The answer is a line
`peer seconds value` for each peer, or `peer missing`, and then `end`.
"""

import os
import sys
import time
from collections.abc import Callable
from importlib import import_module
from typing import Any

for library in ("OMP", "OPENBLAS", "MKL", "NUMBA"):
    os.environ[f"{library}_NUM_THREADS"] = "1"
os.environ["POLARS_MAX_THREADS"] = "1"
np = import_module("numpy")


def features(values: Any, k: int = 20, s: float = 1 / 6) -> Any:
    """An orthonormal basis of the poster's random features."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    copula = (np.cumsum(counts) - (counts - 1) / 2)[places] / len(values)
    weights, biases = np.random.default_rng(0).normal(scale=s / 2, size=(2, k))
    sines = np.sin(np.outer(copula, weights) + biases)
    basis, sizes, _ = np.linalg.svd(sines - sines.mean(axis=0), full_matrices=False)
    return basis[:, sizes > 1e-8 * sizes[0]]


def rdc(_: Any, x: Any, y: Any) -> Any:
    return np.linalg.svd(features(x).T @ features(y), compute_uv=False)[0]


def hsic(metrics: Any, x: Any, y: Any) -> Any:
    def centred(values: Any) -> Any:
        squares = metrics.pairwise_distances(values[:, None], metric="sqeuclidean")
        kernel = np.exp(-squares / np.median(squares[squares > 0]))
        return kernel - kernel.mean(axis=0) - kernel.mean(axis=1)[:, None] + kernel.mean()

    return (centred(x) * centred(y)).mean()


def polars(method: str) -> Callable[[Any, Any, Any], Any]:
    return lambda pl, x, y: pl.select(pl.corr(pl.Series(x), pl.Series(y), method=method)).item()


def hyppo_hsic(hyppo: Any, x: Any, y: Any) -> Any:
    # It normalises, and picks another width, so there is no value to compare.
    return hyppo.Hsic().statistic(x[:, None], y[:, None]) * np.nan


def information(selection: Any, x: Any, y: Any) -> Any:
    return selection.mutual_info_regression(x[:, None], y, n_neighbors=4)[0] / np.log(2)


PEERS: dict[str, dict[str, Callable[[Any, Any, Any], Any]]] = {
    "rdc": {"numpy": rdc},
    "pearson": {"scipy.stats": lambda m, x, y: m.pearsonr(x, y)[0], "polars": polars("pearson")},
    "spearman": {
        "scipy.stats": lambda m, x, y: m.spearmanr(x, y)[0],
        "polars": polars("spearman"),
        "pandas": lambda m, x, y: m.DataFrame({"x": x, "y": y}).corr("spearman").iloc[0, 1],
    },
    "kendall": {"scipy.stats": lambda m, x, y: m.kendalltau(x, y)[0]},
    "xi": {"scipy.stats": lambda m, x, y: m.chatterjeexi(x, y)[0]},
    "dcor": {"dcor": lambda m, x, y: m.distance_correlation(x, y, method="mergesort")},
    "dcor-5": {"dcor": lambda m, x, y: m.distance_correlation(x, y)},
    "hsic": {"hyppo.independence": hyppo_hsic, "sklearn.metrics": hsic},
    "tc": {"sklearn.feature_selection": information},
}


def answer(job: str, rows: int, path: str) -> None:
    columns = np.fromfile(path).reshape(-1, rows)
    x, y = columns if len(columns) == 2 else (half.T.copy() for half in np.split(columns, 2))
    for name, peer in PEERS.get(job, {}).items():
        package = name.partition(".")[0]
        try:
            module = import_module(name)
        except ImportError:
            print(package, "missing")
            continue
        # A first call may compile.
        peer(module, x[:200], y[:200] + x[:200])
        times: list[float] = []
        while sum(times) < 0.2:
            start = time.perf_counter()
            value = peer(module, x, y)
            times.append(time.perf_counter() - start)
        print(package, np.median(times), float(value))


for line in sys.stdin:
    job, rows, path = line.rstrip("\n").split(" ", 2)
    answer(job, int(rows), path)
    print("end", flush=True)
