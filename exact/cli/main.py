"""The `exact` command: finds the subcommand and turns errors into messages and exit statuses."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from importlib import import_module
from typing import IO, Any

import click

from exact.base.errors import FloatModeError, InputError, UndecidedError, suggestion

_COMMANDS = ("audit", "check", "coverage", "draft", "rate", "recheck", "select", "value", "vectors")


class _Commands(click.Group):
    """Imports a subcommand only when it is used, so that each pays for its own libraries."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = import_module(f"exact.cli.{cmd_name}_command").command
        return command

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        if args[0] not in _COMMANDS and (hint := suggestion(args[0], _COMMANDS)):
            ctx.fail(f"there is no command {args[0]}{hint}")
        return super().resolve_command(ctx, args)

    def __call__(self, *args: Any, **options: Any) -> Any:
        for descriptor, access in enumerate((os.O_RDONLY, os.O_RDONLY, os.O_WRONLY)):
            try:
                os.fstat(descriptor)
            except OSError:  # closed: input is then empty, output fails and messages are dropped
                os.set_inheritable(os.open(os.devnull, access), True)
        sys.stdin, sys.stderr = (
            sys.stdin or _text_stream(0, "r"),
            sys.stderr or _text_stream(2, "w"),
        )
        # On Windows, Click puts the names of files in place of a wildcard, and so of n*t.
        options.setdefault("windows_expand_args", sys.argv[1:2] == ["audit"])
        try:
            # An unbuffered stream, as under PYTHONUNBUFFERED, drops the rest of a short write.
            with _text_stream(1, "w") as buffered, redirect_stdout(buffered):
                return super().__call__(*args, **options)
        except OSError:  # not even Click's own message could be written
            _discard(2)
            sys.exit(2)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _ending(ctx):
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _ending(ctx):
            return super().invoke(ctx)


def _text_stream(descriptor: int, mode: str) -> IO[str]:
    """A file or a pipe gets UTF-8. A terminal gets escapes for what its own encoding lacks."""
    encoding = os.device_encoding(descriptor) if os.name != "nt" else None
    return open(descriptor, mode, -1, encoding or "utf-8", "backslashreplace", closefd=False)


def _complain(message: object) -> None:
    try:
        click.echo(f"exact: {message}", err=True)
    except OSError:  # the exit status still tells
        _discard(2)


def _discard(descriptor: int) -> None:
    """Drop what is left to write, so that the last flush succeeds."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)


@contextmanager
def _ending(ctx: click.Context) -> Iterator[None]:
    """Python and Click would end each of these with 1, which here says that something is wrong."""
    try:
        yield
    except (InputError, FloatModeError, UndecidedError) as error:
        _complain(error)
        ctx.exit(3 if isinstance(error, UndecidedError) else 2)
    except KeyboardInterrupt:
        ctx.exit(130)
    except MemoryError:
        _complain("there is not enough memory for this input")
        ctx.exit(2)
    except OSError as error:
        if not (closed := isinstance(error, BrokenPipeError)):
            _complain(error)
        _discard(1)
        ctx.exit(141 if closed else 2)


@click.group(cls=_Commands)
@click.version_option(package_name="exact-bounds")
def main() -> None:
    """Audit derivations, compute reference values and test implementations, all certified.

    Exit status: 0 all is well; 1 a step, bound or implementation is at fault; 2 bad input;
    3 undecided.

    \b
    Example:
      exact value penalty n=100 alpha=0.1 weight=1/2 --digits 30
    """
