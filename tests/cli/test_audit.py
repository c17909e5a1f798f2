import json
import os
import signal
import subprocess
import sys
from fractions import Fraction

import pytest
from commands import run

from exact.base import limits

EXACT = [sys.executable, "-c", "from exact.cli.main import main; main()"]
TRUE = "theorem good\n  let x : real\n  assume x > 0\n  show 0 < x\n         < 2*x\n"
FALSE = "theorem bad\n  let x : real\n  show x^2 >= x\n"


@pytest.fixture
def audit(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run_audit(content, *options):
        data = content.encode() if isinstance(content, str) else content
        (tmp_path / "a.proof").write_bytes(data)
        return run("audit", "a.proof", *options)

    return run_audit


def test_json(audit):
    done = audit(TRUE + FALSE, "--json")
    good, bad = json.loads(done.stdout, parse_int=pytest.fail, parse_float=pytest.fail)["theorems"]
    assert (done.exit_code, done.stderr) == (1, "")
    assert (good["name"], good["verdict"], good["conclusions"]) == ("good", "proved", ["0 < 2*x"])
    assert [(s["line"], s["verdict"], s["witness"]) for s in good["steps"]] == [
        ("4", "proved", None),
        ("5", "proved", None),
    ]
    assert all(float(step["seconds"]) > 0 for step in good["steps"])
    assert bad["verdict"] == "refuted"
    assert 0 < Fraction(bad["steps"][0]["witness"]["x"]) < 1


def test_text(audit):
    done = audit(TRUE)
    assert done.exit_code == 0
    assert done.stdout.startswith("theorem good: proved\n  line 4: proved: 0 < x\n")
    assert done.stdout.endswith("Blocks: 1 passed. Steps: 2 proved.\n")


def test_undecided_is_status_3(audit):
    assert audit(FALSE, "--timeout", "1e-12").exit_code == 3


def test_a_paper_is_sent_to_draft(tmp_path):
    (paper := tmp_path / "paper.tex").write_text("\\begin{document}")
    done = run("audit", str(paper))
    assert (done.exit_code, "exact draft" in done.stderr) == (2, True)


def test_a_byte_order_mark_is_skipped(audit):
    assert audit(TRUE.encode("utf-8-sig")).exit_code == 0


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", [], "a.proof:1:1: expected 'theorem'"),
        (b"theorem t\n  \xff\xfe", [], "a.proof:2:3: this is not UTF-8"),
        (TRUE.encode("utf-16"), [], "a.proof:1:1: this is not UTF-8"),
        (b" " * (limits.FILE_BYTES + 1), [], "may have 16,777,216 bytes"),
        (TRUE, ["missing.proof"], "missing.proof: cannot be read"),
        (TRUE, ["."], ".: cannot be read"),
        (TRUE, ["--timeout", "0"], "positive number of seconds"),
        (TRUE, ["--timeout", "nan"], "positive number of seconds"),
        (TRUE, ["--save", "a.proof"], "would overwrite"),
        (TRUE, ["--save", "no/such/folder.json"], "cannot be written"),
        (TRUE, ["--save", "."], "cannot be written"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_is_status_2(audit, tmp_path, content, options, message):
    done = audit(content, *options)
    assert done.exit_code == 2
    assert message in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["a.proof"]


def test_a_failed_save_keeps_the_old_file(audit, tmp_path, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    (tmp_path / "old.json").write_text("old")
    monkeypatch.setattr("pathlib.Path.replace", full)
    assert audit(TRUE, "--save", "old.json").exit_code == 2
    assert (tmp_path / "old.json").read_text() == "old"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.proof", "old.json"]


@pytest.mark.skipif(os.name != "posix", reason="needs a terminal and process groups")
def test_progress_on_a_terminal_and_a_quiet_interrupt(tmp_path):
    path = tmp_path / "long.proof"
    path.write_text("".join(TRUE.replace("good", f"t{i}") for i in range(3000)))
    terminal, stderr = os.openpty()
    with subprocess.Popen(
        [*EXACT, "audit", path],
        stdout=subprocess.PIPE,
        stderr=stderr,
        start_new_session=True,
        # A shell starts its background jobs with Ctrl-C ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        os.close(stderr)
        shown = b""
        while b" of 6000 steps" not in shown:
            shown += os.read(terminal, 4096)
        os.killpg(process.pid, signal.SIGINT)
        try:
            while more := os.read(terminal, 4096):
                shown += more
        except OSError:  # how Linux reports the end of a terminal
            pass
        os.close(terminal)
        assert (process.stdout.read(), process.wait()) == (b"", 130)
    assert b"Traceback" not in shown
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)


@pytest.mark.parametrize(
    ("first_call", "arguments"),
    [
        ("value_command.read_settings", ["value", "1"]),
        ("select_command.read_settings", ["select", "-"]),
        ("recheck_command.recheck_within", ["recheck", "a.json"]),
    ],
)
def test_no_command_reports_an_interrupt_as_a_fault(monkeypatch, first_call, arguments):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(f"exact.cli.{first_call}", interrupt)
    done = run(*arguments)
    assert (done.exit_code, done.output) == (130, "")


@pytest.mark.parametrize("target", ["paper.txt", "./paper.txt", "link.json"])
def test_saving_never_overwrites_a_file_that_is_audited(tmp_path, monkeypatch, target):
    monkeypatch.chdir(tmp_path)
    (paper := tmp_path / "paper.txt").write_text(TRUE)
    (tmp_path / "link.json").symlink_to(paper)
    done = run("audit", "paper.txt", "--save", target)
    assert (done.exit_code, paper.read_text()) == (2, TRUE)
    assert "would overwrite" in done.stderr
