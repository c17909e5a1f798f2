"""Which claims of a paper cannot be checked from what was read, and so are taken on trust."""

from collections import Counter
from collections.abc import Iterator

from exact.latex.papers.premises import DESCRIBING, Step, key, mentions, ranged
from exact.latex.papers.usage import Usage, base
from exact.latex.tree import Node, free_names, walk

_MARKS = {"hat", "bar", "tilde", "star"}
_LINEAR = ("chain", "sum", "product", "link", "sign", "averaged")


def unknown_of(step: Step, usage: Usage, *, background: bool = False) -> str:
    """A name of which nothing is known, and whose value alone could make the step false, or "".

    The regret in `R_T <= sqrt(T)` is one, if only words have said what it is. In the `background`
    of the theorems, so is a particular index such as `jstar`.
    """
    known = [x for x in step.context if x.kind in DESCRIBING or x.kind == "event"]
    cited = {f"[{label.lower()}]" for label in step.cited}
    usable = [x for x in known if x.subjects & cited or min(x.subjects, default="")[:1] != "["]
    spoken = set[str]().union(*(x.mentioned for x in usable))
    spoken |= set() if ranged(step.tree) else usage.ends
    uses = Counter(key(x) for x in walk(step.tree))
    marked = [x for x in free_names(step.tree) if is_marked(x, usage) and " " not in x]
    lone = [x for x in _linear(step.tree) if uses[x] == 1 and x in mentions(step.tree)]
    background &= not step.context.of("", "event")
    chosen = [x for x in marked if x not in {*_linear(step.tree)} and background]
    names = (x for x in (*lone, *chosen) if x not in spoken)
    return next((x for x in names if not step.context.of(x, *DESCRIBING)), "")


def is_marked(name: str, usage: Usage) -> bool:
    """Whether it has a hat or a star, which shows that it stands for something in particular."""
    return bool(_MARKS & {*usage.parts.get(base(name), [])[1:]})


def _linear(tree: Node, chance: bool = False) -> Iterator[str]:
    """The names and opaque terms that the tree is a sum or a product of."""
    if tree.op in ("name", "unknown"):
        yield key(tree)
    elif tree.op == "binder" and tree.text in ("sum", "forall", "sup", "max", "inf", "min"):
        yield from _linear(tree.args[-1])
    elif tree.op == "not" or (chance and (tree.op, tree.text) == ("call", "abs")):
        yield from _linear(tree.args[0], chance)
    elif tree.op == "power" and tree.args[0].op == "unknown":
        yield key(tree.args[0])
    elif tree.op in _LINEAR or (tree.op == "call" and tree.text in ("E", "P")):
        for arg in tree.args[: 1 if tree.op == "averaged" else None]:
            yield from _linear(arg, chance or tree.text == "P")
