"""An implementation's relative error against each of its inputs, with the unsafe side marked."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from exact.base.files import Location
from exact.display.pictures import canvas
from exact.display.pictures.canvas import BLUE, GREY, MANY, ORANGE, RED, UNSAFE
from exact.oracle.cases.findings import Finding
from exact.oracle.check.check_report import Report

_MOST_PANELS = 9
_LEAST, _MOST = 1e-17, 1e3
"""The relative errors that the axis tells apart."""
_FARTHEST = 1e200  # with its margins, an axis must stay within the floats
_KINDS = (
    ("within tolerance", "pass", "o", GREY),
    ("rounding noise", "noise", "+", GREY),
    ("conservative", "conservative", "s", BLUE),
    ("unsafe", "unsafe", "D", RED),
    ("no usable answer", "error", "x", ORANGE),
)


def plot(report: Report, file: Location | None = None, *, figure: Any = None) -> Any:
    """Draw the error of each case that counts against each input, and return the figure.

    `file` is a .png, .svg or .pdf to write, and `figure` an empty matplotlib one to draw on.
    """
    findings = [f for f in report.findings if f.ordinary and f.kind != "skipped"]
    findings += [f for f in report.faults if f.tier == "extremes"]
    inputs = _inputs(findings or report.findings)[:_MOST_PANELS]
    columns = 2 if len(inputs) == 4 else min(len(inputs), 3)
    rows = math.ceil(len(inputs) / columns)
    figure = canvas.start(file, figure, 1.6 + 2.8 * rows)
    panels = figure.subplots(rows, columns, sharey=True, squeeze=False).ravel()
    for axes in panels[len(inputs) :]:
        axes.remove()
    for axes, name in zip(panels, inputs, strict=False):
        legend = _panel(axes, report, findings, name)
    for axes in panels[::columns]:
        axes.set_ylabel(
            "excess score, relative" if report.quantity == "select" else "relative error"
        )
    title = f"{report.verdict}: {canvas.name(report.target, 60)} as {canvas.name(report.quantity)}"
    title += f"\n{canvas.name(report.diagnosis, 150)}" if report.diagnosis else ""
    return canvas.finish(figure, file, title, *legend)


def _position(finding: Finding, name: str) -> float:
    given = finding.inputs[name]
    return len(given) if isinstance(given, list) else float(min(max(given, -_FARTHEST), _FARTHEST))


def _inputs(findings: Sequence[Finding]) -> list[str]:
    """Those that vary. A selector's lists are all as long as its risks."""
    first = findings[0].inputs
    names = [name for name, x in first.items() if name == "risks" or not isinstance(x, list)]
    return [name for name in names if len({_position(f, name) for f in findings}) > 1] or names[:1]


def _height(error: float) -> float:
    """Signed decades above the least error, so that both sides are logarithmic."""
    return math.copysign(math.log10(min(max(abs(error), _LEAST), _MOST) / _LEAST), error)


def _panel(axes: Any, report: Report, findings: Sequence[Finding], name: str) -> list[Any]:
    top, legend = _height(_MOST) + 2, []
    _scale(axes, np.array([_position(f, name) for f in findings]))
    failures = any(f.error is None for f in findings)
    for label, kind, marker, colour in _KINDS:
        if alike := [f for f in findings if f.kind == kind]:
            axes.plot(
                [_position(f, name) for f in alike],
                [top + 2 if f.error is None else _height(f.error) for f in alike],
                marker,
                color=colour,
                markersize=4 if marker in "x+" else 2.5,
                alpha=0.6,
                rasterized=len(alike) > MANY,
            )
            legend += axes.plot([], [], marker, color=colour, label=f"{label} ({len(alike):,})")
    edge = _height(report.settings.tolerance.rtol)
    selector = report.quantity == "select"
    signs = {"up": [-1], "down": [1], None: [1] if selector else [1, -1]}[report.safe_side]
    for sign in signs:
        shade = axes.axhspan(sign * edge, sign * top, label="unsafe side", **UNSAFE)
    for sign in (1, -1):
        line = axes.axhline(sign * edge, color=GREY, linestyle=":", label="relative tolerance")
    ticks = {0.0: "0"} | ({top + 2: "failed"} if failures else {})
    for power in (-12, -6, 0):
        size = f"10^{{{power}}}" if power else "1"
        ticks |= {_height(10.0**power): f"$+{size}$", -_height(10.0**power): f"$-{size}$"}
    axes.set_yticks(list(ticks), list(ticks.values()))
    axes.set_ylim(-1 if selector else -top, top + 4 * failures)
    axes.set_xlabel("candidates" if name == "risks" else canvas.name(name), parse_math=False)
    return [*legend, shade, line] if edge else [*legend, shade]


def _scale(axes: Any, positions: Any) -> None:
    """Logarithmic if most of the inputs would otherwise be bunched at 0."""
    sizes = np.abs(positions[positions != 0])
    if not len(sizes) or np.quantile(sizes, 0.25) > sizes.max() / 50:
        axes.locator_params("x", nbins=4)
        return
    if positions.min() > 1 / _FARTHEST:
        axes.set_xscale("log")
    else:
        least = 10.0 ** math.floor(math.log10(max(sizes.min(), sizes.max() * 1e-30, 1 / _FARTHEST)))
        linear = max(math.log10(sizes.max() / least) / 5, 1)
        axes.set_xscale("symlog", linthresh=least, linscale=linear)
    axes.xaxis.get_major_locator().set_params(numticks=4)
    axes.minorticks_off()
