"""LaTeX text as a tree of symbols and bracketed groups. Only layout is left out."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from exact.base import limits
from exact.base.errors import InputError
from exact.base.text import brief
from exact.latex.vocabulary import (
    BIG,
    CLOSERS,
    DEFINING,
    LATTICE,
    LETTERS,
    LINKS,
    LOGIC,
    NUMBERS,
    RELATIONS,
    ROW,
    SET_OPERATORS,
    SUFFIXES,
    SYNONYMS,
    WORDS,
)
from exact.terms.typography import GREEK

BRACED = r"(?:[^{}]|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*+\})*+\})*+"
"""A pattern for what stands between braces."""
_NAMES = r"(?:\w|\\_)+(?:[ \t]*,[ \t]*(?:\w|\\_)+)*"
_ROWS = r"(?:(?:fl)?align|equation|eqnarray|split|gather|multline|displaymath|d?math)(?:e?d)?"
_COLUMNS = r"(?:alignat|alignedat|IEEEeqnarray|empheq)"
_FONT = r"math(?:it|rm|sf|tt|bbm|bb|ds|op)|text(?:rm|it|up|sf|tt|sc|bf|normal)?|mbox|operatorname"
_LEXEME = re.compile(
    r"(?P<space>\s+|\\[,!:>]|\\(?:displaystyle|textstyle|(?:no)?limits|nonumber|notag|qedhere"
    rf"|blacksquare|allowbreak|footnotemark)(?![A-Za-z])|\\(?:label|tag\*?|[hv]?phantom|color)\s*\{{{BRACED}\}}"
    rf"|\\(?:begin|end)\{{{_ROWS}\*?\}}"
    rf"|\\begin\{{{_COLUMNS}\*?\}}\{{\w+\}}|\\end\{{{_COLUMNS}\*?\}})"
    r"|(?P<gap>~|\\[;\s]|\\q?quad(?![A-Za-z])|\\hspace\*?\{[^{}]*\})"
    r"|(?P<comment>(?<!\d)[%#].*)"
    r"|(?P<row>\\\\\*?(?:\[-?[\d.]+(?:pt|mm|ex|em)\])?)"
    rf"|(?<=[\s&])by[ \t]+(?P<by>{_NAMES})(?=[ \t]*(?:\\\\|\\end|[\n%#]))"
    rf"|\\text(?:rm)?\{{\s*\(?by\s+(?P<cited>{_NAMES})\)?\s*\}}"
    r"|\\(?P<environment>begin|end)\{\w+\*?\}"
    rf"|\\(?P<font>{_FONT}|(?:mathbf|bm|boldsymbol)(?=\s*\{{?(?:[1EP]|Pr|Var)(?![^\W_])))"
    r"\*?(?![A-Za-z])\s*"
    rf"(?:\{{(?P<word>{BRACED})\}}|(?P<initial>[A-Za-z1]))"
    r"|(?<=\{)\s*\\(?:rm|sf|it)\s+(?P<upright>\w+)\s*(?=\}|$)"
    r"|(?P<reference>\\(?:eq|c|C|auto)?ref\{[^{}]*\})"
    r"|(?:\\(?P<size>left|right|middle|[Bb]igg?[lrm]?)(?![A-Za-z])\s*)?"
    r"(?:(?P<number>(?=\.?[0-9])(?:[0-9]{1,3}(?:\{,\}[0-9]{3})+|[0-9]*)(?:\.(?!\.)[0-9]+)?)"
    r"|(?P<symbol>\\not\s*(?:=|\\in\b)|\\[A-Za-z]+|\\.|\.{3}|[<>:]=|.))"
)
_GREEK = frozenset(GREEK.values())
_CLOSING = frozenset(CLOSERS.values())
_BARS = {"|": r"\mid", r"\|": r"\parallel"}
"""What a bar is when it stands between two things and encloses nothing."""
_STEP_LABEL = re.compile(r"\((?!d\))|\\(?:eq|c)?ref|^\d+$|[A-Z][a-z]{3}")


class LatexError(InputError):
    """A formula that is not read. `start` and `stop` slice its text at the fault."""

    def __init__(self, message: str, start: int, stop: int, *, past_limit: bool = False) -> None:
        super().__init__(message)
        self.start, self.stop, self.past_limit = start, stop, past_limit


@dataclass(slots=True)
class Item:
    """A symbol, or a group whose `text` is its opening bracket. `start` and `stop` slice the text.

    A `word` or an `operator` is a name in a font of its own, `prose` is any other text, and a `by`
    holds the names that a link cites.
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
    closer: str = ""

    def side(self) -> str:
        """The side of a bracket that its size says it is: "l", "r", "m" for the middle, or none."""
        return (
            self.size[0] if self.size in ("left", "right", "middle") else self.size.lstrip("Bbig")
        )

    def ends_a_term(self) -> bool:
        ends = self.kind in ("letter", "number", "word", "group")
        return ends or self.text in ("'", "!", r"\ldots", r"\infty", r"\star", r"\top", *NUMBERS)

    def holds(self, *texts: str) -> bool:
        return any(item.text in texts for item in self.items)

    def error(self, message: str) -> LatexError:
        return LatexError(message, self.start, self.stop)


