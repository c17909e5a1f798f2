"""Finds the formulas that stand where a hypothesis does, and that the paper may mean as claims."""

from collections.abc import Iterable, Iterator

from exact.latex.papers.hypotheses import Hypotheses
from exact.latex.papers.premises import Premise, Unit, is_definition, is_value, ranged
from exact.latex.papers.prose import EXISTENCE, Said, unread
from exact.latex.tree import Tree, free_names


def as_claims(
    said: Iterable[Said], known: Hypotheses, mentioned: set[str], kind: str
) -> Iterator[Said]:
    """What a sentence says, with no such formula assumed, and none open to refutation.

    `mentioned` holds the names of earlier sentences, and `kind` is that of the environment.
    """
    old = {*mentioned}
    for item in said:
        tree, names = item.tree, free_names(item.tree) if item.tree else {}
        if not (tree and item.doubt and _may_be_claimed(tree, item.doubt, known, old)):
            yield item
        elif _is_taken_on_trust(tree, item.doubt, known, kind):
            yield item._replace(role="given")
        else:
            yield item._replace(role="claim", hedge=item.doubt)
            yield from unread(item.formula, names.values())
        old.update(names)


def _may_be_claimed(tree: Tree, doubt: str, known: Hypotheses, old: set[str]) -> bool:
    if doubt == EXISTENCE:
        return True
    name = tree.args[0] if is_definition(tree) else ranged(tree)
    if name and (name.text not in old or name.text in known.usage.variables):
        return False
    if not name or not is_definition(tree):
        return doubt != "write"
    if is_value(tree) or tree.args[1].text == ":=":
        return doubt == "that"
    earlier = known.context.of(name.text, "define")
    return doubt == "that" or any(x.tree != tree and x not in known.before_section for x in earlier)


def _is_taken_on_trust(tree: Tree, doubt: str, known: Hypotheses, kind: str) -> bool:
    """Whether later steps may rest on it. The proof of a theorem may not rest on its claim."""
    if doubt == EXISTENCE:
        return kind not in ("theorem", "fact")
    return not known.local and not is_definition(tree)


def possible_conclusions(theorem: Unit, known: Hypotheses) -> list[Premise]:
    """The inequalities that its last sentence assumes of names which have a range or a value."""

    def is_described(name: str, premise: Premise) -> bool:
        others = (
            x for x in known.context.of(name, "assume", "define") if x.serial < premise.serial
        )
        return any(x.kind == "define" or x.about == name for x in others)

    last = (x for x in theorem.premises if x in known.context and x.sentence == known.sentence)
    chains = (x for x in last if x.kind == "assume" and x.role != "if" and x.tree.op == "chain")
    return [
        x
        for x in chains
        if x.tree.args[1].text != "=" and all(is_described(name, x) for name in free_names(x.tree))
    ]
