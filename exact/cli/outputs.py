"""Options that name a file to write, and the check that writing it loses nothing."""

import re
from collections.abc import Iterator
from typing import Any

import click

from exact.base.errors import InputError
from exact.base.files import check_writable, refuse_overwriting

OUTPUT = click.types.StringParamType()
"""The type of such an option."""

_RENEWED = {"save_baseline": "baseline"}
"""The input that an output may replace."""


class Writing(click.Command):
    """Before any work, refuses an output that cannot be written or that another argument names."""

    def invoke(self, ctx: click.Context) -> Any:
        for option in self.params:
            name, flag = option.name or "", max(option.opts, key=len)
            if option.type is OUTPUT and (path := ctx.params[name]) is not None:
                if path == "-":
                    raise InputError(f"{flag} needs the name of a file")
                others = (
                    x for key, x in ctx.params.items() if key not in (name, _RENEWED.get(name))
                )
                refuse_overwriting(path, (file for x in others for file in _files(x)), flag)
                check_writable(path)
        return super().invoke(ctx)


def _files(argument: object) -> Iterator[str]:
    """What an argument may name: also a word of a command, or the file or module of a target."""
    for value in argument if isinstance(argument, tuple) else [argument]:
        if isinstance(text := getattr(value, "name", value), str):
            place = text.rpartition(":")[0] or text
            words = re.findall(r"""(?<=")[^"]+(?=")|(?<=')[^']+(?=')|[^\s"']+""", text)
            yield from (text, *words, place, f"{place.replace('.', '/')}.py")
