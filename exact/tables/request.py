"""What the caller of a selection asks for, from Python or from the command line."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Request:
    settings: Mapping[str, Any]
    """Those of n, alpha, loss_range and eta that were given."""
    bound: str | None = None
    higher_is_better: bool = False
    scales: Any = None
    weights: Any = None
    columns: Mapping[str, str] = field(default_factory=dict)
    """The role of each heading or wildcard."""
    ignore: Collection[str] = ()
    header: bool | None = None
    plausible: bool = False
    anytime: bool = False
