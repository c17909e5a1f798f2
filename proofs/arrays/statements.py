"""The statements of the proof, written from what `pairs.py` and `doubles.py` record on a tape.

Each operation is run on operands whose parts are unknowns, once for each branch that it can take.
What it records becomes a Coq formula, node for node, and its guards become hypotheses. This file is
part of what a reader has to believe, with `Doubles.v` and `Invariant.v` up to their first lemma.

usage: python proofs/arrays/statements.py FOLDER
"""

import math
import sys
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from itertools import product
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np

from exact.numbers.arrays import doubles, pairs, tape
from exact.numbers.arrays.pairs import Pair
from exact.numbers.arrays.tape import Node, Tape

ON_DOUBLES = {
    np.add: "rnd ({} + {})",
    np.subtract: "rnd ({} - {})",
    np.multiply: "rnd ({} * {})",
    np.divide: "rnd ({} / {})",
    np.sqrt: "rnd (sqrt {})",
    np.negative: "- {}",
    np.absolute: "Rabs {}",
    np.rint: "IZR (ZnearestE {})",
    np.floor: "IZR (Zfloor {})",
    np.ceil: "IZR (Zceil {})",
    np.minimum: "Rmin {} {}",
    np.maximum: "Rmax {} {}",
    tape.maximum: "Rmax {} {}",
}
ON_BITS = {
    np.bitwise_and: "Z.land {} {}",
    np.bitwise_or: "Z.lor {} {}",
    np.bitwise_xor: "Z.lxor {} {}",
    np.left_shift: "shift_left {} {}",
    np.right_shift: "Z.shiftr {} {}",
}


def literal(x: float) -> str:
    above, below = x.as_integer_ratio()
    if above > 2**64 and above.bit_count() == 1:
        return f"(2 ^ {above.bit_length() - 1})"
    return f"({above} / 2 ^ {below.bit_length() - 1})" if below > 1 else f"({above})"


