"""The definitions that are put to Coq, and the order in which they rest on each other."""

from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field


@dataclass(frozen=True, eq=False)
class Sentence:
    """Coq accepts it only if `proof` proves `statement`, however the proof was come by."""

    name: str
    statement: str
    proof: str
    needs: tuple["Sentence", ...] = field(default=(), repr=False)

    def __str__(self) -> str:
        return f"Definition {self.name} :\n  {self.statement}\n:= {self.proof}."


def in_order(goals: Iterable[Sentence], known: Container[Sentence] = ()) -> Iterator[Sentence]:
    """Each sentence that is not known, once, after those that it needs."""
    seen: set[Sentence] = set()
    stack = [(goal, False) for goal in goals][::-1]
    while stack:
        sentence, ready = stack.pop()
        if ready:
            yield sentence
        elif sentence not in seen and sentence not in known:
            seen.add(sentence)
            stack += [(sentence, True), *((need, False) for need in reversed(sentence.needs))]
