"""The sentence that leads the summary, from real pull requests."""

import pytest

from bot.report.review.headline import headline
from tests.support import review_diff

WINDOWS = 'sys.platform == "win32"'


def lead(*lines):
    return headline(review_diff({"tests/test_a.py": "\n".join((" import os, sys, pytest", *lines))}))


def skip_if(condition, form="skipif"):
    return f'@pytest.mark.{form}({condition}, reason="see #1")'


SKIP, XFAIL = '@pytest.mark.skip(reason="see #1")', '@pytest.mark.xfail(reason="see #1")'
SLOW = skip_if('os.environ.get("QUICK")')
TEST = " def test_a(): assert 1"


def moved(before, after):
    return [f"-{skip_if(before)}", f"+{skip_if(after)}", TEST]


@pytest.mark.parametrize(
    ("lines", "sentence"),
    [
        ([f"-{SKIP}", TEST], "1 test now runs everywhere."),
        ([f"+{SKIP}", TEST], "1 test no longer runs anywhere."),
        ([f"-{skip_if(WINDOWS)}", TEST], "1 test now runs on Windows."),
        ([f"+{skip_if(WINDOWS)}", TEST], "1 test no longer runs on Windows."),
        ([f"-{SKIP}", f"+{skip_if(WINDOWS)}", TEST], "1 test now runs on Linux and macOS."),
        ([f" {SLOW}", f"-{skip_if(WINDOWS)}", TEST], "1 test now runs on Windows, under some conditions."),
        ([f"+{SLOW}", TEST], "1 test is skipped in more cases."),
        ([f" {SLOW}", f"-{skip_if('os.getuid()')}", TEST], "1 test is skipped in fewer cases."),
        (
            [f"-{SLOW}", f"+{skip_if('os.getuid()')}", TEST],
            "1 test is switched off under different conditions.",
        ),
        (
            moved("sys.version_info >= (3, 14)", "sys.version_info >= (3, 13)"),
            "1 test is skipped in more cases.",
        ),
        (moved("os.cpu_count() < 8", "os.cpu_count() <= 2"), "1 test is skipped in fewer cases."),
        (
            moved("os.cpu_count() < 8", "os.cpu_count() > 2"),
            "1 test is switched off under different conditions.",
        ),
        (
            moved("os.cpu_count() < 8", "os.getpid() < 2"),
            "1 test is switched off under different conditions.",
        ),
        ([f"+{XFAIL}", TEST], "1 test is now expected to fail everywhere."),
        ([f"-{skip_if(WINDOWS, 'xfail')}", TEST], "1 test is no longer expected to fail on Windows."),
        ([f"-{SKIP}", f"+{XFAIL}", TEST], "1 test is now expected to fail everywhere."),
        ([f"-{XFAIL}", f"+{SKIP}", TEST], "1 test no longer runs anywhere."),
        ([f"-{SKIP}", "-def test_a(): assert 1"], "1 test is deleted along with its skip."),
        ([f"+{skip_if(WINDOWS)}", "+def test_a(): assert 1"], "1 new test is skipped on Windows."),
        ([f"-{SKIP}", f"+{SKIP.replace('#1', '#2')}", TEST], "No test starts or stops running."),
        ([f" {SKIP}", f"-{skip_if(WINDOWS)}", TEST], "No test starts or stops running."),
        ([f" {SKIP}", TEST, "+x = 1"], "No skips changed."),
        (["+def broken(:"], "No skips changed in the files that were analysed."),
    ],
)
def test_the_sentence(lines, sentence):
    assert lead(*lines) == sentence


def test_losses_come_first_and_tests_are_counted():
    sentence = lead(
        f"-{skip_if(WINDOWS)}",
        " class TestA:",
        "     def test_a(self): assert 1",
        f"     {SLOW}",
        "     def test_b(self): assert 2",
        f"+{SKIP}",
        " def test_c(): assert 3",
    )
    assert sentence == (
        "1 test no longer runs anywhere. 2 tests now run on Windows (1 of them under some conditions)."
    )


def test_a_change_on_a_device_is_not_told_again_for_each_system():
    only_tpu = skip_if('jax.default_backend() != "tpu"')
    sentence = lead(" import jax", f" {only_tpu}", f" {skip_if(WINDOWS)}", f"+{SLOW}", TEST)
    assert sentence == "1 test is skipped in more cases on TPU."


@pytest.mark.parametrize(("guard", "is_told"), [("{}", True), ('if [ "$ASAN" ]; then {}; fi', False)])
def test_a_new_test_is_said_to_be_left_out_only_for_certain(guard, is_told):
    script = " " + guard.format("pytest tests --ignore tests/test_a.py")
    tests = f" import sys, pytest\n{TEST}\n+{skip_if(WINDOWS)}\n+def test_b(): assert 2"
    assert ("left out" in headline(review_diff({"ci/run.sh": script, "tests/test_a.py": tests}))) == is_told
