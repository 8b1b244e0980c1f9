"""Held-out error of five columns chosen by depmeter, by mutual information and by greedy dCor.

Usage: python selection.py FILE=TARGET...

Columns are chosen on a random half of the complete rows. Gradient-boosted trees are fitted there,
and their squared error on the other half is given as a share of the variance, over five splits.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.feature_selection import mutual_info_regression

import depmeter

COUNT, SPLITS, DCOR_ROWS = 5, 5, 1000


def by_depmeter(X: pd.DataFrame, y: pd.Series) -> list[str]:
    return list(depmeter.select(X, y, max=COUNT, level=1).column)


def until_nothing_adds(X: pd.DataFrame, y: pd.Series) -> list[str]:
    return list(depmeter.select(X, y, max=COUNT).column)


def by_information(X: pd.DataFrame, y: pd.Series) -> list[str]:
    return list(X.columns[np.argsort(-mutual_info_regression(X, y, random_state=0))[:COUNT]])


def by_dcor(X: pd.DataFrame, y: pd.Series) -> list[str]:
    X, y = ((X - X.mean()) / X.std())[:DCOR_ROWS], y[:DCOR_ROWS]
    chosen: list[str] = []
    for _ in range(COUNT):
        rest = [name for name in X if name not in chosen]
        scores = [depmeter.score(X[[*chosen, name]], y, "dcor", permutations=0) for name in rest]
        chosen.append(rest[np.argmax([result.score for result in scores])])
    return chosen


print("| table | `select --level 1` | `select` | mutual information | greedy dCor |")
print("|---|---|---|---|---|")
for path, target in (argument.rsplit("=", 1) for argument in sys.argv[1:]):
    table = pd.read_csv(path, na_values="?").select_dtypes("number").dropna()
    errors = np.zeros(4)
    for split in range(SPLITS):
        train = table.sample(frac=0.5, random_state=split)
        test = table.drop(train.index)
        for index, method in enumerate([by_depmeter, until_nothing_adds, by_information, by_dcor]):
            chosen = method(train.drop(columns=target), train[target])
            model = HistGradientBoostingRegressor(min_samples_leaf=5, random_state=0)
            predicted = model.fit(train[chosen], train[target]).predict(test[chosen])
            errors[index] += np.mean((predicted - test[target]) ** 2) / test[target].var() / SPLITS
    print("|", Path(path).stem, "|", " | ".join(f"{error:.3f}" for error in errors), "|")
