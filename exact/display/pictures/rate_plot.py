"""The oracle bound of the rate example against n: at the stated scale, and at the best one."""

from typing import Any

from exact.base.files import Location
from exact.display.labels import rounded
from exact.display.pictures import canvas
from exact.display.pictures.canvas import BLUE, GREY, ORANGE
from exact.numbers.value import Value, as_value
from exact.selection.rate_example import BestScale, best_scale

_POINTS = 13


def plot(best: BestScale, file: Location | None = None, *, figure: Any = None) -> Any:
    """Draw both bounds up to this n, each with its rate, and return the matplotlib figure.

    `file` is a .png, .svg or .pdf to write, and `figure` an empty one to draw on.
    """
    figure = canvas.start(file, figure, 5)
    axes, rate = figure.subplots(), best.rate()
    # Logarithms on plain axes, since n may be far beyond a float.
    last = _log10(as_value(best.inputs["n"]))
    step = int(last) // _POINTS + 1
    powers = [power for power in range(0, int(last) + 1, step) if power < last - step / 4]
    found = [best_scale(**best.inputs | {"n": 10**power}) for power in powers] + [best]
    across, eta = [*powers, last], best.inputs["eta"]
    stated = [each.bound_at(each.stated_scale(rate)) - eta for each in found]
    least = [each.bound - eta for each in found]
    legend = []
    for bounds, exponent, colour, marker, what, word in (
        (stated, rate.stated_exponent, ORANGE, "s", "bound at the stated scale", "stated"),
        (least, rate.exponent, BLUE, "o", "least bound over all scales, certified", "faster"),
    ):
        heights = [*map(_log10, bounds)]
        legend += axes.plot(across, heights, marker, color=colour, label=what, zorder=3)
        slope = [heights[-1] + float(exponent) * (last - x) for x in across]
        written = str(exponent) if len(str(exponent)) < 8 else f"{float(exponent):.4g}"
        label = f"{word} rate, slope of $n^{{-{written}}}$"
        legend += axes.plot(across, slope, "--", color=colour, linewidth=1.2, label=label)
    for axis in (axes.xaxis, axes.yaxis):
        axis.get_major_locator().set_params(integer=True, min_n_ticks=1)
        axis.set_major_formatter("$10^{{{x:g}}}$")
    axes.grid(color=GREY, alpha=0.15)
    axes.set(xlabel="sample size $n$", ylabel="oracle bound" + ", less eta" * bool(eta))
    given = ", ".join(
        f"{name} = {rounded(as_value(best.inputs[name]), 'nearest')}"
        for name in ("A", "a", "c", "b", "alpha")
    )
    return canvas.finish(figure, file, f"The stated and the faster rate\n{given}", *legend)


def _log10(value: Value) -> float:
    return float(value._digits(17, "nearest").log10())
