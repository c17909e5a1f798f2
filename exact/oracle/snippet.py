"""A pytest test of one case, which needs nothing of this package. All text goes through `repr`."""

import json
import keyword
from typing import Any

from exact.oracle.findings import Finding
from exact.oracle.selections import Choices
from exact.oracle.subject import Subject
from exact.oracle.targets import Command, Function, Target


def test(subject: Subject, target: Target, finding: Finding) -> str:
    calling, tolerance = target.calling, subject.settings.tolerance
    arguments = {theirs: finding.inputs[ours] for theirs, ours in target.keywords.items()}
    imports: list[str] = []
    if isinstance(target, Command):
        imports, line = (
            ["import json", "import subprocess"],
            json.dumps({**calling.fixed, **arguments}),
        )
        steps = [
            f"line = {line + chr(10)!r}",
            f"answer = subprocess.check_output({target.words!r}, input=line, text=True)",
        ]
        call = "json.loads(answer.splitlines()[-1])"
        call += "" if calling.pick is None else f"[{calling.pick!r}]"
    elif isinstance(target, Function):
        steps, call = [], _python_call(target, arguments, imports)
    else:
        steps = ["# Call the code that made the record."]
        call = f"implementation({_listed({name: repr(x) for name, x in arguments.items()})})"
    if isinstance(subject, Choices):
        indices = range(len(finding.inputs["risks"]) + 1)
        right = [i for i in indices if subject.judge("", finding.inputs, i).kind == "pass"]
        claim = f"got in {right}"
    else:
        expected = repr(finding.expected).replace("inf", "1e999")
        allowance = tolerance.allowance(finding.expected)
        claim = f"abs(got - {expected}) <= {allowance:{'' if tolerance.ulps else '.3g'}}"
    name = subject.name if subject.name.isidentifier() else "formula"
    body = [f"    {step}" for step in (*steps, f"got = {call}", f"assert {claim}")]
    return "\n".join([*imports, *["", ""] * bool(imports), f"def test_{name}():", *body])


def _is_name(text: str) -> bool:
    return all(part.isidentifier() and not keyword.iskeyword(part) for part in text.split("."))


def _listed(arguments: dict[str, str]) -> str:
    places = sorted((name for name in arguments if name.isdecimal()), key=int)
    named = (
        f"{name}={x}" if _is_name(name) and "." not in name else f"**{{{name!r}: {x}}}"
        for name, x in arguments.items()
        if name not in places
    )
    return ", ".join([*(arguments[place] for place in places), *named])


def _python_call(target: Function, arguments: dict[str, Any], imports: list[str]) -> str:
    calling, function = target.calling, target.function
    written = {name: repr(x) for name, x in {**arguments, **calling.fixed}.items()}
    arrays = [t for t, o in target.keywords.items() if calling.vectorised or o in calling.arrays]
    lists = [name for name in arrays if isinstance(arguments[name], list)]
    for name in lists if calling.vectorised and lists else arrays:
        written[name] = f"numpy.array({written[name] if name in lists else [arguments[name]]})"
    if isinstance(function, str):
        source, _, path = function.rpartition(":")
    else:
        source, path = (getattr(function, x, None) or "" for x in ("__module__", "__qualname__"))
    head, dot, rest = path.partition(".")
    if not _is_name(path):
        path = target.label if _is_name(target.label) else "implementation"
    elif source.endswith(".py"):
        imports.append("import runpy")
        path = f"runpy.run_path({source!r})[{head!r}]{dot}{rest}"
    elif _is_name(source) and source != "__main__":
        imports.append(f"from {source} import {head}")
    call = f"{path}({_listed(written)})"
    if isinstance(calling.pick, str):
        steps = f"(result := {call}), {calling.pick!r}"
        call = (
            f"getattr(result, {calling.pick!r}) if hasattr({steps}) else result[{calling.pick!r}]"
        )
    elif calling.pick is not None:
        call += f"[{calling.pick}]"
    if arrays:
        imports.insert(0, "import numpy")
        call = f"numpy.ravel({call})[0]"
    return call
