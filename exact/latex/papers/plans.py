"""A step with the premises that it needs, and what is known of the names in it."""

from dataclasses import dataclass, field, replace

from exact.latex import sets
from exact.latex.papers.hypotheses import is_chance, quantified
from exact.latex.papers.premises import DESCRIBING, PaperStep, Premise, is_value
from exact.latex.papers.usage import Usage, base
from exact.latex.tree import (
    TRUE,
    Tree,
    free_names,
    infix,
    node,
    operands,
    rewritten,
    walk,
)

ONE, ZERO = Tree("number", "1"), Tree("number", "0")


@dataclass
class Plan:
    """A step with all that a block needs to show it."""

    step: PaperStep
    claim: Tree
    definitions: dict[str, Premise] = field(default_factory=dict)
    premises: dict[Tree, Premise] = field(default_factory=dict)
    """By their statements."""
    doubts: dict[str, Premise | None] = field(default_factory=dict)
    """Why a counterexample may not be one to the paper."""
    summarised: list[Premise] = field(default_factory=list)
    """What is said of the observations behind its samples."""
    names: dict[str, Tree] = field(default_factory=dict)
    random: set[str] = field(default_factory=set)
    mode: str = "plain"
    """"chance" if it has a probability, "outcome" if it is about any one outcome, else "plain"."""

    def trees(self) -> list[Tree]:
        return [*(x.tree for x in self.definitions.values()), *self.premises, self.claim]


def unquantified(tree: Tree) -> Tree:
    while (tree.op, tree.text) == ("binder", "forall"):
        tree = tree.args[-1]
    return tree


def closed(equation: Tree) -> Tree:
    """A definition's value, with its parameters bound."""
    name, value = operands(equation)
    return quantified(value, [sets.binding(x, TRUE) for x in name.args])


def is_numbered(tree: Tree) -> bool:
    return any(arg.op == "number" for x in walk(tree) if x.op == "name" for arg in x.args)


class Knowledge:
    """What is known of each name at one step."""

    def __init__(self, step: PaperStep, usage: Usage) -> None:
        self.step, self.usage, self.context = step, usage, step.context
        self.varying = ""
        """The variable of a rate."""
        self.randomness: dict[str, bool] = {}
        self.chance = True
        self.valued = False
        """Whether the step is about given numbers alone."""
        self.result = Plan(step, step.tree)
        self.samples: dict[str, Premise] = {}
        """The averages that are stated as a `sample`, in place of their observations."""

    def _definition(self, name: str) -> Premise | None:
        """A value that is given to a member later, as in an example, suspends the definition."""
        found = self.context.of(name, "define")
        numbered = (
            x for x in self.context.of(name, "assume") if is_value(x.tree) and is_numbered(x.tree)
        )
        if not found or (not self.chance and any(x.serial > found[-1].serial for x in numbered)):
            return None
        hidden = name in self.samples if self.chance else self._averaged(found[-1])
        return None if hidden else found[-1]

    def _averaged(self, definition: Premise) -> Tree | None:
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
        inverse = infix("power", value, size, "^", node("sign", "-", value, ONE))
        forms = (
            infix("product", value, inverse, "*", sums[0]),
            infix("product", value, sums[0], "/", size),
            infix("product", value, infix("product", value, ONE, "/", size), "*", sums[0]),
        )
        data = self._data(definition, member)
        simple = member.op == "name" or member.text == "indicator"
        spoken = {*free_names(self.step.tree)} & data
        return member if value in forms and low == ONE and simple and data and not spoken else None

    def _data(self, definition: Premise, member: Tree) -> set[str]:
        """The random names in a term of an average, but for the places of its definition."""
        places = {x.text for x in definition.tree.args[0].args}
        return {x for x in free_names(member) if x not in places and self._is_random(x)}

    def _is_valued(self, name: str) -> bool:
        return any(is_value(x.tree) for x in self.context.of(name, "define", "assume"))

    def _expanded(self, tree: Tree) -> list[Tree]:
        """The tree, and the definitions that it uses, however indirectly."""
        trees, seen = [tree], set[str]()
        for part in trees:
            for name in [x for x in free_names(part) if x not in seen]:
                seen.add(name)
                trees += [closed(x.tree) for x in [self._definition(name)] if x]
        return trees

    def _mentions_random(self, tree: Tree) -> bool:
        return any(map(self._is_random, outside_chance(tree)))

    def _is_random(self, name: str) -> bool:
        if name not in self.randomness:
            self.randomness[name] = False  # while its own definition is looked at
            made = self.context.of(name, "define")[-1:] or self.context.of(name, "choice")
            hatted = {"hat", "bar"} & {*self.usage.parts.get(base(name), [])[1:]} and not made
            said = name in self.usage.observed or self.context.of(name, "random")
            chosen = self._may_be_chosen(name)
            self.randomness[name] = bool(said or hatted or chosen) or any(
                self._mentions_random(closed(x.tree) if x.kind == "define" else x.tree)
                for x in made
            )
        return self.randomness[name]

    def _may_be_chosen(self, name: str) -> bool:
        """Whether it is a member that unread words, or a condition on the data, describe."""
        premises = self.context.of(name, "assume")
        if not any(x.tree.op == "in" and x.about == name for x in premises):
            return False
        conditions = (x for x in self.context if x.kind == "assume" and name in x.mentioned)
        tied = any(
            self._mentions_random(x.tree) for x in conditions if x.role in ("let", "suppose")
        )
        return tied or bool(self.context.of(name, "unread"))

    def _is_described(self, name: str) -> bool:
        stated = [x for x in self.context.of(name, *DESCRIBING) if x.role != "claim"]
        stated = [
            x
            for x in stated
            if x.kind not in ("plain", "random") or name in x.subjects or " " not in name
        ]
        stated = [x for x in stated if " " not in name or unquantified(x.tree).op != "typed"]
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

    def _derived(self, source: Premise, tree: Tree) -> Premise:
        return replace(source, kind="assume", tree=tree, role="let", source=source)


def outside_chance(tree: Tree) -> dict[str, Tree]:
    return free_names(rewritten(tree, lambda x: TRUE if is_chance(x) else x))
