"""The audit as an HTML page."""

import os
import re
import shutil
import subprocess
from unicodedata import normalize

import pytest
from commands import run_apart
from display.pages import MARKUP, Parsed

import exact
from exact.audit.coq import Outcome, Replay
from exact.audit.library import library
from exact.display.mathml import typeset
from exact.syntax.parser import parse_term
from exact.terms.latex import for_reading
from exact.terms.line_breaks import groups

LONG = " + ".join(f"x^{i}" for i in range(2, 60))
FLAWED = f"""\
# </pre><script>alert(1)</script> \u202e
theorem chain  # {MARKUP}
  let x : real
  let n : int
  assume positive: x > 0
  assume large: x > 5
  define y = x + 1
  show x < y < x + 2
  show x + 1 > 2 by positive
  show log(x - 6) < x
  show x > {"1" * 120}
  show {LONG} < sqrt({LONG})

# about clash
theorem clash
  let x : real
  assume x > 1, x < 7, x < 0
  show x = 2

counterexample no_union
  let n : int
  let alpha : real
  let R : index -> real
  sample Rhat[k] : mean of n in [0, 1] with expectation R[k]
  assume n >= 1, 0 < alpha < 1
  show P(exists k: abs(Rhat[k] - R[k]) > penalty(n=n, alpha=alpha)) <= alpha

theorem tangent
  let x : real
  assume x > 0
  show log(x) <= x - 1
"""
TRUE = "theorem t  let x : real  show x^2 >= 0"


@pytest.fixture(scope="module")
def audit():
    return exact.audit_text(FLAWED, MARKUP + "\udcff.proof")


@pytest.fixture(scope="module")
def page(audit):
    return Parsed(audit.to_html(source=True))


def symbols(html):
    """What is typeset, without spacing and with plain letters."""
    return re.sub(r"[\s\u2061]", "", normalize("NFKC", Parsed(html).text))


def test_users_text_stays_text(page):
    assert not {"script", "img", "link", "iframe"} & {*page.tags}
    assert f"Audit of {MARKUP}\\udcff.proof" in page.text
    assert "# </pre><script>alert(1)</script> \\u202e" in page.text


def test_the_page_loads_nothing(audit, page):
    links = [x for name, x in page.attributes if name in ("href", "src")]
    assert {link.removeprefix("#") for link in links} == {
        x for name, x in page.attributes if name == "id"
    }
    assert not re.search(r"url\(|@import|https?:", audit.to_html())


def test_it_says_all_that_the_text_report_says(audit, page):
    details = re.findall(r"^    (?! *\d* \| |line )(.*)", str(audit), re.MULTILINE)
    assert any(line.startswith("cause: the union bound") for line in details)
    assert any("coin" in line for line in details)
    assert [line for line in details if line not in page.text] == []
    for words in ("log(x - 6) needs x - 6 > 0", "refuted, as intended", "conclusion: x < x + 2"):
        assert words in page.text


def test_steps_are_typeset_with_the_abbreviations_that_they_use(audit):
    text = symbols(audit.to_html())
    for row in ("definey=x+1", "line8x<yproved", "line8<x+2proved", "line9x+1>2refuted"):
        assert row in text
    assert "nopointmeetstheseassumptionsline17x>1,x<0Steps" in text


def test_names_that_would_look_alike_are_kept_apart_across_a_block():
    text = "theorem t  let R_j : real  let j : index  let R : index -> real"
    page = symbols(exact.audit_text(f"{text}  assume R_j > 0  show R[j] > 0").to_html())
    assert "R_j>0Stepsline1Rj>0refuted" in page


def test_a_refuted_step_names_the_assumptions_that_it_left_out(page):
    assert page.text.count("the point need not meet: large") == 1


def test_a_long_witness_is_given_in_full():
    result = exact.audit_text(f"theorem t  let x : real  assume x = {'12' * 60}  show x < 0")
    assert f"x = {'12' * 60}" in Parsed(result.to_html()).text.partition("As it was written")[0]


def test_each_line_of_the_source_is_shown_once_with_its_block(audit):
    sources = re.findall(r"<pre>(.*?)</pre>", audit.to_html(source=True), re.DOTALL)
    spans = [[int(line.split()[0]) for line in source.split("\n")] for source in sources]
    assert [(lines[0], lines[-1]) for lines in spans] == [(1, 12), (14, 18), (20, 26), (28, 31)]


def test_comments_and_folders_are_left_out_unless_asked_for():
    text = """# secret remark
    theorem t from "secret/paper.tex:3"  let x : real  # secret
      unread "x is small" from "C:\\secret\\paper.tex:4"
      show $x^2 \\ge 1$ from "secret/paper.tex:5"
    """
    audit = exact.audit_text(text, "/home/secret/review.proof")
    assert "secret" not in audit.to_html()
    assert all(name in audit.to_html() for name in ("review.proof", "paper.tex:4", "paper.tex:5"))
    assert all(x in audit.to_html(source=True) for x in ("secret remark", "/home/secret/review"))


def test_the_page_shows_what_a_block_takes_for_granted():
    text = """theorem t  opaque norm : real  random X : real  unread "X is small" about X
      assume always X <= norm  given X < 1  show X < 2"""
    page = Parsed(exact.audit_text(text).to_html()).text
    wanted = "always ", "known of norm", "not used: X is small", "follows from 1 given step"
    assert [words for words in wanted if words not in page] == []


