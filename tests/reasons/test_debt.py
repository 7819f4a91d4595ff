import pytest

from bot.conditions import ALWAYS, InCI, OnPlatform, Unknown, VersionCheck, all_of, negate
from bot.model import Lane, Site
from bot.reasons.debt import classify

TPU = OnPlatform("device", frozenset({"tpu"}))
WINDOWS = OnPlatform("os", frozenset({"windows"}))
OLD_NUMPY = VersionCheck("numpy", "<", (2,))
CASE = Unknown("size > 4")


def site(guard, reason, **fields):
    fields.setdefault("kind", "skipTest")
    return Site(path="t.py", line=1, end_line=1, guard=guard, reason=reason, **fields)


@pytest.mark.parametrize(
    ("guard", "reason", "cause", "needs_tracker"),
    [
        (ALWAYS, "Deadlocks sometimes", "flaky", True),
        (ALWAYS, "slow", "slow", True),
        (ALWAYS, "the shapes are dynamic", "other", True),
        (ALWAYS, "Blocked: the kernel takes 11 experts", "waiting", True),
        (ALWAYS, "needs a baseline before enabling", "waiting", True),
        (InCI(), "To keep within the limit on CI time", "slow", False),
        (InCI(), "a slow tool, to be run locally", "design", False),
        (InCI(), "needs 8 GPUs", "hardware", False),
        (InCI(), None, "unexplained", True),
        (TPU, "slow", "hardware", False),
        (TPU, "RuntimeError", "broken", True),
        (TPU, "NameError: name 'gemm' is not defined", "broken", True),
        (CASE, "raises np.linalg.LinAlgError", "broken", True),
        (TPU, "does not raise OverflowError", "hardware", False),
        (TPU, "the MeanSquaredError metric does not take float16", "hardware", False),
        (WINDOWS, "has no BlockingIOError", "platform", False),
        (CASE, "ImportError", "dependency", False),
        (ALWAYS, None, "unexplained", True),
        (ALWAYS, "Base class for the kernels' tests", "design", False),
        (ALWAYS, "the helper crashes", "broken", True),
        (TPU, "Flaky 15% of the time", "flaky", True),
        (TPU, "not implemented yet", "waiting", False),
        (TPU, "see #12", "waiting", False),
        (TPU, "needs float64", "hardware", False),
        (VersionCheck("tpu", "<=", (3,), "generation"), "crashes", "broken", True),
        (WINDOWS, "needs fork()", "platform", False),
        (all_of([TPU, OLD_NUMPY]), "fails", "version", False),
        (negate(OLD_NUMPY), "fails on NumPy 2", "broken", True),
        (CASE, "fails on older NumPy", "version", False),
        (CASE, "failed to import scipy", "dependency", False),
        (CASE, "this build lacks the helper of #12", "version", False),
        (CASE, "pass --run-flaky to run flaky tests", "parameters", False),
        (CASE, "not expecting races with one thread", "parameters", False),
        (CASE, "requires scipy", "dependency", False),
        (CASE, "x64 is disabled", "parameters", False),
        (CASE, "needs 8 devices", "hardware", False),
    ],
)
def test_a_skip_is_classed_by_its_guard_and_its_words(guard, reason, cause, needs_tracker):
    assert classify(site(guard, reason)) == (cause, needs_tracker)


def test_a_comment_stands_in_for_a_missing_reason_but_does_not_overrule_one():
    assert classify(site(TPU, None, comments=("crashes the compiler",))) == ("broken", True)
    assert classify(site(TPU, "needs a GPU", comments=("This used to crash, #12",))).cause == "hardware"


def test_a_conditional_expected_failure_is_debt():
    assert classify(site(WINDOWS, None, effect="xfail")) == ("broken", False)


@pytest.mark.parametrize(
    ("reason", "needs_tracker"),
    [("Temporarily off", True), ("needs a bigger runner", True), ("standalone benchmark", False)],
)
def test_a_disabled_registration_is_unconditional(reason, needs_tracker):
    registered = site(TPU, reason, lane=Lane("tpu", "nightly"))
    assert classify(registered).needs_tracker is needs_tracker


@pytest.mark.parametrize(
    ("guard", "reason", "fields", "cause"),
    [
        (ALWAYS, None, {"effect": "silent", "comments": ("not applicable to lazy arrays",)}, "design"),
        (CASE, None, {"condition": "not has_yaml"}, "dependency"),
        (CASE, "codec not available", {"effect": "xfail"}, "dependency"),
        (TPU, "Intel XPU only", {"lane": Lane("cuda", "pull-request")}, "hardware"),
    ],
)
def test_what_can_never_run_there_is_a_gate_in_any_form(guard, reason, fields, cause):
    assert classify(site(guard, reason, **fields)) == (cause, False)
