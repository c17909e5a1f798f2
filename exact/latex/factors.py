"""The factors of a product: numbers, names, brackets, fractions, roots and functions."""

import re
from abc import abstractmethod
from fractions import Fraction
from itertools import islice

from exact.base import limits
from exact.base.errors import suggestion
from exact.base.text import brief
from exact.latex import sets
from exact.latex.expressions import COMMANDS, ArithmeticReader
from exact.latex.items import Item, LatexError, ambiguous, every_item
from exact.latex.names import Lettering
from exact.latex.rows import relates
from exact.latex.tree import Tree, free_names, infix, is_statement, node, walk
from exact.latex.vocabulary import (
    BIG,
    BRACKETS,
    FENCES,
    HYPERBOLIC,
    LINKS,
    NORMS,
    NUMBERS,
    ORDERS,
    PREFIXES,
    SUFFIXES,
)
from exact.terms.typography import GREEK

_RECURRING = re.compile(r"(\d{0,20})\.(\d{1,20}?)\2{2,}")
_POSITIVE = {"> 0": (">", "0"), ">= 0": (">=", "0"), ">= 1": (">=", "1"), "+ +": (">", "0")}
r"""The subscripts of `\mathbb R` and its kin that have one meaning."""


class FactorReader(ArithmeticReader):
    @abstractmethod
    def statement(self) -> Tree:
        """Anything that brackets may hold."""

    @abstractmethod
    def inside(self, group: Item) -> Tree: ...

    @abstractmethod
    def conditioned(self, group: Item, *, event: bool) -> Tree:
        """The argument of a probability or an expectation, perhaps given an event."""

    @abstractmethod
    def big(self, command: Item) -> Tree:
        """A sum or an infimum, from its limits on."""

    @abstractmethod
    def collection(self, group: Item) -> Tree | None:
        """The set or tuple that the brackets hold, if they hold one."""

    def listed(self, group: Item) -> list[Tree]:
        separators = (",", ";", r"\parallel") if self.names.lenient else (",",)
        with self.within(group.items, group.stop):
            found = [self.statement()]
            while self.accept(*separators):
                found.append(self.statement())
        return found

    def factor(self) -> Tree:
        with self.deeper():
            first = self.peek()
            if first.text in PREFIXES:
                return self._prefixed(self.take(), PREFIXES[first.text], *self._scripts(first))
            found = self._symbolic(self.symbol()) if self.at_symbol() else self._raised(first)
            if mark := self.accept("!"):
                if found.op == "power" or self.peek().text == "!":
                    raise mark.error("put brackets around what this is the factorial of")
                found, self.last = self.since(first, "call", "factorial", found), ""
            return found

    def _raised(self, first: Item) -> Tree:
        measured = first.text in NORMS or (
            first.text == "|" and [x.text for x in first.items] == ["|"]
        )
        base = self._measure() if measured and self.names.lenient else self._primary()
        self.last = self.last if first.text == "{" else ""
        if not self.accept("^"):
            return base
        written, above = self.written(first, self.items[self.place - 2]), self.argument()
        if first.text == r"\frac":
            power = self.written(above)
            readings = rf"\left({written}\right)^{power}", f"^{power} in the numerator"
            raise self.ambiguous(first.start, *readings)
        return (
            self._exponential(first, above)
            if first.text == r"\text{e}"
            else self._power(base, above)
        )

    def _measure(self) -> Tree:
        """A norm or an inner product, with its subscript, as an unknown."""
        start = self.place
        self.take()
        if self.accept("_"):
            self.argument()
        return self.unknown(self.items[start : self.place])

    def _power(self, base: Tree, above: Item | None) -> Tree:
        if not above:
            return base
        is_set = sets.is_set(base) or self.names.sort(base.text) == "set"
        if base == Tree("numbers", "real") and self.names.lenient:
            return base  # vectors are read as numbers, and their products as unknowns
        if is_set or self.names.states(base):
            if [item.text for item in above.items] not in (["c"], ["C"], [r"\complement"]):
                raise above.error("only a number has a power")
            return self.since(base, "complement", "", base)
        if above.holds(r"\top"):
            raise above.error("a transpose is not read")
        marks = [item.text for item in above.items]
        if self.names.lenient and (marks[:2] in (["pi"], ["pi", "_"]) or marks[:1] == [r"\otimes"]):
            raise above.error("this may be a label, and no power")
        exponent, self.last = self.inside(above), ""
        return self.since(base, "power", "", base, node("link", "^", above, exponent))

    def _primary(self) -> Tree:
        item = self.peek()
        if not self.at_factor():
            raise self._no_term()
        self.take()
        if item.kind == "number":
            return self._number(item)
        if item.kind == "group":
            return self._group(item)
        match item.text:
            case r"\frac":
                return self._fraction(item, self.argument(), self.argument())
            case r"\binom":
                args = self.inside(self.argument()), self.inside(self.argument())
                return self.since(item, "call", "choose", *args)
            case r"\sqrt" if self.peek().text == "[":
                return self._root(item, self.inside(self.take()), self.inside(self.argument()))
            case r"\sqrt":
                return self.since(item, "call", "sqrt", self.inside(self.argument()))
            case r"\text{e}":
                return self._exponential(item, None)
            case r"\Pr":
                return self._probability(item, self.argument() if self.accept("_") else None)
            case r"\indicator":
                return self._indicator(item)
            case r"\#":
                return self._count(item, self.factor())
            case r"\infty":
                return node("constant", "infinity", item)
            case r"\emptyset":
                return node("listed", "", item)
        if item.text in NUMBERS:
            return self._numbers(item)
        if self.peek().text in ("_", "^") or (
            item.text in BIG and item.text[1:] not in ("min", "max", "inf", "sup")
        ):
            return self.big(item)
        return self._function(item, item.text.removeprefix("\\"))

    def _no_term(self) -> LatexError:
        item = self.peek()
        if not re.fullmatch(r"\\\w+", item.text):
            return self.unexpected("a term")
        known = [*COMMANDS, *SUFFIXES, *("\\" + x for x in GREEK.values())]
        hint = "" if self.names.lenient else suggestion(item.text, known)
        return item.error(f"{brief(self.written(item))} starts no term that is read{hint}")

    def _numbers(self, item: Item) -> Tree:
        natural = self.names.lenient and NUMBERS[item.text] == "natural"
        below = self.argument() if self.accept("_") else item
        written = " ".join(x.text for x in below.items)
        if natural or (self.names.lenient and written == "+"):
            whole = ">= 0" if written == "0" else ">= 1"
            written = ">= 0" if NUMBERS[item.text] == "real" else whole
        if not written:
            return node("numbers", NUMBERS[item.text], item)
        if not (bound := _POSITIVE.get(written)):
            raise below.error(r"this may or may not take in 0: write _{>0} or _{\ge 0}")
        link = node("link", bound[0], below, node("number", bound[1], below))
        return self.since(item, "numbers", NUMBERS[item.text], link)

    def _fraction(self, at: Item, top: Item, bottom: Item) -> Tree:
        starts = {part.items[0].text for part in (top, bottom) if part.items}
        if starts in ({"d"}, {r"\partial"}) and bottom.items[1:] and bottom.items[1].ends_a_term():
            raise LatexError("this may be a derivative, which is not read", at.start, bottom.stop)
        return self._quotient(at, self.inside(top), self.inside(bottom))

    def _quotient(self, at: Item, top: Tree, bottom: Tree) -> Tree:
        return infix("product", self.since(at, "", ""), top, "/", bottom)

    def _root(self, at: Item, degree: Tree, radicand: Tree) -> Tree:
        """A root of odd degree is defined for negative numbers too, and `x^(1/3)` is not."""
        whole = self.since(at, "", "")
        exponent = self._quotient(at, node("number", "1", at), degree)
        if degree.op != "number" or not re.fullmatch(r"\d*[13579]", degree.text):
            return infix("power", whole, radicand, "^", exponent)
        if next(islice(walk(radicand), limits.LATEX_SYMBOLS, None), None):  # it is written twice
            raise at.error(f"a formula may have {limits.LATEX_SYMBOLS:,} symbols")
        above, below = (
            infix(
                "power",
                whole,
                node("call", "max", whole, x, node("number", "0", at)),
                "^",
                exponent,
            )
            for x in (radicand, node("sign", "-", whole, radicand))
        )
        return infix("sum", whole, above, "-", below)

    def _number(self, item: Item) -> Tree:
        if re.match(r"0\d", item.text):
            raise item.error("a number cannot start with 0: write it without separators")
        after = self.peek()
        if after.start == item.stop and re.compile(r"[eE][-+]?\d").match(self.text, item.stop):
            exponent = re.compile(r"[-+]?\d+").match(self.text, after.stop)
            power = exponent[0] if exponent else ""
            readings = rf"{item.text} \times 10^{{{power}}}", f"{item.text} {after.text} {power}"
            raise ambiguous(self.text, item.start, after.stop + len(power), *readings)
        if item.text == "1" and after.text in ("[", r"\{") and relates(after.items):
            return self._indicator(item)
        if self.accept(r"\%"):
            return self.since(item, "number", f"{item.text}e-2")
        if not (dots := self.accept(r"\ldots")):
            return node("number", item.text, item)
        recurring = _RECURRING.fullmatch(item.text[:100]) if len(item.text) < 100 else None
        if not recurring or recurring[2] in ("0", "9"):
            fault = "these dots stand for unknown digits: write the exact value"
            raise LatexError(fault, item.start, dots.stop)
        value = int(recurring[1] or 0) + Fraction(int(recurring[2]), 10 ** len(recurring[2]) - 1)
        top, bottom = (self.since(item, "number", str(x)) for x in value.as_integer_ratio())
        return self._quotient(item, top, bottom)

    def _group(self, group: Item) -> Tree:
        doubled = group.text == "|" and [item.text for item in group.items] == ["|"]  # a norm
        if doubled or group.text not in (*BRACKETS, *FENCES, "{"):
            raise group.error(
                f"{brief(self.written(group), 40)} is not read: vectors and cases are not"
            )
        if found := self.collection(group):
            return found
        inner = self.inside(group)
        if FENCES.get(group.text) == "abs" and (
            sets.is_set(inner) or self.names.sort(inner.text) == "set"
        ):
            return self._count(group, inner)
        if group.text in FENCES:
            return node("call", FENCES[group.text], group, inner)
        if group.text == "{":
            self._check_braces(group, inner)
        elif group.text != "(":
            self._check_needed(group, inner)
        return inner

    def _neighbours(self) -> tuple[str, str]:
        """What stands before and after the group that was just read."""
        return self.items[self.place - 2].text if self.place > 1 else "", self.peek().text

    def _check_needed(self, group: Item, inner: Tree) -> None:
        r"""`[n/2]` may be the whole part, and `\{x\}` the fractional part."""
        before, after = self._neighbours()
        divides = inner.op == "product" and inner.args[-1].text == "/"
        covered = "_" in (x.text for x in self.items[max(self.place - 5, 0) : self.place])
        needed = after == "^" or before in ("/", *PREFIXES) or covered
        if (divides or inner.op == "name") and not needed and not self.names.states(inner):
            text = self.written(group.items[0], group.items[-1])
            raise self.ambiguous(
                group.start, f"({text})", rf"\lfloor {text} \rfloor for the whole part"
            )

    def _check_braces(self, group: Item, inner: Tree) -> None:
        """Braces are invisible on paper, so they must not decide how a formula is read."""
        (before, after), texts = self._neighbours(), [item.text for item in group.items]
        raised = after in ("^", "!")
        single = inner.op not in ("sum", "product", "sign", "power") and not self.names.states(
            inner
        )
        single |= not raised and (inner.op == "power" or _is_one_fraction(group.items))
        single |= len(texts) == 1 and texts[0] in BRACKETS
        reaches = self.last == "bare" or any(text in BIG for text in texts)
        summand = before in ("", "+", *LINKS) and after in ("", "+", "-", *LINKS)
        if (
            (reaches or not single)
            and len(self.items) > 1
            and (self.names.states(inner) or not summand)
        ):
            text = self.written(group.items[0], group.items[-1])
            raise self.ambiguous(group.start, f"({text})", text)

    def _count(self, at: Item, of: Tree) -> Tree:
        if of.op == "name":
            return self.since(at, "call", "count", of)
        return sets.counted("count", of, self.new_variable(at, of).text)

    def _brackets(self) -> Item:
        item = self.peek()
        while item.text == "{" and len(item.items) == 1:
            item = item.items[0]
        if item.text not in BRACKETS:
            raise self.unexpected("brackets")
        self.take()
        return item

    def _at_brackets(self) -> bool:
        item = self.peek()
        return item.text in BRACKETS or (
            item.text == "{" and len(item.items) == 1 and item.items[0].text in BRACKETS
        )

    def _function(self, item: Item, name: str) -> Tree:
        group = self._brackets()
        built = group.text == r"\{" and group.holds(":", r"\mid")
        if built and name in ("min", "max", "inf", "sup") and (values := self.collection(group)):
            return self.since(item, "binder", name, *values.args)
        if name in ("inf", "sup"):
            raise item.error(f"say what varies, as in {self.written(item)}_j")
        args: list[Tree] = []
        with self.within(group.items, group.stop):
            while not args or self.accept(","):
                if (
                    self.peek().kind in ("letter", "word")
                    and self.peek(1).text == "="
                    and name not in _OF_STATEMENTS
                ):
                    key, _ = self.take(), self.take()
                    args.append(node("keyword", key.text, key, self.statement()))
                else:
                    args.append(self.statement())
        if args[2:] and (
            digits := re.search(r"(?<![\d_^.])\d{1,3},\d{3}(?!\d)", self.written(group))
        ):
            raise self.ambiguous(
                item.start, digits[0].replace(",", ""), digits[0].replace(",", ", ")
            )
        return self.since(item, "call", name, *args)

    def _indicator(self, item: Item) -> Tree:
        if not self.accept("_"):
            return self.since(item, "call", "indicator", self._event(self._brackets()))
        happens = self._event(self.argument())
        if self.peek().text == "(" and happens.op == "name" and not self.peek().holds("+", "-"):
            happens = sets.member(self.inside(self.take()), happens)
        return self.since(item, "call", "indicator", happens)

    def _event(self, group: Item) -> Tree:
        found = self.conditioned(group, event=True)
        if found.op == "given":
            raise found.error("only a probability or an expectation is given an event")
        return found

    def _probability(self, at: Item, below: Item | None) -> Tree:
        argument = self.conditioned(self._brackets(), event=True)
        return self._averaged(self.since(at, "call", "P", argument), below)

    def _averaged(self, average: Tree, below: Item | None) -> Tree:
        """A subscript names what is averaged over. It must leave out nothing that is random."""
        if not below:
            return average
        if self.names.lenient:
            return node(
                "averaged",
                self.text[average.start : average.stop],
                average,
                average,
                self.unknown([below]),
            )
        letters = {x.text for x in every_item(below.items) if x.kind in ("letter", "word")}
        for name, use in free_names(average).items():
            if self.names.is_random(name) and name not in letters:
                raise use.error(
                    f"the subscript may hold {name} fixed: drop it to average over all the data"
                )
        return average

    def _scripts(self, command: Item) -> tuple[Item | None, Item | None]:
        below = above = None
        for _ in range(2):
            if not below and self.written(command) not in (r"\ln", r"\exp", *HYPERBOLIC):
                below = self.argument() if self.accept("_") else None
            above = above or (self.argument() if self.accept("^") else None)
        return below, above

    def _prefixed(self, command: Item, name: str, below: Item | None, above: Item | None) -> Tree:
        """A logarithm, an exponential, an expectation or a variance, from its argument on."""
        if above and not re.fullmatch("[1-9]", "".join(x.text for x in above.items)):
            raise above.error("write this power outside brackets around the function")
        if self._at_brackets():
            group, last = self._brackets(), "call"
            argument = self.conditioned(group, event=False) if name == "E" else self.inside(group)
            moment = name == "E" and group.text == "(" and "sum" in (argument.op, argument.text)
            if moment and self.names.lenient and self.accept("^"):
                argument = self._power(argument, self.argument())  # as in E(X - m)^2
            elif self.peek().text == "^":
                above, last = self._outer_power(command, name, group, argument), ""
        else:
            argument, last = self.factor(), "bare"
        if name in HYPERBOLIC.values():
            found, self.last = self._power(_hyperbolic(name, argument), above), last
            return found
        binary = name == "log" and below and [item.text for item in below.items] == ["2"]
        found = self.since(command, "call", "log2" if binary else name, argument)
        if name != "log":
            found = self._averaged(found, below)
        elif below and not binary:
            found = self._quotient(command, found, node("call", "log", command, self.inside(below)))
        found, self.last = self._power(found, above), last
        return found

    def _outer_power(self, command: Item, name: str, group: Item, argument: Tree) -> Item:
        r"""`\E[X]^2` is a power of the mean, but `\E(X - m)^2` and `\log(x)^2` may be either."""
        call, _, power = self.written(command, group), self.take(), self.argument()
        clear = argument.op == "name" or (group.text == "[" and argument.op != "sum")
        if name in ("E", "Var") and clear and "^" not in self.text[command.start : group.start]:
            return power
        raised = "^" + self.written(power)
        inner = f"{self.text[command.start : group.start]}({self.written(group)}{raised})"
        raise self.ambiguous(command.start, f"({call}){raised}", inner)

    def _exponential(self, at: Item, above: Item | None) -> Tree:
        exponent, self.last = self.inside(above) if above else node("number", "1", at), ""
        return self.since(at, "call", "exp", exponent)

    def _symbolic(self, symbol: Lettering) -> Tree:
        """A constant, a function that is spelt with a letter or a word, or else a name."""
        parts, below, above, whole = symbol
        plain, letter = len(parts) == 1 and not whole.text.startswith("\\mathit"), parts[0]
        if plain and not below and letter == "e" and self.names.is_free("e"):
            return self._exponential(whole, above)
        if plain and not below and letter == "pi" and self.names.is_free("pi", "π"):
            self.last = ""
            return self._power(node("constant", "pi", whole), above)
        if not (self._at_brackets() and not above and self.names.is_operator(symbol, self.peek())):
            return self.named(symbol)
        if plain and letter == "E":
            return self._prefixed(whole, "E", below, None)
        if plain and letter == "P":
            found = self._probability(whole, below)
        elif plain and letter == "I" and relates(self.peek().items):
            found = self._indicator(whole)
        elif letter in ORDERS and parts[1:] in ([], ["cal"]) and not below:
            found = self.since(whole, "order", ORDERS[letter], self.inside(self._brackets()))
        elif whole.kind in ("word", "operator") and len(parts) == 1 and not below and letter[1:]:
            found = self._function(whole, letter)
        else:
            return self.named(symbol)
        self.last = ""
        return self._power(found, self.argument() if self.accept("^") else None)

    def named(self, symbol: Lettering) -> Tree:
        """A variable or a member of a family. A statement that lacks its last place is a set."""
        whole, above = symbol.whole, symbol.above
        brackets = self.peek() if self.peek().text in ("(", "[") else None
        name, wanted, indexed, raised = self.names.meaning(symbol, brackets)
        if name in self.names.lapsed:
            fault = f"{name} is ambiguous: bracket all that its binder covers, or rename it"
            raise whole.error(fault)
        places = self._subscripts(symbol.below, wanted) if symbol.below and indexed else []
        if above and raised:
            places += [self.inside(above)] if raised == "place" else []
            above = None
        elif above and [item.text for item in above.items] == ["("]:
            stem, inner = whole.text.partition("^")[0], self.written(above.items[0])[1:-1]
            raise self.ambiguous(whole.start, f"{stem}^{{{inner}}}", f"{stem}_{{{inner}}}")
        if len(places) < wanted and brackets and not above:
            places += self.listed(self.take())
        if self.names.lenient and any(map(is_statement, places)):
            raise whole.error("a function of a statement is not read")
        found = self.since(whole, "name", name, *places)
        if len(places) == wanted - 1 and self.names.sort(name) == "statement":
            found = self.since(whole, "predicate", name, *places)
        elif len(places) != wanted:
            raise whole.error(f"{name} takes {wanted} indices, and has {len(places)} here")
        self.last = "name"
        return self._power(found, above or (self.argument() if self.accept("^") else None))

    def _subscripts(self, below: Item, wanted: int) -> list[Tree]:
        """`x_{ij}` has two where the family takes two."""
        kinds = ("letter", "number") if self.names.lenient else ("letter",)
        if 1 < len(below.items) <= wanted and all(x.kind in kinds for x in below.items):
            return [
                self.inside(Item("group", "{", x.start, x.stop, items=[x])) for x in below.items
            ]
        return self.listed(below)


def _hyperbolic(name: str, x: Tree) -> Tree:
    """The function in terms of `exp`."""
    rising, falling = node("call", "exp", x, x), node("call", "exp", x, node("sign", "-", x, x))
    plus, minus = (infix("sum", x, rising, sign, falling) for sign in "+-")
    divisor = plus if name == "tanh" else node("number", "2", x)
    return infix("product", x, plus if name == "cosh" else minus, "/", divisor)


def _is_one_fraction(items: list[Item]) -> bool:
    digits = len(items) == 2 and items[1].kind == "number"  # as in \frac12
    return items[0].text == r"\frac" and (len(items) == 3 or digits)


_OF_STATEMENTS = ("indicator", "independent", "measurable")
