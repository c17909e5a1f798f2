"""What the commands and words of a formula mean, as tables."""

from exact.syntax.tokens import SPELLINGS
from exact.terms.typography import ACCENTS, GREEK


def _inverted(table: dict[str, str]) -> dict[str, str]:
    return {other: key for key, others in table.items() for other in others.split()}


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ROW = "\\\\"
RELATIONS = words("<= < = >= > != ~ :=")
SET_RELATIONS = words(r"\in \notin \subseteq \supseteq")
OTHER_RELATIONS = words(r"""\sim \lesssim \gtrsim \asymp \simeq \propto \ll \gg \to \mapsto \preceq
    \succeq \prec \succ \equiv \perp \gets \cong""")
"""These part a chain into its sides, but the language has no word for them."""
LINKS = RELATIONS | SET_RELATIONS | OTHER_RELATIONS
OPERATORS = words("+ - * /")
QUANTIFIERS = words(r"\forall \exists")
LOGIC = QUANTIFIERS | words(r"\land \lor \implies \iff \lnot")
LATTICE = {r"\vee": ("max", r"\lor"), r"\wedge": ("min", r"\land")}
"""What each means between numbers, and between statements."""
SET_OPERATORS = {r"\cup": "union", r"\cap": "intersection", r"\setminus": "without"}
BIG = {
    rf"\{name}": name for name in ("sum", "prod", "inf", "sup", "min", "max", "argmin", "argmax")
}
BIG |= {r"\bigcup": "exists", r"\bigcap": "forall"}
HYPERBOLIC = {rf"\{name}": name for name in ("cosh", "sinh", "tanh")}
PREFIXES = {r"\log": "log", r"\exp": "exp", r"\E": "E", r"\Var": "Var"} | HYPERBOLIC
"""Functions whose argument needs no brackets."""
ORDERS = {"O": "O", "o": "o", "Omega": "Omega", "Theta": "Theta"}
NUMBERS = {r"\mathbb{R}": "real", r"\mathbb{Z}": "int", r"\mathbb{N}": "natural"}
BRACKETS = words(r"( [ \{")
FENCES = {"|": "abs", r"\lvert": "abs", r"\lceil": "ceil", r"\lfloor": "floor"}
NORMS = words(r"\| \lVert \langle")
"""Brackets that make a number of vectors."""
CLOSERS = {"(": ")", "[": "]", "{": "}", r"\{": r"\}", "|": "|", r"\lvert": r"\rvert"}
CLOSERS |= {r"\lceil": r"\rceil", r"\lfloor": r"\rfloor", r"\|": r"\|", r"\lVert": r"\rVert"}
CLOSERS |= {r"\langle": r"\rangle", r"\begin": r"\end"}

SUFFIXES = {command: suffix for suffix, command in ACCENTS.items()}
SUFFIXES |= {r"\mathbf": "bf", r"\mathscr": "scr", r"\mathfrak": "frak", r"\vec": "vec"}
SUFFIXES |= {r"\check": "check", r"\dot": "dot", r"\ddot": "ddot", r"\underline": "under"}
"""The accents and fonts, each with what it adds to a name."""
MARKS = {"*": "star", r"\star": "star", r"\prime": "prime", "'": "prime", r"\dagger": "dagger"}

SYNONYMS = SPELLINGS | {letter: "\\" + name for letter, name in GREEK.items()} | _inverted({
    "<=": r"\le \leq \leqslant \leqq ⩽", ">=": r"\ge \geq \geqslant \geqq ⩾", "<": r"\lt",
    ">": r"\gt", "!=": r"\ne \neq \not=", "~": r"\approx", "*": r"\cdot \times \ast ⋅",
    ":=": r"\coloneqq \coloneq \triangleq ≔", "/": r"\div", ":": r"\colon", "|": r"\vert",
    r"\|": r"\Vert", r"\{": r"\lbrace", r"\}": r"\rbrace", "[": r"\lbrack", "]": r"\rbrack",
    r"\frac": r"\dfrac \tfrac \cfrac \nicefrac", r"\binom": r"\dbinom \tbinom", r"\log": r"\ln",
    r"\widehat": r"\hat", r"\overline": r"\bar", r"\widetilde": r"\tilde", r"\mathcal": r"\cal",
    r"\mathbf": r"\bm \boldsymbol \bf", "i": r"\imath", "j": r"\jmath", r"\lnot": r"\neg",
    r"\ldots": r"\dots \cdots \dotsc \dotsb ... …", r"\implies": r"\Rightarrow \Longrightarrow",
    r"\iff": r"\Leftrightarrow \Longleftrightarrow", r"\in": "∈", r"\notin": r"\not\in ∉",
    r"\forall": "∀", r"\exists": "∃", r"\subseteq": r"\subset ⊆", r"\supseteq": r"\supset",
    r"\to": r"\rightarrow \longrightarrow →", r"\gets": r"\leftarrow", r"\infty": "∞",
    r"\setminus": r"\backslash \smallsetminus", r"\emptyset": r"\varnothing ∅",
    r"\overset": r"\stackrel", r"\underbrace": r"\overbrace", r"\top": r"\intercal",
})  # fmt: skip
"""The one spelling that the reader knows, for each of the others."""

WORDS = {name: "\\" + name for name in ("log", "exp", "min", "max", "inf", "sup", "Pr", "Var")}
WORDS |= dict.fromkeys(("for all", "for every", "for each", "for any"), r"\forall")
WORDS |= dict.fromkeys(("there exists", "exists", "for some"), r"\exists")
WORDS |= {"and": r"\land", "or": r"\lor", "such that": ":", "s.t.": ":", "ln": r"\log"}
WORDS |= {"Prob": r"\Pr", "var": r"\Var", "argmin": r"\argmin", "argmax": r"\argmax"}
WORDS |= {"arg min": r"\argmin", "arg max": r"\argmax", "arg": r"\arg"}
WORDS |= {word: rf"\text{{{word}}}" for word in ("e", "in", "as")}
"""Upright words that are no names."""

LETTERS = _inverted({
    r"\Pr": "mathbb:P mathbf:P mathds:P operatorname:P mathbf:Pr mathsf:P mathbb:Pr",
    r"\E": "mathbb:E mathbf:E mathds:E operatorname:E mathsf:E mathrm:E",
    r"\Var": "mathbb:V mathbf:Var",
    r"\indicator": "mathbb:1 mathbf:1 mathbbm:1 mathds:1 mathbb:I mathds:I bm:1 boldsymbol:1",
})  # fmt: skip
"""Letters that are operators in a certain font."""

DEFINING = words(r"def def. defn \Delta \triangle \vartriangle")
"""What stands over an equals sign that defines."""

TIGHT = (
    words(r"""_ ^ ' * / ! \frac \sqrt \binom \log \exp \E \Var \Pr \indicator \top \nabla
    \partial \odot \otimes \circ \sin \cos \tan \tanh \cosh \sinh \det \dim \deg \star \prime""")
    | {*SUFFIXES}
)
"""Commands that cannot reach past a plus sign, so that a summand with them may be an unknown."""
LOOSE = words(r"""+ - \int \iint \lim \limsup \liminf \pm \mp \ldots \bmod \mod \vee \wedge \oplus
    \cup \cap \setminus \bigotimes \#""") | {*BIG}
"""Commands of a term that may, so that only the whole term may be an unknown."""
