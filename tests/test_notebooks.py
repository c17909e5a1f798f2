"""Each notebook runs, and prints what it was committed with."""

from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

NOTEBOOKS = sorted((Path(__file__).parent.parent / "notebooks").glob("*.ipynb"))


def printed(notebook):
    return ["".join(out.get("text", "") for out in c.get("outputs", ())) for c in notebook.cells]


@pytest.mark.filterwarnings("ignore:::jupyter_client", "ignore:::jupyter_core")
@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_notebook(path):
    notebook = nbformat.read(path, as_version=4)
    committed = printed(notebook)
    assert any(committed)
    assert printed(NotebookClient(notebook, timeout=300).execute()) == committed
