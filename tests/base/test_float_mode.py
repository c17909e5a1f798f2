"""Under another floating-point mode, a float is refused and never wrong."""

import ctypes
import platform
from contextlib import contextmanager

import pytest

import exact

pytestmark = pytest.mark.skipif(
    (platform.machine(), platform.libc_ver()[0]) != ("x86_64", "glibc"),
    reason="it sets the MXCSR register through glibc's fenv_t",
)
MODES = {"flush": 0x8000, "inputs flushed": 0x40, "down": 0x2000, "up": 0x4000, "to zero": 0x6000}
TAIL = exact.hoeffding_tail(n=400, t=1)
CALLS = {
    "value": lambda: TAIL.float64("up"),
    "nearest": lambda: float(TAIL),
    "input": lambda: exact.formula("1e300*x")(x=5e-324),
    "comparison": lambda: TAIL == 5e-324,
    "array": lambda: exact.hoeffding_tail.float64(n=[400] * 100, t=1, round="up"),
    "select": lambda: exact.select([0.1, 0.2] * 50, 100, 0.05).bound,
    "losses": lambda: exact.select_losses([[0.5, 0.25]] * 50, "0.05").bound,
    "coverage": lambda: exact.coverage(lambda k, n: 1, n=10, alpha="0.05"),
    "check": lambda: exact.check("-x", lambda x: -x),
}


@contextmanager
def mode(bits):
    libm, before = ctypes.CDLL("libm.so.6"), (ctypes.c_uint32 * 8)()
    libm.fegetenv(before)
    libm.fesetenv((ctypes.c_uint32 * 8)(*before[:7], before[7] | bits))
    try:
        yield
    finally:
        libm.fesetenv(before)


@pytest.mark.parametrize("call", CALLS)
def test_it_is_refused(call):
    for bits in MODES.values():
        with pytest.raises(exact.FloatModeError), mode(bits):
            CALLS[call]()
    assert TAIL.float64("up") == 5e-324
