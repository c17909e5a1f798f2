"""What the pictures draw, against formulas written out here, and the `--plot` options."""

import json
import subprocess
import sys
from math import ceil, comb, log, log10, sqrt
from xml.etree import ElementTree

import numpy as np
import pytest
import sympy
from click.testing import CliRunner
from commands import run
from matplotlib.figure import Figure

import exact
from exact.cli.rate_command import command as rate_command

RISKS, SIZES, WEIGHTS = [0.32, 0.28, 0.27], [1, 2, 4], [0.5, 0.25, 0.25]
FILES = {
    "t.csv": "name,risk\n$\\nosuch{$,0.3\n$5^_$ \u4e2d,0.2\n",
    "f$_^$.py": "def f(k, n): return k / n\ndef g(n, alpha): return 1 / n\n"
    "def h(sample): return max(sample)\n",
}
COMMANDS = [
    (["select", "t.csv", "n=100", "alpha=0.1"], 0),
    (["check", "penalty", "--python", "f$_^$.py:g"], 1),
    (["coverage", "--python", "f$_^$.py:f", "n=10", "alpha=0.1"], 1),
    (["coverage", "--python", "f$_^$.py:h", "--sample", "n=5", "alpha=0.1", "trials=200"], 1),
    (["coverage", "penalty=0.5", "n=10", "alpha=0.1"], 0),
]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text, "utf-8")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def width(n, alpha, size, weight):
    return np.sqrt(np.log(2 * size / (alpha * weight)) / (2 * n))


def line(figure, label):
    [found] = [x for x in figure.axes[0].lines if x.get_label().startswith(label)]
    return found.get_xydata().T


def test_bars_stack_the_penalty_on_the_risk_and_mark_the_winner():
    figure = exact.select(RISKS, 100, "0.1", SIZES, WEIGHTS).plot(names="abc")
    risks, penalties = figure.axes[0].containers
    expected = width(100, 0.1, np.array(SIZES), np.array(WEIGHTS))
    assert [bar.get_width() for bar in risks] == [bar.get_x() for bar in penalties] == RISKS
    assert [bar.get_width() for bar in penalties] == pytest.approx(expected)
    colours = [bar.get_facecolor() for bar in risks]
    assert colours[0] == colours[2] != colours[1]
    bound = ceil((0.28 + expected[1]) * 1e6) / 1e6
    assert figure.get_suptitle() == f"Selected: b, with the bound {bound} on its true risk"


def test_thousands_of_candidates_are_points_in_a_small_file(tmp_path):
    risks, sizes = np.random.default_rng(0).uniform(0.2, 0.6, 5000), np.arange(1, 5001)
    figure = exact.select(risks, 1000, 0.05, sizes).plot(tmp_path / "a.svg")
    scores = risks + width(1000, 0.05, sizes, 1 / 5000)
    assert any(
        np.allclose(x.get_ydata(), scores) for x in figure.axes[0].lines if x.get_rasterized()
    )
    assert line(figure, "selected")[:, 1] == pytest.approx([scores.argmin(), scores.min()])
    assert (tmp_path / "a.svg").stat().st_size < 1_000_000


def test_countable_scales_count_from_one():
    choice = exact.select_countable(lambda j: (f"1/{2 * j}", 2**j), 10**5, "0.05", sizes_grow=True)
    j = np.arange(1, 500)
    scores = 1 / (2 * j) + width(10**5, 0.05, 2.0**j, 2.0**-j)
    assert line(choice.plot(), "selected")[:, 1] == pytest.approx(
        [scores.argmin() + 1, scores.min()]
    )


