"""What each formula of a sentence is, by the words around it: a hypothesis, a claim, or neither."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise, takewhile
from typing import NamedTuple

from exact.latex.items import split
from exact.latex.papers import phrases
from exact.latex.papers.descriptions import descriptions, word_at
from exact.latex.papers.formulas import SUBJECT, Formula, Part
from exact.latex.papers.passages import Math
from exact.latex.papers.phrases import COPULAS, DETACHING
from exact.latex.papers.premises import Footing, is_definition, is_recurrence, ranged
from exact.latex.papers.usage import Usage
from exact.latex.sets import is_set
from exact.latex.tree import Tree, free_names, operands, rewritten, walk

_WEAK = ("some", "that", "if", "for", "where")
_ATTACHING = (*COPULAS, "has", "have", "with", "drawn", "sampled", "satisfying")
_VERBS = ("take", "takes", "taking", "lie", "lies", "is", "are")
_OF_SUBJECT = ("lie", "tak", "values", "share", "with", "is", "are", "be", "equal")
"""The starts of phrases that describe the subject wherever they stand."""
_BOUNDING = ("values", "lie", "lies", "lying", "bounded")
_JOINTS = (", and", ", but", ", while", ", whereas", "and if", "and when")
_OF_LAWS = ("iid", "independent", "identical")


class Said(NamedTuple):
    """One thing that a sentence says.

    `role` is a key of `phrases.CUES`, "stated" if there is no cue, or else "event", "confidence",
    "surely", "members" for a list with dots, "mention" for a bare term, "lost" for
    a property that may be said of it, or one of the
    `descriptions`.
    """

    role: str
    formula: Formula | None = None
    tree: Tree | None = None
    subject: Tree | None = None
    """What it describes, if it was said in words."""
    leading: bool = False
    """Whether it comes before any "let" or "suppose" in the sentence."""
    hedge: str = ""
    """A word beside it that may change or withdraw it."""
    clause: int = 0
    """How many joints such as ", and" come before it in the sentence."""


@cache
def _elements(pattern: str) -> list[tuple[tuple[str, ...], bool]]:
    return [(tuple(word.rstrip("?").split("|")), word[-1] == "?") for word in pattern.split()]


def _match(
    pattern: str, parts: Sequence[Part], start: int
) -> tuple[int, dict[str, Formula]] | None:
    """Where the pattern ends if it starts here, and its formulas by number."""
    found: dict[str, Formula] = {}
    for options, optional in _elements(pattern):
        part = parts[start] if start < len(parts) else ""
        if isinstance(part, Formula) and options[0][0] == "#!"[part.states]:
            found[options[0][1]] = part
        elif part not in options:
            if optional:
                continue
            return None
        start += 1
    return start, found


def _indexed(patterns: Sequence[tuple[str, str]]) -> dict[str, list[tuple[str, str]]]:
    """The rows by the words that can start them, with "" for a formula. The longest come first."""
    index: dict[str, list[tuple[str, str]]] = {}
    for row in sorted(patterns, key=lambda row: -len(row[0].split())):
        for options, optional in _elements(row[0]):
            for word in options:
                index.setdefault("" if word[0] in "#!" else word, []).append(row)
            if not optional:
                break
    return index


_FORMULAS, _PROPERTIES = _indexed(phrases.FORMULAS), _indexed(phrases.PROPERTIES)
_CUES = _indexed(
    [(pattern, "event") for pattern, _ in phrases.EVENTS]
    + [(pattern, "event") for pattern in phrases.LAST_EVENT]
    + [(pattern, "surely") for pattern in phrases.SURELY]
    + [(pattern, "confidence") for pattern in phrases.CONFIDENCE]
    + [(cue.strip(), role) for role, cues in phrases.CUES.items() for cue in cues.split(",")]
)


def _matches(
    index: dict[str, list[tuple[str, str]]], parts: Sequence[Part], start: int
) -> Iterator[tuple[str, int, dict[str, Formula]]]:
    part = parts[start]
    for pattern, meaning in index.get(part if isinstance(part, str) else "", ()):
        if found := _match(pattern, parts, start):
            yield meaning, *found


class Prose:
    """Reads the sentences of one chapter in turn."""

    def __init__(self, usage: Usage) -> None:
        self.usage, self.nouns = usage, dict[str, Formula]()
        self.listed: Tree | None = None
        """The general member of the last list, which "their average" is said of."""
        self.topic: tuple[Formula, list[Tree]] | None = None
        """The last subject that was a family."""

    def said(self, parts: list[Part]) -> list[Said]:
        parts = list(self._with_nouns([x for part in parts for x in self._with_law(part)]))
        self._join_names(parts)
        self._part_definitions(parts)
        start = 0
        while start < len(parts):
            start = 0 if self._rewrite(parts, start) else start + 1
        sentence = _Sentence(self, parts)
        said = [x._replace(clause=sentence.clause) for x in sentence.said()]
        self.topic = sentence.sample or self.topic
        lists = [x.tree.args[-1] for x in said if x.role == "members" and x.tree]
        self.listed = lists[-1] if lists else self.listed
        return said

    def _with_law(self, part: Part) -> list[Part]:
        r"""`X \sim \mathrm{Bernoulli}(p)` in words."""
        if isinstance(part, str) or len(sides := split(part.items, r"\sim")) != 2 or not all(sides):
            return [part]
        *name, brackets = sides[1]
        law = "".join(y.text for x in name for y in x.items or [x] if y.text.isalpha())
        pieces = [sides[0], *split(brackets.items, ",")]
        spoken = phrases.LAWS.get(law.lower(), "").split()
        if not spoken or not all(pieces) or len(pieces) - 1 != sum("#" in x for x in spoken):
            return [part]
        formulas = [part.part(items) for items in pieces]
        for formula in formulas:
            formula.read(self.usage)
            formula.parts = [part]
        iid = ["iid"] * ("iid" in part.math.text.replace(".", ""))
        return [formulas[0], "is", *iid, *(formulas[int(x[1])] if "#" in x else x for x in spoken)]

    def _join_names(self, parts: list[Part]) -> None:
        """The names in "let $a$, $b$ and $c$ be positive" become one formula."""
        shape = "".join(
            "n" if isinstance(x, Formula) and not x.states and self.subjects(x) else
            x[0] if x in (",", "and") else "." for x in parts
        )  # fmt: skip
        for run in reversed([*re.finditer(r"(?:n(?:,a|,|a))+n", shape)]):
            start, stop = run.span()
            taken = word_at(parts, start - 1) in (*DETACHING, "mean", "variance", "parameters")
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

    def _part_definitions(self, parts: list[Part]) -> None:
        """The words "at most $b := c$" is "at most $b$, where $b := c$"."""
        for place, part in reversed(list(enumerate(parts))):
            bounds = word_at(parts, place - 1) in ("most", "least", "than")
            if (
                bounds
                and isinstance(part, Formula)
                and len(sides := split(part.items, ":=")) == 2
                and sides[0]
            ):
                name = part.part(sides[0])
                name.read(self.usage)
                parts[place:place] = [name, ",", "where"]

    def _with_nouns(self, parts: list[Part]) -> Iterator[Part]:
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
            elif after in _VERBS and part in phrases.PRONOUNS and self.topic and not place:
                yield Formula(self.topic[0].math, clauses=self.topic[1])
                continue
            yield part

    def _rewrite(self, parts: list[Part], start: int) -> bool:
        for template, stop, found in _matches(_FORMULAS, parts, start):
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
            if ":= \\{" in template:
                self.usage.events |= {self.usage.stem(x.text) for x in found["1"].clauses}
            if made := self.composed(template, found, subject):
                parts[start:stop] = [made]
                return True
        return False

    def composed(
        self,
        template: str,
        found: dict[str, Formula],
        subject: Tree | None,
        at: Formula | None = None,
    ) -> Formula | None:
        """The formula that a row of the tables makes of its parts, if that can be read."""
        texts = {key: x.math.text.strip().rstrip(".,;") for key, x in found.items()}
        texts["0"] = r"\mathit{subject}"
        if "#v" in template:
            free = free_names(found["2"].clauses[0]) if found["2"].clauses else {}
            others = {*free_names(found["1"].clauses[0])} if found["1"].clauses else set()
            if not (varying := [x for x in free if x in self.usage.variables - others]):
                return None
            texts["v"] = "\\" * (len(varying[0]) > 1) + varying[0]
        first = at or next(iter(found.values()))
        text = re.sub(r"#(\w)", lambda match: texts[match[1]], template)
        made = Formula.scanned(Math(text, False, ((0, first.place()),)))
        self.usage.join_words(made.items)
        made.read(self.usage)
        made.parts, made.states = list(found.values()), made.states or "#0" in template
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


def without_asides(parts: list[Part]) -> tuple[list[Part], list[Part]]:
    """The sentence without a remark such as "(for instance $x = 2$)", and that remark."""
    first = next((i for i, x in enumerate(parts) if isinstance(x, Formula)), len(parts))
    for start in range(first + 1, len(parts)):
        if any(_match(pattern, parts, start) for pattern in phrases.ASIDES):
            ends = (")",) if parts[start - 1] == "(" else (";", ":", "then")
            stop = next((i for i in range(start, len(parts)) if parts[i] in ends), len(parts))
            if not any(isinstance(x, Formula) and x.math.display for x in parts[start:stop]):
                return parts[:start] + parts[stop:], parts[start:stop]
    return parts, []


def footing_of(parts: list[Part]) -> Footing:
    """How plainly a sentence of the running text sets a standing assumption."""
    first = next((i for i, x in enumerate(parts) if isinstance(x, Formula)), len(parts))
    if any(_match(x, parts, place) for x in phrases.PASSING for place in range(first)):
        return "reported"
    leading = True
    for place in range(len(parts)):
        word = word_at(parts, place)
        if leading and word in phrases.SETTING:
            return "standing"
        if any(_match(pattern, parts, place) for pattern in phrases.STANDING):
            return "standing"
        leading = word in (",", ";", ":", "we", "") or (leading and word in phrases.LEADING)
    return "reported" if phrases.REPORTING.intersection(parts[:first]) else "guessed"


def is_list(tree: Tree) -> bool:
    r"""Whether it is a list of members such as `X_1, \dots, X_n`."""
    return (tree.op, tree.text) == ("binder", "set") and tree.args[-1] != tree.args[0].args[0]


class _Sentence:
    def __init__(self, prose: Prose, parts: list[Part]) -> None:
        self.prose, self.parts, self.usage = prose, parts, prose.usage
        self.mode, self.leading, self.clause = "stated", True, 0
        self.claimed, self.modes = False, dict[int, str]()
        """Whether a claim has been made, and the last strong cue before each formula."""
        self.weak, self.weak_at, self.weak_used = "", 0, False
        self.subject: tuple[Formula, list[Tree]] | None = None
        self.sample: tuple[Formula, list[Tree]] | None = None
        """The last subject that was a family, which is what "independent" is said of."""
        self.attached, self.described = False, set[int]()
        """Whether words now describe the subject, and the places of those that were understood."""

    def said(self) -> Iterator[Said]:
        place = 0
        while place < len(self.parts):
            part, stop = self.parts[place], place + 1
            if part == ";" or f"{part} {self._word(stop)}" in _JOINTS:
                self.clause += 1
                self.weak = "" if self.claimed else self.weak
            if found := next(self._properties(place), None):
                stop = found[0]
                self.described.update(range(place, stop))
                yield from found[1]
            elif cue := next(self._cues(place), None):
                stop = cue[0]
                yield from cue[1]
            elif isinstance(part, Formula):
                yield from self._formula(part, place)
            if isinstance(part, str) and not found:
                listing = part == "of" and self._word(place - 1) in ("sequence", "family")
                if (
                    part == "the"
                    and self._word(place - 1) in ("and", ",")
                    and self._word(place + 1)
                ):
                    self.subject = self.sample = None
                if part in (":", ";") and self.mode != "claim":
                    self.mode, self.weak = (
                        "stated" if part == ";" or self.mode == "let" else self.mode,
                        "",
                    )
                beside = part in ("a", "an") and not self._word(place - 1)
                self.attached = (
                    part in _ATTACHING
                    or beside
                    or (self.attached and (listing or part not in DETACHING))
                )
            place = stop
        yield from self._undescribed()

    def _word(self, place: int) -> str:
        return word_at(self.parts, place)

    def _cues(self, place: int) -> Iterator[tuple[int, list[Said]]]:
        for role, stop, found in _matches(_CUES, self.parts, place):
            formula = found.get("1")
            tree = formula.term() if formula else None
            if role in ("event", "confidence", "surely"):
                is_event = tree and self.usage.states(
                    tree.args[0] if tree.op == "complement" else tree
                )
                if not formula or is_event or role == "confidence":
                    self.mode = "claim" if self.mode == "stated" else self.mode
                    yield stop, [Said(role, formula, tree)]
            elif role in _WEAK:
                if self._word(place) == "so" and self._word(place - 1) == ",":
                    continue
                self.weak, self.weak_at, self.weak_used = role, stop, False
                yield stop, []
            elif self._word(place) != "by" or not place:
                imperative = self._word(place) == "give" and not place
                self.mode, self.weak = "let" if imperative else role, ""
                self.leading &= self.mode == "claim"
                yield stop, []

    def _properties(self, place: int) -> Iterator[tuple[int, list[Said]]]:
        for template, stop, found in _matches(_PROPERTIES, self.parts, place):
            if r"\in #1" in template and not self._is_set(found["1"]):
                continue
            ahead = next(
                (
                    i
                    for i in range(stop, min(stop + 4, len(self.parts)))
                    if self._word(i) in ("", ",", ".", "and", *_ATTACHING, *DETACHING)
                ),
                stop,
            )
            following = self.parts[ahead] if ahead < len(self.parts) else ""
            forward = (
                isinstance(following, Formula)
                and not found
                and bool(self.prose.subjects(following))
                and self._word(ahead + 1) != "-"
                and self._word(stop - 1) not in DETACHING
            )
            of_law = any(f"{{{name}}}" in template for name in _OF_LAWS) or "mathbb{E}" in template
            verb = self._word(place).startswith(_OF_SUBJECT)
            verb |= of_law and not forward and "" in (self._word(place - 1), self._word(place - 2))
            target = (of_law and self.sample) or self.subject if self.attached or verb else None
            if isinstance(following, Formula) and forward:
                target = following, self.prose.subjects(following)
                other = (
                    self.parts[ahead + 2]
                    if self._word(ahead + 1) == "and" and self.parts[ahead + 2 :]
                    else ""
                )
                if (
                    isinstance(other, Formula)
                    and self._word(ahead - 1).endswith("s")
                    and self._word(ahead + 3) in (".", ",")
                ):
                    target[1].extend(self.prose.subjects(other))
            if not target:
                ranging = "#0 \\in #1" in template and self.mode != "claim"
                yield from [(stop, [Said("unread")])] * (ranging and self._word(place) in _BOUNDING)
                continue
            ranging = place - self.weak_at < 3 and not any(x.args for x in target[1])
            covered = self.weak and (self.weak == "if" or ranging) and self.mode != "let"
            role, said = self.weak if covered else self.mode, []
            for subject in target[1]:
                if not (made := self.prose.composed(template, found, subject, target[0])):
                    said.append(Said("unread", target[0], subject))
                    continue
                said += [Said(role, made, x, subject, self.leading) for x in made.clauses]
            members = [
                Said("members", target[0], x) for x in walk(*target[0].clauses) if is_list(x)
            ]
            yield stop, members + said

    def _is_set(self, formula: Formula) -> bool:
        sorts = (is_set(x) or self.usage.sort(x.text) == "set" for x in formula.clauses)
        return bool(formula.faults) or any(sorts)

    def _formula(self, formula: Formula, place: int) -> Iterator[Said]:
        subjects = self.prose.subjects(formula)
        variable = all(x.text in self.usage.variables for x in subjects)
        aside = self.subject and self._word(place - 1) in DETACHING and not formula.states
        if self._word(place - 1) + self._word(place + 1) in (",,", "()"):
            aside = bool(self.subject and any(map(is_list, self.subject[0].clauses)))
        before = (x for x in self.parts[max(place - 3, 0) : place][::-1] if x not in (",", "and"))
        plural = self._word(place + 1) in ("be", "are", ",", "and") and self._word(
            place + 2
        ) not in ("a", "an", "the")
        plural &= bool(self.subject and self.subject[0].states) and not aside
        if self.subject and next(before, None) is self.subject[0] and plural:
            subjects = self.subject[1] + subjects
        if subjects and not (self.subject and variable) and not aside:
            self.subject, self.attached = (formula, subjects), False
            self.sample = self.subject if subjects[0].args else self.sample
        yield from (Said("members", formula, x) for x in walk(*formula.clauses) if is_list(x))
        role, self.modes[place] = self._role(formula, place), self.mode
        self.claimed |= formula.states and role in ("claim", "stated")
        if not formula.states and formula.faults and self.mode in ("let", "suppose"):
            yield Said(self.mode, formula)
        if not formula.states:
            near = self.weak == "for" and place - self.weak_at < 4 and not self.weak_used
            self.weak_used |= near
            yield from (
                Said("mention" if not near else "for", formula, x, x, self.leading)
                for x in subjects
            )
            return
        universal = {"all", "every", "each", "any"} & {
            *map(self._word, range(self.weak_at - 1, place))
        }
        role = (
            "where"
            if role == "for" and not (variable or universal) and self.mode != "stated"
            else role
        )
        yield from (
            Said(
                role,
                formula,
                x,
                None,
                self.leading,
                self._hedge(place, formula.math.display),
            )
            for x in formula.clauses
            if not is_list(x)
        )
        yield from [Said(role, formula)] if formula.faults else []

    def _hedge(self, place: int, display: bool) -> str:
        before = takewhile(
            lambda word: word not in (",", ";", "."),
            map(self._word, range(place - 1, place - 12, -1)),
        )
        after = takewhile(
            lambda word: word not in (",", ";", ".", ""),
            map(self._word, range(place + 1, place + 4)),
        )
        near = [*before]
        hedges = {*near} & phrases.UNASSERTED | {
            *(
                {*near[:3]} - {"or", "some"}
                if display and near[:1] != [":"]
                else near * (not display)
            ),
            *after,
        } & phrases.QUALIFIERS
        return min(hedges, default="")

    def _role(self, formula: Formula, place: int) -> str:
        """A hypothesis must be plainly one. What may be a claim is never assumed."""
        before = self._word(place - 1)
        simple = all(
            ranged(x)
            or is_definition(x)
            or is_recurrence(x)
            or x.op == "maps"
            or x in formula.chosen
            for x in formula.clauses
        ) or any(map(is_list, formula.clauses))
        simple &= bool(formula.clauses) or not formula.math.display
        if not simple and any(map(_is_derivation, formula.clauses)):
            self.weak = ""
            return "claim"
        if formula.states and self.weak and self._is_covered(formula, place, simple):
            self.weak_used = True
            if self.weak == "that":
                purpose = self._word(self.weak_at - 2) == "so" and self.mode == "stated"
                return self.mode if purpose or self.mode == "claim" else "suppose"
            return (
                self.mode if self.weak == "where" and self.mode in ("let", "suppose") else self.weak
            )
        self.weak = self.weak * (not formula.states)
        listed = before in ("and", ",", "that", "be", "with", "satisfy", "satisfies", "")
        listed |= before in ("let", "define", "set", "put")
        return (
            "stated"
            if self.mode == "let" and not (simple or (listed and not formula.math.display))
            else self.mode
        )

    def _is_covered(self, formula: Formula, place: int, simple: bool) -> bool:
        before, later = self._word(place - 1), self.parts[place + 1 :]
        more = any(isinstance(x, Formula) and x.states for x in later)
        if self.weak == "if":
            return not self.weak_used or before == "and" or ("then" in later and more)
        if self.weak == "that":
            return place == self.weak_at or (self.weak_used and before == "and")
        one_sided = all(x.op != "chain" or x.args[0].op == "name" for x in formula.clauses)
        if self.weak_used:
            describes = self._word(self.weak_at - 1) == "with" and not formula.math.display
            return (simple or (describes and before == "and")) and (
                before == "and" or (before == "," and more and not formula.math.display)
            )
        near = (
            place - self.weak_at < (4 if self.weak == "for" else 2)
            and "," not in self.parts[self.weak_at : place]
        )
        describes = self._word(self.weak_at - 1) == "with" and (
            not self._word(self.weak_at - 2)
            or bool({"is", "be"} & {*map(self._word, range(place))})
        )
        return near and (simple or describes or (one_sided and self.weak == "for"))

    def _undescribed(self) -> Iterator[Said]:
        for place, part in enumerate(self.parts):
            if not isinstance(part, Formula) or not (subjects := self.prose.subjects(part)):
                continue
            claiming = self.modes.get(place) == "claim"
            number = not any(x.args for x in subjects) and not any(map(is_definition, part.clauses))
            for role in descriptions(self.parts, place, self.described, number=number):
                if role not in ("unread", "restricted") or not claiming:
                    yield from (Said(role, part, x) for x in subjects)
        for place in range(len(self.parts)):
            told = {"is", "are", "be"} & {self._word(place - 1), self._word(place - 2)}
            lost = told and self._word(place) in phrases.RESTRICTING and place not in self.described
            if lost and self.mode != "claim" and (topic := self.sample or self.prose.topic):
                yield from (Said("lost", topic[0], x) for x in topic[1])
            ends = (
                found[0]
                for pattern in phrases.LARGE
                if (found := _match(pattern, self.parts, place))
            )
            yield from (Said("unread") for end in ends if self._word(end) != "that")


def _is_derivation(tree: Tree) -> bool:
    """Whether it is a chain with more in it than a range, which nobody writes as a hypothesis."""
    if tree.op != "chain" or is_definition(tree):
        return False
    sides = operands(tree)
    return len(sides) > 2 and sum(len([*walk(x)]) > 6 for x in sides) > 1
