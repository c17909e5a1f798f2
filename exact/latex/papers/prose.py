"""What each formula of a sentence is, by the words around it: a hypothesis, a claim, or neither."""

from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple

from exact.latex.papers import phrases
from exact.latex.papers.descriptions import descriptions, has_unread_verb
from exact.latex.papers.formulas import Formula, Part
from exact.latex.papers.modifiers import changes_hypothesis, changes_property
from exact.latex.papers.patterns import Found, Phrasebook, match, word_at
from exact.latex.papers.phrases import COPULAS, DETACHING
from exact.latex.papers.premises import Footing, is_definition, is_list, is_recurrence, ranged
from exact.latex.papers.rewording import Rewording
from exact.latex.sets import is_set
from exact.latex.tree import Tree, free_names, operands, walk

EXISTENCE = "such that"
"""The `doubt` about what is said of something that exists."""
_WEAK = ("some", "that", "if", "for", "where")
_ATTACHING = (*COPULAS, "has", "have", "with", "drawn", "sampled", "satisfying")
_OF_SUBJECT = ("sum", "add", "lie", "tak", "values", "share", "with", "is", "are", "be", "equal")
"""The starts of phrases that describe the subject wherever they stand."""
_BOUNDING = ("values", "lie", "lies", "lying", "bounded")
_JOINTS = (", and", ", but", ", while", ", whereas", "and if", "and when")
_Subject = tuple[Formula, list[Tree]]
_STRONG = {x.strip() for role in ("claim", "let") for x in phrases.CUES[role].split(",")}
_DESCRIBING = phrases.HARMLESS | phrases.INTRODUCING | phrases.LEADING | phrases.COUNTED
_OF_LAWS = ("iid", "independent", "identical")


