"""Untrusted: builds the inferences that the kernel checks.

Every statement is brought to the sign of a polynomial in atoms such as `log(x)`. A method turns one
such goal into simpler ones, and sample points discard the goals that are false.
"""
