"""The peers of `cargo xtask conditional`: causal-learn's RCoT, and its PC with RCIT.

The input is a list of samples, each a list of columns, as JSON. The argument names the job.
"""

import json
import os
import sys
import time
from importlib import import_module
from typing import Any

for library in ("OMP", "OPENBLAS", "MKL"):
    os.environ[f"{library}_NUM_THREADS"] = "1"
np = import_module("numpy")
tests = import_module("causallearn.utils.cit")
search = import_module("causallearn.utils.PCUtils.SkeletonDiscovery")


def p_value(data: Any) -> float:
    return float(tests.CIT(data, "rcit", rcit=False)(0, 1, list(range(2, data.shape[1]))))


def links(data: Any) -> Any:
    found = search.skeleton_discovery(data, 0.05, tests.CIT(data, "rcit"), show_progress=False)
    return np.argwhere(np.triu(found.G.graph != 0)).tolist()


samples = [np.array(columns).T for columns in json.load(sys.stdin)]
start = time.perf_counter()
results = [(p_value if sys.argv[1] == "tests" else links)(sample) for sample in samples]
json.dump({"results": results, "seconds": time.perf_counter() - start}, sys.stdout)
