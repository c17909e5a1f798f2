"""Text to theorems: the stages by which a `.proof` file is read. Trusted."""

from exact.audit.sizes import oversized
from exact.audit.theorems import Citable, Theorem, linked
from exact.base.errors import LimitError
from exact.syntax.blocks import Block
from exact.syntax.data_rule import faults
from exact.syntax.derivations import DerivationParser
from exact.syntax.tokens import ParseError, Problems, Source


def parse(text: str, name: str, citable: Citable = dict) -> list[Theorem]:
    """The blocks of one file. `citable` gives the theorems of other files, if any is cited.

    >>> [theorem] = parse("theorem t  let x : real  assume x > 0  show 0 < x < 2*x", "t.proof")
    >>> [step.text for step in theorem.steps]
    ['0 < x', 'x < 2*x']
    """
    source = Source.of(text, name)
    if source.has_latex():
        from exact.latex.inline import to_plain

        source = to_plain(source)
    reader = DerivationParser(source)
    blocks, problems = reader.blocks(), reader.problems
    unreadable = bool(problems)
    for block in blocks:
        check(block, source, problems)
    if unreadable:
        problems.raise_any()  # a citation may name what could not be read
    # Citations wait for the whole file, so that a later theorem is told from an unknown one.
    stated: dict[str, Theorem | None] = {block.name: None for block in blocks}
    for block in blocks:
        stated[block.name] = linked(block, source, stated, citable, problems)
    problems.raise_any()
    return list(filter(None, stated.values()))


def check(block: Block, source: Source, problems: Problems) -> None:
    """Note what can be read and is still refused: a huge constant, or a restriction of the data."""
    if found := oversized(block.statements()):
        span = block.spans.get(found[0]) or next(iter(block.spans.values()))
        problems.add(span[0].line, LimitError(source.point_at(*span, found[1])))
    for span, fault in faults(block):
        problems.add(span[0].line, ParseError(source.point_at(*span, fault)))
