"""The KL and binomial functions on arrays, with mpmath as the reference."""

import math
from functools import partial

import numpy as np
import pytest
import reference
from flint import arb, ctx
from reference import mp

import exact
from exact.numbers import second_opinion_special
from exact.numbers.arrays import (
    binomial_arrays,
    binomial_sums,
    careful,
    constants,
    divergence_arrays,
    gaussian_arrays,
)

CAREFUL = divergence_arrays.CAREFUL | binomial_arrays.CAREFUL
COUNT = 80
rough = mp.clone()
rough.dps = 50


def sample(name, kind, random):
    def scaled(low, high):
        return 10 ** random.uniform(low, high, COUNT)

    x, y = {
        "ordinary": (scaled(-1, 0), scaled(-3, 0)),
        "small": (scaled(-12, -3), scaled(-12, -3)),
        "near one": (1 - scaled(-12, -1), 1 - scaled(-12, -1)),
        "extreme": (scaled(-200, 0), scaled(-200, 0)),
    }[kind]
    if not name.startswith("binomial"):
        return x, y
    n = (scaled(0, 3) if kind != "small" else scaled(3, 11)).astype(np.int64)
    k = random.integers(0, np.minimum(n, 40 if kind == "small" else n) + 1)
    if name == "binomial_cdf" and kind in ("ordinary", "small"):
        x = np.minimum((k + 1) / n * scaled(-0.3, 0.3), x**0.01)
    return k, n, x


def assert_holds(ball, place, truth):
    hi, lo, radius, exponent = (part[place].item() for part in ball)
    error = abs(mp.ldexp(mp.mpf(hi) + lo, exponent) - truth)
    assert error <= mp.ldexp(radius, exponent) + abs(truth) * 1e-45


@pytest.mark.parametrize("blur", [0, 2.0**-70])
@pytest.mark.parametrize("kind", ["ordinary", "small", "near one", "extreme"])
@pytest.mark.parametrize("name", CAREFUL)
def test_a_careful_ball_holds_its_value(name, kind, blur):
    random = np.random.default_rng(int(blur > 0))
    columns = sample(name, kind, random)
    blurs = [blur if column.dtype.kind == "f" else 0 for column in columns]
    with np.errstate(all="ignore"):
        operands = [
            careful.ball((x * 1.0, 0.0 * x), x * r) for x, r in zip(columns, blurs, strict=True)
        ]
        found = CAREFUL[name](*operands)
    known = np.flatnonzero(found.radius >= 0)
    for place in known:
        ends = [1 + rough.mpf(r) * int(random.choice([-1, 1])) for r in blurs]
        point = [x[place].item() * end for x, end in zip(columns, ends, strict=True)]
        assert_holds(found, place, getattr(second_opinion_special, name)(rough, *point))
    assert kind in ("near one", "extreme") or len(known) > COUNT // 2


