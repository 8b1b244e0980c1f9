"""Prints the values that statsmodels.rs expects. Its columns are those of that file."""

import numpy as np
import statsmodels.api as sm
from scipy import signal


def noise(count, pace):
    return np.sin(pace * np.arange(1, count + 1) ** 2.0)


def mean_product(x, y, weights=None, by_delta_method=False, **covariance):
    """The regression of the product of the standard columns on a constant."""
    weights = np.ones(len(x)) if weights is None else weights
    x, y = (one - np.average(one, weights=weights) for one in (x, y))
    x, y = (one / np.sqrt(np.average(one**2, weights=weights)) for one in (x, y))
    spread = np.mean(x * y) * ((x * x + y * y) / 2 - 1) if by_delta_method else 0
    return sm.WLS(x * y - spread, np.ones(len(x)), weights).fit(use_t=True, **covariance)


def effective_rows(fit):
    return 1 / fit.bse[0] ** 2


x, y = (signal.lfilter([1], [1, -0.7], noise(20_000, pace)) for pace in (1.0, 2.3))
print("HAC", effective_rows(mean_product(x, y, cov_type="HAC", cov_kwds={"maxlags": 60})))

unit = np.arange(8000) // 8
x, y = (noise(1000, pace)[unit] + noise(8000, pace + 0.4) for pace in (1.0, 2.3))
print("clusters", effective_rows(mean_product(x, y, cov_type="cluster", cov_kwds={"groups": unit})))

first, second = np.arange(60_000) // 200, np.arange(60_000) % 200
x, y = (
    noise(300, pace)[first] + noise(200, pace + 0.4)[second] + noise(60_000, pace + 0.9)
    for pace in (1.0, 2.3)
)
both = {"groups": np.c_[first, second]}
print("two-way", effective_rows(mean_product(x, y, cov_type="cluster", cov_kwds=both)))

x, y = noise(5000, 1.0), noise(5000, 2.3)
weights = np.exp(x * x + y * y + noise(5000, 0.7))
print("weights", effective_rows(mean_product(x, y, weights, cov_type="HC3")))

unit, x = np.arange(600) // 50, noise(600, 1.0)
y = (0.4 + noise(12, 0.7)[unit]) * x + noise(600, 2.3)
fit = mean_product(x, y, by_delta_method=True, cov_type="cluster", cov_kwds={"groups": unit})
print("slopes", fit.pvalues[0])
