"""Expands a paper's own macros and included files, and keeps the line that each part came from.

TeX is never run. A macro's text is put at the line of its use, and its arguments keep their own.
"""

import os
import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from exact.base import limits
from exact.base.errors import InputError, LimitError
from exact.base.files import read_text

_TOKEN = r"\\[A-Za-z]+|\\.|#+[1-9]|\n|[ \t]+|[{}\[\]*$=]|[^\\{}\[\]*$=#%\n]+|."
_VERBATIM = (
    r"\\verb\*?(?P<mark>[^\w\s]).*?(?P=mark)|\\(?:url|href)\{[^{}\n]*\}|\\begin\{(?P<environment>"
    r"verbatim|lstlisting|minted|comment)\}(?s:.*?)(?:\\end\{(?P=environment)\}|\Z)"
)
_TEX = re.compile(rf"(?P<skipped>%.*\n?[ \t]*|{_VERBATIM})|{_TOKEN}")
_TEXT = re.compile(rf"(?P<skipped>(?!))|{_TOKEN}")
_KEPT = frozenset(r"\begin \end \left \right \label \ref \eqref \section \chapter \item".split())  # noqa: SIM905
"""Commands whose usual meaning is kept, as a new one only changes how they look."""
_ABSENT = "-NoValue-"
_LAYOUT = r"""
\def\alert#1{#1} \def\boxed#1{#1} \def\smash#1{#1} \def\lefteqn#1{#1} \def\ensuremath#1{#1}
\def\mathclap#1{#1} \def\mathrlap#1{#1} \def\mathllap#1{#1} \def\mathrel#1{#1} \def\mathbin#1{#1}
\def\textcolor#1#2{#2} \def\shoveleft#1{#1} \def\shoveright#1{#1} \def\texorpdfstring#1#2{#1}
\def\xspace{} \def\protect{} \def\relax{} \def\fi{} \def\pause{} \def\hfill{} \def\displaybreak{}
\def\IEEEnonumber{} \def\IEEEyesnumber{} \def\IEEEQEDhere{} \newcommand\MoveEqLeft[1][]{}
\def\tiny{} \def\small{} \def\scriptstyle{} \def\Vec{\vec} \def\eqno#1{\tag{#1}}
\def\enspace{\;} \def\enskip{\;} \def\thickspace{\;} \def\thinspace{\,} \def\medspace{\,}
\def\negthinspace{} \def\negmedspace{} \def\negthickspace{} \def\nobreak{} \def\noalign#1{}
\def\strut{} \def\mathstrut{} \def\footnotesize{} \def\scriptsize{} \def\scriptscriptstyle{}
\def\mathord#1{#1} \def\mathopen#1{#1} \def\mathclose#1{#1} \def\vcentcolon{:} \def\cr{\\}
\def\eqalign#1{#1} \def\displaylines#1{#1} \def\delimsize{\middle}
\def\hbox{\mbox} \def\colorbox#1#2{#2} \def\medmath#1{#1} \def\smashoperator#1{#1}
"""
"""The commands of common packages that change only how a formula looks."""
_USUAL = r"""
\DeclarePairedDelimiter\abs{|}{|} \DeclarePairedDelimiter\norm{\|}{\|}
\DeclarePairedDelimiter\ceil{\lceil}{\rceil} \DeclarePairedDelimiter\floor{\lfloor}{\rfloor}
\def\R{\mathbb{R}} \def\N{\mathbb{N}} \def\Z{\mathbb{Z}} \def\eps{\varepsilon} \def\sfrac{\frac}
\def\num#1{#1} \def\qty{}
"""
"""What these commands mean in the packages that have them, unless the paper defines them."""
_BUILT_IN = re.sub(r"\s+", "", _LAYOUT + _USUAL)


class Place(NamedTuple):
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


_Token = tuple[str, Place]


class _Macro(NamedTuple):
    body: list[str]
    arguments: Sequence[str] = ()
    """Each as `\\NewDocumentCommand` writes it: `m`, `s`, `o` or `O{default}`."""
    sized: bool = False
    """Whether a star or a size may come first, as for a paired delimiter."""


class Numbering(NamedTuple):
    r"""What `\newtheorem` says of an environment. Without a `counter` it has no number."""

    title: str
    counter: str
    within: str


