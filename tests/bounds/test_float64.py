"""`quantity.float64` from end to end: the scalar path and stored cases are the references."""

import json
import math
import re
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reference import evaluate, mp

import exact
from exact import DomainError, InputError, formula, hoeffding_tail, penalty, sample_size
from exact.bounds import arrays
from exact.numbers.arrays.operands import InputArray
from exact.numbers.arrays.passes import Passes
from exact.numbers.arrays.tape import BLOCK

MODES = ["nearest", "up", "down"]
COUNT = 5 * arrays.FEW
"""Enough elements for both passes to run."""

HARD = [*map(json.loads, Path(__file__).with_name("hard_float64.jsonl").read_text().splitlines())]
RANDOM = np.random.default_rng(0)
N, SIZE = RANDOM.integers(1, 10**6, (2, COUNT))
UNIT, OTHER = RANDOM.uniform(1e-3, 1, (2, COUNT))
STEPS = np.arange(1, COUNT + 1)


def one_by_one(quantity, mode, inputs):
    columns = np.broadcast_arrays(*(np.array(x, object) for x in inputs.values()))
    rows = zip(*(column.ravel() for column in columns), strict=True)
    values = [quantity(**dict(zip(inputs, row, strict=True))).float64(mode) for row in rows]
    return np.reshape(values, columns[0].shape)


def assert_agrees(quantity, mode="nearest", **inputs):
    found, expected = quantity.float64(**inputs, round=mode), one_by_one(quantity, mode, inputs)
    assert (found.dtype, found.shape) == (np.float64, expected.shape)
    assert [*map(float.hex, found.flat)] == [*map(float.hex, expected.flat)]


@pytest.fixture
def scalar_calls(monkeypatch):
    calls, call = [], exact.Quantity.at
    monkeypatch.setattr(exact.Quantity, "at", lambda *args: calls.append(1) or call(*args))
    return calls


@pytest.mark.parametrize("case", HARD, ids=range(len(HARD)))
def test_a_hard_case_is_right_and_computed_once(case, scalar_calls):
    quantity = getattr(exact, case["quantity"])
    inputs = {k: float.fromhex(x) if "0x" in x else int(x) for k, x in case["inputs"].items()}
    columns = {name: np.full(COUNT, x) for name, x in inputs.items()}
    assert (quantity.float64(**columns) == float.fromhex(case["float64"])).all()
    assert len(scalar_calls) <= 1
    folded = inputs | {"size": columns["size"]}
    assert (quantity.float64(**folded) == float.fromhex(case["float64"])).all()


