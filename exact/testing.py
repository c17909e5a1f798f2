"""An assertion for test suites."""

from collections.abc import Callable
from typing import Any

from exact.bounds.quantity import Quantity
from exact.oracle.check.check_report import Report
from exact.oracle.check.checker import check
from exact.oracle.targets import Target


def assert_matches(
    quantity: Quantity | str, target: Target | Callable[..., Any] | str, **options: Any
) -> Report:
    """Run `exact.check`, and fail with its report unless it passes.

    >>> from math import exp
    >>> assert_matches("hoeffding_tail", lambda n, t: 2 * exp(-2 * n * t * t)).verdict
    'pass'
    """
    __tracebackhide__ = True
    report = check(quantity, target, **options)
    if not report:
        raise AssertionError(str(report))
    return report