@dataclass
class Expanded:
    text: str = ""
    offsets: list[int] = field(default_factory=list)
    places: list[Place] = field(default_factory=list)
    """Where the text from each of the `offsets` on was written."""
    theorems: dict[str, Numbering] = field(default_factory=dict)
    notes: list[tuple[Place, str]] = field(default_factory=list)
    """The files and definitions that were left out, and why."""

    def place(self, offset: int) -> Place:
        return self.places[bisect_right(self.offsets, offset) - 1]


def expand(path: Path, folder: Path, *, tex: bool) -> Expanded:
    """The text of the file. With `tex`, comments go and files below `folder` are included."""
    return _MacroExpander(path, folder, tex).run()


class _MacroExpander:
    def __init__(self, path: Path, folder: Path, tex: bool) -> None:
        self.path, self.folder, self.tex = path, Path(os.path.realpath(folder)), tex
        self.result, self.macros = Expanded(), dict[str, _Macro]()
        self.pending: list[_Token] = []
        """The tokens that are still to come, with the next one last."""
        self.place, self.work, self.packages = Place(path.name, 1), 0, set[Path]()
        self.uses = 0
        self.commands: dict[str, Callable[[str], None]] = {}
        for names, command in {
            "newcommand renewcommand providecommand DeclareRobustCommand": self._new_command,
            "NewDocumentCommand RenewDocumentCommand": self._document_command,
            "DeclareDocumentCommand": self._document_command,
            "def gdef edef": self._def,
            "let": self._let,
            "DeclareMathOperator": self._operator,
            "DeclarePairedDelimiter DeclarePairedDelimiterX": self._delimiter,
            "DeclarePairedDelimiterXPP": self._delimiter,
            "IfValueTF IfValueT IfNoValueTF IfNoValueF IfBooleanTF IfBooleanT": self._branch,
            "newenvironment renewenvironment": self._environment,
            "newtheorem": self._theorem,
            "numberwithin counterwithin": self._within,
            "iffalse ifnum": self._condition,
            **({"input include subfile usepackage RequirePackage": self._include} if tex else {}),
        }.items():
            self.commands |= {"\\" + name: command for name in names.split()}

    def run(self) -> Expanded:
        self._load(self.path)
        self._push_tokens([(match[0], self.place) for match in _TEXT.finditer(_BUILT_IN)])
        result, parts, length, last = self.result, [""], 0, None
        result.offsets, result.places = [0], [self.place]
        while self.pending:
            text, self.place = self.pending.pop()
            if text[0] == "\\" and self._expands(text):
                continue
            if self.place != last:
                result.offsets.append(length)
                result.places.append(last := self.place)
            # A command and a letter that came apart must stay two tokens.
            if text[0].isalpha() and parts[-1][:1] == "\\" and parts[-1][-1].isalpha():
                text = " " + text
            parts.append(text)
            length += len(text)
        result.text = "".join(parts)
        return result

    def _expands(self, name: str) -> bool:
        if name in (r"\begin", r"\end"):
            opening = "".join(text for text, _ in self.pending[:-4:-1])
            if name + opening in self.macros:
                del self.pending[-3:]
                name += opening
        if macro := self.macros.get(name):
            self._call(macro)
        elif command := self.commands.get(name):
            command(name)
        return bool(macro or command)

    def _load(self, path: Path) -> None:
        text = re.sub(r"\r\n?", "\n", read_text(path, limits.FILE_BYTES))
        tokens, place = [], Place(Path(os.path.relpath(path, self.path.parent)).as_posix(), 1)
        for match in (_TEX if self.tex else _TEXT).finditer(text):
            if not match["skipped"]:
                tokens.append((match[0], place))
            elif match[0].endswith("\n") and text.startswith("\n", match.end()):
                tokens.append(("\n", place))  # a blank line after a comment ends the paragraph
            if "\n" in match[0]:
                place = Place(place.file, place.line + match[0].count("\n"))
        self._push_tokens(tokens)

    def _push_tokens(self, tokens: list[_Token]) -> None:
        self.work, self.uses = self.work + sum(len(text) for text, _ in tokens), self.uses + 1
        if self.uses > limits.MACRO_USES:
            fault = f"macros and included files may be used {limits.MACRO_USES:,} times"
            raise LimitError(f"{self.place}: {fault}; does one use itself?")
        if self.work > limits.EXPANSION:
            fault = f"macros and included files may expand to {limits.EXPANSION:,} characters"
            raise LimitError(f"{self.place}: {fault}; does one use itself?")
        self.pending += reversed(tokens)

    def _next(self) -> str:
        """The next token that is no space, which is left to be taken."""
        while self.pending and self.pending[-1][0].isspace():
            self.pending.pop()
        return self.pending[-1][0] if self.pending else ""

    def _accept(self, text: str) -> bool:
        spaces = 1
        while spaces < len(self.pending) and self.pending[-spaces][0].isspace():
            spaces += 1
        if found := bool(self.pending) and self.pending[-spaces][0] == text:
            del self.pending[-spaces:]
        return found

    def _until(self, closer: str) -> list[_Token]:
        """The tokens up to `closer` outside braces."""
        tokens: list[_Token] = []
        depth, start = 0, self.place
        while self.pending:
            token = self.pending.pop()
            if token[0] == closer and depth <= 0:
                return tokens
            depth += (token[0] == "{") - (token[0] == "}")
            tokens.append(token)
        raise InputError(f"{start}: the argument of this command is never closed")

    def _argument(self) -> list[_Token]:
        if not self._next() or self._next() == "}":
            return []
        text, place = self.pending.pop()
        if text == "{":
            return self._until("}")
        if text[0] not in "\\#" and text[1:]:
            self.pending.append((text[1:], place))
            text = text[0]
        return [(text, place)]

    def _optional(self) -> list[_Token] | None:
        return self._until("]") if self._accept("[") else None

    def _word(self) -> str:
        return "".join(_texts(self._argument())).strip()

    def _given(self, kind: str) -> list[_Token]:
        """One argument of a macro."""
        if kind == "m":
            return self._argument()
        if kind == "s":
            return [("*" if self._accept("*") else _ABSENT, self.place)]
        if (found := self._optional()) is not None:
            return found
        default = _ABSENT if kind == "o" else kind[2:-1]
        return [(match[0], self.place) for match in _TEXT.finditer(default)]

    def _branch(self, command: str) -> None:
        r"""`\IfValueTF` and its kin, which ask whether an optional argument was given."""
        holds = (self._word() == _ABSENT) == ("NoValue" in command)
        branches = {letter: self._argument() for letter in re.findall("T|F", command)}
        self._push_tokens(branches.get("T" if holds else "F", []))

    def _call(self, macro: _Macro) -> None:
        place, given = self.place, list[list[_Token]]()
        if macro.sized and not self._accept("*"):
            self._optional()
        given += map(self._given, macro.arguments)
        tokens: list[_Token] = []
        for text in macro.body:
            if text[0] == "#" and text[1:].isdigit() and int(text[1:]) <= len(given):
                tokens += given[int(text[1:]) - 1]
            else:
                tokens.append((text.removeprefix("#") if text[:2] == "##" else text, place))
        self._push_tokens(tokens)

    def _define(self, name: str, macro: _Macro) -> None:
        if name not in _KEPT:
            self.macros[name] = macro

    def _signature(self) -> list[str]:
        count, default = "".join(_texts(self._optional() or [])).strip(), self._optional()
        arguments = ["m"] * int(count) if count in [*"123456789"] else []
        if default is not None:
            arguments[:1] = ["O{" + "".join(_texts(default)) + "}"]
        return arguments

    def _new_command(self, command: str) -> None:
        self._accept("*")
        name, signature, body = self._word(), self._signature(), _texts(self._argument())
        if command != r"\providecommand" or name not in self.macros or name in _USUAL:
            self._define(name, _Macro(body, signature))

    def _def(self, _: str) -> None:
        name, pattern = self._word(), [x.strip() for x in _texts(self._until("{")) if x.strip()]
        body = _texts(self._until("}"))
        if pattern == [f"#{i + 1}" for i in range(len(pattern))]:
            self._define(name, _Macro(body, "m" * len(pattern)))
        else:
            self._leave_out(name)

    def _document_command(self, _: str) -> None:
        name, pattern, body = self._word(), self._word(), _texts(self._argument())
        kinds = r"[mso]|O\{[^{}]*\}"
        if not re.sub(kinds, "", pattern).strip():
            self._define(name, _Macro(body, re.findall(kinds, pattern)))
        else:
            self._leave_out(name)

    def _leave_out(self, name: str) -> None:
        self.macros.pop(name, None)
        self.result.notes.append(
            (self.place, f"{name} has delimited arguments, which are not read")
        )

    def _let(self, _: str) -> None:
        name = self._word()
        self._accept("=")
        other = self._word()
        if other in self.macros:
            self._define(name, self.macros[other])
        elif other and other not in (r"\relax", r"\undefined", name):
            # A space after it keeps its present meaning, should it be given a new one.
            self._define(name, _Macro([other + " " * other[1:].isalpha()]))

    def _operator(self, _: str) -> None:
        self._accept("*")
        self._define(self._word(), _Macro([r"\operatorname", "{", *_texts(self._argument()), "}"]))

    def _delimiter(self, command: str) -> None:
        """With `X` it has a body of its own, and with `XPP` also text before and after."""
        name, arguments = self._word(), self._signature() if "X" in command else ["m"]
        before = _texts(self._argument()) if "PP" in command else []
        opening, closing = _texts(self._argument()), _texts(self._argument())
        after = _texts(self._argument()) if "PP" in command else []
        body = _texts(self._argument()) if "X" in command else ["#1"]
        text = [*before, r"\left", *opening, *body, r"\right", *closing, *after]
        self._define(name, _Macro(text, arguments, sized=True))

    def _environment(self, _: str) -> None:
        """One that wraps another is expanded. Any other keeps its name, which says what it is."""
        self._accept("*")
        name, signature = self._word(), self._signature()
        opening, closing = _texts(self._argument()), _texts(self._argument())
        if {r"\begin", r"\["} & {*opening} and "proof" not in name.lower():
            self.macros[rf"\begin{{{name}}}"] = _Macro(opening, signature)
            self.macros[rf"\end{{{name}}}"] = _Macro(closing)

    def _theorem(self, _: str) -> None:
        starred, name, shared = self._accept("*"), self._word(), self._optional()
        title, within = self._word(), "".join(_texts(self._optional() or []))
        counter = "".join(_texts(shared)) if shared else name
        if other := self.result.theorems.get(counter):
            within = other.within
        self.result.theorems[name] = Numbering(title, "" if starred else counter, within)

    def _within(self, _: str) -> None:
        counter, within, theorems = self._word(), self._word(), self.result.theorems
        theorems |= {
            k: x._replace(within=within) for k, x in theorems.items() if x.counter == counter
        }

    def _condition(self, command: str) -> None:
        r"""Keep one branch of `\iffalse`, or of an `\ifnum` that compares a macro with a digit."""
        holds = False
        if command == r"\ifnum":
            left, equals, right = self._word(), self._accept("="), self._word()
            value = "".join(self.macros[left].body) if left in self.macros else left
            holds = not equals or value.strip() == right
        branches, depth = [list[_Token]()], 0
        while self.pending and ((token := self.pending.pop())[0] != r"\fi" or depth):
            depth += (token[0].startswith(r"\if") and token[0] != r"\iff") - (token[0] == r"\fi")
            if token[0] == r"\else" and not depth:
                branches.append([])
            else:
                branches[-1].append(token)
        self._push_tokens([*branches, []][not holds])

    def _include(self, command: str) -> None:
        package = command in (r"\usepackage", r"\RequirePackage")
        self._optional()
        if self._next() == "{" or not self.pending:
            names = self._word().split(",") if package else [self._word()]
        else:
            names = self.pending.pop()[0].split()[:1]
        for name in reversed([name.strip() for name in names]):
            spellings = [name + ".sty"] if package else [name + ".tex", name]
            paths = (self.path.parent / spelling for spelling in spellings)
            path = next((x for x in paths if os.path.isfile(x)), None)
            if path and not Path(os.path.realpath(path)).is_relative_to(self.folder):
                fault = (
                    "is outside the paper's folder: allow a folder that holds both with --folder"
                )
                self.result.notes.append((self.place, f"{name} {fault}"))
            elif path and path not in self.packages:
                self.packages |= {path} if package else set()
                self._load(path)
            elif not package:
                self.result.notes.append((self.place, f"{name} was not found"))


def _texts(tokens: list[_Token]) -> list[str]:
    return [text for text, _ in tokens]