def every_item(items: list[Item]) -> Iterator[Item]:
    """The items and all that their groups hold, in the order of the text."""
    for item in items:
        yield item
        yield from every_item(item.items)


def split(items: list[Item], *separators: str) -> list[list[Item]]:
    parts: list[list[Item]] = [[]]
    for item in items:
        if item.text in separators:
            parts.append([])
        else:
            parts[-1].append(item)
    return parts


def ambiguous(text: str, start: int, stop: int, *readings: str) -> LatexError:
    written, *others = (brief(" ".join(x.split())) for x in (text[start:stop], *readings))
    return LatexError(f"{written} is ambiguous: write {' or '.join(others)}", start, stop)


def items_of(text: str, *, lenient: bool = False) -> list[Item]:
    """The outermost items of a formula. With `lenient`, brackets may run over several rows."""
    stack = [Item("group", "", 0, len(text))]
    for item in _formula(text):
        side = item.side()
        if lenient and (
            (item.size and item.text == ".") or (stack[1:] and item.text in ("&", ROW))
        ):
            continue
        if item.size and item.text in ("<", ">"):
            item.text = r"\langle" if item.text == "<" else r"\rangle"
        if item.text in _BARS and not side:
            inner = stack[-1]
            closes = (inner.text, inner.size) == (item.text, item.size) and _may_close(inner.items)
            side = "r" if closes else "l"
        if side == "m" and item.text in _BARS:
            item.text, item.size = _BARS[item.text], ""
        if item.kind == "symbol" and item.text in CLOSERS and side != "r":
            item.kind = "group"
            stack[-1].items.append(item)
            stack.append(item)
            if len(stack) > limits.NESTING:
                fault = f"text may nest {limits.NESTING} levels deep"
                raise LatexError(fault, item.start, item.stop, past_limit=True)
        elif item.kind == "symbol" and item.text in _CLOSING:
            _close(text, stack, item)
        elif item.size and item.text not in ("/", r"\mid"):
            raise item.error("expected a bracket after this size")
        else:
            stack[-1].items.append(item)
    if len(stack) > 1:
        raise stack[-1].error(f"{stack[-1].text} is never closed")
    return _settled(text, stack[0].items)


