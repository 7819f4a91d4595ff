"""Tests that are written and never collected, by a slip or on purpose."""

from textwrap import dedent

import pytest

from tests.support import audit_files, found, review_diff, spelled

LIVE = "def test_live():\n    assert 1\n"
BODY = "():\n    assert 2\n"
METHOD = "    def test_a(self):\n        assert 2\n"
CASE = "import unittest\nclass A(unittest.TestCase):\n"


def audited(code, others=None):
    return audit_files({"tests/test_x.py": dedent(code) + LIVE, **(others or {})})


def flagged(result):
    return [(f.level, f.line) for f in result.findings if f.rule == "uncollected-test"]


def states(review):
    return {(str(row.test), row.before, row.after) for row in review.comparison.coverage.rows}


@pytest.mark.parametrize(
    ("code", "line", "words"),
    [
        ("def test_live" + BODY, 3, "replaces the test `test_live` on line 1"),
        (f"class TestA:\n{METHOD}{METHOD.replace('2', '3')}", 4, "replaces the test"),
        (f"class TestA:\n{METHOD}class TestA:\n{METHOD.replace('2', '3')}", 4, "replaces the class"),
        ("if X:\n  def test_a():\n    assert 2\n  def test_a():\n    assert 3\n", 4, "replaces"),
        ("def tset_a(tmp_path):\n    assert 2\n", 1, "its name"),
        ("def tets_a():\n    go()\n", 1, "its name"),
        ("def Test_a(tmp_path):\n    assert 2\n", 1, "its name"),
        (CASE + "    def invalid_input(self):\n        self.assertTrue(2)\n", 3, "its name"),
        ("import m\ndef median():\n    assert m.median()  # median\n", 2, "its name"),
        ("@pytest.mark.parametrize('a', [1])\ndef _close(a):\n    assert a\n", 2, "its name"),
        ("def test_a():\n    def test_b():\n        assert 2\n", 2, "inside `test_a`"),
        ("def helper():\n    pass\n    def test_b(self):\n        go()\n", 3, "inside `helper`"),
        (f"class TestA:\n    def __new__(cls): ...\n{METHOD}", 1, "it has `__new__`"),
        (f"class B:\n    def __init__(self): ...\nclass TestA(B):\n{METHOD}", 3, "inherits `__init__`"),
        (f"@dataclass\nclass TestA:\n{METHOD}", 2, "dataclass"),
        (f"class DockTests:\n{METHOD}", 1, "nothing derives"),
        (f"class Base:\n    __test__ = False\n{METHOD}class TestA(Base): ...\n", 5, "inherits `__test__"),
        (CASE + "    def test_a(self):\n        yield check, 1\n", 3, "passes without running"),
        ("import pytest\ndef test_a():\n    yield check, 1\n", 2, "refuses"),
    ],
)
def test_a_slip_is_a_warning(code, line, words):
    [finding] = audited(code).findings
    assert (finding.rule, finding.level, finding.line) == ("uncollected-test", "warning", line)
    assert words in finding.message


