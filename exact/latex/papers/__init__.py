"""A whole paper as the draft of a `.proof` file. The draft is a guess, for the user to read.

`drafting` runs these stages in turn:

1. `macros` expands macros and included files.
2. `tex` or `markdown` finds the `passages`: theorems, sentences and formulas.
   `headings` finds the theorems that only their first words mark.
3. `usage` learns from their use what the symbols are, and `formulas` reads each formula.
4. `prose` tells hypotheses from claims by the `phrases`, `descriptions` and `modifiers` around
   them, once `rewording` has simplified the sentence. Both match `patterns`.
5. `argument` follows their scope, and `hypotheses` makes `premises` of them.
   `possible_claims` keeps out of them what may be a claim. `memory` recalls those that have lapsed,
   and `trusting` finds the claims that cannot be checked.
6. `planning` makes `plans` of what each step needs, with `chance`, `big_o` and `caveats`.
7. `inference` gives the names types, and `writing` writes the blocks.
"""
