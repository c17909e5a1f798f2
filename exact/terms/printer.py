"""Terms as text that the parser reads back with the same meaning."""

from itertools import chain, count

from exact.terms.binders import OUTCOME, applied, args_at, guarded_at, range_of
from exact.terms.literals import write_rational
from exact.terms.signature import BINDERS, RATES
from exact.terms.term import ONE, RELATIONS, TRUE, Term, binder, fold, subterms, variable

_OPEN, _OR, _AND, _STATEMENT, _SUM, _PRODUCT, _SIGN, _POWER, _ATOM = range(9)
_Printed = tuple[str, int]
_WORDS = {"minimum": "min", "P_given": "P", "E_given": "E", "independent_pair": "independent"}
BOUND_NAMES = {"index": "klm", "int": "ijh", "real": "xyz", "outcome": "o"}
"""The letters that a bound variable of each sort is printed with, in order of preference."""


def show(term: Term) -> str:
    return _printed(term)[0]


def _printed(term: Term) -> _Printed:
    return fold(term, _print, whole=BINDERS)


def _at_least(level: int, printed: _Printed) -> str:
    return printed[0] if printed[1] >= level else f"({printed[0]})"


def _print(node: Term, args: list[_Printed]) -> _Printed:
    texts = [text for text, _ in args]
    match op := node.op:
        case "num":
            text = write_rational(node.value)
            return text, _PRODUCT if "/" in text else _SIGN if node.value < 0 else _ATOM
        case "var":
            return node.value, _ATOM
        case "pi":
            return "pi", _ATOM
        case "bound":
            return BOUND_NAMES[str(node.sort)][0], _ATOM
        case "at":
            places = [text for text, x in zip(texts, node.args, strict=True) if x is not OUTCOME]
            element = places.pop() if is_membership(node) else None
            name = f"{node.value}[{', '.join(places)}]" if places else node.value
            return (f"{element} in {name}", _STATEMENT) if element else (name, _ATOM)
        case "same":
            return " = ".join(texts), _STATEMENT
        case "+" | "-":
            return f"{_at_least(_SUM, args[0])} {op} {_at_least(_PRODUCT, args[1])}", _SUM
        case "*" | "/":
            return f"{_at_least(_PRODUCT, args[0])}{op}{_at_least(_POWER, args[1])}", _PRODUCT
        case "neg" if greatest := as_greatest(node):
            return _binder(*greatest)
        case "neg":
            return f"-{_at_least(_POWER, args[0])}", _SIGN
        case "^":
            return f"{_at_least(_ATOM, args[0])}^{_at_least(_ATOM, args[1])}", _POWER
        case _ if parameters := node.symbol.parameters:
            given = [
                f"{name}={text}"
                for name, arg, text in zip(parameters, node.args, texts, strict=True)
                if parameters[name] is not arg
            ]
            return f"{op}({', '.join(given)})", _ATOM
        case "~":
            return f"{texts[0]} ~ {node.value}", _STATEMENT
        case "or" | "and" if not args:
            return "true" if node is TRUE else "false", _STATEMENT
        case "or" if len(args) == 2 and node.args[0].op == "not":
            return f"{texts[0].removeprefix('not ')} implies {texts[1]}", _OPEN
        case "or" | "and":
            level = _OR if op == "or" else _AND
            parts = [*(_at_least(level + 1, arg) for arg in args[:-1]), _at_least(level, args[-1])]
            return f" {op} ".join(parts), level
        case "not":
            return f"not {_at_least(_STATEMENT, args[0])}", _STATEMENT
        case _ if op in BINDERS:
            return _binder(node, op)
        case _ if op in RELATIONS:
            return f"{texts[0]} {op} {texts[1]}", _STATEMENT
    return f"{op}({', '.join(texts)})", _ATOM


def is_membership(node: Term) -> bool:
    """Whether it asks a set for a member."""
    places = [x for x in node.args if x is not OUTCOME]
    return (
        node.op == "at" and node.sort == "statement" and [x.sort for x in places[-1:]] == ["index"]
    )


def as_greatest(node: Term) -> tuple[Term, str] | None:
    """For minus the least of some negatives, the binder over the values themselves and its word."""
    match node:
        case Term("neg", (Term("inf" | "minimum") as least,)) if least.bodies[1].op == "neg":
            guard, negative = least.bodies
            word = "sup" if least.op == "inf" else "max"
            return binder(least.op, least.value, guard, *negative.args), word
    return None


def _binder(node: Term, word: str) -> _Printed:
    inner = set(subterms(node))
    word = _WORDS.get(word, word)
    if node.value == "outcome" and OUTCOME not in inner:
        bodies = [*map(_printed, args_at(node, OUTCOME))]
        listed = (" given " if node.op.endswith("_given") else ", ").join(x for x, _ in bodies)
        return bodies[0] if word in ("forall", "fun") else (f"{word}({listed})", _ATOM)
    taken = {t.value for t in inner if t.op in ("var", "at")}
    usual = BOUND_NAMES[node.value]
    spellings = chain(usual, (f"{usual[0]}{number}" for number in count(1)))
    name = variable(next(text for text in spellings if text not in taken), node.value)
    if word == "fun":
        return f"{name} -> {show(applied(node, name))}", _OPEN
    if word in RATES:
        (letter, limit), (f, g) = RATES[word], args_at(node, name)
        return f"{f} = {letter}({g}) as {name.sort} {name} -> {limit}", _STATEMENT
    if node.value == "outcome":
        return f"{word}(outcome {name}: {', '.join(map(show, args_at(node, name)))})", _ATOM
    guard, body = guarded_at(node, name)
    if word == "summable" and body is ONE and name.sort == "index":
        word, guard, body = "finite", TRUE, guard
    if word in ("finite", "count") and (members := _set(body, name)):
        return f"{word}({members})", _ATOM
    if word == "count" and body.op == "and" and body.args:
        guard, body = body.args
    text = f"{_range(guard, name, word.startswith('sum'))}: {body}"
    if word in ("forall", "exists"):
        return f"{word} {text}", _OPEN
    return f"{word}({text})", _ATOM


def _set(statement: Term, name: Term) -> str | None:
    """The set, if the statement says no more than that `name` is in it."""
    places = [x for x in statement.args if x is not OUTCOME]
    if is_membership(statement) and places[-1] is name and name not in subterms(*places[:-1]):
        return show(statement).removeprefix(f"{name} in ")
    return None


def _range(guard: Term, name: Term, whole: bool) -> str:
    low, high = range_of(guard, name)
    sort = "" if name.sort == "index" or (whole and low) else f"{name.sort} "
    if low and guard.op == ">=":
        return f"{sort}{guard}"
    if low and high and guard.args[0].op == "<=":
        return f"{sort}{low} <= {name} <= {high}"
    if _set(guard, name):
        return show(guard)
    plain = str(name) if name.sort == "index" else f"{name.sort} {name}"
    return plain if guard is TRUE else f"{plain} if {_at_least(_OR, _printed(guard))}"
