"""Follows the argument of a paper: which premises are in force at each of its steps."""

import re
from collections.abc import Iterable
from functools import reduce

from exact.latex.items import LatexError
from exact.latex.papers import phrases
from exact.latex.papers.formulas import Formula, Part
from exact.latex.papers.hypotheses import Hypotheses, has_chance
from exact.latex.papers.macros import Place
from exact.latex.papers.memory import Memory
from exact.latex.papers.passages import KINDS, Heading, Mark, Opening, PaperSentence
from exact.latex.papers.possible_claims import as_claims, possible_conclusions
from exact.latex.papers.premises import (
    DESCRIBING,
    Extent,
    Note,
    PaperStep,
    Premise,
    Premises,
    Unit,
    is_definition,
    is_recurrence,
    is_value,
    mentions,
    ranged,
)
from exact.latex.papers.prose import Prose, Said, footing_of, unread, without_asides
from exact.latex.papers.trusting import unknown_of
from exact.latex.papers.usage import Usage
from exact.latex.tree import Tree, free_names, infix, is_statement, joined, links, operands, walk
from exact.latex.vocabulary import RELATIONS

_TITLE = re.compile(rf"(?i)\b(?:{'|'.join(KINDS)}) (?:\d+|[A-Z](?=\.\d))(?:\.\d+)*")
_EXAMPLES = {"example", "instance", "say", "e.g.", "concretely", "numerically"}
_RECALLING = {"above", "before", "also", "again", "further", "addition", "moreover"}
_DECIMALS = re.compile(r"(?=.*\d\.\d)[\d., ]+")
_QUANTITY = re.compile(r"(?<=[a-z] )\$?(\d[\d,]*\d)\$? (?:[a-z-]+ )?[a-z]{3,}s\b")
_FREE = ("plain", "guess", "count", "define")
_HYPOTHESES = ("let", "suppose", "if", "for", "where")


