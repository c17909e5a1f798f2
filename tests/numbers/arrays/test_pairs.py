"""Each quick operation keeps the invariants of a pair, with mpmath as the reference."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reference import evaluate, mp
from scipy.special import ndtr

from exact.numbers.arrays import binomial_pairs, careful, divergence_arrays, gaussian_arrays, pairs
from exact.numbers.arrays.tape import Tape, TapePlayer
from exact.syntax.parser import parse_term
from exact.terms.domain import unfold
from exact.terms.term import fold, variable

X, Y = variable("x"), variable("y")
COUNT = 40
OPERATIONS = pairs.OPERATIONS | divergence_arrays.QUICK | binomial_pairs.QUICK
OPERATIONS |= gaussian_arrays.QUICK

# Products, quotients and roots give operands with low parts of each shape.
OPERANDS = [("x", "y"), ("x*y", "y/x"), ("x/0.3", "y*sqrt(1/0.09)"), ("x*0.1", "y*0.1")]
FORMS = ["A + B", "A - B", "A*B", "A/B", "abs(A)^B", "min(A, B)", "max(A, B)", "-A", "abs(A)"]
FORMS += ["sqrt(A)", "log(A)", "log2(A)", "exp(A)", "floor(A)", "ceil(A)", "log(3*A/B/3)"]
FORMS += ["log(A*1e-200)", "log(A - B)", "exp(A - B)*log(A)", "sqrt(log(A)/y)", "A/y/y/y/y"]


def sample(kind, random):
    def spread(low, high):
        return random.uniform(1, 2, COUNT) * 2.0 ** random.integers(low, high, COUNT)

    def close():
        return 1 + spread(-53, -8) * random.choice([-1, 1], COUNT)

    x = spread(-4, 9)
    return {
        "ordinary": (x, spread(-3, 2)),
        "signed": (x * random.choice([-1, 1], COUNT), -spread(-3, 2)),
        "cancelling": (x, x * close() * random.choice([-1, 1], COUNT)),
        "small": (spread(-12, 0), spread(-24, 3)),
        "large": (1 - spread(-30, -1), spread(-24, -2)),
        "near one": (close(), close()),
        "wide": (spread(-250, 250), spread(-250, 250)),
        "extreme": (spread(-1074, 1023), spread(-1074, 1023)),
    }[kind]


def run(term, columns, low):
    """The pair of a term, its parts at each element, and the elements at which its bound holds."""
    tape = Tape()
    inputs = {name: pairs.column(tape, low, math.inf) for name in (X, Y)}

    def record(node, args):
        if node.op == "num":
            return pairs.constant(tape, careful.enclose([node]))
        return inputs[node] if node.op == "var" else OPERATIONS[node.op](*args)

    parts = np.empty((4, len(columns[0])))
    with np.errstate(all="ignore"):
        pair = fold(term, record)
        pairs.require_sign(pair, 0)
        for node, out in zip(pair[:4], parts, strict=True):
            if node.fixed is None:
                doubtful = TapePlayer(tape, node)(columns, out)
            else:
                out[:] = node.value
    return pair, parts, np.flatnonzero(~doubtful)


def check(form, operands, kind, seed, low):
    text = form.replace("A", f"({operands[0]})").replace("B", f"({operands[1]})")
    return check_at(text, *sample(kind, np.random.default_rng(seed)), low)


def check_at(text, x, y, low=-math.inf, copies=1):
    term = unfold(parse_term(text))
    pair, parts, vouched = run(term, [np.tile(x, copies), np.tile(y, copies)], low)
    vouched = vouched[vouched < len(x)]
    for i in vouched:
        hi, lo, near, gain = parts[:, i].tolist()
        value, truth = mp.mpf(hi) + lo, evaluate(term, {X: x[i].item(), Y: y[i].item()})
        assert abs(truth - value) <= pair.error * gain * abs(value)
        assert abs(lo) <= 2.0**-23 / (3 if pair.short else 1) * abs(value)
        assert abs(near - value) <= 3 * 2.0**-53 * abs(value)
        assert 0.999 * pair.least <= (value if pair.positive else abs(value)) <= 1.001 * pair.most
        assert not pair.short or (math.frexp(hi)[0] * 2**26).is_integer()
        assert gain > 0.999
    return len(vouched)


@pytest.mark.parametrize("form", FORMS)
@settings(max_examples=settings().max_examples // 4)
@given(
    operands=st.sampled_from(OPERANDS),
    kind=st.sampled_from(["ordinary", "signed", "cancelling", "near one", "wide", "extreme"]),
    seed=st.integers(0, 2**32),
    low=st.sampled_from([-math.inf, 0, 2]),
)
def test_an_operation_is_within_its_bound(form, operands, kind, seed, low):
    check(form, operands, kind, seed, low)


@pytest.mark.parametrize("name", divergence_arrays.QUICK)
@pytest.mark.parametrize("operands", [("x", "y"), ("x*0.9", "y/3"), ("0.3", "y"), ("x", "0.01")])
def test_a_divergence_is_within_its_bound(name, operands):
    kinds = ["small", "large", "near one", "cancelling", "signed", "wide", "extreme"]
    assert sum(check(f"{name}(A, B)", operands, kind, 0, -math.inf) for kind in kinds) > COUNT


@pytest.mark.parametrize("form", FORMS)
def test_ordinary_elements_meet_the_guards(form):
    assert check(form, OPERANDS[0], "ordinary", 0, 0) >= COUNT // 2


@pytest.mark.parametrize("form", ["x*x*x*x*x*y", "y/x/x/x/x/x", "exp(x)*exp(x)*y"])
@pytest.mark.parametrize("kind", ["ordinary", "wide"])
def test_what_overflows_or_underflows_fails_a_guard(form, kind):
    assert check(form, OPERANDS[0], kind, 1, 0) <= COUNT - (kind == "wide")


@pytest.mark.parametrize("name", binomial_pairs.QUICK)
@pytest.mark.parametrize(("n", "level"), [(3, "y"), (40, "y*0.9"), (2500, "y"), (10**5, "y/1.1")])
def test_a_binomial_function_is_within_its_bound(name, n, level):
    random, count = np.random.default_rng(n), 80
    k = random.integers(1, n, count) * 1.0
    k[:6] = np.clip([1, 2, 5, n - 5, n - 2, n - 1], 1, n - 1)
    y = random.uniform(0, 1, count) ** random.choice([0.01, 1, 1, 30], count)
    if name == "binomial_cdf":
        spread = np.sqrt(k * (n - k) / n) * random.choice([1, 1, 8], count)
        y = np.clip((k + random.normal(0, spread)) / n, 1e-9, 0.999)
        y *= {"y*0.9": 1 / 0.9, "y/1.1": 1.1}.get(level, 1)
    # A long sum is taken only in a long array.
    assert check_at(f"{name}(x, {n}, {level})", k, y, copies=16) > count // 2


@pytest.mark.parametrize("form", ["x", "x*y/y", "x/0.3*0.3"])
@pytest.mark.parametrize("name", gaussian_arrays.QUICK)
def test_a_normal_function_is_within_its_bound(name, form):
    random = np.random.default_rng(0)
    # A series is at its worst at the edge of a cell.
    edges = np.ldexp(random.integers(257, 512, COUNT) / 256, random.integers(0, 5, COUNT)) - 1
    t = np.concatenate([edges, np.nextafter(edges, 0), 2.0 ** random.uniform(-30, 5, COUNT)])
    x = t * random.choice([-1, 1], len(t))
    x = x if name == "normal_cdf" else ndtr(x[x > -15])
    assert check_at(f"{name}({form})", x, random.uniform(1, 2, len(x))) > len(x) // 2
