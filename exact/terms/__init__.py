"""Simply typed terms over one signature, with their domains and their printers."""

from exact.terms import printer, quantities, signature
from exact.terms.term import Term

__all__ = ["quantities", "signature"]  # Importing them fills the signature.

Term.printer = printer.show
