"""The `exact` command: finds the subcommand and turns errors into messages and exit statuses."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from importlib import import_module
from typing import Any

import click

from exact.base.errors import InputError, UndecidedError, suggestion

_COMMANDS = ("audit", "check", "coverage", "rate", "recheck", "select", "value", "vectors")


class _Commands(click.Group):
    """Imports a subcommand only when it is used, so that each pays for its own libraries."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = import_module(f"exact.cli.{cmd_name}").command
        return command

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        if args[0] not in _COMMANDS and (hint := suggestion(args[0], _COMMANDS)):
            ctx.fail(f"there is no command {args[0]}{hint}")
        return super().resolve_command(ctx, args)

    def __call__(self, *args: Any, **options: Any) -> Any:
        # An unbuffered stream, as under PYTHONUNBUFFERED, drops the rest of a short write unseen.
        encoding, errors = sys.stdout.encoding, sys.stdout.errors
        with (
            open(1, "w", encoding=encoding, errors=errors, closefd=False) as buffered,
            redirect_stdout(buffered),
        ):
            return super().__call__(*args, **options)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _ending(ctx):
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _ending(ctx):
            return super().invoke(ctx)


@contextmanager
def _ending(ctx: click.Context) -> Iterator[None]:
    """Python and Click would end each of these with 1, which here says that something is wrong."""
    try:
        yield
    except (InputError, UndecidedError) as error:
        click.echo(f"exact: {error}", err=True)
        ctx.exit(2 if isinstance(error, InputError) else 3)
    except KeyboardInterrupt:
        ctx.exit(130)
    except MemoryError:
        click.echo("exact: there is not enough memory for this input", err=True)
        ctx.exit(2)
    except OSError as error:
        if not (closed := isinstance(error, BrokenPipeError)):
            click.echo(f"exact: {error}", err=True)
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # so that the last flush succeeds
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
