"""A child answers in time or says why not, and nothing outlives the process that started it."""

import os
import pickle
import select
import signal
import subprocess
import sys

import pytest

from exact.base.processes import Child, ChildEnded, ChildTimeout, python_child

LONG = 60


def python(code, **options):
    return Child([sys.executable, "-Suc", code], **options)


def test_much_input_and_output_do_not_block_each_other():
    data = os.urandom(2**24 + 12345)
    with python("import shutil, sys; shutil.copyfileobj(open(0, 'rb'), open(1, 'wb'))") as child:
        child.send(data, last=True)
        assert child.read(len(data), LONG) == data
        assert (child.read_to_end(LONG), child.status) == (b"", 0)


def test_an_ending_keeps_the_output_the_errors_and_the_status():
    with python("import sys; print('a>b', end=''); sys.exit('sorry')") as child:
        assert child.readline(LONG, ending=b">") == b"a>"
        with pytest.raises(ChildEnded):
            child.readline(LONG)
        assert (child.read_to_end(), child.status, child.errors().strip()) == (b"b", 1, "sorry")


def test_errors_may_be_merged_and_the_folder_and_environment_set(tmp_path):
    code = "import os, sys; sys.exit(os.environ['WORD'] + os.listdir()[0])"
    (tmp_path / "b").touch()
    with python(code, folder=tmp_path, environment={"WORD": "a"}, merge_errors=True) as child:
        assert child.read_to_end(LONG).strip() == b"ab"


@pytest.mark.parametrize(
    ("code", "seconds"),
    [
        ("input()", 0.05),
        ("import os; os.close(1); input()", 0.05),
        ("while 1: print(end='x' * 9999)", LONG),
    ],
)
def test_silence_and_endless_lines_time_out(code, seconds):
    with python(code) as child:
        with pytest.raises(ChildTimeout):
            child.readline(seconds)
        assert child.status is None
    assert child.status is not None


def test_a_grandchild_that_holds_the_pipe_does_not_hide_the_end():
    code = "import subprocess, sys; subprocess.Popen([sys.executable, '-Sc', 'input()'])"
    with python(code) as child, pytest.raises(ChildEnded):
        child.readline(LONG)


def test_a_missing_program_is_an_os_error():
    with pytest.raises(FileNotFoundError):
        Child(["no-such-program"])


def test_a_function_runs_in_a_fresh_interpreter(tmp_path, monkeypatch):
    (tmp_path / "doubling.py").write_text(
        "import pickle, sys\nprint('noise')\n"
        "def serve(requests, replies):\n"
        "    pickle.dump((2 * pickle.load(requests), 'pytest' in sys.modules), replies)\n"
        "    replies.flush()\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    with python_child(__import__("doubling").serve) as child:
        child.send(pickle.dumps("ab"))
        assert pickle.load(child) == ("abab", False)


@pytest.mark.skipif(os.name != "posix", reason="needs signals and named pipes")
@pytest.mark.parametrize("name", ["SIGHUP", "SIGTERM", "SIGINT", "SIGKILL"])
def test_nothing_outlives_a_signal(name, tmp_path):
    """The child and the grandchild hold a named pipe open, so its end shows that both are gone."""
    os.mkfifo(pipe := tmp_path / "pipe")
    script = 'exec > "$0"; trap "" HUP INT TERM; sleep 600 & echo ready; wait'
    code = (
        "import signal, sys; from exact.base.processes import Child\n"
        "signal.signal(signal.SIGHUP, signal.SIG_DFL)\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "Child(['sh', '-c', *sys.argv[1:]]).read_to_end()"
    )
    command = [sys.executable, "-c", code, script, pipe]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as parent, open(pipe, "rb") as held:
        assert held.readline() == b"ready\n"
        parent.send_signal(getattr(signal, name))
        assert select.select([held], [], [], LONG)[0]
        assert held.read() == b""
