"""The examples in the README and the manual, run as they stand."""

import doctest
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def pages_with(kind):
    chosen = [page for page in PAGES if f"```{kind}" in page.read_text()]
    return pytest.mark.parametrize("page", chosen, ids=lambda page: page.name)


@pages_with("pycon")
def test_python_examples(page):
    failed, attempted = doctest.testfile(
        str(page), module_relative=False, optionflags=doctest.ELLIPSIS, encoding="utf-8"
    )
    assert (failed, bool(attempted)) == (0, True)


@pages_with("console")
def test_command_examples(page, tmp_path):
    """`$ cat FILE` supplies a file, `> FILE` writes one, and `...` stands for any text."""
    session = "".join(re.findall(r"```console\n(.*?)```", page.read_text(), re.DOTALL))
    for line, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", session, re.MULTILINE):
        command, _, target = line.partition(" > ")
        program, *arguments = shlex.split(command)
        if program == "cat":
            (tmp_path / arguments[0]).write_text(shown)
            continue
        done = subprocess.run(
            [Path(sys.executable).with_name(program), *arguments],
            cwd=tmp_path,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE if target else subprocess.STDOUT,
            text=True,
        )
        if target:
            (tmp_path / target).write_text(done.stdout)
        seen = done.stderr if target else done.stdout
        assert doctest.OutputChecker().check_output(shown, seen, doctest.ELLIPSIS), (
            f"{line}\n{seen}"
        )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_headings(page):
    for target, anchor in re.findall(r"\]\(([\w./]*)#([\w-]+)\)", page.read_text()):
        text = (page.parent / (target or page.name)).read_text()
        headings = re.findall(r"^#+ (.*)", text.lower(), re.MULTILINE)
        assert anchor in [re.sub(r"[^\w -]", "", x).replace(" ", "-") for x in headings]
