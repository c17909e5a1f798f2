"""Risk plus penalty for each candidate, with the winner marked."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from exact.base.errors import LimitError
from exact.base.files import Location
from exact.display.candidates import AnySelection, Candidates, candidates, floats
from exact.display.labels import rounded
from exact.display.pictures import canvas
from exact.display.pictures.canvas import BLUE, MANY, ORANGE, PALE, SAND

_MOST_BARS = 30
_LARGEST = 1e300


def plot(
    choice: AnySelection,
    file: Location | None = None,
    *,
    names: Iterable[Any] | None = None,
    figure: Any = None,
) -> Any:
    """Draw risk plus penalty by candidate, and return the matplotlib figure.

    `file` is a .png, .svg or .pdf to write, and `figure` an empty one to draw on.
    """
    shown = candidates(choice, names)
    count, (best, *tied) = len(shown.scores), shown.minimizers
    few = count <= _MOST_BARS
    figure = canvas.start(file, figure, 1.9 + 0.28 * count if few else 4.6)
    risks, scores = floats(shown.risks), floats(shown.scores)
    if scores.max() > _LARGEST:
        raise LimitError(f"a picture shows scores up to {_LARGEST:g}")
    legend = (_bars if few else _points)(figure.subplots(), shown, risks, scores)
    winner = f"{shown.kind} " * (shown.kind != "candidate") + canvas.name(shown.name(best))
    title = f"Selected: {winner}, with the bound {rounded(choice.bound)} on its true risk"
    title += f"\n{len(tied) + 1:,} are tied exactly" * bool(tied)
    return canvas.finish(figure, file, title, *legend)


def _bars(axes: Any, shown: Candidates, risks: Any, scores: Any) -> list[Any]:
    from matplotlib.patches import Patch

    places = np.arange(len(scores))
    wins = np.isin(places, shown.minimizers)
    axes.barh(places, risks, color=np.where(wins, ORANGE, BLUE))
    axes.barh(places, scores - risks, left=risks, color=np.where(wins, SAND, PALE))
    line = axes.axvline(scores[wins][0], color=ORANGE, linestyle="--", label="least score")
    axes.set_yticks(places, [canvas.name(shown.name(i)) for i in places.tolist()], parse_math=False)
    axes.get_yticklabels()[shown.minimizers[0]].set_fontweight("bold")
    for place in places.tolist():
        axes.annotate(
            rounded(shown.scores[place]) + "  selected" * (place == shown.minimizers[0]),
            (scores[place], place),
            (4, 0),
            textcoords="offset points",
            va="center",
            fontsize=9,
            fontweight="bold" if wins[place] else None,
        )
    axes.set(xlim=(0, 1.33 * scores.max() or 1), ylim=(len(scores) - 0.4, -0.6))
    axes.set(xlabel="score = empirical risk + penalty", ylabel=shown.kind)
    return [Patch(color=BLUE, label="empirical risk"), Patch(color=PALE, label="penalty"), line]


def _points(axes: Any, shown: Candidates, risks: Any, scores: Any) -> list[Any]:
    places, best = np.arange(len(scores)) + shown.first, shown.minimizers[0]
    size = float(np.clip(40 / len(scores) ** 0.4, 0.8, 5))
    dots = {"markersize": size, "markeredgewidth": 0, "rasterized": len(scores) > MANY}
    legend = []
    for heights, colour, label in ((risks, "silver", "empirical risk"), (scores, BLUE, "score")):
        axes.plot(places, heights, "o", color=colour, **dots)
        legend += axes.plot([], [], "o", color=colour, label=label)
    axes.axhline(scores[best], color=ORANGE, linestyle="--", linewidth=1)
    legend += axes.plot(
        [places[best]] * 2,
        [risks[best], scores[best]],
        "*-",
        markevery=[1],
        color=ORANGE,
        markersize=15,
        markeredgecolor="black",
        label="selected, with its penalty",
    )
    axes.xaxis.get_major_locator().set_params(integer=True)
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.set_xlabel("scale" if shown.first else "candidate, counted from 0")
    axes.set_ylabel("score = empirical risk + penalty")
    return legend
