"""A LaTeX formula as syntax trees: chains of relations, connectives and quantifiers.

The reader is built in layers, each on the one before: `cursor`, `expressions`, `factors`,
`big_operators` and this module. What a symbol means it asks of a `Names`.
"""

import re
from collections.abc import Iterator
from itertools import pairwise, takewhile

from exact.latex import sets
from exact.latex.big_operators import BinderReader
from exact.latex.items import Item, ambiguous, every_item, items_of, split
from exact.latex.names import Names
from exact.latex.rows import relates, statements
from exact.latex.tree import TRUE, Tree, infix, joined, node, over, rewritten
from exact.latex.vocabulary import BIG, LATTICE, LINKS, LOGIC, QUANTIFIERS, RELATIONS, SET_RELATIONS

_BREAKS = frozenset((",", ":", r"\mid", *LOGIC, *LATTICE))


def read(text: str, names: Names) -> list[Tree]:
    """The terms or statements of a formula, which has its dollar signs or its environment."""
    reader = Reader(text, names)
    clauses = [x for items in statements(items_of(text)) for x in reader.whole(items)]
    return [rewritten(clause, lambda tree: _checked_type(tree, names)) for clause in clauses]


def _checked_type(tree: Tree, names: Names) -> Tree:
    r"""`n \in \mathbb Z` is true of a name that is declared so, and refused of others."""
    if tree.op == "typed":
        x = tree.args[0]
        if tree.text == "int" and (x.op != "name" or names.sort(x.text) != "int"):
            raise tree.error("only what is declared int can be said to be a whole number")
        return TRUE
    return joined("and", tree.args) if tree.op == "and" else tree


