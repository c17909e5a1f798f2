"""Follows the argument of a paper: which premises are in force at each of its steps."""

import re
from collections.abc import Iterable

from exact.latex.items import LatexError
from exact.latex.notation import RELATIONS
from exact.latex.papers import phrases
from exact.latex.papers.formulas import Formula
from exact.latex.papers.hypotheses import Hypotheses
from exact.latex.papers.macros import Place
from exact.latex.papers.passages import KINDS, Heading, Mark, Opening, Sentence
from exact.latex.papers.premises import Context, Extent, Note, Step, Unit, is_definition, ranged
from exact.latex.papers.prose import Part, Prose, Said
from exact.latex.papers.usage import Usage
from exact.latex.tree import Node, free_names, is_statement, links, operands

_TITLE = re.compile(rf"(?i)\b(?:{'|'.join(KINDS)}) \d+(?:\.\d+)*")
_HYPOTHESES = ("let", "suppose", "if", "for", "where")


class Argument:
    """Reads the parts of one chapter in turn into `units`."""

    def __init__(self, usage: Usage, units: list[Unit]) -> None:
        self.usage, self.units, self.prose = usage, units, Prose(usage)
        self.known = Hypotheses(usage)
        self.open: list[tuple[str, Unit, Context]] = []
        """The kind of each environment that is open, its unit, and what was in force before it."""
        self.section, self.sections, self.in_book = "Text", 0, False
        self.text: Unit | None = None
        self.stated: Unit | None = None
        """The last theorem, which the next proof belongs to."""
        self.cited: list[str] = []
        self.mentioned: set[str] = set()
        self.events: list[tuple[Unit | None, Node]] = []
        """The named events, and the uniform bounds that a unit has said to be likely."""

    @property
    def kind(self) -> str:
        return self.open[-1][0] if self.open else ""

    def unit(self, place: Place) -> Unit:
        if self.open:
            return self.open[-1][1]
        self.text = self.text or self._new_unit(self.section, "text", place)
        return self.text

    def _new_unit(self, title: str, kind: str, place: Place) -> Unit:
        self.units.append(Unit(title, kind, place, self.usage))
        return self.units[-1]

    def heading(self, heading: Heading) -> None:
        words = re.sub(r"\\[A-Za-z]+|[{}$]", "", heading.title)
        self.section, self.text, self.cited = " ".join(words.split()) or "Text", None, []
        self.in_book |= not heading.level
        self.known.end_section(major=heading.level <= 1, in_book=self.in_book)
        self.sections += bool(self.mentioned)

    def opening(self, opening: Opening) -> None:
        before, proved = self.known.context, self.stated if opening.kind == "proof" else None
        unit = proved or self._new_unit(opening.title, opening.kind, opening.place)
        unit.labels |= {*re.findall(r"[A-Z][a-z]{3,}", opening.name)[:1]} if not proved else set()
        self.known.context = proved.context if proved else before
        self.open.append((opening.kind, unit, before))
        self.text, self.cited = None, []

    def mark(self, mark: Mark) -> None:
        if mark.kind == "label" and self.open:
            self.open[-1][1].labels.add(mark.text)
        elif mark.kind == "closing" and self.open:
            kind, unit, before = self.open.pop()
            if kind in ("theorem", "fact"):
                unit.context, self.stated = self.known.context, unit
            elif kind == "proof":
                self.stated = None
            if kind != "definition":
                self.known.context = before
            if kind == "fact":
                self.known.grant(unit.steps, {unit.title, *unit.labels})
            self.cited = []

    def sentence(self, sentence: Sentence, parts: list[Part]) -> None:
        unit, text = self.unit(sentence.place), str(sentence)
        words = {part for part in parts if isinstance(part, str)}
        formulas = [part for part in parts if isinstance(part, Formula)]
        references = [x.text for x in sentence.parts if isinstance(x, Mark)]
        references += [label for formula in formulas for label in formula.labels("ref")]
        references += _TITLE.findall(
            " ".join([text, *(x.math.text for x in formulas if x.math.display)])
        )
        names = re.findall(r"\b[A-Z][a-z]{3,}", " ".join([text, *(x.math.text for x in formulas)]))
        self.cited += [
            *references,
            *(x for x in names if self.known.context.of(f"[{x.lower()}]", "given")),
        ]
        self.known.start(text, sentence.place, unit, local=self.kind not in ("", "definition"))
        if self.kind == "theorem" and words & {"under", "assumptions", "hypotheses", "setting"}:
            self._take_over(references)
        said = (
            [self._settled(x, words) for x in self.prose.said(parts)]
            if formulas or "event" in words or words & phrases.NOUNS
            else []
        )
        supposes = bool(words & {"suppose", "assume"}) and not any(
            x.role in (*_HYPOTHESES, "event") for x in said
        )
        if supposes or (words & phrases.HEDGES and self.kind not in ("", "definition")):
            self.known.unread(set(), self._extent(Said("suppose"), words))
        self._follow(said, words, unit)
        self.mentioned.update(
            name for x in formulas for tree in x.clauses for name in free_names(tree)
        )
        self.known.end_sentence()

    def _take_over(self, references: list[str]) -> None:
        """ "Under the assumptions of Theorem 1"."""
        for unit in self.units:
            if unit.kind == "theorem" and {unit.title, *unit.labels} & {*references}:
                for premise in unit.context:
                    if premise not in self.known.context:
                        self.known.context = self.known.context.having(premise)

    def _settled(self, said: Said, words: set[str]) -> Said:
        """Decide what a formula is that no word introduces."""
        tree, asserting = said.tree, self.kind in ("theorem", "fact", "proof")
        if tree and tree.op == "chain" and not said.subject:
            relation, value = tree.args[1].text, operands(tree)[1]
            names_event = is_definition(tree) and is_statement(value)
            if relation == ":=" or names_event or (relation == r"\to" and "as" in words):
                return said._replace(role="let")
        if said.role != "stated" or not said.formula:
            return said
        if said.subject:
            return said._replace(role="claim" if self.kind == "proof" else "let")
        if not tree:
            return said._replace(role="claim" if asserting or said.formula.math.display else "let")
        name = ranged(tree) or (tree.args[0] if is_definition(tree) or tree.op == "maps" else None)
        fresh = name and name.text not in self.mentioned
        unknown = name and not self.known.context.of(name.text, "define")
        is_value = tree.op == "chain" and len(tree.args) == 2 and operands(tree)[1].op == "number"
        variable = (
            name and name.text in self.usage.variables - self.usage.ends and not is_definition(tree)
        )
        if (
            (fresh and self.kind not in ("theorem", "fact"))
            or variable
            or (tree in said.formula.chosen and not asserting)
        ):
            return said._replace(role="let" if not variable else "for")
        if not asserting and ranged(tree) and (unknown or (is_value and self.kind == "example")):
            return said._replace(role="where")
        background = self.kind in ("", "definition") and not said.formula.math.display
        unsure = background and not said.hedge and not self._has_numbers(tree)
        return said._replace(role="given" if unsure else "claim")

    def _has_numbers(self, tree: Node) -> bool:
        return (
            tree.op == "chain"
            and operands(tree)[-1].op == "number"
            and bool({"=", "~"} & {x.text for x in tree.args[1:]})
        )

    def _extent(self, said: Said, words: set[str]) -> Extent:
        local = self.kind not in ("", "definition")
        if said.role == "if" and self.kind not in ("theorem", "fact"):
            return "sentence"
        if local:
            return "unit"
        name = said.tree and ranged(said.tree)
        if said.role == "for" and not (name and name.text in self.usage.variables):
            return "sentence"
        if words & {"if", "when"} and not (
            said.tree and is_definition(said.tree) and is_statement(operands(said.tree)[1])
        ):
            return "sentence"
        valued = said.tree and self._has_numbers(said.tree)
        lasting = (
            "throughout" in words
            or "from" in words
            or not self.sections
            or self.kind == "definition"
        )
        passing = said.role == "event" or valued or (said.role == "suppose" and not lasting)
        return "section" if passing or "section" in words else "chapter"

    def _follow(self, said: list[Said], words: set[str], unit: Unit) -> None:
        """Premises count from where they stand, but "where" and "if" also reach back."""
        places = range(len(said))
        claims = [i for i in places if said[i].role == "claim" and said[i].formula]
        confidence = next((i for i in places if said[i].role in ("confidence", "surely")), None)
        ranges = [x for x in said if x.role == "for"]
        inside = [
            said[i]
            for i in places
            if said[i].role == "for"
            and claims
            and confidence is not None
            and i > min(confidence, claims[0])
        ]
        early = {i for i in places if said[i].role in ("if", "for", "where", "members", "unread")}
        last = max(claims, default=-1)
        early |= {
            i
            for i in places
            if i > last >= 0
            and (said[i].role == "event" or (said[i].role == "let" and "where" in words))
        }
        order = sorted(
            places, key=lambda i: claims[0] - 0.5 if claims and i in early and i > claims[0] else i
        )
        order.sort(key=lambda i: said[i].role not in ("for", "members"))
        for place in order:
            item = said[place]
            if item.role == "claim":
                self._claim(
                    item, said[confidence] if confidence is not None else None, inside, words, unit
                )
            elif item.role == "event":
                self._event(item, words)
            elif item.role == "unread" and not item.tree:
                self.known.unread(
                    set(), "unit" if self.kind not in ("", "definition") else "sentence"
                )
            elif item.role not in ("confidence", "surely"):
                extent = "sentence" if item in inside else self._extent(item, words)
                for rest in self.known.add(item, extent, ranges):
                    self._claim(item._replace(tree=rest), None, [], words, unit)
                self._note_event(item)

    def _note_event(self, said: Said) -> None:
        if said.tree and is_definition(said.tree) and self.usage.states(operands(said.tree)[1]):
            self.events += [(None, said.tree.args[0])] * (not said.tree.args[0].args)

    def _event(self, said: Said, words: set[str]) -> None:
        earlier = (tree for unit, tree in reversed(self.events) if unit is not self.known.unit)
        if tree := said.tree or next(earlier, None):
            self.known.restrict(tree, self._extent(said, words))
        else:
            self.known.unread(set(), self._extent(said, words))

    def _claim(
        self, said: Said, confidence: Said | None, inside: list[Said], words: set[str], unit: Unit
    ) -> None:
        formula, tree = said.formula, said.tree
        if not formula or not tree or said.subject:
            text = "it is said in words" if said.subject or not formula else formula.faults[0]
            unit.notes.append(
                Note(
                    formula.place() if formula else self.known.place,
                    f"not read ({text}): {_excerpt(formula, self.known.sentence)}",
                )
            )
            return
        hedge = said.hedge or "probability" * ("probability" in words and not confidence)
        level = confidence and (confidence.tree or Node("number", "1"))
        context, trees = self.known.context, list[tuple[Node, Place]]()
        try:
            tree = self.known.completed(tree)
            if level:
                tree = self.known.for_all(tree, inside)
                self.events += [(unit, tree)] * (tree.text == "forall")
            trees = list(self._links(tree, formula))
        except LatexError as error:
            formula.refuse(str(error))
            unit.notes.append(Note(formula.place(), f"not read ({error}): {_excerpt(formula, '')}"))
        for link, place in trees:
            stating = self.kind in ("theorem", "fact")
            unit.steps.append(
                Step(
                    link,
                    context,
                    formula,
                    self.known.sentence,
                    place,
                    tuple(self.cited),
                    level,
                    hedge,
                    stating,
                )
            )

    def _links(self, tree: Node, formula: Formula) -> Iterable[tuple[Node, Place]]:
        if tree.op == "chain":
            return [(link, formula.place(link.args[1])) for link in links(tree)]
        if not (is_statement(tree) or self.usage.states(tree)) and tree.op != "typed":
            raise tree.error("it is a term, and states nothing")
        relation = next((x for x in _outer_links(tree) if x.text in RELATIONS), tree)
        return [(tree, formula.place(relation))] * (tree.op != "typed")


def _outer_links(tree: Node) -> Iterable[Node]:
    """The relations of a statement that stand in no term and in no binding."""
    if tree.op == "chain":
        return tree.args[1:]
    inner = tree.args[-1:] if tree.op in ("binder", "limit", "implies") else tree.args
    return (link for arg in inner for link in _outer_links(arg))


def _excerpt(formula: Formula | None, sentence: str) -> str:
    return (
        " ".join(formula.math.text.split())
        if (formula and not formula.parts and formula.faults) or (formula and not sentence)
        else sentence
    )
