"""Sums, infima, quantifiers and sets: what binds a variable, and the values that it takes."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import takewhile

from exact.latex import sets
from exact.latex.factors import FactorReader
from exact.latex.items import Item, split
from exact.latex.rows import relates
from exact.latex.tree import TRUE, Tree, free_names, infix, joined, node, over, progression, walk
from exact.latex.vocabulary import BIG, QUANTIFIERS, RELATIONS, SET_OPERATORS

_LINEAR = ("sum", "summable", "exists", "forall")
"""Binders for which it makes no difference whether they cover a last constant factor."""
_WHOLE = ("sum", "summable", "prod")
"""Binders whose ranges are of whole numbers."""
_COUNTERS = (*"ijkmnst", "ell")
"""Letters that count from 1 where a paper gives only their upper end."""
_RANGING = (*RELATIONS, r"\in", ":", r"\land")


class BinderReader(FactorReader):
    def big(self, command: Item) -> Tree:
        scripts: dict[str, Item] = {}
        while self.peek().text not in scripts and (script := self.accept("_", "^")):
            scripts[script.text] = self.argument()
        if "_" not in scripts:
            raise command.error(f"say what varies, as in {self.written(command)}_j")
        name = BIG.get(command.text, command.text)
        with self.binding(scripts["_"].items, command, scripts.get("^")) as bindings:
            first, body = self.peek(), self.summand()
            if name not in _LINEAR and self.tail:
                self._check_reach(command, first, bindings, *self.tail)
        self.last = ""
        body = sets.event(body) if name in ("exists", "forall") else body
        found = self.binder(command, name, bindings, body)
        if name in ("min", "max") and all(map(_is_finite_range, found.args[:-1])):
            return node("binder", "inf" if name == "min" else "sup", found, *found.args)
        return found

    def binder(self, at: Item, name: str, bindings: list[Tree], body: Tree) -> Tree:
        """The node, with the type of each variable where the plain language needs it said."""
        typed = []
        for binding in bindings:
            variable, extent, _ = binding.args
            sort = binding.text or self.names.bound_sort(variable.text, *bindings, body)
            if name in _WHOLE and not binding.text:
                sort = "int" if sort == "int" and extent.op != "chain" else ""
            elif (
                name in _WHOLE and extent.op == "chain" and sort == "int" and not self.names.lenient
            ):
                sort = "" if name != "prod" else sort
            typed.append(
                node("binding", sort if sort in ("int", "real") else "", variable, *binding.args)
            )
        start, stop = min(at.start, body.start), max(self.previous().stop, body.stop)
        return Tree("binder", name, (*typed, body), start, stop)

    def _check_reach(
        self,
        command: Item,
        first: Item,
        bindings: list[Tree],
        before: Item,
        last: Item,
        factor: Tree,
    ) -> None:
        """A last factor that does not vary may be inside an infimum or outside. Its sign counts."""
        bound = {binding.args[0].text for binding in bindings}
        letters = (x.text for x in walk(factor) if x.op == "letter")
        varies = bound & {*free_names(factor), *letters} and last.text not in BIG
        if not varies and (factor.op != "number" or command.text == r"\prod"):
            head, stop = self.text[command.start : first.start], self.previous().stop
            wide = f"{head}({self.text[first.start : stop]})"
            narrow = f"({self.written(command, before)}){self.text[before.stop : stop]}"
            raise self.ambiguous(command.start, wide, narrow)

    @contextmanager
    def binding(
        self, items: list[Item], word: Item, above: Item | None = None
    ) -> Iterator[list[Tree]]:
        """Bind the variables that `items` name, and give their bindings."""
        names = self.names
        outer, lapsed = len(names.bound), names.lapsed
        try:
            with self.within(items, items[-1].stop + 1 if items else word.stop):
                bindings: list[Tree] = []
                while not bindings or (not above and self.accept(",", r"\land")):
                    bindings += (
                        [self._range(above)] if above or self._at_range() else self._members()
                    )
                if self.accept(":", r"\mid"):
                    variable, extent, guard = bindings[-1].args
                    guards = [guard, self.statement()]
                    while self.accept(","):
                        guards.append(self.statement())
                    bindings[-1] = bindings[-1].having(variable, extent, joined("and", guards))
            yield bindings
            names.lapsed = lapsed | {*names.bound[outer:]} - {*names.bound[:outer]}
        finally:
            del names.bound[outer:]

    def _at_range(self) -> bool:
        first = next((x.text for x in self.items[self.place :] if x.text in _RANGING), "")
        return first in RELATIONS

    def variable(self) -> Tree:
        symbol = self.symbol()
        return node("name", self.names.variable(symbol), symbol.whole)

    def _bind(self, name: Tree) -> None:
        self.names.bound.append(name.text)
        self.names.lapsed -= {name.text}

    def _members(self) -> list[Tree]:
        r"""`j`, `j, k` or `j, k \in S`."""
        names = [self.variable()]
        while self.accept(","):
            names.append(self.variable())
        values = self.set() if self.accept(r"\in") else None
        for name in names:
            self._bind(name)
        return [sets.binding(name, sets.member(name, values) if values else TRUE) for name in names]

    def _range(self, above: Item | None) -> Tree:
        r"""`j \ge 1`, `1 \le i \le n`, `i = 1, \dots, n`, or `i = 1` with an upper limit."""
        ahead = takewhile(lambda x: x.text not in (",", r"\land", ":"), self.items[self.place :])
        relation, *others = [x for x in ahead if x.text in RELATIONS] or [self.end]
        short = self.names.lenient and not others and not above and self.peek(1) is relation
        if short and relation.text in ("<=", "!=") and self.peek().text in _COUNTERS:
            name, _, end = self.variable(), self.take(), self.sum()
            extent = infix("chain", relation, name, relation.text, end)
            if relation.text == "<=":
                extent = sets.member(name, node("range", "", name, node("number", "1", name), end))
        elif relation.text in ("<", "<=") and not above:
            low = self.sum()
            first, name = self._less(), self.variable()
            extent = infix("chain", relation, low, first, name, self._less(), self.sum())
        elif relation.text in (">", ">=") and not above:
            name = self.variable()
            extent = infix("chain", relation, name, self.expect(relation.text).text, self.sum())
        elif relation.text == "=" and (above or any(x.text == r"\ldots" for x in self.items)):
            name, _ = self.variable(), self.expect("=")
            values = over("range", (self.sum(), self.inside(above))) if above else self.dotted()
            extent = sets.member(name, values)
        else:
            fault = r"expected a range such as _{j \ge 1}, _{1 \le i \le n} or _{i=1}^n"
            raise (above or relation).error(fault)
        self._bind(name)
        return sets.binding(name, extent)

    def _less(self) -> str:
        if not (relation := self.accept("<", "<=")):
            raise self.unexpected(r"a range with both ends, such as 1 \le i \le n")
        return relation.text

    def dotted(self) -> Tree:
        r"""`1, 2, \dots, n` as a range, and `x_1, \dots, x_n` as the set of those values."""
        shown = [self.sum()]
        while self.accept(",") and self.peek().text != r"\ldots":
            shown.append(self.sum())
        dots = self.expect(r"\ldots")
        self.accept(",")
        last = node("constant", "infinity", dots) if self.peek() is self.end else self.sum()
        name = self.new_variable(dots, *shown, last)
        endless = sets.is_infinite(last) and shown[1:]
        found = progression(shown[0], shown[1] if endless else last, name)
        others = [progression(shown[0], x, name) for x in shown[1:]]
        if found and [x and x[2].text for x in others] == [
            str(int(float(found[1].text)) + i) for i in range(1, len(shown))
        ]:
            values = over("range", (found[1], last if endless else found[2]))
            if found[0] == name:
                return values
            return self.since(
                shown[0], "binder", "set", sets.binding(name, sets.member(name, values)), found[0]
            )
        raise dots.error("these dots are not read: they must count up by one from a number")

    def set(self) -> Tree:
        """A set, where nothing else can stand."""
        return self.set_operations(self._one_set(), as_sets=True)

    def set_operations(self, first: Tree, *, as_sets: bool) -> Tree:
        if not (operator := self.accept(*SET_OPERATORS)):
            return first
        parts = [first, self._one_set() if as_sets else self.sum()]
        while operator.text != r"\setminus" and self.accept(operator.text):
            parts.append(self._one_set() if as_sets else self.sum())
        if self.peek().text in SET_OPERATORS:
            raise self.peek().error("this is ambiguous: put brackets around one of the operations")
        return over(SET_OPERATORS[operator.text], parts)

    def _one_set(self) -> Tree:
        item, start = self.peek(), self.place
        if item.text == "[" and not item.holds(","):
            return node("range", "", self.take(), node("number", "1", item), self.inside(item))
        if item.text == r"\{" and not relates(item.items) and not item.holds(",", ":", r"\mid"):
            return node("listed", "", self.take(), self.inside(item))
        if self.at_symbol():
            symbol = self.symbol()
            if self.names.stands_for_all(symbol):
                return node("everything", "", symbol.whole)
            self.place = start
        return self.factor()

    def collection(self, group: Item) -> Tree | None:
        if group.text not in ("(", "[", r"\{") or any(
            x.text in QUANTIFIERS for x in group.items[:1]
        ):
            return None
        if self.names.lenient and self.peek().text == "_" and relates(self.peek(1).items):
            return self._family(group)
        if group.text == r"\{" and group.holds(":", r"\mid"):
            return self._builder(group)
        if not group.holds(",") or group.holds(*QUANTIFIERS):
            return None
        if group.holds(r"\ldots") and (group.text == r"\{" or self.names.lenient):
            with self.within(group.items, group.stop):
                return self.dotted()
        members = self.listed(group)
        if all(map(self.names.states, members)):
            return joined("and", members)
        if group.text == r"\{":
            return node("listed", "", group, *members)
        return node("interval", group.text + group.closer, group, *members)

    def _family(self, group: Item) -> Tree:
        r"""`(X_i)_{i=1}^n`."""
        _, below, above = self.take(), self.argument(), self.accept("^") and self.argument()
        with self.binding(below.items, group, above) as bindings:
            members = self.listed(group)
        return self.binder(group, "set", bindings, joined("interval", members))

    def _builder(self, group: Item) -> Tree:
        r"""`\{k \in S : A\}` or `\{f(k) : k \in S\}`."""
        head = split(group.items, ":", r"\mid")[0]
        if relates(head) or len(head) == 1:
            with self.binding(group.items, group) as bindings:
                return self.binder(group, "set", bindings, bindings[0].args[0])
        with (
            self.binding(group.items[len(head) + 1 :], group) as bindings,
            self.within(head, group.stop),
        ):
            body = self.sum()
        return self.binder(group, "set", bindings, body)


def _is_finite_range(binding: Tree) -> bool:
    """Whether an infimum over it is sure to be attained."""
    return binding.text == "int" and len(binding.args[1].args) == 3