class Reader(BinderReader):
    def whole(self, items: list[Item]) -> list[Tree]:
        self.names.lapsed = frozenset()
        with self.within(items, items[-1].stop + 1 if items else len(self.text)):
            return self._clauses()

    def inside(self, group: Item) -> Tree:
        with self.within(group.items, group.stop):
            return self._limit() or self._trailing() or self.statement()

    def conditioned(self, group: Item, *, event: bool) -> Tree:
        first, *conditions = split(group.items, r"\mid")
        if conditions[1:]:
            raise group.error("only one condition may be given")
        found: list[Tree] = []
        for items in (first, *conditions):
            with self.within(items, group.stop):
                parts = self._clauses() if event or found else [self.statement()]
            if found and not all(self.names.states(sets.event(x)) for x in parts):
                raise parts[0].error(
                    "the language has conditioning on an event, and on no variable"
                )
            found.append(joined("and", [*map(sets.event, parts)]) if event or found else parts[0])
        return joined("given", found)

    def _clauses(self) -> list[Tree]:
        """Statements with commas between them, or one with its quantifiers or its limit behind."""
        lapsed, trailing = self.names.lapsed, self._limit() or self._trailing()
        found = [trailing] if trailing else self._clause()
        while comma := self.accept(","):
            if not self.accept(r"\land"):
                self._check_comma(comma)
            found += self._clause()
        self.names.lapsed = lapsed
        return found

    def _clause(self) -> list[Tree]:
        ahead = takewhile(lambda x: x.text not in LINKS, self.items[self.place : self.place + 40])
        if self.names.lenient and any(
            x.text == r"\ldots" and self.items[self.items.index(x) - 1].text == "," for x in ahead
        ):
            return self._listing(self.dotted())
        texts = [self.peek(ahead).text for ahead in range(1, 10)]
        if self.names.lenient and texts[0] == "=" and texts[2] == "," and r"\ldots" in texts:
            variable, _ = self.variable(), self.take()
            return [sets.member(variable, self.dotted())]
        return self._tuples() or [self.statement()]

    def _listing(self, members: Tree) -> list[Tree]:
        r"""A list, and what is said of each member, as in `x_1, \dots, x_n > 0`."""
        if members.op != "binder" or self.peek().text not in RELATIONS | {r"\in"}:
            return [self._chain(members)]
        claim = self._chain(members.args[1])
        return [members, node("binder", "forall", members, members.args[0], claim)]

    def _check_comma(self, comma: Item) -> None:
        """`0 < a, b < 1` may bound both names on both sides, and `0,5` may be a decimal."""
        before, after = self.items[self.place - 2], self.peek()
        number = self.text[before.start : after.stop]
        script = self.place > 2 and self.items[self.place - 3].text in ("_", "^")
        if (
            before.kind == after.kind == "number"
            and re.fullmatch(r"\d+,\d+", number)
            and not script
            and "." not in number
        ):
            readings = number.replace(",", "."), number.replace(",", ""), number.replace(",", ", ")
            raise ambiguous(self.text, before.start, after.stop, *readings)
        sides = (
            self.items[max(self.place - 9, 0) : self.place - 1][::-1],
            self.items[self.place : self.place + 8],
        )
        (left, lone_left), (right, lone_right) = map(_side, sides)
        if lone_left and lone_right and left[:1] == right[:1] in ("<", ">") and not after.apart:
            fault = r"both names may have both bounds: write each in full, with ',\quad' between"
            raise comma.error(f"this comma is ambiguous, as {fault}")

    def _tuples(self) -> list[Tree]:
        """`(a, b) = (1, 2)` is an equation for each place."""
        left, equals, right = self.peek(), self.peek(1), self.peek(2)
        if not left.holds(",") or (left.text, equals.text, right.text) != ("(", "=", "("):
            return []
        self.place += 3
        lefts, rights = self.listed(left), self.listed(right)
        if len(lefts) != len(rights):
            raise equals.error(f"{len(lefts)} values cannot equal {len(rights)}")
        return [infix("chain", equals, x, "=", y) for x, y in zip(lefts, rights, strict=True)]

    def _limit(self) -> Tree | None:
        r"""`A \text{ as } n \to \infty`."""
        body, *tails = split(self.items, r"\text{as}")
        if len(tails) != 1 or not body:
            return None
        head, *ends = split(tails[0], r"\to")
        end = " ".join(x.text for items in ends for x in every_item(items) if x.text != "{")
        if end not in (r"\infty", r"+ \infty", "0 ^ +") and (end != "0" or not self.names.lenient):
            raise self.items[len(body)].error(r"expected a limit such as n \to \infty or x \to 0^+")
        word, self.place = self.items[len(body)], len(self.items)
        with (
            self.binding(head, word) as bindings,
            self.within(body[: -1 if body[-1].text == "," else None], word.start),
        ):
            claim = self.statement()
        found = self.binder(word, "limit", bindings, claim)
        if not found.args[0].text and not self.names.lenient:
            raise bindings[0].error(
                r"say whether this is whole or real, as in n \in \mathbb Z \to \infty"
            )
        return node("limit", "0" if end[0] == "0" else "infinity", found, *found.args)

    def _trailing(self) -> Tree | None:
        texts = [item.text for item in self.items]
        at = next((i for i, text in enumerate(texts) if text in QUANTIFIERS), 0)
        if not at or ":" in texts or not (texts[at - 1] == "," or self.items[at - 1].ends_a_term()):
            return None
        quantifier, body = self.items[at], self.items[: at - (texts[at - 1] == ",")]
        if {",", r"\lor", r"\vee", r"\lnot", r"\implies"} & {*texts[: len(body)]} - self._maxima(
            body
        ):
            fault = (
                "this may cover the last statement or all of them: put it before those it covers"
            )
            raise quantifier.error(fault)
        # "for every j and every f" needs no second word.
        tail = [x for x in self.items[at + 1 :] if x.text != quantifier.text]
        self.place = len(self.items)
        with self.binding(tail, quantifier) as bindings, self.within(body, quantifier.start):
            claim = self.statement()
        return self.binder(quantifier, quantifier.text[1:], bindings, claim)

    def _maxima(self, items: list[Item]) -> set[str]:
        r"""`\vee`, if there is only one relation, so that it cannot join two statements."""
        return {r"\vee"} if sum(x.text in LINKS for x in items) == 1 else set()

    def statement(self) -> Tree:
        cases, parts = [], [self._simple()]
        while word := self.accept(r"\land", r"\lor", *LATTICE):
            if word.text in (r"\lor", r"\vee"):
                cases.append(self._joined("and", parts))
                parts = []
            parts.append(self._simple())
        found = self._joined("or", [*cases, self._joined("and", parts)])
        if not (arrow := self.accept(r"\implies", r"\iff")):
            return found
        start = self.place
        with self.deeper():
            conclusion = self.statement()
        arrows = any(x.text in (r"\implies", r"\iff") for x in self.items[start : self.place])
        arrows &= self.items[start].text not in QUANTIFIERS
        later: list[Tree] = []
        if arrows and self.names.lenient and sets.conjuncts(conclusion)[0].op == "implies":
            # in a paper each arrow is one step of a derivation
            later = sets.conjuncts(conclusion)
            conclusion = later[0].args[0]
        elif arrows:
            readings = r"(A \implies B) \land (B \implies C)", r"A \implies (B \implies C)"
            raise arrow.error(f"a chain of arrows is ambiguous: write {' or '.join(readings)}")
        forth = over("implies", (found, conclusion))
        back = node("implies", "", forth, conclusion, found)
        return joined("and", [forth, *[back] * (arrow.text == r"\iff"), *later])

    def _joined(self, op: str, parts: list[Tree]) -> Tree:
        return joined(op, [sets.event(x) if parts[1:] and sets.is_set(x) else x for x in parts])

    def _simple(self) -> Tree:
        with self.deeper():
            if word := self.accept(r"\lnot"):
                return self.since(word, "not", "", self._simple())
            if word := self.accept(r"\top", r"\bot"):
                return node("constant", "true" if word.text == r"\top" else "false", word)
            if word := self.accept(*QUANTIFIERS):
                with self.binding(self._head(), word) as bindings:
                    claim = self.statement()
                return self.binder(word, word.text[1:], bindings, claim)
            found = self._term(None)
            if word := self.accept("is a mean of"):
                return self._sample(found)
            return self._chain(found)

    def _term(self, relation: Item | None) -> Tree:
        """One side of a relation, which comes after `relation` if that is given."""
        start, found = self.place, self.sum()
        parts, word = [found], self.peek()
        while self.peek().text in LATTICE and not self._joins_statements(parts[-1], relation):
            if self.take().text != word.text:
                raise self.previous().error("this is ambiguous: put brackets around one operation")
            parts.append(self.sum())
        if not parts[1:]:
            is_set = sets.is_set(found) or self.names.sort(found.text) == "set"
            return self.set_operations(found, as_sets=is_set)
        name = LATTICE[word.text][0]
        texts = [item.text for item in self.items[start : self.place]]
        bare = (x in (r"\log", r"\exp", r"\E") and y not in "([" for x, y in pairwise(texts))
        if {"+", "-", *BIG} & {*texts} or any(bare):
            raise word.error(rf"it is ambiguous how much this covers: write \{name}(a, b)")
        return self.since(found, "call", name, *parts)

    def _joins_statements(self, left: Tree, relation: Item | None) -> bool:
        r"""Whether the `\vee` or `\wedge` that comes next is a connective, not `max` or `min`."""
        if not relation:
            return self.names.states(left)
        word, first = self.peek(), self.peek(1)
        right = list(takewhile(lambda x: x.text not in _BREAKS, self._after(1)))
        following = next((x.text for x in right if x.text in LINKS), None)
        if following is None:
            stated = self.names.sort(first.text) == "statement" or (
                first.text == "(" and relates(first.items)
            )
            return stated or first.text in LOGIC
        # No chain runs both ways, and no operator of numbers is set so wide.
        if {relation.text[0], following[0]} == {"<", ">"} or (word.apart and first.apart):
            return True
        function, connective = LATTICE[word.text]
        readings = rf"write \{function}(a, b) for numbers or {connective} for statements"
        raise word.error(f"{self.written(word)} between two relations is ambiguous: {readings}")

    def _after(self, ahead: int) -> Iterator[Item]:
        return (self.items[i] for i in range(self.place + ahead, len(self.items)))

    def _chain(self, first: Tree) -> Tree:
        parts = [first]
        while relation := self.accept(*LINKS):
            left = parts[-1].args[0] if parts[1:] else first
            if relation.text in SET_RELATIONS:
                found = self._set_relation(left, relation)
                return over("and", (over("chain", parts), found)) if parts[1:] else found
            right = self._term(relation)
            if relation.text == "~" and not is_decimal(right) and self._at_decimal():
                # `x \approx a + b = d` says that x rounds to d, and that d is a + b.
                equals = self.take()
                parts.append(node("link", "~", relation, self.sum()))
                relation = equals
            by = [node("by", self.peek().text, self.take())] if self.peek().kind == "by" else []
            parts.append(node("link", relation.text, relation, right, *by))
        chosen = len(parts) == 2 and parts[1].args[0].text in ("argmin", "argmax")
        if chosen and parts[1].text in ("=", ":="):
            return sets.member(first, parts[1].args[0])
        return self.since(first, "chain", "", *parts) if parts[1:] else first

    def _at_decimal(self) -> bool:
        return (
            self.peek().text == "=" and self.peek(1 + (self.peek(1).text == "-")).kind == "number"
        )

    def _set_relation(self, left: Tree, relation: Item) -> Tree:
        right = self.set()
        if relation.text in (r"\in", r"\notin"):
            if self.names.lenient and self.accept("=", ":="):
                right = self.set()  # `a \in [K] = \{0, \dots, K - 1\}` says what the first one is
            found = sets.member(left, right)
            return found if relation.text == r"\in" else sets.negated(found)
        small, large = (left, right) if relation.text == r"\subseteq" else (right, left)
        if self.names.states(small) or self.names.states(large):
            return node("implies", "", relation, sets.event(small), sets.event(large))
        name = node("name", self.names.fresh(), relation)
        values = sets.binding(name, sets.member(name, small))
        return node("binder", "forall", relation, values, sets.member(name, large))

    def _sample(self, mean: Tree) -> Tree:
        size = self.sum()
        self.expect(r"\text{in}")
        if self.peek().text != "[":
            raise self.unexpected("a range such as [0, 1]")
        ends = self.listed(self.take())
        self.expect("with expectation")
        return self.since(mean, "call", "sample", mean, size, *ends, self.sum())

    def _head(self) -> list[Item]:
        """The items after a quantifier that name its variables."""
        start, stop = self.place, self.place
        while (item := self.peek(stop - start)).text not in (":", "", *QUANTIFIERS):
            stop += 1
        if item.text != ":":
            breaks = (i for i in range(start + 1, stop) if self._parts_head(i))
            stop = next(breaks, stop)
        self.place = stop
        self.accept(":", ",")
        return self.items[start:stop]

    def _parts_head(self, place: int) -> bool:
        item = self.items[place]
        return item.text == "," or (item.apart and self.items[place - 1].ends_a_term())


def is_decimal(tree: Tree) -> bool:
    return (tree.args[0] if (tree.op, tree.text) == ("sign", "-") else tree).op == "number"


def _side(items: list[Item]) -> tuple[str, bool]:
    """The first relation among the items, and whether only one name comes before it."""
    place = next((i for i, item in enumerate(items) if item.text in RELATIONS), 0)
    side = items[:place]
    lone = any(x.kind != "number" for x in side) and not any(x.text in "+-/," for x in side)
    return items[place].text if items else "", lone