@pytest.mark.parametrize(
    "choice",
    [
        lambda: exact.select([0], penalties=0),
        lambda: exact.select(["1/3"] * 200, 10, "0.1"),
        lambda: exact.select([f"{i}/300" for i in range(200)], 300, "0.1", bound="binomial"),
        lambda: exact.select([1] * 150, 10, "0.1", range(1, 151), bound="kl"),
        lambda: exact.select([0.1] * 150, 10, "1e-400", [2**i for i in range(1000, 1150)]),
        lambda: exact.select_losses({"a": [0, 1], 7: [0, 0]}, "0.1", scales={"s": ["a", 7]}),
    ],
)
def test_unusual_selections_are_drawn_and_tabulated(choice):
    choice = choice()
    assert choice.plot()._repr_png_().startswith(b"\x89PNG")
    assert "selected" in choice._repr_html_()


def test_names_must_match_and_a_figure_may_be_given():
    choice, figure = exact.select(RISKS, 100, "0.1"), Figure()
    with pytest.raises(exact.InputError, match="3 candidates, but 2 names"):
        choice.plot(names="ab")
    left, right = figure.subfigures(1, 2)
    assert choice.plot(figure=right) is right
    assert (len(left.axes), len(right.axes)) == (0, 1)


def oracle(n, j):
    return j**-2.0 + 2 * sqrt((j + j * log(2) + log(40)) / (2 * n))


def test_rates_are_those_of_a_search_over_scales():
    figure = exact.best_scale(10**6, "0.05", A=1, a=2, c=1, eta="0.01").plot()
    sizes = [10**power for power in range(7)]
    least = [min(oracle(n, j) for j in range(1, 200)) for n in sizes]
    stated = [oracle(n, next(j for j in range(1, 200) if j**3 >= n)) for n in sizes]
    assert line(figure, "least") == pytest.approx(np.log10([sizes, least]))
    assert line(figure, "bound at the stated") == pytest.approx(np.log10([sizes, stated]))
    slopes = [np.polyfit(*line(figure, word), 1)[0] for word in ("stated", "faster")]
    assert slopes == pytest.approx([-1 / 3, -2 / 5])


def test_the_stated_rate_is_that_of_the_library():
    rate, s = exact.best_rate(a="2*s"), sympy.Symbol("s", positive=True)
    assert (rate.stated_exponent, rate.stated_scale_exponent) == (s / (2 * s + 1), 1 / (2 * s + 1))


@pytest.mark.parametrize(("n", "a"), [(1, 2), ("1e400", 2), (500, "sqrt(2)"), (10**5, 0.3)])
def test_rates_are_drawn_at_any_n(n, a):
    figure = exact.best_scale(n, "0.05", A=1, a=a, c=1).plot()
    assert line(figure, "least")[0, -1] == pytest.approx(400 if n == "1e400" else log10(n))
    assert figure._repr_png_().startswith(b"\x89PNG")


def test_the_rate_command(folder):
    settings = ["n=1000", "alpha=0.05", "A=1", "a=2", "c=1"]
    done = CliRunner().invoke(rate_command, [*settings, "--json", "--plot", "r.pdf"])
    found, best = json.loads(done.stdout), min(range(1, 99), key=lambda j: oracle(1000, j))
    for name, j, exponent in (("best", best, "2/5"), ("stated", 10, "1/3")):
        assert (found[name]["scale"], found[name]["exponent"]) == (str(j), exponent)
        assert float(found[name]["bound"]) == pytest.approx(oracle(1000, j))
    assert (folder / "r.pdf").read_bytes().startswith(b"%PDF")
    assert "rate needs c" in str(CliRunner().invoke(rate_command, settings[:-1]).exception)
    assert "did you mean alpha" in str(CliRunner().invoke(rate_command, ["alfha=1"]).exception)


