"""Terms as LaTeX that the reader takes back with the same meaning."""

from collections import Counter
from itertools import chain, count

from exact.terms.binders import OUTCOME, args_at, range_of
from exact.terms.literals import write_rational
from exact.terms.printer import BOUND_NAMES, as_greatest, is_membership
from exact.terms.signature import BINDERS, RATES
from exact.terms.term import TRUE, Term, fold, subterms, variable
from exact.terms.typography import escaped, spelled_out, typeset

# `_BIG` is a product that ends in a sum or an infimum, which would take in a further factor.
_OPEN, _OR, _AND, _STATEMENT, _SUM, _SIGN, _BIG, _PRODUCT, _FACTOR, _ATOM = range(10)
_Printed = tuple[str, int]
_RELATIONS = {"<=": r"\leq", ">=": r"\geq", "!=": r"\neq", "<": "<", ">": ">", "=": "="}
_OPERATORS = {
    name: "\\" + name for name in ("log", "exp", "min", "max", "sum", "prod", "inf", "sup")
}
_OPERATORS |= {"log2": r"\log_{2}", "minimum": r"\min", "P": r"\Pr", "P_given": r"\Pr"}
_OPERATORS |= dict.fromkeys(("E", "E_given"), r"\mathbb{E}")
_OPERATORS["independent_pair"] = r"\operatorname{independent}"
_LARGE = (r"\sum", r"\prod", r"\inf", r"\sup", r"\min_", r"\max_")
_AMONG = {"int": r" \in \mathbb{Z}", "real": r" \in \mathbb{R}"}


def to_latex(term: Term, *beside: Term) -> str:
    r"""A term or a statement as LaTeX for math mode, without dollar signs.

    No name in it looks like another, or like one in the terms that will be shown `beside` it.

    >>> from exact.syntax.parser import parse_term
    >>> print(to_latex(parse_term("sqrt(log(2/alpha)/(2*n))")))
    \sqrt{\frac{\log\left(\frac{2}{\alpha}\right)}{2 n}}
    """
    return _Printer(term, *beside).printed(term)[0]


def _bracketed(text: str) -> str:
    tall = any(command in text for command in (r"\frac", r"\sqrt", *_LARGE))
    return rf"\left({text}\right)" if tall else f"({text})"


def _at_least(level: int, printed: _Printed) -> str:
    return printed[0] if printed[1] >= level else _bracketed(printed[0])


def _operator(name: str) -> str:
    return _OPERATORS.get(name) or rf"\operatorname{{{escaped(name)}}}"


def _called(name: str, texts: list[str]) -> _Printed:
    return _operator(name) + _bracketed(", ".join(texts)), _FACTOR


def _numeral(text: str) -> _Printed:
    if text[0] == "-":
        return "-" + _numeral(text[1:])[0], _SIGN
    if "/" in text:
        return r"\frac{{{}}}{{{}}}".format(*text.split("/")), _FACTOR
    digits, _, exponent = text.lower().partition("e")
    return (rf"{digits} \times 10^{{{exponent}}}", _PRODUCT) if exponent else (digits, _ATOM)


def _product(left: _Printed, right: _Printed, *, after_number: bool) -> _Printed:
    signed = left[1] == _SIGN
    first = _at_least(_SIGN if signed else _PRODUCT, left)
    big = right[1] == _BIG and right[0].startswith(_LARGE)
    second = right[0] if big else _at_least(_FACTOR, right)
    dotted = (
        second[0].isdigit()
        or (second.startswith(("(", r"\left(")) and not after_number)
        or (second.startswith(r"\frac") and first[-1].isdigit())
    )
    level = (_SUM if big else _SIGN) if signed else _BIG if big else _PRODUCT
    return first + (r" \cdot " if dotted else " ") + second, level


