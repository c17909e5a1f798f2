"""Proofs about expectations. Untrusted.

| Module          | Job                                                                     |
| --------------- | ----------------------------------------------------------------------- |
| `measurability` | that a number, an index or an event is measurable                       |
| `magnitudes`    | a fixed bound on the absolute value of a random number                  |
| `integrability` | that a random number is integrable, by linearity or by domination       |
| `linearity`     | an expectation as a combination of simpler ones                         |
| `pointwise`     | a relation between expectations, from one that holds at every outcome   |
| `independence`  | that functions of independent variables are so, and products of chances |
| `markov`        | a tail from a stated moment, a mean from a stated tail, Chernoff's rate |
| `theorems`      | the library's bounds on tails and expectations                          |
| `thresholds`    | an event in the form that those bounds speak of                         |
| `estimation`    | guesses for their parameters                                            |
"""
