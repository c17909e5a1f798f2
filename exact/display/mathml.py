"""Terms as MathML, which a browser typesets with no script."""

import re

from math_core import LatexError, LatexToMathML

from exact.base.text import brief
from exact.display.markup import Html, joined, tag
from exact.display.typeset import latex
from exact.terms.term import Term

_CONVERTER = LatexToMathML(allow_unreliable_rendering=True)  # that allows \widetilde
_MOST_NODES = 2_000
_WIDEST = 45
"""Symbols in a piece that surely fits on a printed line."""
_PART = re.compile(
    r"(?P<opens>\\left(?:\(|\b)|\{)|(?P<closes>\\right(?:\)|\b)|\})|[()]|\\."
    r"|(?P<breaks> (?:[-+<>=](?= )|(?=\\(?:[lgn]eq|approx|cdot|land|lor|implies|text)\b)))"
)


def typeset(term: Term, *beside: Term, after: Term | None = None, paper: bool = True) -> Html:
    """The term, or the rest of a relation `after` its left side. Text if it cannot be typeset."""
    text = tag("code", brief(term, 10 * _MOST_NODES))
    if term.size > _MOST_NODES:
        return text
    written = latex(term, *beside).removeprefix(latex(after, *beside) if after else "")
    groups = _pieces(written.replace(r"\colon", r"\colon\;"))
    try:
        shown = [tag("span", map(_math, group), class_="group") for group in groups]
    except LatexError:
        return text
    # A wide root or fraction scrolls on a screen, but is cut off on paper.
    widths = (len(re.sub(r"\\[a-z]+|[{}^_ ]", "", piece)) for group in groups for piece in group)
    wide = paper and max(widths) > _WIDEST
    return joined([shown, tag("div", text, class_="faint") if wide else ()])


def _math(piece: str) -> Html:
    return Html(_CONVERTER.convert_with_local_state(rf"\displaystyle {piece}", displaystyle=False))


def _pieces(text: str) -> list[list[str]]:
    """A browser breaks no line inside a formula, so it is cut before each outermost operator.

    The pieces within a pair of plain brackets form a group, which stays on one line if it can.
    """
    groups: list[list[str]] = [[]]
    depth = brackets = start = 0
    for part in _PART.finditer(text):
        depth += bool(part["opens"]) - bool(part["closes"])
        brackets += (part[0] == "(") - (part[0] == ")")
        if part["breaks"] and not depth and part.start():
            groups[-1].append(text[start : part.start()])
            groups += [] if brackets else [[]]
            start = part.start()
    groups[-1].append(text[start:])
    # An empty operand keeps an operator at the start from being spaced as a sign.
    return [["{}" * piece.startswith(" ") + piece for piece in group] for group in groups]
