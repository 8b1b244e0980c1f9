"""Prints expected.json, the values that SciPy gives for the cases of scipy.rs."""

import json
import math

import numpy as np
import scipy
from scipy import stats

RNG = np.random.default_rng(1)


def draw(size: int, shift: float, digits: int) -> list[float]:
    return [float(value) for value in np.round(RNG.normal(shift, 1, size), digits)]


def two_samples(m: int, n: int, shift: float, digits: int) -> dict[str, object]:
    a, b = draw(m, 0, digits), draw(n, shift, digits)
    methods: dict[str, object] = {"auto": "auto", "asymptotic": "asymptotic"}
    if len(set(a + b)) == m + n:
        methods["exact"] = "exact"
    elif math.comb(m + n, m) < 20_000:
        methods["exact"] = stats.PermutationMethod(n_resamples=np.inf)
    sides = ("two-sided", "less", "greater")
    return {
        "a": a,
        "b": b,
        "u": stats.mannwhitneyu(a, b).statistic,
        "mann_whitney": {
            name: [
                stats.mannwhitneyu(a, b, alternative=side, method=method).pvalue for side in sides
            ]
            for name, method in methods.items()
        },
        "d": stats.ks_2samp(a, b).statistic,
        "ks": [stats.ks_2samp(a, b, method=method).pvalue for method in ("exact", "asymp")],
        "bartlett": list(stats.bartlett(a, b, a + b)),
    }


def contingency(shape: tuple[int, int]) -> dict[str, object]:
    counts = RNG.integers(1, 40, shape)
    tests = [list(stats.chi2_contingency(counts, correction=yates)[:2]) for yates in (False, True)]
    return {"shape": shape, "counts": counts.ravel().tolist(), "tests": tests}


def main() -> None:
    sizes = [(3, 9), (8, 8), (9, 4), (5, 120), (20, 31), (45, 40)]
    points = (0.2, 0.4, 0.7, 1.0, 1.4, 1.7, 2.5, 6.0)
    expected = {
        "source": f"SciPy {scipy.__version__}",
        "two_samples": [
            two_samples(m, n, shift, digits)
            for m, n in sizes
            for shift, digits in ((0.3, 6), (-2, 6), (0.8, 0))
        ],
        "contingency": [contingency(shape) for shape in ((2, 2), (2, 2), (2, 7), (5, 3))],
        "kolmogorov": [[z, stats.kstwobign.sf(z)] for z in points],
        "kolmogorov_finite": [
            [z / n**0.5, n, stats.kstwo.sf(z / n**0.5, n)]
            for n in (3, 40, 140, 141, 5000, 200_000)
            for z in points
        ],
        "correlation": [
            [t / (t * t + df) ** 0.5, df, 2 * stats.t.sf(t, df)]
            for df in (1, 7, 198, 202, 10**4, 10**7)
            for t in (0, 0.01, 1.7, 1.8, 5, 30)
        ],
    }
    print(json.dumps(expected, separators=(",", ":"), allow_nan=False))


if __name__ == "__main__":
    main()
