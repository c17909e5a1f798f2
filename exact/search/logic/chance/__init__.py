"""Bounds on probabilities for which the event of the argument has to be invented. Untrusted.

If each sample mean is near its expectation then a bad event cannot happen. So that event implies
that one of them deviates, and the union bound adds up their tails.

| Module          | Job                                                                       |
| --------------- | ------------------------------------------------------------------------- |
| `tail_bounds`   | the tail bound that fits a relation about one random number               |
| `families`      | the events that are known to be unlikely, by a tail bound or as assumed   |
| `exclusion`     | that an event cannot happen at an outcome, by peeling if need be          |
| `deviations`    | which of those the bad event needs, and over what ranges                  |
| `parameters`    | guesses for their radii or their levels                                   |
| `unions`        | the proof: the bad event implies their union, which is within the budget  |
| `decomposition` | an event as the union of those in a given sum, and the algebra of events  |
"""
