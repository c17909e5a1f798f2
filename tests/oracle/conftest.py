"""Most tests here are about verdicts, and need not pay for a new interpreter for each function."""

import json
import warnings

import pytest

from exact.oracle.targets import Function, function_server


class ServedHere:
    """Stands in for the child process of a `Function`."""

    def __init__(self, function):
        self.function, self.replies = function, []

    def send(self, data):
        with warnings.catch_warnings(action="ignore"):
            for request in map(json.loads, data.splitlines()):
                self.replies += map(str.encode, function_server.answers(self.function, request))

    def readlines(self, seconds):
        replies, self.replies = self.replies, []
        return replies

    def end(self):
        pass


@pytest.fixture
def in_process(monkeypatch):
    def load(target):
        target._greeting = function_server.describe(target.function)
        target._child = ServedHere(target.function)
        return target._child

    monkeypatch.setattr(Function, "_load", load)
