"""Certified Hoeffding penalties, penalised selection and checked oracle inequalities.

>>> import exact
>>> exact.penalty(n=100, alpha="0.1", weight="1/2").digits(12)
Decimal('0.135810151574')
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from exact.base.errors import (
    DomainError,
    ExactError,
    FloatModeError,
    InputError,
    LimitError,
    UndecidedError,
)

if TYPE_CHECKING:
    from exact.audit.api import audit_files, audit_text, prove
    from exact.audit.papers import draft
    from exact.bounds.catalogue import (
        binary_kl,
        binomial_cdf,
        binomial_lower,
        binomial_upper,
        comparator_bound,
        empirical_bernstein,
        hoeffding_bentkus,
        hoeffding_tail,
        kl_lower,
        kl_upper,
        normal_cdf,
        normal_quantile,
        oracle_bound,
        penalty,
        sample_size,
    )
    from exact.bounds.quantity import Quantity
    from exact.bounds.user_formulas import formula
    from exact.numbers.value import Value
    from exact.oracle.check.checker import check
    from exact.oracle.coverage.count_bounds import coverage
    from exact.oracle.coverage.simulation import simulate_coverage
    from exact.oracle.coverage.simultaneous import simultaneous_miss
    from exact.oracle.vectors.vector_files import vectors
    from exact.selection.countable import select_countable
    from exact.selection.rate_example import best_rate, best_scale
    from exact.selection.selector import Selection, select
    from exact.tables.selecting import select_losses, select_table

# In a clone, `proofs/` lies beside this folder. Installing puts it inside, as `exact.proofs`.
if not os.path.isdir(os.path.join(__path__[0], "proofs")):
    __path__.append(os.path.dirname(__path__[0]))

# A process loads only what it uses: a value needs no prover, and the kernel needs no NumPy.
_ON_FIRST_USE = {
    "Quantity": "exact.bounds.quantity",
    "Value": "exact.numbers.value",
    "draft": "exact.audit.papers",
    "formula": "exact.bounds.user_formulas",
    "Selection": "exact.selection.selector",
    "select": "exact.selection.selector",
    "select_losses": "exact.tables.selecting",
    "select_table": "exact.tables.selecting",
    "select_countable": "exact.selection.countable",
    "best_scale": "exact.selection.rate_example",
    "best_rate": "exact.selection.rate_example",
    "check": "exact.oracle.check.checker",
    "vectors": "exact.oracle.vectors.vector_files",
    "coverage": "exact.oracle.coverage.count_bounds",
    "simultaneous_miss": "exact.oracle.coverage.simultaneous",
    "simulate_coverage": "exact.oracle.coverage.simulation",
    "audit_files": "exact.audit.api",
    "audit_text": "exact.audit.api",
    "prove": "exact.audit.api",
}

__all__ = [
    "DomainError",
    "ExactError",
    "FloatModeError",
    "InputError",
    "LimitError",
    "Quantity",
    "Selection",
    "UndecidedError",
    "Value",
    "audit_files",
    "audit_text",
    "best_rate",
    "best_scale",
    "binary_kl",
    "binomial_cdf",
    "binomial_lower",
    "binomial_upper",
    "check",
    "comparator_bound",
    "coverage",
    "draft",
    "empirical_bernstein",
    "formula",
    "hoeffding_bentkus",
    "hoeffding_tail",
    "kl_lower",
    "kl_upper",
    "normal_cdf",
    "normal_quantile",
    "oracle_bound",
    "penalty",
    "prove",
    "sample_size",
    "select",
    "select_countable",
    "select_losses",
    "select_table",
    "simulate_coverage",
    "simultaneous_miss",
    "vectors",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'exact' has no attribute {name!r}")
    module = _ON_FIRST_USE.get(name, "exact.bounds.catalogue")  # the rest are quantities
    globals()[name] = getattr(import_module(module), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
