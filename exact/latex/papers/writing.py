"""Writes the steps of each unit as blocks of the plain language, each with its premises."""

import re
import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from exact.base.errors import InputError
from exact.base.text import brief, printable
from exact.latex.items import LatexError
from exact.latex.papers.inference import Types, ordered
from exact.latex.papers.macros import Place
from exact.latex.papers.planning import planned
from exact.latex.papers.plans import Plan
from exact.latex.papers.premises import Note, PaperStep, Premise, Unit
from exact.latex.plain import SUM
from exact.latex.reader import is_decimal
from exact.latex.tree import TRUE, Tree, operands, walk

Check = Callable[[str], object]
"""Raises `InputError` for a text that the auditor would refuse."""

_MOST_CITED, _MOST_DOUBTS, _MOST_STEPS = 6, 5, 20


@dataclass(eq=False)
class Group:
    """Steps that share a block, as each could be shown from the premises of the others."""

    plans: list[Plan]
    name: str = ""
    cited: list["Group"] = field(default_factory=list)

    def admits(self, plan: Plan) -> bool:
        return len(self.plans) < _MOST_STEPS and all(
            _kind(x) == _kind(plan) and _covers(x, plan) and _covers(plan, x) for x in self.plans
        )


def _kind(plan: Plan) -> object:
    opaque = any(x.op in ("unknown", "order") for x in walk(*plan.trees()))
    conditional = any(x.kind == "event" for x in plan.premises.values())
    return (
        plan.mode,
        conditional,
        bool(plan.doubts),
        opaque,
        plan.claim.op == "limit",
        plan.step.trusted,
    )


def _covers(plan: Plan, other: Plan) -> bool:
    """Whether the step may be shown beside all that the other one needs."""
    shared = plan.names.keys() & other.names.keys()
    alike = all(
        plan.definitions.get(x) is other.definitions.get(x)
        and (x in plan.random) == (x in other.random)
        for x in shared
    )
    context = plan.step.context
    known = all(
        tree in plan.premises
        or (x.source or x) in context
        or (x.kind == "guess" and not x.subjects & shared)
        for tree, x in other.premises.items()
    )
    return alike and known and all(x in context for x in other.definitions.values())


def quoted(text: object, most: int = 300) -> str:
    return '"' + printable(brief(str(text), most)).replace('"', "'") + '"'


def comment(text: str, indent: str = "") -> list[str]:
    shown = printable(brief(text, 400))
    return (
        textwrap.wrap(
            shown,
            100,
            initial_indent=f"{indent}# ",
            subsequent_indent=f"{indent}#   ",
            break_on_hyphens=False,
        )
        if len(shown) > 96 - len(indent)
        else [f"{indent}# {shown}"]
    )


