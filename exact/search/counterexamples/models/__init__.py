"""Finds points with finitely many indices and outcomes. Untrusted."""
