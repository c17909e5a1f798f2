"""Terms as MathML, which a browser typesets with no script."""

from typing import NamedTuple

from math_core import LatexError, LatexToMathML

from exact.base.text import brief
from exact.display.markup import Html, joined, tag
from exact.terms.latex import for_reading
from exact.terms.line_breaks import groups
from exact.terms.literals import write_rational
from exact.terms.term import RELATIONS, Term, fold
from exact.terms.typography import is_word

_CONVERTER = LatexToMathML(allow_unreliable_rendering=True)  # that allows \widetilde
_MOST_NODES = 2_000
_WIDEST = 45
"""Symbols in a piece that surely fits on a printed line."""
_BREAKING = {*RELATIONS, "+", "-", "~", "or", "and", "not", "forall", "exists", "fun", "sample"}
"""A line may break between the arguments of these, unless they stand inside something else."""


def typeset(term: Term, *beside: Term, after: Term | None = None, paper: bool = True) -> Html:
    """The term, or the rest of a relation `after` its left side. Text if it cannot be typeset."""
    text = tag("code", brief(term, 10 * _MOST_NODES))
    if term.size > _MOST_NODES:
        return text
    written = for_reading(term, *beside)
    if after:
        written = written.removeprefix(for_reading(after, term, *beside))
    try:
        # A browser breaks no line inside a formula, so each piece is a formula of its own.
        shown = [tag("span", map(_math, group), class_="group") for group in groups(written)]
    except LatexError:
        return text
    # A wide root or fraction scrolls on a screen, but is cut off on paper.
    wide = paper and fold(term, _width).widest_piece > _WIDEST
    return joined([shown, tag("div", text, class_="faint") if wide else ()])


def _math(piece: str) -> Html:
    # An empty operand keeps an operator at the start from being spaced as a sign.
    latex = r"\displaystyle " + "{}" * piece.startswith(" ") + piece
    return Html(_CONVERTER.convert_with_local_state(latex, displaystyle=False))


class _Width(NamedTuple):
    symbols: int
    widest_piece: int


def _width(node: Term, args: list[_Width]) -> _Width:
    """About how many symbols a term shows, in all and between two breaks."""
    own = _own_symbols(node)
    symbols = own + sum(arg.symbols for arg in args)
    if node.op in _BREAKING:
        return _Width(symbols, max((arg.widest_piece for arg in args), default=own))
    return _Width(symbols, symbols)


def _own_symbols(node: Term) -> int:
    match node.op:
        case "num":
            return len(write_rational(node.value))
        case "var" | "at":
            return len(node.value) if is_word(node.value) else 1
        case "*" | "/" | "^" | "fun":
            return 0
    if node.op in (*_BREAKING, "bound", "neg") or node.symbol.latex:
        return 1
    defaults = zip(node.symbol.parameters.items(), node.args, strict=False)
    labels = [name for (name, default), arg in defaults if default not in (None, arg)]
    return len(f"{node.op}({'=,'.join(labels)})")
