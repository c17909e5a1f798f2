"""Turns what a sentence defines or assumes into premises, with the quantifiers it leaves out."""

import re
from dataclasses import replace
from functools import reduce

from exact.latex import sets
from exact.latex.items import LatexError
from exact.latex.papers.formulas import SUBJECT, applying
from exact.latex.papers.macros import Place
from exact.latex.papers.phrases import PROPERTIES_OF, RANGES
from exact.latex.papers.premises import (
    DESCRIBING,
    Extent,
    Footing,
    Note,
    PaperStep,
    Premise,
    Premises,
    Unit,
    is_definition,
    is_list,
    is_recurrence,
    is_value,
    listed_place,
    mentions,
    range_of,
    ranged,
)
from exact.latex.papers.prose import Said
from exact.latex.papers.usage import Usage, base
from exact.latex.tree import (
    TRUE,
    Tree,
    free_names,
    infix,
    joined,
    node,
    operands,
    over,
    rewritten,
    substituted,
    variables,
    walk,
)

CHANCE = ("P", "E", "Var", "independent", "integrable")
_KINDS = {"iid": ("random", "independent", "identical"), "independent": ("random", "independent")}
_OF_DATA = ("random", "domain", "choice")
_INDEX, _TWO = Tree("name", "i"), Tree("number", "2")
_HALF = infix("product", _TWO, Tree("number", "1"), "/", _TWO)


def is_chance(tree: Tree) -> bool:
    return tree.op in ("call", "binder") and tree.text in CHANCE


def has_chance(*trees: Tree) -> bool:
    return any(map(is_chance, walk(*trees)))


def quantified(body: Tree, bindings: list[Tree]) -> Tree:
    return node("binder", "forall", body, *bindings, body) if bindings else body


