"""Terms as text that the parser reads back with the same meaning."""

from itertools import chain, count

from exact.terms.binders import OUTCOME, applied, args_at, guarded_at, range_of
from exact.terms.literals import write_rational
from exact.terms.signature import BINDERS
from exact.terms.term import RELATIONS, TRUE, Term, fold, subterms, variable

_OPEN, _OR, _AND, _STATEMENT, _SUM, _PRODUCT, _SIGN, _POWER, _ATOM = range(9)
_Printed = tuple[str, int]
_USUAL_NAMES = {"index": "klm", "int": "ijh", "real": "xyz", "outcome": "o"}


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
            return _USUAL_NAMES[str(node.sort)][0], _ATOM
        case "at":
            places = ", ".join(t for t, x in zip(texts, node.args, strict=True) if x is not OUTCOME)
            return f"{node.value}[{places}]" if places else node.value, _ATOM
        case "+" | "-":
            return f"{_at_least(_SUM, args[0])} {op} {_at_least(_PRODUCT, args[1])}", _SUM
        case "*" | "/":
            return f"{_at_least(_PRODUCT, args[0])}{op}{_at_least(_POWER, args[1])}", _PRODUCT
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
            return _binder(node)
        case _ if op in RELATIONS:
            return f"{texts[0]} {op} {texts[1]}", _STATEMENT
    return f"{op}({', '.join(texts)})", _ATOM


def _binder(node: Term) -> _Printed:
    inner = set(subterms(node))
    if node.value == "outcome" and OUTCOME not in inner:
        body = _printed(args_at(node, OUTCOME)[0])
        return body if node.op in ("forall", "fun") else (f"{node.op}({body[0]})", _ATOM)
    taken = {t.value for t in inner if t.op in ("var", "at")}
    usual = _USUAL_NAMES[node.value]
    spellings = chain(usual, (f"{usual[0]}{number}" for number in count(1)))
    name = variable(next(text for text in spellings if text not in taken), node.value)
    if node.op == "fun":
        return f"{name} -> {show(applied(node, name))}", _OPEN
    guard, summand = guarded_at(node, name)
    text = f"{_range(guard, name, node.op.startswith('sum'))}: {show(summand)}"
    if node.op in ("forall", "exists"):
        return f"{node.op} {text}", _OPEN
    return f"{node.op}({text})", _ATOM


def _range(guard: Term, name: Term, whole: bool) -> str:
    low, high = range_of(guard, name)
    if low and guard.op == ">=":
        return f"{'' if whole else 'int '}{guard}"
    if low and high and guard.args[0].op == "<=":
        return f"{'' if whole else 'int '}{low} <= {name} <= {high}"
    plain = str(name) if name.sort == "index" else f"{name.sort} {name}"
    return plain if guard is TRUE else f"{plain} if {_at_least(_OR, _printed(guard))}"
