"""A Coq that cannot be used is named as the cause, and a refusal leaves nothing behind."""

import os
import shutil

import pytest
from commands import run

from exact.audit.coq import theory

TRUE = "theorem good  let x : real  assume x > 0  show x < 2*x\n"


@pytest.fixture
def proof(tmp_path):
    (path := tmp_path / "a.proof").write_text(TRUE)
    return path


def test_without_coq_the_message_says_how_to_install_it(proof, monkeypatch):
    monkeypatch.setenv("PATH", str(proof.parent))
    done = run("audit", proof, "--coq")
    assert (done.exit_code, done.stdout) == (2, "")
    assert "opam install coq.8.16.1 " in done.stderr
    assert "apt install coq libcoq-coquelicot libcoq-interval" in done.stderr
    assert run("audit", proof).exit_code == 0


@pytest.mark.skipif(os.name != "posix", reason="the stand-in for Coq is a shell script")
@pytest.mark.parametrize("version", ["Rocq 9.0.0", "Coq 8.20.1", "Coq 8.1"])
def test_another_version_is_named(proof, monkeypatch, version):
    script = proof.with_name("coqtop")
    script.write_text(f"#!/bin/sh\necho 'Welcome to {version} <prompt></prompt>'\nread line\n")
    script.chmod(0o755)
    shutil.copy(script, proof.with_name("coqc"))
    monkeypatch.setenv("PATH", str(proof.parent))
    done = run("audit", proof, "--coq")
    assert (done.exit_code, done.stdout) == (2, "")
    assert f"coqtop is {version}. Install" in done.stderr


def test_a_theory_that_does_not_build_rejects_no_proof(compiled, proof, monkeypatch):
    monkeypatch.setattr(theory, "bundled", lambda: {"One": "Definition one := two."})
    done = run("audit", proof, "--coq")
    assert (done.exit_code, "rejected" in done.output) == (2, False)
    assert "the theory does not build" in done.stderr


def test_a_refused_audit_makes_no_folder(compiled, proof):
    proof.write_text("theorem show")
    assert run("audit", proof, "--coq-dir", proof.parent / "new" / "replay").exit_code == 2
    assert list(proof.parent.iterdir()) == [proof]


@pytest.mark.parametrize("target", [".", "a.proof", "a.proof/replay"])
def test_a_folder_with_other_files_is_left_alone(compiled, proof, monkeypatch, target):
    monkeypatch.chdir(proof.parent)
    done = run("audit", proof, "--coq-dir", target)
    assert (done.exit_code, done.stderr.startswith(f"exact: {target}: ")) == (2, True)
    assert [(path, path.read_text()) for path in proof.parent.iterdir()] == [(proof, TRUE)]
