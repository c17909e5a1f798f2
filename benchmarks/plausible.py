"""How many of 60 trees each method shows not to be the best, on 2,000 held-out examples.

usage: python benchmarks/plausible.py
"""

from itertools import product

import numpy as np
from scipy.stats import binom
from sklearn.datasets import make_classification
from sklearn.tree import DecisionTreeClassifier

import exact

ALPHA, HELD_OUT = 0.05, 2000


def tree_losses():
    x, y = make_classification(2 * HELD_OUT, 20, n_informative=8, flip_y=0.1, random_state=0)
    columns = []
    for depth, leaf in product(range(1, 13), (1, 5, 10, 20, 50)):
        tree = DecisionTreeClassifier(max_depth=depth, min_samples_leaf=leaf, random_state=0)
        tree.fit(x[:HELD_OUT], y[:HELD_OUT])
        columns.append(tree.predict(x[HELD_OUT:]) != y[HELD_OUT:])
    return np.column_stack(columns).astype(int)


def excluded(losses):
    count = losses.shape[1]
    worse = losses.T @ (1 - losses)
    least_p = binom.sf(worse - 1, worse + worse.T, 0.5).min(axis=1)
    gaps = losses.mean(axis=0) - losses.mean(axis=0).min()

    def by_exact(table, **options):
        return count - len(exact.select_losses(table, ALPHA, plausible=True, **options).plausible)

    return {
        "Hoeffding intervals": sum(gaps > 2 * float(exact.penalty(HELD_OUT, ALPHA, count))),
        "Sign tests, Bonferroni over all pairs": sum(least_p <= ALPHA / (count * (count - 1))),
        "Sign tests, Bonferroni over each one's rivals": sum(least_p <= ALPHA / (count - 1)),
        "`--plausible --bound binomial`": by_exact(losses, bound="binomial"),
        "`--plausible`": by_exact(losses),
        "`--plausible --anytime`": by_exact(losses, anytime=True),
        "`--plausible`, with losses of 0.999 so that it bets": by_exact(0.999 * losses),
    }


if __name__ == "__main__":
    print("| Method | Trees excluded, of 60 |\n| --- | --- |")
    for method, count in excluded(tree_losses()).items():
        print(f"| {method} | {count} |")
