"""Immutable expression trees, their domains, the parser, the printer and the SymPy bridge."""
