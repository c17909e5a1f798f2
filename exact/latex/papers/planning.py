"""Chooses the premises that one step depends on."""

from collections.abc import Iterator

from exact.latex import sets
from exact.latex.papers.big_o import as_rate
from exact.latex.papers.caveats import Caveats, cancelled
from exact.latex.papers.chance import Chance, is_variance, mean_of
from exact.latex.papers.hypotheses import has_chance, quantified
from exact.latex.papers.plans import ONE, Plan, closed, is_numbered
from exact.latex.papers.premises import PaperStep, Premise, is_value, listed_place, mentions
from exact.latex.papers.usage import Usage
from exact.latex.tree import (
    TRUE,
    Tree,
    free_names,
    infix,
    node,
    operands,
    rewritten,
    substituted,
    walk,
)


def planned(step: PaperStep, usage: Usage) -> Plan:
    return _Planner(step, usage).plan()


class _Planner(Chance, Caveats):
    def plan(self) -> Plan:
        step, claim = self.step, self.step.tree
        random = self._mentions_random(claim)
        if step.confidence and (random or not self._all_described(claim)) and not has_chance(claim):
            relation = "=" if step.confidence == ONE else ">="
            claim = infix(
                "chain", claim, node("call", "P", claim, claim), relation, step.confidence
            )
        claim, self.varying, doubt = as_rate(claim, self.context, self.usage)
        self.result = plan = Plan(step, claim)
        self.chance = has_chance(*self._expanded(claim))
        self._gather()
        if self.chance or has_chance(*plan.premises):
            self.chance, self.samples = True, self._find_samples()
            self._gather()
        if self._shows_observations():
            self.samples = {}
            self._gather()
        plan.doubts |= dict.fromkeys(filter(None, (doubt, step.hedge)))
        if step.likely and random and not has_chance(claim):
            plan.doubts["this may be meant only on a likely event"] = None
        random = any(map(self._is_random, plan.names))
        plan.mode = "chance" if self.chance else "outcome" if random else "plain"
        if self.chance:
            self._settle_randomness()
            self._doubt_samples()
        self._guess_ranges()
        self._find_doubts()
        return plan

    def _shows_observations(self) -> bool:
        """Whether a name that a sample hides is needed all the same."""
        used = (x.source for name, x in self.samples.items() if name in self.result.names)
        hidden = {x for source in used if source for x in free_names(source.tree.args[1])}
        return any(map(self._is_random, hidden & {*self.result.names}))

    def _all_described(self, tree: Tree) -> bool:
        names = (x for part in self._expanded(tree) for x in free_names(part))
        return all(self._is_described(x) and self._is_fixed(x) for x in names) and not any(
            x.op == "unknown" for x in walk(tree)
        )

    def _gather(self) -> None:
        """Follow definitions and premises from the claim's names, until none is new."""
        plan = self.result
        plan.premises, plan.definitions, plan.names, plan.doubts = {}, {}, {}, {}
        leaves = [
            x
            for part in self._expanded(plan.claim)
            for x in free_names(part)
            if not self._definition(x)
        ]
        self.valued = all(map(self._is_valued, leaves)) and (is_numbered(plan.claim) or not leaves)
        waiting = {} if self.valued else self._conditions()
        facts = [
            x for label in self.step.cited for x in self.context.of(f"[{label.lower()}]", "given")
        ]
        waiting |= {
            x: {*mentions(x.tree)} - self.usage.ends
            for x in facts
            if not self.valued and (self.chance or not has_chance(x.tree))
        }
        trees = [plan.claim]
        while trees:
            found: list[Premise] = []
            for name, use in mentions(trees.pop(0)).items():
                if use.op == "unknown":
                    found += self.context.of(name, "assume", "given")
                    found += [x for x, names in waiting.items() if name in names]
                elif name not in plan.names:
                    plan.names[name] = use
                    if definition := self._definition(name):
                        plan.definitions[name] = definition
                        trees.append(closed(definition.tree))
                    found += self._premises(name, use)
                    found += [x for x, names in waiting.items() if name in names]
            for premise in found:
                wanted = is_value(premise.tree) or not self.valued
                if (
                    wanted
                    and premise.tree not in plan.premises
                    and self.varying not in free_names(premise.tree)
                ):
                    plan.premises[premise.tree] = premise
                    trees.append(premise.tree)

    def _conditions(self) -> dict[Premise, set[str]]:
        """Premises that bear on more than their subjects, each with the names that it bears on."""
        found = {}
        claim = self.result.claim
        pointwise = not self.chance or self._mentions_random(claim) or not has_chance(claim)
        for premise in (x for x in self.context if x.kind in ("assume", "event")):
            defined = any(self.context.of(x, "define") for x in premise.subjects)
            particular = premise.about not in self.usage.variables and premise.extent == "unit"
            # `c > x` restricts `x` once something else is supposed of `c`.
            supposed = (x for name in premise.subjects for x in self.context.of(name, "assume"))
            tied = premise.about not in self.usage.variables and any(
                x is not premise and "suppose" in (x.role, premise.role) for x in supposed
            )
            wide = premise.kind == "assume" and (defined or particular or tied)
            if (premise.kind == "event" and pointwise) or (
                wide and premise.role != "define" and (self.chance or not has_chance(premise.tree))
            ):
                trees = self._expanded(premise.tree) if wide else self._compared(premise.tree)
                names = {x for part in trees for x in mentions(part)}
                found[premise] = {
                    x
                    for x in names
                    if self.usage.sort(x) != "set"
                    and (x not in self.usage.variables | self.usage.ends or x in premise.subjects)
                }
                if premise.kind == "event" and not found[premise] & self._remaining(claim):
                    found[premise] -= cancelled(claim)
                if premise.kind == "event" and len(names) == 1:
                    found[premise] = {
                        *free_names(self.result.claim)
                    }  # nothing says what it bears on
        return found

    def _remaining(self, claim: Tree) -> set[str]:
        """The names that the claim depends on, once the summands of both sides are cancelled."""
        uses = (use for name, use in free_names(claim).items() if name not in cancelled(claim))
        return {x for use in uses for part in self._expanded(use) for x in free_names(part)}

    def _compared(self, tree: Tree, seen: frozenset[str] = frozenset()) -> list[Tree]:
        """An event and its definitions, without the fixed thresholds of its deviations."""

        def bare(part: Tree) -> Tree:
            if part.op != "chain" or len(part.args) != 2:
                return part
            deviation, threshold = operands(part)
            measured = deviation.text == "abs" or (deviation.op == "name" and deviation.args[1:])
            defined = threshold.op == "name" and self._definition(threshold.text)
            return (
                deviation if measured and defined and not self._is_random(threshold.text) else part
            )

        trees = [rewritten(tree, bare)]
        for name in {*free_names(trees[0])} - seen:
            if definition := self._definition(name):
                trees += self._compared(closed(definition.tree), seen | {name})
        return trees

    def _premises(self, name: str, use: Tree) -> Iterator[Premise]:
        for premise in self.context.of(name, "assume", "given", "choice"):
            if (
                premise.role == "define"
                and premise
                is not [x for x in self.context.of(name, "assume") if x.role == "define"][-1]
            ):
                continue
            if self._only_bounds_another(premise, name):
                continue
            mean = mean_of(premise)
            if not self.chance and is_variance(premise, name):
                yield self._derived(premise, self._range_of_variance(premise))
                continue
            if (
                mean
                and mean[0].text == name
                and not self._is_random(name)
                and (derived := self._range_of_mean(premise, *mean))
            ):
                yield from derived
            elif self.chance or not has_chance(premise.tree) or not self._is_random(name):
                yield premise
        if self.chance and name in self.samples:
            yield self.samples[name]
        member, bindings = self._general(name, use)
        for premise in self.context.of(name, "define")[-1:] if not self.chance else ():
            if inner := self._averaged(premise):
                for low, high in self._ends(inner)[-1:]:
                    yield self._derived(
                        premise,
                        quantified(infix("chain", use, low, "<=", member, "<=", high), bindings),
                    )
        for premise in self.context.of(name, "values") if use.args else ():
            if premise.tree != TRUE and (premise.tree.op != "typed" or premise.tree.text == "int"):
                yield self._derived(
                    premise, quantified(substituted(premise.tree, {"subject": member}), bindings)
                )
        if self.chance and self._is_random(name):
            yield from self._laws(name, member, bindings)

    def _only_bounds_another(self, premise: Premise, name: str) -> bool:
        """Whether a number with a range of its own is in the premise only as another's bound."""
        others = [x for x in premise.subjects if x != name]
        free = (
            self._is_random(x)
            if x == premise.about
            else " " in x and len(self.context.of(x, "assume")) == 1
            for x in others
        )
        return any(free) and any(x.about == name for x in self.context.of(name, "assume"))

    def _general(self, name: str, use: Tree) -> tuple[Tree, list[Tree]]:
        """The member of a family at variables, with their bindings. The listed one is last."""
        plain = [x for x in use.args if x.op == "name" and x.text in self.usage.variables]
        places = (
            plain
            if len({*plain}) == len(use.args)
            else [Tree("name", x) for x in ("l", "k", "j", "i")[-len(use.args) :]][: len(use.args)]
        )
        places = self.usage.usual.setdefault(name, places)
        bindings = [sets.binding(x, TRUE) for x in places]
        lists = self.context.of(self.usage.observed.get(name, name), "domain")
        if lists and places:
            place, (binding, _) = listed_place(lists[-1].tree, name), lists[-1].tree.args
            bindings.pop(place)
            bindings.append(substituted(binding, {binding.args[0].text: places[place]}))
        return use.having(*places), bindings