def _close(text: str, stack: list[Item], closer: Item) -> None:
    if (
        [x.text for x in stack[-2:]] == ["|", "|"]
        and len(stack[-2].items) == 1
        and closer.text == ")"
    ):
        second = stack.pop()  # two bars that enclose nothing, as in KL(p || q)
        stack[-1].text, stack[-1].items = r"\|", second.items
    if stack[-1].text in _BARS and closer.text not in _BARS and stack[2:] and stack[-2].items[1:]:
        bar = stack.pop()
        stack[-1].items += bar.items
        bar.kind, bar.text, bar.items = "symbol", _BARS[bar.text], []
    inner = stack[-1]
    half_open = inner.text + closer.text in ("[)", "(]") and inner.holds(",")
    fits = closer.text == CLOSERS.get(inner.text) or half_open
    if not fits or (closer.side() and not inner.side()):
        wanted = f"expected {CLOSERS[inner.text]}" if inner.text else "nothing is open"
        raise closer.error(f"{wanted}, found {text[closer.start : closer.stop]}")
    inner.stop, inner.closer, inner.items = closer.stop, closer.text, _settled(text, inner.items)
    stack.pop()


def _settled(text: str, items: list[Item]) -> list[Item]:
    """The items of a whole group, without the labels over a relation or under a brace."""
    _check_bars(items)
    items = _prefixed(items)
    kept: list[Item] = []
    for item in items:
        kept.append(item)
        texts = [x.text for x in kept[-4:]]
        if texts[-3:-2] == [r"\overset"]:
            top, inner = kept[-2], item.items if item.text == "{" else [item]
            over = re.sub(
                r"\\(?:text|math|mbox|tiny|script)\w*|[{}$\s]", "", text[top.start : top.stop]
            )
            if len(inner) == 1 and inner[0].text == "=" and over in DEFINING:
                kept[-3:] = [Item("symbol", ":=", kept[-3].start, item.stop)]
            elif len(inner) == 1 and inner[0].text in LINKS:
                labelled = _STEP_LABEL.search(over) and inner[0].text in RELATIONS
                relation = inner[0].text if labelled else r"\sim"
                kept[-3:] = [Item("symbol", relation, kept[-3].start, item.stop)]
        elif texts[:2] == [r"\underbrace", "{"] and texts[2:3] in (["_"], ["^"]) and texts[3:]:
            kept[-4:] = [kept[-3]]
        elif (
            texts[-3:-2] == [r"\underset"]
            and len(item.items) == 1
            and item.items[0].text in (*BIG, r"\E", r"\Pr")
        ):
            kept[-3:] = [item.items[0], Item("symbol", "_", item.start, item.start), kept[-2]]
        elif texts[-2:] == [":", "="]:
            kept[-2:] = [Item("symbol", ":=", kept[-2].start, item.stop)]
        elif texts[-2:] in ([r"\arg", r"\min"], [r"\arg", r"\max"]):
            kept[-2:] = [Item("symbol", r"\arg" + item.text[1:], kept[-2].start, item.stop)]
    return kept


def _prefixed(items: list[Item]) -> list[Item]:
    r"""`a \over b` as `\frac{a}{b}`, and likewise `n \choose k`."""
    for written, command in ((r"\over", r"\frac"), (r"\choose", r"\binom")):
        parts = split(items, written)
        if len(parts) == 2 and all(parts) and not any(x.text in LINKS for x in items):
            groups = (Item("group", "{", x[0].start, x[-1].stop, items=x) for x in parts)
            return [Item("symbol", command, items[0].start, items[0].start), *groups]
    return items


def _check_bars(items: list[Item]) -> None:
    """A bare bar after a term was taken to close. Refuse where it could as well open."""
    suspect, needed = None, 0
    for place, (item, after) in enumerate(zip(items, [*items[1:], None], strict=False)):
        if item.text in LINKS or item.text in (",", ROW, *LATTICE):
            suspect = None
        elif item.text == "|" and not item.side():
            if (
                suspect
                and _may_close(items[max(place - 2, 0) : place])
                and not (needed := needed - 1)
            ):
                nested, apart = r"\left|a\left|b\right|c\right|", r"|a| \cdot b \cdot |c|"
                fault = f"these bars pair in two ways: write {nested} or {apart}"
                raise LatexError(fault, suspect.start, item.stop)
            term = after and (after.ends_a_term() or after.text.startswith("\\"))
            if after and term and not suspect and after.text not in (*LOGIC, *SET_OPERATORS):
                suspect, needed = item, 1 + (after.text == "|")


