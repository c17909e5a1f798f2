"""The options that name an implementation under test, for the commands that run one."""

import json
import re
from collections.abc import Callable, Mapping
from functools import wraps
from itertools import islice
from typing import Any

import click

from exact.base.errors import InputError
from exact.cli.outputs import Writing
from exact.cli.settings import read_settings
from exact.oracle.targets import Calling, Command, Function, Target

_OPTIONS = [
    click.option("--python", metavar="MODULE-or-FILE.py:NAME", help="A Python function."),
    click.option(
        "--call",
        metavar="EXPRESSION",
        help="With --python MODULE-or-FILE.py: Python in its names and our parameters.",
    ),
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
convention_option = click.option(
    "--convention",
    multiple=True,
    metavar="NAME=FORMULA",
    help="What it means by a parameter, such as alpha=alpha/2.",
)
_CALLING = ("names", "fix", "pick", "arrays", "vectorised", "timeout")


class Testing(Writing):
    """Takes a formula that starts with a minus sign, and refuses an option that is given twice."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        options = {x: p for p in self.params if isinstance(p, click.Option) for x in p.opts}
        words, seen = iter(args), set()
        kept = []
        for word in words:
            option = options.get(word.partition("=")[0] if word[:2] == "--" else word[:2])
            # Click leaves a word alone if it starts with a space.
            kept.append(f" {word}" if not option and re.match(r"-[^-]", word) else word)
            if option and not option.is_flag:
                if option in seen and not option.multiple:
                    raise InputError(f"{option.opts[0]} is given twice, and takes one value")
                seen.add(option)
                kept += islice(words, word in option.opts)
        return super().parse_args(ctx, kept)


def calling_of(options: Mapping[str, Any]) -> Calling:
    names, fix, pick, *rest = (options[name] for name in _CALLING)
    fixed = {name: _literal(text) for name, text in read_settings(fix).items()}
    element = int(pick) if pick and pick.removeprefix("-").isdecimal() else pick
    return Calling(read_settings(names), fixed, element, *rest)


def target_options(callback: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options to a command, whose callback gets `target`: open, or None if not named."""

    @wraps(callback)
    def run(
        *,
        python: str | None,
        call: str | None,
        interpreter: str | None,
        program: str | None,
        **given: Any,
    ) -> Any:
        calling = calling_of(given)
        others = {name: x for name, x in given.items() if name not in _CALLING}
        if python is not None and program is not None:
            raise InputError("give only one of --python and --command")
        if (interpreter or call) and python is None:
            raise InputError(f"{'--call' if call else '--interpreter'} goes with --python")
        target: Target
        if python is not None:
            target = Function(python, calling, interpreter, call)
        elif program is not None:
            target = Command(program, calling)
        else:
            return callback(target=None, **others)
        with target:
            return callback(target=target, **others)

    for option in reversed(_OPTIONS):
        run = option(run)
    return run


def _literal(text: str) -> Any:
    try:
        return json.loads({"True": "true", "False": "false", "None": "null"}.get(text, text))
    except (ValueError, RecursionError):
        return text
