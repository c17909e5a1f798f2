"""A theorem from Python arguments: SymPy relations, text, or both."""

import sys
from collections.abc import Sequence
from itertools import takewhile
from typing import Any

from exact.audit.language import check
from exact.audit.library import citable
from exact.audit.theorems import Theorem, linked
from exact.base.errors import InputError
from exact.base.text import brief, quoted
from exact.kernel.quantifiers import free_variables
from exact.syntax.blocks import Assumption, Block, Link
from exact.syntax.derivations import DerivationParser
from exact.syntax.tokens import Problems, Source, Token
from exact.terms import sorts
from exact.terms import term as terms
from exact.terms.binders import family, forall, places_of
from exact.terms.term import RELATIONS, Term, subterms, variable


def theorem_of(
    claim: Any, assuming: Sequence[Any], integers: Sequence[Any], bound: Sequence[Any]
) -> Theorem:
    block, symbolic = Block("claim"), [x for x in assuming if not isinstance(x, str)]
    # A relation that SymPy found true follows from what its symbols assume. That is recovered
    # from their other uses, which in text carry nothing.
    all_sympy = len(symbolic) == len(assuming) and not isinstance(claim, str)
    given = [part for x in symbolic for part in _parts(x, drop_true=all_sympy)]
    claimed = [] if isinstance(claim, str) else _parts(claim, drop_true=False)
    assumed = [*map(_statement, given)]
    shown = [*map(_statement, claimed)]
    names = _declared([*assumed, *shown], integers)

    problems = Problems()

    def read(text: str, name: str, word: str) -> Source:
        source = Source.of(text, name)
        _declare_families(source, names)
        if source.has_latex():
            from exact.latex.inline import statement_to_plain

            source = statement_to_plain(source, word, names, spellings)
        reader = DerivationParser(source, declared=False)
        reader.block, reader.names = block, names
        (reader.assume if word == "assume" else reader.show)()
        while source.written and reader.accept("show"):  # LaTeX may hold several chains
            reader.show()
        reader.finish()
        check(block, source, problems)
        problems.raise_any()
        return source

    spellings: dict[str, tuple[str, str]] = {}
    for text in (x for x in assuming if isinstance(x, str)):
        count, own = len(block.assumptions), read(text, "assumption", "assume")
        block.assumptions[count:] = (_from(own, x) for x in block.assumptions[count:])
    if isinstance(claim, str):
        source = read(claim, "claim", "show")
    else:
        source = Source("claim", tuple(map(str, shown)))
        block.chains += ([_link(relation, line)] for line, relation in enumerate(shown, 1))
    assumed += _stated([*given, *claimed])
    for statement in assumed:
        written = Assumption(statement, str(statement), None, 1, link=_link(statement, 1))
        block.assumptions.append(_from(Source("assumption", (written.text,)), written))
    if unused := sorted({*map(str, integers)} - {*map(str, free_variables(*block.statements()))}):
        raise InputError(f"{unused[0]!r} is in integers, but it is no variable of the statements")
    for index in (variable(str(name), "index") for name in bound):
        if any(index in subterms(link.claim) for chain in block.chains for link in chain):
            raise InputError(f"{index} is bound in the assumptions: give the claim its own index")
        if not any(index in free_variables(a.statement) for a in block.assumptions):
            raise InputError(f"{index} is in forall, but it is an index of no assumption")
        block.assumptions = [_for_all(index, assumption) for assumption in block.assumptions]
    theorem = linked(block, source, {}, citable, problems)
    problems.raise_any()
    return theorem


def _parts(given: Any, *, drop_true: bool) -> list[Any]:
    """The members of a SymPy conjunction."""
    if isinstance(given, bool):
        raise InputError(
            f"Python has already reduced a relation to {given}: write sympy.Eq and sympy.Ne for == "
            "and !=, or pass text"
        )
    if not ((sympy := sys.modules.get("sympy")) and isinstance(given, sympy.Basic)):
        raise InputError(f"a statement is text or a SymPy relation, not {quoted(given)}")
    if given is sympy.true and drop_true:
        return []
    if given is sympy.true or given is sympy.false:
        raise InputError(
            f"SymPy has already reduced a relation to {given}, which nothing has checked: build "
            "it with evaluate=False, or pass text"
        )
    return sorted(sympy.And.make_args(given), key=sympy.default_sort_key)


def _statement(part: Any) -> Term:
    from exact.syntax.sympy_bridge import refuse_inexact_floats
    from exact.syntax.sympy_claims import claim_from_sympy

    refuse_inexact_floats(part)
    if (statement := claim_from_sympy(part)).sort != "statement":
        raise InputError(f"needed a relation, found {brief(statement)}")
    return statement


def _declared(statements: Sequence[Term], integers: Sequence[Any]) -> dict[str, Term]:
    names = {str(name): variable(str(name), "int") for name in integers}
    for name in (t.function or t for t in subterms(*statements) if t.op in ("var", "at")):
        if (other := names.setdefault(name.value, name)) is not name:
            raise InputError(f"{name} is used both as {other.sort} and as {name.sort}")
    return {text: family(text, places_of(x), sorts.parts(x.sort)[-1]) for text, x in names.items()}


def _declare_families(source: Source, names: dict[str, Term]) -> None:
    """In text, `R[j]` declares a family and an index."""
    outside = Source.of(" ".join("\n".join(source.lines).split("$")[::2]), source.name)
    tokens = list(takewhile(lambda token: token.kind != "end", outside.tokens()))
    for name, bracket, inside in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if bracket.text == "[" and name.kind == "name":
            names.setdefault(name.text, family(name.text, ["index"]))
            names.setdefault(inside.text, variable(inside.text, "index"))


def _stated(parts: Sequence[Any]) -> list[Term]:
    """What the symbols assume. What one member of a family assumes, all do."""
    if not parts:
        return []
    from exact.syntax.sympy_bridge import stated_facts
    from exact.syntax.sympy_claims import claim_from_sympy

    facts, index = [], variable("k", "index")
    for fact in stated_facts(*parts, convert=claim_from_sympy):
        own = {name: index for name in free_variables(fact) if name.sort == "index"}
        facts.append(forall(index, terms.substitute(fact, own)) if own else fact)
    return list(dict.fromkeys(facts))


def _link(relation: Term, line: int) -> Link:
    whole = Token("text", "", line, 0, len(str(relation)))
    left, right = relation.args if relation.op in RELATIONS else (relation, "")
    return Link(relation, str(left), str(right), (whole, whole), {}, whole)


def _from(source: Source, assumption: Assumption) -> Assumption:
    return assumption._replace(link=assumption.link and assumption.link._replace(source=source))


def _for_all(index: Term, assumption: Assumption) -> Assumption:
    if index not in free_variables(assumption.statement):
        return assumption
    statement = forall(index, assumption.statement)
    return assumption._replace(statement=statement, text=f"forall {index}: {assumption.text}")
