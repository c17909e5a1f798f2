"""Serves one Python function over JSON lines, in the interpreter of the code under test.

So it needs only the standard library of Python 3.8. The first line in says which function, and the
first line out describes it. Each later line in holds several calls. Each answer is sent at once,
on a line of its own, so that a crash or a hang shows which call it was.
"""

from __future__ import annotations

import ast
import builtins
import importlib
import importlib.util
import inspect
import json
import numbers
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import suppress
from typing import Any


class MissingName(Exception):
    """Its arguments are a name that was not found and the names that are there."""


def load_module(source: str) -> Any:
    if not source.endswith(".py"):
        return importlib.import_module(source)
    sys.path.insert(0, os.path.dirname(os.path.abspath(source)))
    name = os.path.basename(source)[:-3]
    spec: Any = importlib.util.spec_from_file_location(name, source)
    module = importlib.util.module_from_spec(spec)
    sys.modules.setdefault(name, module)
    spec.loader.exec_module(module)
    return module


def load_named(source: str, name: str) -> tuple[Any, dict[str, Any]]:
    found = load_module(source)
    for part in name.split("."):
        if not hasattr(found, part):
            raise MissingName(part, dir(found))
        found = getattr(found, part)
    if not callable(found):
        raise TypeError(f"{name} is not a function")
    return found, describe(found)


def load_pickled(pickled: str, path: list[str], module: str | None) -> tuple[Any, dict[str, Any]]:
    """Its module is imported for the settings that it makes, such as a library's precision."""
    import decimal
    import pickle

    sys.path[:] = path
    if module:
        with suppress(Exception):
            importlib.import_module(module)
    function, context, bits, depth, digits = pickle.loads(bytes.fromhex(pickled))
    sys.setrecursionlimit(depth)
    sys.set_int_max_str_digits(digits)
    decimal.setcontext(context)
    if bits and "mpmath" in sys.modules:
        sys.modules["mpmath"].mp.prec = bits
    return function, describe(function)


def load_expression(source: str, call: str) -> tuple[Any, dict[str, Any]]:
    """Any name that the expression reads may be a parameter, which then hides the module's."""
    module, tree = load_module(source), ast.parse(call.strip(), "--call", "eval")
    code, nodes = compile(tree, "--call", "eval"), list(ast.walk(tree))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    bound = {node.id for node in names if isinstance(node.ctx, ast.Store)}
    bound |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    read = list(dict.fromkeys(node.id for node in names))
    package = module.__name__.partition(".")[0]
    scope = {} if source.endswith(".py") else {package: sys.modules[package]}
    members = [name for name in read if hasattr(module, name)]
    scope.update({name: getattr(module, name) for name in members})
    known = {*scope, *bound, *dir(builtins)}

    def function(**arguments: Any) -> Any:
        return eval(code, {**scope, **arguments})  # noqa: S307

    needed = [name for name in read if name not in known]
    return function, {"named": read, "needed": needed, "members": members, "known": dir(module)}


def describe(function: Any) -> dict[str, Any]:
    """Its parameters by kind. It is `open` if it takes any keyword."""
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):
        return {"open": True}
    named = [p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    chosen = getattr(function, "keywords", None) or ()  # by functools.partial
    return {
        "named": [p.name for p in named],
        "positional": [p.name for p in named if p.kind != p.KEYWORD_ONLY],
        "needed": [p.name for p in named if p.default is p.empty],
        "numeric": [p.name for p in named if p.name not in chosen and _may_be_number(p.default)],
        "open": any(p.kind == p.VAR_KEYWORD for p in parameters),
    }


def _may_be_number(default: object) -> bool:
    """A switch, a word or a function does not stand in for a number. Nor does `Parameter.empty`."""
    return not (isinstance(default, (bool, str)) or callable(default))


def plain(result: Any) -> Any:
    """A number that JSON can carry, or else the text of what was returned."""
    if isinstance(result, float):
        return float(result)
    if getattr(result, "size", None) == 1 and hasattr(result, "item"):
        result = result.item()
    if isinstance(result, (bool, complex, str)) or hasattr(result, "__len__"):
        return repr(result)[:200]
    try:
        if isinstance(result, numbers.Integral) and abs(int(result)) < 2**1023:
            return int(result)
        return float(result)
    except OverflowError:
        return float("inf") if result > 0 else float("-inf")
    except (TypeError, ValueError):
        return repr(result)[:200]


def flatten(result: Any, shape: list[int]) -> list[Any]:
    """The numbers of nested sequences with these lengths. Raises `TypeError` for another shape."""
    if not shape:
        return [plain(result)]
    items = list(
        result.tolist() if getattr(result, "ndim", 0) == 1 and hasattr(result, "tolist") else result
    )
    if len(items) != shape[0] or isinstance(result, (str, dict, set)):
        raise TypeError
    if len(shape) == 1:
        return [x if type(x) is float else plain(x) for x in items]
    return [x for item in items for x in flatten(item, shape[1:])]


def answer(function: Any, request: dict[str, Any], arguments: Any, count: int | None) -> str:
    """The reply to a call, which stands for `count` cases if they are gathered into arrays."""
    pick, shape = request["pick"], request["shape"]
    if request["arrays"]:
        import numpy

        arguments.update({name: numpy.array(arguments[name]) for name in request["arrays"]})
    result = function(*[arguments.pop(place) for place in request["places"]], **arguments)
    if pick is not None:
        by_name = isinstance(pick, str) and hasattr(result, pick)
        result = getattr(result, pick) if by_name else result[pick]
    if type(result) is float and not shape and count is None:
        return repr(result)  # the usual answer, which is quicker to write and to read bare
    try:
        if count is None:
            return json.dumps(flatten(result, shape))
        parts = list(result) if shape else [result]
        found = flatten([numpy.ravel(part) for part in parts], [shape[0] if shape else 1, count])
        return json.dumps([x for at in range(count) for x in found[at::count]])
    except TypeError:
        return json.dumps({"misshapen": repr(result)[:200]})


def answers(function: Any, request: dict[str, Any]) -> Iterator[str]:
    for arguments, count in request["calls"]:
        try:
            reply = answer(function, request, arguments, count)
        except BaseException as error:
            reply = json.dumps(_error(error))
        yield reply


def _error(error: BaseException) -> dict[str, Any]:
    kind = type(error).__name__
    return {"error": f"{kind}: {error}"[:300], "kind": kind}


def serve() -> None:
    # The protocol moves to descriptors of its own, out of reach of prints and reads.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    warnings.simplefilter("ignore")

    def send(reply: str) -> None:
        replies.write(reply.encode() + b"\n")
        replies.flush()

    loader, arguments = json.loads(requests.readline())
    try:
        function, greeting = globals()[loader](*arguments)
    except MissingName as missing:
        greeting = {"missing": missing.args[0], "known": missing.args[1]}
    except BaseException as error:
        greeting = _error(error)
    send(json.dumps(greeting))
    for request in map(json.loads, requests):
        for reply in answers(function, request):
            send(reply)


if __name__ == "__main__":
    sys.path[0] = os.getcwd()
    serve()