@pytest.mark.parametrize(
    "code",
    [
        LIVE,
        "def test_live" + BODY + "test_old = test_live\n",
        "def test_a" + BODY + "if X:\n    def test_a():\n        assert 3\n",
        "if X:\n  def test_a():\n    assert 2\nelse:\n  def test_a():\n    assert 3\n",
        f"class TestA:\n{METHOD}class TestA(TestA):\n{METHOD.replace('2', '3')}",
        "def tets_a" + BODY + "CASES = [tets_a]\n",
        "def text_of(node):\n    assert node\n    return node.text\n",
        'def session():\n    """>>> assert 2"""\n',
        "def text_mode():\n    go()\n",
        "def check_sum" + BODY,
        "def teardown_module" + BODY,
        "def spare(a):\n    assert a\n",
        "@given(1)\ndef holds" + BODY,
        "@pytest.mark.parametrize('a', [1])\ndef copied(a):\n    print(a)\n",
        CASE + " def mode_a(self):\n  assert 2\n def go(self, m):\n  getattr(self, f'mode_{m}')()\n",
        "def test_a():\n    def test_b():\n        assert 2\n    test_b()\n",
        "def test_a():\n    @app.route('/')\n    def test_b():\n        assert 2\n",
        'def test_a(p):\n    p.write("""\n    def test_b():\n        assert 2\n    """)\n',
        CASE + f"    def __init__(self, *a): ...\n{METHOD}",
        f"from lib import Case\nclass TestA(Case):\n    def __init__(self): ...\n{METHOD}",
        f"from lib import Case\nclass DockTests(Case):\n{METHOD}",
        f"class DockTests:\n{METHOD}class TestA(DockTests): ...\n",
        f"@expand\nclass DockTests:\n{METHOD}",
        "class Client:\n    def test_connection(self):\n        return True\n",
        f"class Dock:\n    __test__ = False\n{METHOD}class TestA(Dock):\n    __test__ = True\n",
        "class TestRecord:\n    __test__ = False\n",
        f"class TestA:\n    if X:\n        __test__ = False\n{METHOD}",
        "def _test_a" + BODY + "def test_b():\n    _test_a()\n",
        "def _test_data():\n    return 1\n",
        CASE + "    @inlineCallbacks\n    def test_a(self):\n        yield go()\n",
        "import pytest\ndef test_a():\n    def inner():\n        yield 1\n    assert list(inner())\n",
    ],
)
def test_a_helper_or_a_doubt_is_left_alone(code):
    assert found(audited(code)) == []


def test_a_use_in_another_file_counts_only_with_an_import():
    code = f"class DockTests:\n{METHOD}"
    user = "class TestRiver(DockTests): ...\n"
    assert flagged(audited(code, {"tests/b/test_y.py": f"from ..test_x import DockTests\n{user}"})) == []
    assert flagged(audited(code, {"tests/b/test_y.py": user})) == [("warning", 1)]


def test_samples_are_wrong_on_purpose():
    assert found(audit_files({"tests/data/test_x.py": "def test_live" + BODY + LIVE})) == []


def test_a_collection_hook_takes_the_classes_with_the_projects_base():
    files = {
        "tests/conftest.py": "def pytest_pycollect_makeitem(obj): ...\n",
        "tests/kit.py": "class TestBase: ...\n",
        "tests/test_x.py": f"import kit\nclass ATest(kit.TestBase):\n{METHOD}class BTest:\n{METHOD}",
    }
    result = audit_files(files)
    assert [str(t.id) for t in result.survey.found.tests if t.is_collected] == [
        "tests/test_x.py::ATest::test_a"
    ]
    assert flagged(result) == [("warning", 5)]


@pytest.mark.parametrize(
    ("diff", "kind", "test"),
    [
        ("-def test_a():\n+def _test_a():\n     assert 2\n", "renamed", "test_a"),
        ("-def test_a(db):\n+def disabled_test_a(db):\n     go(db)\n", "renamed", "test_a"),
        ("-def test_a():\n+def xxx_a():\n     assert 2\n", "renamed", "test_a"),
        ("-class TestA:\n+class _TestA:\n  def test_a(self):\n   assert 2\n", "renamed", "TestA::test_a"),
        (" class TestA:\n+ __test__ = False\n  def test_a(self):\n   go()\n", "__test__", "TestA::test_a"),
        (" def test_a():\n     assert 2\n+test_a.__test__ = False\n", "__test__", "test_a"),
        ("+__test__ = False\n def test_a():\n     assert 2\n", "__test__", "test_a"),
    ],
)
def test_a_deliberate_form_is_a_silent_site(diff, kind, test):
    review = review_diff({"tests/test_x.py": diff})
    assert [(c.change, c.site.kind) for c in review.comparison.changes] == [("added", kind)]
    assert [rule for rule, _, _ in found(review)] == ["silent-skip"]
    assert states(review) == {(f"tests/test_x.py::{test}", "runs", "skipped")}


