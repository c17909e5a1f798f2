"""Mutation testing of the kernel: `python tests/mutate_kernel.py [MODULE | MUTANT]...`. POSIX only.

Works on a copy of the repository. The tests are collected, timed and traced once. Each mutant of a
function then runs, in a forked process, the quickest tests that reach its statement, up to the
first failure. Exits with 1 if a mutant survives that `mutant_reasons.py` does not explain.
Module-level constants and error messages are not mutated.
"""

import ast
import copy
import gc
import json
import os
import resource
import shutil
import signal
import sys
import tempfile
import time
from bisect import bisect
from collections import Counter, defaultdict
from itertools import accumulate
from pathlib import Path
from types import CodeType, FunctionType

import pytest
from mutant_reasons import REASONS

EQUIVALENT = {mutant for mutants in REASONS.values() for mutant in mutants}

SELECTION = "not (a_row_is_true or every_value or test_enumeration)"  # they test tables and Arb
SECONDS, BYTES, KILLERS = 0.7, 2**31, 8
COMPARISONS = {
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.Is: [ast.IsNot],
    ast.IsNot: [ast.Is],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
}
OPERATORS = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Div,
    ast.Div: ast.Mult,
    ast.Pow: ast.Mult,
    ast.Mod: ast.Mult,
    ast.BitOr: ast.BitAnd,
    ast.BitAnd: ast.BitOr,
    ast.FloorDiv: ast.Mult,
}
GLOBALS = {"any": "all", "all": "any", "max": "min", "ZERO": "ONE", "ONE": "ZERO", "abs": "int"}
LOCALS = {"low": "high", "high": "low", "x": "y", "y": "x", "a": "b", "b": "a"}
RELATIONS = {"<": "<=", "<=": "<", ">": ">=", ">=": ">", "=": "<=", "!=": ">="}
RELATIONS |= {"int": "real", "real": "int"}


def altered(node, **fields):
    other = copy.copy(node)
    vars(other).update(fields)
    return other


def without_one(items):
    return [items[:place] + items[place + 1 :] for place in range(len(items))]


def variants(node, function):
    match node:
        case ast.Compare(ops=ops):
            for place, op in enumerate(ops):
                for new in COMPARISONS[type(op)]:
                    yield altered(node, ops=[*ops[:place], new(), *ops[place + 1 :]])
            if len(ops) == 2:
                yield ast.Compare(node.left, ops[:1], node.comparators[:1])
                yield ast.Compare(node.comparators[0], ops[1:], node.comparators[1:])
        case ast.BoolOp(op, values):
            yield altered(node, op=ast.Or() if isinstance(op, ast.And) else ast.And())
            for rest in without_one(values):
                yield altered(node, values=rest) if rest[1:] else rest[0]
        case ast.BinOp(left, op, right):
            yield from (altered(node, op=OPERATORS[type(op)]()), left, right)
        case ast.AugAssign(op=op):
            yield from (altered(node, op=OPERATORS[type(op)]()), ast.Pass())
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.If() | ast.IfExp():
            yield from (altered(node, test=ast.Constant(value)) for value in (True, False))
        case ast.match_case(guard=guard) if guard:
            yield altered(node, guard=None)
        case ast.comprehension(ifs=[_]):
            yield altered(node, ifs=[])
        case ast.Expr(ast.Call()):
            yield ast.Pass()
        case ast.Call(ast.Name("_joined")):
            yield ast.parse("frozenset()", mode="eval").body
        case ast.Call(ast.Attribute(value, "union" | "difference")):
            yield value
        case ast.Tuple(elts, ast.Load()) | ast.List(elts, ast.Load()) | ast.Set(elts) if elts[1:]:
            yield from (altered(node, elts=rest) for rest in without_one(elts))
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value)):
            yield from (ast.Constant(value + 1), ast.Constant(value - 1))
        case ast.Constant(str(text)) if text in RELATIONS:
            yield ast.Constant(RELATIONS[text])
        case ast.Name(name, ast.Load()) if name in GLOBALS:
            yield ast.Name(GLOBALS[name], ast.Load())
        case ast.Name(name, ast.Load()) if name in LOCALS:
            if any(getattr(other, "id", None) == LOCALS[name] for other in ast.walk(function)):
                yield ast.Name(LOCALS[name], ast.Load())


def children(node):
    """Each child with the container and key that hold it, leaving out what is never checked."""
    for field, value in ast.iter_fields(node):
        strict = isinstance(node, ast.keyword) and node.arg == "strict"
        if strict or field in ("annotation", "returns", "decorator_list", "exc"):
            continue
        if isinstance(value, list):
            yield from ((value, place) for place in range(len(value)))
        else:
            yield vars(node), field


def mutations(node, function=None, statement=None):
    """Changes the tree in place. While a change is in force, yields it in words and its place."""
    function = node if isinstance(node, ast.FunctionDef) and not function else function
    for holder, key in children(node):
        if not isinstance(old := holder[key], ast.AST):
            continue
        around = old if isinstance(old, ast.stmt) else statement
        for new in variants(old, function) if function else ():
            shown = node if isinstance(old, ast.Name | ast.Constant) else None
            before = first_line(shown or old)
            holder[key] = new
            yield f"{function.name}: {before} -> {first_line(shown or new)}", around
            holder[key] = old
        yield from mutations(old, function, around)


