"""The variables that the search makes up. No derivation can spell their names."""

from exact.terms.sorts import Sort
from exact.terms.term import Term, variable


def fresh(role: str, sort: Sort = "real", serial: int = 0) -> Term:
    """The variable for this role. Variables that are in use at once differ in role or serial.

    Equal arguments give the same variable, so a search repeats exactly and can reuse its results.
    """
    return variable(f"{role}#{serial}", sort)


def has_role(name: Term, role: str) -> bool:
    return name.op == "var" and name.value.startswith(f"{role}#")
