"""Bounds a product by bounding the sum of the logarithms of its factors."""

from itertools import islice

from exact.kernel.certificate import Proof
from exact.search.logic import ranges
from exact.search.logic.estimates import estimated
from exact.search.logic.relevance import atoms
from exact.search.logic.scope import Attempts, Scope
from exact.search.logic.shapes import needs, threshold
from exact.terms.binders import function
from exact.terms.term import INEQUALITIES, Term, apply, exp, log

_GUESSES = 2


def of_moments(scope: Scope, goal: Term) -> Attempts:
    """For a product of exponential moments, each of which the library bounds."""
    if not (found := _product(goal)):
        return
    node, up, asked = found
    if not up or node.bodies[1].op != "E":
        return
    (inner, name, body), (guard, f) = scope.under(node), node.args
    for end in islice((x for x in estimated(inner, body, True) if x.op == "exp"), _GUESSES):
        g = function([name], inner.simplified(end.args[0]))
        bound = scope.theorem("prod_le_exp_of_le", G=guard, f=f, g=g)
        yield _through(scope, goal, bound, apply("<=", apply("sum", guard, g), _log(scope, asked)))


def relation(scope: Scope, goal: Term) -> Attempts:
    """For an inequality that asks for a positive bound on its one product."""
    if not (found := _product(goal)):
        return
    node, up, asked = found
    if not scope.search.within(0.3, map(scope.prove, [apply(">", asked, 0)])):
        return
    (inner, name, body), (guard, f) = scope.under(node), node.args
    level = _log(scope, asked)
    # The first guess for a factor that may be 0 gives each an equal share.
    exponents = [log(body)] if inner.prove(apply(">", body, 0)) else []
    exponents += [level / ranges.size(node), body - 1] if up else []
    for exponent in exponents:
        total = apply("sum", guard, g := function([name], exponent))
        if exponent is log(body):
            bound = scope.theorem("prod_eq_exp_sum", G=guard, f=f)
        elif inner.calculate(apply("<=", body, exp(exponent)), hard=True):
            bound = scope.theorem("prod_le_exp_of_le", G=guard, f=f, g=g)
        else:
            continue
        yield _through(scope, goal, bound, apply("<=" if up else ">=", total, level))


def _product(goal: Term) -> tuple[Term, bool, Term] | None:
    """Its one product, whether that is bounded from above, and the bound that is asked."""
    products = [(node, up) for node, up in needs(goal) if node.op == "prod"]
    if len(products) != 1 or goal.op not in INEQUALITIES:
        return None
    [(node, up)] = products
    asked = threshold(goal, node)
    return (
        (node, up, asked) if asked and all(x.op not in ("P", "E") for x in atoms(asked)) else None
    )


def _log(scope: Scope, term: Term) -> Term:
    return term.args[0] if term.op == "exp" else scope.simplified(log(term))


def _through(scope: Scope, goal: Term, bound: Proof | None, rest: Term) -> Proof | None:
    proof = bound and scope.prove(rest)
    return bound and proof and scope.calculate(goal, [bound, proof], hard=True)
