"""Simply typed terms over one signature, with their domains and their printers."""

from exact.terms import quantities, signature
from exact.terms.term import Term

__all__ = ["quantities", "signature"]  # Importing them fills the signature.


def _show(term: Term) -> str:
    """Load the printer on first use, since checking a proof prints nothing."""
    from exact.terms.printer import show

    return show(term)


Term.printer = _show
