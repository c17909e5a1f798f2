"""Messages between a process and its own child. Each term and inference crosses only once.

Pickle carries these messages and nothing else. No file is ever unpickled.
"""

import io
import pickle
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from exact.audit.evidence.proof_rows import TableReader, TableWriter
from exact.base.errors import InputError
from exact.kernel.certificate import Proof
from exact.terms.term import Term

T = TypeVar("T", covariant=True)
_HEADER = 8


@dataclass(frozen=True, eq=False)
class Shared(Generic[T]):
    """A large value that many messages hold. It is sent once, and is one object at each end."""

    value: T


class Channel:
    """One end. Terms and proofs go as rows, which keeps their sharing and needs no recursion."""

    def __init__(self) -> None:
        self._writer, self._reader = TableWriter(), TableReader((), ())
        self._sent = 0, 0
        self._numbers: dict[Shared[Any], int] = {}
        self._shared: dict[int, Shared[Any]] = {}

    def __len__(self) -> int:
        """The rows that it remembers."""
        return sum(self._sent) + len(self._reader)

    def packed(self, message: object) -> bytes:
        """The bytes to send, which must reach the other end before any that are packed later."""
        body, writer = io.BytesIO(), self._writer
        _RowPickler(body, self._reference).dump(message)
        rows = writer.terms[self._sent[0] :], writer.inferences[self._sent[1] :]
        self._sent = len(writer.terms), len(writer.inferences)
        data = pickle.dumps((*rows, body.getvalue()))
        return len(data).to_bytes(_HEADER) + data

    def receive(self, read: Callable[[int], bytes]) -> Any:
        """The next message. Raises `InputError` if it is ill-formed."""
        terms, inferences, body = pickle.loads(read(int.from_bytes(read(_HEADER))))
        self._reader.extend(terms, inferences)
        return _RowUnpickler(body, self._referred).load()

    def _reference(self, item: object) -> object:
        if isinstance(item, Term):
            return self._writer.term(item)
        if isinstance(item, Proof):
            return ~self._writer.proof(item)
        if not isinstance(item, Shared):
            return None
        if item in self._numbers:
            return [self._numbers[item]]
        return [self._numbers.setdefault(item, len(self._numbers)), item.value]

    def _referred(self, reference: Any) -> object:
        if isinstance(reference, int):
            return (
                self._reader.term(reference) if reference >= 0 else self._reader.proof(~reference)
            )
        number, *value = reference
        if value:
            self._shared[number] = Shared(*value)
        return self._shared[number]


class _RowPickler(pickle.Pickler):
    def __init__(self, body: io.BytesIO, reference: Callable[[object], object]) -> None:
        super().__init__(body)
        self._reference = reference

    def persistent_id(self, item: object) -> object:
        return self._reference(item)


class _RowUnpickler(pickle.Unpickler):
    def __init__(self, body: bytes, referred: Callable[[Any], object]) -> None:
        super().__init__(io.BytesIO(body))
        self._referred = referred

    def persistent_load(self, reference: Any) -> object:
        return self._referred(reference)

    def find_class(self, module: str, name: str) -> Any:
        if module.startswith("exact.search"):  # the process that checks must not load it
            raise InputError(f"a message holds {name}, which belongs to the search")
        return super().find_class(module, name)
