from io import BytesIO

import pytest

from bot.evidence.model import Evidence, Origin, Source
from bot.evidence.narrow import narrow
from bot.evidence.proof import prove
from bot.evidence.read import read_stream
from tests.support import nodes

TESTS = nodes("tests/test_a.py::test_dot", "tests/test_a.py::test_sum", "tests/test_c.py")
KNOWN = [*TESTS, *nodes("tests/test_a.py::test_dot_general")]
LOGS = {
    "named": """
tests/test_a.py::test_dot_wide SKIPPED (no GPU)
tests/test_a.py::test_dot_general FAILED
tests/test_a.py::test_sum[1] PASSED
tests/test_b.py::test_other FAILED
tests/test_c.py::test_inside PASSED
2 failed, 2 passed, 1 skipped in 1.00s
""",
    "letters": """
tests/test_a.py ss [ 50%]
tests/test_b.py .. [100%]
2 passed, 2 skipped in 1.00s
""",
}


def read(log, time=0):
    return read_stream(BytesIO(log.encode()), Source("unit", Origin.CI, time=time))


@pytest.mark.parametrize(
    ("log", "outcomes"),
    [("named", ["skipped", "passed", "passed"]), ("letters", ["skipped", "skipped", "not seen"])],
)
def test_narrowing_drops_other_tests_and_changes_no_proof(log, outcomes):
    whole = read(LOGS[log])
    narrowed = narrow(whole, TESTS, KNOWN)
    proofs = prove(TESTS, Evidence((narrowed,)), KNOWN)
    assert proofs == prove(TESTS, Evidence((whole,)), KNOWN)
    assert [proof.outcome for proof in proofs] == outcomes
    assert "test_b" not in repr(narrowed)
    assert "general" not in repr(narrowed)


def test_a_run_of_other_files_is_still_no_rerun_of_the_test():
    failure = read("FAILED tests/test_a.py::test_dot - no\n1 failed in 1.00s\n")
    other = narrow(read("tests/test_b.py .. [100%]\n2 passed in 1.00s\n", 1), TESTS, KNOWN)
    assert prove(TESTS[:1], Evidence((failure, other)), KNOWN)[0].outcome == "failed"
