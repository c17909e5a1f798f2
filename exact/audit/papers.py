"""The draft of a paper, with each block checked by the parser that the audit uses."""

from functools import partial
from pathlib import Path

from exact.audit.language import parse
from exact.base.files import Location
from exact.latex.papers.drafting import PaperDraft, drafted


def draft(file: Location, *, only: str | None = None, folder: Location | None = None) -> PaperDraft:
    """Read a paper in LaTeX, Markdown or text. The result's `text` is a derivation to audit.

    The draft is a guess: read its hypotheses before you rely on a verdict. `only` is the label or
    title of one theorem. Included files must lie below `folder`, by default the paper's own.
    """
    path = Path(file)
    return drafted(path, partial(parse, name="draft"), only, Path(folder or path.parent))
