"""These tests need Coq. Without it they are skipped, except in CI, where they fail."""

import os

import pytest

from exact.audit.coq import theory
from exact.audit.coq.programs import Programs, installation
from exact.base.errors import InputError


@pytest.fixture(scope="session")
def compiled(pytestconfig):
    """The theory, compiled into the cache of pytest, where it stays until it changes."""
    try:
        installed = installation()
    except InputError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(pytestconfig.cache.mkdir("coq")))
        with Programs() as programs:
            folder = theory.compiled(theory.bundled(), installed, programs)
        yield folder


@pytest.fixture(scope="session")
def loaded(compiled):
    with Programs() as programs, programs.session(compiled) as session:
        for line in theory.preamble(theory.bundled()):
            session.ask(line)
        yield session


@pytest.fixture
def coq(loaded):
    """A Coq with the theory loaded, which forgets what the test defines."""
    loaded.ask("Definition before_the_test := tt.")
    yield loaded
    loaded.ask("Reset before_the_test.")