def first_line(node):
    return ast.unparse(ast.fix_missing_locations(node)).strip().splitlines()[0]


def install(code, functions):
    """Give the live functions their mutated bodies."""
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            for function in functions:
                if function.__code__.co_qualname == inner.co_qualname:
                    function.__code__ = inner
            install(inner, functions)


def forked(job, seconds):
    """What a generator yields in a child process, until it ends, raises or uses up its time."""
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            signal.setitimer(signal.ITIMER_PROF, seconds)
            resource.setrlimit(resource.RLIMIT_AS, (BYTES, BYTES))
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
            with os.fdopen(writing, "w", buffering=1) as pipe:
                for result in job:
                    print(json.dumps(result), file=pipe)
        finally:
            os._exit(0)
    os.close(writing)
    with os.fdopen(reading) as pipe:
        results = [*map(json.loads, pipe)]
    os.waitpid(child, 0)
    return results


def timed(items):
    """Run the tests, and yield the CPU time of each that passes."""
    for item, following in zip(items, [*items[1:], None], strict=False):
        started = time.process_time()
        item.ihook.pytest_runtest_setup(item=item)
        item.runtest()
        item.ihook.pytest_runtest_teardown(item=item, nextitem=following)
        yield time.process_time() - started


def traced(items, files):
    """Yield for each test the lines of the files that it runs."""
    lines = set()

    def note(frame, event, arg):
        if frame.f_code.co_filename in files:
            lines.add((frame.f_code.co_filename, frame.f_lineno))
            return note
        return None

    sys.settrace(note)
    for _ in timed(items):
        yield [*lines]
        lines.clear()


def mutated(items, code, functions):
    install(code, functions)
    yield from timed(items)


class Mutator:
    def __init__(self, paths, named):
        self.paths, self.named, self.tried, self.survivors = paths, named, 0, []

    def pytest_runtestloop(self, session):
        live = [f for f in gc.get_objects() if isinstance(f, FunctionType)]
        gc.freeze()
        times = forked(timed(session.items), 0)
        if len(times) < len(session.items):
            pytest.exit(f"{session.items[len(times)].nodeid} fails unmutated", 2)
        self.times = dict(zip(session.items, times, strict=True))
        items = sorted((x for x in self.times if self.times[x] < SECONDS / 2), key=self.times.get)
        self.reaching = defaultdict(set)
        for item, lines in zip(
            items, forked(traced(items, {*map(str, self.paths)}), 0), strict=True
        ):
            for file, line in lines:
                self.reaching[file, line].add(item)
        for path in self.paths:
            self.mutate(path, [f for f in live if f.__code__.co_filename == str(path)])
        return True

    def mutate(self, path, functions):
        tree, seen, killers = ast.parse(path.read_text("utf-8")), Counter(), []
        for description, statement in mutations(tree):
            seen[description] += 1
            description += f" #{seen[description]}" * (seen[description] > 1)
            if self.named and self.named.isdisjoint((path.stem, description)):
                continue
            lines = range(statement.lineno, statement.end_lineno + 1)
            reaching = set().union(*(self.reaching[str(path), line] for line in lines))
            # What has just killed a mutant is likely to kill the next one too.
            items = [x for x in killers if x in reaching] + self.quickest(reaching - {*killers})
            job = mutated(items, compile(tree, path, "exec"), functions)
            passed = len(forked(job, 3 * sum(map(self.times.get, items)) + SECONDS))
            self.tried += 1
            if passed < len(items):
                killers = [*dict.fromkeys([items[passed], *killers])][:KILLERS]
            else:
                self.survivors.append(description)
                if description not in EQUIVALENT:
                    print(f"survived at {path.name}:{statement.lineno}: {description}", flush=True)

    def quickest(self, items):
        items = sorted(items, key=self.times.get)
        return items[: bisect(list(accumulate(map(self.times.get, items))), SECONDS)]


def main(named):
    with tempfile.TemporaryDirectory() as folder:
        source, root = Path(__file__).parents[1], Path(folder).resolve()
        for old, new in [("exact", "exact"), ("proofs", "exact/proofs"), ("tests", "tests")]:
            shutil.copytree(source / old, root / new, ignore=shutil.ignore_patterns("__pycache__"))
        shutil.copy(source / "pyproject.toml", root)
        sys.path.insert(0, str(root))
        os.chdir(root)
        paths = sorted(root.glob("exact/kernel/[a-z]*.py"))
        mutator = Mutator(paths, set(named))
        options = ["-qs", "-k", SELECTION, "-p", "no:faulthandler", "-p", "no:hypothesispytest"]
        if status := pytest.main([*options, "tests/kernel"], [mutator]):
            return status
    unexplained = [survivor for survivor in mutator.survivors if survivor not in EQUIVALENT]
    survived = len(mutator.survivors)
    print(f"{mutator.tried} mutants, {survived} survived, {len(unexplained)} unexplained")
    return int(bool(unexplained))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
