"""Terms as Coq text. `proofs/coq/Vocabulary.v` says what each operator means there.

What a replay shows rests on this file and on `obligations`.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from flint import fmpq, fmpz

from exact.terms.signature import BINDERS
from exact.terms.sorts import parts
from exact.terms.term import Term, subterms


class CoqVariable(NamedTuple):
    """What a statement holds for all values of: a variable, a family, or one of the two below."""

    name: str
    places: tuple[str, ...]
    sort: str


INDEX, OMEGA = CoqVariable("Index", (), "Indices"), CoqVariable("Omega", (), "Space")
_CARRIERS = {"index": INDEX, "outcome": OMEGA}
_TYPES = {"real": "R", "int": "R", "index": INDEX.name, "outcome": OMEGA.name, "statement": "Prop"}

# Coq's own levels: the lower, the tighter.
ATOM, _APPLIED, _SIGN, _PRODUCT, _SUM, _RELATION, _NOT, AND, _OR, PREMISE, _BINDER = range(11)
_INFIX = {"+": _SUM, "-": _SUM, "*": _PRODUCT, "/": _PRODUCT}
_RELATIONS = {"<=": "<=", "<": "<", "=": "=", ">=": ">=", ">": ">", "!=": "<>"}
_MEASURABLE = {"statement": "event", "index": "random_index"}
_LOOSE = re.compile(r"#(\d+)")
"""Stands for a bound variable until its binder is written."""


class _CoqText(NamedTuple):
    text: str
    level: int

    def within(self, level: int) -> str:
        return self.text if self.level <= level else f"({self.text})"


def integer(z: fmpz) -> str:
    """Coq takes quadratic time to read decimal digits, and linear time for hexadecimal ones."""
    return str(z) if z.bit_length() <= 256 else hex(int(z))


def symbol_of(node: Term) -> CoqVariable:
    """Of a variable, or of a member of a family."""
    *places, sort = map(str, parts((node.function or node).sort))
    return CoqVariable(node.value, tuple(places), sort)


def ordered(symbols: Iterable[CoqVariable]) -> tuple[CoqVariable, ...]:
    """Each once, and those that the types of the others mention first."""
    found = dict.fromkeys(symbols)
    return tuple({s: None for s in (INDEX, OMEGA) if s in found} | found)


def arrows(premises: Iterable[str], conclusion: str) -> str:
    return " ->\n  ".join([*premises, conclusion])


class Notation:
    """The names and the text of the terms of one replay."""

    def __init__(self) -> None:
        self._names = {INDEX: INDEX.name, OMEGA: OMEGA.name}
        self._stems: Counter[str] = Counter()
        self._written: dict[Term, _CoqText] = {}
        self._symbols: dict[Term, tuple[CoqVariable, ...]] = {}

    def name(self, symbol: CoqVariable) -> str:
        """ASCII letters and digits, then a prime, which no keyword and no word of a term has."""
        if symbol not in self._names:
            stem = "".join(re.findall(r"[A-Za-z0-9]", symbol.name))[:20].lstrip("0123456789") or "x"
            self._stems[stem] += 1
            self._names[symbol] = f"{stem}'{self._stems[stem] if self._stems[stem] > 1 else ''}"
        return self._names[symbol]

    def text(self, term: Term, level: int = _BINDER) -> str:
        self._visit(term)
        return self._written[term].within(level)

    def symbols(self, *terms: Term) -> tuple[CoqVariable, ...]:
        for term in terms:
            self._visit(term)
        return ordered(symbol for term in terms for symbol in self._symbols[term])

    def type(self, symbol: CoqVariable) -> str:
        return " -> ".join(_TYPES.get(sort, sort) for sort in (*symbol.places, symbol.sort))

    def wholeness(self, symbol: CoqVariable) -> str:
        """That a symbol of sort `int` has whole values."""
        if not symbol.places:
            return f"whole {self.name(symbol)}"
        names = [f"k{place}" for place in range(len(symbol.places))]
        given = [f"whole {k} -> " for k, s in zip(names, symbol.places, strict=True) if s == "int"]
        places = " ".join(names)
        return f"(forall {places}, {''.join(given)}whole ({self.name(symbol)} {places}))"

    def closed(
        self, symbols: Sequence[CoqVariable], premises: Iterable[Term], conclusion: str
    ) -> str:
        """For all values of the symbols, the premises imply the conclusion."""
        binders = " ".join(f"({self.name(s)} : {self.type(s)})" for s in symbols)
        whole = (self.wholeness(s) for s in symbols if s.sort == "int")
        body = arrows([*whole, *(self.text(premise, PREMISE) for premise in premises)], conclusion)
        return f"forall {binders},\n  {body}" if symbols else body

    def _visit(self, term: Term) -> None:
        if term in self._written:
            return
        for node in subterms(term):
            if node not in self._written:
                self._written[node] = self._write(node, [self._written[a] for a in node.args])
                own = [_CARRIERS[sort] for sort in map(str, parts(node.sort)) if sort in _CARRIERS]
                if node.op in ("var", "at"):
                    own.append(symbol_of(node))
                inner = (symbol for arg in node.args for symbol in self._symbols[arg])
                self._symbols[node] = tuple(dict.fromkeys([*own, *inner]))

    def _write(self, node: Term, args: Sequence[_CoqText]) -> _CoqText:
        match op := node.op:
            case "num":
                return _literal(node.value)
            case "bound":
                return _CoqText(f"#{node.value}", ATOM)
            case "neg":
                # `- 2` would be the literal, which Coq tells from the negation of 2.
                bare = args[0].level <= _APPLIED and node.args[0].op != "num"
                return _CoqText(f"- {args[0].text}" if bare else f"- ({args[0].text})", _SIGN)
            case "not":
                return _CoqText(f"~ {args[0].within(_APPLIED)}", _NOT)
            case "or" | "and" if not args:
                return _CoqText("False" if op == "or" else "True", ATOM)
            case "or" | "and":
                sign, level = (" \\/ ", _OR) if op == "or" else (" /\\ ", AND)
                parts = [*(arg.within(level - 1) for arg in args[:-1]), args[-1].within(level)]
                return _CoqText(sign.join(parts), level)
            case _ if op in _INFIX:
                level = _INFIX[op]
                return _CoqText(f"{args[0].within(level)} {op} {args[1].within(level - 1)}", level)
            case _ if op in _RELATIONS:
                return _CoqText(f"{args[0].text} {_RELATIONS[op]} {args[1].text}", _RELATION)
            case _ if op in BINDERS:
                return _binder(node, [self._written[body] for body in node.bodies])
            case _ if op in ("var", "at"):
                return _applied(self.name(symbol_of(node)), args)
        return _applied(node.symbol.coq or op, args)


def _literal(value: fmpq) -> _CoqText:
    def whole(z: fmpz) -> _CoqText:
        if "x" in (digits := integer(z)):
            return _CoqText(f"IZR ({digits})", _APPLIED)
        return _CoqText(digits, _SIGN if z < 0 else ATOM)

    if value.q == 1:
        return whole(value.p)
    return _CoqText(f"{whole(value.p).text} / {whole(value.q).text}", _PRODUCT)


def _applied(function: str, args: Sequence[_CoqText]) -> _CoqText:
    text = " ".join([function, *(arg.within(ATOM) for arg in args)])
    return _CoqText(text, _APPLIED if args else ATOM)


def _binder(node: Term, args: Sequence[_CoqText]) -> _CoqText:
    # A binder has more scopes than any inside it, so no name is captured.
    op, name = node.op, f"{'w' if node.value == 'outcome' else 'k'}{node.scopes}"
    typed, whole = f"{name} : {_TYPES[node.value]}", node.value == "int"

    def opened(text: str) -> str:
        return _LOOSE.sub(lambda found: f"#{int(found[1]) - 1}" if int(found[1]) else name, text)

    if op == "forall":
        return _CoqText(
            f"forall {typed}, {f'whole {name} -> ' * whole}{opened(args[0].text)}", _BINDER
        )
    if op == "exists":
        body = f"whole {name} /\\ {args[0].within(AND)}" if whole else args[0].text
        return _CoqText(f"exists {typed}, {opened(body)}", _BINDER)
    functions = [_CoqText(f"fun {typed} => {opened(arg.text)}", _BINDER) for arg in args]
    if op == "fun":
        return functions[0]
    if op == "measurable":
        return _applied(_MEASURABLE.get(str(node.bodies[0].sort), "random_variable"), functions)
    return _applied(f"{op}_int" if whole else op, functions)
