"""The end of the audit page: what its words and functions mean, and what it rests on."""

from collections.abc import Iterator

from exact.audit.coq.outcome import Replay
from exact.audit.grading import Evidence
from exact.audit.results import Audit
from exact.bounds.catalogue import QUANTITIES
from exact.bounds.definition import Definition
from exact.display.markup import Content, Html, tag
from exact.display.mathml import typeset
from exact.kernel.certificate import Certificate, Denial, Proof, in_order
from exact.kernel.lemmas import LEMMAS
from exact.terms.binders import implies
from exact.terms.term import both, subterms

_MEANINGS = {
    "proved": "the step is defined and true wherever the assumptions hold. The kernel checked a "
    "certificate.",
    "refuted": "the step is false at a point that meets the assumptions which it may use. The "
    "kernel checked the point, and any proof of the opposite.",
    "undefined": "a term leaves its domain at a point that meets the assumptions. The kernel "
    "checked the point.",
    "vacuous": "the assumptions contradict each other. The kernel checked a certificate.",
    "given": "the step is taken on trust, and was not checked.",
    "unknown": "nothing was established. The step may be true or false.",
}
_TRUSTED = (
    "That the statements above say what their author meant. They are typeset from the terms that "
    "were checked.",
    "The parser, the kernel's rules of inference and its evaluation of points.",
    "Python, and FLINT with Arb for exact and interval arithmetic.",
)


def sections(audit: Audit, replay: Replay | None) -> Content:
    steps = [found for block in audit for found in block.steps]
    verdicts = {found.verdict for found in steps}
    statements = {x for f in steps for x in (*f.step.problem.assumptions, f.step.problem.claim)}
    called = {t.op for t in subterms(*statements) if t.op in QUANTITIES and t.symbol.definition}
    rules = {proof.rule for found in steps for proof in in_order(*_proofs(found.evidence))}
    lemmas = sorted(rules & {*LEMMAS})
    meanings = tag(
        "section",
        tag("h2", "How to read this"),
        tag("ul", (tag("li", tag("b", x), ": ", _MEANINGS[x]) for x in _MEANINGS if x in verdicts)),
        tag("p", "Logarithms are natural, and decimals are exact."),
        (_defined(QUANTITIES[name].definition) for name in sorted(called)),
    )
    listed = tag(
        "details",
        tag("summary", f"The certificates use {len(lemmas)}"),
        (_formula(tag("code", name), ": ", _lemma(name)) for name in lemmas),
    )
    trusted = tag(
        "section",
        tag("h2", "What was trusted"),
        tag("p", "The search for proofs and counterexamples was not. The verdicts rest on:"),
        tag(
            "ul",
            (tag("li", text) for text in _TRUSTED),
            tag("li", "The kernel's tables of lemmas, taken as axioms.", listed) if lemmas else (),
        ),
        _coq(replay),
    )
    return meanings, trusted


def _proofs(evidence: Evidence) -> tuple[Proof, ...]:
    if isinstance(evidence, Denial):
        evidence = evidence.certificate
    if isinstance(evidence, Certificate):
        return *evidence.defined, evidence.true
    return (evidence,) if isinstance(evidence, Proof) else ()


def _formula(*content: Content) -> Html:
    return tag("div", content, class_="formula")


def _defined(definition: Definition) -> Content:
    defaults = definition.defaults
    listed = (f"{x}={defaults[x]}" if x in defaults else str(x) for x in definition.parameters)
    signature = tag("code", f"{definition.name}({', '.join(listed)})")
    return _formula(signature, " is ", typeset(definition.body))


def _lemma(name: str) -> Html:
    _, premises, conclusion = next(LEMMAS[name].lemmas())
    return typeset(implies(both(*premises), conclusion) if premises else conclusion)


def _coq(replay: Replay | None) -> Iterator[Html]:
    if replay is None:
        yield tag("p", "Coq was not asked to check the certificates again.")
    elif replay.axioms:
        yield tag("p", "What Coq replayed rests instead on the statements, Coq and these axioms:")
        yield tag("ul", (tag("li", tag("code", axiom)) for axiom in replay.axioms))
