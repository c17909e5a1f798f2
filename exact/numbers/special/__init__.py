"""The functions that have no elementary formula. All but the guesses is trusted.

| Module       | Job                                                                  |
| ------------ | -------------------------------------------------------------------- |
| `roots`      | the one root finder, and wide balls through monotone functions       |
| `divergence` | balls of `binary_kl`, `kl_upper` and `kl_lower`                      |
| `tails`      | a binomial tail as a function of the log-odds                        |
| `binomial`   | balls of `binomial_cdf`, `binomial_upper` and `binomial_lower`       |
| `gaussian`   | balls of `normal_cdf` and `normal_quantile`                          |
| `guesses`    | where the search for a binomial limit starts                         |
| `identities` | endpoints, and values that lie exactly on a boundary, as exact terms |

Each module is loaded on first use. The ball functions keep the contract of `numbers.balls`.
"""