class Statement:
    """One branch of one operation. `tables` gathers the tables of all statements, by their text."""

    def __init__(self, tables: dict[str, str]) -> None:
        self.tape, self._tables = Tape(), tables
        self._variables: list[str] = []
        self._lines: list[str] = []
        self._names: dict[Node, str] = {}
        self._made: dict[str, str] = {}
        self._ranges: list[tuple[Node, float, float]] = []
        self._finite: list[str] = []

    def unknown(self, name: str) -> Node:
        self._names[node := self.tape.input()] = name
        return node

    def assume(self, hypothesis: str, variables: str = "") -> None:
        self._variables += [variables] * bool(variables)
        self._lines.append(f"{hypothesis} ->")

    def operand(self, name: str, *, exact: bool = False, **flags: bool) -> Pair:
        """The pair `name`, which stands for the true value t`name`."""
        if not self._variables:
            self.assume("K <= 1.01", "(K : R)")
        self.assume(f"holds K {name} t{name}", f"({name} : pair) (t{name} : R)")
        parts = [self.unknown(f"({field} {name})") for field in Pair._fields[:5]]
        x = pairs.exactly(parts[0], 0, 1, False) if exact else Pair(*parts, 0, 1, False)
        x = x._replace(least=2.0**-900, most=2.0**900, **flags)
        for flag in self._flags(x):
            self.assume(f"{flag} {name}")
        return x

    def double_double(self, name: str) -> tuple[Node, Node]:
        """The two parts h`name` and l`name` of a careful midpoint."""
        self.assume(f"double_double h{name} l{name}", f"(h{name} l{name} : R)")
        return self.unknown(f"h{name}"), self.unknown(f"l{name}")

    @staticmethod
    def _flags(x: Pair) -> list[str]:
        return [flag for flag in ("positive", "short", "exact") if getattr(x, flag)]

    def run(self, operation: Callable, *args):
        """A range is assumed with room for rounding, since a static bound may replace its guard."""

        def within(x: Pair, least: float, most: float) -> Pair:
            self._ranges.append((x.near, least / 2, most * 2))
            return x

        with patch.object(pairs, "_within", within):
            return operation(*args)

    def _let(self, formula: str) -> str:
        if formula not in self._made:
            self._made[formula] = f"v{len(self._made)}"
            self._lines.append(f"let {self._made[formula]} := {formula} in")
        return self._made[formula]

    def _table(self, entries: np.ndarray) -> str:
        below = max(Fraction(x).denominator for x in entries)
        whole = "; ".join(hex(int(Fraction(x) * below)) for x in entries)
        text = f"([{whole}], {1 - below.bit_length()})%Z"
        return self._tables.setdefault(text, f"table{len(self._tables)}")

    def double(self, node: Node | float, index: str = "") -> str:
        """The node as a real number. Within a table, that is its entry at `index`."""
        if not isinstance(node, Node):
            return literal(node)
        if node.fixed is not None:
            is_table = node.fixed.ndim
            return f"(entry {self._table(node.fixed)} {index})" if is_table else literal(node.value)
        if node not in self._names:
            if node.function is tape._take:
                name = self.double(node.args[0], self.bits(node.args[1]))
            elif node.function in ON_BITS:
                name = self._let(f"of_bits {self.bits(node)}")
            else:
                operands = [self.double(x, index) for x in node.args]
                name = self._let(ON_DOUBLES[node.function].format(*operands))
            self._names[node] = name
        return self._names[node]

    def bits(self, node: Node) -> str:
        """The node as a 64-bit integer."""
        if node.fixed is not None:
            return f"({node.fixed.view(np.int64)})%Z"
        if node.function in ON_BITS:
            return self._let(ON_BITS[node.function].format(*map(self.bits, node.args)))
        self._finite.append(f"finite {self.double(node)}")
        return f"(bits {self.double(node)})"

    def keeps(self, result: Pair, truth: str) -> str:
        """The statement that the result has the invariant, and what its flags say."""
        parts = " ".join(map(self.double, result[:5]))
        claims = [f"holds (grown K) r ({truth})", *(f"{flag} r" for flag in self._flags(result))]
        return self.shows(f"let r := Pair {parts} in " + " /\\ ".join(claims))

    def shows(self, conclusion: str) -> str:
        guards = [
            f"{literal(low)} <= Rabs {self.double(node)} <= {literal(high)}"
            for node, low, high in self._ranges
        ]
        for node, (low, high) in self.tape.guards.items():
            guards += [f"{literal(low)} <= {self.double(node)}"] if low > -math.inf else []
            guards += [f"{self.double(node)} <= {literal(high)}"] if high < math.inf else []
        hypotheses = [f"{x} ->" for x in (*guards, *dict.fromkeys(self._finite))]
        lines = [f"forall {' '.join(self._variables)},", *self._lines, *hypotheses, conclusion]
        return "\n  ".join(lines)


New = Callable[[], Statement]


def each(*flags: str) -> list[dict[str, bool]]:
    return [dict(zip(flags, x, strict=True)) for x in product((False, True), repeat=len(flags))]


def unary(op: str, truth: str, flags: list[str], new: New) -> Iterator[str]:
    for own in each(*flags):
        s = new()
        yield s.keeps(s.run(pairs.OPERATIONS[op], s.operand("x", **own)), truth)


def binary(op: str, truth: str, flags: list[str], new: New) -> Iterator[str]:
    for first, second in product(each(*flags), repeat=2):
        s = new()
        x, y = s.operand("x", **first), s.operand("y", **second)
        yield s.keeps(s.run(pairs.OPERATIONS[op], x, y), truth)


def square(new: New) -> Iterator[str]:
    for own in each("short"):
        s = new()
        x = s.operand("x", **own)
        yield s.keeps(s.run(pairs.multiply, x, x), "tx * tx")


