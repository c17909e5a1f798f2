"""The stated limits. Input past one of them is refused with `LimitError`."""

NESTING = 100
"""Levels of brackets, calls, signs and exponents in one piece of text."""

TERM_DEPTH = 1_000
"""Levels of one term, with every definition written out."""

TERM_SIZE = 100_000
"""Nodes of one term, with every definition written out. A literal is one more each 1,024 bits."""

RATIONAL_BITS = 2**23
"""Bits in the numerator or the denominator of an exact number: about two million digits."""

DIGITS = 1_000_000
"""Digits or places of a result."""

DECIMAL_EXPONENT = 10**15
"""Magnitude of the decimal exponent of a result."""

EXP_ARGUMENT_BITS = 4_096
"""`exp(x)` needs `x < 2^4096`."""

EXTRA_BITS = 2**18
"""The precision cap: bits beyond those asked for, after which the answer is "undecided"."""

BINOMIAL_TRIALS = 10**18
"""The `n` of a binomial quantity."""

BINOMIAL_WORK = 2**31
"""Terms times bits in one binomial tail. That allows 3,000 digits at any `k` and `n`."""

BINOMIAL_BITS = 2**19
"""Precision of a binomial tail. That allows 150,000 digits."""

FILE_BYTES = 2**24
"""Size of one derivation file."""

PROBLEMS = 20
"""Problems of one derivation file that are reported at once."""

SCALE_BITS = 4_096
"""`best_scale` looks for a scale below 2^4096."""

COVERAGE_TRIALS = 10**6
"""The `n` of a bound whose coverage is enumerated or simulated, and the samples of a simulation."""

ANYTIME_TRIALS = 3_000
"""The `n` of `coverage --anytime`, which asks for about n^2/2 bounds."""

COVERAGE_GROUPS = 500
"""Groups of candidates that differ in penalty or true risk, in one simultaneous event."""

SIMULATED_LOSSES = 10**9
"""Losses drawn in one simulation."""

TABULATED_ROWS = 2_000_000
"""Rows of a table of values."""

TABULATED_DIGITS = 10**9
"""Digits in all the results of a table of values."""

RANGE_BITS = 2**27
"""Bits in all the members of one range of inputs."""

TABLE_LINE = 2**24
"""Characters in one line of a table, or bytes in one row of an array file."""

PAIRED_CANDIDATES = 2_000
"""Candidates among which a plausible set is found."""

TABLE_COLUMNS = 10**6
"""Columns of an array file."""

LATEX_SYMBOLS = 50_000
"""Letters, numbers, commands and brackets in one LaTeX formula or environment."""

EXPANSION = 2**24
"""Characters of a paper with its included files, and of every step of expanding its macros."""

MACRO_USES = 300_000
"""Uses of macros and included files in one paper, with those inside other macros."""

SAVED_BYTES = 2**28
"""Size of one file of certificates."""

RECHECK_SECONDS, RECHECK_BYTES_A_SECOND = 30, 100_000
"""The time to recheck one file of certificates, by default: a fixed part, and one for its size."""