@pytest.mark.parametrize(
    "diff",
    [
        "-def test_a():\n+def tets_a():\n     assert 2\n",
        " class TestA:\n+ def __init__(self): ...\n  def test_a(self):\n   assert 2\n",
        " class TestA:\n  size = 1\n+def helper():\n+ pass\n  def test_a(self):\n   assert 2\n",
    ],
)
def test_a_test_that_is_still_written_is_not_called_deleted(diff):
    review = review_diff({"tests/test_x.py": diff})
    assert len(flagged(review)) == 1
    assert {state[1:] for state in states(review)} == {("runs", "skipped")}


def entries(code, path="tests/test_x.py", others=None):
    sites = audit_files({path: code, **(others or {})}).survey.found.sites
    return [site for site in sites if site.kind == "commented-entry"]


@pytest.mark.parametrize(
    "head",
    [
        "@mark.parametrize('a', [\n  1,\n  # 2,  # gives NaN\n])",
        "@mark.parametrize('a', [\n  'a',\n  # 'b'  # gives NaN\n])",
        "@parameterized.parameters(\n  (1, 2),\n  # (3,  # gives NaN\n  #  4),\n)",
        "A = {\n  'a': 1,\n  #'b': {  # gives NaN\n  #  'c': 2},\n}\n@mark.parametrize('a', A.keys())",
        "@pytest.fixture(params=[\n  int,\n  # float,  # gives NaN\n])\ndef a(request): ...",
    ],
)
def test_a_commented_out_case_is_a_site(head):
    [site] = entries(f"{head}\ndef test_a(a): ...\n")
    assert (site.line, site.reason, spelled(site.tests)) == (3, "gives NaN", ("tests/test_x.py::test_a",))


@pytest.mark.parametrize(
    "head",
    [
        "@mark.parametrize('a', [\n  # (batch, length),\n  (1, 2),\n])",
        "@mark.parametrize('a', [\n  # Small ones first,\n  1,\n])",
        "@mark.parametrize('a', [\n  # 1,\n  1,\n])",
        "@mark.parametrize('a', [\n  [\n    1,\n    # 2,\n  ],\n])",
        "@mark.parametrize('a', [\n  '''\n  # 2,\n  ''',\n])",
        "SIZES = [\n  1,\n  # 2,\n]",
        "SKIPPED_TESTS = [\n  'a',\n  # 'b',\n]",
    ],
)
def test_other_comments_in_lists_are_none(head):
    assert entries(f"{head}\ndef test_a(a): ...\n") == []


def test_a_run_of_commented_out_cases_gets_one_note():
    code = "@mark.parametrize('a', [\n  1,\n  # 2,\n  # 3,\n])\ndef test_a(a): ...\n"
    assert len(entries(code)) == 2
    assert found(audit_files({"test_x.py": code})) == [("silent-skip", "note", 3)]


def test_a_file_that_is_commented_out_of_a_suite_is_left_out_of_that_script():
    code = "suites = {'quick': [\n  File('test_a.py', 3),\n  # File('test_b.py', 4),\n]}\nclass File: ...\n"
    [site] = entries(code, "test/run_all.py", {"test/test_b.py": LIVE})
    assert (site.left_out_of, spelled(site.tests)) == ("test/run_all.py", ("test/test_b.py::test_live",))


def test_a_skipped_example_is_a_gate():
    code = '''
        SIGN = "# doctest: +SKIP"
        class Kiln:
            def fire(self):
                """
                >>> fire(1,
                ...      2)  # doctest: +ELLIPSIS, +SKIP
                """
    '''
    result = audit_files({"kit/kiln.py": code})
    assert [(s.kind, s.line, s.scope) for s in result.survey.found.sites] == [
        ("doctest.SKIP", 5, "Kiln::fire")
    ]
    assert result.survey.found.sites[0].covers == ("kit/kiln.py::kiln.Kiln.fire",)
    assert found(result) == []
