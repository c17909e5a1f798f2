"""Base classes that give a result its `plot`, `to_html` and Jupyter methods.

This is the one place where a lower layer reaches `exact.display`, and it does so only when one of
the methods is called. `exact/display/methods.py` says which function shows which class.
"""

from typing import Any

from exact.base.files import Location


class ShownAsLatex:
    __slots__ = ()

    def _repr_latex_(self) -> str | None:
        from exact.display import methods

        return methods.in_jupyter(self)


class ShownAsReport:
    __slots__ = ()

    def __str__(self: Any) -> str:
        from exact.display import audit_report

        return audit_report.report(self)


class ShownAsCoqReport:
    __slots__ = ()

    def __str__(self: Any) -> str:
        from exact.display import coq_report

        return coq_report.with_coq(self)


class ShownAsHtml:
    __slots__ = ()

    def _repr_html_(self) -> str | None:
        from exact.display import methods

        return methods.in_jupyter(self)


class ShownAsPicture(ShownAsHtml):
    __slots__ = ()

    def plot(self, file: Location | None = None, *, figure: Any = None, **options: Any) -> Any:
        """Draw this result, and return the matplotlib figure.

        `file` is a .png, .svg or .pdf to write, and `figure` an empty one to draw on. A selection
        also takes the `names` of its candidates.
        """
        from exact.display import methods

        return methods.picture(self)(self, file, figure=figure, **options)


class ShownAsPage(ShownAsHtml):
    __slots__ = ()

    def to_html(self: Any, file: Location | None = None, **options: Any) -> str:
        """Return the report as one self-contained page, and write it to `file` if that is given."""
        from exact.display import page

        return page.to_html(self, file, **options)
