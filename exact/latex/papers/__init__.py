"""A whole paper as the draft of a `.proof` file. The draft is a guess, for the user to read.

`drafting` runs these stages in turn:

1. `macros` expands macros and included files.
2. `tex` or `markdown` finds the `passages`: headings, theorems, sentences and formulas.
3. `usage` learns from their use what the symbols are, and `formulas` reads each formula.
4. `prose` tells hypotheses from claims by the `phrases` around them.
5. `argument` follows their scope, and `hypotheses` makes `premises` of them.
6. `relevance` chooses what each step needs, with the help of `chance` and `rates`.
7. `inference` gives the names types, and `writing` writes the blocks.
"""
