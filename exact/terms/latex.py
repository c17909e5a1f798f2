"""Terms as LaTeX that the reader takes back with the same meaning."""

from collections import Counter
from collections.abc import Callable
from itertools import chain, count

from exact.terms.binders import OUTCOME, args_at, range_of
from exact.terms.line_breaks import Breakable, joined
from exact.terms.literals import write_rational
from exact.terms.printer import BOUND_NAMES, as_greatest, is_membership
from exact.terms.signature import BINDERS, RATES
from exact.terms.term import TRUE, Term, fold, subterms, variable
from exact.terms.typography import escaped, is_word, spelled_out, typeset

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
_TALL = (r"\frac", r"\sqrt", *_LARGE)
_AMONG = {"int": r" \in \mathbb{Z}", "real": r" \in \mathbb{R}"}


def to_latex(term: Term, *beside: Term) -> str:
    r"""A term or a statement as LaTeX for math mode, without dollar signs.

    No name in it looks like another, or like one in the terms that will be shown `beside` it.

    >>> from exact.syntax.parser import parse_term
    >>> print(to_latex(parse_term("sqrt(log(2/alpha)/(2*n))")))
    \sqrt{\frac{\log\left(\frac{2}{\alpha}\right)}{2 n}}
    """
    return _Printer(term, *beside).printed(term)[0]


def for_reading(term: Term, *beside: Term) -> str:
    """`to_latex` for the eye, with the places where a line may break.

    A name of several letters is upright and stands apart, so that it does not look like a product.
    """
    return _ReadingPrinter(term, *beside).printed(term)[0]


def _bracketed(text: str) -> str:
    tall = any(map(text.__contains__, _TALL))
    return rf"\left({text}\right)" if tall else joined("(", text, ")", in_brackets=True)


def _at_least(level: int, printed: _Printed) -> str:
    return printed[0] if printed[1] >= level else _bracketed(printed[0])


def _operator(name: str) -> str:
    return _OPERATORS.get(name) or rf"\operatorname{{{escaped(name)}}}"


def _listed(separator: str, texts: list[str]) -> str:
    parts = [separator] * (2 * len(texts) - 1)
    parts[::2] = texts
    return joined(*parts)


def _called(name: str, texts: list[str]) -> _Printed:
    return joined(_operator(name), _bracketed(_listed(", ", texts))), _FACTOR


def _numeral(text: str) -> _Printed:
    if text[0] == "-":
        return "-" + _numeral(text[1:])[0], _SIGN
    if "/" in text:
        return r"\frac{{{}}}{{{}}}".format(*text.split("/")), _FACTOR
    digits, _, exponent = text.lower().partition("e")
    return (rf"{digits} \times 10^{{{exponent}}}", _PRODUCT) if exponent else (digits, _ATOM)


