"""The whole suite runs in two processes, and a part that is named runs in one.

Property tests are seeded and quick. HYPOTHESIS_PROFILE=thorough makes them random and long.
"""

import os

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=100,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.register_profile(
    "thorough", settings.get_profile("quick"), derandomize=False, max_examples=3000
)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))


@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main(config):
    option = config.option
    whole = not (option.file_or_dir or option.keyword or option.usepdb)
    if whole and option.numprocesses is None and not hasattr(config, "workerinput"):
        option.numprocesses = 2


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a dear fixture go to one process: those of a file, and all that need Coq."""
    for item in items:
        file = item.nodeid.partition("::")[0]
        item.add_marker(pytest.mark.xdist_group("coq" if "/coq/" in file else file))