class Hypotheses:
    """The premises in force, and the sentence that is being read."""

    def __init__(self, usage: Usage) -> None:
        self.usage, self.context = usage, Premises()
        self.sentence, self.place, self.local = "", Place("", 0), False
        self.proving, self.usual = False, dict[str, Tree]()
        """Whether a proof is being read, and the last range that a binder gave each variable."""
        self.unit: Unit | None = None
        self.earlier = self.context
        """What was in force before the formula that is being added."""
        self.before_section = self.context
        self.formula: object = None
        self.footing: Footing = "standing"
        """That of the sentence, if it is in the running text."""
        self.added: list[Premise] = []
        self.bound: set[str] = set()
        """The variables that a hypothesis of this sentence has been quantified over."""

    def start(self, sentence: str, place: Place, unit: Unit, kind: str, footing: Footing) -> None:
        """`kind` is that of the innermost open environment."""
        self.footing = "standing" if kind else footing
        self.sentence, self.place, self.unit = sentence, place, unit
        self.local, self.proving = kind not in ("", "definition", "assumption"), kind == "proof"
        self.added, self.bound = [], set()

    def count(self, name: str) -> None:
        """Note that the sentence ends a sum or a list with this name."""
        extent: Extent = "unit" if self.local else "chapter"
        known = (x for x in self.context.of(name, "count") if x not in self.before_section)
        if self.footing != "reported" and (extent, self.footing) not in {
            (x.extent, x.footing) for x in known
        }:
            premise = Premise("count", frozenset([name]), self.sentence, self.place)
            premise = replace(premise, extent=extent, footing=self.footing)
            self.context = self.context.having(premise)

    def doubt_reports(self) -> None:
        """What the text only reports is no hypothesis of a theorem. What is random stays so."""

        def is_data(name: str) -> bool:
            return name in self.usage.observed or bool(self.context.of(name, *_OF_DATA, "define"))

        def is_kept(x: Premise) -> bool:
            made = x.kind == "define" and any(map(is_data, x.mentioned - x.subjects))
            return x.footing != "reported" or x.kind in _OF_DATA or made

        self.context = self.doubting([x for x in self.context if not is_kept(x)])

    def _start_afresh(self, name: str, role: str) -> None:
        """End the type of a name that is introduced anew, and after "let" all its conditions.

        A bare "for" may only narrow the name, so there its type stays as a guess.
        """
        outer = [x for x in self.context.of(name, "assume", "count") if x.extent != "unit"]
        types = [x for x in outer if x.kind == "count" or x.tree.op == "typed"]
        self.usage.wholes.update(name for x in types if x.tree.text == "int")
        self.context = self.context.without(types.__contains__, name)
        if role == "let":
            others = [x for x in outer if x not in types and x.role != "define"]
            self.context = self.doubting([x for x in others if name in free_names(x.tree)])
        elif not re.search(r"(?i)\b(?:all|any|each|every)\b", self.sentence):
            guesses = (replace(x, footing="guessed") for x in types)
            self.context = reduce(Premises.having, guesses, self.context)

    def _footing(self, kind: str, tree: Tree, about: str) -> Footing:
        """A mere description may introduce a name, but does not narrow one that has a range."""
        if kind == "define" and self.local:
            return "guessed"
        if self.footing != "guessed":
            return self.footing
        if kind == "define" and tree.args[1].text == ":=":
            return "standing"
        name = tree.args[0].text if kind == "define" and not tree.args[0].args else about
        earlier = (x for x in self.context.of(name, "assume", "plain") if x not in self.added)
        narrows = any(
            x.kind == "plain" or (x.about == name and x.tree.op != "typed") for x in earlier
        )
        return "reported" if name and narrows and name not in self.usage.variables else "guessed"

    def end_sentence(self) -> None:
        """What lapses here may still be meant: a case in a proof, a value or a range."""
        for premise in self.added:
            if premise.extent == "sentence" or (premise.about in self.bound and self.local):
                self._drop(premise)
                wide = " " in min(premise.subjects, default="") or is_definition(premise.tree)
                chosen = premise.role in ("let", "suppose") and premise.extent == "sentence"
                if chosen or (premise.role == "if" and (self.local or wide)):
                    left = replace(
                        premise, kind="unread", extent="unit" if self.local else "passage"
                    )
                    self.context = self.context.having(left)
                elif (
                    premise.role == "for"
                    and premise.about in self.usage.variables
                    and premise.tree.op == "chain"
                    and not self.local
                ):
                    left = replace(premise, kind="guess", extent="passage", role="", about="")
                    self.context = self.context.having(left)

    def introduce(self, name: str, *, defined: bool = False) -> None:
        """A symbol that is described anew loses what an earlier section or the text said of it."""

        def old(x: Premise) -> bool:
            outer = x in self.before_section or (self.local and x.extent != "unit")
            return outer and name in x.subjects and (defined or "define" not in (x.kind, x.role))

        self.context = self.context.without(old, name)

    def doubting(self, premises: list[Premise]) -> Premises:
        """The context with a doubt in place of each of these premises."""
        doubts = (replace(x, kind="unread") for x in premises)
        return reduce(Premises.having, doubts, self.context.without(premises.__contains__))

    def end_passage(self) -> None:
        self.context = self.context.without(lambda x: x.extent == "passage")

    def end_section(self, *, major: bool, in_book: bool) -> None:
        """In a book each section has its own hypotheses, as a paper has, but shares definitions."""
        self.end_passage()
        for premise in list(self.context):
            passing = in_book and major and premise.kind != "define" and premise.role != "define"
            if passing or (premise.extent == "section" and (major or premise.kind != "assume")):
                self._drop(premise)
        self.before_section = self.context

    def _drop(self, premise: Premise) -> None:
        name = min(premise.subjects, default="")
        self.context = self.context.without(lambda x: x is premise, name)

    def _put(
        self,
        kind: str,
        subjects: set[str],
        extent: Extent,
        tree: Tree = TRUE,
        role: str = "",
        about: str = "",
        written: Tree | None = None,
    ) -> None:
        premise = Premise(
            kind,
            frozenset(subjects),
            self.sentence,
            self.place,
            tree,
            role,
            extent,
            about,
            written=written,
            footing=self._footing(kind, tree, about),
        )

        def repeated(x: Premise) -> bool:
            same = (x.kind, x.subjects) == (kind, premise.subjects) and extent != "sentence"
            same &= kind == "define" or x.footing != "standing" or premise.footing == "standing"
            redefined = kind == "define" and extent in (x.extent, "unit")
            return same and (redefined or (x.tree == tree and x.extent == extent))

        self.context = self.context.without(repeated, min(subjects, default="")).having(premise)
        self.added.append(premise)
        if self.unit:
            self.unit.premises.append(premise)

    def unread(self, names: set[str], extent: Extent) -> None:
        self._put("unread", names, extent)

    def granted(self, step: PaperStep, subjects: set[str]) -> Premise:
        """What a step says for all values of its variables, given the premises that have ended."""
        own = [x for x in step.context if x.kind in ("assume", "event") and x not in self.context]
        names = [x.about for x in own if x.role == "for" and x.about]
        names += [x for x in free_names(step.tree) if x in self.usage.variables - self.usage.ends]
        local = [x.tree for x in step.context if x.kind == "define" and x not in self.context]
        tied = {x for tree in local for x in free_names(tree) if not tree.args[0].args}
        names = [x for x in names if x not in tied and not self._is_fixed(x)]
        conditions = [x for x in own if {*names} & {*free_names(x.tree)} != {x.about}]
        outer, self.context = self.context, step.context.without({*conditions}.__contains__)
        condition = joined("and", [x.tree for x in conditions if x.tree.op != "typed"])
        body = step.tree if condition is TRUE else over("implies", (condition, step.tree))
        tree, self.context = quantified(body, self._bindings(names, body)), outer
        return Premise("given", frozenset(subjects), step.sentence, step.place, tree, "claim")

    def trust(self, step: PaperStep, name: str, extent: Extent, ranges: list[Said]) -> None:
        """Later steps about the name may rest on this one."""
        arbitrary = [
            Said("for", tree=use)
            for x, use in free_names(step.tree).items()
            if x in self.usage.variables - self.usage.ends
            and all(y.about == x or y.role == "claim" for y in self.context if x in y.mentioned)
        ]
        bound, tree = {*self.bound}, self._generalised(step.tree, Said("let"), ranges + arbitrary)
        given = Premise(
            "given", frozenset([name]), step.sentence, step.place, tree, "claim", extent
        )
        self.context, self.bound = self.context.having(given), bound
        self.added.append(given)

    def end_cases(self, names: set[str] | None = None) -> None:
        """End what a proof has supposed, or only what it has supposed of just these names."""
        stated = self.unit.context if self.unit else Premises()

        def ended(x: Premise) -> bool:
            local = x.role == "suppose" and x.extent == "unit" and x not in stated
            return local and x not in self.added and names in (None, {*free_names(x.tree)})

        self.context = self.context.without(ended)

    def restrict(self, event: Tree, extent: Extent, *, alone: bool = True) -> None:
        """With `alone`, the events that were in force end."""
        self.context = self.context.without(lambda x: alone and x.kind == "event", "")
        self._put("event", set(), extent, sets.event(event), "" if alone else "likely")

    def suggest(self, kind: str, name: Tree) -> None:
        """Note the range that a key of `RANGES` stands for, if the name is a free number."""
        if name.op != "name" or name.args or self.context.of(name.text, "define", "random"):
            return
        if name.text in self.usage.variables - self.usage.ends or self.usage.sort(name.text):
            return
        extent: Extent = "unit" if self.local else "chapter"
        zero, one = Tree("number", "0"), Tree("number", "1")
        if kind == "count":
            self._put("assume", {name.text}, extent, node("typed", "int", name, name))
        ranges = {
            "count": infix("chain", name, name, ">=", one),
            "positive": infix("chain", name, name, ">", zero),
            "probability": infix("chain", name, zero, "<", name, "<", one),
        }
        self._put("guess", {name.text}, extent, ranges[kind])

    def add(self, said: Said, extent: Extent, ranges: list[Said]) -> list[Tree]:
        """Note one thing that is said. Return what it claims: the rest of a defining chain."""
        formula, tree = said.formula, said.tree
        if formula is not self.formula:
            self.formula, self.earlier = formula, self.context
        try:
            if tree:
                return self._add(said, tree, extent, ranges)
            fault = formula.faults[0] if formula else ""
        except LatexError as error:
            fault = str(error)
        if formula and self.unit:
            formula.refuse(fault)
            self.unit.notes.append(
                Note(formula.place(), f"hypothesis not read ({fault}): {self.sentence}")
            )
            stems = formula.stems | {*(free_names(tree) if tree else ())}
            names = {name for name in (*self.usage.parts, *stems) if self.usage.stem(name) in stems}
            self.unread(names - self.usage.variables or names, extent)
        return []

    def _add(self, said: Said, tree: Tree, extent: Extent, ranges: list[Said]) -> list[Tree]:
        relations = [link.text for link in tree.args[1:]] if tree.op == "chain" else []
        if self.proving and said.role in ("let", "where") and is_definition(tree):
            self._choose_anew(tree.args[0].text)
        if said.role in ("unread", "restricted"):
            variable = tree.text in self.usage.variables
            if variable and said.role == "restricted":
                self.unread({tree.text}, "unit" if self.local else "sentence")
            elif not variable and not self.context.of(tree.text, "define", "choice"):
                self.unread({tree.text}, extent)
        elif said.role == "unread law":
            if self.context.of(tree.text, "random") and not self._has_law(tree.text):
                self.unread({tree.text}, extent)
        elif said.role in RANGES:
            self.suggest(said.role, tree)
        elif said.role == "named":
            if not self.context.of(tree.text, *DESCRIBING, "named"):
                self._put("named", {tree.text}, extent)
        elif said.role == "members":
            for end in sorted({*free_names(tree.args[0])} - {tree.args[0].args[0].text}):
                self.usage.ends.add(end)
                self.count(end)
            members = tree.args[-1].args if tree.args[-1].op == "interval" else tree.args[-1:]
            self._put("domain", {x.text for x in members if x.op == "name"} or {"?"}, extent, tree)
        elif tree.op == "name" and said.subject:
            if self.local and tree.text in self.usage.variables:
                self._put("fixed", {tree.text}, extent, about=tree.text)
        elif tree.op == "call" and tree.text in PROPERTIES_OF and tree.text != "integrable":
            self._property(tree.text, tree.args[0], said, extent, ranges)
        elif tree.op == "maps":
            self._put(
                "values",
                {tree.args[0].text},
                extent,
                sets.member(SUBJECT, tree.args[1]) if tree.args[1].op != "name" else TRUE,
            )
        elif relations == [r"\to"] and tree.args[0].op == "name":
            self._put("limit", {tree.args[0].text}, extent, operands(tree)[1])
        elif relations == [r"\sim"]:
            self._distributed(tree, said, extent)
        elif self._defines(tree, said):
            self._define(over("chain", tree.args[:2]), said, extent)
            return [over("chain", (operands(tree)[1], *tree.args[2:]))] if tree.args[2:] else []
        else:
            for statement in _fair_coin(tree) or [tree]:
                self._assume(statement, said, extent, ranges)
        return []

    def _has_law(self, name: str) -> bool:
        """Whether an earlier sentence has stated something of its distribution."""
        premises = self.context.of(name, "assume")
        return any(has_chance(x.tree) and x not in self.added for x in premises)

    def _choose_anew(self, name: str) -> None:
        """A proof that gives a name a value no longer means the equation that fixed it before."""
        stated = self.unit.context if self.unit else Premises()

        def fixes(x: Premise) -> bool:
            equation = x.kind == "assume" and x.tree.op == "chain" and x.tree.args[1].text == "="
            own = x.extent == "unit" and x.role != "define" and x not in stated
            return equation and own and name in x.mentioned and x not in self.added

        self.context = self.context.without(fixes)

    def _property(
        self, word: str, subject: Tree, said: Said, extent: Extent, ranges: list[Said]
    ) -> None:
        if word in ("finite", "nonempty"):
            if self.usage.sort(subject.text) == "set":
                member = node("name", "k", subject)
                some = node(
                    "binder",
                    "exists",
                    subject,
                    sets.binding(member, TRUE),
                    sets.member(member, subject),
                )
                statement = node("call", "finite", subject, subject) if word == "finite" else some
                self._put(
                    "assume",
                    {subject.text},
                    extent,
                    self._generalised(statement, said, ranges),
                    said.role,
                )
            return
        if word == "plain" and self.local and not self.proving and not subject.args:
            self.introduce(subject.text, defined=True)
        for kind in _KINDS.get(word, (word,)):
            self._put(kind, {subject.text}, extent)

    def _distributed(self, tree: Tree, said: Said, extent: Extent) -> None:
        r"""`X \sim D` says that `X` is random. Any law but a mere letter is not read."""
        drawn, law = operands(tree)
        if is_list(drawn):
            drawn = drawn.args[-1]
        names = {
            x.text for x in (drawn.args if drawn.op == "interval" else [drawn]) if x.op == "name"
        }
        if not names:
            raise tree.error("this law is not read")
        iid = said.formula and "iid" in said.formula.math.text.replace(".", "")
        for kind in (*_KINDS["iid"][: 3 if iid else 1], *["unread"] * bool(law.args)):
            self._put(kind, names, extent)

    def _defines(self, tree: Tree, said: Said) -> bool:
        if not is_definition(tree) or said.role == "given":
            return False
        name = tree.args[0]
        if tree.args[1].text == ":=":
            return True
        free = [
            x.text
            for x in name.args
            if not self._is_fixed(x.text) and not self.context.of(x.text, "choice")
        ]
        value = operands(tree)[1]
        introduced = "(" in name.text and not self.context.of(name.text, "assume")
        varies = {x.text for x in name.args} <= {self.usage.letter(x.text) for x in walk(value)}
        indexed = len(free) == len(name.args) and {*free} <= self.usage.variables
        earlier = self.context.of(name.text, "define")
        taken = earlier or name.text in self.usage.variables
        revalued = earlier and not name.args and not mentions(value) and said.role != "if"
        revalued = revalued and (
            said.role != "suppose" or not mentions(operands(earlier[-1].tree)[1])
        )
        return (
            (indexed or (introduced and varies))
            and not any(name.text in x.subjects for x in self.context.of(name.text, "random"))
            and bool(said.role == "let" or revalued or not taken)
        )

    def _define(self, equation: Tree, said: Said, extent: Extent) -> None:
        name, value = operands(equation)
        if is_list(value):
            self.usage.tuples[self.usage.letter(name.text)] = {
                *map(self.usage.letter, free_names(value))
            }
            if self.usage.sort(name.text) == "set":
                self._enumerated(name, value, extent)
            return
        self.context = self.context.without(
            lambda x: x.about == name.text and x.role == "for", name.text
        )
        parameters = [x.text for x in name.args]
        value = self.completed(applying(value, parameters), premise=True)
        if (value.op == "binder" and value.text == "set") or value.op in ("range", "listed"):
            self.usage.sets.add(self.usage.stem(name.text))
        equation = infix("chain", equation, name, equation.args[1].text, value)
        if has_chance(value):
            equation = infix("chain", equation, name, "=", value)
            self._note_random(value, extent)
            # A `define` could not be used at a random place, such as the chosen candidate.
            loose = [*parameters, *({"i"} & {*free_names(value)})]
            self._put(
                "assume",
                {name.text},
                extent,
                quantified(equation, self._bindings(loose, equation)),
                "define",
            )
        else:
            self._put("define", {name.text}, extent, equation, said.role)

    def _enumerated(self, name: Tree, members: Tree, extent: Extent) -> None:
        r"""Of `F = \{f_1, \dots, f_M\}` only the size is stated, and not which `f_j` is which."""
        self.unread({name.text}, extent)
        if (length := _length(members.args[0])) and not name.args:
            size = infix("chain", name, node("call", "count", name, name), "=", length)
            for statement in (node("call", "finite", name, name), size):
                self._put("assume", {name.text}, extent, statement, "let")

    def _note_random(self, tree: Tree, extent: Extent) -> None:
        """A name is random if its own mean or variance is spoken of."""
        for part in filter(is_chance, walk(tree)):
            names = [x for x in free_names(part) if not self.context.of(x, "random", "define")]
            if part.text in ("E", "Var") and part.args[0].text in names:
                self._put("random", {part.args[0].text}, extent)
        body = tree.args[-1] if tree.op == "binder" else tree
        sides = operands(body) if body.op == "chain" else [TRUE]
        if sides[0].text == "Var" and sides[-1].op == "power":
            self.suggest("positive", sides[-1].args[0])  # a standard deviation

    def _assume(self, tree: Tree, said: Said, extent: Extent, ranges: list[Said]) -> None:
        if not (self.usage.states(tree) or tree.op == "typed"):
            raise tree.error("it is a term, and states nothing")
        name = ranged(tree)
        stem = self.usage.stem(name.text) if name and said.subject else ""
        if name and (
            (stem in self.usage.functions and not name.args)
            or (stem + "_" in self.usage.functions and "(" not in name.text)
        ):
            self._put(
                "values",
                {name.text},
                extent,
                rewritten(tree, lambda x: SUBJECT if x == name else x),
                said.role,
            )
            return
        if self.proving and said.role == "suppose":
            self.end_cases({*free_names(tree)})
        about = name.text if name and not name.args else ""
        tree = self._counting(tree, about)
        chosen = (said.formula and said.formula.chosen.get(tree)) or self._selected(tree, said)
        recurring = {tree.args[0].text} if is_recurrence(tree) else set()
        if (
            about
            and said.role in ("let", "for")
            and (about in self.usage.variables or self.local)
            and extent != "sentence"
        ):
            # A symbol that is introduced anew loses its old range.
            self.context = self.context.without(
                lambda x: (
                    x.about == about
                    and x not in self.added
                    and x.kind == "assume"
                    and x.tree.op != "typed"
                ),
                about,
            )
        anew = said.role == "let" or (said.role == "for" and self.local and not self.proving)
        anew = anew and not re.search(r"\b(?:as|above|defined|[Ii]f)\b", self.sentence)
        if about and anew and tree.op != "typed":
            self.context = self.context.without(
                lambda x: x.kind == "define" and about in x.subjects and x not in self.added, about
            )
            if self.local and not self.proving:
                self._start_afresh(about, said.role)
        stated = tree
        written = tree = self.completed(tree, premise=True)
        if chosen and tree.op == "binder" and tree.args[0] != stated.args[0]:
            # What is chosen among values that are left to be understood is one of them.
            among = substituted(range_of(tree.args[0]), {variables(tree)[0]: chosen})
            self._put("choice", {chosen.text}, extent, self._generalised(among, said, ranges))
        if about not in self.usage.variables:
            tree = self._generalised(tree, said, ranges)
        names = _constrained(tree)
        new = {
            x
            for x in names
            if not self.earlier.of(x, "define", "assume", "choice", "values", "given")
        }
        if said.subject and (described := {x for x in names if base(x) == base(said.subject.text)}):
            new = described | (new if has_chance(tree) else set())
        subjects = {about} if about in self.usage.variables else new - self.usage.variables or names
        subjects = {chosen.text} if chosen else subjects | {*mentions(tree)} - {*free_names(tree)}
        subjects = recurring or subjects
        self._note_random(tree, extent)
        if has_chance(tree) and not chosen:  # it describes a law, whatever else it introduces
            subjects |= {x for x in names if self.context.of(x, "random")}
        kind = "choice" if chosen else "given" if said.role == "given" else "assume"
        unasked = tree is not written and not (ranges or name or said.subject or has_chance(tree))
        self._put(kind, subjects, extent, tree, said.role, about, written if unasked else None)

    def _selected(self, tree: Tree, said: Said) -> Tree | None:
        """A new symbol with a hat, if the statement is the rule by which it is chosen."""
        name = said.selected
        if not name or "hat" not in self.usage.parts.get(base(name.text), [])[1:]:
            return None
        new = all(x in self.added for x in self.context.of(name.text, *DESCRIBING))
        placed = any(name in x.args for x in walk(tree) if x.op == "name")
        return name if new and placed and not has_chance(tree) else None

    def _counting(self, tree: Tree, name: str) -> Tree:
        """`s <= T` starts at 1, if `s` is a variable and `T` counts terms."""
        if name not in self.usage.variables or [x.text for x in tree.args[1:]] != ["<="]:
            return tree
        low, high = operands(tree)
        if low.text != name or high.text not in self.usage.ends or self.usage.from_zero:
            return tree
        return infix("chain", tree, Tree("number", "1"), "<=", low, "<=", high)

    def particularise(self, conclusion: Tree) -> None:
        """If a theorem concludes something of one `t`, its hypotheses are about that `t` too."""
        for premise in list(self.context):
            shared = {*variables(premise.tree)} & {*free_names(conclusion)}
            if premise.written and premise.extent == "unit" and shared:
                self._drop(premise)
                self.context = self.context.having(replace(premise, tree=premise.written))

    def _is_fixed(self, variable: str) -> bool:
        premises = self.context.of(variable, "assume", "fixed", "define")
        return any(
            x.extent == "unit"
            or x.role in ("let", "suppose")
            or (variable in self.usage.ends and x.role != "for")
            for x in premises
            if x.about == variable or x.kind == "define"
        )

    def _generalised(self, tree: Tree, said: Said, ranges: list[Said]) -> Tree:
        """`w_j > 0` is said of every `j`, unless a particular one has been fixed."""
        opaque = [x for x in walk(tree) if x.op == "unknown"]
        free = {*free_names(tree), *(x.text for term in opaque for x in term.args)}
        places = [x for use in walk(tree) if use.op == "name" for x in use.args]
        placed = [x for arg in places for x in free_names(arg) if x in free]
        placed += [x for term in opaque for x in re.findall(r"[_^][{(]*([ijkt])\b", term.text)]
        indices = [x for x in placed if x in self.usage.variables or self._is_unused(x, said)]
        case = said.role == "if" or (said.role == "suppose" and self.proving)
        loose = [x for x in indices if not self._is_fixed(x) and not case]
        for item in ranges if said.role not in ("where", "for") else ():
            name = item.tree and (ranged(item.tree) or item.tree)
            wide = name and (
                not item.leading or not self.local or (name.text in indices and said.role != "if")
            )
            if name and _is_equation(tree) and name.text not in placed:
                continue  # "n = km for whole numbers k and m" is said of some, and not of all
            loose += [name.text] if name and wide and name.text in free and not name.args else []
        bindings = self._bindings(loose, tree)
        counted = free_names(rewritten(tree, lambda x: TRUE if x.op == "name" and x.args else x))
        start = "0" if {self.usage.stem(x) for x in free} & self.usage.from_zero else "1"
        for place, binding in enumerate(bindings):
            # A recurrence, or a bound such as `M_j <= c*j`, is not meant for negative `j`.
            variable, shifted = binding.args[0], any(x.op == "sum" for x in places)
            whole = shifted or variable.text in {*counted} & {*"ijkt"}
            if binding.args[1:] == (TRUE, TRUE) and whole:
                lowest = infix("chain", tree, variable, ">=", Tree("number", start))
                bindings[place] = sets.binding(variable, lowest, "int")
        self.bound.update(x.args[0].text for x in bindings)
        return quantified(applying(tree, loose), bindings)

    def _is_unused(self, name: str, said: Said) -> bool:
        """Whether it is a plain letter that nothing has given a meaning, as `t` in `a_t > 0`."""
        meant = self.context.of(name, *DESCRIBING, "named", "unread") or name in self.usage.ends
        subscript = said.tree and any("_" in x.text.partition(" ")[2] for x in walk(said.tree))
        return len(name) == 1 and not meant and bool(subscript or (said.tree and ranged(said.tree)))

    def _bindings(self, names: list[str], body: Tree) -> list[Tree]:
        """A binding for each, after those of the variables that its range depends on."""
        found: dict[str, Tree] = {}
        for variable in dict.fromkeys(names):
            binding = self._binding(node("name", variable, body), body)
            outer = [
                x
                for x in free_names(binding)
                if x != variable
                and x in self.usage.variables - self.usage.ends
                and not self._is_fixed(x)
            ]
            found |= {
                x: self._binding(node("name", x, body), body) for x in outer if x not in found
            }
            found.setdefault(variable, binding)
        return list(found.values())

    def _binding(self, variable: Tree, body: Tree) -> Tree:
        """The range of the list that it indexes, or else the last one that it was given."""
        for use in walk(body):
            listing = self.listing(use.text) if use.op == "name" and variable in use.args else None
            if listing and use.args[listed_place(listing, use.text)] == variable:
                return substituted(listing.args[0], {listing.args[0].args[0].text: variable})
        premises = self.context.of(variable.text, "assume")
        ranges = dict.fromkeys(x.tree for x in premises if x.about == variable.text)
        return sets.binding(variable, joined("and", [*ranges]))

    def listing(self, family: str) -> Tree | None:
        found = self.context.of(self.usage.observed.get(family, family), "domain")
        return found[-1].tree if found else None

    def for_all(self, claim: Tree, ranges: list[Said]) -> Tree:
        names = [
            x.text
            for item in ranges
            if item.tree and (x := ranged(item.tree) or item.tree).op == "name"
        ]
        return quantified(claim, self._bindings(names, claim))

    def completed(self, tree: Tree, *, premise: bool = False) -> Tree:
        r"""The tree with what a paper leaves to be understood, such as the range of `\sum_j`."""

        def complete(part: Tree) -> Tree:
            if part.op == "binder":
                return part.having(*(self._ranged(x, part) for x in part.args[:-1]), part.args[-1])
            if part.op == "call" and part.text in ("average", "total", "everywhere"):
                return self._spelt_out(part.text, part.args[0])
            if part.op == "name" and part.args:
                return self._observed(part, generic=premise)
            return part

        if premise and has_chance(tree):
            tree = rewritten(tree, self._typical)
        return rewritten(tree, complete)

    def _ranged(self, binding: Tree, binder: Tree) -> Tree:
        variable, extent, guard = binding.args
        excluding = guard.op == "chain" and guard.args[1].text == "!="
        if binding.text or extent != TRUE or (guard != TRUE and not excluding):
            self.usual[variable.text] = binding.having(variable, extent, TRUE)
            return binding
        usual = self._binding(variable, binder)
        if usual.args[1:] == (TRUE, TRUE) and not usual.text:
            usual = self.usual.get(variable.text, usual)
        return usual.having(*usual.args[:2], joined("and", [usual.args[2], guard]))

    def _spelt_out(self, word: str, term: Tree) -> Tree:
        if word == "everywhere":
            return quantified(
                term,
                self._bindings([x for x in free_names(term) if x in self.usage.variables], term),
            )
        if not term.args or not (listing := self.listing(term.text)):
            raise term.error("it is not said how many these are")
        binding = self._binding(term.args[listed_place(listing, term.text)], term)
        total = node("binder", "sum", term, binding, term)
        if word == "total":
            return total
        if not (length := _length(binding)):
            raise term.error("an average is read of a finite list that starts at 1")
        return infix("product", term, total, "/", length)

    def _is_sample(self, name: str) -> bool:
        return bool(self.context.of(name, "independent") and self.context.of(name, "domain"))

    def _typical(self, tree: Tree) -> Tree:
        """Under one law, the mean at a typical observation, `Z` or `Z_1`, is that at each `Z_i`."""

        def indexed(use: Tree) -> Tree:
            typical = use.op == "name" and use.args in ((), (Tree("number", "1"),))
            if typical and self._is_sample(use.text) and self.context.of(use.text, "identical"):
                return node("name", f"{base(use.text)} _", use, _INDEX)
            return use

        return (
            rewritten(tree, indexed)
            if is_chance(tree) and "i" not in {x.text for x in walk(tree)}
            else tree
        )

    def _observed(self, use: Tree, *, generic: bool) -> Tree:
        """`loss(h, z_i)` is a random family over `h` and `i`, whatever kind of thing `z_i` is."""
        name, _, shape = use.text.partition(" ")
        if self.context.of(use.text, "define", "assume"):
            return use
        drawn = [x for x in use.args if x.op == "name" and self._is_sample(x.text)]
        indices = {x.args for x in drawn}
        if (
            len(indices) != 1
            or len(index := indices.pop()) > 1
            or not (index or generic)
            or "@" in shape
        ):
            return use
        kept = [(mark, arg) for mark, arg in zip(shape, use.args, strict=True) if arg not in drawn]
        key = f"{name} {''.join(mark for mark, _ in kept)}@"
        self.usage.observed[key] = drawn[0].text
        return node("name", key, use, *(arg for _, arg in kept), *(index or [_INDEX]))


