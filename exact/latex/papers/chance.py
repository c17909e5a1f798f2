"""Decides what in a step is random, and states what the paper says of its distribution."""

from collections.abc import Iterator

from exact.latex import sets
from exact.latex.papers.hypotheses import has_chance, is_chance, quantified
from exact.latex.papers.plans import ONE, ZERO, Knowledge, outside_chance, unquantified
from exact.latex.papers.premises import Premise, is_value, ranged
from exact.latex.papers.usage import base
from exact.latex.tree import (
    TRUE,
    Tree,
    free_names,
    infix,
    joined,
    node,
    operands,
    over,
    replaced,
    substituted,
    walk,
)
from exact.latex.vocabulary import words

_PARAMETERS = words("""alpha beta gamma delta epsilon varepsilon lambda mu sigma theta tau eta
    kappa rho nu""")
"""Letters that are taken to be fixed inside a probability, unless the paper says otherwise."""


class Chance(Knowledge):
    def _laws(self, name: str, member: Tree, bindings: list[Tree]) -> Iterator[Premise]:
        sample, means = self.usage.observed.get(name, name), []
        for premise in self.context:
            if (
                premise.kind == "assume"
                and premise.role == "define"
                and has_chance(premise.tree)
                and name in free_names(premise.tree)
                and mean_of(premise)
            ):
                means.append(premise)
                yield premise
        for premise in self.context.of(sample, "independent")[-1:]:
            listed = self.context.of(sample, "domain")
            for total, place in [] if listed else [*self._sums(name)][:1]:
                variable = {total.args[0].args[0].text: member.args[place]}
                others = [x for x in bindings if x.args[0] != member.args[place]]
                bindings = [*others, substituted(total.args[0], variable)]
            yield from self._of_pairs(name, premise)
            if bindings:
                yield self._derived(
                    premise,
                    quantified(
                        node("binder", "independent", member, bindings[-1], member), bindings[:-1]
                    ),
                )
            elif (together := self._independent_of(premise))[1:]:
                names = [Tree("name", x) for x in together if " " not in x]
                yield self._derived(premise, node("call", "independent", member, *names))
            if bindings[1:] and name not in self.usage.observed and not listed:
                self.result.doubts["independence is stated over one index only"] = premise
        stated = means or any(has_chance(x.tree) for x in self.context.of(name, "assume"))
        for premise in self.context.of(sample, "identical")[-1:] if bindings else ():
            yield from self._alike(name, premise, bindings)
            yield from self._as_the_original(member, bindings)
            if not stated:
                first = node("call", "E", member, replaced(member, bindings[-1].args[0], ONE))
                yield self._derived(
                    premise,
                    quantified(
                        infix("chain", member, node("call", "E", member, member), "=", first),
                        bindings,
                    ),
                )

    def _as_the_original(self, member: Tree, bindings: list[Tree]) -> Iterator[Premise]:
        """Copies `Y_i` of a random `Y` have its range."""
        original = base(member.text)
        if bindings[1:] or self.context.of(original, "define") or not self._is_random(original):
            return
        for premise in self.context.of(original, "assume"):
            if premise.about == original and premise.tree.op != "typed":
                tree = substituted(premise.tree, {original: member})
                yield self._derived(premise, quantified(tree, bindings))

    def _find_samples(self) -> dict[str, Premise]:
        """The averages of which the step needs only the size, the range and the expectation."""
        claim, found = self.result.claim, {}
        moments = [x for x in walk(claim) if is_chance(x) and x.text != "P"]
        sides = operands(claim) if claim.op == "chain" and claim.args[1].text == "=" else []
        for definition in (x for x in self.context if x.kind == "define"):
            name = definition.tree.args[0].text
            exact = any(name in free_names(x) for x in moments)
            exact |= sum(name in free_names(x) for x in sides) == 1 and sides[1] not in (ZERO, ONE)
            member = None if exact else self._averaged(definition)
            if member and (sample := self._sample(definition, member)):
                found[name] = sample
        return found

    def _sample(self, definition: Premise, member: Tree) -> Premise | None:
        name, value = operands(definition.tree)
        binding = next(x for x in walk(value) if x.op == "binding")
        index, size = binding.args[0], operands(binding.args[1])[-1]
        data = self._data(definition, member)
        laws = [x for x in self.context if x.kind == "assume" and has_chance(x.tree)]
        laws = [x for x in laws if data & x.mentioned]
        drawn = all(self.context.of(self.usage.observed.get(x, x), "independent") for x in data)
        if not drawn or len(laws) != 1 or not (mean := mean_of(laws[0])) or not self._ends(member):
            return None
        event = mean[1].text == "P" and member.text == "indicator"
        averaged = member.args[0] if event else member
        same = mean[1].args[0] in (averaged, replaced(averaged, index, Tree("name", "i")))
        if (
            same
            and (event or mean[1].text == "E")
            and not {index.text, "i"} & {*free_names(mean[0])}
        ):
            ranges = {x.args[0]: x for x in walk(laws[0].tree) if x.op == "binding"}
            ranges[size] = sets.binding(size, infix("chain", size, size, ">=", ONE), "int")
            bindings = [ranges.get(x, sets.binding(x, TRUE)) for x in name.args]
            sample = node("call", "sample", name, name, size, *self._ends(member)[0], mean[0])
            return self._derived(definition, quantified(sample, bindings))
        return None

    def _doubt_samples(self) -> None:
        """Samples may depend on each other in any way, which the paper may have excluded."""
        used = [x for name, x in self.samples.items() if name in self.result.names]
        for sample in used:
            names = free_names(sample.source.tree.args[1]) if sample.source else {}
            for name in filter(self._is_random, names):
                self.result.summarised += self.context.of(name, "assume", "values")
            arrays = [
                x for x, use in names.items() if use.args[1:] and x not in self.usage.observed
            ]
            jointly = any(not self.context.of(x, "domain") for x in arrays)
            if used[1:] or jointly or (arrays and self._compares_samples()):
                self.result.doubts["it is left out that these averages may be independent"] = sample

    def _compares_samples(self) -> bool:
        """Whether an event is about two averages at once, or the step multiplies their chances."""
        for part in walk(*self._expanded(self.result.claim)):
            members = {x for x in walk(part) if x.op == "name" and x.text in self.samples}
            if (part.op == "chain" and not has_chance(part) and len(members) > 1) or (
                part.text in ("prod", "^") and free_names(part).keys() & self.usage.ends
            ):
                return True
        return False

    def _independent_of(self, premise: Premise) -> list[str]:
        """All the names that one sentence says are independent."""
        said = (x for x in self.context if (x.kind, x.sentence) == (premise.kind, premise.sentence))
        return [min(x.subjects) for x in said]

    def _sums(self, name: str) -> Iterator[tuple[Tree, int]]:
        """The sums that the claim has over a family, each with the place that it runs through."""
        for total in walk(*self._expanded(self.result.claim)):
            if (total.op, total.text) == ("binder", "sum") and len(total.args) == 2:
                use = free_names(total.args[1]).get(name)
                if use and (variable := total.args[0].args[0]) in use.args:
                    yield total, use.args.index(variable)

    def _of_pairs(self, name: str, premise: Premise) -> Iterator[Premise]:
        """A term made of several parts of one observation, such as a point and its label."""
        listed = self._independent_of(premise)
        for total, _ in self._sums(name):
            binding, term = total.args
            parts = {x: use for x, use in free_names(term).items() if self._is_random(x)}
            drawn = all(self.usage.observed.get(x, x) in listed for x in parts)
            same = {use.args[-1:] for use in parts.values()} == {binding.args[:1]}
            if len(parts) > 1 and drawn and same:
                places = dict.fromkeys(x for use in parts.values() for x in use.args[:-1])
                outer = [sets.binding(x, TRUE) for x in places if x.text in self.usage.variables]
                independent = node("binder", "independent", term, binding, term)
                yield self._derived(premise, quantified(independent, outer))

    def _alike(self, name: str, premise: Premise, bindings: list[Tree]) -> Iterator[Premise]:
        """Under one law, what is averaged of a typical member is the same of each."""
        for average in filter(is_chance, walk(self.result.claim)):
            uses = {x for x in walk(average) if x.op == "name" and base(x.text) == base(name)}
            free = free_names(self.result.claim)
            typical = [x for x in uses if not x.args or {*free_names(x.args[-1])} <= {*free}]
            if typical:
                self.result.doubts["of one common law, only what is averaged here is stated"] = (
                    premise
                )
            others = any(self._is_random(x) and base(x) != base(name) for x in free_names(average))
            if len(uses) == len(typical) == len(bindings) == 1 and not others:
                member = node("name", name, average, bindings[0].args[0])
                if bindings[0].args[0] not in walk(average):
                    each = replaced(average, typical[0], member)
                    equal = infix("chain", average, each, "=", average)
                    yield self._derived(premise, quantified(equal, bindings))

    def _ends(self, term: Tree) -> list[tuple[Tree, Tree]]:
        """The bounds that are known of a random term."""
        ends = [(ZERO, ONE)] * (term.text == "indicator" or self.usage.states(term))
        for known in self.context.of(term.text, "assume", "values") if term.op == "name" else ():
            for part in sets.conjuncts(unquantified(known.tree)):
                if (
                    part.op == "chain"
                    and len(part.args) == 3
                    and ranged(part)
                    and part.args[1].text[0] == "<"
                ):
                    ends.append((operands(part)[0], operands(part)[2]))
                elif part.op == "or" and ranged(part) and len(part.args) == 2:
                    values = [operands(x)[1] for x in part.args if is_value(x)]
                    low, high = (
                        sorted(values, key=lambda x: (x.op != "sign", x.text))
                        if values[1:]
                        else (TRUE, TRUE)
                    )
                    ends += [(low, high)] * (high.op == "number" and len(high.text) == 1)
        return ends

    def _range_of_mean(self, premise: Premise, name: Tree, mean: Tree) -> list[Premise]:
        """All that a mean's definition says of it alone, so that the data need not be drawn in."""
        inner = mean.args[0]
        ends = [(ZERO, ONE)] if mean.text == "P" else self._ends(inner)
        others = [
            x
            for x in self.context.of(inner.text, "assume")
            if has_chance(x.tree) and x is not premise
        ]
        if mean.text == "E" and inner.op != "name":
            return []
        if (others or self._is_valued(name.text)) and not self.valued:
            self.result.doubts |= (
                {}
                if self.chance
                else {"what is said of the distribution is left out here": premise}
            )
        if mean.text == "P" and any(
            x.op == "name" and self._definition(x.text) for x in walk(inner)
        ):
            return []
        bound = [
            x
            for part in walk(premise.tree)
            if (part.op, part.text) == ("binder", "forall")
            for x in part.args[:-1]
        ]
        bindings = [x for x in bound if x.args[0].text in free_names(name)]
        bounded = [infix("chain", name, low, "<=", name, "<=", high) for low, high in ends[-1:]]
        return [
            self._derived(premise, quantified(x, bindings) if x != TRUE else x)
            for x in bounded or [TRUE]
        ]

    def _range_of_variance(self, premise: Premise) -> Tree:
        """All that a variance says of itself, so that the data need not be drawn in."""
        variance, value = operands(unquantified(premise.tree))
        if self._ends(variance.args[0]):
            self.result.doubts["what is said of the distribution is left out here"] = premise
        square = value.op == "power" and operands(value)[1].text == "2"
        return TRUE if square else infix("chain", value, value, ">=", ZERO)

    def _is_fixed(self, name: str) -> bool:
        """Whether the paper shows that it does not depend on the data."""
        if self._is_random(name):
            return False
        if self.context.of(name, "define", "choice") or self.usage.sort(name) == "set":
            return True
        if self.context.of(name, "plain") and name[0].islower():
            return True
        usual = name in self.usage.variables | self.usage.ends or (
            self.usage.letter(name) in _PARAMETERS and " " not in name
        )
        described = any(
            not has_chance(x.tree) or name in outside_chance(x.tree)
            for x in self.context.of(name, "assume")
        )
        usual |= described and " " not in name and name[0] not in "SUVWXYZ"
        return usual or (
            described
            and (
                name[0].islower()
                or any(has_chance(x.tree) for x in self.context.of(name, "assume"))
            )
        )

    def _settle_randomness(self) -> None:
        """What stands inside a probability is random unless it is known not to be."""
        plan = self.result
        fixed = {x for tree in plan.trees() if has_chance(tree) for x in outside_chance(tree)}
        for chance in filter(is_chance, walk(*plan.trees())):
            inside = {
                x: use
                for part in self._expanded(chance)
                for x, use in free_names(part).items()
                if x in plan.names
            }
            inside = {x: use for x, use in inside.items() if x not in plan.definitions}
            parts = (self.usage.parts.get(base(x), []) for x in plan.names)
            estimated = {"".join(x[:1]) for x in parts if {"hat", "bar"} & {*x[1:]}} - {*"XYZ"}
            fixed |= {x for x in inside if self.usage.letter(x) in estimated}
            if any(map(self._is_random, inside)):
                fixed |= {x for x in inside if x.islower() and " " not in x}
            unsure = [
                x
                for x in inside
                if x not in fixed and not self._is_fixed(x) and not self._is_random(x)
            ]
            sure = len(unsure) == 1 and not any(map(self._is_random, inside))
            for name in unsure:
                self.randomness[name] = True
                if not sure and base(name) not in ("X", "Y", "Z"):
                    plan.doubts[f"it is a guess that {base(name)} is random"] = None
        self.randomness = {name: True for name, random in self.randomness.items() if random}
        plan.random = {name for name in plan.names if self._is_random(name)}
        conditions = [x for x in plan.premises.values() if self._is_condition(x)]
        plan.premises = {tree: x for tree, x in plan.premises.items() if x not in conditions}
        if conditions and self._mentions_random(plan.claim):
            plan.claim = over("implies", (joined("and", [x.tree for x in conditions]), plan.claim))
        elif conditions := [x for x in conditions if x.kind != "event"]:
            plan.doubts["a condition on the data is left out"] = conditions[0]

    def _is_condition(self, premise: Premise) -> bool:
        """Whether it picks out some outcomes, and does not describe what is random."""
        body = unquantified(premise.tree)
        if (
            premise.kind in ("choice", "given")
            or premise.source
            or not self._mentions_random(premise.tree)
        ):
            return False
        name = (ranged(body) or self._confined(body)) if body.op != "and" else None
        return (
            not name
            or name.text in self.result.definitions
            or premise.role == "if"
            or is_value(body)
        )

    def _confined(self, body: Tree) -> Tree | None:
        """The random name in `a_i <= X_i <= b_i` or `|X_i| <= B`, whose bounds are fixed."""
        if body.op != "chain" or any(link.text not in ("<", "<=") for link in body.args[1:]):
            return None
        *lower, term, upper = operands(body)
        term = term.args[0] if (term.op, term.text) == ("call", "abs") and not lower else term
        is_fixed = not lower[1:] and not any(map(self._mentions_random, (*lower, upper)))
        return term if term.op == "name" and term.args and is_fixed else None


def mean_of(premise: Premise) -> tuple[Tree, Tree] | None:
    """The name and the expectation or probability that it is, if the premise says just that."""
    body = unquantified(premise.tree)
    if body.op != "chain" or [link.text for link in body.args[1:]] != ["="]:
        return None
    sides = [x.args[0] if x.op == "averaged" else x for x in operands(body)]
    for name, mean in (sides, sides[::-1]):
        if name.op == "name" and is_chance(mean) and mean.text in ("P", "E"):
            return name, mean
    return None


def is_variance(premise: Premise, name: str) -> bool:
    """Whether it only says that a variance is this number, or its square."""
    body = unquantified(premise.tree)
    if body.op != "chain" or [link.text for link in body.args[1:]] != ["="]:
        return False
    variance, value = operands(body)
    return is_chance(variance) and variance.text == "Var" and [*free_names(value)] == [name]
