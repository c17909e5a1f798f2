"""Which claims of a paper cannot be checked from what was read, and so are taken on trust."""

from collections import Counter
from collections.abc import Iterator

from exact.latex.papers.premises import DESCRIBING, PaperStep, Premise, key, mentions, ranged
from exact.latex.papers.usage import Usage, base
from exact.latex.tree import Tree, free_names, walk

_MARKS = {"hat", "bar", "tilde", "star"}
_LINEAR = ("chain", "sum", "product", "link", "sign", "averaged")


def unknown_of(step: PaperStep, usage: Usage, *, reported: bool = False) -> str:
    """A name of which nothing is known, and whose value alone could make the step false, or "".

    The regret in `R_T <= sqrt(T)` is one, if only words have said what it is. If the running text
    has `reported` the step and not derived it, so is a particular index such as `jstar`, or a name
    that only other such steps speak of.
    """
    context, inline = step.context, not step.formula.math.display
    reported &= not context.of("", "event")
    cited = {f"[{label.lower()}]" for label in step.cited}

    def tells(premise: Premise) -> bool:
        vague = is_marked(premise.about, usage) or context.of(premise.about or "?", "unread")
        usable = premise.subjects & cited or min(premise.subjects, default="")[:1] != "["
        weak = (reported and premise.role == "claim") or (inline and vague)
        return premise.kind in (*DESCRIBING, "event") and bool(usable) and not weak

    spoken = set[str]().union(*(x.mentioned for x in context if tells(x)))
    spoken |= set() if ranged(step.tree) else usage.ends
    uses, linear = Counter(key(x) for x in walk(step.tree)), [*_linear(step.tree)]
    names = [
        x for x in linear if (uses[x] == 1 or (reported and " " in x)) and x in mentions(step.tree)
    ]
    marked = (x for x in free_names(step.tree) if is_marked(x, usage) and " " not in x)
    names += [x for x in marked if reported and x not in linear]
    worded = (x for x in free_names(step.tree) if " " in x and context.of(x, "unread"))
    if inline and reported and (name := next(worded, "")):
        return name
    free = (x for x in names if x not in spoken)
    return next((x for x in free if not any(map(tells, context.of(x, *DESCRIBING)))), "")


def is_marked(name: str, usage: Usage) -> bool:
    """Whether it has a hat or a star, which shows that it stands for something in particular."""
    return bool(_MARKS & {*usage.parts.get(base(name), [])[1:]})


def _linear(tree: Tree, chance: bool = False) -> Iterator[str]:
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