class Writer:
    """Writes the units of a paper in turn. A later one may cite the blocks of earlier ones."""

    def __init__(self, check: Check) -> None:
        self.check, self.names = check, set[str]()
        self.citable: dict[str, list[Group]] = {}
        """The blocks that hold what each label or title refers to."""
        self.used: set[Premise] = set()
        self.refused: set[tuple[Tree, str]] = set()
        """The premises that a block of some mode could not state. They are not tried again."""
        self.quoted: set[object] = set()
        self.standing: list[Group] = []
        """The blocks of the last running text, which a step with the same premises may use."""

    def blocks(self, unit: Unit) -> list[Group]:
        groups: list[Group] = []
        for step in sorted(unit.steps, key=lambda x: x.concludes):
            if not (plan := self._plan(step, unit)):
                continue
            among = groups[-1:] if step.concludes else groups[-_MOST_CITED:]
            group = next((x for x in reversed(among) if x.admits(plan)), None)
            if group and not (step.concludes and _lends_a_type(group, plan, unit)):
                group.plans.append(plan)
            else:
                groups.append(Group([plan]))
        groups = [checked for group in groups for checked in self._checked(group, unit)]
        for place, group in enumerate(groups):
            self._name(group, unit, groups[:place])
        if unit.kind == "text":
            self.standing = [x for x in groups if x.plans[0].mode == "chance"]
        stated = [x for x in groups if any(plan.step.concludes for plan in x.plans)]
        self.citable |= dict.fromkeys((unit.title.lower(), *unit.labels), stated or groups[-1:])
        return groups

    def _plan(self, step: PaperStep, unit: Unit) -> Plan | None:
        try:
            link = step.tree.args[-1] if step.tree.op == "chain" else TRUE
            if link.text == "~" and not (
                is_decimal(link.args[0])
                and re.search(r"[.e]|[1-9]$", "".join(x.text for x in walk(link.args[0])))
            ):
                raise link.error("it is not said how close this is")
            plan = planned(step, unit.usage)
            for tree in [x for x in plan.premises if (x, plan.mode) in self.refused]:
                _leave_out(plan, plan.premises.pop(tree))
            return plan
        except LatexError as error:
            self._refuse(step, unit, str(error))
        except RecursionError:
            self._refuse(step, unit, "its definitions nest too deeply")
        return None

    def _refuse(self, step: PaperStep, unit: Unit, reason: str) -> None:
        step.formula.refuse(reason)
        written = step.formula.text[step.tree.start : max(x.stop for x in walk(step.tree))]
        unit.unchecked += [Note(step.place, step.sentence)] * step.concludes
        unit.notes.append(Note(step.place, f"not read ({reason}): {' '.join(written.split())}"))

    def _fault(self, group: Group, unit: Unit) -> str:
        try:
            self.check("\n".join(["theorem draft", *_DraftBlock(group, unit, set()).lines()]))
        except LatexError as error:
            return str(error)
        except InputError:
            return "the types that were inferred do not fit, or the language does not allow it"
        return ""

    def _checked(self, group: Group, unit: Unit) -> Iterator[Group]:
        """The group, or else its steps apart, each without the premises that cannot be stated."""
        if not self._fault(group, unit):
            yield group
            return
        kept: list[Group] = []
        for plan in group.plans:
            if (group.plans[1:] and not self._fault(Group([plan]), unit)) or self._repaired(
                plan, unit
            ):
                wider = Group([*kept[-1].plans, plan]) if kept and kept[-1].admits(plan) else None
                if wider and not self._fault(wider, unit):
                    kept[-1] = wider
                else:
                    kept.append(Group([plan]))
        yield from kept

    def _repaired(self, plan: Plan, unit: Unit) -> bool:
        premises, alone = plan.premises, Group([plan])
        plan.premises = {}
        if (fault := self._fault(alone, unit)) and plan.definitions:
            plan.doubts[f"the definitions cannot be stated here: {fault}"] = None
            plan.random |= {*plan.definitions} if plan.mode == "chance" else set()
            plan.definitions = {}
            fault = self._fault(alone, unit)
        if fault:
            self._refuse(plan.step, unit, fault)
            return False
        self._add_premises(plan, list(premises.values()), unit)
        return True

    def _add_premises(self, plan: Plan, premises: list[Premise], unit: Unit) -> None:
        """Add those that can be stated, found by bisection."""
        before = plan.premises
        plan.premises = before | {x.tree: x for x in premises}
        if premises and self._fault(Group([plan]), unit):
            plan.premises = before
            if half := len(premises) // 2:
                self._add_premises(plan, premises[:half], unit)
                self._add_premises(plan, premises[half:], unit)
            else:
                self.refused.add((premises[0].tree, plan.mode))
                _leave_out(plan, premises[0])

    def _new_name(self, unit: Unit, line: int) -> str:
        stem = "_".join(re.findall(r"[a-z0-9]+", unit.title.lower().partition(" at line ")[0])[:4])
        if not stem[:1].isalpha() or stem in ("theorem", "counterexample"):
            stem = f"the_{stem}"
        name = stem
        while name in self.names:
            name = f"{stem}_line_{line}" if name == stem else name + "b"
        self.names.add(name)
        return name

    def rest_of(self, unit: Unit) -> str:
        """A block that keeps a theorem from passing while some of its statement is not read."""
        unchecked = unit.unchecked
        if not any(step.concludes for step in unit.steps):
            unchecked = unchecked or [Note(unit.place, "no formula states its conclusion")]
        if unit.kind != "theorem" or not unchecked:
            return ""
        name, place = self._new_name(unit, unit.place.line), _origin(unit.place)
        lines = [
            f"theorem {name} {quoted(unit.title, 60)} from {place}",
            "  # It states more than was read. Draft the rest by hand, and delete this block.",
        ]
        lines += (f"  unread {quoted(x)} from {_origin(at)}" for at, x in dict.fromkeys(unchecked))
        return "\n".join([*lines, f"  given true   from {place}\n"])

    def _name(self, group: Group, unit: Unit, earlier: list[Group]) -> None:
        group.name = self._new_name(unit, group.plans[0].step.place.line)
        labels = [label for plan in group.plans for label in plan.step.cited]
        referred = [
            x
            for label in labels
            for x in self.citable.get(label, self.citable.get(label.lower(), []))
        ]
        mode, concludes = group.plans[0].mode, group.plans[-1].step.concludes
        general = any(x not in plan.definitions for plan in group.plans for x in plan.names)
        context = group.plans[0].step.context
        referred += [
            x
            for x in self.standing
            if all(
                (y.source or y) in context
                for y in x.plans[0].premises.values()
                if y.kind != "guess"
            )
        ]
        useful = [*(earlier if concludes or mode != "plain" else ()), *referred] if general else []
        useful = [x for x in useful if concludes or mode != "plain" or x.plans[0].mode == "plain"]
        useful = [x for x in useful if not (x.plans[0].step.trusted or group.plans[0].step.trusted)]
        group.cited = list(dict.fromkeys(useful))[-_MOST_CITED:]
        for plan in group.plans:
            self.used.update(
                x.source or x for x in (*plan.premises.values(), *plan.definitions.values())
            )
            self.used.update(plan.summarised)
            for label in plan.step.formula.labels("label"):
                self.citable[label] = list(dict.fromkeys([*self.citable.get(label, []), group]))

    def lines(self, group: Group, unit: Unit) -> list[str]:
        heading = f"theorem {group.name} {quoted(unit.title, 60)} from {_origin(unit.place)}"
        return [heading, *_DraftBlock(group, unit, self.quoted).lines()]


