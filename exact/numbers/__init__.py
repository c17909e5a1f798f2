"""Certified evaluation: rationals, Arb balls, exact signs, correct rounding and arrays."""