class Argument:
    """Reads the parts of one chapter in turn into `units`."""

    def __init__(self, usage: Usage, units: list[Unit]) -> None:
        self.usage, self.units, self.known = usage, units, Hypotheses(usage)
        self.prose = Prose(usage, lambda name: bool(self.known.context.of(name, "define")))
        self.memory = Memory(self.known)
        self.open: list[tuple[str, Unit, Premises]] = []
        """The kind of each environment that is open, its unit, and what was in force before it."""
        self.section, self.sections, self.in_book = "Text", 0, False
        self.text: Unit | None = None
        self.stated: Unit | None = None
        """The last theorem, which the next proof belongs to."""
        self.cited: list[str] = []
        self.ranges: list[Said] = []
        """What the sentence says after "for"."""
        self.cases: list[list[Premise]] = []
        """The conditions under which each earlier sentence of the open theorem states its claim."""
        self.words: set[str] = set()
        self.valued: set[str] = set()
        """The names that the sentence equates with numbers."""
        self.conditional = False
        """Whether an "if" follows "with probability" in the sentence."""
        self.has_condition = False
        """Whether a formula of the sentence stands after "if"."""
        self.mentioned: set[str] = set()
        self.events: list[tuple[Unit | None, Tree]] = []
        """The named events, and what was said to be likely, with the theorem that states it."""
        self.supposing, self.listing = False, False
        """Whether the last sentence leads to a list of hypotheses, and whether that has begun."""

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
        self.supposing = self.listing = False
        self.in_book |= not heading.level
        self.known.end_section(major=heading.level <= 1, in_book=self.in_book)
        self.sections += bool(self.mentioned)

    def opening(self, opening: Opening) -> None:
        self.known.end_passage() if not self.open and opening.title != "Footnote" else None
        before, title = self.known.context, opening.title
        proved = self._proved(opening) if opening.kind == "proof" else None
        title += f" at line {opening.place.line}" * (not any(map(str.isdigit, title)))
        unit = proved or self._new_unit(title, opening.kind, opening.place)
        unit.labels |= {*re.findall(r"[A-Z][a-z]{3,}", opening.name)[:1]} if not proved else set()
        self.known.context = proved.context if proved else before
        if opening.kind in ("theorem", "fact"):
            self.known.doubt_reports()
        self.open.append((opening.kind, unit, before))
        self.text, self.cited, self.cases = None, [*unit.cited], []
        self.supposing = self.listing = False

    def _proved(self, opening: Opening) -> Unit | None:
        """The theorem that the heading of a proof names, or else the last one."""
        named = {*re.findall(r"\[([^\[\]]*)\]", opening.name), *_TITLE.findall(opening.name)}
        theorems = (x for x in reversed(self.units) if x.kind in ("theorem", "fact"))
        found = next((x for x in theorems if {x.title, *x.labels} & named), None)
        return found if named else self.stated

    def mark(self, mark: Mark) -> None:
        if mark.kind == "label" and self.open:
            self.open[-1][1].labels.add(mark.text)
        elif mark.kind == "row" and mark.place:
            note = Note(mark.place, f"not checked (numbers in a table): {mark.text}")
            self.unit(mark.place).notes.append(note)
            self.unit(mark.place).unchecked += [note] * (self.kind == "theorem")
        elif mark.kind == "item":
            self.listing = self.supposing
        elif mark.kind == "end of list" and self.listing:
            self.supposing = self.listing = False
        elif mark.kind == "closing" and self.open:
            self._close(*self.open.pop())
            self.cited = []

    def _close(self, kind: str, unit: Unit, before: Premises) -> None:
        known = self.known
        if kind == "proof":
            self.stated, known.context = None, unit.context
            self._conclude(unit)
        elif kind in ("theorem", "fact"):
            if not unit.steps and not self.words & phrases.INFERRING:
                known.context = known.doubting(possible_conclusions(unit, known))
            if self.cases[1:]:
                known.context = known.doubting([x for case in self.cases for x in case])
            unit.context = known.context.without(lambda x: x.role == "claim" and x not in before)
            unit.cited, self.stated = self.cited, unit
        known.context = known.context if kind in ("definition", "assumption") else before
        labels = {f"[{label.lower()}]" for label in (unit.title, *unit.labels)}
        if kind == "proof":  # only what is stated without proof is taken on trust where it is cited
            trusted = {x.place for x in unit.steps if x.concludes and x.trusted}
            known.context = known.context.without(
                lambda x: bool(x.subjects & labels) and x.place not in trusted
            )
        for premise in unit.context if kind == "theorem" else ():
            if _lasts(premise) and not known.context.of(min(premise.subjects), *DESCRIBING):
                known.context = known.context.having(premise)
        for step in unit.steps if kind in ("theorem", "fact") else ():
            if not step.confidence and not step.hedge:
                known.context = known.context.having(known.granted(step, labels))

    def _conclude(self, unit: Unit) -> None:
        """What a theorem states may rest on the steps of its proof that are taken on trust."""
        premises = []
        for step in unit.steps:
            if step.trusted and not step.concludes and not step.confidence:
                local = [x for x in step.context if x.kind == "define" and x not in unit.context]
                if not any(unit.context.of(min(x.subjects), *DESCRIBING) for x in local):
                    premises += [*local, self.known.granted(step, {unknown_of(step, self.usage)})]
        for place, step in enumerate(unit.steps):
            if step.concludes and unit.kind != "fact":
                context = reduce(Premises.having, dict.fromkeys(premises), step.context)
                step = step._replace(context=context, cited=(*step.cited, *self.cited))
                unit.steps[place] = step._replace(trusted=bool(unknown_of(step, self.usage)))

    def sentence(self, sentence: PaperSentence, parts: list[Part]) -> None:
        unit, text = self.unit(sentence.place), str(sentence)
        parts, aside = without_asides(parts)
        if Formula in map(type, aside):
            unit.notes.append(Note(sentence.place, f"not read in full: {text}"))
        case = self.kind == "proof" and "case" in parts[:2] and Formula in map(type, parts)
        if self.listing or self.kind == "assumption" or (case and parts[0] == "case"):
            parts = ["suppose", *parts]
        words = {part for part in parts if isinstance(part, str)}
        words -= {"no"} if "than" in words else set()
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
        self.known.start(text, sentence.place, unit, self.kind, footing_of(parts))
        for name in sorted({x for formula in formulas for x in self.usage.ends_in(formula.items)}):
            self.known.count(name)
        if self.kind == "proof" and words & {"case", "cases"}:
            self.known.end_cases() if case or words & {"both", "either", "all", "other"} else None
        if self.kind == "theorem" and words & {"under", "assumptions", "hypotheses", "setting"}:
            self._take_over(references)
        spoken = formulas or "event" in words or words & (phrases.NOUNS | phrases.RESTRICTING)
        said = self.prose.said(parts) if spoken else []
        last = next((x for x in reversed(formulas) if x.states), None)
        self.valued = {x.tree.args[0].text for x in said if x.tree and is_value(x.tree)}
        said = [*as_claims(said, self.known, self.mentioned, self.kind)]
        said = [self._settled(x, words, last) for x in said]
        said = _without_alternatives(self._with_quantifiers([*_without_withdrawn(said)]))
        roles, supposes = {x.role for x in said}, bool(words & {"suppose", "assume"})
        leads = "following" in words or parts[-1:] in ([":"], ["that"])
        self.supposing = self.listing or (supposes and leads and "then" not in words)
        missed = supposes and not roles & {*_HYPOTHESES, "event"} and (self.listing or not leads)
        if missed or (words & phrases.HEDGES and self.known.local and "event" not in roles):
            self.known.unread(set(), self._extent(Said("suppose"), words))
        for item in said if {"let", "be"} <= words and not words & _RECALLING else ():
            if (
                item.subject
                and item.role == "let"
                and item.tree
                and item.tree.op in ("chain", "or")
            ):
                self.known.introduce(item.subject.text)
        if words & {"drop", "relax", "remove"} and words & {"assumption", "assumptions"}:
            supposed = [x for x in self.known.context if x.role == "suppose"]
            self.known.context, said = self.known.doubting(supposed), []
        steps, notes, self.words = len(unit.steps), len(unit.notes), words
        self._follow(said, words, unit)
        if self.kind == "theorem":
            referring = (
                references
                and words & {"holds", "hold"}
                and not words & {"assume", "suppose", "under", "if"}
            )
            self._check_statement(
                unit, unit.steps[steps:], bool(aside or referring or unit.notes[notes:])
            )
        placed = [y for x in said if x.formula for y in x.formula.parts]
        if any(_DECIMALS.fullmatch(x.math.text) and x not in placed for x in formulas):
            unit.notes.append(
                Note(sentence.place, f"not checked (no relation is stated of its numbers): {text}")
            )
        self.mentioned.update(stem for x in formulas if x.faults for stem in x.stems)
        self.mentioned.update(
            name for x in formulas for tree in x.clauses for name in free_names(tree)
        )
        self.memory.note(self.known.added)
        self.known.end_sentence()

    def _with_quantifiers(self, said: list[Said]) -> list[Said]:
        """After a hypothesis, "whenever $k > 0$" says for which `k` it is assumed."""
        roles = [x.role for x in said]
        if "claim" in roles or "suppose" not in roles:
            return said
        start, changed = roles.index("suppose"), list(said)
        for place, item in enumerate(said[start:], start):
            name = ranged(item.tree) if item.tree and item.role == "if" else None
            if name and name.text in self.usage.variables:
                changed[place] = item._replace(role="for")
        return changed

    def _check_statement(self, unit: Unit, steps: list[PaperStep], left_out: bool) -> None:
        """Note a sentence of a theorem that may claim more than its `steps`, and its conditions."""
        known = self.known
        in_words = unit.steps and not steps and not known.added
        if left_out or in_words or self.words & phrases.LOGICAL or any(x.hedge for x in steps):
            unit.unchecked.append(Note(known.place, known.sentence))
        conditions = [x for x in known.added if x.role == "if" and x in known.context]
        self.cases += [conditions] if steps and conditions else []

    def _take_over(self, references: list[str]) -> None:
        """ "Under the assumptions of Theorem 1"."""
        for unit in self.units:
            if unit.kind == "theorem" and {unit.title, *unit.labels} & {*references}:
                for premise in unit.context:
                    if premise not in self.known.context:
                        self.known.context = self.known.context.having(premise)

    def _settled(self, said: Said, words: set[str], last: Formula | None) -> Said:
        """Decide what a formula is that no word introduces. `last` ends its sentence."""
        tree, asserting = said.tree, self.kind in ("theorem", "fact", "proof")
        if said.role == "naming" and said.formula and said.formula.head:
            names = [x for clause in said.formula.head.clauses for x in free_names(clause)]
            new_name = len(names) == 1 and names[0] not in self.mentioned
            said = said._replace(role="let" if new_name else "stated")
        if said.role == "named event":
            return self._named_event(said)
        if said.role == "lost law" and tree:
            return said._replace(role="unread law")
        if tree and said.formula and said.role in ("claim", "stated") and not said.hedge:
            named = said.formula.chosen.get(tree) or (is_definition(tree) and tree.args[0])
            new = named and named.text not in self.mentioned and not said.subject
            concludes = self.kind in ("theorem", "fact") and said.formula is last
            concludes &= said.role == "claim"
            if (new and not concludes) or (is_recurrence(tree) and not self.known.local):
                return said._replace(role="let")
        if said.role == "claim" and said.subject and not self.known.local:
            of_law = tree and tree.op == "call" and tree.text in phrases.PROPERTIES_OF
            kinds = ("define",) if of_law else ("define", "assume", "values")
            stated = self.known.context.of(said.subject.text, *kinds)
            return said if stated else said._replace(role="let")
        if said.role == "lost":
            recalled = self.kind == "proof" and not words & {"let", "suppose", "assume"}
            return said._replace(role="surplus" if recalled else "unread")
        if tree and tree.op == "chain" and not said.subject:
            relation, value = tree.args[1].text, operands(tree)[1]
            names_event = is_definition(tree) and is_statement(value)
            if relation == ":=" or names_event or (relation == r"\to" and "as" in words):
                return said._replace(role="let")
        if (
            tree
            and said.formula
            and not said.subject
            and (role := self._by_name(said, tree, words))
        ):
            return said._replace(role=role)
        if said.role != "stated" or not said.formula:
            return said
        if said.subject:
            derived = self.kind == "proof" and said.subject.text in self.mentioned
            return said._replace(role="claim" if derived else "let")
        if not tree:
            return said._replace(role="claim" if asserting or said.formula.math.display else "let")
        name = ranged(tree) or (tree.args[0] if is_definition(tree) or tree.op == "maps" else None)
        fresh = name and name.text not in self.mentioned
        unknown = name and not self.known.context.of(name.text, "define")
        valued = tree.op == "chain" and len(tree.args) == 2 and operands(tree)[1].op == "number"
        variable = (
            name and name.text in self.usage.variables - self.usage.ends and not is_definition(tree)
        )
        if (
            (fresh and self.kind not in ("theorem", "fact"))
            or variable
            or (tree in said.formula.chosen and not asserting)
        ):
            return said._replace(role="let" if not variable else "for")
        setting = valued and self.kind == "example" and not self._is_calculated(tree, said.formula)
        if not asserting and ranged(tree) and (unknown or setting):
            return said._replace(role="where")
        defined = any(self.known.context.of(x, "define") for x in free_names(tree))
        background = self.kind in ("", "definition") or (self.kind == "example" and not defined)
        background &= not said.formula.math.display
        computed = self._has_numbers(tree) and not has_chance(tree)
        unsure = background and not said.hedge and not computed
        return said._replace(role="given" if unsure else "claim")

    def _is_calculated(self, tree: Tree, formula: Formula) -> bool:
        """Whether the value that it gives a defined name is a result, and not another choice."""
        if formula.math.display or tree.args[1].text != "=":
            return True
        context = self.known.context
        inputs = [
            name
            for premise in context.of(tree.args[0].text, "define")[-1:]
            for name in free_names(operands(premise.tree)[1])
            if name not in free_names(premise.tree.args[0])
        ]
        return bool(inputs) and all(x in self.valued or context.of(x, "define") for x in inputs)

    def _named_event(self, said: Said) -> Said:
        """The definition in "call this event $G$", of what was last said to be likely."""
        if not said.tree or not self.events or not is_statement(self.events[-1][1]):
            return said._replace(role="unread")
        self.usage.events.add(self.usage.stem(said.tree.text))
        self.usage.sets -= self.usage.events
        return Said(
            "let", said.formula, infix("chain", said.tree, said.tree, ":=", self.events[-1][1])
        )

    def _by_name(self, said: Said, tree: Tree, words: set[str]) -> str:
        """The role of a range or an equation, where what is known of its name overrules the cue."""
        context, name = self.known.context, tree.args[0] if is_definition(tree) else ranged(tree)
        if not name or said.hedge not in ("", "only", "some"):
            return ""
        inline = said.formula and not said.formula.math.display
        first = said.formula.clauses[0] if said.formula else tree
        trailing = (
            first is not tree and not inline and not is_definition(tree) and not ranged(first)
        )
        described = any(x.role != "for" for x in context.of(name.text, *DESCRIBING))
        if trailing and name.text in free_names(first) and not (described or name.args):
            return "for"  # as in "f(x) > 0, \qquad x > 1"
        if inline and said.role in ("claim", "stated") and self._is_another_value(tree):
            return "let"
        if said.role == "claim" and inline and not self.known.local:
            new = name.text not in self.mentioned and "then" not in words and "have" in words
            variable = name.text in self.usage.variables - self.usage.ends
            return ("for" if variable else "let") if new else ""
        if name.args or not is_definition(tree) or tree.args[2:]:
            return ""
        if said.role == "where" and self.known.proving and context.of(name.text, "define"):
            return "claim" * bool(free_names(operands(tree)[1]))  # it recalls a definition
        # Nothing could show that a free parameter has one value, so that is a choice.
        known = [x for x in context if name.text in x.subjects or name.text in free_names(x.tree)]
        free = all(x.about == name.text or x.kind in _FREE for x in known)
        free &= any(x.about == name.text for x in known) and not context.of(name.text, "define")
        chosen = said.role in ("claim", "stated") and self.kind not in ("theorem", "fact")
        return "let" * (free and chosen)

    def _is_another_value(self, tree: Tree) -> bool:
        """Whether an example that had `M = 50` goes on to `M = 500`."""
        earlier = self.known.context.of(tree.args[0].text, "define") if _is_setting(tree) else []
        return bool(earlier) and all(_is_setting(x.tree) for x in earlier[-1:])

    def _may_have_new_value(self, tree: Tree, formula: Formula) -> bool:
        """Whether a numeral in the words, as in "with 500 arms", may replace an earlier value."""
        shown = " ".join(formula.math.text.split())
        before = self.known.sentence.partition(shown)[0].partition("[display]")[0]
        if not (counted := {x.replace(",", "") for x in _QUANTITY.findall(before)}):
            return False
        values = [x for x in self.known.context if x.kind == "define" and is_value(x.tree)]
        written = {x.text for x in walk(tree, *(x.tree for x in values)) if x.op == "number"}
        earlier = any(x not in self.known.added for x in values)
        return earlier and bool(free_names(tree)) and bool(counted - written)

    def _has_numbers(self, tree: Tree) -> bool:
        return (
            tree.op == "chain"
            and not mentions(operands(tree)[-1])
            and bool({"=", "~"} & {x.text for x in tree.args[1:]})
            and not (is_definition(tree) and tree.args[-1].text in ("<", "<=", ">", ">="))
        )

    def _extent(self, said: Said, words: set[str]) -> Extent:
        if said.role == "if" and self.kind not in ("theorem", "fact", "assumption"):
            return "sentence"
        if self.known.local:
            return "unit"
        name = said.tree and ranged(said.tree)
        bounded = said.tree and (said.tree.op != "chain" or len(said.tree.args) > 2)
        if said.role == "for" and not (name and name.text in self.usage.variables and bounded):
            return "sentence"
        valued = said.tree and self._has_numbers(said.tree)
        event = said.tree and is_definition(said.tree) and is_statement(operands(said.tree)[1])
        if words & {"if", "when"} and not event and "otherwise" not in words:
            chosen = (said.role == "let" and valued) or not self.has_condition
            return "passage" if chosen else "sentence"
        lasting = (
            "throughout" in words
            or "from" in words
            or not self.sections
            or self.kind in ("definition", "assumption")
        )
        if "contradiction" in words:
            return "passage"
        instance = said.role not in ("let", "suppose") or words & _EXAMPLES
        if (
            valued
            and instance
            and said.tree
            and is_definition(said.tree)
            and "section" not in words
        ):
            return "passage"
        passing = said.role == "event" or valued or (said.role == "suppose" and not lasting)
        return "section" if passing or "section" in words else "chapter"

    def _follow(self, said: list[Said], words: set[str], unit: Unit) -> None:
        """Premises count from where they stand, but "where" and "if" also reach back."""
        places = range(len(said))
        claims = [i for i in places if said[i].role == "claim" and said[i].formula]
        confidence = next((i for i in places if said[i].role in ("confidence", "surely")), None)
        self.conditional = confidence is not None and any(x.role == "if" for x in said[confidence:])
        self.has_condition = any(x.role == "if" and x.tree and not x.subject for x in said)
        self.ranges = ranges = [x for x in said if x.role == "for"]
        inside = [
            said[i]
            for i in places
            if said[i].role == "for"
            and claims
            and confidence is not None
            and i > min(confidence, claims[0])
        ]
        cases: list[Premise] = []
        clause = 0
        for place in sorted(places, key=lambda i: _turn(said, i, claims, words)):
            item, count = said[place], len(self.known.added)
            if (
                item.role in ("if", "for", "where")
                and item.clause != clause
                and claims
                and place > claims[0]
            ):
                ended = [
                    x
                    for x in cases
                    if x.role == "if" or (item.tree and x.about in free_names(item.tree))
                ]
                self.known.context = self.known.context.without(ended.__contains__)
            item = item._replace(role="let") if item.role == "some" else item
            if item.role == "claim":
                self._claim(
                    item, said[confidence] if confidence is not None else None, inside, words, unit
                )
            elif item.role == "event":
                self._event(item, words)
            elif item.role == "unread" and not item.tree:
                lasting: Extent = "passage" if words & phrases.SETTING else "sentence"
                self.known.unread(set(), "unit" if self.known.local else lasting)
            elif item.role not in ("confidence", "surely", "surplus"):
                extent = "sentence" if item in inside else self._extent(item, words)
                for rest in self.known.add(item, extent, ranges):
                    self._rest_of_definition(item._replace(tree=rest), extent, words, unit)
                self._note_event(item)
            if item.role in ("if", "for", "where"):
                cases, clause = cases + self.known.added[count:], item.clause

    def _rest_of_definition(self, said: Said, extent: Extent, words: set[str], unit: Unit) -> None:
        """`K = |A| >= 2` may restrict the set, and a longer chain is a calculation."""
        rest, inline = said.tree, said.formula and not said.formula.math.display
        bound = rest and len(rest.args) == 2 and rest.args[1].text not in ("=", "~")
        if not (rest and bound and inline and mentions(rest)) or self.known.proving:
            self._claim(said, None, [], words, unit)
        elif operands(rest)[1].op == "number" or self.kind == "theorem":
            role = "suppose" if self.kind == "theorem" or said.role == "suppose" else "given"
            self.known.add(said._replace(role=role), extent, [])
        else:
            self._claim(said, None, [], words, unit)

    def _note_event(self, said: Said) -> None:
        if said.tree and is_definition(said.tree) and self.usage.states(operands(said.tree)[1]):
            name, event = operands(said.tree)[:2]
            self.events += [(None, name)] * (not name.args and _is_good(event))

    def _event(self, said: Said, words: set[str]) -> None:
        earlier = (tree for unit, tree in reversed(self.events) if unit is not self.known.unit)
        if not said.tree and any(x.role == "likely" for x in self.known.context.of("", "event")):
            return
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
        level = confidence and (confidence.tree or Tree("number", "1"))
        stating = self.kind in ("theorem", "fact")
        try:
            denial = min(words & phrases.DENYING, default="") if self.kind == "theorem" else ""
            if denial := denial or "not" * (said.hedge == "not"):
                raise tree.error(f"the sentence has the word '{denial}'")
            tree = self.known.completed(tree)
            tree = self.known.for_all(tree, inside) if level else tree
            trees = list(self._links(tree, formula))
            if level and stating and trees:
                # Events that are each likely need not be likely together.
                joint = [
                    x for x in unit.steps[-1:] if x.confidence and x.sentence == self.known.sentence
                ]
                del unit.steps[len(unit.steps) - len(joint) :]
                tree = joined("and", [*(x.tree for x in joint), tree])
                trees = [(tree, joint[0].place if joint else trees[0][1])]
        except LatexError as error:
            formula.refuse(str(error))
            unit.notes.append(Note(formula.place(), f"not read ({error}): {_excerpt(formula, '')}"))
            return
        if level and level.op == "sum" and level.args[0].text == "1":
            self.known.suggest("probability", operands(level)[-1])
        hedge = said.hedge and f"the sentence has the word '{said.hedge}', which was not read"
        beside = not formula.math.display or tree not in formula.clauses[:1]
        if beside and (x := ranged(tree)) and x.text in self.usage.variables:
            hedge = "this may only say where a variable ranges"
        if level and self.conditional:
            hedge = "the condition may be meant inside the probability"
        hedge = formula.guessed or hedge
        if self._may_have_new_value(tree, formula):
            hedge = "a number in the words of the sentence may replace an earlier value"
        if stating:
            self.known.particularise(tree)
        likely = not level and ("probability" in words or self._may_be_on_an_event(unit))
        earlier = self.cases[: -1 if words & phrases.CONTINUING else None] if stating else []
        context, cited = (
            self.known.doubting([x for case in earlier for x in case]),
            tuple(self.cited),
        )
        context = context if stating else self.memory.recalled(context, tree)
        for link, place in trees:
            step = PaperStep(
                link,
                context,
                formula,
                self.known.sentence,
                place,
                cited,
                level,
                hedge,
                likely,
                stating,
            )
            background = not self.known.local
            reported = background and not words & phrases.INFERRING
            name = "" if hedge else unknown_of(step, self.usage, reported=reported)
            unit.steps.append(step._replace(trusted=bool(name) or self.kind == "fact"))
            if name and not level:
                passing = any(x.role == "if" for x in self.known.added)
                lasting: Extent = "section" if self.sections else "chapter"
                lasting = lasting if background else "unit"
                self.known.trust(step, name, "sentence" if passing else lasting, self.ranges)
        if level and not has_chance(tree):
            self.events.append((unit if stating else None, tree))
            if self.kind == "proof":
                self.known.restrict(tree, "unit", alone=False)

    def _may_be_on_an_event(self, unit: Unit) -> bool:
        """Whether its theorem, or one that it cites, holds only with some probability."""
        units = (x for x, _ in self.events if x)
        likely = any(x is unit or {x.title, *x.labels} & {*self.cited} for x in units)
        likely |= unit.kind == "text" and any(x.confidence for x in unit.steps)
        return likely and not self.known.context.of("", "event")

    def _links(self, tree: Tree, formula: Formula) -> Iterable[tuple[Tree, Place]]:
        if tree.op == "chain":
            return [(link, formula.place(link.args[1])) for link in links(tree)]
        if not (is_statement(tree) or self.usage.states(tree)) and tree.op != "typed":
            raise tree.error("it is a term, and states nothing")
        relation = next((x for x in _outer_links(tree) if x.text in RELATIONS), tree)
        return [(tree, formula.place(relation))] * (tree.op != "typed")


