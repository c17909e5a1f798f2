"""Puts a sentence into the few forms that `prose` reads, and makes formulas of its phrases."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from exact.latex.items import split
from exact.latex.papers import phrases
from exact.latex.papers.formulas import SUBJECT, Formula, Part
from exact.latex.papers.passages import Math
from exact.latex.papers.patterns import Found, Phrasebook, word_at
from exact.latex.papers.phrases import COPULAS, DETACHING
from exact.latex.papers.premises import is_definition, is_list, ranged
from exact.latex.papers.usage import Usage, base
from exact.latex.tree import Tree, free_names, rewritten, walk

_FORMULAS, _REWORDINGS = Phrasebook(phrases.FORMULAS), Phrasebook(phrases.REWORDINGS)
_TAKING = (*DETACHING, *phrases.OF_LAWS, "parameter", "parameters", "probability")
"""Words to which the symbol after them belongs, so that it starts no list of names."""
_ENDS: tuple[list[str], ...] = ([], ["."], [","], [";"], ["and"], ["("])
_VERBS = ("take", "takes", "taking", "lie", "lies", "is", "are", "have", "all")


class Rewording:
    def __init__(self, usage: Usage, is_defined: Callable[[str], bool]) -> None:
        self.usage, self.is_defined, self.nouns = usage, is_defined, dict[str, Formula]()
        self.listed: Tree | None = None
        """The general member of the last list, which "their average" is said of."""
        self.topic: tuple[Formula, list[Tree]] | None = None
        """The last subject that was a family."""
        self.latest: Formula | None = None
        """The last term of the sentence before, which "the latter" refers to."""
        self.beheaded: list[Formula] = []
        """The formulas of this sentence that went into phrases."""

    def reworded(self, parts: list[Part]) -> list[Part]:
        self.beheaded = []
        parts = [x for part in parts for x in self._with_law(part)]
        parts = [x for place in range(len(parts)) for x in self._with_criterion(parts, place)]
        _drop_glosses(parts)
        if self.latest and parts[:2] == ["the", "latter"]:
            parts[:2] = [self.latest]
        terms = [x for x in parts if isinstance(x, Formula) and not x.states]
        self.latest = terms[-1] if terms else None
        for start in reversed(range(len(parts))):
            self._reword(parts, start)
        parts = list(self._with_nouns(parts))
        self._join_names(parts)
        start = 0
        while start < len(parts):
            start = 0 if self._rewrite(parts, start) else start + 1
        return parts

    def _reword(self, parts: list[Part], start: int) -> None:
        for template, stop, found in _REWORDINGS.matches(parts, start):
            pieces = re.findall(r"\$[^$]*\$|\S+", template)
            at = next((x for x in parts if isinstance(x, Formula)), None)
            made = [self._piece(piece, found, at) for piece in pieces]
            if all(made):
                parts[start:stop] = filter(None, made)
                return

    def _piece(self, piece: str, found: Found, at: Formula | None) -> Part | None:
        if piece[0] in "#!":
            return found[piece[1]].whole or found[piece[1]]
        if piece[0] != "$":
            return piece
        self.beheaded += [x for key, x in found.items() if f"#{key}" in piece]
        template = self._with_family(piece.strip("$"), found) if "#f" in piece else piece.strip("$")
        at = next(iter(found.values()), at)
        return self.composed(template, found, None, at) if template and at else None

    def _with_family(self, template: str, found: Found) -> str:
        """Name the terms of `#1`, which the paper has not named, unless it has defined `#1`."""
        total = found["1"].term()
        if not total or total.op != "name" or self.is_defined(total.text):
            return ""
        family = re.sub(r"\W|_", "", base(total.text)) + "term"
        self.usage.families.add(family)
        text = found["1"].text
        places = "".join(f"{text[x.start : x.stop]}, " for x in total.args)
        return template.replace("#f{", rf"\mathit{{{family}}}_{{{places}")

    def _with_law(self, part: Part) -> list[Part]:
        r"""`X \sim \mathrm{Bernoulli}(p)`, or the law alone, in words."""
        if isinstance(part, str) or (sides := split(part.items, r"\sim"))[2:] or not all(sides):
            return [part]
        *name, brackets = sides[-1]
        law = "".join(y.text for x in name for y in x.items or [x] if y.text.isalpha())
        pieces = split(brackets.items, ",")
        spoken = phrases.LAWS.get(law.lower(), "").split() if sides[1:] or law[1:] else []
        if not spoken or not all(pieces) or len(pieces) != sum("#" in x for x in spoken):
            return [part]
        formulas = [part.part(items) for items in (sides[0], *pieces)]
        for formula in formulas:
            formula.read(self.usage)
            formula.parts = [part]
        iid = ["iid"] * ("iid" in part.math.text.replace(".", ""))
        described = [formulas[int(x[1])] if "#" in x else x for x in spoken]
        return [formulas[0], "is", *iid, *described] if sides[1:] else described

    def _with_criterion(self, parts: list[Part], place: int) -> list[Part]:
        r"""What is minimised may be written as a map, `k \mapsto R_k`."""
        part, verbs = parts[place], (word_at(parts, place - 1), word_at(parts, place - 2))
        if isinstance(part, str) or not any(x.startswith(("minim", "maxim")) for x in verbs):
            return [part]
        if len(sides := split(part.items, r"\mapsto")) != 2 or not all(sides):
            return [part]
        criterion = part.part(sides[1])
        criterion.read(self.usage)
        part.faults, criterion.parts = criterion.faults, [part]
        return [criterion]

    def _join_names(self, parts: list[Part]) -> None:
        """The names in "let $a$, $b$ and $c$ be positive" become one formula."""
        shape = "".join(
            "n" if isinstance(x, Formula) and not x.states and self.subjects(x) else
            x[0] if x in (",", "and") else "." for x in parts
        )  # fmt: skip
        for run in reversed([*re.finditer(r"(?:n(?:,a|,|a))+n", shape)]):
            start, stop = run.span()
            taken = word_at(parts, start - 1) in _TAKING
            taken |= "a" not in run[0] and word_at(parts, start - 1) in (
                "each",
                "every",
                "any",
                "all",
            )
            if word_at(parts, stop) != "is" and (not taken or word_at(parts, start - 1) == "that"):
                names = [x for x in parts[start:stop] if isinstance(x, Formula)]
                clauses = [x for name in names for x in name.clauses]
                parts[start:stop] = [Formula(names[0].math, clauses=clauses, parts=names)]

    def _with_nouns(self, parts: list[Part]) -> Iterator[Part]:
        first = next((i for i, x in enumerate(parts) if isinstance(x, Formula)), len(parts))
        for place, (part, after) in enumerate(zip(parts, [*parts[1:], ""], strict=False)):
            noun = re.sub("(?<=ss)es$|(?<!s)s$", "", part) if isinstance(part, str) else ""
            window = parts[max(place - 4, 0) : place] if noun in phrases.NOUNS else []
            named = [x for x, y in pairwise(window) if isinstance(x, Formula) and y in COPULAS]
            named += [after] if isinstance(after, Formula) and noun in phrases.NOUNS else []
            if named and self.subjects(named[-1]):
                self.nouns[noun] = named[-1]
            elif after in _VERBS and noun in self.nouns:
                known = self.nouns[noun]
                yield Formula(known.math, clauses=self.subjects(known)[:1])
                continue
            elif after in _VERBS and part in phrases.PRONOUNS and self.topic and place < first:
                yield Formula(self.topic[0].math, clauses=self.topic[1])
                continue
            yield part

    def _rewrite(self, parts: list[Part], start: int) -> bool:
        for template, stop, found in _FORMULAS.matches(parts, start):
            earlier = (x for x in reversed(parts[:start]) if isinstance(x, Formula))
            subject = next((x for f in earlier for x in self.subjects(f) if x.args), self.listed)
            if ("#0" in template and not subject) or word_at(parts, start - 1) == "of":
                continue  # "the square of $x$ is at least" is not said of `x`
            follows = [x if isinstance(x, str) else "!" * x.states for x in parts[stop : stop + 4]]
            if (
                "the" in parts[start:stop]
                and follows[:1] in (["and"], ["or"], ["for"])
                and "!" in follows
                and "argm" not in template
            ):
                continue  # the event goes on, in words that are not read
            if template == "#1 := #2" and (
                follows[:1] in (["of"], ["with"]) or self.subjects(found["2"])
            ):
                continue  # as in "the mean $m$ of"
            if (
                template.startswith(r"#1 \in \argm")
                and "3" not in found
                and follows[:1] not in _ENDS
            ):
                continue  # words that are not read may say among what
            if ":= \\{" in template:
                self.usage.events |= {self.usage.stem(x.text) for x in found["1"].clauses}
            if made := self.composed(template, found, subject):
                parts[start:stop] = [made]
                self.beheaded += found.values()
                return True
        return False

    def composed(
        self,
        template: str,
        found: Found,
        subject: Tree | None,
        at: Formula | None = None,
    ) -> Formula | None:
        """The formula that a row of the tables makes of its parts, if that can be read."""
        texts = {key: x.math.text.strip().rstrip(".,;") for key, x in found.items()}
        texts["0"] = r"\mathit{subject}"
        if "#h" in template:
            if not (head := found["1"].head):
                return None
            texts["h"] = head.math.text
        if "#v" in template:
            free = free_names(found["2"].clauses[0]) if found["2"].clauses else {}
            others = {*free_names(found["1"].clauses[0])} if found["1"].clauses else set()
            if not (varying := [x for x in free if x in self.usage.variables - others]):
                return None
            texts["v"] = "\\" * (len(varying[0]) > 1) + varying[0]
            template = (
                template.replace(r"#v \in #3", "#v") if texts.get("3") == texts["v"] else template
            )
        first = at or next(iter(found.values()))
        text = re.sub(r"#(\w)", lambda match: texts[match[1]], template)
        made = Formula.scanned(Math(text, False, ((0, first.place()),)))
        self.usage.join_words(made.items)
        made.read(self.usage)
        made.parts, made.states = (
            [x.whole or x for x in found.values()],
            made.states or "#0" in template,
        )
        made.clauses = [
            rewritten(x, lambda y: subject if subject and y == SUBJECT else y) for x in made.clauses
        ]
        return None if made.faults or not made.clauses else made

    def subjects(self, formula: Formula) -> list[Tree]:
        """What the words after a formula may describe: its terms, or what it gives a range."""
        lists = [x.args[-1] for x in walk(*formula.clauses) if is_list(x)]
        listed = [y for x in lists for y in (x.args if x.op == "interval" else [x])]
        if listed or not formula.states:
            return listed + [x for x in formula.clauses if x.op == "name"]
        if formula.chosen:
            return list(dict.fromkeys(formula.chosen.values()))
        found = [
            x.args[0] if x.op == "maps" or is_definition(x) else ranged(x) for x in formula.clauses
        ]
        if (
            len(formula.clauses) == 1
            and (chain := formula.clauses[0]).op == "chain"
            and len(chain.args) == 2
        ):
            found += [
                x for x in chain.args[1].args if x.op == "name" and chain.args[1].text in ("<", ">")
            ]
        return list(dict.fromkeys(filter(None, found)))


def _drop_glosses(parts: list[Part]) -> None:
    """Leave out what only names a symbol, as in "$k$ (the number of blocks) and $m$"."""
    shape = "".join(
        "f" if isinstance(x, Formula) else x if x in "()" else "t" if x == "the" else
        "!" if x in phrases.RESTRICTING else "w" for x in parts
    )  # fmt: skip
    for gloss in reversed([*re.finditer(r"(?<=f)\(tw{1,4}\)", shape)]):
        del parts[gloss.start() : gloss.end()]