def _may_close(items: list[Item]) -> bool:
    return bool(items) and (
        items[-1].ends_a_term() or [x.text for x in items[-2:-1]] in (["^"], ["_"])
    )


def _formula(text: str) -> Iterator[Item]:
    margin = len(text) - len(text.lstrip("$"))
    opening = text[: text.find("}") + 1]
    if not margin and not text.endswith(opening.replace("begin", "end", 1)):
        raise LatexError("this environment is never ended", 0, len(opening))
    apart = False
    for count, item in enumerate(_lexemes(text, margin, len(text) - margin)):
        if count >= limits.LATEX_SYMBOLS:
            fault = f"a formula may have {limits.LATEX_SYMBOLS:,} symbols"
            raise LatexError(fault, item.start, item.stop, past_limit=True)
        if item.kind == "comment" and margin:
            raise item.error("a comment cannot stand between dollar signs")
        if item.kind in ("gap", "comment"):
            apart |= item.kind == "gap"
        else:
            item.apart, apart = apart, False
            yield item


def _lexemes(text: str, start: int, stop: int, depth: int = 0) -> Iterator[Item]:
    for match in _LEXEME.finditer(text, start, stop):
        if match["space"]:
            continue
        word = match["word"] or ""
        if "$" in word and depth < 3:
            yield from _mixed(text, *match.span("word"), depth + 1)
        elif (
            word
            and depth < 3
            and (match["font"] == "mathop" or re.fullmatch(rf"\\[a-z]+\s*\{{{BRACED}\}}", word))
        ):
            yield from _lexemes(text, *match.span("word"), depth + 1)
        else:
            yield Item(*_classified(match), *match.span(), size=match["size"] or "")


def _mixed(text: str, start: int, stop: int, depth: int) -> Iterator[Item]:
    r"""The parts of `\text{for all $k$}`."""
    for place, part in enumerate(text[start:stop].split("$")):
        end, words = start + len(part), " ".join(part.split())
        if place % 2:
            yield from _lexemes(text, start, end, depth)
        elif words:
            yield Item("symbol" if words in WORDS else "prose", WORDS.get(words, words), start, end)
        start = end + 1


def _classified(match: re.Match[str]) -> tuple[str, str]:
    if symbol := match["symbol"]:
        text = SYNONYMS.get("".join(symbol.split()), symbol)
        if text[0] == "\\" and text[1:] in _GREEK:
            return "letter", text[1:]
        return ("letter" if text.isascii() and text.isalpha() else "symbol"), text
    if match["number"]:
        return "number", match["number"].replace("{,}", "")
    if match["gap"] or match["comment"]:
        return "gap" if match["gap"] else "comment", ""
    if match["row"]:
        return "row", ROW
    if names := match["by"] or match["cited"]:
        return "by", names.replace("\\", "")
    if match["environment"]:
        return "symbol", "\\" + match["environment"]
    if match["reference"]:
        return "prose", match[0]
    return _in_font(
        match["font"] or "mathrm", match["word"] or match["initial"] or match["upright"] or ""
    )


def _in_font(font: str, written: str) -> tuple[str, str]:
    word = " ".join(re.sub(r"\\[,;! ]|~", " ", written.replace(r"\_", "_")).split())
    if operator := LETTERS.get(f"{font}:{word}"):
        return "symbol", operator
    if font in ("mathbb", "mathbbm", "mathds") or rf"\{font}" in (*SUFFIXES, *SYNONYMS):
        return "symbol", rf"\{font}{{{word}}}"
    if font != "mathit" and word in WORDS:
        return "symbol", WORDS[word]
    prose = font.startswith(("text", "mbox")) and " " in written
    if word.isidentifier() and not prose:
        return ("operator" if font == "operatorname" else "word"), word
    return "prose", word