def _without_withdrawn(said: list[Said]) -> Iterable[Said]:
    for item in said:
        if item.withdrawn and item.tree and item.role in (*_HYPOTHESES, "given"):
            yield from unread(item.formula, free_names(item.tree).values())
        else:
            yield item


def _without_alternatives(said: list[Said]) -> list[Said]:
    """A name that is given two values with no claim between them has neither for sure."""
    changed, last = list(said), dict[Tree, int]()
    for place, item in enumerate(said):
        if not item.tree or not is_value(item.tree):
            last = {} if item.role == "claim" else last
            continue
        name = item.tree.args[0]
        earlier = said[last[name]] if name in last else None
        if earlier and earlier.tree != item.tree and earlier.role in ("let", "where"):
            changed[last[name]] = changed[place] = Said("unread", item.formula, name)
        last[name] = place
    return changed


def _is_setting(tree: Tree) -> bool:
    """Whether it gives a name a value that is written out, and not one that is calculated."""
    return is_value(tree) and all(x.op != "call" for x in walk(tree))


def _is_good(event: Tree) -> bool:
    """Whether it looks like the event that a proof works on, and not like its complement."""
    if event.op == "chain":
        return event.args[1].text in ("<", "<=")
    return event.op in ("and", "not") or event.text == "forall"


