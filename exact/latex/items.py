"""LaTeX text as a tree of symbols and bracketed groups. Only layout is left out. Trusted."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field

from exact.base import limits
from exact.base.errors import InputError, LimitError
from exact.base.text import brief
from exact.syntax.tokens import SPELLINGS, ParseError, Source, Token
from exact.terms.typography import GREEK

RELATIONS = ("<=", "<", "=", ">=", ">", "!=", "~")
OPERATORS = ("+", "-", "*", "/")
QUANTIFIERS = (r"\forall", r"\exists")
_LOGIC = (*QUANTIFIERS, r"\land", r"\lor", r"\implies")
ROW = "\\\\"

_SYNONYMS = {
    "<=": r"\le \leq \leqslant \leqq ⩽", ">=": r"\ge \geq \geqslant \geqq ⩾", "<": r"\lt",
    ">": r"\gt", "!=": r"\ne \neq", "~": r"\approx", "*": r"\cdot \times \ast ⋅", "/": r"\div",
    ":": r"\colon", "|": r"\vert", r"\{": r"\lbrace", r"\}": r"\rbrace", "[": r"\lbrack",
    "]": r"\rbrack", r"\frac": r"\dfrac \tfrac \cfrac", r"\log": r"\ln", r"\widehat": r"\hat",
    r"\overline": r"\bar", r"\widetilde": r"\tilde", "i": r"\imath", "j": r"\jmath",
    r"\land": r"\wedge", r"\lor": r"\vee", r"\lnot": r"\neg", r"\ldots": r"\dots \cdots ... …",
    r"\implies": r"\Rightarrow \Longrightarrow", r"\in": "∈", r"\forall": "∀", r"\exists": "∃",
}  # fmt: skip
_USUAL = SPELLINGS | {other: key for key, others in _SYNONYMS.items() for other in others.split()}
_USUAL |= {letter: "\\" + name for letter, name in GREEK.items()}
_WORDS = {name: "\\" + name for name in ("log", "exp", "min", "max", "inf", "sup", "Pr")}
_WORDS |= dict.fromkeys(("for all", "for every", "for each"), r"\forall")
_WORDS |= dict.fromkeys(("there exists", "exists", "for some"), r"\exists")
_WORDS |= {"and": r"\land", "or": r"\lor", "such that": ":", "s.t.": ":", "ln": r"\log"}
_CLOSERS = {"(": ")", "[": "]", "{": "}", r"\{": r"\}", "|": "|", r"\lvert": r"\rvert"}
_CLOSERS |= {r"\lceil": r"\rceil", r"\lfloor": r"\rfloor"}

_NAMES = r"(?:\w|\\_)+(?:[ \t]*,[ \t]*(?:\w|\\_)+)*"
_ENVIRONMENT = r"\{(?:align|aligned|equation|eqnarray|split)\*?\}"
_LEXEME = re.compile(
    r"(?P<space>\s+|\\[,!:>]|\\(?:displaystyle|textstyle|limits|nolimits|nonumber|notag)\b"
    r"|\\(?:displaystyle|limits|nolimits)(?=[_\d])|\\(?:label|tag\*?)\{[^{}]*\}"
    rf"|\\(?:begin|end){_ENVIRONMENT})"
    r"|(?P<gap>~|\\[;\s]|\\q?quad(?![A-Za-z]))"
    r"|(?P<comment>(?<!\d)[%#].*)"
    r"|(?P<row>\\\\\*?(?:\[[\d.]+(?:pt|mm|ex|em)\])?)"
    rf"|(?<=[\s&])by[ \t]+(?P<by>{_NAMES})(?=[ \t]*(?:\\\\|\\end|[\n%#]))"
    rf"|\\text(?:rm)?\{{\s*\(?by\s+(?P<cited>{_NAMES})\)?\s*\}}"
    r"|\\(?P<font>math(?:it|rm|sf|bb)|text(?:rm|it)?|operatorname\*?)(?![A-Za-z])\s*"
    r"(?:\{(?P<word>[^{}]*)\}|(?P<initial>[A-Za-z]))"
    r"|(?:\\(?P<size>left|right|[Bb]igg?[lr]?)(?![A-Za-z])\s*)?"
    r"(?:(?P<number>(?=\.?[0-9])[0-9]*(?:\.(?!\.)[0-9]+)?)|(?P<symbol>\\[A-Za-z]+|\\.|\.{3}|[<>]=|.))"
)


@dataclass(slots=True)
class Item:
    """A symbol, or a group whose `text` is its opening bracket. `start` and `stop` slice the text.

    A `word` is set in a font of its own, and a `by` holds the names that a link cites.
    """

    kind: str
    text: str
    start: int
    stop: int
    apart: bool = False
    """Whether a wide space stands before it."""
    size: str = ""
    r"""As in `\left` or `\bigr`, without the backslash."""
    items: list["Item"] = field(default_factory=list)

    def side(self) -> str:
        """The side of a bracket that its size says it is: "l", "r" or none."""
        return self.size[0] if self.size in ("left", "right") else self.size.lstrip("Bbig")

    def ends_a_term(self) -> bool:
        return self.kind in ("letter", "number", "word", "group") or self.text in ("'", r"\ldots")


class Formula:
    """The text of one `latex` token, and where each part of it stands in the source."""

    def __init__(self, source: Source, token: Token) -> None:
        self.source, self.token, self.text = source, token, token.text
        self._lines = [-token.start, *(match.end() for match in re.finditer("\n", self.text))]

    def token_at(self, start: int, stop: int) -> Token:
        row = bisect_right(self._lines, start) - 1
        line, margin = self.token.line + row, self._lines[row]
        width = len(self.source.lines[line - 1])
        return Token("symbol", "", line, start - margin, min(stop - margin, width))

    def error(
        self, start: int, stop: int, message: str, kind: type[InputError] = ParseError
    ) -> InputError:
        token = self.token_at(start, stop)
        error = kind(self.source.point_at(token, token, message))
        error.__cause__ = kind(message)  # which tells the parser that it has its position
        return error

    def ambiguous(self, start: int, stop: int, *readings: str) -> InputError:
        text, *others = (brief(" ".join(x.split())) for x in (self.text[start:stop], *readings))
        return self.error(start, stop, f"{text} is ambiguous: write {' or '.join(others)}")

    def items(self) -> list[Item]:
        """The outermost items, with a comma between rows that start a new statement."""
        stack = [Item("group", "", 0, len(self.text))]
        for item in self._lexemes():
            inner, side = stack[-1], item.side()
            if item.text == "|" and not side:
                closes = (inner.text, inner.size) == ("|", item.size) and _may_close(inner.items)
                side = "r" if closes else "l"
            if item.kind == "symbol" and item.text in _CLOSERS and side != "r":
                item.kind = "group"
                inner.items.append(item)
                stack.append(item)
                if len(stack) > limits.NESTING:
                    fault = f"text may nest {limits.NESTING} levels deep"
                    raise self.error(item.start, item.stop, fault, LimitError)
            elif item.kind == "symbol" and item.text in _CLOSERS.values():
                if item.text != _CLOSERS.get(inner.text) or (item.side() and not inner.side()):
                    wanted = f"expected {_CLOSERS[inner.text]}" if inner.text else "nothing is open"
                    found = self.text[item.start : item.stop]
                    raise self.error(item.start, item.stop, f"{wanted}, found {found}")
                inner.stop = item.stop
                self._check_bars(stack.pop().items)
            elif item.size and item.text != "/":
                raise self.error(item.start, item.stop, "expected a bracket after this size")
            else:
                inner.items.append(item)
        if len(stack) > 1:
            raise self.error(stack[-1].start, stack[-1].stop, f"{stack[-1].text} is never closed")
        self._check_bars(stack[0].items)
        return self._joined(stack[0].items)

    def _check_bars(self, items: list[Item]) -> None:
        """A bare bar after a term was taken to close. Refuse where it could as well open."""
        suspect, needed = None, 0
        for item, after in zip(items, [*items[1:], None], strict=False):
            if item.text in (*RELATIONS, ",", ROW):
                suspect = None
            elif item.text == "|" and not item.side():
                if suspect and not (needed := needed - 1):
                    nested, apart = r"\left|a\left|b\right|c\right|", r"|a| \cdot b \cdot |c|"
                    fault = f"these bars pair in two ways: write {nested} or {apart}"
                    raise self.error(suspect.start, item.stop, fault)
                term = after and (after.ends_a_term() or after.text.startswith("\\"))
                if after and term and not suspect and after.text not in _LOGIC:
                    suspect, needed = item, 1 + (after.text == "|")

    def _lexemes(self) -> Iterator[Item]:
        margin = len(self.text) - len(self.text.lstrip("$"))
        opening = self.text[: self.text.find("}") + 1]
        if not margin and not self.text.endswith(opening.replace("begin", "end", 1)):
            raise self.error(0, len(opening), "this environment is never ended")
        apart, count = False, 0
        for match in _LEXEME.finditer(self.text, margin, len(self.text) - margin):
            count += not match[0].isspace()
            if count > limits.LATEX_SYMBOLS:
                fault = f"a formula may have {limits.LATEX_SYMBOLS:,} symbols"
                raise self.error(*match.span(), fault, LimitError)
            if match["comment"] and margin:
                raise self.error(*match.span(), "a comment cannot stand between dollar signs")
            if match["space"] or match["gap"] or match["comment"]:
                apart |= bool(match["gap"])
                continue
            yield Item(*_classified(match), *match.span(), apart, match["size"] or "")
            apart = False

    def _joined(self, items: list[Item]) -> list[Item]:
        """Without `&`, the row breaks that only continue a chain, and the final stop."""
        joined: list[Item] = []
        last: list[Item] = []
        related = False
        for row in split_rows(items):
            if not (cells := self._cells(row)):
                continue
            if last and self._starts_anew(last, cells, related):
                at = joined.pop() if last[-1].text == "," else cells[0]
                joined.append(Item("row", ROW, at.start, at.stop))
                related = False
            cells[0].apart &= cells[0].text not in OPERATORS
            joined += cells
            last, related = cells, related or _relates(cells)
        if joined and joined[-1].text in (",", ".", ";"):
            joined.pop()
        return joined

    def _cells(self, row: list[Item]) -> list[Item]:
        """The items of a row. Its `&` may align a chain, and start no column of other claims."""
        cells: list[Item] = []
        marked = related = False
        for item in row:
            waiting = not cells or cells[-1].text in (*RELATIONS, *OPERATORS)
            if item.text == "&" or (waiting and item.text == "{" and not item.items):
                marked |= item.text == "&"
                continue
            aside = item.kind == "by" or item.text in (*QUANTIFIERS, *RELATIONS)
            if marked and related and not waiting and not aside:
                fault = r"a further column may hold only \text{by NAME} or \forall"
                raise self.error(item.start, item.stop, fault)
            if item.kind == "by" and cells and cells[-1].text in (",", "."):
                cells.pop()
            item.apart |= marked and item.text not in OPERATORS
            cells.append(item)
            marked, related = False, related or item.text in RELATIONS
        return cells

    def _starts_anew(self, last: list[Item], row: list[Item], related: bool) -> bool:
        first, texts = row[0], [item.text for item in last]
        goes_on = texts[-1] in (*RELATIONS, *OPERATORS, *_LOGIC, ":") or first.kind == "by"
        if texts[-1] == "," or not (goes_on or first.text in (*RELATIONS, *OPERATORS)):
            return first.text not in RELATIONS
        if not goes_on and first.text in OPERATORS and related and _relates(row):
            fault = "this may continue the row above or start anew: end that with the sign or ','"
            raise self.error(first.start, first.stop, fault)
        if ":" not in texts and {*texts[1:]} & {*QUANTIFIERS} and texts[0] not in QUANTIFIERS:
            raise self.error(first.start, first.stop, "put the quantifier before the whole chain")
        return False


def split_rows(items: list[Item]) -> list[list[Item]]:
    rows: list[list[Item]] = [[]]
    for item in items:
        if item.kind == "row":
            rows.append([])
        else:
            rows[-1].append(item)
    return rows


def _relates(items: list[Item]) -> bool:
    return any(item.text in RELATIONS for item in items)


def _may_close(items: list[Item]) -> bool:
    return bool(items) and (items[-1].ends_a_term() or [x.text for x in items[-2:]] == ["^", "*"])


def _classified(match: re.Match[str]) -> tuple[str, str]:
    if match["row"]:
        return "row", ROW
    if names := match["by"] or match["cited"]:
        return "by", names.replace("\\", "")
    if match["number"]:
        return "number", match["number"]
    if font := match["font"]:
        word = " ".join((match["word"] or match["initial"] or "").replace(r"\_", "_").split())
        if font == "mathbb":
            return "symbol", r"\Pr" if word == "P" else rf"\mathbb{{{word}}}"
        if font != "mathit" and word in _WORDS:
            return "symbol", _WORDS[word]
        if font != "mathit" and word in ("e", "in"):
            return "symbol", rf"\text{{{word}}}"
        prose = font.startswith("text") and " " in (match["word"] or "")
        if word.isidentifier() and not prose:
            return ("operator" if font.startswith("operator") else "word"), word
        return "symbol", rf"\text{{{word}}}"
    text = _USUAL.get(match["symbol"], match["symbol"])
    if text[0] == "\\" and text[1:] in GREEK.values():
        return "letter", text[1:]
    return ("letter" if text.isascii() and text.isalpha() else "symbol"), text
