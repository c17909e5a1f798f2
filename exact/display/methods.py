"""Which function shows which class of result, for the methods of `exact.base.showing`."""

from collections.abc import Callable
from typing import Any

from exact.audit.coq.outcome import Replay
from exact.audit.results import Audit, TheoremResult
from exact.bounds.quantity import Quantity
from exact.display import jupyter, typeset
from exact.display.pictures import error_plot, miss_plot, rate_plot, score_plot
from exact.numbers.value import Value
from exact.oracle.check.check_report import Report
from exact.oracle.coverage.count_bounds import Coverage
from exact.oracle.coverage.simulation import Simulation
from exact.oracle.coverage.simultaneous import SimultaneousMiss
from exact.selection.countable import CountableSelection
from exact.selection.named import NamedSelection
from exact.selection.rate_example import BestScale, Rate
from exact.selection.selector import Selection

_SELECTIONS = (Selection, NamedSelection, CountableSelection)
_IN_JUPYTER: dict[type, Callable[[Any], str | None]] = {
    Value: typeset.value,
    Quantity: typeset.quantity,
    Rate: typeset.rate,
    BestScale: jupyter.best_scale,
    TheoremResult: jupyter.theorem,
    Report: jupyter.check,
    **dict.fromkeys((Audit, Replay), jupyter.audit),
    **dict.fromkeys(_SELECTIONS, jupyter.selection),
    **dict.fromkeys((Coverage, Simulation, SimultaneousMiss), jupyter.coverage),
}
_PICTURES: dict[type, Callable[..., Any]] = {
    BestScale: rate_plot.plot,
    Report: error_plot.plot,
    Coverage: miss_plot.plot,
    Simulation: miss_plot.plot_simulation,
    SimultaneousMiss: miss_plot.plot_event,
    **dict.fromkeys(_SELECTIONS, score_plot.plot),
}


def in_jupyter(result: object) -> str | None:
    """Return the LaTeX or HTML of a result. This never raises: given None, Jupyter shows `repr`."""
    show = _IN_JUPYTER[_listed_class(result)]
    try:
        return show(result)
    except Exception:
        return None


def picture(result: object) -> Callable[..., Any]:
    """Return the function that draws this result."""
    return _PICTURES[_listed_class(result)]


def _listed_class(result: object) -> type:
    return next(kind for kind in type(result).__mro__ if kind in _IN_JUPYTER)