class _Printer:
    """Prints the parts of one term, so that no two of its names look alike."""

    def __init__(self, *terms: Term) -> None:
        leaves = [t for t in subterms(*terms) if t.op in ("var", "at")]
        self._families = {t.value for t in leaves if any(x.sort != "outcome" for x in t.args)}
        self._parts = {t.value: typeset(t.value) for t in leaves}
        self._looks = Counter(self._parts.values())
        self._indexed = {self._parts[name] for name in self._families}
        self._taken = {text for parts in self._looks for text in parts}

    def printed(self, term: Term) -> _Printed:
        return fold(term, self._print, whole=BINDERS)

    def _name(self, name: str, places: str = "") -> _Printed:
        symbol, subscript, mark = parts = self._parts.get(name) or typeset(name)
        like_a_member = subscript and (symbol, "", mark) in self._indexed
        like_a_constant = not places and parts in (("e", "", ""), (r"\pi", "", ""))
        if self._looks[parts] > 1 or like_a_member or like_a_constant:
            symbol, subscript, mark = spelled_out(name), "", ""
        below = f"_{{{subscript or places}}}" if subscript or places else ""
        after = _bracketed(places) if subscript and places else ""
        return symbol + below + mark + after, _FACTOR if mark or after else _ATOM

    def _print(self, node: Term, args: list[_Printed]) -> _Printed:
        texts = [text for text, _ in args]
        match op := node.op:
            case "num":
                return _numeral(write_rational(node.value))
            case "bound":
                return BOUND_NAMES[str(node.sort)][0], _ATOM
            case "var" | "at":
                places = [t for t, x in zip(texts, node.args, strict=True) if x is not OUTCOME]
                element = places.pop() if is_membership(node) else None
                name = self._name(node.value, ", ".join(places))
                return (rf"{element} \in {name[0]}", _STATEMENT) if element else name
            case "same":
                return " = ".join(texts), _STATEMENT
            case "factorial":
                return f"{_at_least(_ATOM, args[0])}!", _FACTOR
            case "+" | "-":
                return f"{_at_least(_SUM, args[0])} {op} {_at_least(_BIG, args[1])}", _SUM
            case "*":
                return _product(args[0], args[1], after_number=node.args[0].op == "num")
            case "/":
                return rf"\frac{{{texts[0]}}}{{{texts[1]}}}", _FACTOR
            case "neg" if greatest := as_greatest(node):
                return self._binder(*greatest)
            case "neg":
                return f"-{_at_least(_FACTOR, args[0])}", _SIGN
            case "^":
                return f"{_at_least(_ATOM, args[0])}^{{{texts[1]}}}", _FACTOR
            case _ if template := node.symbol.latex:
                return template.format(*texts), _FACTOR if op == "sqrt" else _ATOM
            case _ if node.symbol.parameters:
                return _called(op, self._arguments(node, texts))
            case "~":
                return rf"{texts[0]} \approx {_numeral(node.value)[0]}", _STATEMENT
            case "or" | "and" if not args:
                return r"\top" if node is TRUE else r"\bot", _STATEMENT
            case "or" if len(args) == 2 and node.args[0].op == "not":
                premise = texts[0].removeprefix(r"\lnot ")
                return rf"{premise} \implies {_at_least(_OR, args[1])}", _OPEN
            case "or" | "and":
                level = _OR if op == "or" else _AND
                parts = [_at_least(level + 1, arg) for arg in args[:-1]]
                return rf" \l{op} ".join([*parts, _at_least(level, args[-1])]), level
            case "not":
                return rf"\lnot {_at_least(_SUM, args[0])}", _STATEMENT
            case "sample":
                words = r"{} \text{{ is a mean of }} {} \text{{ in }} [{}, {}]"
                return (words + r" \text{{ with expectation }} {}").format(*texts), _STATEMENT
            case _ if op in BINDERS:
                return self._binder(node, op)
            case _ if op in _RELATIONS:
                return f"{texts[0]} {_RELATIONS[op]} {texts[1]}", _STATEMENT
        return _called(op, texts)

    def _arguments(self, call: Term, texts: list[str]) -> list[str]:
        """The required ones by position, and the others by name unless they are the default."""
        given, named = [], False
        parameters = call.symbol.parameters
        for name, arg, text in zip(parameters, call.args, texts, strict=True):
            named |= parameters[name] is not None
            if parameters[name] is not arg:
                given.append(f"{spelled_out(name)} = {text}" if named else text)
        return given

    def _binder(self, node: Term, op: str) -> _Printed:
        if node.value == "outcome" and OUTCOME not in subterms(node):
            bodies = [*map(self.printed, args_at(node, OUTCOME))]
            listed = (r" \mid " if op.endswith("_given") else ", ").join(x for x, _ in bodies)
            return bodies[0] if op in ("forall", "fun") else _called(op, [listed])
        usual = BOUND_NAMES[node.value]
        spellings = chain(usual, (f"{usual[0]}_{number}" for number in count(1)))
        name = next(x for x in spellings if x not in self._taken and x not in self._parts)
        self._taken.add(name)
        printed = self._bound(node, op, variable(name, node.value))
        self._taken.remove(name)
        return printed

    def _bound(self, node: Term, op: str, name: Term) -> _Printed:
        *guards, body = args_at(node, name)
        printed, letter = self.printed(body), self._name(name.value)[0]
        if op == "fun":
            return rf"{letter} \mapsto {printed[0]}", _OPEN
        typed = letter + _AMONG.get(str(name.sort), "")
        if op in RATES:
            order, limit = RATES[op]
            rate = f"{self.printed(guards[0])[0]} = {order}{_bracketed(printed[0])}"
            end = r"\infty" if limit == "infinity" else "0^{+}"
            return rf"{rate} \text{{ as }} {typed} \to {end}", _OPEN
        if op == "count":
            return rf"\left|\left\{{{typed} \colon {printed[0]}\right\}}\right|", _ATOM
        if not guards and op not in ("forall", "exists"):
            guards = [TRUE]
        if not guards:
            return rf"\{op} {typed} \colon {printed[0]}", _OPEN
        [guard], (low, high) = guards, range_of(guards[0], name)
        if (
            op in ("sum", "prod")
            and low
            and (guard.op == ">=" or (high and guard.args[0].op == "<="))
        ):
            end = self.printed(high)[0] if high else r"\infty"
            limits = f"_{{{letter} = {self.printed(low)[0]}}}^{{{end}}}"
        elif is_membership(guard) and guard.args == (name,):
            limits = f"_{{{self.printed(guard)[0]}}}"
        else:
            limits = typed if guard is TRUE else rf"{typed} \,:\, {self.printed(guard)[0]}"
            limits = f"_{{{limits}}}"
        level = _BIG if op == "sum" or (body.op == op and op != "prod") else _FACTOR
        text = f"{_operator(op)}{limits} {_at_least(level, printed)}"
        return text, _STATEMENT if node.sort == "statement" else _BIG
