"""A pytest test of one case, which needs nothing of this package. All text goes through `repr`."""

import ast
import json
import keyword
import os
from typing import Any

from exact.oracle.cases.findings import Finding
from exact.oracle.cases.selector_subject import SelectorSubject
from exact.oracle.cases.subject import Subject
from exact.oracle.targets import Command, Function, Target


def test(subject: Subject, target: Target, finding: Finding) -> str:
    calling, tolerance = target.calling, subject.settings.tolerance
    arguments = {theirs: finding.inputs[ours] for theirs, ours in target.keywords.items()}
    imports: list[str] = []
    steps: list[str] = []
    if isinstance(target, Command):
        imports = ["import json", "import subprocess"]
        line = json.dumps({**calling.fixed, **arguments}) + "\n"
        steps = [
            f"line = {line!r}",
            f"answer = subprocess.check_output({target.words!r}, input=line, text=True)",
        ]
        call = "json.loads(answer.splitlines()[-1])"
        if calling.pick is not None:
            call += f"[{calling.pick!r}]"
        elif subject.end:
            imports[0] = "import re"
            call = r"""map(float, re.findall(r"[^][,\s]+", answer.splitlines()[-1]))"""
    elif isinstance(target, Function):
        call = _python_call(target, arguments, imports, steps)
    else:
        steps = ["# Call the code that made the record."]
        call = f"implementation({_listed({name: repr(x) for name, x in arguments.items()})})"
    if isinstance(subject, SelectorSubject):
        indices = range(len(finding.inputs["risks"]) + 1)
        right = [i for i in indices if subject.judge("", finding.inputs, i).kind == "pass"]
        claim = f"got in {right}"
    else:
        expected = repr(finding.expected).replace("inf", "1e999")
        allowance = tolerance.allowance(finding.expected)
        got = subject.end or "got"
        claim = f"abs({got} - {expected}) <= {allowance:{'' if tolerance.ulps else '.3g'}}"
    name = subject.name if subject.name.isidentifier() else "formula"
    if convention := subject.settings.convention:
        steps.insert(0, f"# Under the convention {dict(convention)!r}.")
    steps += (
        [f"lower, upper = {call}", "assert lower <= upper"] if subject.end else [f"got = {call}"]
    )
    body = [f"    {step}" for step in (*steps, f"assert {claim}")]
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


def _python_call(
    target: Function, arguments: dict[str, Any], imports: list[str], steps: list[str]
) -> str:
    """The expression, with the `imports` and the `steps` that it needs added to those lists."""
    calling = target.calling
    written = {name: repr(x) for name, x in {**arguments, **calling.fixed}.items()}
    arrays, gathered = target.array_names(arguments)
    for name in arrays:
        written[name] = f"numpy.array({[arguments[name]] if name in gathered else written[name]})"
    if target.call is None:
        call = f"{_reached(target, imports)}({_listed(written)})"
    else:
        steps += _names_of_module(target, imports)
        steps += [f"{name} = {x}" for name, x in written.items()]
        call = ast.unparse(ast.parse(target.call.strip(), mode="eval"))
        call = call if calling.pick is None else f"({call})"
    if isinstance(pick := calling.pick, str):
        steps.append(f"result = {call}")
        call = f"getattr(result, {pick!r}) if hasattr(result, {pick!r}) else result[{pick!r}]"
    elif pick is not None:
        call += f"[{pick}]"
    if arrays:
        imports.insert(0, "import numpy")
        call = f"numpy.ravel({call})" + "[0]" * (not target.shape)
    return call


def _names_of_module(target: Function, imports: list[str]) -> list[str]:
    source, names = str(target.function), target.module_names()
    if source.endswith(".py"):
        imports += _for_file(source)
        return [f"{name} = runpy.run_path({source!r})[{name!r}]" for name in names]
    imports += [f"from {source} import {', '.join(names)}"] if names else []
    if (package := source.partition(".")[0]) not in names and f"{package}." in str(target.call):
        imports.insert(0, f"import {source}")
    return []


def _for_file(source: str) -> list[str]:
    """The file may import its neighbours."""
    folder = os.path.dirname(source)
    return [
        "import runpy",
        *(["import sys", "", f"sys.path.insert(0, {folder!r})"] if folder else []),
    ]


def _reached(target: Function, imports: list[str]) -> str:
    function = target.function
    if isinstance(function, str):
        source, _, path = function.rpartition(":")
    else:
        source, path = (getattr(function, x, None) or "" for x in ("__module__", "__qualname__"))
    head, dot, rest = path.partition(".")
    if not _is_name(path):
        path = target.label if _is_name(target.label) else "implementation"
    elif source.endswith(".py"):
        imports += _for_file(source)
        path = f"runpy.run_path({source!r})[{head!r}]{dot}{rest}"
    elif _is_name(source) and source != "__main__":
        imports.append(f"from {source} import {head}")
    return path
