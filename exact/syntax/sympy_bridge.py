"""Terms to SymPy and back. No text is parsed or evaluated on the way."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial, reduce
from typing import Any

import sympy
from flint import fmpq
from sympy.codegen.cfunctions import log2

from exact.base import limits
from exact.base.errors import InputError, LimitError
from exact.base.text import brief, quoted
from exact.syntax import sympy_functions
from exact.terms import term as terms
from exact.terms.domain import unfold
from exact.terms.literals import scaled_number
from exact.terms.term import RELATIONS, SIGNATURE, Term, apply, fold, number, unknowns

_HEADS: dict[str, Any] = {
    **{op: getattr(sympy, symbol.sympy) for op, symbol in SIGNATURE.items() if symbol.sympy},
    **{op: sympy_functions.special(op) for op, symbol in SIGNATURE.items() if symbol.numerics},
    **{op: sympy.Rel.ValidRelationOperator["==" if op == "=" else op] for op in RELATIONS},
    "log2": log2,
}
_MANY_BITS = 4096
Converter = Callable[[Any, Callable[[Any], Term]], Term | None]
"""Gives the term of a node, or None, with the help of a function that converts its arguments."""

_OPS = {head: op for op, head in _HEADS.items()}


def to_sympy(term: Term, *, evaluate: bool = False) -> Any:
    """The SymPy expression of a number or a relation.

    It is left unevaluated unless asked, because SymPy turns `x/x` into 1 and so loses the domain.
    Even then a part stays as it is if SymPy might work out a huge power. A quantity is written
    out as its formula: `conditions` gives the rules of its domain.

    >>> from exact.syntax.parser import parse_term
    >>> to_sympy(parse_term("exp(log(x))"))
    exp(log(x))
    """

    bits: dict[Term, int] = {}

    def convert(node: Term, args: list[Any]) -> Any:
        bits[node] = _bits(node, [bits[arg] for arg in node.args])

        def head(op: str, *args: Any) -> Any:
            if op in "+*" and isinstance(args[0], _HEADS[op]):
                args = (*args[0].args, *args[1:])
            return _HEADS[op](*args, evaluate=evaluate and bits[node] < _MANY_BITS)

        match node.op:
            case "num":
                return sympy.Rational(int(node.value.p), int(node.value.q))
            case "var" if node.sort == "index":
                return sympy.Idx(node.value)
            case "var":
                return sympy.Symbol(
                    node.value, **{"integer" if node.sort == "int" else "real": True}
                )
            case "at":
                return sympy.IndexedBase(sympy.Symbol(node.value), real=True)[args[0]]
            case "pi":
                return sympy.pi
            case "neg":
                return head("*", sympy.S.NegativeOne, *args)
            case "-":
                return head("+", args[0], head("*", sympy.S.NegativeOne, args[1]))
            case "/":
                return head("*", args[0], head("^", args[1], sympy.S.NegativeOne))
            case "sqrt":
                return head("^", *args, sympy.S.Half)
            case "or" | "forall":
                raise InputError(f"SymPy has no counterpart of {brief(node)}")
        return head(node.op, *args)

    return fold(unfold(term), convert)


def _bits(node: Term, args: list[int]) -> int:
    """Roughly the size of the largest rational that SymPy could make of a node."""
    if node.op == "num":
        return int(node.value.height_bits())
    if node.op not in ("^", "exp") or (node.op == "exp" and node.args[0].op == "num"):
        return sum(args)
    return min(args[0] << min(args[-1], 64), _MANY_BITS) + args[-1]


def from_sympy(expression: Any, more: Converter = lambda node, inner: None) -> Term:
    """The term of a SymPy expression or relation, as SymPy holds it.

    A `Float` is its exact binary value. An `Indexed` is a member of a family. Of what a symbol
    assumes, only `integer` is kept here: `stated_facts` gives the rest. `more` may convert
    other kinds of node.

    >>> x = sympy.Symbol("x")
    >>> from_sympy(sympy.sqrt(x) / (1 + x))
    <Term sqrt(x)/(1 + x)>
    """
    return _from_sympy(expression, more, 0, {})


def refuse_inexact_floats(expression: Any) -> None:
    """Refuse a `Float` such as 0.1, whose binary value is not the decimal that it shows."""
    for node in sorted(expression.atoms(sympy.Float)):
        text = repr(float(node))
        if not math.isfinite(float(node)) or sympy.Rational(node) != Fraction(text):
            raise InputError(
                f"the float {text} is not exactly that decimal, and a verdict can depend on the "
                "difference: write the number as a sympy.Rational, or pass text"
            )


def _from_sympy(node: Any, more: Converter, depth: int, done: dict[int, Term]) -> Term:
    if depth > limits.NESTING:
        raise LimitError(f"a SymPy expression may nest {limits.NESTING} levels deep")
    if id(node) not in done:
        inner = partial(_from_sympy, more=more, depth=depth + 1, done=done)
        done[id(node)] = more(node, inner) or _convert(node, inner)
    return done[id(node)]


def _convert(node: Any, inner: Callable[[Any], Term]) -> Term:
    if isinstance(node, sympy.Rational):
        return number(fmpq(int(node.p), int(node.q)))
    if isinstance(node, sympy.Float):
        negative, mantissa, exponent, _ = node._mpf_
        return number(scaled_number((-1) ** negative * int(mantissa), 2, int(exponent)))
    if isinstance(node, sympy.Symbol):
        return terms.variable(symbol_name(node), "int" if node.is_integer else "real")
    if isinstance(node, sympy.Indexed) and len(node.indices) == 1:
        index = node.indices[0].label if isinstance(node.indices[0], sympy.Idx) else node.indices[0]
        if isinstance(index, sympy.Symbol):
            ranged = isinstance(node.indices[0], sympy.Idx) and len(node.indices[0].args) > 1
            if ranged or index.assumptions0.items() - sympy.Idx("k").label.assumptions0.items():
                raise InputError(f"an index has no range or sign in exact, but {index} assumes one")
            return terms.member(
                symbol_name(node.base.label), terms.variable(symbol_name(index), "index")
            )
    if node is sympy.pi or node is sympy.E:
        return terms.PI if node is sympy.pi else terms.exp(1)
    op = _OPS.get(type(node))
    if op is None:
        raise InputError(f"{type(node).__name__} has no counterpart in exact: {quoted(node)}")
    if op == "^" and node.exp is sympy.S.Half:
        return terms.sqrt(inner(node.base))
    if op == "^" and node.exp is sympy.S.NegativeOne:
        return 1 / inner(node.base)
    args = [inner(arg) for arg in node.args]
    if op == "log" and len(args) == 2:
        return terms.log(args[0]) / terms.log(args[1])
    if op == "*":
        below = [arg.args[1] for arg in args if arg.op == "/" and arg.args[0] is terms.ONE]
        above = [arg for arg in args if arg.op != "/" or arg.args[0] is not terms.ONE]
        return reduce(Term.__truediv__, below, reduce(Term.__mul__, above or [terms.ONE]))
    if SIGNATURE[op].numerics or len(args) == 1:
        return apply(op, *args)
    return reduce(lambda x, y: apply(op, x, y), args)


def symbol_name(symbol: Any) -> str:
    # Two dummies may share a name and still differ.
    return f"{symbol.name}_{symbol.dummy_index}" if symbol.is_Dummy else str(symbol.name)


def stated_facts(*expressions: Any, convert: Callable[[Any], Term] = from_sympy) -> list[Term]:
    """What the symbols assume, such as `x > 0` for `Symbol("x", positive=True)`.

    SymPy has already simplified with it, so it belongs to the domain, and an assumption that no
    relation expresses is refused. So are two symbols of one name: they would be one variable.
    """
    symbols = {s for e in expressions for s in (*e.free_symbols, *e.atoms(sympy.Indexed))}
    symbols = {s for s in symbols if isinstance(s, sympy.Symbol | sympy.Indexed)}
    used = {*unknowns(*map(convert, expressions))}
    facts: list[Term] = []
    names: set[str] = set()
    for symbol in sorted(symbols, key=sympy.default_sort_key):
        if (unknown := from_sympy(symbol)) not in used:
            continue  # the name of a family, or an index
        if str(unknown) in names:
            raise InputError(f"two SymPy symbols with different assumptions are named {unknown}")
        names.add(str(unknown))
        _refuse_other_assumptions(symbol)
        possible = (symbol.is_negative, symbol.is_zero, symbol.is_positive)
        signs = tuple(sign for sign in (-1, 0, 1) if possible[sign + 1] is not False)
        facts += [apply(op, unknown, 0) for op in RELATIONS if RELATIONS[op] == signs]
        if symbol.is_integer and unknown.sort != "int":
            facts.append(apply("=", apply("floor", unknown), unknown))
        if symbol.is_even or symbol.is_odd:
            facts.append(apply("=", unknown - 2 * apply("floor", unknown / 2), int(symbol.is_odd)))
    return facts


def _refuse_other_assumptions(symbol: Any) -> None:
    assumed = symbol.assumptions0
    if symbol.is_real is False or (symbol.is_complex and not symbol.is_real):
        raise InputError(f"exact has real and integer variables only, and {symbol} is neither")
    kept = {key: True for key in ("integer", "even", "odd") if assumed.get(key)}
    kept |= {key: False for key in ("negative", "zero", "positive") if assumed.get(key) is False}
    implied = sympy.Symbol("x", real=True, **kept).assumptions0
    if lost := sorted(key for key in assumed if assumed[key] != implied.get(key)):
        key = max(lost, key=assumed.get)
        raise InputError(f"exact cannot express {key}={assumed[key]}, which {symbol} assumes")