def test_the_blocks_of_one_theorem_are_one_section_with_its_steps_in_order():
    text = """
    theorem a "Lemma 3" from "p.tex:10"  show 1 < 2 from "p.tex:12"  show 5 < 4 from "p.tex:16"
    theorem b "Lemma 3" from "p.tex:10"  show 1 < 3 from "p.tex:14"
    """
    page = exact.audit_text(text).to_html()
    assert page.count("<h2>Lemma 3") == 1
    assert re.findall(r">p\.tex:(\d+)<", page) == ["12", "14", "16"]
    assert "Lemma 3 has a fault; 2 proved; 1 refuted at p.tex:16." in page


def test_the_page_follows_the_order_and_numbering_of_the_paper():
    text = """
    theorem helper "Lemma 3" from "p.tex:90"  show 1 < 2
    theorem main "Theorem 1" from "p.tex:10"  show 1 < 3 by helper
    """
    headings = re.findall(r"<h2>(\w+ \d)", exact.audit_text(text).to_html())
    assert headings == ["Theorem 1", "Lemma 3"]


def test_it_lists_what_was_trusted(page):
    trusted = page.text.partition("What was trusted")[2]
    assert "log_le_sub_one" in trusted
    assert "floor" not in trusted
    assert "Coq was not asked" in trusted
    assert "loss_range=1" in page.text


def test_a_rejection_by_coq_is_shown():
    audit = exact.audit_text(TRUE)
    outcomes = {audit["t"].steps[0].step: Outcome("rejected", MARKUP)}
    replay = Replay(audit, outcomes, {}, {}, {}, ("classic",))
    page = Parsed(replay.to_html())
    assert f"Coq: rejected: {MARKUP}" in page.text
    assert "Coq, steps: 1 rejected" in page.text
    assert "classic" in page.text
    assert "Coq, steps: 1 rejected" in Parsed(replay._repr_html_()).text


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("a - (b - c)*(d + 1)", "a−(b−c)⋅(d+1)"),
        ("-x + min(a + b, -c)", "−x+min(a+b,−c)"),
        ("abs(a - b) + my_rate*alpha", "|a−b|+my_rateα"),
        ("exp(x/2 + 1) - 1", "exp(x2+1)−1"),
    ],
)
def test_cutting_a_formula_loses_nothing(text, shown):
    assert symbols(typeset(parse_term(text))) == shown


@pytest.mark.parametrize(
    ("text", "pieces"),
    [
        ("a + 2*(b - c)", [["a"], [" + 2 (b", " - c)"]]),
        ("sqrt(a + b) - x^(n + 1)", [[r"\sqrt{a + b}"], [" - x^{n + 1}"]]),
        ("log(1/2 + a)", [[r"\log\left(\frac{1}{2} + a\right)"]]),
        ("2*rate*x + y", [[r"2\; \mathrm{rate}\; x"], [" + y"]]),
    ],
)
def test_a_line_breaks_only_outside_braces_and_tall_brackets(text, pieces):
    assert groups(for_reading(parse_term(text))) == pieces


def test_only_a_formula_too_wide_for_paper_is_repeated_as_text():
    long_sum = " + ".join(["x"] * 60)
    assert "faint" not in typeset(parse_term(long_sum))
    assert "faint" in typeset(parse_term(f"sqrt({long_sum})"))


def test_every_statement_of_the_library_can_be_typeset():
    problems = [step.problem for theorem in library() for step in theorem.steps]
    statements = {x for problem in problems for x in (*problem.assumptions, problem.claim)}
    assert [x for x in statements if "<math" not in typeset(x)] == []


def test_the_command_writes_the_page_and_keeps_its_status(tmp_path):
    (tmp_path / "a.proof").write_text("theorem t  let α : real  show α > 0", "utf-8")
    done = run_apart("audit", "a.proof", "--html", "a.html", "--html-source", folder=tmp_path)
    assert (done.returncode, done.stderr) == (1, "")
    assert "theorem t: refuted" in done.stdout
    assert "α > 0" in Parsed((tmp_path / "a.html").read_text("utf-8")).text


@pytest.mark.parametrize(
    "options",
    [["a.txt"], ["link"], ["hard"], ["b.proof"], ["no/a.html"], ["."], ["x", "--save", "./x"]],
)
def test_a_bad_target_is_refused_before_the_audit(tmp_path, options):
    (source := tmp_path / "a.txt").write_text(TRUE)
    (tmp_path / "link").symlink_to(source)
    (tmp_path / "hard").hardlink_to(source)
    done = run_apart("audit", "a.txt", "--html", *options, folder=tmp_path)
    assert (done.returncode, done.stdout, source.read_text()) == (2, "", TRUE)


def test_python_does_not_overwrite_an_audited_file(tmp_path):
    (source := tmp_path / "a.txt").write_text(TRUE)
    audit = exact.audit_files(source)
    with pytest.raises(exact.InputError, match="would overwrite"):
        audit.to_html(source)
    assert audit.to_html(tmp_path / "a.html") == (tmp_path / "a.html").read_text("utf-8")
    assert source.read_text() == TRUE


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_long_formulas_do_not_widen_the_page_in_a_browser(audit, tmp_path):
    """The page forbids scripts, so a frame around it does the measuring."""
    audit.to_html(tmp_path / "a.html")
    (tmp_path / "frame.html").write_text(
        '<iframe src="a.html" width="360" onload="const page = this.contentDocument;'
        "document.title = [page.documentElement.scrollWidth <= 360, page.images.length,"
        "page.querySelector('math') instanceof this.contentWindow.MathMLElement]\"></iframe>"
    )
    flags = ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-sync", "dump-dom"]
    flags += ["disable-background-networking", "disable-component-update"]
    flags += ["allow-file-access-from-files", f"user-data-dir={tmp_path / 'profile'}"]
    flags += ["no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = ["chromium", *(f"--{flag}" for flag in flags), (tmp_path / "frame.html").as_uri()]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert "<title>true,0,true</title>" in done.stdout
