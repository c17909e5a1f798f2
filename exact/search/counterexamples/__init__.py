"""Untrusted: finds points that meet statements, and the witnesses among them."""
