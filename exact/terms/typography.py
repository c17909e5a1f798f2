"""How a name is typeset. Trusted, since the reader uses the same tables."""

# ruff: noqa: RUF001

import re
from functools import lru_cache

GREEK = {
    "α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "ϵ": "epsilon", "ε": "varepsilon",
    "ζ": "zeta", "η": "eta", "θ": "theta", "ϑ": "vartheta", "ι": "iota", "κ": "kappa",
    "λ": "lambda", "μ": "mu", "ν": "nu", "ξ": "xi", "π": "pi", "ρ": "rho", "ϱ": "varrho",
    "σ": "sigma", "τ": "tau", "υ": "upsilon", "ϕ": "phi", "φ": "varphi", "χ": "chi", "ψ": "psi",
    "ω": "omega", "Γ": "Gamma", "Δ": "Delta", "Θ": "Theta", "Λ": "Lambda", "Ξ": "Xi", "Π": "Pi",
    "Σ": "Sigma", "Υ": "Upsilon", "Φ": "Phi", "Ψ": "Psi", "Ω": "Omega", "ℓ": "ell",
}  # fmt: skip
"""Each letter that has a command, with the name of that command."""

ACCENTS = {"hat": r"\widehat", "bar": r"\overline", "tilde": r"\widetilde", "cal": r"\mathcal"}
"""The suffix of a name, and the command that it stands for."""

_LETTER = "|".join([*GREEK.values(), f"[A-Za-z{''.join(GREEK)}]"])
_NAME = re.compile(rf"({_LETTER})({'|'.join(ACCENTS)})?(star|prime)?(?:_({_LETTER}|[0-9]+))?")
_ESCAPES = {character: "\\" + character for character in "#$%&_{}"}
_ESCAPES |= {"\\": r"\backslash ", "^": r"\wedge ", "~": r"\sim ", " ": r"\ "}


def escaped(name: str) -> str:
    """Any text as characters that are safe in math mode."""
    return "".join(_ESCAPES.get(c, c if c.isprintable() else "?") for c in name)


@lru_cache(maxsize=1024)
def is_word(name: str) -> bool:
    """Whether a name is more than one letter with its accent, mark and subscript."""
    return not _NAME.fullmatch(name)


def spelled_out(name: str, font: str = r"\mathit") -> str:
    return f"{font}{{{escaped(name)}}}"


@lru_cache(maxsize=1024)
def typeset(name: str) -> tuple[str, str, str]:
    r"""The symbol of a name, its subscript and its superscript.

    >>> typeset("Rhat_n"), typeset("deltastar")
    (('\\widehat{R}', 'n', ''), ('\\delta', '', '^{*}'))
    """
    if not (match := _NAME.fullmatch(name)):
        return spelled_out(name), "", ""
    letter, accent, mark, subscript = match.groups("")
    symbol = f"{ACCENTS[accent]}{{{_letter(letter)}}}" if accent else _letter(letter)
    return symbol, _letter(subscript), {"star": "^{*}", "prime": r"^{\prime}", "": ""}[mark]


def _letter(text: str) -> str:
    text = GREEK.get(text, text)
    return "\\" + text if text in GREEK.values() else text
