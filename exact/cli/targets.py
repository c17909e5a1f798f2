"""The options that name an implementation under test, for the commands that run one."""

import json
import signal
import sys
from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any

import click

from exact.base.errors import InputError
from exact.cli.settings import read_settings
from exact.oracle.targets import Calling, Command, Function, Target

_OPTIONS = [
    click.option("--python", metavar="MODULE-or-FILE.py:NAME", help="A Python function."),
    click.option("--interpreter", metavar="PYTHON", help="The Python that has its packages."),
    click.option(
        "--command",
        "program",
        metavar="CMD",
        help="A program that reads a JSON object a line and answers a number a line.",
    ),
    click.option(
        "--map",
        "names",
        multiple=True,
        metavar="THEIRS=OURS",
        help="Its name, or position from 0, for a parameter.",
    ),
    click.option(
        "--fix", multiple=True, metavar="THEIRS=VALUE", help="A further argument: JSON or text."
    ),
    click.option("--pick", metavar="INDEX-or-KEY", help="The element of its result to test."),
    click.option("--vectorised", "--vectorized", is_flag=True, help="Pass NumPy arrays."),
    click.option(
        "--array", "arrays", multiple=True, metavar="OURS", help="Pass this one as an array."
    ),
    click.option("--timeout", default=5.0, show_default=True, help="Seconds for one case."),
]
_CALLING = ("names", "fix", "pick", "arrays", "vectorised", "timeout")


def calling_of(options: Mapping[str, Any]) -> Calling:
    names, fix, pick, *rest = (options[name] for name in _CALLING)
    fixed = {name: _literal(text) for name, text in read_settings(fix).items()}
    element = int(pick) if pick and pick.removeprefix("-").isdecimal() else pick
    return Calling(read_settings(names), fixed, element, *rest)


def target_options(callback: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options to a command, whose callback gets `target`: open, or None if not named."""

    @wraps(callback)
    def run(
        *, python: str | None, interpreter: str | None, program: str | None, **given: Any
    ) -> Any:
        calling = calling_of(given)
        others = {name: x for name, x in given.items() if name not in _CALLING}
        if python is not None and program is not None:
            raise InputError("give only one of --python and --command")
        if interpreter and python is None:
            raise InputError("--interpreter goes with --python")
        target: Target
        if python is not None:
            target = Function(python, calling, interpreter)
        elif program is not None:
            target = Command(program, calling)
        else:
            return callback(target=None, **others)
        # By default this signal would skip the clean-up, and leave a hanging child behind.
        before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
        try:
            with target:
                return callback(target=target, **others)
        finally:
            signal.signal(signal.SIGTERM, before)

    for option in reversed(_OPTIONS):
        run = option(run)
    return run


def _literal(text: str) -> Any:
    try:
        return json.loads({"True": "true", "False": "false", "None": "null"}.get(text, text))
    except (ValueError, RecursionError):
        return text
