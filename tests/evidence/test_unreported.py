"""A new test that CI's results leave out, although they name its neighbours."""

from io import BytesIO

import pytest

from bot.evidence.model import Evidence, Origin, Reading, Source, SourceState
from bot.evidence.narrow import narrow
from bot.evidence.read import read_stream
from tests.support import nodes, review_diff

PATH = "tests/test_a.py"
DIFF = " class TestSum:\n     def test_old(self):\n         assert f()\n"
DIFF += "+    def test_new(self):\n+        assert g()"
OLD, NEW = KNOWN = nodes(f"{PATH}::TestSum::test_old", f"{PATH}::TestSum::test_new")
NEIGHBOUR = f"{OLD} PASSED\n1 passed in 1.00s\n"


def job(log, label="unit", origin=Origin.CI):
    return narrow(read_stream(BytesIO(log.encode()), Source(label, origin), keep=[NEW]), [NEW], KNOWN)


def notes(*readings, diff=DIFF):
    findings = review_diff({PATH: diff}, evidence=Evidence(readings)).findings
    return [(finding.level, finding.message) for finding in findings if finding.rule == "never-runs"]


def test_the_note_names_the_test_and_the_job():
    [(level, message)] = notes(job("all clean", "lint"), job(NEIGHBOUR))
    assert level == "note"
    assert "`TestSum::test_new`" in message
    assert "`unit`" in message


@pytest.mark.parametrize(
    "other",
    [
        Reading(Source("gpu", Origin.CI, state=SourceState.PENDING)),
        Reading(Source("gpu", Origin.CI, state=SourceState.UNKNOWN)),
        Reading(Source("gpu", Origin.CI), cut=True),
        job(f"{NEW}[1] PASSED\n1 passed in 1.00s\n", "gpu"),
        job(f"{PATH}::TestSum_0_f32::test_new PASSED\n1 passed in 1.00s\n", "gpu"),
        job("40 passed in 1.00s\n", "quiet"),
        job("FAILED b.py::test_b - no\n!!!! stopping after 1 failures !!!!\n1 failed in 1.00s\n", "stopped"),
        job(f"{OLD} PASSED\n", "crashed"),
    ],
)
def test_another_job_may_have_run_it(other):
    assert notes(job(NEIGHBOUR), other) == []


def test_only_a_job_that_names_the_file_s_tests_is_a_witness():
    assert notes(job("tests/test_b.py::test_old PASSED\n1 passed in 1.00s\n")) == []
    assert notes(job(NEIGHBOUR, origin=Origin.FILE)) == []


def test_a_test_that_is_skipped_outright_needs_no_note():
    diff = " import pytest\n" + DIFF.replace("+    def", "+    @pytest.mark.skip('later')\n+    def")
    assert notes(job(NEIGHBOUR), diff=diff) == []


def test_a_nightly_file_is_not_expected_in_a_pull_request_s_jobs():
    start = (
        " from ci_register import register_cuda_ci\n register_cuda_ci(est_time=5, suite='a', nightly={})\n"
    )
    counts = [len(notes(job(NEIGHBOUR), diff=start.format(nightly) + DIFF)) for nightly in (False, True)]
    assert counts == [1, 0]
