"""Reads `f = O(g)`, for which a paper seldom says what varies and what stays fixed."""

from exact.latex import sets
from exact.latex.papers.premises import Premises
from exact.latex.papers.usage import Usage, base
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

_GROWING = ("n", "T", "m", "N", "t")
_DEPTH = 20


def as_rate(claim: Tree, context: Premises, usage: Usage) -> tuple[Tree, str, str]:
    """The claim, as a limit if it is a rate; then its variable, and any doubt about it."""
    link = claim.args[1] if claim.op == "limit" else claim
    if link.op != "chain" or len(link.args) != 2 or operands(link)[1].op != "order":
        return claim, "?", ""
    (left, order), relation = operands(link), link.args[1].text
    if relation not in ("=", {"O": "<=", "o": "<=", "Omega": ">="}.get(order.text)) or any(
        x.op == "order" for x in walk(left, *order.args)
    ):
        return claim, "?", ""
    inside = free_names(order)
    limits = {x: premise.tree for x in inside for premise in context.of(x, "limit")}
    if claim.op == "limit":
        limits = {claim.args[0].args[0].text: Tree("constant", claim.text)}
    growing = [x for x in _GROWING if x in inside]
    if not limits and (len(growing) != 1 or {*free_names(_without_exponents(order))} - {*growing}):
        raise order.error(
            "it is not said what varies in this rate, and what its constant depends on"
        )
    variable, end = (
        next(iter(limits.items())) if limits else (growing[0], Tree("constant", "infinity"))
    )
    if end.text not in ("infinity", "0"):
        raise order.error("only a rate at infinity or at 0 is read")
    rate = _written_out(infix("chain", link, left, "=", order), variable, context, _DEPTH)
    tied = False
    for name, use in free_names(rate).items():
        premises = context.of(name, "assume", "given", "choice")
        ties = name != variable and any(variable in free_names(x.tree) for x in premises)
        fixed = (
            name == variable or context.of(name, "define") or (premises and (limits or not ties))
        )
        if not fixed and not (use.args and variable in free_names(use)):
            raise use.error(f"{base(name)} may vary with {variable}, and it is not said how")
        tied |= ties
    if any(x.op == "unknown" for x in walk(rate)):
        raise order.error("a rate of what was not read")
    whole = end.text == "infinity" and (variable in usage.ends or variable in _GROWING[:4])
    binding = sets.binding(node("name", variable, order), TRUE, "int" if whole else "real")
    doubt = f"what is assumed of {variable} is left out of this rate" if tied else ""
    if relation != "=":
        doubt = "a bound by a rate is read as one on the absolute value"
    return node("limit", end.text, claim, binding, rate), variable, doubt


def _without_exponents(tree: Tree) -> Tree:
    return rewritten(tree, lambda x: x.args[0] if x.op == "power" else x)


def _written_out(tree: Tree, variable: str, context: Premises, depth: int) -> Tree:
    """The tree with each definition that depends on the variable in place of its name."""

    def expand(use: Tree) -> Tree:
        if (
            use.op != "name"
            or use.text == variable
            or not (found := context.of(use.text, "define"))
        ):
            return use
        if not depth:
            raise use.error("this is defined by itself")
        name, value = operands(found[-1].tree)
        value = _written_out(value, variable, context, depth - 1)
        if variable not in {*free_names(value)} - {x.text for x in name.args}:
            return use
        return substituted(value, {x.text: arg for x, arg in zip(name.args, use.args, strict=True)})

    return rewritten(tree, expand)