class Said(NamedTuple):
    """One thing that a sentence says.

    `role` is a key of `phrases.CUES`, "stated" if there is no cue, or else "event", "confidence",
    "surely", "members" for a list with dots, "mention" for a bare term, "lost" or "lost law" for
    a property that may be said of it, or one of the
    `descriptions`. A "naming" is a statement that stood for a term.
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
    doubt: str = ""
    """A word beside a hypothesis by which it may be a claim, such as an unknown verb."""
    withdrawn: bool = False
    """Whether words deny or weaken it, if it is a hypothesis."""
    selected: Tree | None = None
    """The symbol that it is a condition on, as in "choose $k$ such that"."""


_PROPERTIES = Phrasebook(phrases.PROPERTIES)
_CUES = Phrasebook(
    [(pattern, "event") for pattern, _ in phrases.EVENTS]
    + [(pattern, "event") for pattern in phrases.LAST_EVENT]
    + [(pattern, "explained") for pattern in phrases.EXPLAINING]
    + [("name the event #1", "named event")]
    + [(pattern, "surely") for pattern in phrases.SURELY]
    + [(pattern, "confidence") for pattern in phrases.CONFIDENCE]
    + [(pattern, "claim") for pattern in phrases.CLAIMING]
    + [(cue.strip(), role) for role, cues in phrases.CUES.items() for cue in cues.split(",")]
)


class Prose(Rewording):
    """Reads the sentences of one chapter in turn."""

    def said(self, parts: list[Part]) -> list[Said]:
        sentence = _Sentence(self, self.reworded(parts))
        said = [*_namings(self.beheaded, "stated")]
        said += [x._replace(clause=sentence.clause) for x in sentence.said()]
        self.topic = sentence.sample or self.topic
        lists = [x.tree.args[-1] for x in said if x.role == "members" and x.tree]
        self.listed = lists[-1] if lists else self.listed
        return said


def unread(formula: Formula | None, names: Iterable[Tree]) -> list[Said]:
    """That something was said of each of these names, and was not read."""
    return [Said("unread", formula, name) for name in names]


def _namings(formulas: Iterable[Formula], mode: str) -> Iterator[Said]:
    """The statements that stood for a term, as `v > 0` does in "with variance $v > 0$"."""
    role = mode if mode in ("let", "suppose") else "naming"
    for whole in (x.whole for x in formulas if x.whole):
        yield from (Said(role, whole, x) for x in whole.clauses)


def without_asides(parts: list[Part]) -> tuple[list[Part], list[Part]]:
    """The sentence without a remark such as "(for instance $x = 2$)", and that remark."""
    first = next((i for i, x in enumerate(parts) if isinstance(x, Formula)), len(parts))
    for start in range(first + 1, len(parts)):
        if any(match(pattern, parts, start) for pattern in phrases.ASIDES):
            ends = (")",) if parts[start - 1] == "(" else (";", ":", "then")
            stop = next((i for i in range(start, len(parts)) if parts[i] in ends), len(parts))
            if not any(isinstance(x, Formula) and x.math.display for x in parts[start:stop]):
                return parts[:start] + parts[stop:], parts[start:stop]
    return parts, []


def footing_of(parts: list[Part]) -> Footing:
    """How plainly a sentence of the running text sets a standing assumption."""
    first = next((i for i, x in enumerate(parts) if isinstance(x, Formula)), len(parts))
    if any(match(x, parts, place) for x in phrases.PASSING for place in range(first)):
        return "reported"
    leading = True
    for place in range(len(parts)):
        word = word_at(parts, place)
        if leading and word in phrases.SETTING:
            return "standing"
        if any(match(pattern, parts, place) for pattern in phrases.STANDING):
            return "standing"
        leading = word in (",", ";", ":", "we", "") or (leading and word in phrases.LEADING)
    return "reported" if phrases.REPORTING.intersection(parts[:first]) else "guessed"


class _Sentence:
    def __init__(self, prose: Prose, parts: list[Part]) -> None:
        self.prose, self.parts, self.usage = prose, parts, prose.usage
        self.mode, self.leading, self.clause = "stated", True, 0
        self.claimed, self.modes = False, dict[int, str]()
        """Whether a claim has been made, and the last strong cue before each formula."""
        self.weak, self.weak_at, self.weak_used = "", 0, False
        self.subject: _Subject | None = None
        self.selected: Tree | None = None
        self.sample: _Subject | None = None
        """The last subject that was a family, which is what "independent" is said of."""
        self.cue, self.doubt = "", ""
        """The last strong cue while no formula has followed it, and the `doubt` of `Said`."""
        self.withdrawn, self.likely = False, False
        """Whether the last formula was `withdrawn`, and whether a supposition is only likely."""
        self.condition_at = -2
        """The place of the last formula that stood after "if"."""
        self.attached, self.described = False, set[int]()
        """Whether words now describe the subject, and the places of those that were understood."""

    def said(self) -> Iterator[Said]:
        place = 0
        while place < len(self.parts):
            part, stop, cue = self.parts[place], place + 1, None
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
            else:
                self._note_doubt(place)
            if isinstance(part, str) and not found:
                listing = part == "of" and self._follows_list(place)
                if (
                    part == "the"
                    and self._word(place - 1) in ("and", ",", "that", "let")
                    and self._word(place + 1)
                ):
                    self.subject = self.sample = None
                if part in (":", ";") and self.mode != "claim":
                    self.mode, self.weak = (
                        "stated" if part == ";" or self.mode == "let" else self.mode,
                        "",
                    )
                beside = part in ("a", "an") and not self._word(place - 1)
                beside |= (
                    part in ("all", "each")
                    and self._word(place - 1) == ","
                    and not self._word(place - 2)
                )
                self.attached = (
                    part in _ATTACHING
                    or beside
                    or (listing and not self._word(place - 1))
                    or (self.attached and (listing or part not in DETACHING))
                )
            if not found and not cue and self.mode != "claim":
                yield from self._left_over(place)
            place = stop
        yield from self._undescribed()

    def _left_over(self, place: int) -> Iterator[Said]:
        """A bound or a restricting word that no phrase has read may describe the subject."""
        part, before = self.parts[place], self._word(place - 1)
        if isinstance(part, Formula):
            term = part.term()
            lost = term and before in phrases.BOUNDING and (term.op != "name" or before == "by")
        else:
            lost = part in phrases.RESTRICTING and before in (",", "and", "each", "all")
        if lost and not self.claimed and (subject := self.sample or self.subject):
            yield from unread(*subject)

    def _note_doubt(self, place: int) -> None:
        """As in "fix $x > 0$ and convince yourself that", or "take roots and rearrange to"."""
        word, before = self._word(place), self._word(place - 1)
        if word == "that" and self._word(place + 1) in ("", "for", "if", ","):
            awaited = self.mode == "suppose" and self.cue
            if before and before not in phrases.JOINING_THAT and not awaited:
                self.doubt = "that"
        elif self.mode == "let" and before == "and" and word not in _DESCRIBING:
            self.doubt = self.doubt or word

    def _word(self, place: int) -> str:
        return word_at(self.parts, place)

    def _formula_before(self, place: int) -> Formula | None:
        return next((x for x in reversed(self.parts[:place]) if isinstance(x, Formula)), None)

    def _follows_list(self, place: int) -> bool:
        before = self.parts[place - 1] if place else ""
        if isinstance(before, Formula):
            return any(map(is_list, before.clauses))
        return before in ("sequence", "family", "sample", "collection")

    def _cues(self, place: int) -> Iterator[tuple[int, list[Said]]]:
        for role, stop, found in _CUES.matches(self.parts, place):
            formula = found.get("1")
            tree = formula.term() if formula else None
            if role in ("event", "confidence", "surely"):
                is_event = tree and self.usage.states(
                    tree.args[0] if tree.op == "complement" else tree
                )
                if not formula or is_event or role == "confidence":
                    self.likely |= role == "confidence" and self.mode == "suppose"
                    self.mode = "claim" if self.mode == "stated" else self.mode
                    yield stop, [*_namings(found.values(), "stated"), Said(role, formula, tree)]
                elif not place and self._word(stop) == ",":
                    yield stop, [Said("unread")]  # it restricts the sentence to something
            elif role == "named event":
                yield stop, [Said(role, formula, tree)]
            elif role == "explained":
                if described := self._description_before(place):
                    self.described.update(described)
                    self.weak, self.weak_at, self.weak_used = "that", stop, False
                    yield stop, []
            elif role in _WEAK:
                if role == "that" and self._is_consequence(place):
                    continue
                if role == "that":
                    self.selected = self.subject[1][-1] if self.subject else None
                self.weak, self.weak_at, self.weak_used = role, stop, False
                yield stop, []
            elif self._word(place) != "by" or not place:
                imperative = self._word(place) == "give" and not place
                self.mode, self.weak = "let" if imperative else role, ""
                self.leading &= self.mode == "claim"
                self.cue = self._word(place)
                self.doubt = self.cue if self.cue in ("use", "write") else ""
                yield stop, []

    def _is_consequence(self, place: int) -> bool:
        """Whether "so that" or "for which" says what follows, and is no restriction."""
        before = self.parts[place - 1] if place else ""
        settled = isinstance(before, Formula) and any(map(is_definition, before.clauses))
        return self._word(place) in ("so", "for") and (before == "," or settled)

    def _description_before(self, place: int) -> range:
        """The words by which a hypothesis has just described a symbol, and that no formula has."""
        start = max((i for i in range(place) if not self._word(i)), default=-1)
        last = self.parts[start]
        if self.mode not in ("let", "suppose") or not isinstance(last, Formula):
            return range(0)
        plain = not last.states or all(ranged(x) and not is_definition(x) for x in last.clauses)
        return range(start + 1, place) if plain and place - start > 2 else range(0)

    def _properties(self, place: int) -> Iterator[tuple[int, list[Said]]]:
        for template, stop, found in _PROPERTIES.matches(self.parts, place):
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
            of_law |= "{Var}" in template
            verb = self._word(place).startswith(_OF_SUBJECT)
            verb |= of_law and not forward and "" in (self._word(place - 1), self._word(place - 2))
            several = of_law and self._word(place - 1) not in ("a", "an")
            target = (several and self.sample) or self.subject if self.attached or verb else None
            if r"\#" in template and not (target := self._set_before(place)):
                continue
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
            if target and of_law:
                target = self._distributed(target, found)
            if not target:
                ranging = "#0 \\in #1" in template and self.mode != "claim"
                yield from [(stop, [Said("unread")])] * (ranging and self._word(place) in _BOUNDING)
                continue
            span = range(place, stop)
            if changes_property(self.parts, span, self.described, template, of_next=forward):
                yield stop, unread(*target)
                continue
            ranging = place - self.weak_at < 3 and not any(x.args for x in target[1])
            covered = self.weak and (self.weak == "if" or ranging) and self.mode != "let"
            role, said = self.weak if covered else self.mode, []
            self.weak_used |= bool(covered) and self.weak == "if"
            for subject in target[1]:
                if not (made := self.prose.composed(template, found, subject, target[0])):
                    said.append(Said("unread", target[0], subject))
                    continue
                said += [Said(role, made, x, subject, self.leading) for x in made.clauses]
            members = [
                Said("members", target[0], x) for x in walk(*target[0].clauses) if is_list(x)
            ]
            yield stop, [*members, *_namings(found.values(), self.mode), *said]

    def _set_before(self, place: int) -> _Subject | None:
        """The subject, if it is a set and the last formula before this place."""
        if not self.subject or self._formula_before(place) is not self.subject[0]:
            return None
        return (
            self.subject if all(self.usage.sort(x.text) == "set" for x in self.subject[1]) else None
        )

    def _distributed(self, target: _Subject, found: Found) -> _Subject | None:
        """What has the law. "Arm $a$ has mean $m_a$" speaks of the family that `a` indexes."""
        counters = self.usage.variables | self.usage.ends
        if any(x.args or x.text not in counters for x in target[1]):
            return target
        family = self.sample or self.prose.topic
        places = {x for member in family[1] for x in member.args} if family and found else set()
        return family if places.intersection(target[1]) else None

    def _is_set(self, formula: Formula) -> bool:
        sorts = (is_set(x) or self.usage.sort(x.text) == "set" for x in formula.clauses)
        return bool(formula.faults) or any(sorts)

    def _formula(self, formula: Formula, place: int) -> Iterator[Said]:
        subjects = self.prose.subjects(formula)
        variable = all(x.text in self.usage.variables for x in subjects)
        aside = self.subject and self._word(place - 1) in DETACHING and not formula.states
        if self._word(place - 1) + self._word(place + 1) in (",,", "()"):
            aside = bool(self.subject and any(map(is_list, self.subject[0].clauses)))
        aside = aside or (
            self._word(place - 1) == "of" and self._word(place + 1) in ("independent", "i.i.d.")
        )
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
        indexes = variable and subjects and self._word(place - 1) + self._word(place + 1) == ",,"
        role = "for" if indexes and role == "let" and formula.states else role
        self.claimed |= formula.states and role in ("claim", "stated")
        leading = self.leading and not self._quantifies_condition()
        self.condition_at = place if role == "if" else self.condition_at
        if not formula.states and formula.faults and self.mode in ("let", "suppose"):
            yield Said(self.mode, formula)
        if not formula.states:
            near = self.weak == "for" and place - self.weak_at < 4 and not self.weak_used
            self.weak_used |= near
            yield from (
                Said("mention" if not near else "for", formula, x, x, leading) for x in subjects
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
        hedge = self._hedge(place, formula.math.display)
        said = Said(role, formula, leading=leading, hedge=hedge, selected=self.selected)
        self.withdrawn = self._is_withdrawn(formula, place, role)
        said = said._replace(doubt=self._doubt(role, place), withdrawn=self.withdrawn)
        self.cue, self.doubt = "", self.doubt if self.doubt in ("that", "use") else ""
        yield from (said._replace(tree=x) for x in formula.clauses if not is_list(x))
        yield from [Said(role, formula)] if formula.faults else []

    def _is_withdrawn(self, formula: Formula, place: int, role: str) -> bool:
        if self.withdrawn and self._word(place - 1) == "and" and not self._word(place - 2):
            return True
        if role == "suppose" and self.likely:
            return True
        uses = (x for tree in formula.clauses for x in free_names(tree).values())
        indexed = any(x.text in self.usage.variables for use in uses for x in use.args)
        last = self._formula_before(place)
        witness = last and (term := last.term()) and term.text in self.usage.variables
        if indexed and witness and "there" in self.parts[:place]:
            return True  # as in "there is an $i$ with"
        supposed = role == "suppose" and not any(map(is_definition, formula.clauses))
        return changes_hypothesis(
            self.parts, place, self.described, indexed=indexed, supposed=supposed
        )

    def _doubt(self, role: str, place: int) -> str:
        if role == "suppose" and self.weak == "that" and self.mode == "stated":
            before = [*map(self._word, range(place))]
            asserts = any(x in phrases.PRODUCING for x in before) and "if" not in before
            return EXISTENCE * asserts
        if role not in ("let", "suppose", "where", "for") or self.weak == "that":
            return ""
        if self._word(place + 1) == "by" and role != "suppose":
            return "by"  # a reason follows
        if self.mode in ("let", "suppose"):
            return self.doubt
        # A condition that stands alone in its sentence is a condition on nothing.
        alone = sum(isinstance(x, Formula) and x.states for x in self.parts) == 1
        return self._word(self.weak_at - 1) * alone

    def _quantifies_condition(self) -> bool:
        """Whether the last cue is the "for" in "if $a_j > 0$ for all $j$, then"."""
        cue = self.parts[self.condition_at + 1 : self.weak_at] if self.condition_at >= 0 else []
        return self.weak == "for" and cue[:1] == ["for"] and len(cue) <= 2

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
                {*near[:3]} - {"or", "some", "only"}
                if display and near[:1] != [":"]
                else near * (not display)
            ),
            *after,
        } & phrases.QUALIFIERS
        is_aim = (
            self._word(0) == "to"
            and not any(isinstance(x, Formula) and x.states for x in self.parts[:place])
            and "," not in self.parts[:place]
        )
        return min(hedges | {"to"} if is_aim else hedges, default="")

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
        if before in phrases.INTRODUCING and simple and formula.head and self.mode == "claim":
            return "naming"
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
            listed = "and" in (before, self._word(place - 2)) and before not in _STRONG
            return (simple or (describes and before == "and")) and (
                (listed and (before == "and" or not formula.math.display))
                or (before == "," and more and not formula.math.display)
            )
        near = (
            place - self.weak_at < (4 if self.weak == "for" else 2)
            and "," not in self.parts[self.weak_at : place]
        )
        describes = self._word(self.weak_at - 1) == "with" and (
            not self._word(self.weak_at - 2) or bool({*COPULAS} & {*map(self._word, range(place))})
        )
        describes &= not self.claimed or self._follows_range(self.weak_at - 1)
        return near and (simple or describes or (one_sided and self.weak == "for"))

    def _follows_range(self, place: int) -> bool:
        before = self.parts[place - 1]
        return isinstance(before, Formula) and all(map(ranged, before.clauses))

    def _undescribed(self) -> Iterator[Said]:
        for place, part in enumerate(self.parts):
            if not isinstance(part, Formula) or not (subjects := self.prose.subjects(part)):
                continue
            claiming = self.modes.get(place) == "claim"
            number = not any(x.args for x in subjects) and not any(map(is_definition, part.clauses))
            roles = [*descriptions(self.parts, place, self.described, number=number)]
            governed = self.modes.get(place) == "suppose" or self._word(place - 1) == "let"
            if governed and not roles and has_unread_verb(self.parts, place, self.described):
                roles.append("unread")
            for role in roles:
                if role not in ("unread", "restricted") or not claiming:
                    yield from (Said(role, part, x) for x in subjects)
        for place in range(len(self.parts)):
            told = {"is", "are", "be"} & {self._word(place - 1), self._word(place - 2)}
            lost = told and self._word(place) in phrases.RESTRICTING and place not in self.described
            if lost and self.mode != "claim" and (topic := self.sample or self.prose.topic):
                yield from (Said("lost", topic[0], x) for x in topic[1])
            of_law = self._word(place) in phrases.OF_LAWS and place not in self.described
            if of_law and "" in map(self._word, range(place + 1, place + 4)):
                drawn = self.sample or self.subject
                yield from (Said("lost law", drawn[0], x) for x in drawn[1]) if drawn else ()
            if self._word(place) == "copies" and self.sample and self._has_other_original(place):
                yield from unread(*self.sample)
            ends = (
                found[0]
                for pattern in phrases.LARGE
                if (found := match(pattern, self.parts, place))
            )
            yield from (Said("unread") for end in ends if self._word(end) != "that")

    def _has_other_original(self, place: int) -> bool:
        """Whether these are copies of something with another letter, whose law is not passed on."""
        later = self.parts[place:]
        rest = later[later.index("of") :] if "of" in later[:3] else []
        original = next((x for x in rest if isinstance(x, Formula)), None)
        families = (x for x in self.parts if isinstance(x, Formula) and x is not original)
        listed = {x.items[0].text for x in families if any(map(is_list, x.clauses))}
        return bool(original and original.items and original.items[0].text not in listed)


def _is_derivation(tree: Tree) -> bool:
    """Whether it is a chain with more in it than a range, which nobody writes as a hypothesis."""
    if tree.op != "chain" or is_definition(tree):
        return False
    sides = operands(tree)
    if "~" in (link.text for link in tree.args[1:]):
        return True
    return len(sides) > 2 and sum(len([*walk(x)]) > 6 for x in sides) > 1
