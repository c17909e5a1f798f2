"""What a witness must satisfy, as statements that can be sampled."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from exact.base.errors import ExactError
from exact.kernel.certificate import Problem
from exact.kernel.quantifiers import indices_of
from exact.kernel.verdicts import hypotheses, obligations
from exact.kernel.witness import Point
from exact.search.counterexamples.anchorings import names_in
from exact.search.counterexamples.batches import Fine
from exact.search.instances import instances
from exact.terms.domain import unfold
from exact.terms.term import OPPOSITE, ZERO, Term, apply, subterms, variable

_LANDMARKS, _LEVELS = 12, 3


class Goal(NamedTuple):
    names: list[Term]
    given: list[Term]
    target: list[Term]
    """The relations that local optimisation aims at, while it keeps to `given`."""
    check: Callable[[Point], object]
    """The kernel's test, which alone makes a point a witness."""

    @property
    def statements(self) -> list[Term]:
        return self.given + self.target

    def accepts(self, point: Point) -> bool:
        # Balls turn away most near misses, on which the kernel would go to its precision cap.
        balls = Fine({})
        balls.values |= {name: balls.value(value) for name, value in point.items()}
        if self.names and not balls.meets(self.statements):
            return False
        try:
            self.check(point)
        except ExactError:
            return False
        return True


@lru_cache(maxsize=8)
def setting(problem: Problem, chosen: Sequence[int]) -> tuple[list[Term], list[Term]]:
    """All unknowns of a step, and what the chosen assumptions say of them."""
    indices = indices_of(*problem.assumptions, problem.claim)
    written = [instances([assumption], indices) for assumption in problem.assumptions]
    names = [name for group in (*written, [problem.claim]) for s in group for name in names_in(s)]
    given = [fact for place in chosen for s in written[place] for fact in hypotheses(s)]
    return list(dict.fromkeys(names)), list(dict.fromkeys(given))


def negation(statement: Term) -> list[Term]:
    """Relations that all hold exactly where a defined statement fails."""
    if statement.op == "or":
        return [relation for part in statement.args for relation in negation(part)]
    return [apply(OPPOSITE[statement.op], *statement.args)]


def failing(claim: Term) -> tuple[list[Term], list[Term]]:
    """The statements that make a claim defined, and those that then make it false."""
    return obligations(claim), negation(unfold(claim))


def landmarks(goal: Goal) -> tuple[list[Term], list[Term]]:
    """Equations for the kinks, jumps and changes of sign in a goal, and the levels they use.

    A level is an extra integer unknown. It names one jump among many, or puts a logarithm itself
    on a logarithmic scale.
    """
    marks: list[Term] = []
    levels: list[Term] = []
    for node in subterms(*goal.target, *goal.given):
        if node.sort == "statement" or not names_in(node) or len(marks) >= _LANDMARKS:
            continue
        if node.op in ("-", "min", "max"):
            marks.append(apply("=", *node.args))
        elif node.op == "log" or (node.op == "+" and not all(map(names_in, node.args))):
            marks.append(apply("=", node, ZERO))
        if node.op in ("log", "ceil", "floor") and len(levels) < _LEVELS:
            levels.append(variable(f"#level{len(levels)}", "int"))
            marks.append(apply("=", node if node.op == "log" else node.args[0], levels[-1]))
    return marks, levels
