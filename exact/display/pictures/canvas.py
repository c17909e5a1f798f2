"""What the pictures share: a figure outside pyplot, colours, titles and saving."""

import textwrap
from functools import cache
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path
from typing import Any

from exact.base.errors import InputError
from exact.base.files import Location, write_bytes
from exact.base.text import brief
from exact.display.labels import visible

# These stay apart under the common kinds of colour blindness.
BLUE, PALE, ORANGE, SAND, RED, GREY = (
    "#0b6aa8", "#a9cfe8", "#d9730d", "#f7d3a1", "#b2182b", "#555555"
)  # fmt: skip
UNSAFE = {"color": RED, "alpha": 0.09, "linewidth": 0, "zorder": 0}
MANY = 2_000
"""More points than this are pixels even in a vector format."""

_FORMATS = (".png", ".svg", ".pdf")


def require(file: Location | None) -> None:
    """Refuse, before any work, a picture that cannot be drawn or has no format."""
    if find_spec("matplotlib") is None:
        raise InputError("a picture needs matplotlib: pip install matplotlib")
    if file is not None and Path(file).suffix.lower() not in _FORMATS:
        raise InputError(f"{file}: the name of a picture ends in {' or '.join(_FORMATS)}")


@cache
def _picture() -> type:
    from matplotlib.figure import Figure

    class Picture(Figure):
        def _repr_png_(self) -> bytes:
            """Jupyter shows a plain `Figure` only once pyplot has been set up."""
            return _rendered(self, "png", 100)

    return Picture


def start(file: Location | None, figure: Any, height: float = 4.6) -> Any:
    require(file)
    return _picture()(figsize=(8, height), layout="constrained") if figure is None else figure


def name(given: object, width: int = 32) -> str:
    """A user's text. It must be drawn with `parse_math=False`."""
    return visible(brief(given, width))


def finish(figure: Any, file: Location | None, title: str, *legend: Any) -> Any:
    """Add the title and a legend of these artists, and save."""
    lines = (textwrap.fill(visible(line), 100) for line in title.split("\n"))
    figure.suptitle("\n".join(lines), fontsize=10.5, parse_math=False)
    columns = 2 if len(legend) == 4 else 3
    figure.legend(handles=legend, loc="outside lower center", ncols=columns, frameon=False)
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
    if file is not None:
        write_bytes(file, _rendered(figure, Path(file).suffix[1:].lower(), 150))
    return figure


def _rendered(figure: Any, format: str, dpi: int) -> bytes:
    buffer = BytesIO()
    figure.figure.savefig(buffer, format=format, dpi=dpi)  # the root, if this is a subfigure
    return buffer.getvalue()