def _length(binding: Tree) -> Tree | None:
    """The `n` of an index that runs from 1 to `n`."""
    places = binding.args[1]
    ends = operands(places) if places.op == "chain" else []
    return ends[2] if len(ends) == 3 and ends[0].text == "1" else None


def _fair_coin(tree: Tree) -> list[Tree]:
    """`P(X = a) = P(X = b) = 1/2` as the values and the mean of `X`, if `a` and `b` are numbers."""
    if tree.op != "chain" or [x.text for x in tree.args[1:]] != ["=", "="]:
        return []
    *chances, half = operands(tree)
    events = [x.args[0] for x in chances if is_chance(x) and is_value(x.args[0])]
    if len({*events}) != 2 or len({x.args[0] for x in events}) != 1 or half != _HALF:
        return []
    first, second = (operands(x)[1] for x in events)
    middle = infix("product", tree, infix("sum", tree, first, "+", second), "/", _TWO)
    if Tree("sign", "-", (first,)) == second or Tree("sign", "-", (second,)) == first:
        middle = Tree("number", "0")
    mean = node("call", "E", tree, events[0].args[0])
    return [joined("or", events), infix("chain", tree, mean, "=", middle)]


def _is_equation(tree: Tree) -> bool:
    return tree.op == "chain" and tree.args[1].text == "=" and not has_chance(tree)


def _constrained(tree: Tree) -> set[str]:
    """The free names, but for those that only say where a variable or a member ranges."""

    def bare(part: Tree) -> Tree:
        return part.having(part.args[0]) if part.op in ("binding", "in") else part

    return {*free_names(rewritten(tree, bare))} or {*free_names(tree)}
