"""Bounds a product by bounding the sum of the logarithms of its factors."""

from exact.search.logic import ranges
from exact.search.logic.relevance import atoms
from exact.search.logic.scope import Attempts, Scope
from exact.search.logic.shapes import needs, threshold
from exact.terms.binders import function
from exact.terms.term import INEQUALITIES, Term, apply, exp, log


def relation(scope: Scope, goal: Term) -> Attempts:
    """For an inequality that asks for a positive bound on its one product."""
    products = [(node, up) for node, up in needs(goal) if node.op == "prod"]
    if len(products) != 1 or goal.op not in INEQUALITIES:
        return
    [(node, up)] = products
    asked = threshold(goal, node)
    if not asked or any(x.op in ("P", "E") for x in atoms(asked)):
        return
    if not scope.search.within(0.3, map(scope.prove, [apply(">", asked, 0)])):
        return
    (inner, name, body), (guard, f) = scope.under(node), node.args
    level = asked.args[0] if asked.op == "exp" else log(asked)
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
        if bound and (rest := scope.prove(apply("<=" if up else ">=", total, level))):
            yield scope.calculate(goal, [bound, rest], hard=True)
