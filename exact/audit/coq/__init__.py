"""The kernel's certificates, checked again by Coq."""

from exact.audit.coq.driver import TIMEOUT, replay, require_coq
from exact.audit.coq.outcome import Outcome, Replay

__all__ = ["TIMEOUT", "Outcome", "Replay", "replay", "require_coq"]
