"""From derivations to verdicts."""
