"""`exact audit`: a verdict for each step of a derivation."""

import json
import sys

import click

from exact.audit.scheduling.workers import TIMEOUT, start_search
from exact.base.errors import InputError
from exact.cli.collector import seldom_collecting
from exact.cli.outputs import OUTPUT, Writing


@click.command("audit", cls=Writing)
@click.argument("files", nargs=-1, metavar="[FILE]...")
@click.option("--json", "as_json", is_flag=True, help="Write the results as JSON.")
@click.option(
    "--timeout", default=TIMEOUT, metavar="SECONDS", show_default=True, help="For each step."
)
@click.option("--save", type=OUTPUT, metavar="FILE", help="Keep the evidence for `exact recheck`.")
@click.option("--html", type=OUTPUT, metavar="FILE", help="Write the report as one page too.")
@click.option("--html-source", is_flag=True, help="Put comments and folder names in that page.")
@click.option("--verbose", is_flag=True, help="Show every step of the bundled library.")
@click.option("--coq", is_flag=True, help="Have Coq check each certificate again.")
@click.option("--coq-dir", metavar="DIR", help="Do that, and keep the .v files here.")
def command(
    files: tuple[str, ...],
    as_json: bool,
    timeout: float,
    save: str | None,
    html: str | None,
    html_source: bool,
    verbose: bool,
    coq: bool,
    coq_dir: str | None,
) -> None:
    """Prove or refute each step of .proof files, or of the bundled library.

    A file may cite the theorems of the files before it, and the bundled ones.

    \b
    Examples:
      exact audit
      exact audit lemmas.proof paper.proof --save paper.json
      exact audit paper.proof --coq --html report.html
    """
    start_search()  # it loads while this process imports the rest
    from exact.audit.api import audit_files
    from exact.cli.terminal import paint, progress_line
    from exact.display.audit_report import report
    from exact.display.overview import overview

    if coq := coq or coq_dir is not None:
        from exact.audit import coq as checker

        checker.require_coq(coq_dir)
    with progress_line() as progress, seldom_collecting():
        try:
            audit = audit_files(*files, timeout=timeout, progress=progress)
        except InputError as error:
            if not any(name.endswith((".tex", ".md")) for name in files):
                raise
            advice = "For a paper, audit the .proof file that `exact draft` writes."
            raise InputError(f"{error}\n{advice}") from None
    replayed = None
    try:
        if save is not None:
            audit.save(save)
        if coq:
            seconds = max(timeout, checker.TIMEOUT)
            with progress_line() as progress:
                replayed = checker.replay(audit, coq_dir, timeout=seconds, progress=progress)
        if html is not None:
            (audit if replayed is None else replayed).to_html(html, source=html_source)
    finally:
        # What the audit found is shown even if it could not be saved or replayed.
        result = audit if replayed is None else replayed
        if as_json:
            click.echo(json.dumps(result.to_json(), indent=2))
        elif replayed is None:
            click.echo((report if files or verbose else overview)(audit, paint))
        else:
            from exact.display.coq_report import coq_summary, with_coq

            short = [overview(audit, paint), *coq_summary(replayed, paint)]
            click.echo(with_coq(replayed, paint) if files or verbose else "\n".join(short))
    sys.exit(result.status)
