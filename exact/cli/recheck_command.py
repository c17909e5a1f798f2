"""`exact recheck`: saved certificates and witnesses, checked by the kernel alone."""

import sys

import click

from exact.audit.grading import worst
from exact.audit.recheck import recheck_within
from exact.cli.terminal import paint


@click.command("recheck")
@click.argument("file")
@click.option(
    "--timeout", type=float, metavar="SECONDS", help="For the whole file: 30, and 10 for each MB."
)
def command(file: str, timeout: float | None) -> None:
    """Show the statements in a saved audit and check their evidence, with no search.

    The exit status is that of the audit, or 1 if any evidence is rejected.

    \b
    Example:
      exact audit paper.proof --save paper.json
      exact recheck paper.json
    """
    results = recheck_within(file, timeout)
    for result in results:
        verdict = paint(result.verdict or "rejected", result.status)
        click.echo("\n  ".join([f"{result.heading}: {verdict}", *result.lines]))
        click.echo()
    rejected = sum(result.rejected for result in results)
    click.echo(f"Steps whose evidence the kernel rejects: {rejected or 'none'}.")
    sys.exit(worst(result.status for result in results))
