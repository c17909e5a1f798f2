"""The syntax tree of a formula that has been read, with helpers to build and search it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from operator import is_
from typing import Protocol

from exact.latex.items import LatexError


class Located(Protocol):
    @property
    def start(self) -> int: ...
    @property
    def stop(self) -> int: ...


@dataclass(frozen=True, slots=True)
class Tree:
    """A term, a statement or a set. `start` and `stop` slice the formula's text.

    | `op` | `text` | `args` |
    | --- | --- | --- |
    | number, constant | its plain spelling | |
    | name | the name | its places |
    | call, order | the function, or O, o, Omega, Theta | its arguments, some inside a `keyword` |
    | sum, product, power, chain | | the first operand, then a `link` for each other |
    | link | the operator or relation | the operand after it, then perhaps a `by` |
    | sign | + or - | the operand |
    | and, or, implies, not, in, given | | the operands |
    | binder | sum, forall, argmin, set, ... | a `binding` for each variable, then the body |
    | binding | int, real, or nothing | the variable, its range, and a further guard |
    | limit | infinity or 0 | a `binding`, then the statement |
    | unknown | the LaTeX, if the language has no word for it | a `letter` for each in it |

    `sets.py` lists the nodes for sets.
    """

    op: str
    text: str = ""
    args: tuple["Tree", ...] = ()
    start: int = field(default=0, compare=False)
    stop: int = field(default=0, compare=False)

    def having(self, *args: "Tree") -> "Tree":
        return Tree(self.op, self.text, args, self.start, self.stop)

    def error(self, message: str) -> LatexError:
        return LatexError(message, self.start, self.stop)


TRUE = Tree("constant", "true")
_STATEMENTS = ("chain", "and", "or", "implies", "not", "in", "limit", "typed")


def node(op: str, text: str, at: Located, *args: Tree) -> Tree:
    return Tree(op, text, args, at.start, at.stop)


def over(op: str, args: Sequence[Tree], text: str = "") -> Tree:
    """A node that stands where its arguments do."""
    return Tree(op, text, tuple(args), args[0].start, args[-1].stop)


def joined(op: str, parts: Sequence[Tree]) -> Tree:
    """The parts under `and`, `or` or another operator that takes any number."""
    parts = [part for part in parts if op != "and" or part is not TRUE] or [TRUE]
    return parts[0] if len(parts) == 1 else over(op, parts)


def infix(op: str, at: Located, first: Tree, *rest: str | Tree) -> Tree:
    """A sum, product, power or chain, as in `infix("chain", at, low, "<=", x, "<=", high)`."""
    pairs = zip(rest[::2], rest[1::2], strict=True)
    links = (node("link", str(sign), at, x) for sign, x in pairs if isinstance(x, Tree))
    return node(op, "", at, first, *links)


def links(chain: Tree) -> Iterator[Tree]:
    """Each link of a chain as a chain of its own."""
    left = chain.args[0]
    for link in chain.args[1:]:
        yield over("chain", (left, link))
        left = link.args[0]


def operands(infixed: Tree) -> list[Tree]:
    return [infixed.args[0], *(link.args[0] for link in infixed.args[1:])]


def is_statement(tree: Tree) -> bool:
    """Whether its form shows it to be one. A name may be one too."""
    words: dict[str, tuple[str, ...]] = {
        "binder": ("forall", "exists", "summable", "has_inf", "independent", "finite"),
        "constant": ("true", "false"),
    }
    words["call"] = ("finite", "independent", "integrable", "measurable", "sample")
    return tree.op in _STATEMENTS or tree.text in words.get(tree.op, ())


def walk(*trees: Tree) -> Iterator[Tree]:
    pending = list(reversed(trees))
    while pending:
        yield (tree := pending.pop())
        pending += reversed(tree.args)


def variables(tree: Tree) -> list[str]:
    """The names that a binder or a limit binds."""
    binds = tree.op in ("binder", "limit")
    return [binding.args[0].text for binding in tree.args[:-1]] if binds else []


def free_names(tree: Tree) -> dict[str, Tree]:
    """The first use of each name that no binder inside the tree binds."""
    found = {tree.text: tree} if tree.op == "name" else {}
    for arg in tree.args:
        found = free_names(arg) | found if arg.args or arg.op == "name" else found
    for name in variables(tree):
        found.pop(name, None)
    return found


def rewritten(tree: Tree, rule: Callable[[Tree], Tree]) -> Tree:
    """The tree with `rule` applied to each node, from the leaves up."""
    if tree.args:
        args = [rewritten(arg, rule) for arg in tree.args]
        tree = tree if all(map(is_, args, tree.args)) else tree.having(*args)
    return rule(tree)


def replaced(tree: Tree, old: Tree, new: Tree) -> Tree:
    return rewritten(tree, lambda part: new if part == old else part)


def substituted(tree: Tree, values: Mapping[str, Tree]) -> Tree:
    """The tree with values for free names that have no places. It refuses to capture a name."""
    if tree.op == "name" and not tree.args:
        return values.get(tree.text, tree)
    if tree.op == "unknown" and any(name.startswith(x.text) for x in tree.args for name in values):
        raise tree.error("a value cannot be put into what was not read")
    if bound := variables(tree):
        values = {name: x for name, x in values.items() if name in free_names(tree)}
        if any(name in free_names(value) for value in values.values() for name in bound):
            raise tree.error("this binds a name that is also used outside it: rename it")
    return tree.having(*(substituted(arg, values) for arg in tree.args)) if tree.args else tree


def progression(first: Tree, last: Tree, name: Tree) -> tuple[Tree, Tree, Tree] | None:
    """From `x_1` and `x_n`: the general member `x_name`, and the ends `1` and `n`."""
    ends: set[tuple[Tree, Tree]] = set()

    def general(low: Tree, high: Tree) -> Tree:
        if low == high:
            return low
        if (low.op, low.text, len(low.args)) == (high.op, high.text, len(high.args)) and low.args:
            return low.having(*map(general, low.args, high.args))
        ends.add((low, high))
        return name

    member = general(first, last)
    if len(ends) != 1 or (pair := ends.pop())[0].op != "number" or "." in pair[0].text:
        return None
    return member, *pair
