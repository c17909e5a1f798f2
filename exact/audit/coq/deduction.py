"""The kernel's rules of logic, each as a Coq term. Coq checks them, so they are not trusted."""

from collections.abc import Sequence

from exact.audit.coq.notation import symbol_of
from exact.audit.coq.script import IS_WHOLE, CoqLemma, Scope
from exact.kernel.quantifiers import opened
from exact.kernel.rules import Terms, disjuncts, instantiated
from exact.terms.term import Term, substitute, variable

Lemmas = Sequence[CoqLemma]


def placeholders(terms: Terms) -> dict[Term, Term]:
    """A variable for each term, with a name that no derivation can spell."""
    return {term: variable(f"#hole{place}", term.sort) for place, term in enumerate(terms)}


def _case(place: int, count: int, proof: str) -> str:
    """One of `count` disjuncts, as a proof of the disjunction or as a pattern."""
    inner = proof if place == count - 1 else f"(or_introl {proof})"
    return "(or_intror " * place + inner + ")" * place


def _matching(proof: str, branches: Sequence[tuple[str, str]]) -> str:
    arms = (
        f"| {_case(i, len(branches), name)} => {body} " for i, (name, body) in enumerate(branches)
    )
    return f"match {proof} with {''.join(arms)}end"


def suppose(scope: Scope, claim: Term, premises: Lemmas, terms: Terms) -> str:
    return scope.suppose(claim)


def weaken(scope: Scope, claim: Term, premises: Lemmas, terms: Terms) -> str:
    [premise], allowed = premises, disjuncts(claim)
    if premise.claim in allowed:
        return _case(allowed.index(premise.claim), len(allowed), scope.use(premise))
    places = map(allowed.index, disjuncts(premise.claim))
    return _matching(scope.use(premise), [("h", _case(i, len(allowed), "h")) for i in places])


def cases(scope: Scope, claim: Term, premises: Lemmas, terms: Terms) -> str:
    pairs = zip(disjuncts(premises[0].claim), premises[1:], strict=True)
    branches = [(scope.label(case), scope.use(branch, [case])) for case, branch in pairs]
    if len(branches) == 1:
        return f"let {branches[0][0]} := {scope.use(premises[0])} in {branches[0][1]}"
    return _matching(scope.use(premises[0]), branches)


def specialize(scope: Scope, claim: Term, premises: Lemmas, terms: Terms) -> str:
    pairs = zip(opened(premises[0].claim)[0], terms, strict=False)
    values = (scope.term(term) + f" {IS_WHOLE}" * (name.sort == "int") for name, term in pairs)
    return " ".join([scope.use(premises[0]), *values])


def generalize(scope: Scope, claim: Term, premises: Lemmas, terms: Terms) -> str:
    proof = scope.use(premises[0])
    for term in reversed(terms):
        proof = scope.binding([symbol_of(term)], (), proof)
    return proof


def instantiate(scope: Scope, claim: Term, premises: Lemmas, terms: Terms) -> str:
    values = {symbol_of(old): new for old, new in zip(terms[::2], terms[1::2], strict=True)}
    shown = {premise.claim: premise for premise in premises[1:]}
    needed = (instantiated(statement, terms) for statement in premises[0].supposed)
    proofs = [scope.use(shown[s]) if s in shown else scope.suppose(s) for s in needed]
    return scope.use_at(premises[0], values, proofs)


def rewrite(scope: Scope, claim: Term, premises: Lemmas, terms: Terms) -> str:
    equations = {premise.claim.args[0]: premise for premise in premises}
    holes = placeholders(list(equations))
    binders = "".join(f"fun {scope.notation.text(hole)} : R => " for hole in holes.values())
    proof = f"(eq_refl ({binders}{scope.notation.text(substitute(claim.args[0], holes))}))"
    for equation in equations.values():
        proof = f"(congruent {proof} {scope.use(equation)})"
    return proof
