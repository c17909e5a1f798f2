"""`exact rate`."""

import pytest
from commands import run


@pytest.mark.parametrize(("eta", "subject"), [("0", "which"), ("0.1", "whose excess over eta")])
def test_only_the_excess_over_eta_falls(eta, subject):
    done = run("rate", "n=1e6", "alpha=0.05", "A=1", "a=2", "c=1", f"eta={eta}")
    assert f", {subject} falls as n^-(2/5)" in done.stdout