def divide_by_exact(new: New) -> Iterator[str]:
    """The branch in which the first quotient serves as `near`."""
    for first, second in product(each("positive"), each("short", "positive")):
        s = new()
        x, y = s.operand("x", **first), s.operand("y", exact=True, **second)
        s.assume("near x = rnd (hi x + lo x)")
        yield s.keeps(s.run(pairs.divide, x._replace(near=x.hi + x.lo), y), "tx / ty")


def whole(op: str, new: New) -> Iterator[str]:
    """The exact branch for whole numbers: short and long, and with a sign that the sizes show."""
    sizes = [(2.0**12, 2.0**13, 1, 2.0**11), (1, 2.0**26, 1, 2.0**26)]
    for (first, second), ends in product(product(each("positive"), repeat=2), sizes):
        s = new()
        operands = []
        for name, flags, (least, most) in ("x", first, ends[:2]), ("y", second, ends[2:]):
            x = s.operand(name, exact=True, **flags)
            operands.append(x._replace(least=least, most=most))
            s.assume(f"whole_between {literal(least)} {literal(most)} (hi {name})")
        yield s.keeps(s.run(pairs.OPERATIONS[f"int {op}"], *operands), f"tx {op} ty")


def scale(new: New) -> Iterator[str]:
    """A product with any power of two of either sign. Negation is one of these."""
    for own, upright in product(each("short", "positive", "exact"), (False, True)):
        s = new()
        x, power = s.operand("x", **own), s.unknown("p")
        s.assume(f"p = {'' if upright else '- '}bpow radix2 k", "(p : R) (k : Z)")
        with patch.object(Node, "__gt__", lambda *_, answer=upright: answer, create=True):
            yield s.keeps(s.run(pairs._scaled, x, power), "tx * p")


def log(new: New) -> Iterator[str]:
    for own, large in product(each("short", "positive"), (False, True)):
        s = new()
        x = s.operand("x", **own)
        if large:
            x = x._replace(least=_least_large(s, "Rabs (value x)"))
        yield s.keeps(s.run(pairs.log, x), "ln tx")


def log_of_multiple(new: New) -> Iterator[str]:
    """The branch in which x is known as y times a constant z, whose logarithm joins the table."""
    for first, second, large in product(each("short"), each("short"), (False, True)):
        s = new()
        x = s.operand("x", positive=True)
        y, z = s.operand("y", positive=True, **first), s.operand("z", positive=True, **second)
        s.assume("gain y <= gain x /\\ gain z = 1")
        if large:
            x = x._replace(least=_least_large(s, "value y * value z"))
        yield s.keeps(s.run(pairs.log, x._replace(factors=(y, z))), "ln (ty * tz)")


def _least_large(s: Statement, size: str) -> float:
    """The least static bound at which `log` takes its short cut, assumed with room for rounding."""
    least = math.nextafter(pairs.LARGE_FOR_LOG, math.inf)
    s.assume(f"0.999 * {literal(least)} <= {size}")
    return least


def log_of_two(new: New) -> Iterator[str]:
    """The constant by which `log2` divides."""
    s = new()
    x = s.operand("x")
    with patch.object(pairs, "log"), patch.object(pairs, "divide", lambda _, y: y):
        yield s.keeps(pairs.log2(x), "ln 2")


def complement(new: New) -> Iterator[str]:
    """Of an exact operand. For any other it is a difference."""
    for own in each("positive"):
        s = new()
        yield s.keeps(s.run(pairs.complement, s.operand("x", exact=True, **own)), "1 - tx")


def require_sign(new: New) -> Iterator[str]:
    for own, (sign, claim) in product(each("positive"), enumerate(["tx < 0", "tx <> 0", "0 < tx"])):
        s = new()
        s.run(pairs.require_sign, s.operand("x", **own), sign - 1)
        yield s.shows(claim)


