"""Small random worlds, in which any statement is evaluated by exact enumeration.

An outcome is a few independent observations from one distribution on three atoms. Every loss is a
function of the observation, so all sample means depend on each other. A variable that is
assumed independent sees one or two of the observations, and its joint law decides whether it is.
Nothing of the kernel is used: rational arithmetic is in `Fraction`, and the rest in mpmath.

Each unknown gets its value when it is first read. To meet a statement, values are drawn again.
"""

import operator
from collections import Counter
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from itertools import combinations_with_replacement, product
from math import comb, factorial, prod

import mpmath
from reference import QUANTITIES, Undefined, evaluate, mp, need

from exact.terms.domain import unfold
from exact.terms.sorts import parts
from exact.terms.term import RELATIONS, rebuild, subterms, variable

WINDOW, FAR = range(-2, 5), 40
"""Members of a family of whole numbers are arbitrary in the window, and follow a law outside."""

GRID = sorted({0, *(sign * Fraction(3, 2) ** k for sign in (-1, 1) for k in range(-7, 7))})
"""A real bound variable ranges over these, and over the values of the real unknowns."""

_FINE = [sign * Fraction(round(1.05**k * 4096), 4096) for sign in (-1, 1) for k in range(-120, 70)]
_WIDE = range(-100, 101)
"""The reals and the whole numbers that a second look takes in."""

_RATIONAL = {"+": operator.add, "-": operator.sub, "*": operator.mul, "neg": operator.neg}
_RATIONAL |= {"abs": abs, "min": min, "max": max, "indicator": int}
_LAWS = [lambda j: 0, lambda j: 0, lambda j: 1, lambda j: Fraction(1, 4 ** abs(j))]
_HALF, _NOISE = Fraction(1, 2), Fraction(1, 10**100)
_VIEWS = [(0,), (1,), (2,), (0,), (1,), (2,), (0, 1), (0, 2), (1, 2), ()]
_SERIES = mpmath.mp.clone()
_SERIES.dps = 30


class Unwieldy(Exception):
    """A number is too large to compute with, so the world is of no use."""


def _fraction(x):
    sign, mantissa, exponent, _ = mp.mpf(x)._mpf_
    if exponent > 2000:
        raise Unwieldy
    return (-1) ** sign * int(mantissa) * Fraction(2) ** max(int(exponent), -2000)


def _sign(left, right):
    """Sides that agree to 20 digits count as equal."""
    return 0 if abs(left - right) * 10**20 <= abs(left) + abs(right) else 1 if left > right else -1


def mentions(term, op):
    return any(node.op == op for node in subterms(term))


def is_random(term):
    return any(node.sort == "outcome" or node.value == "outcome" for node in subterms(term))


def _is_scalar(node):
    """Whether it is an unknown with no place, or none but the outcome."""
    return node.op in ("var", "at") and all(arg.sort == "outcome" for arg in node.args)


def _is_product(law):
    """Whether a law of tuples is the product of its marginals."""
    marginals = [Counter() for _ in next(iter(law))]
    for values, mass in law.items():
        for marginal, value in zip(marginals, values, strict=True):
            marginal[value] += mass
    return all(
        mass == prod(map(operator.getitem, marginals, values)) for values, mass in law.items()
    )


