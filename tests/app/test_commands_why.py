"""`/skipwarden why`."""

from tests.app.commanding import AUTHOR, STRANGER, quietly, say

BASE = """import sys, unittest
class Case(unittest.TestCase):
    def setUp(self):
        if sys.platform == "win32":
            self.skipTest("ask @lee <!-- | `x`")
"""
TEST = "import unittest\nfrom base import Case\nclass TestA(Case):\n{}    def test_sum(self): assert 1\n"


def pull_with_skips(app):
    repo = app.create_repo({"tests/base.py": BASE, "tests/test_a.py": TEST.format("")})
    mark = "    @unittest.skipIf(os.cpu_count() < 4, 'slow')\n"
    return quietly(app, lambda: repo.open_pull({"tests/test_a.py": TEST.format(mark)}, fork=True))


def test_the_head_is_read_with_the_helpers_that_it_leaves_untouched(app):
    pull = pull_with_skips(app)
    said = say(app, pull, "/skipwarden why `test_sum (test_a.TestA.test_sum)`", by=AUTHOR)
    assert said.reactions == ["+1"]
    assert "- Linux, macOS: **depends** (needs 4 cpus) [2]\n- Windows: **skipped** [1]\n" in said.reply
    assert f"/blob/{pull.head_sha}/tests/base.py#L5)" in said.reply
    assert ": `` ask @lee <!-- | `x` ``" in said.reply


def test_a_question_that_cannot_be_answered_says_why(app):
    pull = pull_with_skips(app)
    for text, by, reply in [
        ("test_sum", STRANGER, "may not do that"),
        ("", AUTHOR, "Name a test"),
        ("test_sun", AUTHOR, "No test is named `test_sun`. Did you mean `tests/test_a.py::TestA::test_sum`"),
        ("@all", AUTHOR, "No test is named `@all`."),
    ]:
        said = say(app, pull, f"/skipwarden why {text}", by=by)
        assert said.reactions == ["confused"]
        assert reply in said.reply
