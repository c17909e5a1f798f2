"""The kernel's rules that compute, each as a Coq term. Coq checks them, so they are not trusted."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress

from flint import fmpq

from exact.audit.coq.brackets import Span, brackets
from exact.audit.coq.deduction import Lemmas, placeholders
from exact.audit.coq.notation import ATOM, Notation, integer, symbol_of
from exact.audit.coq.script import CoqLemma, Scope
from exact.audit.coq.sentences import Sentence
from exact.kernel.algebra import constant_sum, is_arithmetic
from exact.kernel.calculus import derivative
from exact.kernel.certificate import RuleError
from exact.kernel.rules import Terms, sides
from exact.terms.term import FALSE, ONE, Term, apply, fold, number, substitute, unknowns

_CONSTRUCTORS = {"neg": "Neg", "+": "Add", "-": "Sub", "*": "Mul", "/": "Div"}
_CONSTRUCTORS |= {"<=": "Le", "<": "Lt", "=": "Eq", ">=": "Ge", ">": "Gt"}
_SLOPES = {"neg": "neg", "+": "add", "-": "sub", "*": "mul", "/": "div", "^": "power"}
_SPARE_BITS = 32
"""Interval's functions lose a few more bits than Arb's."""


class _Expressions:
    """Terms as values of `Linear.expr`, which number their atoms."""

    def __init__(self, nonzero: Collection[Term]) -> None:
        self.atoms: list[Term] = []
        self._nonzero, self._texts = nonzero, {FALSE: "Absurd"}

    def __call__(self, term: Term) -> str:
        stack = [term]
        while stack:
            if (node := stack.pop()) in self._texts:
                continue
            if node.sort != "statement" and not is_arithmetic(node, self._nonzero):
                self._texts[node] = f"(Atom {len(self.atoms) + 1})"
                self.atoms.append(node)
            elif waiting := [arg for arg in node.args if arg not in self._texts]:
                stack += [node, *waiting]
            else:
                self._texts[node] = self._opened(node, [self._texts[arg] for arg in node.args])
        return self._texts[term]

    def _opened(self, node: Term, args: Sequence[str]) -> str:
        if node.op == "num":
            above, below = (f"(Int ({integer(z)}))" for z in (node.value.p, node.value.q))
            return above if node.sort == "int" else f"(Div {above} {below})"
        if node.op == "^":
            return f"(Pow {args[0]} ({integer(node.args[1].value.p)}))"
        return f"({_CONSTRUCTORS[node.op]} {' '.join(args)})"


def _listed(items: Iterator[str]) -> str:
    return f"[{'; '.join(items)}]"


def _tree(atoms: Sequence[str]) -> str:
    """A `Linear.tree` with these at the places 1, 2, 3 and so on."""
    return f"(Node {atoms[0]} {_tree(atoms[1::2])} {_tree(atoms[2::2])})" if atoms else "Leaf"


def linear(scope: Scope, claim: Term, premises: Lemmas, terms: Terms) -> str:
    added = list(zip(terms, premises, strict=False))
    divisors = sorted(premises[len(terms) :], key=lambda premise: premise.claim.size)
    nonzero = [premise.claim.args[0] for premise in divisors]
    expr = _Expressions(nonzero)
    slack = _slack(claim, [(multiplier, premise.claim) for multiplier, premise in added], nonzero)
    combination = (
        expr(number(slack)),
        _listed(f"({expr(multiplier)}, {expr(premise.claim)})" for multiplier, premise in added),
        _listed(map(expr, nonzero)),
        expr(claim),
    )
    atoms = _tree([*map(scope.term, expr.atoms)])
    proofs = map(scope.use, [*premises[: len(terms)], *divisors])
    return " ".join(
        ["linear", atoms, *combination, "ltac:(vm_cast_no_check (eq_refl true))", *proofs]
    )


def _slack(claim: Term, added: Sequence[tuple[Term, Term]], nonzero: Collection[Term]) -> fmpq:
    high, low = sides(apply(">", 0, 0) if claim is FALSE else claim)
    products = [(m, sides(relation)[1] - sides(relation)[0]) for m, relation in added]
    with suppress(RuleError):  # then there is none, as Coq will find
        return constant_sum([(ONE, high - low), *products], nonzero)
    return fmpq(0)


def enclose(scope: Scope, claim: Term, premises: Lemmas, terms: Terms) -> str:
    """A lemma of its own over new variables, so that Interval sees no hypothesis but the box."""
    notation, holes = scope.notation, placeholders(unknowns(claim))
    names, claim = [notation.text(hole) for hole in holes.values()], substitute(claim, holes)
    bounds = list(zip(premises[::2], premises[1::2], strict=True))
    statement = "".join(
        f"forall {x} : R, {notation.text(low.claim.args[0])} <= {x} <= "
        f"{notation.text(high.claim.args[1])} -> "
        for x, (low, high) in zip(names, bounds, strict=True)
    )
    whole = {
        hole: (low.claim.args[0].value, high.claim.args[1].value)
        for hole, (low, high) in zip(holes.values(), bounds, strict=True)
    }
    cuts = (substitute(cut, holes) for cut in terms[1:])
    tactics = [f"intros {x} ?" for x in names]
    script = "; ".join([*tactics, _bisection(claim, whole, cuts, int(terms[0].value), notation)])
    box = Sentence(f"{scope.name}_box", statement + notation.text(claim), f"ltac:({script})")
    pairs = zip(holes, bounds, strict=True)
    given = (f"{scope.term(x)} (conj {scope.use(lo)} {scope.use(hi)})" for x, (lo, hi) in pairs)
    return " ".join([scope.cite(box), *given])


def _bisection(
    claim: Term, whole: Mapping[Term, Span], cuts: Iterator[Term], bits: int, notation: Notation
) -> str:
    """The tactic that cuts the box as the kernel did, and settles the claim on each part."""
    pending: list[Mapping[Term, Span] | str] = [whole]
    script = []
    while pending:
        if isinstance(box := pending.pop(), str):
            script.append(box)
        elif (cut := next(cuts, FALSE)) is FALSE:
            script.append("; ".join(["idtac", *brackets(claim, box, bits, notation)]))
        else:
            x, at = cut.args
            script.append(f"(cut_at {notation.text(x, ATOM)} {notation.text(at, ATOM)}; [")
            lower, upper = {**box, x: (box[x][0], at.value)}, {**box, x: (at.value, box[x][1])}
            pending += ["])", upper, " | ", lower]
    return f"{''.join(script)}; settle {bits + _SPARE_BITS}%positive"


def mean_value(scope: Scope, claim: Term, premises: Lemmas, terms: Terms) -> str:
    (f, t), order = terms, premises[0]
    a, b = order.claim.args
    closed, strict = [apply("<=", a, t), apply("<=", t, b)], [apply("<", a, t), apply("<", t, b)]
    split = 2 + len(derivative(f, t).smooth)
    smooth, continuous = ({p.claim: p for p in ps} for ps in (premises[2:split], premises[split:]))

    def between(lemma: CoqLemma, bounds: list[Term]) -> str:
        return scope.binding([symbol_of(t)], bounds, scope.use(lemma, bounds))

    def slope(node: Term, args: Sequence[str | None]) -> str | None:
        """A proof that the node has the slope that the kernel gives it, or None if constant."""
        if node is t:
            return "(slope_variable low high)"
        if not any(args):
            return None
        rule, x, y = _SLOPES.get(node.op, node.op), node.args[0], node.args[-1]
        given = [
            proof or f"(slope_constant low high {scope.term(arg)})"
            for proof, arg in zip(args, node.args, strict=True)
        ]
        match node.op:
            case "*" if not args[1]:
                rule, given = "mul_constant", [scope.term(y), given[0]]
            case "*" if not args[0]:
                rule, given = "constant_mul", [scope.term(x), given[1]]
            case "^":
                given = [integer(y.value.p), given[0]]
        given += [between(continuous[c], closed) for c in node.symbol.domain(*node.args)]
        given += [between(smooth[c], closed + strict) for c in node.symbol.smooth(*node.args)]
        return f"(slope_{rule} low high {' '.join(given)})"

    sloped = fold(f, slope) or f"(slope_constant low high {scope.term(f)})"
    theorem = "mean_value_lt" if order.claim.op == "<" else "mean_value_le"
    return (
        f"let low := {scope.term(a)} in let high := {scope.term(b)} in {theorem} low high "
        f"{sloped} {scope.use(order)} {between(premises[1], closed + strict)}"
    )