def doubt(new: New) -> Iterator[str]:
    for own in each("positive"):
        s = new()
        x = s.operand("x", **own)
        s.assume("K <= 1.009")
        bound = s.double(s.run(pairs.doubt, x))
        yield s.shows(f"Rabs (tx - value x) + 0.999 * STEP * Rabs (value x) <= {bound}")


def _bounded(s: Statement, name: str, positive: bool, least: float | None = None) -> Pair:
    """An operand with a static range. That is a pair of unknowns, unless `least` is given."""
    x = s.operand(name, positive=positive)
    if least:
        x = x._replace(least=least)
    else:
        s.assume(f"0 < least_{name}", f"(least_{name} most_{name} : R)")
        x = x._replace(least=s.unknown(f"least_{name}"), most=s.unknown(f"most_{name}"))
    s.assume(f"{s.double(x.least)} <= Rabs (near {name}) <= {s.double(x.most)}")
    return x


def _covers(s: Statement, op: str, operands: list[Pair], truth: str) -> str:
    """The static range of the result holds the exact result for the `near` of each operand."""
    on_nodes = {
        "_within": lambda x, *_: x,
        "min": partial(s.tape.apply, np.minimum),
        "max": partial(s.tape.apply, np.maximum),
        "math": SimpleNamespace(sqrt=partial(s.tape.apply, np.sqrt)),
    }
    with patch.multiple(pairs, create=True, **on_nodes):
        result = pairs.OPERATIONS[op](*operands)
    return s.shows(f"covers {s.double(result.least)} {s.double(result.most)} ({truth})")


def static_range(op: str, truth: str, names: str, new: New) -> Iterator[str]:
    for positive in False, True:
        s = new()
        yield _covers(s, op, [_bounded(s, name, positive) for name in names], truth)


def constant_range(op: str, truth: str, new: New) -> Iterator[str]:
    for least in 2.0**-900, math.nextafter(pairs.LARGE_FOR_LOG, math.inf):
        s = new()
        yield _covers(s, op, [_bounded(s, "x", False, least)], truth)


def rounded(mode: str, rounding: str, new: New) -> Iterator[str]:
    for own in each("positive", "exact"):
        s = new()
        result = s.double(s.run(pairs.rounded, s.operand("x", **own), mode))
        yield s.shows(f"{result} = round radix2 binary64 {rounding} tx")


def error_free(operation: Callable, truth: str, condition: str, new: New) -> Iterator[str]:
    s = new()
    s.assume(f"double x -> double y -> {condition}", "(x y : R)")
    hi, lo = map(s.double, operation(s.unknown("x"), s.unknown("y")))
    yield s.shows(f"double_double {hi} {lo} /\\ {hi} + {lo} = {truth}")


def midpoint(
    name: str, names: str, condition: str, truth: str, bound: str, new: New
) -> Iterator[str]:
    """An operation of `doubles.py` on double-doubles, whose error is at most `bound` times u^2."""
    s = new()
    operands = [s.double_double(x) for x in names]
    s.assume(condition)
    on_nodes = {f.__name__: partial(s.tape.apply, f) for f in (np.sqrt, np.maximum)}
    with patch.object(doubles, "np", SimpleNamespace(**on_nodes)):
        result = getattr(doubles, name)(*operands)
    parts, remainder = result if isinstance(result[0], tuple) else (result, None)
    hi, lo = map(s.double, parts)
    claims = [f"double_double {hi} {lo}", f"Rabs ({hi} + {lo} - ({truth})) <= u * u * ({bound})"]
    if remainder:
        zeros = "".join(f"{x} = 0 -> " for x in (s.double(remainder), *(f"l{x}" for x in names)))
        claims.append(f"({zeros}{hi} + {lo} = {truth})")
    yield s.shows(" /\\ ".join(claims))


X, Y = "(hx + lx)", "(hy + ly)"
NORMAL = "moderate hx /\\ moderate hy"

