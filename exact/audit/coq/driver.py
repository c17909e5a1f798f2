"""From an audit to a replay: translate the certificates, build the theory and ask Coq."""

from collections.abc import Sequence
from dataclasses import replace

from exact.audit.coq import obligations, theory
from exact.audit.coq.checking import Checked, Checker, failed, shares
from exact.audit.coq.outcome import Outcome, Replay
from exact.audit.coq.programs import Exhausted, Programs, Rejected, installation, unusable
from exact.audit.coq.project import check_folder, write_project
from exact.audit.coq.sentences import Sentence
from exact.audit.coq.translation import Translation
from exact.audit.results import Audit, StepResult
from exact.audit.scheduling.workers import Progress
from exact.audit.theorems import Step
from exact.base import arguments
from exact.base.errors import ExactError, InputError
from exact.base.files import Location
from exact.base.processes import cores
from exact.base.text import brief, quoted
from exact.kernel.certificate import Certificate, Denial, Proof
from exact.terms.term import negation

TIMEOUT = 60.0
_MOST_PROCESSES = 8
"""Each takes about a gigabyte."""


def require_coq(folder: Location | None = None) -> None:
    """Raise now what `replay` would raise only after a long audit."""
    installation()
    if folder is not None:
        check_folder(folder)


def replay(
    audit: Audit,
    folder: Location | None = None,
    *,
    timeout: float = TIMEOUT,
    progress: Progress | None = None,
) -> Replay:
    """Have Coq check each certificate of an audit, the kernel's tables and the theory under them.

    `folder` keeps the `.v` files, and `timeout` is in seconds for each inference.
    Raises `InputError` if Coq is not installed, or is of another version.
    """
    if not isinstance(audit, Audit):
        raise InputError(f"replay takes the result of an audit, not {quoted(audit)}")
    timeout = arguments.seconds(timeout)
    installed, sources, translation = installation(), theory.bundled(), Translation()
    rows, theorems = translation.rows(), theory.theorems(sources)
    goals = {sentence: f"The row {name}" for name, sentence in rows.items()}
    goals |= {sentence: f"The theorem {name}" for name, sentence in theorems.items()}
    steps: dict[Step, Sentence | Outcome] = {}
    for block in audit:
        for found in block.steps:
            steps[found.step] = sentence = _translated(found, translation)
            if isinstance(sentence, Sentence):
                where = f"{block.theorem.source.name}:{found.step.line}: {block.name}"
                goals[sentence] = f"{where}: {found.verdict}: {brief(found.step.text, 400)}"
    if folder is not None:
        write_project(folder, sources, goals)
    outcomes, axioms = _checked([*goals], sources, installed, timeout, progress)
    return Replay(
        audit,
        {step: outcomes[s] if isinstance(s, Sentence) else s for step, s in steps.items()},
        {step: s.name for step, s in steps.items() if isinstance(s, Sentence)},
        {name: outcomes[sentence] for name, sentence in rows.items()},
        {name: outcomes[sentence] for name, sentence in theorems.items()},
        tuple(sorted(axioms)),
    )


def _translated(found: StepResult, translation: Translation) -> Sentence | Outcome:
    problem = found.step.problem
    try:
        match found.verdict, found.evidence:
            case "proved", Certificate(defined, true):
                return translation.step(obligations.proved(problem), defined, true)
            case "vacuous", Proof() as contradiction:
                return translation.step(obligations.vacuous(problem), (), contradiction)
            case "refuted", Denial(Certificate(defined, true)):
                opposite = replace(problem, claim=negation(problem.claim))
                return translation.step(obligations.proved(opposite), defined, true)
            case "refuted" | "undefined", _:
                return Outcome("skipped", "its evidence is a point, checked by the kernel alone")
            case "unknown" | "given", _:
                return Outcome("skipped", "it has no evidence")
        return Outcome("rejected", "it has no certificate")
    except Exhausted as error:
        return failed(error)
    except (ExactError, ValueError, LookupError, TypeError, AttributeError) as error:
        # Only a fault of the kernel lets through an inference that has not the shape of its rule.
        return Outcome("rejected", f"the certificate is ill-formed: {brief(error, 200)}")


def _checked(
    goals: Sequence[Sentence],
    sources: theory.Sources,
    installed: str,
    timeout: float,
    progress: Progress | None,
) -> Checked:
    done: set[Sentence] = set()

    def advance(goal: Sentence) -> None:
        done.add(goal)
        if progress:
            progress(len(done), len(goals))

    with Programs() as programs:
        try:
            compiled = theory.compiled(sources, installed, programs)
        except Rejected as error:
            raise unusable(f"the theory does not build with this installation ({error})") from None
        except Exhausted as error:
            outcome = failed(error, "the theory does not build: ")
            return Checked(dict.fromkeys(goals, outcome), set())
        checker = Checker(programs, compiled, theory.preamble(sources), timeout, advance)
        runs = shares(goals, min(cores(), _MOST_PROCESSES))
        parts = list(programs.pool.map(checker.check, runs))
    outcomes = {goal: outcome for part in parts for goal, outcome in part.outcomes.items()}
    return Checked(outcomes, set().union(*(part.axioms for part in parts)))
