"""Finds proofs of steps with quantifiers, sums, infima and probabilities. Untrusted.

It takes a statement apart until only arithmetic is left, which `exact.search.arithmetic` then
proves.
"""
