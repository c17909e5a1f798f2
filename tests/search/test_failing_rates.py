"""Rates with parameters or unknown sequences, for which a point and a proof work together."""

import pytest

import exact


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("let a : real  assume a >= 0  show log(n) = O(n^a) as int n -> infinity", "refuted"),
        (
            "let f, g : int -> real  assume f[n] = O(1/n) as int n -> infinity,"
            " g[n] = O(1/n) as int n -> infinity  show f[n] - g[n] = o(1/n) as int n -> infinity",
            "refuted",
        ),
        (
            "let f : int -> real  assume f[n] = Theta(log(n)) as int n -> infinity  show 0 < 1",
            "proved",
        ),
    ],
    ids=range(3),
)
def test_a_point_is_found_and_its_rates_are_proved(text, verdict):
    [result] = exact.audit_text(f"theorem t {text}", timeout=120)
    assert (result.verdict, bool(result)) == (verdict, verdict == "proved")
