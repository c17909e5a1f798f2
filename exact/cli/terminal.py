"""Colour and progress for the commands that may run long."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

from exact.audit.grading import FAILED, PASSED, UNDECIDED

_COLOURS = {PASSED: "green", FAILED: "red", UNDECIDED: "yellow"}


def paint(text: str, status: int) -> str:
    return click.style(text, fg=_COLOURS[status], bold=True)


@contextmanager
def progress_line() -> Iterator[Callable[[int, int], None] | None]:
    """A counter on standard error, erased at the end, if that is a terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    try:
        yield lambda done, total: click.echo(f"\r{done} of {total} steps", nl=False, err=True)
    finally:
        click.echo("\r\x1b[K", nl=False, err=True)
