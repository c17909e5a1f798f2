"""Terms as text that the parser reads back with the same meaning."""

from flint import fmpz

from exact.terms.literals import write_rational
from exact.terms.term import RELATIONS, Term, fold

_STATEMENT, _SUM, _PRODUCT, _SIGN, _POWER, _ATOM = range(6)
_Printed = tuple[str, int]


def show(term: Term) -> str:
    return fold(term, _print)[0]


def brief(item: object, width: int = 80) -> str:
    """`item` as text for a message, with the middle left out if it is long."""
    text = str(fmpz(item) if type(item) is int else item)
    return text if len(text) <= width else f"{text[: width // 2]}...{text[-width // 4 :]}"


def quoted(item: object) -> str:
    """The `repr` of what a caller passed, for a message."""
    try:
        return brief(item if type(item) is int else repr(item))
    except ValueError:  # it holds an integer past Python's limit on digits
        return f"a {type(item).__name__}"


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
        case "at":
            return f"{node.value}[{texts[0]}]", _ATOM
        case "+" | "-":
            return f"{_at_least(_SUM, args[0])} {op} {_at_least(_PRODUCT, args[1])}", _SUM
        case "*" | "/":
            return f"{_at_least(_PRODUCT, args[0])}{op}{_at_least(_POWER, args[1])}", _PRODUCT
        case "neg":
            return f"-{_at_least(_POWER, args[0])}", _SIGN
        case "^":
            return f"{_at_least(_ATOM, args[0])}^{_at_least(_ATOM, args[1])}", _POWER
        case "call":
            given = [
                f"{parameter.value}={text}"
                for parameter, arg, text in zip(
                    node.value.parameters, node.args, texts, strict=True
                )
                if node.value.defaults.get(parameter) is not arg
            ]
            return f"{node.value.name}({', '.join(given)})", _ATOM
        case "~":
            return f"{texts[0]} ~ {node.value}", _STATEMENT
        case "or":
            return " or ".join(texts) or "false", _STATEMENT
        case "forall":
            return f"forall {texts[0]}: {texts[1]}", _STATEMENT
        case _ if op in RELATIONS:
            return f"{texts[0]} {op} {texts[1]}", _STATEMENT
    return f"{op}({', '.join(texts)})", _ATOM