class World:
    work = 0
    """The evaluations so far, in all worlds together."""

    def __init__(self, random, assumptions):
        self.random, self.indices = random, range(random.choice([1, 2, 2, 3, 4]))
        self.values, self._read, self._known, self.outcomes = {}, {}, {}, {(): Fraction(1)}
        self._samples = {
            node.args[0].args[0].value: given
            for given in assumptions
            for node in subterms(given)
            if node.op == "sample"
        }
        cuts = sorted(random.sample(range(bool(self._samples), 12), 2))  # an atom may be null
        self._atoms = [Fraction(b - a, 12) for a, b in zip([0, *cuts], [*cuts, 12], strict=True)]
        self._tosses, self._reals, self._wholes = set(), GRID, [-FAR, *WINDOW, FAR]
        nodes = [*subterms(*assumptions)]
        self._landmarks = [x for x in nodes if x.sort == "real" and _is_scalar(x)]
        claimed = subterms(*(x for x in nodes if x.op.startswith("independent")))
        self._narrow = {x.value for x in claimed if x.op == "at" and is_random(x)}
        if self._narrow:
            self._tosses = {2, 3}
            self._atoms = random.choice([[self._atoms[0], 1 - self._atoms[0]], [_HALF, _HALF]])
        # A bound on all exponential moments needs a mean of exactly 0, as symmetry often gives.
        rates = (x for x in nodes if x.op == "forall" and x.value == "real")
        has_moments = any(mentions(x, "E") and not mentions(x, "log") for x in rates)
        self._is_symmetric = has_moments and not self._samples
        if self._is_symmetric:
            self._atoms = [_HALF, _HALF]

    @classmethod
    def meeting(cls, random, assumptions):
        """A world that meets the assumptions, or None."""
        world = cls(random, assumptions)
        early = [a for a in assumptions if not is_random(a) or mentions(a, "sample")]
        late = [a for a in assumptions if a not in early]
        if not (world._meet([(a, ()) for a in early], 60) and world._observe()):
            return None
        rules = [a.bodies[0] for a in late if (a.op, a.value) == ("forall", "outcome")]
        for outcome in world.outcomes if rules else ():
            if not world._meet([(rule, (outcome,)) for rule in rules], 40, outcome):
                break
        tosses = set(world._tosses)
        met = world._meet([(a, ()) for a in assumptions], 1 if world._samples else 60)
        return world if met and tosses == world._tosses else None

    def _meet(self, statements, tries, outcome=None):
        for _ in range(tries):
            failures = (self._failure(*pair) for pair in statements)
            if (failure := next(filter(None, failures), None)) is None:
                return True
            keys = [key for key in self._read if outcome is None or _varies(key)]
            if keys and not self._aim(*failure, keys):
                del self.values[self.random.choice(keys)]
            self._known.clear()
        return False

    def _failure(self, node, env):
        """A smallest part that fails. `_read` is then what that part has read."""
        if node.op in ("forall", "and"):
            parts = node.bodies if node.value else node.args
            envs = [(x, *env) for x in self._range(node, env)] if node.value else [env]
            return next(filter(None, (self._failure(x, e) for e in envs for x in parts)), None)
        self._read, self._known = {}, {}
        with suppress(Undefined):
            if self.value(node, env):
                return None
        return node, env

    def _aim(self, node, env, keys):
        """Try to put an unknown on the boundary, without which no equation would be met."""
        while node.op == "or" and node.args:
            node = self.random.choice(node.args[-2:])
        if not (node.op == "=" or (node.op in ("<=", ">=") and self.random.random() < 0.3)):
            return False
        with suppress(Undefined):
            alone = [self._key(side, env) for side in node.args if side.op in ("var", "at")]
            numbers = [key for key in keys if key[1] in ("real", "int")]
            if numbers := [key for key in alone if key in numbers] or numbers:
                return self._solve(node.args[0] - node.args[1], env, self.random.choice(numbers))
        return False

    def _solve(self, gap, env, key):
        """Take one step of the secant method, which finds the root if the gap is linear."""
        start, gaps = self.values[key], []
        for self.values[key] in (start + 1, start):
            self._known.clear()
            gaps.append(self.value(gap, env))
        if gaps[0] == gaps[1]:
            return False
        root = (start - Fraction(gaps[1]) / (gaps[0] - gaps[1])).limit_denominator(10**30)
        if key[1] == "int" and root.denominator > 1:
            return False
        self.values[key] = int(root) if key[1] == "int" else root
        return True

    def _observe(self):
        count = max(self._tosses, default=1)
        if count > (200 if len(self._tosses) == 1 else 5):
            return False
        if count > 6:
            self._atoms = [self._atoms[0], 1 - self._atoms[0]]
        atoms = range(len(self._atoms))
        if len(self._tosses) > 1:
            ways = dict.fromkeys(product(atoms, repeat=count), 1)
        else:  # no mean sees the order of the observations
            rows = combinations_with_replacement(atoms, count)
            ways = {r: factorial(count) // prod(map(factorial, Counter(r).values())) for r in rows}
        self.outcomes = {row: k * prod(self._atoms[x] for x in row) for row, k in ways.items()}
        self._known.clear()
        assert sum(self.outcomes.values()) == 1
        return True

    def look_closer(self, claim):
        """Let each quantifier over numbers take many more values, those in the claim among them."""
        named = set()
        for node in subterms(claim):
            if node.sort == "real" and not (node.loose or is_random(node)):
                with suppress(Undefined):
                    named.add(self.value(node))
        # An unknown function is drawn afresh at each real, and would meet nothing at so many.
        is_drawn = any(isinstance(x, str) for _, _, places in self.values for x in places)
        self._reals, self._wholes = {*GRID, *named, *([] if is_drawn else _FINE)}, _WIDE
        self._known.clear()

    def holds(self, statement):
        """Whether it is true, at every outcome if it speaks of one. Raises `Undefined`."""
        free = [x for x in subterms(statement) if (x.op, x.sort) == ("var", "outcome")]
        for outcome in self.outcomes if free else [None]:
            self._outcome = outcome
            self._known = {} if free else self._known
            if not self.value(statement):
                return False
        return True

    def value(self, node, env=()):
        env = env[: len(node.loose)]
        key = node, *(x for x, sort in zip(env, node.loose, strict=True) if sort)
        if key not in self._known:
            World.work += 1
            self._known[key] = self._value(node, env)
        return self._known[key]

    def _value(self, node, env):
        args = (self.value(arg, env) for arg in node.args)
        match node.op:
            case "num":
                return Fraction(int(node.value.p), int(node.value.q))
            case "bound":
                return env[node.value]
            case "var" if node.sort == "outcome":
                return self._outcome
            case "var" | "at":
                return self._unknown(self._key(node, env))
            case "rank":
                return next(args) + 1
            case "and" | "or":
                return (all if node.op == "and" else any)(args)
            case "not":
                return not next(args)
            case "forall" | "exists":
                each = [self.value(node.bodies[0], (x, *env)) for x in self._range(node, env)]
                return (all if node.op == "forall" else any)(each)
            case "P":
                met = (x for x in self.outcomes if self.value(node.bodies[0], (x, *env)))
                return sum(self.outcomes[x] for x in met)
            case "E":
                return sum(x * mass for (x,), mass in self._law((node.bodies[0], env)).items())
            case "measurable":
                return True
            case "integrable":
                return bool(self._law((node.bodies[0], env)))
            case "independent_pair":
                return _is_product(self._law(*((body, env) for body in node.bodies)))
            case "independent":
                member = node.bodies[1].bodies[0]
                return _is_product(self._law(*((member, (x, *env)) for x in self._met(node, env))))
            case "sample":
                n, low, high, expectation = (self.value(arg, env) for arg in node.args[1:])
                if node.args[0].bodies[0].value not in self._samples:
                    law = self._law((node.args[0].bodies[0], env))
                    return n >= 1 and _could_be_a_mean(law, n, low, high, expectation)
                self._tosses |= {int(n)} if n >= 1 and low <= expectation <= high else set()
                return n >= 1 and low <= expectation <= high
            case "sum" | "summable" | "inf" | "has_inf":
                return self._over_a_range(node, env)
            case "count" | "prod":
                places = self._met(node, env)
                need(self._ends(node, env) or not any(map(_is_far, places)))
                terms = (self.value(node.bodies[-1], (x, *env)) for x in places)
                return len(places) if node.op == "count" else prod(terms)
            case op if op in RELATIONS:
                left, right = args
                is_noise = 0 in RELATIONS[op] and abs(left - right) < _NOISE
                return is_noise or _sign(left, right) in RELATIONS[op]
            case "~":
                unit = Fraction(10) ** -len(node.value.partition(".")[2])
                return abs(next(args) - next(args)) <= unit / 2
            case _ if node.symbol.definition and node.op not in QUANTITIES:
                return self.value(unfold(node), env)
        return _arithmetic(node, [*args])

    def _law(self, *variables):
        """The joint law of some terms in the outcome, each given with its bound variables."""
        law = Counter()
        for outcome, mass in self.outcomes.items():
            law[tuple(self.value(term, (outcome, *env)) for term, env in variables)] += mass
        return law

    def _met(self, node, env):
        return [x for x in self._range(node, env) if self.value(node.bodies[0], (x, *env))]

    def _range(self, node, env):
        if node.value == "real":
            places = {x: [(w,) for w in self.outcomes] if x.args else [()] for x in self._landmarks}
            keys = (self._named(x, place) for x in places for place in places[x])
            return sorted({*self._reals, *map(self._unknown, keys)})
        if node.value != "int":
            return self.indices if node.value == "index" else self.outcomes
        if ends := self._ends(node, env):
            return range(ends[0], ends[1] + 1)
        is_closer = node.op in ("forall", "exists", "inf")
        return [*self._wholes] if is_closer else [-FAR, *WINDOW, FAR]

    def _ends(self, node, env):
        """Those of a finite range of whole numbers."""
        guard = node.bodies[0]
        while node.value == "int" and guard.args and guard.args[0].sort == "statement":
            if guard.op == "and" and [x.op for x in guard.args] == ["<=", "<="]:
                (low, x), (y, high) = (side.args for side in guard.args)
                if x is y and (x.op, x.value) == ("bound", 0):
                    ends = [int(self.value(end, (None, *env))) for end in (low, high)]
                    if ends[1] - ends[0] > 10 * FAR:
                        raise Unwieldy
                    return ends
            guard = guard.args[0]
        return None

    def _over_a_range(self, node, env):
        guard, body = node.bodies

        def term(x):
            return self.value(body, (x, *env)) if self.value(guard, (x, *env)) else 0

        places = self._met(node, env)
        if "inf" in node.op:
            need(places or node.op == "has_inf")
            return bool(places) if node.op == "has_inf" else min(map(term, places))
        endless = [] if isinstance(self._range(node, env), range) else [-1, 1]
        tails = [sign for sign in endless if term(sign * FAR)]
        converges = all(_seems_summable(lambda j, s=sign: abs(term(s * j))) for sign in tails)
        if node.op == "summable":
            return converges
        need(converges)
        total = sum(term(x) for x in places if not endless or x in WINDOW)
        for sign in tails:
            start = WINDOW[-1] + 1 if sign > 0 else 1 - WINDOW[0]
            tail = _SERIES.nsum(
                lambda j, s=sign: _SERIES.convert(term(s * int(j))), [start, mp.inf]
            )
            total += _fraction(tail)
        return total

    def _key(self, node, env):
        return self._named(node, [self.value(arg, env) for arg in node.args])

    def _named(self, node, places):
        """The name, sort and places of an unknown. A real place is text, which is never far."""
        sorts = parts((node.function or node).sort)
        places = [str(x) if sort == "real" else x for x, sort in zip(places, sorts, strict=False)]
        if node.value in self._narrow:
            view = self._drawn((node.value, "view", _near(places[:-1])))
            places[-1] = (sum(places[-1][toss] for toss in view) % len(self._atoms),)
        return node.value, node.sort, tuple(places)

    def _unknown(self, key):
        name, sort, places = key
        if name in self._samples and (parameters := self._parameters(name, places[:-1])):
            return self._mean(key, *parameters)
        if self._is_symmetric and sort == "real" and _varies(key) and places[-1][0]:
            return -self._unknown((name, sort, (*places[:-1], (0, *places[-1][1:]))))
        if sort == "real" and (far := [x for x in places if _is_far(x)]):
            return _LAWS[self._drawn((name, "law", ()))](int(far[0]))
        return self._drawn((name, sort, _near(places)))

    def _drawn(self, key):
        if key not in self.values:
            self.values[key] = self._draw(key[1])
        self._read[key] = None
        return self.values[key]

    def _draw(self, sort):
        random = self.random
        match sort:
            case "index" | "law":
                return random.randrange(len(self.indices if sort == "index" else _LAWS))
            case "statement":
                return random.random() < 0.5
            case "int":
                return random.choice([-1, 0, 1, 1, 1, 2, 2, 3, 4])
            case "view":
                return random.choice(_VIEWS)
            case "losses":
                return [random.choice([0, 0, 1, 1, Fraction(1, 3)]) for _ in range(3)]
        twelfths = random.choice([random.randint(1, 12)] * 4 + [1, 12, random.randint(-12, 36)])
        return Fraction(twelfths, 12)

    def _parameters(self, name, places):
        """Those of the sample that is declared at these places, if one is."""
        node, env = self._samples[name], ()
        for place in places:
            node, env = node.bodies[0], (place, *env)
            if node.op == "or":
                if self.value(node.args[0], env):
                    return None
                node = node.args[1]
        return [self.value(arg, env) for arg in node.args[1:]]

    def _mean(self, key, n, low, high, expectation):
        """A random pattern of losses, centred on the expectation and as wide as it may be."""
        name, _, (*places, outcome) = key
        if any(map(_is_far, places)):
            return expectation
        losses = self._drawn((name, "losses", tuple(places)))[: len(self._atoms)]
        centre = sum(map(operator.mul, losses, self._atoms))
        moves = [loss - centre for loss in losses]
        room = (((high if move > 0 else low) - expectation) / move for move in moves if move)
        return expectation + min(room, default=0) * sum(moves[x] for x in outcome[: int(n)]) / n


def _seems_summable(size):
    """Whether the terms fall clearly faster than 1/j, or else faster than 1/(j*log(j)) far out."""
    if not 5 * size(10 * FAR) < size(FAR) <= 20 * size(10 * FAR):
        return size(FAR) > 20 * size(10 * FAR)
    return 3 * 10**80 * size(10**80) < 10**40 * size(10**40)


def _is_far(place):
    return not isinstance(place, tuple | str) and place not in WINDOW


def _near(places):
    return tuple(FAR if _is_far(x) else x for x in places)


def _varies(key):
    """Whether an unknown depends on the outcome."""
    return any(isinstance(place, tuple) for place in key[2])


def _could_be_a_mean(law, n, low, high, expectation):
    """Whether a law has the range, mean and variance that a mean of n observations must have."""
    mean, variance = (sum((x - expectation) ** k * p for (x,), p in law.items()) for k in (1, 2))
    small = n * variance <= (expectation - low) * (high - expectation)
    return all(low <= x <= high for (x,) in law) and mean == 0 and small


def _arithmetic(node, args):
    if node.op in _RATIONAL:
        return _RATIONAL[node.op](*args)
    if node.op in ("factorial", "choose"):
        n, k = int(args[0]), int(args[-1])
        need(n >= 0)
        return factorial(n) if node.op == "factorial" else comb(n, k) if k >= 0 else 0
    if node.op == "/" or (node.op == "^" and node.args[1].sort == "int"):
        x, y = map(Fraction, args)
        need(y if node.op == "/" else x or y >= 0)
        if node.op == "^" and abs(y) * (x.numerator * x.denominator).bit_length() > 10**5:
            raise Unwieldy
        return x / y if node.op == "/" else x ** int(y)
    names = [variable(f"x{place}", arg.sort) for place, arg in enumerate(node.args)]
    return _in_mpmath(rebuild(node, names), *map(Fraction, args))


@lru_cache(maxsize=2**12)
def _in_mpmath(node, *args):
    World.work += 2000 if node.symbol.numerics else 10
    if node.op == "exp" and abs(args[0]) > 10**6:
        raise Unwieldy
    values = (mp.mpf(x.numerator) / x.denominator for x in args)
    return _fraction(evaluate(node, dict(zip(node.args, values, strict=True))))
