"""What any damaged derivation must meet."""

from exact.audit.language import parse
from exact.base.errors import InputError


def assert_read_or_refused_with_a_position(text, edits):
    for start, length, insert in edits:
        text = text[:start] + insert + text[start + length :]
    try:
        outcome = parse(text, "fuzz")
    except InputError as error:
        outcome = str(error)
    assert outcome.startswith("fuzz:") if isinstance(outcome, str) else outcome[0].steps
