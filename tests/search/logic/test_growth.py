"""The laws of orders of growth are proved when first used, so each must be within reach."""

import re
from pathlib import Path

import numpy as np

from exact.kernel.rules import check
from exact.search.logic import growth, rates


@np.errstate(all="ignore")
def test_every_law_has_a_proof_that_the_kernel_accepts():
    source = "".join(Path(module.__file__).read_text() for module in (growth, rates))
    laws = set(re.findall(r'"([^"\n]*=> [^"\n]*)"', source))
    assert len(laws) > 60
    assert [law for law in laws if not growth.proof_of(law)] == []
    check(*map(growth.proof_of, laws))