def _lasts(premise: Premise) -> bool:
    """Whether it is a definition in a theorem that later ones are likely to use."""
    if premise.kind != "define":
        return False
    return premise.tree.args[1].text == ":=" or is_statement(operands(premise.tree)[1])


def _turn(said: list[Said], place: int, claims: list[int], words: set[str]) -> tuple[bool, float]:
    """When a thing that is said takes effect. A condition that follows a claim reaches back."""
    item, earlier = said[place], [i for i in claims if i < place]
    own = [i for i in earlier if said[i].clause == item.clause]
    last = len(earlier) == len(claims)
    reaches = item.role in ("unread", "restricted", *phrases.RANGES)
    reaches |= item.role in ("where", "for") and bool(own or last)
    reaches |= last and (item.role == "event" or (item.role == "let" and "where" in words))
    name = item.tree and ranged(item.tree)
    again = (x for x in said if x.clause < item.clause and x.tree and x.role == item.role)
    apart = own and name and any(x.tree and ranged(x.tree) == name for x in again)
    covered = own if item.role == "if" or apart else earlier * reaches
    leads = item.role in ("members", "some") or (
        item.role == "for" and not apart and bool(covered or not earlier)
    )
    return not leads, covered[0] - 0.5 if covered else place


def _outer_links(tree: Tree) -> Iterable[Tree]:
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
