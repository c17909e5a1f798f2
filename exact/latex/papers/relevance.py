"""Chooses the premises that one step depends on, and decides what in it is random."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from exact.latex import sets
from exact.latex.notation import words
from exact.latex.papers.hypotheses import has_chance, is_chance, quantified
from exact.latex.papers.premises import DESCRIBING, Premise, Step, mentions, ranged
from exact.latex.papers.rates import as_rate
from exact.latex.papers.usage import Usage, base
from exact.latex.tree import (
    TRUE,
    Node,
    free_names,
    infix,
    joined,
    node,
    operands,
    over,
    replaced,
    rewritten,
    substituted,
    walk,
)

_ONE, _ZERO = Node("number", "1"), Node("number", "0")
_PARAMETERS = words("""alpha beta gamma delta epsilon varepsilon lambda mu sigma theta tau eta
    kappa rho nu""")
"""Letters that are taken to be fixed inside a probability, unless the paper says otherwise."""


@dataclass
class Plan:
    """A step with all that a block needs to show it."""

    step: Step
    claim: Node
    definitions: dict[str, Premise] = field(default_factory=dict)
    premises: dict[Node, Premise] = field(default_factory=dict)
    """By their statements."""
    doubts: dict[str, Premise | None] = field(default_factory=dict)
    """Why a counterexample may not be one to the paper."""
    names: dict[str, Node] = field(default_factory=dict)
    random: set[str] = field(default_factory=set)
    mode: str = "plain"
    """"chance" if it has a probability, "outcome" if it is about any one outcome, else "plain"."""

    def trees(self) -> list[Node]:
        return [*(x.tree for x in self.definitions.values()), *self.premises, self.claim]


def planned(step: Step, usage: Usage) -> Plan:
    return _Planner(step, usage).plan()


def _inside(tree: Node) -> Node:
    while (tree.op, tree.text) == ("binder", "forall"):
        tree = tree.args[-1]
    return tree


def _outside_chance(tree: Node) -> dict[str, Node]:
    return free_names(rewritten(tree, lambda x: TRUE if is_chance(x) else x))


def _mean(premise: Premise) -> tuple[Node, Node] | None:
    """The name and the expectation or probability that it is, if the premise says just that."""
    body = _inside(premise.tree)
    if body.op != "chain" or [link.text for link in body.args[1:]] != ["="]:
        return None
    sides = [x.args[0] if x.op == "averaged" else x for x in operands(body)]
    for name, mean in (sides, sides[::-1]):
        if name.op == "name" and is_chance(mean) and mean.text in ("P", "E"):
            return name, mean
    return None


def _is_variance(premise: Premise, name: str) -> bool:
    """Whether it only says that a variance is this number, or its square."""
    body = _inside(premise.tree)
    if body.op != "chain" or [link.text for link in body.args[1:]] != ["="]:
        return False
    variance, value = operands(body)
    return is_chance(variance) and variance.text == "Var" and [*free_names(value)] == [name]


class _Planner:
    def __init__(self, step: Step, usage: Usage) -> None:
        self.step, self.usage, self.context = step, usage, step.context
        self.varying = ""
        """The variable of a rate."""
        self.randomness: dict[str, bool] = {}
        self.chance = True

    def plan(self) -> Plan:
        step, claim = self.step, self.step.tree
        random = self._mentions_random(claim)
        if step.confidence and (random or not self._all_described(claim)) and not has_chance(claim):
            relation = "=" if step.confidence == _ONE else ">="
            claim = infix(
                "chain", claim, node("call", "P", claim, claim), relation, step.confidence
            )
        claim, self.varying, doubt = as_rate(claim, self.context, self.usage)
        self.result = plan = Plan(step, claim, doubts={doubt: None} if doubt else {})
        if step.hedge:
            plan.doubts[step.hedge] = None
        if step.likely and random and not has_chance(claim):
            plan.doubts["this may be meant only on a likely event"] = None
        self.chance = has_chance(*self._expanded(claim))
        self._gather()
        if not self.chance and has_chance(*plan.premises):
            self.chance, plan.premises, plan.definitions, plan.names = True, {}, {}, {}
            self._gather()
        random = any(map(self._is_random, plan.names))
        plan.mode = "chance" if self.chance else "outcome" if random else "plain"
        if self.chance:
            self._settle_randomness()
        self._guess_ranges()
        self._find_doubts()
        return plan

    def _definition(self, name: str) -> Premise | None:
        """A value that is given to a member later, as in an example, suspends the definition."""
        found = self.context.of(name, "define")
        numbered = (
            x for x in self.context.of(name, "assume") if _is_value(x.tree) and _is_numbered(x.tree)
        )
        if not found or (not self.chance and any(x.serial > found[-1].serial for x in numbered)):
            return None
        return None if not self.chance and self._averaged(found[-1]) else found[-1]

    def _averaged(self, definition: Premise) -> Node | None:
        """What it is the mean of, if that is random and the step does not speak of it."""
        value = operands(definition.tree)[1]
        factors = operands(value) if value.op == "product" else []
        sums = [
            x
            for x in factors
            if (x.op, x.text) == ("binder", "sum") and len(x.args[0].args[1].args) == 3
        ]
        if len(sums) != 1 or len(sums[0].args) != 2 or sums[0].args[0].args[2] != TRUE:
            return None
        (low, _, size), member = operands(sums[0].args[0].args[1]), sums[0].args[-1]
        forms = (
            infix("product", value, sums[0], "/", size),
            infix("product", value, infix("product", value, _ONE, "/", size), "*", sums[0]),
        )
        data = {x for x in free_names(member) if self._is_random(x)}
        simple = member.op == "name" or member.text == "indicator"
        spoken = {*free_names(self.step.tree)} & data
        return member if value in forms and low == _ONE and simple and data and not spoken else None

    def _is_valued(self, name: str) -> bool:
        return any(_is_value(x.tree) for x in self.context.of(name, "define", "assume"))

    def _expanded(self, tree: Node) -> list[Node]:
        """The tree, and the definitions that it uses, however indirectly."""
        trees, seen = [tree], set[str]()
        for part in trees:
            for name in [x for x in free_names(part) if x not in seen]:
                seen.add(name)
                trees += [_closed(x.tree) for x in [self._definition(name)] if x]
        return trees

    def _all_described(self, tree: Node) -> bool:
        names = (x for part in self._expanded(tree) for x in free_names(part))
        return all(self._is_described(x) and self._is_fixed(x) for x in names) and not any(
            x.op == "unknown" for x in walk(tree)
        )

    def _mentions_random(self, tree: Node) -> bool:
        return any(map(self._is_random, _outside_chance(tree)))

    def _is_random(self, name: str) -> bool:
        if name not in self.randomness:
            self.randomness[name] = False  # while its own definition is looked at
            made = self.context.of(name, "define")[-1:] or self.context.of(name, "choice")
            hatted = {"hat", "bar"} & {*self.usage.parts.get(base(name), [])[1:]} and not made
            said = name in self.usage.observed or self.context.of(name, "random")
            self.randomness[name] = bool(said or hatted) or any(
                self._mentions_random(_closed(x.tree) if x.kind == "define" else x.tree)
                for x in made
            )
        return self.randomness[name]

    def _gather(self) -> None:
        """Follow definitions and premises from the claim's names, until none is new."""
        plan = self.result
        leaves = [
            x
            for part in self._expanded(plan.claim)
            for x in free_names(part)
            if not self._definition(x)
        ]
        self.valued = all(map(self._is_valued, leaves)) and (_is_numbered(plan.claim) or not leaves)
        """Whether the step is about given numbers alone."""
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
                        trees.append(_closed(definition.tree))
                    found += self._premises(name, use)
                    found += [x for x, names in waiting.items() if name in names]
            for premise in found:
                wanted = _is_value(premise.tree) or not self.valued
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
        for premise in self.context:
            defined = any(self.context.of(x, "define") for x in premise.subjects)
            wide = (
                premise.kind == "assume"
                and (defined or premise.extent == "unit")
                and (premise.about not in self.usage.variables or defined)
            )
            pointwise = (
                not self.chance
                or self._mentions_random(self.result.claim)
                or not has_chance(self.result.claim)
            )
            if (premise.kind == "event" and pointwise) or (
                wide and premise.role != "define" and (self.chance or not has_chance(premise.tree))
            ):
                names = {x for part in self._expanded(premise.tree) for x in mentions(part)}
                found[premise] = {
                    x
                    for x in names
                    if self.usage.sort(x) != "set"
                    and (x not in self.usage.variables | self.usage.ends or x in premise.subjects)
                }
                if premise.kind == "event" and len(names) == 1:
                    found[premise] = {
                        *free_names(self.result.claim)
                    }  # nothing says what it bears on
        return found

    def _premises(self, name: str, use: Node) -> Iterator[Premise]:
        for premise in self.context.of(name, "assume", "given", "choice"):
            if (
                premise.role == "define"
                and premise
                is not [x for x in self.context.of(name, "assume") if x.role == "define"][-1]
            ):
                continue
            bounded = premise.about not in ("", name) and self._is_random(premise.about)
            if bounded and any(x.about == name for x in self.context.of(name, "assume")):
                continue
            mean = _mean(premise)
            if not self.chance and _is_variance(premise, name):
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

    def _general(self, name: str, use: Node) -> tuple[Node, list[Node]]:
        """The member of a family at variables, with their bindings."""
        plain = [x for x in use.args if x.op == "name" and x.text in self.usage.variables]
        places = (
            plain
            if len({*plain}) == len(use.args)
            else [Node("name", x) for x in ("l", "k", "j", "i")[-len(use.args) :]][: len(use.args)]
        )
        places = self.usage.usual.setdefault(name, places)
        bindings = [sets.binding(x, TRUE) for x in places]
        domain = self.context.of(self.usage.observed.get(name, name), "domain")
        if domain and places:
            bindings[-1] = substituted(domain[-1].tree, {domain[-1].tree.args[0].text: places[-1]})
        return use.having(*places), bindings

    def _derived(self, source: Premise, tree: Node) -> Premise:
        return replace(source, kind="assume", tree=tree, role="let", source=source)

    def _laws(self, name: str, member: Node, bindings: list[Node]) -> Iterator[Premise]:
        sample, means = self.usage.observed.get(name, name), []
        for premise in self.context:
            if (
                premise.kind == "assume"
                and premise.role == "define"
                and has_chance(premise.tree)
                and name in free_names(premise.tree)
                and _mean(premise)
            ):
                means.append(premise)
                yield premise
        for premise in self.context.of(sample, "independent")[-1:]:
            for total in self._sums(name):
                if not self.context.of(sample, "domain") and bindings[-1].args[1] == TRUE:
                    variable = {total.args[0].args[0].text: bindings[-1].args[0]}
                    bindings = [*bindings[:-1], substituted(total.args[0], variable)]
            yield from self._of_pairs(name, premise)
            if bindings:
                yield self._derived(
                    premise,
                    quantified(
                        node("binder", "independent", member, bindings[-1], member), bindings[:-1]
                    ),
                )
            elif (
                len(
                    together := [
                        x
                        for x in self.context
                        if x.kind == "independent" and x.sentence == premise.sentence
                    ]
                )
                > 1
            ):
                names = (Node("name", min(x.subjects)) for x in together)
                yield self._derived(premise, node("call", "independent", member, *names))
            if bindings[1:] and name not in self.usage.observed:
                self.result.doubts["independence is stated over the last index only"] = premise
        stated = means or any(has_chance(x.tree) for x in self.context.of(name, "assume"))
        for premise in self.context.of(sample, "identical")[-1:] if bindings else ():
            yield from self._alike(name, premise, bindings)
            if not stated:
                first = node("call", "E", member, member.having(*member.args[:-1], _ONE))
                yield self._derived(
                    premise,
                    quantified(
                        infix("chain", member, node("call", "E", member, member), "=", first),
                        bindings,
                    ),
                )

    def _sums(self, name: str) -> Iterator[Node]:
        """The sums in the claim and its definitions that run through a family."""
        for total in walk(*self._expanded(self.result.claim)):
            if (total.op, total.text) == ("binder", "sum") and len(total.args) == 2:
                use = free_names(total.args[1]).get(name)
                yield from [total] if use and use.args[-1:] == total.args[0].args[:1] else []

    def _of_pairs(self, name: str, premise: Premise) -> Iterator[Premise]:
        """A term made of several parts of one observation, such as a point and its label."""
        listed = {
            min(x.subjects)
            for x in self.context
            if x.kind == "independent" and _together(x, premise)
        }
        for total in self._sums(name):
            binding, term = total.args
            parts = {x: use for x, use in free_names(term).items() if self._is_random(x)}
            drawn = all(self.usage.observed.get(x, x) in listed for x in parts)
            same = {use.args[-1:] for use in parts.values()} == {binding.args[:1]}
            if len(parts) > 1 and drawn and same:
                places = dict.fromkeys(x for use in parts.values() for x in use.args[:-1])
                outer = [sets.binding(x, TRUE) for x in places if x.text in self.usage.variables]
                independent = node("binder", "independent", term, binding, term)
                yield self._derived(premise, quantified(independent, outer))

    def _alike(self, name: str, premise: Premise, bindings: list[Node]) -> Iterator[Premise]:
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

    def _ends(self, term: Node) -> list[tuple[Node, Node]]:
        """The bounds that are known of a random term."""
        ends = [(_ZERO, _ONE)] * (term.text == "indicator" or self.usage.states(term))
        for known in self.context.of(term.text, "assume", "values") if term.op == "name" else ():
            for part in sets.conjuncts(_inside(known.tree)):
                if (
                    part.op == "chain"
                    and len(part.args) == 3
                    and ranged(part)
                    and part.args[1].text[0] == "<"
                ):
                    ends.append((operands(part)[0], operands(part)[2]))
                elif part.op == "or" and ranged(part) and len(part.args) == 2:
                    values = [operands(x)[1] for x in part.args if _is_value(x)]
                    low, high = (
                        sorted(values, key=lambda x: (x.op != "sign", x.text))
                        if values[1:]
                        else (TRUE, TRUE)
                    )
                    ends += [(low, high)] * (high.op == "number" and len(high.text) == 1)
        return ends

    def _range_of_mean(self, premise: Premise, name: Node, mean: Node) -> list[Premise]:
        """All that a mean's definition says of it alone, so that the data need not be drawn in."""
        inner = mean.args[0]
        ends = [(_ZERO, _ONE)] if mean.text == "P" else self._ends(inner)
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

    def _range_of_variance(self, premise: Premise) -> Node:
        """All that a variance says of itself, so that the data need not be drawn in."""
        variance, value = operands(_inside(premise.tree))
        if self._ends(variance.args[0]):
            self.result.doubts["what is said of the distribution is left out here"] = premise
        square = value.op == "power" and operands(value)[1].text == "2"
        return TRUE if square else infix("chain", value, value, ">=", _ZERO)

    def _is_fixed(self, name: str) -> bool:
        """Whether the paper shows that it does not depend on the data."""
        if self._is_random(name):
            return False
        if self.context.of(name, "define", "choice") or self.usage.sort(name) == "set":
            return True
        usual = name in self.usage.variables | self.usage.ends or (
            self.usage.letter(name) in _PARAMETERS and " " not in name
        )
        described = any(
            not has_chance(x.tree) or name in _outside_chance(x.tree)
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
        fixed = {x for tree in plan.trees() if has_chance(tree) for x in _outside_chance(tree)}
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
        body = _inside(premise.tree)
        if (
            premise.kind in ("choice", "given")
            or premise.source
            or not self._mentions_random(premise.tree)
        ):
            return False
        name = ranged(body) if body.op != "and" else None
        return (
            not name
            or name.text in self.result.definitions
            or premise.role == "if"
            or _is_value(body)
        )

    def _is_described(self, name: str) -> bool:
        stated = [x for x in self.context.of(name, *DESCRIBING) if x.role != "claim"]
        own = any(x.kind != "assume" or x.about == name for x in stated)
        if self.context.of(name, "named") and " " not in name and not own:
            return False
        found = name in self.usage.observed and base(name) == "value"
        found |= (
            name in self.usage.variables
            and " " not in name
            and len(name) == 1
            and name not in "tnxpq"
        )
        return found or bool(stated) or self.usage.sort(name) == "set"

    def _guess_ranges(self) -> None:
        """Papers leave unsaid that there is an observation, and that a divisor is not 0."""
        plan = self.result
        limited = {x.about for x in plan.premises.values() if x.tree.op != "typed"}
        related = {
            x
            for premise in plan.premises.values()
            if premise.tree.op != "typed" and not has_chance(premise.tree)
            for x in _constrained_alone(premise.tree)
        }
        divisors = {
            x.text
            for part in walk(*plan.trees())
            if (part.op, part.text) == ("link", "/")
            for x in _factors(part.args[0])
        }
        for name, use in plan.names.items():
            if name in limited or use.args or name in plan.definitions or name in plan.random:
                continue
            counts = name in self.usage.ends and len(name) == 1
            if suggested := self.context.of(name, "guess"):
                plan.premises[suggested[-1].tree] = suggested[-1]
            elif name not in related and (
                counts or (name in divisors and not self.usage.sort(name))
            ):
                tree = infix("chain", use, use, ">=" if counts else ">", _ONE if counts else _ZERO)
                reason = "it counts terms" if counts else "the paper divides by it"
                plan.premises[tree] = Premise(
                    "guess",
                    frozenset([name]),
                    f"a guess, as {reason}",
                    self.step.place,
                    tree,
                    "use",
                )

    def _find_doubts(self) -> None:
        plan = self.result
        mentioned = {
            x
            for tree, premise in plan.premises.items()
            if premise.kind != "guess" and premise.role != "claim" and not ranged(_inside(tree))
            for x in free_names(tree)
        }
        bounding = {x for tree in plan.premises if ranged(_inside(tree)) for x in free_names(tree)}
        idle = _cancelled(plan.claim) - {x for tree in plan.trees()[:-1] for x in free_names(tree)}
        for name in ("", *plan.names):
            for premise in self.context.of(name, "unread") if not self.valued else ():
                plan.doubts |= {} if name in idle else {premise.sentence: premise}
        for tree, premise in plan.premises.items():
            if _is_of_one_member(tree, premise, plan):
                plan.doubts[f"this is stated of one member only: {premise.sentence}"] = premise
        for name in plan.names if not self.valued else ():
            if (
                (found := self.context.of(name, "define"))
                and name not in plan.definitions
                and not self._averaged(found[-1])
            ):
                plan.doubts[
                    f"the definition of {base(name)} is left out, as it is given values"
                ] = found[-1]
        unknown = [
            x
            for x in plan.names
            if x not in idle and not self.valued and self._is_vague(x, mentioned, bounding)
        ]
        if listed := ", ".join(sorted({*map(base, unknown)})):
            plan.doubts[f"nothing that was read says what these are: {listed}"] = None

    def _is_vague(self, name: str, related: set[str], bounding: set[str]) -> bool:
        """Whether the paper may mean more by it than the premises say."""
        if self.context.of(name, "named") and not self._is_described(name) and " " not in name:
            return name not in self.usage.ends
        marked = {"hat", "bar", "tilde", "star"} & {*self.usage.parts.get(base(name), [])[1:]}
        if name in related or name in self.usage.ends:
            return False
        if marked and not self.context.of(name, "define", "choice"):
            return not any(x.role == "define" for x in self.context.of(name, "assume"))
        return not self._is_described(name) and not (name in bounding and " " not in name)


def _cancelled(claim: Node) -> set[str]:
    """The names that occur only in summands which both sides have."""
    if claim.op != "chain":
        return set()
    left, right = (
        Counter([Node("link", "+", x.args[:1]), *x.args[1:]] if x.op == "sum" else [x])
        for x in operands(claim)
    )
    rest = {x for part in (*(left - right), *(right - left)) for x in free_names(part)}
    return {
        x
        for part in left & right
        if part.args[:1] and part.args[0].op == "name"
        for x in free_names(part)
    } - rest


def _is_of_one_member(tree: Node, premise: Premise, plan: Plan) -> bool:
    """Whether it speaks of `a[t]` for one `t` of no known range, where other members matter."""
    if premise.kind != "assume" or premise.role in ("if", "define"):
        return False
    ranges = {x.about for x in plan.premises.values()} | {*plan.definitions}
    loose = {x for x in free_names(tree) if len(x) == 1 and x not in ranges}
    uses = {x for x in walk(tree) if x.op == "name" and loose & {y.text for y in x.args}}
    families = {x.text for x in uses}
    others = (
        x for part in (plan.claim, *(x.tree for x in plan.definitions.values())) for x in walk(part)
    )
    return any(x.op == "name" and x.text in families and x not in walk(tree) for x in others)


def _together(first: Premise, second: Premise) -> bool:
    return (first.place, first.sentence) == (second.place, second.sentence)


def _closed(equation: Node) -> Node:
    """A definition's value, with its parameters bound."""
    name, value = operands(equation)
    return quantified(value, [sets.binding(x, TRUE) for x in name.args])


def _is_numbered(tree: Node) -> bool:
    return any(arg.op == "number" for x in walk(tree) if x.op == "name" for arg in x.args)


def _is_value(tree: Node) -> bool:
    if tree.op != "chain" or [link.text for link in tree.args[1:]] != ["="]:
        return False
    name, value = operands(tree)
    return name.op == "name" and not free_names(value) and value.op != "unknown"


def _constrained_alone(tree: Node) -> Iterable[str]:
    """The names that the statement may keep away from 0."""
    return () if tree.op == "binder" or tree.op == "in" else free_names(tree)


def _factors(tree: Node) -> Iterator[Node]:
    if tree.op == "name":
        yield tree
    elif tree.op == "product":
        yield from (x for part in operands(tree) for x in _factors(part))
    elif tree.op == "power" or (tree.op, tree.text) == ("call", "sqrt"):
        yield from _factors(tree.args[0])
