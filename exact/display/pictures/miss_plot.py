"""The probability that a bound misses, against the true risk.

Each function returns the matplotlib figure. `file` is a .png, .svg or .pdf to write, and `figure`
an empty one to draw on.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from exact.base import limits
from exact.base.errors import LimitError
from exact.base.files import Location
from exact.display.pictures import canvas
from exact.display.pictures.canvas import BLUE, GREY, ORANGE, UNSAFE
from exact.oracle.coverage.count_bounds import Coverage
from exact.oracle.coverage.miss_probability import DEEPEST, Approach, Floats, Intervals, enclose
from exact.oracle.coverage.simulation import Simulation
from exact.oracle.coverage.simultaneous import SimultaneousMiss
from exact.oracle.coverage.supremum import jumps

_GRID, _MOST_JUMPS = 600, 1_500
_STAR = {"color": ORANGE, "markersize": 14, "markeredgecolor": "black", "clip_on": False}


def plot(result: Coverage, file: Location | None = None, *, figure: Any = None) -> Any:
    """Draw the miss probability at every true risk, and return the matplotlib figure."""
    figure = canvas.start(file, figure)
    axes, worst = figure.subplots(), (result.at_risk, result.worst_miss)
    legend = _curve(axes, result.miss, result.jumps, result.at_risk)
    legend += axes.plot(*worst, "*", label="worst case", **_STAR)
    return _finish(figure, file, axes, result, legend)


def plot_event(
    result: SimultaneousMiss, file: Location | None = None, *, figure: Any = None
) -> Any:
    """Draw the chance that any candidate strays, if all share a true risk; return the figure."""
    if result.n * len(result.sizes) > limits.COVERAGE_TRIALS:
        raise LimitError(f"for a picture, n times the groups may be {limits.COVERAGE_TRIALS:,}")
    figure = canvas.start(file, figure)
    axes, shares = figure.subplots(), np.arange(result.n + 1) / result.n
    down, up = (0 if result.side != side else 2 for side in ("upper", "lower"))
    # Two intervals that share an end must not part by rounding, which would draw a false peak.
    widths = [float(penalty) + 2.0**-50 for penalty in result.penalties]
    groups = [Intervals(shares - t - down, shares + t + up) for t in widths]

    def miss(risks: Floats, approach: Approach) -> Any:
        each = np.array([enclose(group, risks, [approach], DEEPEST)[1, 0] for group in groups])
        sizes = np.array([float(min(size, 10**300)) for size in result.sizes])
        with np.errstate(divide="ignore"):
            return -np.expm1(sizes @ np.log1p(-each))

    [risk, *others] = set(map(float, result.true_risks))
    legend = _curve(axes, miss, np.unique(np.concatenate([*map(jumps, groups)])), risk)
    if not others:
        legend += axes.plot(risk, float(result.probability), "*", label="reported case", **_STAR)
    return _finish(figure, file, axes, result, legend)


def _curve(axes: Any, miss: Callable[..., Any], cuts: Floats, marked: float) -> list[Any]:
    some = cuts[:: len(cuts) // _MOST_JUMPS + 1]
    risks = np.unique([*np.linspace(0, 1, _GRID + 1), *some, marked])
    # Each risk has its limit from below and then that from above, so that a jump is upright.
    misses = np.stack([miss(risks, "below"), miss(risks, "above")], axis=1).ravel()
    label = "miss probability" + f", at {len(some):,} of its jumps" * (len(some) < len(cuts))
    return list(axes.plot(risks.repeat(2)[1:-1], misses[1:-1], color=BLUE, lw=0.9, label=label))


def plot_simulation(result: Simulation, file: Location | None = None, *, figure: Any = None) -> Any:
    """Draw the share of misses under each distribution, and return the matplotlib figure."""
    figure = canvas.start(file, figure)
    axes, tallies = figure.subplots(), result.tallies
    risks, most = [t.true_risk for t in tallies], [t.at_most for t in tallies]
    shares = [t.misses / result.trials for t in tallies]
    legend = axes.plot(risks, shares, "o", color=BLUE, clip_on=False, label="share that missed")
    least = [t.at_least for t in tallies]
    legend.append(axes.vlines(risks, least, most, color=BLUE, alpha=0.5, label="confidence limits"))
    return _finish(figure, file, axes, result, legend)


def _finish(
    figure: Any,
    file: Location | None,
    axes: Any,
    result: Coverage | Simulation | SimultaneousMiss,
    legend: list[Any],
) -> Any:
    alpha = float(result.alpha)
    top = max(1.08 * axes.dataLim.y1, 1.25 * alpha, 1e-250)
    legend.append(axes.axhline(alpha, color=GREY, linestyle="--", label="alpha"))
    legend.append(axes.axhspan(alpha, top, label="unsafe", **UNSAFE))
    axes.set(xlim=(-0.01, 1.01), ylim=(0, top), xlabel="true risk", ylabel="miss probability")
    outline = result.outline()
    title = "\n".join(canvas.name(str(x), 160) for x in (outline.heading, *outline.entries[:1]))
    return canvas.finish(figure, file, title, *legend)
