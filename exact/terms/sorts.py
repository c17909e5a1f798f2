"""The simple types of terms, called sorts here because `type` is Python's word. Trusted."""

from typing import Literal, NamedTuple

Base = Literal["real", "int", "index", "outcome", "statement"]

NUMBERS: tuple[Base, ...] = ("real", "int")
COUNTABLE: tuple[Base, ...] = ("index", "int")
BINDABLE: tuple[Base, ...] = (*COUNTABLE, "real", "outcome")
BASES: tuple[Base, ...] = (*BINDABLE, "statement")


class Arrow(NamedTuple):
    """The sort of a function. A set is `index -> statement`; a random number `outcome -> real`."""

    argument: "Sort"
    result: "Sort"

    def __str__(self) -> str:
        return f"{self.argument} -> {self.result}"


Sort = Base | Arrow

SET = Arrow("index", "statement")


def arrow(*sorts: Sort) -> Sort:
    """The sort of a function from all but the last of `sorts` to the last."""
    *places, result = sorts
    for place in reversed(places):
        result = Arrow(place, result)
    return result


def parts(sort: Sort) -> list[Sort]:
    """The inverse of `arrow`: the sorts of the arguments, and then that of the result."""
    return [sort.argument, *parts(sort.result)] if isinstance(sort, Arrow) else [sort]


def fits(given: Sort, wanted: Sort) -> bool:
    """Whether a term of one sort may stand where the other is wanted: an int may for a real."""
    if isinstance(given, Arrow) and isinstance(wanted, Arrow):
        return given.argument == wanted.argument and fits(given.result, wanted.result)
    return given == wanted or (given, wanted) == ("int", "real")
