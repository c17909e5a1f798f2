"""How close to zero a term of rationals and roots can be without being zero. Trusted.

Such a number is U/L for algebraic integers U and L in a field whose degree D is at most the product
of the orders of the roots. Let 2^u and 2^l, with u, l >= 0, bound all conjugates of U and of L. If
U is not zero, the product of its conjugates is a whole number that is not zero, so that
|U| >= 2^(-u*(D-1)) and |U/L| >= 2^(-u*(D-1) - l).
"""

from flint import fmpq

from exact.terms.term import Term, subterms


def zero_gap(term: Term) -> int | None:
    """A number g such that the settled term is 0 or at least 2^-g in magnitude, if one is known."""
    bounds: dict[Term, tuple[int, int]] = {}
    degree = 1
    for node in subterms(term):
        match node.op, [bounds[arg] for arg in node.args]:
            case "num", []:
                bounds[node] = node.value.p.bit_length(), (node.value.q - 1).bit_length()
            case "neg", [same]:
                bounds[node] = same
            case "+" | "-", [(above, below), (top, bottom)]:
                bounds[node] = max(above + bottom, top + below) + 1, below + bottom
            case "*", [(above, below), (top, bottom)]:
                bounds[node] = above + top, below + bottom
            case "/", [(above, below), (top, bottom)]:
                bounds[node] = above + bottom, below + top
            case "sqrt" | "^", [(above, below), *_] if (
                node.op == "sqrt" or node.args[1].op == "num"
            ):
                exponent = fmpq(1, 2) if node.op == "sqrt" else node.args[1].value
                power, order = int(exponent.p), int(exponent.q)
                # The k-th root of U/L is V/L, where V^k = U*L^(k-1) makes V an algebraic integer.
                above = -(-(above + below * (order - 1)) // order)
                above, below = (above, below) if power >= 0 else (below, above)
                bounds[node] = above * abs(power), below * abs(power)
                degree *= order
            case _:
                return None
    above, below = bounds[term]
    return above * (degree - 1) + below
