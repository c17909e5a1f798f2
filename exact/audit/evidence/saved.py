"""The file of certificates and witnesses: statements with their evidence, as versioned JSON."""

import json
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Any, NamedTuple

from exact.audit.evidence.point_rows import point_row, read_point
from exact.audit.evidence.proof_rows import LazyTables, TableReader, TableWriter, pick
from exact.audit.grading import VERDICTS, Evidence, Verdict
from exact.base.errors import InputError
from exact.base.text import brief, quoted
from exact.kernel.certificate import Certificate, Denial, Problem, Proof, RuleError
from exact.kernel.witness import Point
from exact.terms.binders import OUTCOME
from exact.terms.term import PI, TRUE, Term, subterms

FORMAT, VERSION = "exact-certificates", 3
"""Each version holds the rows of those before it, with the same meaning."""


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
    given: tuple[int, ...] = ()
    """The assumptions that are steps taken on trust."""
    instance: Point | None = None
    """A point that meets the assumptions."""
    version: int = VERSION


def dumps(theorems: Iterable[SavedTheorem]) -> str:
    tables = TableWriter()
    blocks = [
        {
            "name": theorem.name,
            "counterexample": theorem.counterexample,
            "assumptions": [*map(tables.term, theorem.steps[0].problem.assumptions)],
            "steps": [_written(step, tables) for step in theorem.steps],
            "given": theorem.given,
            "instance": _evidence_row(theorem.instance, tables),
        }
        for theorem in theorems
    ]
    document = {"format": FORMAT, "version": VERSION, "theorems": blocks}
    document |= {"terms": tables.terms, "inferences": tables.inferences}
    return json.dumps(document, separators=(",", ":")) + "\n"


def _written(step: SavedStep, tables: TableWriter) -> dict[str, Any]:
    row: dict[str, Any] = {"line": step.line, "claim": tables.term(step.problem.claim)}
    row |= {"usable": step.problem.usable, "verdict": step.verdict}
    return row | _evidence_row(step.evidence, tables)


def _evidence_row(evidence: Evidence, tables: TableWriter) -> dict[str, Any]:
    match evidence:
        case None:
            return {}
        case Certificate(defined, true):
            return {"defined": [*map(tables.proof, defined)], "true": tables.proof(true)}
        case Denial(certificate, point):
            return _evidence_row(certificate, tables) | _evidence_row(point, tables)
        case Proof() as proof:
            return {"contradiction": tables.proof(proof)}
        case point:
            return point_row(point, tables)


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


def index(text: str) -> Callable[[str], SavedTheorem | None]:
    """The blocks of one of our own files by name, each built when it is first asked for."""
    document = json.loads(text)
    tables = LazyTables(document["terms"], document["inferences"])
    blocks = {block["name"]: block for block in document["theorems"]}
    return cache(lambda name: _theorem(blocks[name], tables) if name in blocks else None)


def _document(document: object) -> list[SavedTheorem]:
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError("this is not a file that `exact audit --save` wrote")
    if (version := document.get("version")) not in range(1, VERSION + 1):
        raise InputError(f"the format has version {quoted(version)}; the last is {VERSION}")
    match document:
        case {"terms": list(terms), "inferences": list(inferences), "theorems": [_, *_] as blocks}:
            tables = TableReader(terms, inferences)
            return [
                _theorem(block, tables)._replace(version=document["version"]) for block in blocks
            ]
    raise InputError("the file needs lists of terms, inferences and at least one theorem")


def _theorem(block: object, tables: TableReader) -> SavedTheorem:
    match block:
        case {
            "name": str(name),
            "counterexample": bool(counterexample),
            "assumptions": list(places),
            "steps": [_, *_] as steps,
            **rest,
        } if name.isidentifier():
            assumptions = tuple(_statement(tables.term(place)) for place in places)
            if OUTCOME in subterms(*assumptions):
                raise InputError("an assumption is about every outcome")
            read = [_step(step, assumptions, tables) for step in steps]
            return SavedTheorem(name, counterexample, read, *_footing(rest, assumptions, tables))
    raise InputError("a theorem needs a name, its kind, its assumptions and at least one step")


def _footing(
    block: Mapping[Any, Any], assumptions: tuple[Term, ...], tables: TableReader
) -> tuple[tuple[int, ...], Point | None]:
    """What a block takes on trust and the point that meets its assumptions, from version 3 on."""
    match block.get("given", []), block.get("instance", {}):
        case list(places), dict(row):
            given = tuple(pick(range(len(assumptions)), place) for place in places)
            return given, read_point(row, tables, Problem(assumptions, (), TRUE)) if row else None
    raise InputError("a theorem lists its given steps, and its instance is a point")


def _statement(statement: Term) -> Term:
    """Refuses what no derivation can say, since it could print as something that it is not."""
    if statement.sort != "statement":
        raise InputError("an assumption or a step is a statement")
    named = [
        node for node in subterms(statement) if node.op in ("var", "at") and node is not OUTCOME
    ]
    for node in named:
        if not node.value.removesuffix("'").isidentifier() or node.sort == "outcome":
            raise InputError(f"{node.value!r} is not a name")
    if any((t.op, t.value) == ("forall", "outcome") for t in subterms(*statement.args)):
        raise InputError("only a whole statement can be about every outcome")
    things = {node.function or node: node.value for node in named}
    leaves = [*things.values(), *["pi"] * (PI in subterms(statement))]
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
            return SavedStep(line, problem, verdict, _evidence(row, tables, problem))
    raise InputError("a step needs a line, a claim, its usable assumptions and a verdict")


def _evidence(row: object, tables: TableReader, problem: Problem) -> Evidence:
    match row:
        case {"verdict": "unknown" | "given"}:
            return None
        case {"verdict": "proved"}:
            return _certificate(row, tables)
        case {"verdict": "vacuous", "contradiction": proof}:
            return tables.proof(proof)
        case {"verdict": "refuted" | "undefined", **rest}:
            point = read_point(rest, tables, problem)
            return Denial(_certificate(row, tables), point) if "true" in rest else point
    raise InputError("a step lacks the evidence for its verdict")


def _certificate(row: object, tables: TableReader) -> Certificate:
    match row:
        case {"defined": list(defined), "true": true}:
            return Certificate(tuple(map(tables.proof, defined)), tables.proof(true))
    raise InputError("a step lacks the evidence for its verdict")