@pytest.mark.parametrize("blur", [0, 2.0**-70])
@pytest.mark.parametrize("name", gaussian_arrays.CAREFUL)
def test_a_careful_normal_ball_holds_its_value(name, blur):
    random = np.random.default_rng(0)
    if name == "normal_cdf":
        edges = np.ldexp(random.integers(256, 490, COUNT) / 256, random.integers(0, 6, COUNT)) - 1
        x = np.array([0, 1e-300, -62, *(edges * random.choice([-1, -1, 1], COUNT))])
    else:
        small = 2.0 ** -random.uniform(1, 50, COUNT // 4)
        x = np.concatenate([small, 1 - small, small**20, 0.5 + small / 4])
    with np.errstate(all="ignore"):
        found = gaussian_arrays.CAREFUL[name](careful.ball((x, 0 * x), np.abs(x) * blur))
    known = np.flatnonzero(found.radius >= 0)
    for place in known:
        point = x[place].item() * (1 + rough.mpf(blur) * int(random.choice([-1, 1])))
        assert_holds(found, place, getattr(second_opinion_special, name)(rough, point))
    assert len(known) > 0.9 * len(x)


def test_a_log_factorial_holds_its_value_on_both_sides_of_the_table():
    counts = np.array([0, 1, 2, 100, *range(2046, 2056), 3000, 10**6, 10**12, 2**49 - 1], float)
    with np.errstate(all="ignore"):
        found = binomial_arrays._log_factorial(counts)
    for place, count in enumerate(counts):
        assert_holds(found, place, mp.loggamma(int(count) + 1))
    assert (found.radius < 2.0**-95).all()


@pytest.mark.parametrize("name", ["kl_upper", "kl_lower", "binomial_upper", "binomial_lower"])
def test_a_bad_guess_costs_accuracy_and_never_truth(name, monkeypatch):
    random = np.random.default_rng(2)
    wrong = 1 + random.choice([-1, 1], COUNT) * 10 ** random.uniform(-14, 0.5, COUNT)
    guess = "drop" if name.startswith("kl") else "guess_log_odds"
    modules = [divergence_arrays] if name.startswith("kl") else [binomial_arrays, binomial_sums]
    right = getattr(modules[0], guess)
    for module in modules:
        monkeypatch.setattr(module, guess, lambda *args: right(*args) * wrong[: len(args[-1])])
    columns = sample(name, "ordinary", random)
    with np.errstate(all="ignore"):
        found = CAREFUL[name](*map(careful.exactly, columns))
    rounded = getattr(exact, name).float64(*columns)
    for place in range(COUNT):
        point = [rough.mpf(x[place].item()) for x in columns]
        truth = getattr(second_opinion_special, name)(rough, *point)
        assert rounded[place] == float(truth)
        if found.radius[place] >= 0:
            assert_holds(found, place, truth)


INVERTED = {
    "kl_upper": partial(reference.binary_kl, mp.mpf(0.125)),
    "kl_lower": partial(reference.binary_kl, mp.mpf(0.625)),
    "binomial_upper": partial(reference.binomial_cdf, 9, 40),
    "binomial_lower": lambda p: 1 - reference.binomial_cdf(19, 40, p),
}


@pytest.mark.parametrize("mode", ["nearest", "up", "down"])
@pytest.mark.parametrize(
    "call",
    ["kl_upper(1/8", "kl_lower(5/8", "binomial_upper(9, 40", "binomial_lower(20, 40"],
)
def test_roots_that_nearly_lie_on_a_rounding_boundary(call, mode):
    """The roots are chosen, 2^-4 to 2^-44 of a last place from it, and the inputs made to fit."""
    random, count = np.random.default_rng(3), 400
    floats, sides = random.uniform(0.26, 0.49, count), random.choice([-1, 1], count)
    offsets, ulp = sides * 2.0 ** random.uniform(-44, -4, count), 2.0**-54
    boundary = 0.5 if mode == "nearest" else 0
    roots = [x + (mp.mpf(d) + boundary) * ulp for x, d in zip(floats, offsets, strict=True)]
    levels = [*map(INVERTED[call.partition("(")[0]], roots)]
    a = [*map(float, levels)]
    b = [float(level - x) for level, x in zip(levels, a, strict=True)]
    expected = floats + ulp * ((sides > 0) - (mode == "down") * 1.0)
    assert (exact.formula(f"{call}, a + b)").float64(a=a, b=b, round=mode) == expected).all()


def test_long_sums_and_exact_tails_are_left_to_the_scalar_path():
    found = exact.binomial_cdf.float64(np.arange(61), 60, 0.5, round="down")
    for k, value in enumerate(found.tolist()):
        total = sum(math.comb(60, j) for j in range(k + 1))
        assert value * 2**60 <= total < math.nextafter(value, 2) * 2**60
    odd = 10**9 + 1 + 2 * np.arange(60)
    assert (exact.binomial_upper.float64(odd // 2, odd, 0.5) == 0.5).all()


def test_a_table_is_right_though_the_precision_is_changed_under_it():
    interruptions = [20, 53]

    def entry():
        if interruptions:
            ctx.prec = interruptions.pop()
        return arb(3).log()

    hi, lo = constants._double(entry)
    assert abs(mp.mpf(hi) + lo - mp.log(3)) < 2.0**-105
