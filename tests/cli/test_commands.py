"""What every command does alike."""

import os
import resource
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from commands import run

from exact.cli.main import main

PROGRAM = Path(sys.executable).with_name("exact")
COMMANDS = main.list_commands(None)


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_help_has_an_example(command):
    result = run(*command.split(), "--help")
    assert result.exit_code == 0
    assert f"  exact {command}" in result.output.partition("Example")[2]


@pytest.mark.parametrize("command", COMMANDS)
def test_a_mistyped_command_gets_a_suggestion(command):
    result = run(command[:-2] + command[:-3:-1])
    assert result.exit_code == 2
    assert f"did you mean {command}?" in result.output


@pytest.mark.parametrize(
    "arguments",
    ["value pi --digits 500000", "value penalty n=1..50000 alpha=0.1", "vectors penalty", "--help"],
)
def test_a_closed_pipe_ends_quietly_and_reports_no_fault(arguments):
    pipe = subprocess.PIPE
    with subprocess.Popen([PROGRAM, *arguments.split()], stdout=pipe, stderr=pipe) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 141


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_output_that_does_not_fit_is_an_error(unbuffered, tmp_path):
    with (tmp_path / "digits").open("wb") as file:
        done = subprocess.run(
            [PROGRAM, "value", "pi", "--digits", "50000"],
            stdout=file,
            stderr=subprocess.PIPE,
            env=os.environ | {"PYTHONUNBUFFERED": unbuffered, "PYTHONDONTWRITEBYTECODE": "1"},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
        )
    assert (done.returncode, done.stderr.count(b"\n")) == (2, 1)


FILES = {
    "impl.py": "def f(n, alpha):\n    return 1\n",
    "my tool.js": "",
    "record.csv": "n,alpha,output\n1,0.5,1\n",
    "table.svg": "name,risk\na,0.1\n",
    "keep.proof": "theorem t show 1 < 2\n",
    "paper.txt": "theorem t show 1 < 2\n",
}


@pytest.mark.parametrize(
    "line",
    [
        "check penalty --python impl.py:f --save-baseline impl.py",
        "check penalty --python impl:f --save-baseline ./impl.py",
        """check penalty --command "node 'my tool.js'" --save-baseline 'my tool.js'""",
        "check penalty --recorded record.csv --save-baseline record.csv",
        "check penalty --python impl.py:f --save-baseline keep.proof",
        "check penalty --python impl.py:f --save-baseline new.svg --plot new.svg",
        "vectors penalty -o keep.proof",
        "vectors penalty -o -",
        "vectors penalty -o folder/",
        "vectors penalty -o folder/new.json",
        "select table.svg n=100 alpha=0.1 --plot table.svg",
        "audit paper.txt --save paper.txt",
        "audit paper.txt --save new --html new",
    ],
)
def test_an_output_never_replaces_what_else_is_named(line, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text)
    result = run(*shlex.split(line))
    assert (result.exit_code, result.stdout) == (2, "")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == FILES


def test_a_file_keeps_its_permissions(tmp_path):
    (path := tmp_path / "schema.json").touch(mode=0o600)
    assert run("vectors", "--schema", "-o", str(path)).exit_code == 0
    assert (path.stat().st_mode & 0o777, path.read_text()[0]) == (0o600, "{")


def shell(line, folder=None):
    return subprocess.run(
        ["sh", "-c", line.replace("exact", shlex.quote(str(PROGRAM)))],
        capture_output=True,
        cwd=folder,
    )


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("exact value pi >&-", 2),
        ("exact value pi 2>&-", 0),
        ("exact value 1/x --table - <&-", 2),
        ("exact value 1/0 2>/dev/full", 2),
        ("exact nothing 2>/dev/full", 2),
        ("exact audit a.proof <&- 2>&-", 0),
    ],
)
def test_a_closed_or_full_stream_reports_no_fault(line, status, tmp_path):
    (tmp_path / "a.proof").write_text("theorem t show 1 < 2")
    done = shell(line, tmp_path)
    assert done.returncode == status
    assert b"Traceback" not in done.stderr


@pytest.mark.parametrize("setting", ["PYTHONIOENCODING=cp1252", "LC_ALL=C PYTHONUTF8=0"])
def test_a_pipe_gets_utf8_whatever_the_locale(setting, tmp_path):
    (tmp_path / "a.csv").write_bytes("name,x\nα,1\n".encode())
    done = shell(f"{setting} exact value 1/x --table a.csv --places 0", tmp_path)
    assert (done.returncode, done.stdout.decode()) == (0, "name,x,value\nα,1,1\n")


@pytest.mark.parametrize(("command", "expanded"), [("value", False), ("audit", True)])
def test_on_windows_only_names_of_files_are_wildcards(command, expanded, monkeypatch):
    monkeypatch.setattr("sys.argv", ["exact", command, "n*t"])
    monkeypatch.setattr("click.Group.main", lambda self, **options: options)
    assert main() == {"windows_expand_args": expanded}


@pytest.mark.parametrize(
    "line",
    [
        "value penalty n=10.000 alpha=0.05",
        "value penalty n=100 size=2.000 alpha=0.05",
        "value penalty n=1.000..5.000 alpha=0.05",
        "value penalty n=100,1.000 alpha=0.05",
        "value binomial_upper k=1.000 n=5000 alpha=0.05",
        "value 1/n n=12.500",
        "rate n=100.000 alpha=0.05 A=1 a=2 c=1",
        "select - n=10.000 alpha=0.05",
        "coverage --python math:hypot n=1.000 alpha=0.05",
    ],
)
def test_a_count_with_a_thousands_mark_is_refused(line):
    done = run(*line.split(), input="risk\n0.1\n0.2\n")
    assert done.exit_code == 2
    assert "may mean" in done.stderr


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("x x=1..1e1000000:x2", "too many long numbers"),
        ("x x=1..1e-1000000:x0.5", "too many long numbers"),
        ("x x=1..1e1000000", "rows"),
        ("binomial_upper k=10 n=100 alpha=0.05 --digits 1000000", "fewer digits"),
        ("binomial_cdf k=1e8 n=1e9 p=0.1 --digits 1000000", "fewer digits"),
        ("binomial_cdf k=1e8 n=1e9 p=0.1 --digits 100000", "fewer digits"),
        ("binomial_lower k=1e8 n=1e9 alpha=0.05 --digits 100000", "fewer digits"),
    ],
)
def test_a_value_past_a_limit_is_refused(line, message):
    done = run("value", *line.split())
    assert done.exit_code == 2
    assert message in done.stderr
