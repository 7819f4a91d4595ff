import pytest

from bot.reasons.culprits import culprits_in
from bot.vocabulary import load_vocabulary


@pytest.mark.parametrize(
    ("reason", "blamed"),
    [
        ("[ROCm] hangs in CI", "rocm"),
        ("ROCm: off for now", "rocm"),
        ("wrong result on AMD GPUs", "rocm"),
        ("hangs in macOS CI", "macos"),
        ("Not implemented for TPU", "tpu"),
        ("doesn't work on Windows", "windows"),
        ("only fails on Windows", "windows"),
        ("Segfaults on ROCm, needs investigation", "rocm"),
        ("On Linux this sometimes hangs", "linux"),
        ("a GPU compiler fault", "cuda rocm"),
        ("fails on CPU and on TPU", ""),
        ("fails on Windows and FreeBSD", ""),
        ("fails on any backend; first seen on TPU", ""),
        ("passes on Linux, fails elsewhere", ""),
        ("works on CPU but is too slow", ""),
        ("only works on Linux", ""),
        ("skipped, as it requires a GPU", ""),
        ("wrong for windows of size 0", ""),
        ("relies on CUDA graphs, which were removed", ""),
        ("fails with CPU offload", ""),
        ("flaky", ""),
    ],
)
def test_a_reason_blames_one_platform_or_none(reason, blamed):
    assert culprits_in(reason, load_vocabulary()) == set(blamed.split())