@pytest.mark.parametrize(("side", "signs"), [("up", [-1]), ("down", [1]), (None, [1, -1])])
def test_the_shade_is_on_the_unsafe_side(side, signs):
    report = exact.check("x + 1", lambda x: (x + 1) * 0.999, ranges={"x": (1, 9)}, safe_side=side)
    [axes] = report.plot().axes
    assert [np.sign(shade.get_y()) for shade in axes.patches] == signs
    heights = dict(
        zip((x.get_text() for x in axes.get_yticklabels()), axes.get_yticks(), strict=True)
    )
    # On a logarithmic axis, -0.001 is halfway from -1e-6 to -1.
    assert axes.lines[0].get_ydata() == pytest.approx((heights["$-1$"] + heights["$-10^{-6}$"]) / 2)


@pytest.mark.parametrize(
    ("quantity", "function", "labels"),
    [
        ("select", lambda risks, n, alpha: -5, ["candidates", "n", "alpha"]),
        ("penalty", lambda n, alpha, weight: float("inf"), ["n", "alpha", "weight"]),
        ("binary_kl", lambda p, q: 1 / 0, ["p", "q"]),
    ],
)
def test_broken_implementations_are_drawn(quantity, function, labels):
    figure = exact.check(quantity, function, extremes=True).plot()
    assert [axes.get_xlabel() for axes in figure.axes] == labels
    assert figure._repr_png_().startswith(b"\x89PNG")


def chance(n, p, counts):
    return sum(comb(n, k) * p**k * (1 - p) ** (n - k) for k in counts)


def test_the_miss_curve_has_both_ends_of_each_jump():
    figure = exact.coverage(lambda k, n: (k + 1) / n, 8, "0.05").plot()
    risks, misses = line(figure, "miss probability")
    assert misses[risks == 0.5] == pytest.approx([chance(8, 0.5, range(k)) for k in (3, 4)])
    assert line(figure, "worst case")[1] == pytest.approx(misses.max())


@pytest.mark.parametrize(
    ("side", "counts"), [("both", [0, 1, 2, 8, 9, 10]), ("upper", [0, 1, 2]), ("lower", [8, 9, 10])]
)
def test_the_curve_of_an_event_counts_every_candidate(side, counts):
    result = exact.simultaneous_miss("0.23", 10, "0.1", 3, side=side)
    risks, misses = line(result.plot(), "miss probability")
    assert misses[risks == 0.5] == pytest.approx(1 - (1 - chance(10, 0.5, counts)) ** 3)


def test_rounding_draws_no_peak_where_two_intervals_meet():
    result = exact.simultaneous_miss("0.1", 100, "0.1")
    assert line(result.plot(), "miss")[1].max() == pytest.approx(float(result.probability))


@pytest.mark.parametrize(("words", "status"), COMMANDS)
def test_commands_draw_and_take_no_name_for_mathematics(folder, words, status):
    done = run(*words, "--plot", "a.SVG")
    assert done.exit_code == status
    assert ElementTree.parse(folder / "a.SVG").getroot().tag.endswith("svg")
    assert ("exact: note: a.SVG: Glyph" in done.stderr) == (words[0] == "select")


@pytest.mark.parametrize("words", [words for words, _ in COMMANDS[:3]])
@pytest.mark.parametrize(
    ("file", "message"),
    [("a.png", "install matplotlib"), ("t.csv", "ends in .png"), ("no/a.png", "cannot be written")],
)
def test_a_picture_that_cannot_be_made_is_refused_first(folder, monkeypatch, words, file, message):
    if file == "a.png":
        monkeypatch.setitem(sys.modules, "matplotlib", None)
    done = run(*words, "--plot", file)
    assert (done.exit_code, done.stdout) == (2, "")
    assert message in done.stderr
    assert {path.name for path in folder.iterdir()} == {*FILES}


def test_nothing_is_imported_early_and_pyplot_never(tmp_path):
    script = """if True:
        import sys, exact
        choice = exact.select([0.1, 0.2], 10, 0.1)
        assert "exact.display" not in sys.modules
        assert choice._repr_html_() and "matplotlib" not in sys.modules
        choice.plot("a.png")
        assert "matplotlib.pyplot" not in sys.modules
    """
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == 0
