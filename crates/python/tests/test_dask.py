"""Pairs on two worker processes."""

import os
import signal
import threading
import time

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster

import depmeter


@pytest.fixture(scope="module")
def client():
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


def table(columns):
    values = np.random.default_rng(0).normal(size=(300, columns))
    values[:, 1::9] += np.abs(values[:, :1])
    values[::7, 3] = np.nan
    return pd.DataFrame(values).add_prefix("g").assign(kind=list("abc") * 100)


@pytest.mark.parametrize("keep", [{}, {"top": 15}, {"fdr": 0.05}, {"missed": True}])
def test_the_result_equals_that_of_one_machine(client, keep):
    pd.testing.assert_frame_equal(
        depmeter.pairs(table(40), client=client, block=8, **keep),
        depmeter.pairs(table(40), **keep),
        check_exact=True,
    )


def test_it_outlives_a_worker(client):
    victim, was_killed = min(client.run(os.getpid).values()), threading.Event()

    def finished(dask_scheduler):
        return dask_scheduler.n_tasks

    def kill_midway(start):
        while client.run_on_scheduler(finished) < start + 80:
            time.sleep(0.005)
        os.kill(victim, signal.SIGKILL)
        was_killed.set()

    threading.Thread(
        target=kill_midway, args=[client.run_on_scheduler(finished)], daemon=True
    ).start()
    found = depmeter.pairs(table(200), client=client, block=8, top=50)
    assert was_killed.is_set()
    pd.testing.assert_frame_equal(found, depmeter.pairs(table(200), top=50), check_exact=True)


@pytest.mark.parametrize("sample", [None, 900])
@pytest.mark.parametrize("key", ["patient", "day", "other"])
def test_a_dask_frame_equals_its_pandas_frame(client, key, sample):
    rows = np.arange(6000)
    x, noise = np.random.default_rng(0).normal(size=(2, len(rows)))
    keys = {"patient": rows // 10, "day": pd.to_datetime(rows, unit="D"), "other": noise[::-1]}
    frame = pd.DataFrame({key: keys[key], "x": x, "kind": np.where(x + noise > 0, "up", "down")})
    pd.testing.assert_frame_equal(
        depmeter.pairs(dd.from_pandas(frame, npartitions=7), client=client, sample=sample),
        depmeter.pairs(frame, sample=sample),
    )
