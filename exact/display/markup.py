"""HTML that is built from its parts, so that any plain string in it stays text."""

from collections.abc import Iterable
from html import escape

from exact.audit.grading import FAILED, PASSED, UNDECIDED, status
from exact.audit.results import StepResult, TheoremResult
from exact.display.audit_report import verdict_of
from exact.display.labels import visible

_COLOURS = {PASSED: "#1a7f37", FAILED: "#c62828", UNDECIDED: "#8a6100"}


class Html(str):
    """Markup. Every other string is escaped."""


Content = str | Iterable["Content"]


def joined(content: Content) -> Html:
    if isinstance(content, Html):
        return content
    if isinstance(content, str):
        return Html("\n".join(escape(visible(line)) for line in content.split("\n")))
    return Html("".join(map(joined, content)))


def tag(name: str, *content: Content, **attributes: str) -> Html:
    """An element. The attribute `class` is spelled `class_`.

    >>> print(tag("p", "a < ", tag("i", "b"), class_="note"))
    <p class="note">a &lt; <i>b</i></p>
    """
    written = "".join(f' {key.rstrip("_")}="{joined(x)}"' for key, x in attributes.items())
    return Html(f"<{name}{written}>{joined(content)}</{name}>")


def badge(word: str, outcome: int) -> Html:
    """A verdict. It brings both of its colours, so it reads the same in any theme."""
    shape = "padding:0 .45em;border-radius:.3em;white-space:nowrap"
    return tag("span", word, style=f"color:#fff;background-color:{_COLOURS[outcome]};{shape}")


def block_badge(block: TheoremResult) -> Html:
    return badge(verdict_of(block), block.status)


def step_badge(block: TheoremResult, found: StepResult) -> Html:
    """A counterexample is meant to have a refuted step, and may have proved ones."""
    intended = block.theorem.counterexample and found.verdict == "refuted"
    return badge(found.verdict, status(found.verdict, intended))
