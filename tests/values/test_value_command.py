"""`exact value`: the number alone, or one message and an exit status."""

import shlex
import subprocess
import sys

import pytest
from click.testing import CliRunner
from reference import mp

from exact.cli.main import main


def run(line):
    return CliRunner().invoke(main, ["value", *shlex.split(line)], catch_exceptions=False)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("penalty n=100 alpha=0.1 weight=1/2 --places 4", "0.1358"),
        ("penalty n=100 alpha=0.05 --digits 40", mp.nstr(mp.sqrt(mp.log(40) / 200), 40)),
        ("sample_size t=0.05 alpha=0.05", "738"),
        ("pi", "3.1415926535897932385"),
        ("-x/3 x=2 --digits 3 --round up", "-0.666"),
        ("1e-400 --digits 2", "1.0e-400"),
        ("1e-9 --places 10", "0.0000000010"),
        ("1250 --places -2", "1200"),
        ("0.1 --float 64 --round down", "0.09999999999999999"),
        ("0.1 --float 32", "0.10000000149011612"),
        ("0.1 --hex", "0x1.999999999999ap-4"),
        ("10^5000", "1" + "0" * 5000),
    ],
    ids=lambda text: text[:30],
)
def test_output(line, expected):
    result = run(line)
    assert (result.exit_code, result.stdout, result.stderr) == (0, expected + "\n", "")


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("penalty n=100 alpha=2", 2, "penalty needs alpha < 1, but alpha = 2"),
        ("penalty n=100 alpha=x", 2, "alpha: needed a number"),
        ("penalty n=100 alpha", 2, "expected name=value"),
        ("penalty n=1 n=2", 2, "n is given twice"),
        ("penality n=1", 2, "did you mean penalty?"),
        ("pi --digts 3", 2, "did you mean --digits?"),
        ("pi --digits 3 --places 3", 2, "only one of"),
        ("pi --digits 100000000000", 2, "digits goes from 1 to 1,000,000"),
        ("9^9^9^9", 2, "too large"),
        ("floor(exp(1e7))", 2, "too large"),
        ("(" * 100_000, 2, "100 levels"),
        ("log(sqrt(3+2*sqrt(2))-sqrt(2))", 3, "undecided"),
    ],
    ids=lambda item: str(item)[:30],
)
def test_failures(line, status, message):
    result = run(line)
    assert (result.exit_code, result.stdout) == (status, "")
    assert message in result.stderr
    assert len(result.stderr) < 500


def test_no_heavy_library_is_loaded():
    script = (
        "import sys; from exact.cli.main import main\n"
        "main(['value', 'penalty', 'n=1', 'alpha=0.5'], standalone_mode=False)\n"
        "print(sys.modules.keys() & {'sympy', 'mpmath', 'numpy'})"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.splitlines()[-1] == "set()"
