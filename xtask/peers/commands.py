"""Times whole commands on one CSV file beside their peers, on one thread.

    python xtask/peers/commands.py target/release/depmeter houses.csv price

A command's time includes reading the file. A peer's does not, and it gets the complete rows with
categories as codes. A peer that is not installed is named and skipped. With `--series`, the rows
are a time series, and the lagged graph is timed.
"""

import argparse
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from importlib import import_module
from statistics import median
from typing import Any

for library in ("OMP", "OPENBLAS", "MKL"):
    os.environ[f"{library}_NUM_THREADS"] = "1"

MAX_LAG = 5
Peer = Callable[[Any, str], object]


def coded(table: Any) -> Any:
    table = table.dropna().copy()
    for name in table.select_dtypes(exclude="number"):
        table[name] = table[name].astype("category").cat.codes
    return table.astype(float)


def spearman(table: Any, target: str) -> object:
    return coded(table).corr("spearman")


def boosted_trees(table: Any, target: str) -> object:
    table = coded(table)
    model = import_module("sklearn.ensemble").HistGradientBoostingRegressor()
    return model.fit(table.drop(columns=target), table[target])


def mutual_information(table: Any, target: str) -> object:
    table = coded(table)
    estimate = import_module("sklearn.feature_selection").mutual_info_regression
    return estimate(table.drop(columns=target), table[target])


def linear_pc(table: Any, target: str) -> object:
    search = import_module("causallearn.search.ConstraintBased.PC").pc
    return search(coded(table).to_numpy(), show_progress=False)


def linear_pcmci(table: Any, target: str) -> object:
    frame = import_module("tigramite.data_processing").DataFrame(coded(table).to_numpy())
    test = import_module("tigramite.independence_tests.parcorr").ParCorr()
    return import_module("tigramite.pcmci").PCMCI(frame, test).run_pcmciplus(tau_max=MAX_LAG)


def ydata_profiling(table: Any, target: str) -> object:
    report = import_module("ydata_profiling").ProfileReport
    return report(table, progress_bar=False, pool_size=1).to_html()


def seconds(job: Callable[[], object]) -> float:
    """The median of three runs, which leaves out the imports of the first."""
    times = []
    for _ in range(3):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return median(times)


def compare(command: list[str], peer: Peer, table: Any, target: str) -> str:
    own = seconds(lambda: subprocess.run(command, check=True, capture_output=True))
    try:
        other = f"{seconds(lambda: peer(table, target)):.2f}"
    except ImportError as error:
        other = f"{error.name} is not installed"
    return f"| {command[1]} | {own:.2f} | {peer.__name__} | {other} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("program", "file", "target"):
        parser.add_argument(name)
    parser.add_argument("--series", action="store_true")
    given = parser.parse_args()
    table = import_module("pandas").read_csv(given.file)
    with tempfile.TemporaryDirectory() as folder:
        jobs: list[tuple[str, list[str], Peer]] = [
            ("pairs", [], spearman),
            ("graph", [], linear_pc),
            ("select", ["--target", given.target], mutual_information),
            ("search", [], boosted_trees),
            ("report", ["-o", os.path.join(folder, "report.html")], ydata_profiling),
        ]
        if given.series:
            jobs = [("graph", ["--ordered", "--max-lag", str(MAX_LAG)], linear_pcmci)]
        print("| command | seconds | peer | seconds |\n|---|---|---|---|")
        for name, options, peer in jobs:
            command = [given.program, name, given.file, "--threads", "1", *options]
            print(compare(command, peer, table, given.target), flush=True)


if __name__ == "__main__":
    main()
