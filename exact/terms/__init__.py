"""Immutable expression trees, their domains and their printers."""
