"""LaTeX to the plain language. Nothing here is trusted: the user is shown the plain reading.

`inline` serves formulas in a derivation, and `papers` whole documents. Both use `reader`. The
printer is `exact.terms.latex`.
"""