class _Printer:
    """Prints the parts of one term, so that no two of its names look alike."""

    _infix: Callable[[str], str] = str
    """Marks an operator or words before which a line may break."""
    _colon = r" \colon "
    _word_font = r"\mathit"

    def __init__(self, *terms: Term) -> None:
        leaves = [t for t in subterms(*terms) if t.op in ("var", "at")]
        self._families = {t.value for t in leaves if any(x.sort != "outcome" for x in t.args)}
        self._parts = {t.value: typeset(t.value) for t in leaves}
        self._looks = Counter(self._parts.values())
        self._indexed = {self._parts[name] for name in self._families}
        self._taken = {text for parts in self._looks for text in parts}

    def printed(self, term: Term) -> _Printed:
        return fold(term, self._print, whole=BINDERS)

    def _letters(self, name: str, *, has_places: bool) -> tuple[str, str, str] | None:
        """The symbol, subscript and mark of a name, or None if it has to be spelled out."""
        symbol, subscript, mark = parts = self._parts.get(name) or typeset(name)
        like_a_member = subscript and (symbol, "", mark) in self._indexed
        like_a_constant = not has_places and parts in (("e", "", ""), (r"\pi", "", ""))
        unclear = self._looks[parts] > 1 or like_a_member or like_a_constant
        return None if unclear or is_word(name) else parts

    def _name(self, name: str, places: str = "") -> _Printed:
        letters = self._letters(name, has_places=bool(places))
        symbol, subscript, mark = letters or (spelled_out(name, self._word_font), "", "")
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
                return _listed(self._infix(" = "), texts), _STATEMENT
            case "factorial":
                return joined(_at_least(_ATOM, args[0]), "!"), _FACTOR
            case "+" | "-":
                left, right = _at_least(_SUM, args[0]), _at_least(_BIG, args[1])
                return joined(left, self._infix(f" {op} "), right), _SUM
            case "*":
                return self._product(node, *args)
            case "/":
                return rf"\frac{{{texts[0]}}}{{{texts[1]}}}", _FACTOR
            case "neg" if greatest := as_greatest(node):
                return self._binder(*greatest)
            case "neg":
                return joined("-", _at_least(_FACTOR, args[0])), _SIGN
            case "^":
                return joined(_at_least(_ATOM, args[0]), f"^{{{texts[1]}}}"), _FACTOR
            case _ if template := node.symbol.latex:
                return template.format(*texts), _FACTOR if op == "sqrt" else _ATOM
            case _ if node.symbol.parameters:
                return _called(op, self._arguments(node, texts))
            case "~":
                digits = _numeral(node.value)[0]
                return joined(texts[0], self._infix(r" \approx "), digits), _STATEMENT
            case "or" | "and" if not args:
                return r"\top" if node is TRUE else r"\bot", _STATEMENT
            case "or" if len(args) == 2 and node.args[0].op == "not":
                premise = texts[0].removeprefix(r"\lnot ")
                return joined(premise, self._infix(r" \implies "), _at_least(_OR, args[1])), _OPEN
            case "or" | "and":
                level = _OR if op == "or" else _AND
                parts = [_at_least(level + 1, arg) for arg in args[:-1]]
                parts.append(_at_least(level, args[-1]))
                return _listed(self._infix(rf" \l{op} "), parts), level
            case "not":
                return joined(r"\lnot ", _at_least(_SUM, args[0])), _STATEMENT
            case "sample":
                return self._sample(*texts), _STATEMENT
            case _ if op in BINDERS:
                return self._binder(node, op)
            case _ if op in _RELATIONS:
                return joined(texts[0], self._infix(f" {_RELATIONS[op]} "), texts[1]), _STATEMENT
        return _called(op, texts)

    def _product(self, node: Term, left: _Printed, right: _Printed) -> _Printed:
        signed = left[1] == _SIGN
        first = _at_least(_SIGN if signed else _PRODUCT, left)
        big = right[1] == _BIG and right[0].startswith(_LARGE)
        second = right[0] if big else _at_least(_FACTOR, right)
        dotted = (
            second[0].isdigit()
            or (second.startswith(("(", r"\left(")) and node.args[0].op != "num")
            or (second.startswith(r"\frac") and first[-1].isdigit())
        )
        level = (_SUM if big else _SIGN) if signed else _BIG if big else _PRODUCT
        return joined(first, self._infix(r" \cdot ") if dotted else self._gap(node), second), level

    def _gap(self, product: Term) -> str:
        """What stands between two factors that need no dot."""
        return " "

    def _words(self, words: str) -> str:
        return self._infix(rf" \text{{ {words} }} ")

    def _sample(self, mean: str, n: str, low: str, high: str, truth: str) -> str:
        draws = joined(self._words("is a mean of"), n, self._words("in"), f"[{low}, {high}]")
        return joined(mean, draws, self._words("with expectation"), truth)

    def _arguments(self, call: Term, texts: list[str]) -> list[str]:
        """The required ones by position, and the others by name unless they are the default."""
        given, named = [], False
        parameters = call.symbol.parameters
        for name, arg, text in zip(parameters, call.args, texts, strict=True):
            named |= parameters[name] is not None
            if parameters[name] is not arg:
                label = spelled_out(name, self._word_font)
                given.append(joined(label, self._infix(" = "), text) if named else text)
        return given

    def _binder(self, node: Term, op: str) -> _Printed:
        if node.value == "outcome" and OUTCOME not in subterms(node):
            bodies = [*map(self.printed, args_at(node, OUTCOME))]
            listed = _listed(r" \mid " if op.endswith("_given") else ", ", [x for x, _ in bodies])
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
            return joined(rf"{letter} \mapsto ", printed[0]), _OPEN
        typed = letter + _AMONG.get(str(name.sort), "")
        if op in RATES:
            order, limit = RATES[op]
            growth = joined(self._infix(" = "), order, _bracketed(printed[0]))
            rate = joined(self.printed(guards[0])[0], growth)
            end = r"\infty" if limit == "infinity" else "0^{+}"
            return joined(rate, self._words("as"), rf"{typed} \to {end}"), _OPEN
        if op == "count":
            return rf"\left|\left\{{{typed}{self._colon}{printed[0]}\right\}}\right|", _ATOM
        if not guards and op not in ("forall", "exists"):
            guards = [TRUE]
        if not guards:
            return joined(rf"\{op} {typed}{self._colon}", printed[0]), _OPEN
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
        text = joined(f"{_operator(op)}{limits} ", _at_least(level, printed))
        return text, _STATEMENT if node.sort == "statement" else _BIG


class _ReadingPrinter(_Printer):
    _infix = Breakable
    _colon = r" \colon\; "
    _word_font = r"\mathrm"

    def _gap(self, product: Term) -> str:
        left, right = product.args
        while left.op in ("*", "neg"):
            left = left.args[-1]
        while right.op in ("^", "factorial"):
            right = right.args[0]
        return r"\; " if self._is_spelled_out(left) or self._is_spelled_out(right) else " "

    def _is_spelled_out(self, factor: Term) -> bool:
        has_places = any(place is not OUTCOME for place in factor.args)
        return factor.op in ("var", "at") and not self._letters(factor.value, has_places=has_places)
