"""From a paper's file to the text of its draft, and a row for each of its formulas."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from exact.base.errors import InputError, suggestion
from exact.latex.papers import markdown, tex
from exact.latex.papers.argument import Argument
from exact.latex.papers.descriptions import named_sets
from exact.latex.papers.formulas import Formula, Part
from exact.latex.papers.headings import framed
from exact.latex.papers.macros import expand
from exact.latex.papers.passages import (
    Heading,
    Mark,
    Math,
    Opening,
    PaperSentence,
    ends_clause,
    sentences,
)
from exact.latex.papers.phrases import CONTRACTIONS
from exact.latex.papers.premises import Note, Premise, Unit
from exact.latex.papers.usage import Usage
from exact.latex.papers.writing import Check, Group, Writer, comment

_TEX = (".tex", ".ltx", ".latex")
_PREFACE = """\
# A draft, and a guess: read it beside the paper before you rely on its verdicts.
# Each hypothesis stands under the sentence that it came from, and the types are inferred.
# A step is never refuted while its block has an `unread` line or an `opaque` name: state what
# that says, and delete it. What cannot be checked as it stands is `given`.
"""
_NOTHING = 'theorem no_step "The paper"\n  unread "no step was found"\n  given true\n'
_SPOKEN = {"<=": "at most", ">=": "at least", "<": "less than", ">": "greater than"}
"""The words for a sign that starts a formula in a sentence, as in "with probability $> p$"."""
_STATING = ("define", "assume", "given", "choice")
_Piece = PaperSentence | Heading | Opening | Mark


@dataclass(frozen=True)
class PaperDraft:
    text: str
    formulas: list[Formula]
    steps: int
    given: int
    """The steps that are taken on trust."""
    doubted: int
    """The other steps that can be proved but not refuted."""
    left_out: list[Note]
    """Files and macros."""

    def summary(self) -> str:
        displays = [formula for formula in self.formulas if formula.math.display]
        read = [formula for formula in displays if not formula.faults]
        opaque = sum(formula.opaque for formula in read)
        return (
            f"Displays: {len(read)} of {len(displays)} read, {opaque} of them with opaque parts.\n"
            f"Steps: {self.steps} drafted, {self.given} of them given, "
            f"and {self.doubted} more not open to refutation."
        )


def drafted(path: Path, check: Check, only: str | None, folder: Path) -> PaperDraft:
    """The draft of a paper, or of the theorem or equation `only` with the blocks that it cites.

    `check` is shown each block, and what it refuses is left as a comment.
    """
    is_tex = path.suffix.lower() in _TEX
    source = expand(path, folder, tex=is_tex)
    units: list[Unit] = []
    formulas: list[Formula] = []
    for chapter in _chapters(sentences(framed((tex if is_tex else markdown).passages(source)))):
        formulas += _follow(chapter, units)
    writer = Writer(check)
    blocks = {unit: writer.blocks(unit) for unit in units}
    if only is not None:
        blocks = _only(only, blocks, writer)
    left_out = [Note(*note) for note in source.notes]
    parts = [_PREFACE, _comments(left_out)]
    for unit, groups in blocks.items():
        parts.append(_comments([*unit.notes, *_unused(unit, writer.used)]))
        parts += [writer.rest_of(unit)]
        parts += ["\n".join(writer.lines(group, unit)) + "\n" for group in groups]
    plans = [plan for groups in blocks.values() for group in groups for plan in group.plans]
    checked = [plan for plan in plans if not plan.step.trusted]
    doubted = sum(bool(plan.doubts) or plan.step.formula.opaque for plan in checked)
    text = "\n".join(filter(None, [*parts, "" if writer.names else _NOTHING]))
    return PaperDraft(text, formulas, len(plans), len(plans) - len(checked), doubted, left_out)


def _unused(unit: Unit, used: set[Premise]) -> Iterator[Note]:
    """A note for each sentence that gave a hypothesis, and that no block or other note shows."""
    shown = {x.sentence for x in unit.premises if x in used}
    noted = {note.text.rpartition("): ")[2] for note in unit.notes}
    unread = {x.sentence for x in unit.premises if x.kind == "unread"}
    for premise in unit.premises:
        if premise.sentence in unread - noted:
            yield Note(premise.place, f"not read in full: {premise.sentence}")
        elif premise.kind in _STATING and premise.sentence not in shown | noted:
            why = (
                "not a standing assumption"
                if premise.footing == "reported"
                else "not needed by a step"
            )
            yield Note(premise.place, f"{why}: {premise.sentence}")


def _comments(notes: list[Note]) -> str:
    return "".join(
        f"{line}\n" for place, text in sorted({*notes}) for line in comment(f"{place}: {text}")
    )


def _chapters(pieces: Iterator[_Piece]) -> list[list[_Piece]]:
    """Symbols are used anew in each chapter, and no hypothesis outlasts one."""
    chapters: list[list[_Piece]] = [[]]
    for piece in pieces:
        chapters += [[]] if isinstance(piece, Heading) and not piece.level else []
        chapters[-1].append(piece)
    return chapters


def _parts(sentence: PaperSentence) -> Iterator[Part]:
    for part in sentence.parts:
        if isinstance(part, str):
            yield from _spelt_out(part.lower())
        elif isinstance(part, Math):
            formula = Formula.scanned(part)
            first = formula.items[0] if formula.items else None
            if first and not part.display and first.text in _SPOKEN and formula.items[1:]:
                yield from _SPOKEN[first.text].split()
                formula = formula.part(formula.items[1:])
            yield from [formula] if formula.items or formula.faults else []
            yield from (
                x.lower() if isinstance(x, str) else Formula.scanned(x) for x in formula.notes
            )
            yield from [","] * (part.display and ends_clause(part.text))


def _spelt_out(word: str) -> list[str]:
    word = word.replace("\u2019", "'").replace("imis", "imiz")
    for ending, meaning in CONTRACTIONS.items():
        if word.endswith(ending):
            return [word.removesuffix(ending), meaning]
    return [word]


def _follow(chapter: list[_Piece], units: list[Unit]) -> list[Formula]:
    parts = [list(_parts(piece)) if isinstance(piece, PaperSentence) else [] for piece in chapter]
    formulas = [x for sentence in parts for x in sentence if isinstance(x, Formula)]
    usage = Usage()
    usage.learn([(formula.text, formula.items) for formula in formulas])
    usage.sets |= {x for sentence in parts for x in named_sets(sentence)} - usage.non_sets()
    argument, display = Argument(usage, units), None
    for piece, sentence in zip(chapter, parts, strict=True):
        if isinstance(piece, PaperSentence):
            for before, formula in zip([display, *sentence], sentence, strict=False):
                if isinstance(formula, Formula) and formula.math.display:
                    formula.read(usage, display, next_to=before is display)
                    display = formula
                elif isinstance(formula, Formula):
                    formula.read(usage)
            argument.sentence(piece, sentence)
            continue
        display = display if isinstance(piece, Mark) and piece.kind != "closing" else None
        if isinstance(piece, Heading):
            argument.heading(piece)
        elif isinstance(piece, Opening):
            argument.opening(piece)
        else:
            argument.mark(piece)
    return formulas


def _only(label: str, blocks: dict[Unit, list[Group]], writer: Writer) -> dict[Unit, list[Group]]:
    chosen = [
        unit for unit in blocks if label.lower() == unit.title.lower() or label in unit.labels
    ]
    wanted = [x for unit in chosen for x in blocks[unit]] or list(writer.citable.get(label, []))
    if not chosen and not wanted:
        known = [*writer.citable, *(unit.title for unit in blocks)]
        raise InputError(
            f"no theorem or step has the label or title {label}{suggestion(label, known)}"
        )
    for group in wanted:
        wanted += [x for x in group.cited if x not in wanted]
    kept = {unit: [x for x in groups if x in wanted] for unit, groups in blocks.items()}
    return {unit: groups for unit, groups in kept.items() if groups or unit in chosen}
