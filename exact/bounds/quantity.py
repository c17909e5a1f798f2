"""`Quantity`: a formula with its domain, which gives a `Value` for exact inputs."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

from exact.base.showing import ShownAsLatex
from exact.bounds.definition import Definition
from exact.bounds.scalar import ScalarQuantity
from exact.terms.term import Term

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Quantity(ScalarQuantity, ShownAsLatex):
    """A formula that can be evaluated, cited in a derivation and shown as SymPy.

    `safe_side` is the direction in which rounding keeps a guarantee true, where there is one.
    """

    def __init__(
        self,
        definition: Definition,
        rules: tuple[Term, ...],
        safe_side: Literal["up", "down"] | None = None,
    ) -> None:
        super().__init__(definition, rules)
        self.safe_side = safe_side

    def float64(self, /, *args: Any, **given: Any) -> NDArray[np.float64]:
        """The quantity over arrays, which broadcast. Each element is correctly rounded.

        `round=` is "nearest" (the default), "up" or "down", unless a parameter has that name.
        """
        from exact.bounds.arrays import evaluate

        return evaluate(self, args, given)

    def to_sympy(self) -> Any:
        """The formula as an unevaluated SymPy expression of its parameters."""
        from exact.syntax.sympy_bridge import to_sympy

        return to_sympy(self.definition.body)

    def to_latex(self) -> str:
        """The formula as LaTeX for math mode."""
        from exact.terms.latex import to_latex

        return to_latex(self.definition.body)

    def __reduce__(self) -> str | tuple[type[Quantity], tuple[Any, ...]]:
        # A built-in quantity is pickled by its name, as a function is.
        arguments = self.definition, self.rules, self.safe_side
        return getattr(self, "__qualname__", None) or (Quantity, arguments)

    def __repr__(self) -> str:
        return f"<Quantity {self.name}({', '.join(self.parameters)}) = {self.definition.body}>"
