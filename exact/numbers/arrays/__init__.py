"""The array path: terms compiled to blocked double-double balls.

| Module              | Job                                                                   |
| ------------------- | --------------------------------------------------------------------- |
| `operands`          | arrays as callers give them, read exactly                             |
| `passes`            | a term and its domain, compiled to a quick pass and a careful pass    |
| `pairs`             | the quick arithmetic: about 70 bits, error bounds fixed when compiled |
| `tape`              | records that arithmetic and replays it in a few reused buffers        |
| `careful`           | the careful arithmetic: about 100 bits, a radius for each element     |
| `elementary`        | log, exp and powers of those balls                                    |
| `divergence_arrays` | `binary_kl` and its inverses, in both arithmetics                     |
| `gaussian_arrays`   | `normal_cdf` and its inverse, in both arithmetics                     |
| `binomial_pairs`    | `binomial_cdf` and its inverses, in the quick arithmetic              |
| `binomial_arrays`   | the same in the careful arithmetic                                    |
| `binomial_sums`     | the sum of a quick binomial tail, and the guess at a limit            |
| `newton`            | the interval Newton step of the careful inverses                      |
| `doubles`           | error-free sums and products, and double-doubles                      |
| `constants`         | logarithms, powers of two and log-factorials, from Arb                |

All of it is trusted. It relies on IEEE 754 `+ - * / sqrt` rounded to nearest and on operations
that are exact, never on the platform's `log` or `exp`. In the comments u is 2^-53.
"""
