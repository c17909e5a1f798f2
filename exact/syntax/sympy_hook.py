"""How SymPy evaluates a special function, which only the layer of numbers above can say."""

from collections.abc import Callable
from typing import Any

EVALUATORS: dict[str, Callable[[Any, int], Any]] = {}
"""The entry "mpf" gives a closed SymPy expression to at least so many bits."""