def _lends_a_type(group: Group, plan: Plan, unit: Unit) -> bool:
    """Whether a name of the step would be a whole number only for being in this group."""
    try:
        alone, joint = (
            _DraftBlock(Group([*x, plan]), unit, set()).types for x in ([], group.plans)
        )
    except LatexError:
        return True
    return any(alone.sort(x) == "real" and joint.sort(x) == "int" for x in plan.names)


def _leave_out(plan: Plan, premise: Premise) -> None:
    plan.doubts[f"this cannot be stated here: {premise.sentence}"] = premise


def _start_of(text: str) -> str:
    return textwrap.shorten(text, 90, placeholder=" ...")


def _origin(place: Place) -> str:
    return quoted(place, 5000)


class _DraftBlock:
    def __init__(self, group: Group, unit: Unit, quoted: set[object]) -> None:
        self.quoted = quoted
        """The sentences that the draft has already shown in full."""
        self.group, self.unit, plans = group, unit, group.plans
        self.definitions = {name: x for plan in plans for name, x in plan.definitions.items()}
        premises = {tree: x for plan in plans for tree, x in plan.premises.items() if tree != TRUE}
        random = {name for plan in plans for name in plan.random}
        self.counts = {
            name: found[-1]
            for plan in plans
            for name in plan.names
            if (found := plan.step.context.of(name, "count"))
        }
        definitions = {name: x.tree for name, x in self.definitions.items()}
        self.types = types = Types(unit.usage, definitions, random, {*self.counts})
        self.equations = {name: types.definition(tree) for name, tree in types.defined.items()}
        self.premises = [(types.statement(tree), x) for tree, x in premises.items()]
        self.claims = []
        for plan in plans:
            self.claims.append(types.statement(plan.claim))
            opaque = types.opaque.values()
            plan.step.formula.opaque |= any(x.text in opaque for x in walk(self.claims[-1]))
        types.settle()
        values = {name: operands(x)[1] for name, x in self.equations.items()}
        whole = {x for x in values if "int" in types.tags[x] and not types.is_whole(values[x])}
        self.defined = ordered({name: x for name, x in values.items() if name not in whole})
        self.last: object = None

    def lines(self) -> list[str]:
        stated = *self._declarations(), *self._premises(), *dict.fromkeys(self._guesses())
        return [*stated, *self._doubts(), *self._steps()]

    def _guesses(self) -> Iterator[str]:
        """What a theorem is given that neither it nor a standing assumption states."""
        if self.unit.kind != "theorem":
            return
        own = {x.sentence for x in self.unit.premises}
        counts = (
            x
            for name, x in self.counts.items()
            if self.types.sort(name) == "int" and not self.types.tags[name] & {"int", "subscript"}
        )
        for premise in (*self.definitions.values(), *(x for _, x in self.premises), *counts):
            foreign = premise.footing != "standing" and premise.sentence not in own
            if premise.kind == "guess":
                yield f"  guessed {quoted(self._stated(premise))} from {_origin(premise.place)}"
            elif foreign and premise.kind != "given":
                text = quoted(_start_of(premise.sentence))
                yield f"  guessed {text} from {_origin(premise.place)}"

    def _stated(self, premise: Premise) -> str:
        return next(self.types.text(tree) for tree, x in self.premises if x is premise)

    def _declarations(self) -> Iterator[str]:
        types, rows = self.types, dict[tuple[str, str], list[str]]()
        chance = self.group.plans[0].mode == "chance"
        unknowns = {name: key[0] for key, name in types.opaque.items()}
        for name in types.places:
            word = "random" if chance and name in types.random else "let"
            if name in unknowns:
                words = "opaque random" if word == "random" else "opaque"
                line = f"  {words} {types.spellings[name]} : {types.declared_type(name)}"
                yield f"{line}   {comment(brief(unknowns[name], 90))[0]}"
            elif name not in self.defined:
                rows.setdefault((word, types.declared_type(name)), []).append(types.spellings[name])
        for (word, sort), names in sorted(
            rows.items(), key=lambda row: (row[0][0], len(row[0][1]))
        ):
            yield f"  {word} {', '.join(names)} : {sort}"

    def _source(self, premise: Premise) -> list[str]:
        said, self.last = (
            self.last == (premise.place, premise.sentence),
            (premise.place, premise.sentence),
        )
        where = (
            f"line {premise.place.line}"
            if premise.place.file == self.unit.place.file
            else premise.place
        )
        text = f"{where}: {premise.sentence}"
        if premise.kind == "guess":
            text = premise.sentence if premise.role else f"a guess, from {text}"
        elif premise.role == "recalled":
            text = f"a guess, from {text}"
        again = self.last in self.quoted
        self.quoted.add(self.last)
        return [] if said else comment(_start_of(text) if again else text, "  ")

    def _premises(self) -> Iterator[str]:
        types = self.types
        for name in self.defined:
            left, value = operands(self.equations[name])
            yield from self._source(self.definitions[name])
            yield f"  define {types.head(left)} = {types.text(value)}"
        others = [
            (x, self.definitions[name])
            for name, x in self.equations.items()
            if name not in self.defined
        ]
        if any(tree.args[0].args for tree, _ in others):
            raise others[0][0].error("this is defined by itself")
        for tree, premise in sorted(
            [*others, *self.premises], key=lambda x: (x[1].kind == "given", x[1].serial)
        ):
            text = types.text(tree)
            if text == "true" or text.endswith(": true"):
                continue
            yield from self._source(premise)
            if premise.kind == "given":
                yield f"  given {text} from {_origin(premise.place)}"
            else:
                yield f"  assume {text}"

    def _doubts(self) -> Iterator[str]:
        doubts = {text: x for plan in self.group.plans for text, x in plan.doubts.items()}
        for text, premise in list(doubts.items())[-_MOST_DOUBTS:]:
            yield f"  unread {quoted(text)}" + (
                f" from {_origin(premise.place)}" if premise else ""
            )
        types, usage, context = self.types, self.unit.usage, self.group.plans[0].step.context
        for name in sorted((usage.ends | usage.wholes) & {*types.places} - {*self.definitions}):
            said = "real" in types.tags[name] or context.of(name, "plain")
            if types.sort(name) == "real" and not said:
                spelt = types.spellings[name]
                yield f'  unread "{spelt} is a whole number elsewhere" about {spelt}'

    def _steps(self) -> Iterator[str]:
        chains: list[list[tuple[Tree, PaperStep]]] = []
        for claim, plan in zip(self.claims, self.group.plans, strict=True):
            if chains and self._continues(chains[-1], claim, plan.step):
                chains[-1].append((claim, plan.step))
            else:
                chains.append([(claim, plan.step)])
        cited = ", ".join(x.name for x in self.group.cited)
        trusted = self.group.plans[0].step.trusted
        start, by = "  given " if trusted else "  show ", f"   by {cited}" * bool(cited)
        for links in chains:
            left = self.types.text(links[0][0].args[0], SUM) if links[1:] else ""
            for place, (claim, step) in enumerate(links):
                text = self.types.text(claim)
                if links[1:]:
                    link = claim.args[1]
                    text = f"{link.text.lstrip(':'):>2} {self.types.text(link.args[0], SUM)}"
                    yield from [start + left] * (not place)
                yield f"{'      ' if links[1:] else start}{text}{by}   from {_origin(step.place)}"

    def _continues(self, links: list[tuple[Tree, PaperStep]], claim: Tree, step: PaperStep) -> bool:
        last, earlier = links[-1]
        if claim.op != "chain" or last.op != "chain" or earlier.formula is not step.formula:
            return False
        relations = {x.args[1].text[0] for x in (claim, *(link for link, _ in links))}
        indices = claim.args[0].op == "name" and self.types.sort(claim.args[0].text) == "index"
        joins = self.types.text(operands(last)[1]) == self.types.text(claim.args[0])
        return joins and not indices and "!" not in relations and not {"<", ">"} <= relations