ORDINARY = [
    (penalty, {"n": N, "alpha": UNIT, "size": SIZE, "weight": OTHER}),
    (penalty, {"n": N << 20, "alpha": "0.05", "size": SIZE << 30, "loss_range": Fraction(7, 3)}),
    (penalty, {"n": 100, "alpha": UNIT, "weight": "6/pi^2", "sides": STEPS % 2 + 1.0}),
    (hoeffding_tail, {"n": N, "t": UNIT / 100}),
    (sample_size, {"t": UNIT, "alpha": OTHER, "size": SIZE}),
    (exact.oracle_bound, {"true_risk": UNIT, "n": N, "alpha": OTHER, "loss_range": 1 + OTHER}),
    (formula("sqrt(2*log(t)/n)"), {"t": SIZE + 1, "n": N}),
    (formula("x*log(x/y) + (1-x)*log((1-x)/(1-y))"), {"x": UNIT, "y": OTHER}),
    (formula("penalty(n, x) - x^y"), {"n": N, "x": UNIT, "y": OTHER}),
    (exact.binary_kl, {"p": UNIT, "q": OTHER}),
    (exact.kl_upper, {"risk": UNIT / 2, "level": OTHER}),
    (exact.kl_lower, {"risk": UNIT, "level": "log(20)/100"}),
    (exact.empirical_bernstein, {"risk": UNIT, "variance": OTHER / 4, "n": N, "alpha": 0.05}),
    (formula("kl_upper(k/n, log(1/x)/n)"), {"k": STEPS, "n": 100, "x": UNIT}),
    (exact.normal_cdf, {"x": 40 * UNIT - 34}),
    (formula("x + normal_quantile(1 - y/2)/sqrt(n)"), {"x": UNIT, "y": OTHER, "n": N}),
    (formula("binomial_cdf(k - 1, 2*k + 3, x)"), {"k": STEPS + 1, "x": UNIT / 3 + 0.4}),
    (formula("(m*n - 1)/(3*(m - n))"), {"m": N, "n": SIZE}),
    (formula("(m*n + 1 - n*m*m)/7"), {"m": N << 7, "n": SIZE << 7}),
]
SPECIAL = [
    (hoeffding_tail, {"n": N, "t": 0.0 * UNIT}),
    (hoeffding_tail, {"n": N, "t": 0}),
    (hoeffding_tail, {"n": N, "t": UNIT}),
    (hoeffding_tail, {"n": N << 40, "t": UNIT}),
    (hoeffding_tail, {"n": 350 + STEPS // 2, "t": 1 + UNIT / 1000}),
    (penalty, {"n": N, "alpha": 0.05, "size": SIZE, "weight": "2^-5000"}),
    (penalty, {"n": N, "alpha": UNIT * 1e-310, "weight": OTHER * 1e-300, "loss_range": 1e-308}),
    (penalty, {"n": 1, "alpha": UNIT, "loss_range": 1.7e308}),
    (penalty, {"n": 2**63 - 1 - N, "alpha": 0.1, "size": 2**64 - 1 - SIZE.astype(np.uint64)}),
    (penalty, {"n": N, "alpha": [f"1/{k + 1}" for k in STEPS], "size": [3**200] * COUNT}),
    (penalty, {"n": N, "alpha": 1 - STEPS * 2.0**-33, "sides": 1}),
    (penalty, {"n": N * 1e200, "alpha": 0.1}),
    (sample_size, {"t": UNIT * 1e-40, "alpha": OTHER}),
    (exact.oracle_bound, {"true_risk": STEPS % 2, "n": N, "alpha": 0.1, "eta": 0 * UNIT}),
    (formula("(x + y)/2"), {"x": UNIT, "y": OTHER}),
    (formula("3*x - x*3"), {"x": UNIT}),
    (formula("-x*y"), {"x": UNIT * 1e-160, "y": OTHER * 10.0 ** -(140 + STEPS // 2)}),
    (formula("sqrt(n^2)/4 + floor(n/3)"), {"n": N}),
    (formula("ceil(log2(n)) + log(n/n)"), {"n": 2**STEPS}),
    (formula("max(0, x - y) + min(x, 1/2)"), {"x": UNIT, "y": OTHER}),
    (formula("x^k"), {"x": -2.0, "k": STEPS * 37 - 1100}),
    (formula("x^k"), {"x": STEPS - 30, "k": 3}),
    (formula("x^y"), {"x": 0 * UNIT, "y": OTHER}),
    (formula("x"), {"x": 2**53 + STEPS}),
    (formula("x"), {"x": np.where(STEPS % 2, UNIT, -0.0)}),
    (exact.binary_kl, {"p": STEPS % 2, "q": UNIT}),
    (exact.binary_kl, {"p": STEPS % 3 / 2, "q": STEPS % 3 / 2}),
    (exact.binary_kl, {"p": UNIT, "q": UNIT * (1 + 1e-4)}),
    (exact.kl_upper, {"risk": STEPS % 3 / 2, "level": UNIT * (STEPS % 5)}),
    (exact.kl_lower, {"risk": STEPS % 3 / 2, "level": UNIT * (STEPS % 5)}),
    (exact.kl_upper, {"risk": UNIT * 1e-6, "level": OTHER * 1e-7}),
    (exact.kl_upper, {"risk": UNIT / 2, "level": 20 + STEPS}),
    (exact.kl_lower, {"risk": UNIT, "level": 20 * STEPS}),
    (exact.binomial_cdf, {"k": STEPS // 2, "n": 30, "p": UNIT / 2 + 0.25}),
    (exact.binomial_cdf, {"k": STEPS % 7, "n": 6, "p": STEPS % 2}),
    (exact.binomial_cdf, {"k": STEPS % 30, "n": N, "p": "0.01"}),
    (exact.binomial_upper, {"k": STEPS % 31, "n": 30, "alpha": UNIT}),
    (exact.binomial_lower, {"k": STEPS % 31, "n": 30, "alpha": UNIT}),
    (exact.binomial_upper, {"k": STEPS % 30, "n": N * 100, "alpha": "1e-12"}),
    (exact.hoeffding_bentkus, {"risk": UNIT, "n": STEPS, "p": 0.3}),
    (exact.normal_cdf, {"x": -30 - 30 * UNIT}),
    (exact.normal_cdf, {"x": [f"{x:.7f}" for x in UNIT]}),
    (exact.normal_quantile, {"p": 10 ** (-320 * UNIT)}),
]


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(("quantity", "inputs"), ORDINARY + SPECIAL)
def test_the_passes_settle_common_cases(quantity, inputs, mode, scalar_calls, monkeypatch):
    monkeypatch.setattr(arrays, "FEW", 0)
    quantity.float64(**inputs, round=mode)
    # The quick binomial sums have about 62 bits, and what few they leave are not worth a pass.
    assert len(scalar_calls) <= 2 * quantity.name.startswith("binomial")
    assert_agrees(quantity, mode, **inputs)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(("quantity", "inputs"), ORDINARY)
def test_the_quick_pass_settles_ordinary_cases(quantity, inputs, mode, scalar_calls, monkeypatch):
    monkeypatch.delattr(Passes, "careful")
    quantity.float64(**inputs, round=mode)
    assert len(scalar_calls) <= COUNT // 10


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    "text",
    [
        "hoeffding_bentkus(x, 20, y)",
        "hoeffding_bentkus(x, 20, 3/10) + 0*y",
        "1/3 + binary_kl(min(x, y), x)",
        "(y + floor(2*y))*floor(x) - floor(y) + x/3",
    ],
)
def test_a_formula_with_parts_that_are_exactly_zero_against_mpmath(text, mode):
    x, y = np.random.default_rng(1).uniform(0.02, 0.98, (2, 3 * COUNT))
    x[:6], y[:6] = [1, 1, 0.5, 0.5, 0.25, 0.75], [1, 0.5, 1, 0.5, 0.25, 0.75]
    if text.startswith("1/3"):
        x[:3], y[:3] = 0.125, 0.125
    quantity = formula(text)
    for i, found in enumerate(quantity.float64(x=x, y=y, round=mode).tolist()):
        point = {quantity.parameters["x"]: x[i].item(), quantity.parameters["y"]: y[i].item()}
        truth = evaluate(quantity.definition.body, point)
        below, above = (math.nextafter(found, way * math.inf) for way in (-1, 1))
        assert {
            "nearest": found == float(truth),
            "up": below < truth <= found,
            "down": found <= truth < above,
        }[mode]


def test_the_quick_pass_settles_most_of_a_formula_with_parts_that_are_zero(
    scalar_calls, monkeypatch
):
    monkeypatch.setattr(Passes, "careful", lambda _, columns: np.full(len(columns[0].hi), np.nan))
    exact.hoeffding_bentkus.float64(risk=UNIT / 2, n=20, p=0.1 + OTHER / 2)
    assert len(scalar_calls) <= COUNT // 2


def test_a_branch_vouches_for_nothing_outside_the_domain():
    x = np.append(UNIT, 0.75)
    with pytest.raises(exact.DomainError, match="index 60"):
        formula("floor(x)*log(y) + x/3").float64(x=x, y=np.append(OTHER, -1))


def test_the_scalar_path_is_counted(scalar_calls):
    penalty.float64(n=[1, 2, 2], alpha=0.5)
    assert len(scalar_calls) == 2


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("scale", [1e-70, 1, -1, 1e70])
@pytest.mark.parametrize(
    "text", ["exp(x)", "2*exp(x)", "y*exp(x)", "exp(x*0.99)/y*1e100", "1e-250/exp(x)", "exp(x) + y"]
)
def test_underflow_against_mpmath(text, scale, mode):
    x = -np.concatenate([np.linspace(500, 1400, 300), np.linspace(742, 749, 100)])
    y, quantity = scale * np.resize(UNIT, len(x)), formula(text)
    inputs = {name: column for name, column in (("x", x), ("y", y)) if name in quantity.parameters}
    for i, found in enumerate(quantity.float64(**inputs, round=mode).tolist()):
        point = {quantity.parameters[name]: column[i].item() for name, column in inputs.items()}
        with mp.workprec(3000):
            truth = evaluate(quantity.definition.body, point)
            below, above = (mp.mpf(math.nextafter(found, way * math.inf)) for way in (-1, 1))
            assert math.copysign(1, found) == mp.sign(truth)
            if mode == "nearest" and math.isfinite(found):
                assert (below + found) / 2 < truth < (above + found) / 2
            elif mode != "nearest":
                assert below < truth <= found if mode == "up" else found <= truth < above


def test_the_quick_pass_settles_tails_that_vanish(monkeypatch, scalar_calls):
    monkeypatch.delattr(Passes, "careful")
    assert not hoeffding_tail.float64(n=N + 2000, t=1 - UNIT / 2).any()
    assert not scalar_calls
    with pytest.raises(DomainError, match="t >= 0"):
        hoeffding_tail.float64(n=N + 2000, t=np.where(STEPS == 7, -1, 1 - UNIT / 2))


texts = st.recursive(
    st.sampled_from(["x", "y", "k", "x", "y", "k", "0", "1", "2", "0.1", "(-3)", "pi", "1e-200"]),
    lambda inner: (
        st.builds("({} {} {})".format, inner, st.sampled_from("+-*/"), inner)
        | st.builds("({})^{}".format, inner, st.sampled_from(["2", "-3", "0", "0.5", "0.3", "k"]))
        | st.builds("{}({}, {})".format, st.sampled_from(["min", "max"]), inner, inner)
        | st.builds("exp(max(-800, min({}, 800)))".format, inner)
        | st.builds(
            "{}({})".format,
            st.sampled_from(["-", "sqrt", "log", "log2", "abs", "ceil", "floor"]),
            inner,
        )
    ),
    max_leaves=6,
)


def doubles(random, count):
    spread = random.uniform(-1, 2, count)
    kinds = [spread, spread * 50, np.ldexp(spread, random.integers(-1074, 1023, count))]
    kinds += [random.integers(-2, 9, count) / 2, 1 + random.integers(-3, 3, count) * 2.0**-52]
    return np.choose(random.integers(0, len(kinds), count), kinds)


@settings(max_examples=settings().max_examples * 2)
@given(text=texts, seed=st.integers(0, 2**32), mode=st.sampled_from(MODES), fold=st.booleans())
def test_a_random_formula_agrees_with_the_scalar_path(text, seed, mode, fold):
    random = np.random.default_rng(seed)
    quantity = formula(text if re.search(r"\bx", text) else f"x*({text})")
    inputs = {"x": doubles(random, 16), "y": doubles(random, 16), "k": random.integers(-3, 6, 16)}
    inputs["y"][:] = inputs["y"][0] if fold else inputs["y"]
    inputs = {name: inputs[name] for name in quantity.parameters}
    expected, refused = {}, []
    for i in range(16):
        try:
            expected[i] = quantity(**{name: x[i] for name, x in inputs.items()}).float64(mode).hex()
        except DomainError:
            refused.append(i)
        except exact.ExactError:
            pass

    def at(places):
        chosen = {name: x[0] if fold and name == "y" else x[places] for name, x in inputs.items()}
        return quantity.float64(**chosen, round=mode)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(arrays, "FEW", 0)
        if expected:
            assert [*map(float.hex, at([*expected] * 2))] == [*expected.values()] * 2
        for i in refused[:3]:
            with pytest.raises(DomainError, match=rf"\(at index {len(expected)}\)"):
                at([*expected, i, i])


def test_blocks_join_up_and_a_few_large_integers_are_not_taken_for_small_ones():
    n = np.resize(N, 2 * BLOCK + 5)
    n[[1, BLOCK - 1, BLOCK, -2]] = 2**26 + 1, 2**40 + 1, 2**53 + 1, 2**63 - 1
    distinct, places = np.unique(n, return_inverse=True)
    expected = one_by_one(penalty, "nearest", {"n": distinct, "alpha": 0.1, "size": distinct})
    assert (penalty.float64(n, 0.1, n) == expected[places]).all()


@pytest.mark.parametrize("text", ["x + k/7", "log(2/abs(x))*(k - 2)", "x*x*x*x*x/(2*k - 1)"])
def test_elements_unlike_the_sample_are_not_taken_for_like_ones(text):
    x, k = np.resize(UNIT, 50_000), np.resize(N + 2, 50_000)
    odd = np.arange(1, 9)
    x[odd], k[odd] = [-0.3, -3, 1.9, 5, 1e-70, 1e60, 0.5, 0.5], [2, 21, -5, 1, 7, 7, 0, 2**53 + 1]
    assert InputArray(x).extent() == (False, 2.0**-64, 1)
    assert InputArray(k).extent() == (True, 2, 2**26)
    expected = one_by_one(formula(text), "nearest", {"x": x[:COUNT], "k": k[:COUNT]})
    assert (formula(text).float64(x=x, k=k)[:COUNT] == expected).all()


@pytest.mark.parametrize("period", [2, 7, 100, 101])
def test_the_sample_sees_each_column_of_a_grid(period):
    for column in range(period):
        grid = np.ones((1_000, period))
        grid[:, column] = -1
        assert InputArray(grid.ravel()).extent().low < 0


@pytest.mark.parametrize("other", ["0.25", "1", "12.5", "1/3", 0.1, "-0.25", "-12.5", "-0.0"])
def test_a_column_of_decimals_is_read_exactly(other):
    texts = [f"{x:.{1 + j % 19}f}" for j, x in enumerate(UNIT * 0.9)] + ["0." + "9" * 19, other]
    expected = [float(3 * Fraction(x) - 1) for x in texts]
    signed = formula("x").float64([other, *texts]).tolist()
    assert [*map(float.hex, signed)] == [float(Fraction(x)).hex() for x in (other, *texts)]
    assert formula("3*x - 1").float64(texts * 2).tolist() == expected * 2
    with pytest.raises(InputError, match=f"index {len(texts)}"):
        formula("3*x - 1").float64([*texts, "0.1,0.2"])


@pytest.mark.parametrize("dtype", [*"bBhHiIlLefdgOUT", ">i4", ">f8"])
def test_every_real_dtype_is_read(dtype):
    found = penalty.float64(n=STEPS.astype(dtype), alpha=0.1, size=(STEPS * 2).astype(dtype))
    expected = one_by_one(penalty, "nearest", {"n": STEPS, "alpha": 0.1, "size": STEPS * 2})
    assert (found == expected).all()


@pytest.mark.parametrize("copies", [1, COUNT])
@pytest.mark.parametrize(
    "big",
    [2**53 + 1, np.int64(2**53 + 1), str(2**53 + 1), Decimal(2**53 + 1), np.array(2**53 + 1)],
)
def test_a_list_is_not_rounded(big, copies):
    found = formula("x - 2^53").float64([big, 2.0**53] * copies)
    assert found.tolist() == [1, 0] * copies


def test_wide_floats_and_values_are_exact():
    tiny = np.finfo(np.longdouble).eps
    assert (formula("x - 1").float64(np.full(COUNT, 1 + tiny)) == float(tiny)).all()
    t = penalty(n=100, alpha="1/16")
    assert hoeffding_tail.float64([100, 200] * COUNT, t).tolist() == [1 / 16, 1 / 512] * COUNT
    assert hoeffding_tail.float64(100, [t, 0] * COUNT, round="up").tolist() == [1 / 16, 2] * COUNT


@pytest.mark.parametrize(
    ("n", "alpha"),
    [
        (N[:, None], UNIT[:3]),
        (N.reshape(6, -1).T, UNIT[::-10]),
        (range(1, 4), (("0.1",), (0.2,))),
        ([[5]], UNIT),
        (np.array(5), 0.1),
        (5, "0.1"),
        ([], 0.1),
        (np.empty((0, 3), int), UNIT[:3]),
    ],
)
def test_inputs_broadcast(n, alpha):
    assert_agrees(penalty, n=n, alpha=alpha)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"n": np.ma.masked_equal(N, N[0])}, "n: .*masked"),
        ({"n": [np.ma.masked_equal(N, N[0])]}, "n: .*masked"),
        ({"n": [1, np.ma.masked]}, "n: .*masked"),
        ({"n": N > 0}, "n: .*bool"),
        ({"n": [1, True]}, r"n: .*True \(at index 1\)"),
        ({"n": True}, "n: .*True"),
        ({"n": N + 0j}, "n: .*complex"),
        ({"n": N.astype("m8[ns]")}, "n: .*timedelta"),
        ({"n": [[1, 2], [3]]}, "n: .*equal length"),
        ({"n": [np.ones((2, 2)), np.ones((2, 3))]}, "n: .*equal length"),
        ({"n": [1, None]}, r"n: .*None \(at index 1\)"),
        ({"n": {1, 2}}, "n: needed a finite real number"),
        ({"n": [], "alpha": "x"}, "alpha: needed a number"),
        ({"alpha": np.where(STEPS == 8, math.nan, UNIT)}, r"alpha: .*nan \(at index 7\)"),
        ({"loss_range": np.where(STEPS > 8, math.inf, 1)}, r"loss_range: .*inf \(at index 8\)"),
        ({"alpha": UNIT[:3]}, rf"n \({COUNT},\), alpha \(3,\)"),
        ({"wieght": 1}, "did you mean weight"),
        ({"round": "zero"}, "round is one of"),
    ],
)
def test_bad_input_is_refused(changes, message):
    with pytest.raises(InputError, match=message):
        penalty.float64(**{"n": N, "alpha": 0.1} | changes)


@pytest.mark.parametrize("good", [COUNT, 1])
@pytest.mark.parametrize(
    ("name", "inside", "outside", "rule"),
    [
        ("n", 1, 0, "n >= 1"),
        ("n", 2.0, 2.5, "a whole number for n"),
        ("alpha", 1 - 2**-53, 1.0, "alpha < 1"),
        ("alpha", 5e-324, 0.0, "0 < alpha"),
        ("weight", 1.0, 1 + 2**-52, "weight <= 1"),
        ("weight", "1", "1.5", "weight <= 1"),
        ("eta", 0.0, -5e-324, "eta >= 0"),
        ("true_risk", 0.3, 0.30000000000000004, "true_risk <= loss_range"),
    ],
)
def test_a_domain_error_names_the_first_element_at_fault(name, inside, outside, rule, good):
    inputs = {"true_risk": 0.1, "n": 5, "alpha": 0.1, "loss_range": "0.3"}
    inputs[name] = [[inside] * good + [outside] * COUNT]
    with pytest.raises(DomainError) as caught:
        exact.oracle_bound.float64(**inputs)
    assert f"needs {rule}, but {name} = {outside}" in str(caught.value)
    assert str(caught.value).endswith(f"(at index (0, {good}))")


@pytest.mark.parametrize(
    ("text", "domain"),
    [
        ("0*log(x)", ""),
        ("x/x", ""),
        ("(1/x)^0", ""),
        ("x + 1", "x != 0"),
        ("x + 1", "x^2 > 0"),
        ("x + 1", "2*x > x"),
        ("penalty(x, 0.1)", ""),
    ],
)
def test_no_rule_is_simplified_away(text, domain):
    with pytest.raises(DomainError, match=rf"\(at index {COUNT}\)"):
        formula(text, domain).float64([*STEPS, *[0] * COUNT])


def test_a_scalar_outside_the_domain_is_refused():
    with pytest.raises(DomainError, match="alpha < 1, but alpha = 2"):
        penalty.float64(N, 2)
    with pytest.raises(DomainError, match="needs x > 0"):
        formula("y + log(x)").float64(y=N, x=0)
    with pytest.raises(DomainError, match="needs x < 0"):
        formula("1/x", "x >= 0, x < 0").float64(UNIT)


def test_a_parameter_may_be_called_round():
    assert formula("2*round").float64(round=[1, 2]).tolist() == [2, 4]


def test_the_callers_arrays_and_error_state_are_left_alone():
    x = np.concatenate([UNIT, UNIT * 1e300, UNIT * 1e-300])
    x.flags.writeable = False
    with np.errstate(all="raise"):
        assert not np.shares_memory(formula("x").float64(x), x)
        assert_agrees(formula("x*x"), x=x)
        assert set(np.geterr().values()) == {"raise"}


def test_threads_do_not_disturb_each_other():
    columns = [np.resize(np.roll(UNIT, k), BLOCK + 1) for k in range(8)]
    expected = one_by_one(hoeffding_tail, "nearest", {"n": 500, "t": UNIT})
    with ThreadPoolExecutor(4) as pool:
        for k, found in enumerate(pool.map(lambda t: hoeffding_tail.float64(500, t), columns)):
            assert (found == np.resize(np.roll(expected, k), BLOCK + 1)).all()


@pytest.mark.parametrize("mode", ["nearest", "up", "down"])
def test_decimals_as_text_are_read_exactly(mode):
    texts = ["0.0", "0.5", "1/3", "1.250", "9999999999.999999999", "0." + "9" * 19, "0." + "9" * 20]
    texts += [repr(x) for x in np.random.default_rng(0).lognormal(0, 8, 200).tolist()]
    for text, found in zip(texts, exact.formula("x").float64(x=texts, round=mode), strict=True):
        x, near = Fraction(text), float(Fraction(text))
        up = math.nextafter(near, math.inf) if near < x else near
        down = math.nextafter(near, 0) if near > x else near
        assert found == {"nearest": near, "up": up, "down": down}[mode]
    with pytest.raises(exact.InputError, match="may mean"):
        exact.penalty.float64(n=["10.000"] * 100, alpha="0.05")
