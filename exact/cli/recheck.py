"""`exact recheck`: saved certificates and witnesses, checked by the kernel alone."""

import sys

import click

from exact.audit.recheck import recheck
from exact.audit.verdicts import worst
from exact.cli.terminal import paint


@click.command("recheck")
@click.argument("file")
def command(file: str) -> None:
    """Show the statements in a saved audit and check their evidence, with no search.

    The exit status is that of the audit, or 1 if any evidence is rejected.

    \b
    Example:
      exact audit paper.proof --save paper.json
      exact recheck paper.json
    """
    results = recheck(file)
    for result in results:
        kind = "counterexample" if result.theorem.counterexample else "theorem"
        verdict = paint(result.verdict or "rejected", result.status)
        click.echo("\n  ".join([f"{kind} {result.theorem.name}: {verdict}", *result.lines()]))
        click.echo()
    rejected = sum(bool(objection) for result in results for objection in result.objections)
    click.echo(f"Steps whose evidence the kernel rejects: {rejected or 'none'}.")
    sys.exit(worst(result.status for result in results))
