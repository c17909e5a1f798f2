"""Implementations under test, each behind the interface of `Target`."""

from exact.oracle.targets.command import Command
from exact.oracle.targets.python import Function, as_target
from exact.oracle.targets.recorded import Recorded
from exact.oracle.targets.target import Calling, Case, Failure, Outcome, Target

__all__ = [
    "Calling",
    "Case",
    "Command",
    "Failure",
    "Function",
    "Outcome",
    "Recorded",
    "Target",
    "as_target",
]
