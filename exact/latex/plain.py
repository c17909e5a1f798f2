"""A syntax tree as text of the plain language, in words that know where they came from."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from exact.latex.tree import TRUE, Tree
from exact.latex.vocabulary import RELATIONS

LIST, OPEN, OR, AND, STATEMENT, SUM, SIGN, PRODUCT, POWER, ATOM = range(10)
"""How tightly a piece of text holds together."""

_LEVELS = {"implies": OPEN, "limit": OPEN, "or": OR, "and": AND, "sum": SUM, "sign": SIGN}
_LEVELS |= {"chain": STATEMENT, "not": STATEMENT, "in": STATEMENT, "power": POWER, "given": OPEN}
_OPERANDS = {
    "sum": (SUM, SIGN), "product": (SIGN, POWER), "power": (ATOM, ATOM), "chain": (SUM, SUM),
    "and": (STATEMENT, STATEMENT), "or": (AND, AND), "implies": (OR, OR), "in": (SUM, SUM),
    "given": (OR, OR),
}  # fmt: skip
"""The levels that the first operand and the others need."""


class Word(NamedTuple):
    """A token with the spaces around it. `start` and `stop` slice the formula's text."""

    text: str
    start: int
    stop: int
    breaks: bool = False
    """Whether a new line may start before it."""


def text_of(tree: Tree, least: int = LIST) -> str:
    return "".join(word.text for word in _at_least(least, tree))


def words(clauses: Sequence[Tree], least: int, separator: str) -> list[Word]:
    """The clauses in turn, in brackets if they hold together less tightly than `least`."""
    if len(clauses) > 1 and least > LIST:
        raise clauses[1].error("several statements cannot stand here")
    found = list(_at_least(least, clauses[0]))
    for clause in clauses[1:]:
        joint = Word(separator, clause.start, clause.start + 1, separator != ", ")
        first, *rest = _words(clause)
        found += [joint, first._replace(breaks=True), *rest]
    return found


def _level(tree: Tree) -> int:
    if tree.op == "product":
        return SIGN if _level(tree.args[0]) == SIGN else PRODUCT
    if tree.op == "binder" and tree.text in ("forall", "exists"):
        return OPEN
    return _LEVELS.get(tree.op, ATOM)


def _at_least(least: int, tree: Tree) -> Iterator[Word]:
    bracketed = _level(tree) < least
    yield from [Word("(", tree.start, tree.stop)] * bracketed
    yield from _words(tree)
    yield from [Word(")", tree.start, tree.stop)] * bracketed


def _words(tree: Tree) -> Iterator[Word]:
    def word(text: str) -> Word:
        return Word(text, tree.start, tree.stop)

    def listed(args: Sequence[Tree]) -> Iterator[Word]:
        for place, arg in enumerate(args):
            yield from [word(", ")] * bool(place)
            yield from _words(arg)

    match tree.op:
        case "number" | "constant" | "name" if not tree.args and tree.text != "infinity":
            yield word(tree.text)
        case "name" | "call" | "order":
            opening, closing = "[]" if tree.op == "name" else "()"
            yield from (word(tree.text), word(opening), *listed(tree.args), word(closing))
        case "keyword":
            yield from (word(tree.text), word("="), *_words(tree.args[0]))
        case "sign":
            yield from (word(tree.text), *_at_least(POWER, tree.args[0]))
        case "not":
            yield from (word("not "), *_at_least(STATEMENT, tree.args[0]))
        case "sum" | "product" | "power" | "chain":
            yield from _infix(tree)
        case "and" | "or" | "implies" | "in" | "given":
            for place, arg in enumerate(tree.args):
                yield from [Word(f" {tree.op} ", arg.start, arg.stop)] * bool(place)
                yield from _at_least(_OPERANDS[tree.op][bool(place)], arg)
        case "binder" if tree.text in ("forall", "exists"):
            for binding in tree.args[:-1]:
                yield from (word(tree.text + " "), *_words(binding), word(": "))
            yield from _words(tree.args[-1])
        case "binder" if tree.text not in ("set", "argmin", "argmax"):
            yield from (word(tree.text), word("("), *listed(tree.args[:-1]), word(": "))
            yield from (*_words(tree.args[-1]), word(")"))
        case "binding":
            variable, extent, guard = tree.args
            yield from [word(tree.text + " ")] * bool(tree.text)
            yield from _words(variable if extent == TRUE else extent)
            yield from (word(" if "), *_at_least(OR, guard)) if guard != TRUE else ()
        case "limit":
            yield from (*_words(tree.args[1]), word(" as "), *_words(tree.args[0]))
            yield from (word(" -> "), word(tree.text))
        case _:
            raise tree.error("expected a number or a statement here")


def _infix(tree: Tree) -> Iterator[Word]:
    first, others = _OPERANDS[tree.op]
    yield from _at_least(first, tree.args[0])
    for link in tree.args[1:]:
        if tree.op == "chain" and link.text not in RELATIONS:
            raise link.error(f"the language has no relation like {link.text}")
        sign = link.text.removeprefix(":")
        spaced = f" {sign} " if tree.op in ("sum", "chain") else sign
        yield Word(spaced, link.start, link.stop, tree.op == "chain")
        yield from _at_least(others, link.args[0])
        for by in link.args[1:]:
            names = [x for name in by.text.split(",") for x in (", ", name.strip())]
            yield from (Word(text, by.start, by.stop) for text in (" by ", *names[1:]))
