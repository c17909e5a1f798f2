"""Every quantity of the signature, ready to be evaluated."""

from functools import update_wrapper

from exact.bounds.definition import Definition
from exact.bounds.quantity import Quantity
from exact.terms.quantities import FORMULAS, parameter
from exact.terms.term import SIGNATURE


def _built_in(name: str) -> Quantity:
    symbol, (formula, safe_side) = SIGNATURE[name], FORMULAS[name]
    names = tuple(map(parameter, symbol.parameters))
    defaults = {parameter(key): x for key, x in symbol.parameters.items() if x}
    rules = tuple(symbol.domain(*names))
    quantity = Quantity(Definition(name, names, defaults, rules, formula(*names)), rules, safe_side)
    update_wrapper(quantity, formula, assigned=("__name__", "__qualname__", "__doc__"))
    quantity.__module__ = __name__
    return quantity


QUANTITIES = {name: _built_in(name) for name in FORMULAS}

penalty = QUANTITIES["penalty"]
hoeffding_tail = QUANTITIES["hoeffding_tail"]
sample_size = QUANTITIES["sample_size"]
oracle_bound = QUANTITIES["oracle_bound"]
comparator_bound = QUANTITIES["comparator_bound"]
binary_kl = QUANTITIES["binary_kl"]
kl_upper = QUANTITIES["kl_upper"]
kl_lower = QUANTITIES["kl_lower"]
binomial_cdf = QUANTITIES["binomial_cdf"]
binomial_upper = QUANTITIES["binomial_upper"]
binomial_lower = QUANTITIES["binomial_lower"]
hoeffding_bentkus = QUANTITIES["hoeffding_bentkus"]
empirical_bernstein = QUANTITIES["empirical_bernstein"]
normal_cdf = QUANTITIES["normal_cdf"]
normal_quantile = QUANTITIES["normal_quantile"]

# The logarithm of a rational is irrational, so no decimal or fraction lies on a jump of this one.
sample_size.steps = []
