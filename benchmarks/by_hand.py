"""Each quantity as a user would write it with NumPy and SciPy, uncertified.

usage: python benchmarks/by_hand.py QUANTITY FILE.csv    prints the table with its values
"""

import sys

import numpy as np


def special():
    """Imported late, so that a script which does not need SciPy does not pay for it."""
    import scipy.special

    return scipy.special


def penalty(n, alpha):
    return np.sqrt(np.log(2 / alpha) / (2 * n))


def hoeffding_tail(n, t):
    return 2 * np.exp(-2 * n * t * t)


def sample_size(t, alpha):
    return np.ceil(np.log(2 / alpha) / (2 * t * t))


def oracle_bound(true_risk, n, alpha):
    return true_risk + 2 * penalty(n, alpha)


def comparator_bound(true_risk, n, alpha, size):
    return true_risk + penalty(n, alpha) + penalty(n, alpha / size)


def binary_kl(p, q):
    return p * np.log(p / q) + (1 - p) * np.log((1 - p) / (1 - q))


def kl_upper(risk, level, side=1):
    q = risk + side * np.sqrt(2 * risk * (1 - risk) * level)
    for _ in range(5):
        q -= (binary_kl(risk, q) - level) * q * (1 - q) / (q - risk)
    return q


def kl_lower(risk, level):
    return kl_upper(risk, level, -1)


def binomial_cdf(k, n, p):
    return special().betaincc(k + 1, n - k, p)


def binomial_upper(k, n, alpha):
    return special().betainccinv(k + 1, n - k, alpha)


def binomial_lower(k, n, alpha):
    return special().betaincinv(k, n - k + 1, alpha)


def hoeffding_bentkus(risk, n, p):
    hoeffding = np.exp(-n * binary_kl(np.minimum(risk, p), p))
    return np.minimum(hoeffding, np.e * binomial_cdf(np.ceil(n * risk), n, p))


def empirical_bernstein(risk, variance, n, alpha):
    surprise = np.log(2 / alpha)
    return risk + np.sqrt(2 * variance * surprise / n) + 7 * surprise / (3 * (n - 1))


def normal_cdf(x):
    return special().ndtr(x)


def normal_quantile(p):
    return special().ndtri(p)


def select(_name, risk):
    """Each penalty and score, and which is least, as `exact select` lists them."""
    width = np.full(len(risk), penalty(1000, 0.05 / len(risk)))
    return np.column_stack([width, risk + width, risk == risk.min()])


if __name__ == "__main__":
    table = np.loadtxt(sys.argv[2], delimiter=",", skiprows=1, ndmin=2)
    result = globals()[sys.argv[1]](*table.T)
    np.savetxt(sys.stdout, np.column_stack([table, result]), "%s", ",")
