"""The command line, run inside the test's process or in a new one."""

import os
import subprocess
import sys

from click.testing import CliRunner

from exact.cli.main import main


def run(*words, input=None):
    """Run `exact WORDS` here, and return Click's result. A traceback fails the test."""
    return CliRunner().invoke(main, [*map(str, words)], input, catch_exceptions=False)


def run_apart(*words, folder=None, **environment):
    """Run `exact WORDS` in a new interpreter, and return the completed process."""
    command = [sys.executable, "-c", "from exact.cli.main import main; main()", *map(str, words)]
    return subprocess.run(
        command, cwd=folder, env=os.environ | environment, capture_output=True, text=True
    )
