"""Gridflow, an invented GPU library, and the pull requests that people send to it."""

from typing import NamedTuple

from tests.fake_github import PullRequest, Repo

NAME = "example/gridflow"
AUTHOR = "contributor"

FILES = {
    "pyproject.toml": """\
[project]
name = "gridflow"
version = "2.4.0"
""",
    "tests/test_fft.py": """\
import pytest
import torch

from gridflow import fft, ifft


class TestHalf:
    signal = torch.ones(64, dtype=torch.half)

    def test_shape(self):
        assert fft(self.signal).shape == (64,)

    def test_inverse(self):
        assert torch.allclose(ifft(fft(self.signal)), self.signal)
""",
    "tests/test_sort.py": """\
import pytest
import torch

from gridflow import argsort


@pytest.mark.skipif(torch.version.hip is not None, reason="wrong order on ROCm")
def test_stable_sort():
    assert argsort([2, 1, 2]) == [1, 0, 2]
""",
    "test/registered/test_cache.py": """\
import unittest

from ci_register import register_cpu_ci, register_cuda_ci
from gridflow import Cache

register_cpu_ci(est_time=90, suite="cpu")


class TestCache(unittest.TestCase):
    def test_starts_empty(self):
        self.assertEqual(len(Cache()), 0)


if __name__ == "__main__":
    unittest.main()
""",
}


_OLD_SKIPS = """\
import pytest

from gridflow import cumsum, solve


@pytest.mark.skip(reason="overflows")
def test_cumsum():
    assert cumsum([2**31, 1])[-1] == 2**31 + 1


@pytest.mark.skip(reason="wrong result")
def test_solve():
    assert solve([[2]], [4]) == [2]
"""
FOR_A_TRIAL = {
    "tests/test_math.py": _OLD_SKIPS,
    ".github/skipwarden.yml": "trial: {enabled: true, paths: tests/test_math.py}\n",
}


class Proposal(NamedTuple):
    """A pull request that replaces one piece of one file."""

    title: str
    description: str
    path: str
    old: str
    new: str

    def open(self, repo: Repo) -> PullRequest:
        files = {self.path: FILES[self.path].replace(self.old, self.new)}
        return repo.open_pull(files, title=self.title, body=self.description, author=AUTHOR, fork=True)


STALE_SKIP = Proposal(
    "Skip the half-precision FFT tests on ROCm",
    "On ROCm:\n\n```\n===== 40 passed, 2 skipped in 8.20s =====\n```",
    "tests/test_fft.py",
    "class Test",
    '@pytest.mark.skipif(torch.version.hip is not None, reason="no fp16 FFT in gridflow 2.1")\nclass Test',
)

FORGOTTEN_FLAG = Proposal(
    "Run the cache tests on the GPU",
    "```\nRan 1 test in 44.1s\n\nOK\n```",
    "test/registered/test_cache.py",
    'suite="cpu")\n',
    'suite="cpu")\nregister_cuda_ci(est_time=45, suite="gpu", disabled="needs est_time")\n',
)

UNPROVEN_TEST = Proposal(
    "Enable the stable sort test on ROCm",
    "Test plan: `tests/test_sort.py::test_stable_sort`",
    "tests/test_sort.py",
    '@pytest.mark.skipif(torch.version.hip is not None, reason="wrong order on ROCm")\n',
    "",
)

FAILED_LOG = """\
FAILED tests/test_hub.py::test_download - TimeoutError
===== 1 failed, 41 passed in 68.02s =====
"""

PASSED_LOG = """\
tests/test_sort.py::test_stable_sort PASSED
===== 42 passed in 8.31s =====
"""

TRIAL_LOG = """\
tests/test_math.py::test_cumsum PASSED
tests/test_math.py::test_solve FAILED
FAILED tests/test_math.py::test_solve - assert [1.5] == [2]
===== 1 failed, 43 passed in 9.14s =====
"""

AFTER_TRIAL_LOG = """\
tests/test_math.py::test_cumsum PASSED
===== 43 passed, 1 skipped in 8.87s =====
"""
