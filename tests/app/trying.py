"""A repository that allows trials, a CI for them, and what a trial leaves behind."""

import re

from tests.app.commanding import CONFIG, replies
from tests.app.samples import let_push

TRIAL = "/skipwarden trial"
PATH = "tests/test_pack.py"
ALLOWED = "trial:\n  enabled: true\n"
NAMES = ("sign", "size", "order")
_MARK = '@pytest.mark.skip(reason="broken: wrong {0}")\n'
_TEST = "def test_{0}():\n    assert pack({0!r})\n"


def skipping(*skipped):
    """The test file, with these of its three tests skipped."""
    tests = ((_MARK * (name in skipped) + _TEST).format(name) for name in NAMES)
    return "\n\n".join(["import pytest\n\npytestmark = pytest.mark.unit\n", *tests])


def allowing(more=""):
    return {PATH: skipping(*NAMES), CONFIG: ALLOWED + more}


def trial_repo(app, files=None, config=""):
    """Its issue #1 is there for commands."""
    repo = let_push(app.create_repo(allowing(config) | (files or {})))
    repo.open_issue()
    return repo


def log(**statuses):
    lines = [f"{PATH}::test_{name} {status}" for name, status in statuses.items()]
    counts = [f"{[*statuses.values()].count(each)} {each.lower()}" for each in sorted({*statuses.values()})]
    return "\n".join([*lines, f"===== {', '.join(counts)} in 0.02s ====="])


ALL_PASS = log(sign="PASSED", size="PASSED", order="PASSED")
ONE_PASSES = log(sign="FAILED", size="PASSED", order="SKIPPED")
NONE_PASSES = log(sign="FAILED", size="FAILED", order="FAILED")


def run_ci(pull, text, **options):
    return pull.run_ci("failure" if "FAILED" in text else "success", logs={"test": text}, **options)


def text_at(pull):
    return pull.repo.read(PATH, at=pull.head_sha).decode()


def traces(repo):
    """All that trials have left in a repository, less what differs from run to run."""

    def plain(text):
        text = text.replace(repo.html_url, "")
        return re.sub(r"<!--.*?-->|\b[0-9a-f]{40}\b|\b3\d{9}\b", "ID", text)

    return {
        "replies": [plain(comment.body) for comment in replies(repo.issues[1])],
        "pulls": [
            (each.state, each.title, plain(each.body), len(each.heads), text_at(each)) for each in repo.pulls
        ],
        "branches": len(repo.branches),
    }
