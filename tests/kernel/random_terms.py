"""Small random terms in x, y and n, whose values stay within reach of mpmath."""

from hypothesis import strategies as st
from kernel.notation import read_all

from exact.terms.term import apply


def applied(ops, *operands):
    return st.builds(apply, st.sampled_from(ops), *operands)


def grown(terms):
    return (
        applied(["+", "-", "*", "/", "min", "max"], terms, terms)
        | applied(["neg", "abs", "sqrt", "log", "log2", "floor", "ceil"], terms)
        | applied(["^"], terms, st.sampled_from(read_all("2; 3; -1; 0; 0.5")))
    )


LEAVES = st.sampled_from(read_all("x; y; n; 1; 0; 2; -1; 0.5"))
SIMPLE = LEAVES | applied(["exp"], LEAVES) | applied(["^"], LEAVES, LEAVES)
TERMS = st.recursive(SIMPLE, grown, max_leaves=3)
