"""Trusted: checks certificates and counterexamples. It searches for nothing."""
