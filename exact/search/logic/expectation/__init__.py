"""Proofs about expectations. Untrusted.

| Module          | Job                                                                     |
| --------------- | ----------------------------------------------------------------------- |
| `measurability` | that a number, an index or an event is measurable                       |
| `magnitudes`    | a fixed bound on the absolute value of a random number                  |
| `integrability` | that a random number is integrable, by linearity or by domination       |
| `linearity`     | an expectation as a combination of simpler ones                         |
| `pointwise`     | a relation between expectations, from one that holds at every outcome   |
| `independence`  | that functions of independent variables are so, and products of chances |
| `theorems`      | the library's bounds, with their parameters worked out                  |
"""
