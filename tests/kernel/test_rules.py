"""Each rule accepts its right uses, with the right suppositions, and refuses its near misses."""

import pytest
from kernel.inferences import RIGHT, WRONG, inference, rows
from kernel.notation import read, read_all

from exact.kernel import rules
from exact.kernel.certificate import Proof, RuleError
from exact.terms.term import apply, member


@pytest.fixture(autouse=True)
def premises_are_granted(monkeypatch):
    granted = {"granted": lambda claim, premises, terms: frozenset(terms)}
    monkeypatch.setattr(rules, "RULES", rules.RULES | granted)


@pytest.mark.parametrize(("rule", "claim", "premises", "terms", "supposed"), rows(RIGHT))
def test_a_right_use_is_accepted(rule, claim, premises, terms, supposed):
    proof, marks = inference(rule, claim, premises, terms)
    [fact] = rules.check(proof)
    assert (fact.claim, fact.supposed) == (read(claim), {*marks, *read_all(supposed)})


@pytest.mark.parametrize(("rule", "claim", "premises", "terms", "reason"), rows(WRONG))
def test_a_near_miss_is_refused(rule, claim, premises, terms, reason):
    proof, _ = inference(rule, claim, premises, terms)
    with pytest.raises(RuleError, match=reason):
        rules.check(proof)


def test_each_rule_has_both_kinds_of_row():
    assert rules.RULES.keys() - {"granted"} <= RIGHT.keys() & WRONG.keys()


def test_a_refusal_names_its_rule():
    with pytest.raises(RuleError, match=r"^weaken: needs one premise$"):
        rules.check(Proof("weaken", read("x > 0")))


def test_a_variable_and_a_family_of_one_name_are_instantiated_apart():
    x, y, k = read_all("x; y; k")
    statement = apply("<", x, member("x", k))
    assert rules.instantiated(statement, (x, y)) is apply("<", y, member("x", k))
    assert rules.instantiated(statement, (x, read("R[k]"))) is apply(
        "<", read("R[k]"), member("x", k)
    )


def test_an_instance_at_every_integer_is_not_generalized_to_the_reals():
    whole = Proof("granted", read("floor(n) = n"))
    with pytest.raises(RuleError, match="variables of the types that are bound"):
        rules.check(
            Proof("generalize", read("forall real x: floor(x) = x"), (whole,), read_all("n"))
        )
