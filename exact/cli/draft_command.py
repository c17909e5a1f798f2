"""`exact draft`: a paper as a derivation file, to be read, corrected and audited."""

import json
from pathlib import Path

import click

from exact.audit.papers import draft
from exact.cli.collector import seldom_collecting


@click.command("draft")
@click.argument("file", type=Path)
@click.option("--only", metavar="LABEL", help="One theorem or equation, with what it cites.")
@click.option(
    "--folder", type=Path, metavar="DIR", help="Included files may lie anywhere below this."
)
@click.option("--json", "as_json", is_flag=True, help="Write a row for each formula instead.")
def command(file: Path, only: str | None, folder: Path | None, as_json: bool) -> None:
    """Draft a .proof file from a paper in LaTeX, or in Markdown or text with dollar signs.

    The draft is a guess. Read it, and correct its hypotheses, before you audit it.

    \b
    Example:
      exact draft paper.tex > review.proof
      exact audit review.proof --html review.html
    """
    with seldom_collecting():
        result = draft(file, only=only, folder=folder)
    if as_json:
        click.echo(json.dumps({"formulas": [x.to_json() for x in result.formulas]}, indent=2))
    else:
        click.echo(result.text, nl=False)
    for place, text in result.left_out:
        click.echo(f"exact: {place}: {text}", err=True)
    click.echo(result.summary(), err=True)
