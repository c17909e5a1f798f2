"""The file of certificates and witnesses: statements with their evidence, as versioned JSON."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from exact.audit.tables import TableReader, TableWriter, pick
from exact.audit.verdicts import VERDICTS, Evidence, Verdict
from exact.errors import InputError
from exact.kernel.binders import opened
from exact.kernel.certificate import Certificate, Problem, Proof, RuleError
from exact.terms.printer import brief
from exact.terms.term import RELATIONS, Term, subterms

FORMAT, VERSION = "exact-certificates", 1
MOST_BYTES = 2**28


class SavedStep(NamedTuple):
    line: int
    problem: Problem
    verdict: Verdict
    evidence: Evidence


class SavedTheorem(NamedTuple):
    """Its steps, of which there is at least one, share their assumptions."""

    name: str
    counterexample: bool
    steps: list[SavedStep]


def dumps(theorems: Iterable[SavedTheorem]) -> str:
    tables = TableWriter()
    blocks = [
        {
            "name": theorem.name,
            "counterexample": theorem.counterexample,
            "assumptions": [*map(tables.term, theorem.steps[0].problem.assumptions)],
            "steps": [_written(step, tables) for step in theorem.steps],
        }
        for theorem in theorems
    ]
    document = {"format": FORMAT, "version": VERSION, "theorems": blocks}
    document |= {"terms": tables.terms, "inferences": tables.inferences}
    return json.dumps(document, separators=(",", ":")) + "\n"


def _written(step: SavedStep, tables: TableWriter) -> dict[str, Any]:
    row: dict[str, Any] = {"line": step.line, "claim": tables.term(step.problem.claim)}
    row |= {"usable": step.problem.usable, "verdict": step.verdict}
    match step.evidence:
        case None:
            return row
        case Certificate(defined, true):
            return row | {"defined": [*map(tables.proof, defined)], "true": tables.proof(true)}
        case Proof() as proof:
            return row | {"contradiction": tables.proof(proof)}
        case point:
            return row | {"point": [[*map(tables.term, pair)] for pair in point.items()]}


def loads(text: str, name: str) -> list[SavedTheorem]:
    """Raises `InputError` on a malformed file. Whether the evidence is good is not looked at."""
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name}: this is not JSON: {brief(error)}") from None
    try:
        return _document(document)
    except (InputError, RuleError, RecursionError) as error:
        raise InputError(f"{name}: {brief(error, 300)}") from None


def _document(document: object) -> list[SavedTheorem]:
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError("this is not a file that `exact audit --save` wrote")
    if (version := document.get("version")) != VERSION:
        raise InputError(f"the format has version {brief(repr(version))}; only {VERSION} is known")
    match document:
        case {"terms": list(terms), "inferences": list(inferences), "theorems": [_, *_] as blocks}:
            tables = TableReader(terms, inferences)
            return [_theorem(block, tables) for block in blocks]
    raise InputError("the file needs lists of terms, inferences and at least one theorem")


def _theorem(block: object, tables: TableReader) -> SavedTheorem:
    match block:
        case {
            "name": str(name),
            "counterexample": bool(counterexample),
            "assumptions": list(places),
            "steps": [_, *_] as steps,
        } if name.isidentifier():
            assumptions = tuple(_statement(tables.term(place)) for place in places)
            return SavedTheorem(
                name, counterexample, [_step(s, assumptions, tables) for s in steps]
            )
    raise InputError("a theorem needs a name, its kind, its assumptions and at least one step")


def _statement(statement: Term) -> Term:
    """Refuses what no derivation can say, since it could print as something that it is not."""
    if opened(statement)[1].op not in (*RELATIONS, "~"):
        raise InputError("an assumption or a step is a relation")
    for node in subterms(statement):
        if node.op in ("var", "at") and not node.value.removesuffix("'").isidentifier():
            raise InputError(f"{node.value!r} is not a name")
    leaves = [str(node) for node in subterms(statement) if node.op in ("var", "pi")]
    if len(set(leaves)) < len(leaves):
        raise InputError("a statement uses one name for two things")
    return statement


def _step(row: object, assumptions: tuple[Term, ...], tables: TableReader) -> SavedStep:
    match row:
        case {"line": int(line), "claim": claim, "usable": list(places), "verdict": verdict} if (
            verdict in VERDICTS
        ):
            usable = tuple(pick(range(len(assumptions)), place) for place in places)
            problem = Problem(assumptions, usable, _statement(tables.term(claim)))
            return SavedStep(line, problem, verdict, _evidence(row, tables))
    raise InputError("a step needs a line, a claim, its usable assumptions and a verdict")


def _evidence(row: object, tables: TableReader) -> Evidence:
    match row:
        case {"verdict": "unknown"}:
            return None
        case {"verdict": "proved", "defined": list(defined), "true": true}:
            return Certificate(tuple(map(tables.proof, defined)), tables.proof(true))
        case {"verdict": "vacuous", "contradiction": proof}:
            return tables.proof(proof)
        case {"verdict": "refuted" | "undefined", "point": list(pairs)}:
            if all(isinstance(pair, list) and len(pair) == 2 for pair in pairs):
                return {tables.term(name): tables.term(value) for name, value in pairs}
    raise InputError("a step lacks the evidence for its verdict")
