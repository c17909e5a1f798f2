"""What the wheel holds and what the package offers."""

import os
import subprocess
import sys
import sysconfig
import tomllib
from fnmatch import fnmatch
from pathlib import Path

import pytest

import exact

ROOT = Path(__file__).parent.parent
SETUP = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]


def test_every_folder_of_code_is_packaged():
    folders = {".".join(path.parent.relative_to(ROOT).parts) for path in ROOT.glob("exact/**/*.py")}
    assert set(SETUP["packages"]) == folders | {"exact.proofs", "exact.proofs.coq"}


@pytest.mark.parametrize("folder", ["exact", "proofs"])
def test_every_data_file_is_packaged(folder):
    files = (path for path in (ROOT / folder).rglob("*.*") if path.suffix not in (".py", ".pyc"))
    patterns = [f"*/{pattern}" for pattern in SETUP["package-data"]["*"]]
    assert [path for path in files if not any(fnmatch(str(path), p) for p in patterns)] == []


@pytest.mark.parametrize("name", exact.__all__)
def test_every_public_name_has_a_docstring(name):
    assert getattr(exact, name).__doc__


def test_the_proofs_are_found_in_a_clone_that_is_not_installed():
    script = "import exact.proofs; print(exact.proofs.__file__)"
    # Without `site` there is no editable installation, and only the libraries are on the path.
    path = os.environ | {"PYTHONPATH": sysconfig.get_path("purelib")}
    found = subprocess.check_output([sys.executable, "-S", "-c", script], cwd=ROOT, env=path)
    assert Path(found.decode().strip()).parent.samefile(ROOT / "proofs")
