"""Sets and events, in terms of the statements that say what belongs to them.

| `op` | `text` | `args` |
| --- | --- | --- |
| interval | its two brackets | its ends; with other than two, it is a tuple |
| range | | the first and last whole number |
| numbers | real, int or natural | perhaps a `link` that bounds them |
| listed | | the members |
| union, intersection, without, complement | | the operands |
| predicate | a name whose last place is left out | the other places |
| everything | | |
| binder | set, argmin or argmax | the bindings, then the member or the criterion |
"""

from exact.latex.tree import TRUE, Tree, infix, is_statement, joined, node, over, substituted

_CONNECTIVES = {"union": "or", "intersection": "and", "without": "and"}
_SETS = ("interval", "range", "numbers", "listed", "predicate", "everything", "complement")


def is_set(tree: Tree) -> bool:
    """Whether its form shows it to be one. A name may be one too."""
    binds = tree.op == "binder" and tree.text in ("set", "argmin", "argmax")
    return binds or tree.op in _SETS or tree.op in _CONNECTIVES


def is_infinite(end: Tree) -> bool:
    return (end.args[0] if end.op == "sign" else end) == Tree("constant", "infinity")


def member(x: Tree, of: Tree) -> Tree:
    """The statement that `x` is in the set. `typed` nodes in it say that `x` is whole or real."""
    match of.op:
        case "name":
            return over("in", (x, of))
        case "predicate":
            return node("name", of.text, of, *of.args, x)
        case "everything":
            return TRUE
        case "numbers":
            return _number(x, of)
        case "range" | "interval" if len(of.args) == 2:
            return _between(x, of)
        case "listed":
            equations = [infix("chain", of, x, "=", value) for value in of.args]
            return joined("or", equations) if equations else node("constant", "false", of)
        case "complement":
            return negated(member(x, of.args[0]))
        case "union" | "intersection" | "without":
            return _combined(of, [member(x, part) for part in of.args])
        case "binder" if is_set(of) and len(of.args) == 2:
            return _chosen(x, of)
    raise of.error("this is no set that is read")


def _number(x: Tree, of: Tree) -> Tree:
    typed = node("typed", "real" if of.text == "real" else "int", of, x)
    if of.text == "natural" and not of.args:
        raise of.error(r"this may start at 0 or at 1: write a range such as j \ge 1")
    return joined("and", [typed, *(node("chain", "", of, x, link) for link in of.args)])


def _between(x: Tree, of: Tree) -> Tree:
    low, high = of.args
    below, above = ("<" if bracket in "()" else "<=" for bracket in of.text or "[]")
    typed = [node("typed", "int" if of.op == "range" else "real", of, x)]
    if is_infinite(low):
        bounds = [] if is_infinite(high) else [infix("chain", of, x, above, high)]
    elif is_infinite(high):
        bounds = [infix("chain", of, x, below.replace("<", ">"), low)]
    else:
        bounds = [infix("chain", of, low, below, x, above, high)]
    return joined("and", typed + bounds)


def _chosen(x: Tree, of: Tree) -> Tree:
    binding, body = of.args
    variable, *guards = binding.args
    value = {variable.text: x}
    typed = [node("typed", binding.text, of, x)] if binding.text else []
    allowed = [*typed, *(substituted(guard, value) for guard in guards)]
    if of.text == "set":
        if body != variable:
            raise of.error("only a set of the values of one variable is read")
        return joined("and", allowed)
    best = infix("chain", of, substituted(body, value), "<=" if of.text == "argmin" else ">=", body)
    if x == variable:
        raise of.error("what is chosen needs another name than the variable")
    return joined("and", [*allowed, node("binder", "forall", of, binding, best)])


def _combined(operation: Tree, parts: list[Tree]) -> Tree:
    if operation.op == "without":
        parts = [parts[0], *map(negated, parts[1:])]
    return joined(_CONNECTIVES[operation.op], parts)


def counted(word: str, of: Tree, fresh: str) -> Tree:
    """`count` or `finite` of a set that is no mere name."""
    named = of.op == "binder" and len(of.args) == 2
    name = of.args[0].args[0] if named else node("name", fresh, of)
    values = binding(name, member(name, of))
    return node("binder", word, of, values.having(*values.args[:2], TRUE), values.args[2])


def negated(statement: Tree) -> Tree:
    if statement.op == "chain" and [link.text for link in statement.args[1:]] == ["="]:
        return infix("chain", statement, statement.args[0], "!=", statement.args[1].args[0])
    return over("not", [statement])


def event(tree: Tree) -> Tree:
    """The statement that an event occurs."""
    if tree.op == "complement":
        return negated(event(tree.args[0]))
    if tree.op in _CONNECTIVES:
        return _combined(tree, [event(part) for part in tree.args])
    if tree.op != "name" and not is_statement(tree):
        raise tree.error("expected an event")
    return tree


def conjuncts(statement: Tree) -> list[Tree]:
    if statement.op != "and":
        return [] if statement == TRUE else [statement]
    return [part for arg in statement.args for part in conjuncts(arg)]


def binding(variable: Tree, condition: Tree, sort: str = "") -> Tree:
    """A binding of the variable to the values that meet the condition."""
    parts = conjuncts(condition)
    typed = [part for part in parts if part.op == "typed" and part.args[0] == variable]
    parts = [part for part in parts if part not in typed]
    sort = min((part.text for part in typed), default=sort)  # "int" is the narrower
    extent = parts.pop(0) if parts and _is_range(variable, parts[0]) else TRUE
    return node("binding", sort, variable, variable, extent, joined("and", parts))


def _is_range(variable: Tree, statement: Tree) -> bool:
    """Whether the plain language takes the statement as a binding."""
    if statement.op == "in":
        return statement.args[0] == variable
    relations = {link.text for link in statement.args[1:]}
    if statement.op != "chain" or len(statement.args) > 3:
        return False
    if len(statement.args) == 2:
        return statement.args[0] == variable and relations <= {">", ">="}
    return statement.args[1].args[0] == variable and relations <= {"<", "<="}
