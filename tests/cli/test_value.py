"""`exact value`: the number alone, or one message and an exit status."""

import csv
import io
import json
import shlex
import subprocess
import sys
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal

import pytest
from commands import run
from reference import mp


def run_value(line):
    return run("value", *shlex.split(line))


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
    result = run_value(line)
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
    result = run_value(line)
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


def rows(line, given=None):
    result = run("value", *shlex.split(line), input=given)
    assert result.exit_code == 0, result.stderr
    return list(csv.reader(io.StringIO(result.stdout)))


def test_a_grid_has_each_combination_with_the_last_setting_fastest():
    header, *body = rows("penalty n=10..1000:x10 alpha=0.05,1/100 sides=1 --digits 30")
    assert header == ["n", "alpha", "sides", "value"]
    assert body == [
        [str(n), alpha, "1", mp.nstr(mp.sqrt(mp.log(odds) / (2 * n)), 30, strip_zeros=False)]
        for n in (10, 100, 1000)
        for alpha, odds in (("0.05", 20), ("1/100", 100))
    ]


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        ("0.1..0.3:0.1", "0.1 0.2 0.3"),
        ("0..1:1/3", "0 1/3 2/3 1"),
        ("1..3", "1 2 3"),
        ("2..2", "2"),
        ("1..-1:-1", "1 0 -1"),
        ("1..6:2", "1 3 5"),
        ("1..0.01:x0.1", "1 0.1 0.01"),
        ("1,5..6,min(7,8)", "1 5 6 min(7,8)"),
    ],
)
def test_lists_and_ranges(setting, expected):
    assert [x for x, _ in rows(f"2*x x={setting}")[1:]] == expected.split()


def test_a_comma_in_brackets_is_no_list():
    assert run_value("x x=max(1,2) --digits 2").stdout == "2.0\n"


@pytest.mark.parametrize("mode", ["nearest", "up", "down"])
@pytest.mark.parametrize("option", ["--digits 1", "--digits 3", "--places 2", "--places -1"])
def test_a_table_rounds_ties_zeros_and_signs_as_decimals_do(option, mode):
    kind, count = option.split()
    rounding = {"nearest": ROUND_HALF_EVEN, "up": ROUND_CEILING, "down": ROUND_FLOOR}[mode]
    for x, y, text in rows(f"x*y x=-0.2..0.2:0.005 y=1,1e-4,250,1e40 {option} --round {mode}")[1:]:
        product = Decimal(x) * Decimal(y)
        if kind == "--digits":
            assert Decimal(text) == Context(int(count), rounding).plus(product)
        else:
            assert Decimal(text) == Context(99, rounding).quantize(
                product, Decimal(f"1e{-int(count)}")
            )


@pytest.mark.parametrize(
    "options",
    ["", "--digits 5", "--places 3 --round up", "--places -1", "--float 64", "--float 32", "--hex"],
)
@pytest.mark.parametrize("name", ["x/8", "'-exp(40*x)'", "'floor(10*x)'", "x*1e-330"])
def test_a_row_is_spelled_as_the_single_value(name, options):
    for x, text in rows(f"{name} x=-3..3:0.1 {options}")[1::3]:
        assert run_value(f"{name} x={x} {options}").stdout == text + "\n"


@pytest.mark.parametrize("mode", ["nearest", "up", "down"])
@pytest.mark.parametrize("count", [1, 6, 14, 15, 20, 21])
def test_a_long_table_rounds_as_decimals_do(count, mode, monkeypatch):
    """The factors make ties, near ties, carries, and values that no float comes near."""
    monkeypatch.setattr("exact.cli.tabulation.cells._WORTH_A_PASS", 1)
    rounding = {"nearest": ROUND_HALF_EVEN, "up": ROUND_CEILING, "down": ROUND_FLOOR}[mode]
    factors = [f"1.{'0' * (count - 1)}{end}" for end in ("", "5", "50000001", "49999999", "0001")]
    factors += [f"0.{'9' * count}{end}" for end in ("", "4", "5", "99")] + ["3e-400", "7e400"]
    line = f"x*y/z x=-10..10 y={','.join(factors)} z=1,7,1e-9 --round {mode}"
    for x, y, z, text in rows(f"{line} --digits {count}")[1:]:
        expected = Context(count, rounding).divide(
            Context(99).multiply(Decimal(x), Decimal(y)), Decimal(z)
        )
        assert Decimal(text) == expected
        assert len(Decimal(text).as_tuple().digits) == count or not expected
    wide = Context(999, rounding)
    for x, y, z, text in rows(f"{line} --places {count}")[1:]:
        quotient = wide.divide(wide.multiply(Decimal(x), Decimal(y)), Decimal(z))
        assert text == f"{wide.quantize(quotient, Decimal(f'1e-{count}')):zf}"


@pytest.mark.parametrize("mode", ["nearest", "up", "down"])
@pytest.mark.parametrize(
    "name", ["'binomial_upper(7, 90, x)'", "'kl_lower(0.4, x)'", "'normal_quantile(x)'"]
)
def test_a_long_table_of_a_special_function_has_the_digits_of_one_value(name, mode, monkeypatch):
    monkeypatch.setattr("exact.cli.tabulation.cells._WORTH_A_PASS", 1)
    for x, text in rows(f"{name} x=0.01..0.99:0.01 --round {mode}")[1::7]:
        assert run_value(f"{name} x={x} --round {mode}").stdout == text + "\n"


def test_a_long_table_of_penalties_against_mpmath():
    with mp.workdps(60):
        for n, alpha, text in rows("penalty n=1..1000 alpha=0.05,1e-30")[1:]:
            value = mp.sqrt(mp.log(2 / mp.mpf(alpha)) / (2 * int(n)))
            assert text == mp.nstr(value, 20, strip_zeros=False)


