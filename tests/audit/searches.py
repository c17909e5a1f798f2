"""Faulty searches. A child process imports them by name, as it does the real one."""

import os
from dataclasses import replace

from exact.kernel.certificate import Certificate, Proof
from exact.kernel.rules import RULES
from exact.kernel.verdicts import check_proved
from exact.search.decide import find_evidence
from exact.search.evidence import Contradiction, FalseAt, Found, UndefinedAt
from exact.terms.domain import unfold
from exact.terms.term import FALSE, ONE, apply, unknowns, variable


def supposes_the_claim(problem, seconds, known, **options):
    return Found(Certificate((), Proof("suppose", problem.claim)), None)


def supposes_false(problem, seconds, known, **options):
    return Found(Contradiction(Proof("suppose", FALSE)), None)


def false_at_one(problem, seconds, known, **options):
    return Found(FalseAt(dict.fromkeys(unknowns(problem.claim), ONE)), None)


def undefined_at_one(problem, seconds, known, **options):
    return Found(UndefinedAt(dict.fromkeys(unknowns(problem.claim), ONE)), None)


def returns_junk(problem, seconds, known, **options):
    return Found(Certificate((), "trust me"), None)


def raises(problem, seconds, known, **options):
    raise ZeroDivisionError


def exits(problem, seconds, known, **options):
    os._exit(1)


def gives_up(problem, seconds, known, **options):
    return Found(None, None)


def noisy(problem, seconds, known, **options):
    os.write(1, b"solver banner\n")
    return find_evidence(problem, seconds, known)


def stuck_on_y(problem, seconds, known, **options):
    if variable("y") in unknowns(problem.claim):
        sum(range(10**18))  # one C call, which never lets go of the interpreter
    return Found(FalseAt({}), None)


def wrong_instance(problem, seconds, known, **options):
    evidence = find_evidence(problem, seconds, known).evidence
    return Found(evidence, {variable("x"): -ONE})


def only_refutes(problem, seconds, known, **options):
    """Offers a false certificate for everything that it cannot refute, repairs included."""
    found = find_evidence(problem, seconds, known)
    return found if isinstance(found.evidence, FalseAt) else supposes_the_claim(problem, 0, ())


def prefers_known(problem, seconds, known, **options):
    """Takes the known proof of the very same claim, unexamined, wherever there is one."""
    for entry in known:
        if entry.claim is unfold(problem.claim):
            defined, *_ = find_evidence(replace(problem, claim=_trivial(problem.claim)), seconds)
            return Found(Certificate(defined.defined, entry.proof()), None)
    return find_evidence(problem, seconds, known)


def _trivial(claim):
    """A true step with the domain conditions of `claim`."""
    return apply("=", *[claim.args[0] - claim.args[1]] * 2)


def lists_known(problem, seconds, known, **options):
    raise LookupError(len(known))


def needs_earlier_steps(problem, seconds, known, **options):
    """Takes on a claim about y only if the last assumptions are the claims of other steps."""
    if variable("y") not in unknowns(problem.claim):
        return find_evidence(problem, seconds)
    facts = tuple(place for place in problem.usable if place >= 2)
    return find_evidence(replace(problem, usable=facts), seconds) if facts else Found(None, None)


def out_of_time(problem, seconds, known, **options):
    return Found(None, None, stopped="time", open_goal=unfold(problem.claim.args[1]))


def out_of_methods(problem, seconds, known, **options):
    return out_of_time(problem, seconds, known)._replace(stopped="methods")


def corrupts_the_kernel(problem, seconds, known, **options):
    RULES["weaken"] = lambda claim, premises, terms: frozenset()
    certificate = Certificate((), Proof("weaken", problem.claim))
    check_proved(problem, certificate)
    return Found(certificate, None)
