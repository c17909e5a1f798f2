"""The test that floats behave as every error bound here assumes.

The mode belongs to the thread, and any library may change it at any time, so each call tests it.
"""

import sys

from exact.base.errors import FloatModeError

LEAST_NORMAL = sys.float_info.min


def require_default_mode() -> None:
    """Raise `FloatModeError` unless subnormals are on and rounding is to nearest."""
    if not LEAST_NORMAL * 0.5 > 0.0:
        raise FloatModeError(
            "this thread flushes subnormal floats to zero, so no float can be certified. A library "
            "built with -ffast-math does that, as does torch.set_flush_denormal(True): switch it "
            "off, or use exact in a process of its own"
        )
    if not 1.0 + LEAST_NORMAL == 1.0 == 1.0 - LEAST_NORMAL:
        raise FloatModeError(
            "this thread does not round floats to nearest, so no float can be certified: restore "
            "the rounding mode, or use exact in a process of its own"
        )