def test_a_table_of_inputs_is_crossed_with_lists_and_keeps_its_labels():
    given = 'Model;T;value\n"a;b, c";0,5;7\n=1+1;25 %;-8\n'
    assert rows("n*t --table - n=2,4 --places 1", given) == [
        ["Model", "value_", "t", "n", "value"],
        ["a;b, c", "7", "0.5", "2", "1.0"],
        ["a;b, c", "7", "0.5", "4", "2.0"],
        ["'=1+1", "-8", "25/100", "2", "0.5"],
        ["'=1+1", "-8", "25/100", "4", "1.0"],
    ]


def test_json_has_an_object_of_strings_for_each_row(tmp_path):
    (tmp_path / "in.csv").write_text('name,t,run\n"say ""hi""",0.05,3\n')
    result = run_value(f"sample_size --table {tmp_path}/in.csv alpha=0.05 --keep run --json")
    expected = {"name": 'say "hi"', "run": "3", "t": "0.05", "alpha": "0.05", "value": "738"}
    assert json.loads(result.stdout) == [expected]


@pytest.mark.parametrize(
    ("line", "given", "message"),
    [
        ("penalty n=1,000 alpha=0.1", "", "a comma separates the values"),
        ("penalty n=10 alpha=0,05", "", "a comma separates the values"),
        ("penalty n=1,,2 alpha=0.1", "", "n: "),
        ("penalty n=1..100 alpha=0.5,2 --float 64", "", "at n=1, at alpha=2: penalty needs"),
        ("penalty n=1..2 alfa=0.1", "", "did you mean alpha?"),
        ("x x=0.1:0.1:0.5", "", "START..STOP:STEP"),
        ("x x=0.1..0.5", "", "START..STOP:STEP"),
        ("x x=1..2:0", "", "does not lead"),
        ("x x=2..1", "", "does not lead"),
        ("x x=0..8:x2", "", "positive"),
        ("x x=1..", "", "a range is"),
        ("x x=1...5", "", "a range is"),
        ("x x=0..pi", "", "rational"),
        ("x x=1..1e30", "", "2,000,000 rows"),
        ("x*y x=1..2000 y=1..2000", "", "2,000,000 rows"),
        ("x x=1..2:x1.00000001", "", "too many long numbers"),
        ("x x=1..9999 --digits 999999", "", "digits"),
        ("x x=1..99 --digits 0", "", "exact: digits goes from 1"),
        ("x x=1 --csv --json", "", "only one of"),
        ("x x=1 --keep y", "", "goes with --table"),
        ("x x=1 --latex", "", "formula alone"),
        ("penalty --table -", "n,alpha\n10,0.1\n\n10,2\n", "row 4, column alpha: penalty needs"),
        ("penalty --table -", "N,alpha\n10,0.1\nten,0.1\n", "row 3, column N: "),
        ("penalty --table -", "n,alpha\n10,\n", "row 2, column alpha: the value is missing"),
        ("binomial_cdf --table -", "k,n,p\n3,2,0.1\n", "row 2, column k and n: "),
        ("penalty --table -", "n,delta\n10,0.1\n", "needed a column alpha"),
        ("penalty --table -", "n,alpha,wieght\n10,0.1,0.5\n", "did you mean weight?"),
        ("penalty --table -", "n,alpha,M\n10,0.1,5\n", "--keep"),
        ("penalty --table - n=3", "n,alpha\n10,0.1\n", "both a column and a setting"),
        ("penalty --table -", "n,alpha\n", "needed rows"),
        ("penalty --table -", "", "no header"),
    ],
)
def test_a_bad_table_gives_one_message_and_no_rows(line, given, message):
    result = run("value", *line.split(), input=given)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_latex():
    assert run_value("sqrt(alpha/n) --latex").stdout == "\\sqrt{\\frac{\\alpha}{n}}\n"


@pytest.mark.parametrize("form", ["--csv", "--json"])
def test_a_table_is_the_same_in_blocks(form, monkeypatch):
    words = ["value", "1/(a + b - c)", "--table", "-", "b=1..7", "c=0.5,0.25", form]
    good, bad = "name,a\nx,1\ny,2\nz,3\n", "name,a\nx,1\ny,2\nz,-5.75\n"
    expected = run(*words, input=good).stdout
    monkeypatch.setattr("exact.cli.tabulation.output._BLOCK", 3)
    assert run(*words, input=good).stdout == expected
    refused = run(*words, input=bad)
    assert refused.stdout == ""
    assert "row 4, column a, at b=6, at c=0.25: " in refused.stderr


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["-1.5", "-0.25", "12.0625", "-3", "-1.125"], [-1.5, -0.25, 12.0625, -3, -1.125]),
        (["-1,5", "-1.234", "1.234", "-1.234.567,5"], [-1.5, -1234, 1234, -1234567.5]),
    ],
)
def test_a_negative_cell_is_read_as_its_positive_twin_is(cells, values):
    table = "id;x\n" + "".join(f"{row};{cell}\n" for row, cell in enumerate(cells))
    shown = run("value", "2*x", "--float=64", "--table", "-", input=table)
    assert [float(row.split(",")[-1]) / 2 for row in shown.stdout.split()[1:]] == values


def test_a_negative_cell_whose_mark_may_separate_thousands_is_refused():
    shown = run("value", "2*x", "--table", "-", input="id;x\n1;-1,234\n")
    assert "-1,234 may mean -1234 or -1.2340" in shown.stderr
