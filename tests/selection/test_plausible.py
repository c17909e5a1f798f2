"""The plausible set holds the best candidate, by exact enumeration of every small table."""

import math
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import combinations_with_replacement

import numpy as np
import pytest
from scipy.stats import binomtest

from exact import LimitError, select_losses

ALPHA = Fraction(2, 5)
BINARY = ((1, 0), (0, 1), (0, 0))
MIXED = ((1, 0), (0, 1), (0, 0.75))
SKEWED = ((0.25, 0), (0, 1), (0.5, 0.5))
THREE = ((1, 0, 1), (1, 1, 0), (0, 1, 1))


@cache
def counts_that_exclude_the_first(outcomes, n, bound="hoeffding", anytime=False):
    found = []
    for rows in combinations_with_replacement(range(len(outcomes)), n):
        table = np.array(outcomes, float)[list(rows)]
        choice = select_losses(table, ALPHA, bound=bound, plausible=True, anytime=anytime)
        if 0 not in choice.plausible:
            found.append(tuple(Counter(rows)[k] for k in range(len(outcomes))))
    return found


def chance(counts, law):
    ways = math.factorial(sum(counts)) // math.prod(map(math.factorial, counts))
    return ways * math.prod(p**k for p, k in zip(law, counts, strict=True))


def laws_where_the_first_is_best(outcomes, steps=35):
    for i in range(steps + 1):
        for j in range(steps + 1 - i):
            law = [Fraction(k, steps) for k in (i, j, steps - i - j)]
            risks = np.array(law) @ np.vectorize(Fraction, otypes=[object])(outcomes)
            if risks[0] == min(risks):
                yield law


@pytest.mark.parametrize(
    ("outcomes", "n", "bound"),
    [
        (BINARY, 12, "binomial"),
        (THREE, 12, "binomial"),
        (MIXED, 12, "hoeffding"),
        (SKEWED, 20, "hoeffding"),
    ],
)
def test_the_best_is_excluded_with_a_chance_of_at_most_alpha(outcomes, n, bound):
    excluding = counts_that_exclude_the_first(outcomes, n, bound)
    laws = laws_where_the_first_is_best(outcomes)
    assert 0 < max(sum(chance(counts, law) for counts in excluding) for law in laws) <= ALPHA


def test_the_best_is_never_excluded_along_a_stream():
    alive, missed = {(0, 0): Fraction(1)}, 0
    for n in range(1, 17):
        alive = {
            (k, n - k): (alive.get((k - 1, n - k), 0) + alive.get((k, n - k - 1), 0)) / Fraction(2)
            for k in range(n + 1)
        }
        missed += sum(
            map(alive.pop, counts_that_exclude_the_first(BINARY[:2], n, "binomial", True))
        )
    assert 0 < missed <= ALPHA


@pytest.mark.parametrize(("bound", "share"), [("binomial", 1), ("hoeffding", 0.5)])
def test_it_excludes_what_bonferroni_sign_tests_do(bound, share):
    random = np.random.default_rng(0)
    hardness = random.random((2500, 1)) + random.normal(0, 0.1, (2500, 12))
    losses = hardness < np.linspace(0.2, 0.26, 12)

    def beaten(j, i):
        worse, better = (losses[:, j] > losses[:, i]).sum(), (losses[:, j] < losses[:, i]).sum()
        test = binomtest(worse, worse + better, alternative="greater")
        return test.pvalue <= share * 0.05 / 11

    expected = [j for j in range(12) if not any(beaten(j, i) for i in range(12) if i != j)]
    assert 1 < len(expected) < 12
    assert select_losses(losses, "0.05", bound=bound, plausible=True).plausible == expected
    scores = select_losses(7 * ~losses, "0.05", bound=bound, plausible=True, **SCORES)
    assert scores.plausible == expected


SCORES = {"loss_range": 7, "higher_is_better": True}


@pytest.mark.parametrize("top", [1, 2.0**-1000, 2.0**1000])
def test_a_small_steady_difference_is_found_where_the_bounds_overlap(top):
    shared = np.random.default_rng(0).random(3000) * 0.9
    losses = {"a": shared * top, "b": shared[::-1] * top, "c": (shared + 0.005) * top}
    assert select_losses(losses, "0.05", plausible=True, loss_range=top).plausible == ["a", "b"]
    losses["id"] = np.arange(3000)
    options = {"plausible": True, "loss_range": top, "columns": {"id": "id"}}
    assert select_losses(losses, "0.05", **options).plausible == ["a", "b"]


def test_one_candidate_and_too_many():
    assert select_losses([0, 1], "0.05", plausible=True).plausible == [0]
    with pytest.raises(LimitError, match="2,000 candidates"):
        select_losses(np.zeros((1, 2001)), "0.05", plausible=True)