THEOREMS: dict[str, Callable[[New], Iterator[str]]] = {
    "add": partial(binary, "+", "tx + ty", ["positive"]),
    "multiply": partial(binary, "*", "tx * ty", ["short", "positive"]),
    "square": square,
    "divide": partial(binary, "/", "tx / ty", ["short", "positive"]),
    "divide_by_exact": divide_by_exact,
    "add_whole": partial(whole, "+"),
    "multiply_whole": partial(whole, "*"),
    "scale": scale,
    "absolute": partial(unary, "abs", "Rabs tx", ["short", "positive", "exact"]),
    "minimum": partial(binary, "min", "Rmin tx ty", ["positive"]),
    "maximum": partial(binary, "max", "Rmax tx ty", ["positive"]),
    "floor": partial(unary, "floor", "IZR (Zfloor tx)", ["positive", "exact"]),
    "ceil": partial(unary, "ceil", "IZR (Zceil tx)", ["positive", "exact"]),
    "complement": complement,
    "sqrt": partial(unary, "sqrt", "sqrt tx", ["positive"]),
    "log": log,
    "log_of_multiple": log_of_multiple,
    "log_of_two": log_of_two,
    "exp": partial(unary, "exp", "exp tx", ["positive"]),
    "require_sign": require_sign,
    "doubt": doubt,
    "add_range": partial(static_range, "+", "near x + near y", "xy"),
    "multiply_range": partial(static_range, "*", "near x * near y", "xy"),
    "divide_range": partial(static_range, "/", "near x / near y", "xy"),
    "minimum_range": partial(static_range, "min", "Rmin (near x) (near y)", "xy"),
    "maximum_range": partial(static_range, "max", "Rmax (near x) (near y)", "xy"),
    "sqrt_range": partial(static_range, "sqrt", "sqrt (near x)", "x"),
    "log_range": partial(constant_range, "log", "ln (near x)"),
    "exp_range": partial(constant_range, "exp", "exp (near x)"),
    "round_nearest": partial(rounded, "nearest", "ZnearestE"),
    "round_up": partial(rounded, "up", "Zceil"),
    "round_down": partial(rounded, "down", "Zfloor"),
    "two_sum": partial(error_free, doubles.two_sum, "x + y", "True"),
    "fast_two_sum": partial(error_free, doubles.fast_two_sum, "x + y", "Rabs y <= Rabs x"),
    "two_product": partial(
        error_free, doubles.two_product, "x * y", "x * y = 0 \\/ / 2 ^ 969 <= Rabs (x * y)"
    ),
    "plus": partial(midpoint, "plus", "xy", "True", f"{X} + {Y}", f"4 * (Rabs {X} + Rabs {Y})"),
    "times": partial(midpoint, "times", "xy", NORMAL, f"{X} * {Y}", f"9 * Rabs ({X} * {Y})"),
    "quotient": partial(midpoint, "quotient", "xy", NORMAL, f"{X} / {Y}", f"14 * Rabs ({X} / {Y})"),
    "square_root": partial(midpoint, "square_root", "x", "1 <= hx", f"sqrt {X}", f"9 * sqrt {X}"),
}


def files() -> dict[str, str]:
    """The generated Coq files by name. NAME_statement joins the branches of NAME."""
    tables: dict[str, str] = {}
    lines = ["From Exact Require Import Doubles Invariant Tables."]
    for name, branches in THEOREMS.items():
        joined = ") /\\\n (".join(branches(partial(Statement, tables)))
        lines.append(f"Definition {name}_statement : Prop :=\n ({joined}).")
    data = [f"Definition {name} := {text}." for text, name in tables.items()]
    return {
        "Tables.v": "\n".join(["Require Import ZArith List. Import ListNotations.", *data, ""]),
        "Statements.v": "\n\n".join([*lines, ""]),
    }


if __name__ == "__main__":
    for file, text in files().items():
        Path(sys.argv[1], file).write_text(text)
