"""The mistakes that can be made in a formula, derived from its term."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import combinations

from flint import fmpq

from exact.base.text import brief
from exact.oracle.cases.input_ranges import InputRange
from exact.oracle.targets import Case
from exact.terms.term import ONE, Term, apply, log, number, rebuild, sqrt, substitute, subterms

_MOST_NODES = 200
"""A longer formula gets the variants of its parameters only."""

_LEFT_OUT = {"size": "size-left-out", "weight": "weight-left-out", "loss_range": "range-missing"}
_MIRRORS = {"kl_upper": "kl_lower", "binomial_upper": "binomial_lower", "min": "max"}
_MIRRORS |= {mirror: op for op, mirror in _MIRRORS.items()}


@dataclass(frozen=True)
class Variant:
    """A formula with subterms replaced, at inputs that `misread` has changed.

    `fault` is a stable name. `convention` has the parameters under which this is no mistake.
    """

    fault: str
    text: str
    changes: Mapping[Term, Term] = field(default_factory=dict)
    misread: Callable[[Case], Case] = dict
    convention: Mapping[str, str] = field(default_factory=dict)

    def of(self, term: Term) -> Term:
        """Changes are made from the leaves up, so one inside another takes effect too."""
        changed: dict[Term, Term] = {}
        for node in subterms(term):
            if node in self.changes:
                inner = {arg: changed[arg] for arg in subterms(*node.args)}
                changed[node] = substitute(self.changes[node], inner)
            else:
                changed[node] = rebuild(node, [changed[arg] for arg in node.args])
        return changed[term]


PLAIN = Variant("", "")
"""The formula as it is."""


def common(
    term: Term,
    parameters: Mapping[str, Term],
    defaults: Mapping[Term, Term],
    varied: Mapping[str, InputRange],
    theirs: Mapping[str, str],
    alone: bool = True,
) -> Iterator[Variant]:
    """The mistakes that are often made, the likelier first where two have the same effect.

    `varied` has the parameters that vary, and `theirs` the names that the target declares. A
    formula that is not `alone` is already one end of an interval.
    """
    if sides := parameters.get("sides"):
        for count, fault in ((1, "one-side-for-two"), (2, "two-sides-for-one")):
            yield Variant(
                fault,
                f"{fault.replace('-', ' ')}: it is always {('one', 'two')[count - 1]}-sided",
                {sides: number(count)},
                convention={} if "sides" in theirs else {"sides": str(count)},
            )
    for name in varied:
        if name != "sides" and (x := parameters[name]) in defaults:
            fault = _LEFT_OUT.get(name, "parameter-left-out")
            yield Variant(fault, f"{name} is left out", {x: defaults[x]})
    if "weight" in varied:
        weight = parameters["weight"]
        text = "weight is reversed: it multiplies where it should divide"
        yield Variant("weight-reversed", text, {weight: 1 / weight})
    logs = [node for node in subterms(term) if node.op == "log"]
    for base in (2, 10) if logs else ():
        changes = {node: node / log(base) for node in logs}
        yield Variant("log-base", f"the logarithm is to base {base}, not natural", changes)
    if "n" in varied and not any(node.op.startswith("binomial") for node in subterms(term)):
        n = parameters["n"]
        yield Variant("n-for-2n", "n for 2n: a factor 2 is missing from n", {n: n / 2})
        yield Variant("2n-for-n", "2n for n: there is a factor 2 too many on n", {n: 2 * n})
    if "loss_range" in varied:
        x = parameters["loss_range"]
        for other in (x**2, sqrt(x), 1 / x, 2 * x, x / 2):
            text = f"the range is misscaled: {other} for loss_range"
            yield Variant("range-misscaled", text, {x: other})
    for name in [name for name in ("alpha", "delta") if name in varied]:
        yield from _levels(term, parameters[name], theirs.get(name, name) != name, alone)
    yield from _tails(term)
    yield from _counts_in_floats(varied)
    for a, b in combinations(varied, 2):
        x, y = parameters[a], parameters[b]
        yield Variant("arguments-swapped", f"arguments swapped: {a} and {b}", {x: y, y: x})
    if "alpha" in varied:
        yield _cancellation(parameters["alpha"])


def _cancellation(x: Term) -> Variant:
    text = f"cancellation: 1 - {x} is rounded to a float, which loses a small {x}"
    return Variant("cancellation", text, {x: 1 - (1 - x)})


def _levels(term: Term, alpha: Term, renamed: bool, alone: bool) -> Iterator[Variant]:
    """A one-sided limit is often one end of an interval. `1 - alpha` needs a name of its own."""
    name = alpha.value
    leaves = [node.value for node in subterms(term) if node.op == "var"]
    one_sided = alone and "sides" not in leaves and "size" not in leaves
    yield Variant(
        "alpha-complement",
        f"1 - {name} for {name}: it takes a confidence level",
        {alpha: 1 - alpha},
        convention={name: f"1-{name}"} if renamed else {},
    )
    yield Variant(
        "alpha-halved",
        f"{name}/2 for {name}" + (": it is one end of a two-sided interval" if one_sided else ""),
        {alpha: alpha / 2},
        convention={name: f"{name}/2"} if one_sided else {},
    )
    if one_sided:
        yield Variant(
            "alpha-complement",
            f"(1 - {name})/2 for {name}: it takes the confidence level of a two-sided interval",
            {alpha: (1 - alpha) / 2},
            convention={name: f"(1-{name})/2"} if renamed else {},
        )
    yield Variant("one-side-for-two", f"one side for two: 2*{name} for {name}", {alpha: 2 * alpha})


def _tails(term: Term) -> Iterator[Variant]:
    for node in subterms(term):
        if node.op.startswith("binomial"):
            k, n, x = node.args
            for counts in ((k - 1, n), (k + 1, n), (k - 1, n - 1), (k + 1, n + 1), (k, n - 1)):
                other = rebuild(node, [*counts, x])
                yield Variant("off-by-one", f"the tail is off by one: {other}", {node: other})


def _counts_in_floats(names: Collection[str]) -> Iterator[Variant]:
    for step in (math.floor, math.ceil) if "k" in names and "n" in names else ():

        def misread(case: Case, step: Callable[[float], int] = step) -> Case:
            return {**case, "k": step(case["k"] / case["n"] * case["n"])}

        text = f"the count is rounded in floats: {step.__name__}(n*(k/n)) for k"
        yield Variant("count-in-floats", text, misread=misread)


def rare(
    term: Term, parameters: Mapping[str, Term], varied: Mapping[str, InputRange]
) -> Iterator[Variant]:
    """One slip at any one node or parameter."""
    for name in varied:
        yield Variant("input-returned", f"it returns {name} itself", {term: parameters[name]})
    nodes = list(subterms(term))
    for node in nodes if len(nodes) <= _MOST_NODES else ():
        for fault, what, other in _slips(node):
            whole = fault in ("term-missing", "factor-missing")
            text = f"{what} from " if whole else f"{what}: {brief(other)} for "
            text += brief(node)
            if fault == "arguments-swapped":
                text = f"{what} in {node.op}"
            yield Variant(fault, text, {node: other})
    for name, span in varied.items():
        x = parameters[name]
        slips = [("parameter-left-out", ONE), *(("parameter-misscaled", y) for y in _rescaled(x))]
        if span.whole:
            slips += [("off-by-one", x - 1), ("off-by-one", x + 1)]
        else:
            slips.append(("complement", 1 - x))
        for fault, other in slips:
            yield Variant(fault, f"{fault.replace('-', ' ')}: {other} for {name}", {x: other})
        if not span.whole:
            yield _cancellation(x)
    yield from _clamps(parameters, varied)


def _rescaled(x: Term) -> list[Term]:
    return [2 * x, x / 2, 1 / x, x**2, sqrt(x)]


def _slips(node: Term) -> Iterator[tuple[str, str, Term]]:
    match node:
        case Term("ceil" | "floor", (x,)):
            for op in ("floor", "ceil"):
                yield "rounded-the-wrong-way", "rounded the wrong way", apply(op, x)
            yield "rounded-the-wrong-way", "rounded to nearest", apply("floor", x + fmpq(1, 2))
            yield "operation-missing", "not rounded to a whole number", x
            yield "off-by-one", "off by one", node + 1
        case Term("sqrt" | "log" | "exp" | "abs" | "neg" | "^", (x, *_)) if x is not ONE:
            yield "operation-missing", "an operation is missing", x
        case Term("log2", (x,)):
            yield "log-base", "the logarithm is natural", log(x)
        case Term("+" | "-" | "min" | "max", (x, y)):
            for kept, lost in ((x, y), (y, x)):
                yield "term-missing", f"the term {brief(lost)} is missing", kept
            if node.op in "+-":
                yield "wrong-sign", "a sign is wrong", apply("-" if node.op == "+" else "+", x, y)
        case Term("*" | "/", (x, y)):
            for kept, lost in ((x, y), (y, x)) if node.op == "*" else ((x, 1 / y),):
                yield "factor-missing", f"the factor {brief(lost)} is missing", kept
            flipped = apply("/" if node.op == "*" else "*", x, y)
            yield "factor-reversed", "a factor is reversed", flipped
        case Term("binary_kl", _):
            yield "log-base", "the logarithm is to base 2", node / log(2)
            yield "log-base", "the logarithm is to base 10", node / log(10)
        case Term("kl_upper" | "kl_lower", (risk, level)):
            yield "log-base", "the logarithm is to base 2", apply(node.op, risk, level * log(2))
            up = node.op == "kl_upper"
            loose = apply("+" if up else "-", risk, sqrt(level / 2))
            for bound in (loose, apply("min" if up else "max", int(up), loose)):
                yield "looser-bound", "Pinsker's bound", bound
        case Term("binomial_cdf", _):
            yield "wrong-tail", "the other tail", 1 - node
    if node.op in ("binary_kl", "kl_upper", "kl_lower"):
        yield "arguments-swapped", "arguments swapped", apply(node.op, *reversed(node.args))
    if node.op in _MIRRORS:
        yield "wrong-tail", "the other side", apply(_MIRRORS[node.op], *node.args)


def _clamps(parameters: Mapping[str, Term], varied: Mapping[str, InputRange]) -> Iterator[Variant]:
    reals = [name for name, span in varied.items() if not span.whole]
    for power in range(2, 17):
        guard = number(fmpq(1, 10**power))
        for names in [*([name] for name in reals), *([reals] if len(reals) > 1 else [])]:
            xs, listed = [parameters[name] for name in names], " and ".join(names)
            above = {x: apply("max", x, guard) for x in xs}
            inside = {x: apply("min", y, 1 - guard) for x, y in above.items()}
            yield Variant("clamping", f"clamping: {listed} kept above 1e-{power}", above)
            yield Variant("clamping", f"clamping: {listed} kept 1e-{power} from 0 and 1", inside)
            added = {x: x + guard for x in xs}
            yield Variant("guard-added", f"1e-{power} is added to {listed}", added)


def pairs(variants: list[Variant]) -> Iterator[Variant]:
    """Two mistakes at once, in different places."""
    plain = [v for v in variants if v.changes and v.fault != "arguments-swapped"]
    for a, b in combinations(plain, 2):
        if not a.changes.keys() & b.changes.keys():
            text = f"{a.text}; and {b.text}"
            yield Variant(f"{a.fault}+{b.fault}", text, {**a.changes, **b.changes})
