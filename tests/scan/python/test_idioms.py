"""Projects' own ways to skip: each is followed, or listed as not understood."""

import pytest
import yaml

from bot.conditions import ALWAYS
from bot.config.model import Config
from bot.report.not_understood import vocabulary_for
from bot.report.review.check import check_output
from bot.report.review.headline import headline
from bot.report.review.summary import summary_comment
from tests.support import apply_suggestion, audit_files, found, review_diff, spelled

READS_MARKS = """
    import os, pytest

    def pytest_runtest_setup(item):
        mark = item.get_closest_marker("overnight")
        if mark is not None and not os.environ.get("NIGHT"):
            pytest.skip("set NIGHT=1")
        mark = item.get_closest_marker("cracked")
        if mark is not None:
            pytest.xfail(f"{mark.args[0]}")

    @pytest.fixture
    def oven(request):
        for mark in request.node.iter_markers("not_with"):
            pytest.skip(mark.kwargs["reason"])

    def pytest_runtest_call(item):
        found = look_up(item, "skip_sandy")
        if found:
            pytest.skip("no sand")

    def leave_out(request, how):
        if request.node.get_closest_marker(f"{how}_ovens"):
            getattr(pytest, how)("skip or xfail")
"""
MODIFY = "def pytest_collection_modifyitems(items):\n  "


def table(test, others=None):
    return audit_files({"tests/test_x.py": f"import pytest\n{test}"} | (others or {})).survey.found


def own_sites(test, others=None):
    sites = table(test, others).sites
    return [(site.kind, site.effect, site.reason) for site in sites if site.path == "tests/test_x.py"]


@pytest.mark.parametrize(
    ("decorator", "site"),
    [
        ("pytest.mark.overnight", ("pytest.mark.overnight", "skip", "set NIGHT=1")),
        ("night", ("pytest.mark.overnight", "skip", "set NIGHT=1")),
        ("pytest.mark.cracked('too hot')", ("pytest.mark.cracked", "xfail", "too hot")),
        ("pytest.mark.not_with('wood', reason='uneven')", ("pytest.mark.not_with", "skip", "uneven")),
        ("pytest.mark.xfail_ovens('wood', reason='uneven')", ("pytest.mark.xfail_ovens", "xfail", "uneven")),
        ("pytest.mark.skip_sandy", ("pytest.mark.skip_sandy", "skip", None)),
        ("pytest.mark.timeout(5)", None),
    ],
)
def test_a_mark_that_a_hook_or_a_fixture_reads(decorator, site):
    test = f"night = pytest.mark.overnight\n@{decorator}\ndef test_a(oven): assert 1"
    assert own_sites(test, {"conftest.py": READS_MARKS}) == [site] * bool(site)


def test_a_fixture_skips_only_the_tests_that_have_its_mark():
    tests = "@pytest.mark.not_with(reason='x')\ndef test_a(oven): ...\ndef test_b(oven): assert 1"
    assert spelled(table(tests, {"conftest.py": READS_MARKS}).skips) == ("tests/test_x.py::test_a",)


def test_a_hook_with_a_mark_of_its_own_is_no_cycle():
    conftest = READS_MARKS.replace("def pytest_runtest", "@pytest.mark.trylast\n    def pytest_runtest")
    assert table("@pytest.mark.other\ndef test_a(): 1", {"conftest.py": conftest}).not_analysed == ()


@pytest.mark.parametrize(
    ("test", "site"),
    [
        (
            "class TestX:\n  _old = pytest.mark.xfail(OLD, reason='cracks')\n  @_old\n  def test_a(self): 1",
            ("_old", "xfail", "cracks"),
        ),
        (
            "def with_marks(n):\n  marks = [hot, pytest.mark.skipif(few(n), reason=f'needs {n}')]\n"
            "  def apply(test):\n    for mark in marks:\n      test = mark(test)\n"
            "    return test\n  return apply\n"
            "@with_marks('four')\ndef test_a(): 1",
            ("with_marks", "skip", "needs four"),
        ),
        (
            "def cases():\n  marks = []\n  if bad():\n    marks.append(pytest.mark.skip(reason='no fuel'))\n"
            "  return [pytest.param(1, marks=marks), pytest.param(2, marks=marks)]",
            ("pytest.mark.skip", "skip", "no fuel"),
        ),
        (
            "def gate(why):\n  return pytest.mark.skipif(bad(), reason=why)\n@gate(WHY())\ndef test_a(): 1",
            ("gate", "skip", None),
        ),
    ],
)
def test_marks_in_attributes_loops_and_lists(test, site):
    assert own_sites(test) == [site]


def test_a_decorator_whose_job_is_something_else_is_no_site_at_each_use():
    work = "".join(f"      prepare_the_figure_for_comparison({n})\n" for n in range(30))
    helper = "def compared(kind):\n  def apply(test):\n    def run():\n      if kind not in formats():\n"
    helper += f"        pytest.skip('no converter')\n{work}    return run\n  return apply\n"
    (site,) = table(f"{helper}@compared('pdf')\ndef test_a(): 1").sites
    assert (site.kind, spelled(site.tests)) == ("pytest.skip", ("tests/test_x.py::test_a",))


def test_the_nearest_collect_ignore_replaces_an_outer_one():
    outer = {"conftest.py": "collect_ignore = ['tests/test_x.py']"}
    assert len(table("def test_a(): 1", outer).skips) == 1
    assert not table("def test_a(): 1", outer | {"tests/conftest.py": "collect_ignore = ['other.py']"}).skips


@pytest.mark.parametrize(
    ("test", "name"),
    [
        ("from forge import requires_cuda\n@requires_cuda\ndef test_a(): 1", "forge.requires_cuda"),
        ("import forge\n@forge.requires.timers\ndef test_a(): 1", "forge.requires.timers"),
        ("import forge\n@forge.only_on('gas')\ndef test_a(): 1", "forge.only_on"),
        ("@pytest.mark.needs_sand\ndef test_a(): 1", "pytest.mark.needs_sand"),
        ("import forge\ndef test_a():\n  forge.skip_test('cold')", "forge.skip_test"),
        ("class TestX:\n  __only_on__ = 'gas'\n  def test_a(self): 1", "__only_on__"),
        ("skipped = {'cold': {'tests.test_y.T.test_b'}}", "skipped"),
        ("import forge\n@forge.patch('a')\n@forge.requires_grad\ndef test_a(): 1", None),
        ("def requires_db(test):\n  return test\n@requires_db\ndef test_a(): 1", None),
        ("skip_wood = pytest.mark.usefixtures('x')\n@skip_wood\ndef test_a(): 1", None),
        ("def test_a(reader):\n  reader.skip(3)\n  reader.skip_blanks()", None),
        ("wanted = ['tests.test_y.T.test_b']", None),
    ],
)
def test_what_is_not_understood(test, name):
    assert [item.name for item in table(test).not_understood] == [name] * bool(name)


@pytest.mark.parametrize("sign", ["+", "-"])
def test_a_changed_line_that_is_not_understood_is_never_called_clean(sign):
    review = review_diff({"test_x.py": f" import forge\n{sign}@forge.requires_cuda\n def test_a(): assert 1"})
    assert headline(review) == "1 changed line may switch tests off or on, and could not be followed."
    assert check_output(review).conclusion == "neutral"
    assert "forge.requires_cuda: { use: decorator, when: unknown }" in summary_comment(review)


def test_one_that_only_moves_is_no_news():
    text = " import forge\n+import os\n @forge.requires_cuda\n def test_a(): assert 1"
    assert headline(review_diff({"test_x.py": text})) == "No skips changed."


def test_the_suggested_vocabulary_teaches_it():
    files = {"test_x.py": "import forge\n@forge.requires_cuda\ndef test_a():\n  forge.skip_test('x')"}
    files["a_test.cc"] = 'TEST(Oven, Fires) { KILN_GTEST_SKIP("cold"); }'
    lesson = yaml.safe_load(vocabulary_for(audit_files(files).survey.found.not_understood))
    taught = audit_files(files, config=Config(vocabulary=lesson["vocabulary"])).survey.found
    assert (taught.not_understood, len(taught.sites)) == ((), 3)


@pytest.mark.parametrize(
    ("mark", "fires"),
    [
        ("skipif(torch.version.hip, reason='see #1')", True),
        ("skipif(torch.version.hip is not None, reason='see #1')", False),
        ("skipif('sys.platform == \"win32\"')", False),
        ("xfail('flaky')", True),
    ],
)
def test_a_string_as_a_condition(mark, fires):
    result = audit_files({"test_x.py": f"import pytest, torch\n@pytest.mark.{mark}\ndef test_a(): 1"})
    assert (("ineffective-skip", "warning", 2) in found(result)) == fires


def test_a_positional_reason_is_mended():
    text = "import pytest\n@pytest.mark.skipif(cold(), 'needs heat')\ndef test_a(): 1"
    mended = apply_suggestion(text, audit_files({"test_x.py": text}).findings[0].suggestion)
    assert "(cold(), reason='needs heat')" in mended
    assert found(audit_files({"test_x.py": mended})) == []


def test_a_mark_that_a_fixture_reads_for_something_else_is_understood():
    conftest = (
        "import pytest\n@pytest.fixture\ndef tidy(request):\n  return 'skip_tidy' not in request.keywords"
    )
    found = table("@pytest.mark.skip_tidy\ndef test_a(): 1", {"conftest.py": conftest})
    assert (found.sites, found.not_understood) == ((), ())


@pytest.mark.parametrize(("inside", "is_certain"), [("return", False), ("print(each)", True)])
def test_a_return_in_a_loop_may_keep_a_later_skip_from_being_reached(inside, is_certain):
    body = f"  for each in ovens():\n    if each.hot:\n      {inside}\n  pytest.skip('all cold')"
    (site,) = table(f"def test_a():\n{body}").sites
    assert (site.condition, site.guard == ALWAYS) == (None, is_certain)


@pytest.mark.parametrize(
    ("conftest", "names"),
    [
        ("def pytest_ignore_collect(path):\n  return path.name == 'test_x.py'", ["pytest_ignore_collect"]),
        (f"{MODIFY}items[:] = [i for i in items if quick(i)]", ["pytest_collection_modifyitems"]),
        (f"{MODIFY}items[:] = sorted(items)", []),
        (
            f"BAD = ['test_a']\n{MODIFY}for i in items:\n    if i.name in BAD:\n      i.add_marker(skip)",
            ["BAD"],
        ),
        (f"BIG = ['test_a']\n{MODIFY}for i in items:\n    if i.name in BIG:\n      i.add_marker(slow)", []),
    ],
)
def test_a_hook_that_picks_tests_itself_is_not_understood(conftest, names):
    assert [item.name for item in table("def test_a(): 1", {"conftest.py": conftest}).not_understood] == names


def test_a_mark_has_the_rest_of_its_hooks_guard():
    conftest = "import sys, pytest\ndef pytest_runtest_setup(item):\n"
    conftest += "  if item.get_closest_marker('posix') and sys.platform == 'win32':\n    pytest.skip('x')"
    files = {"conftest.py": conftest, "test_x.py": " import pytest\n+@pytest.mark.posix\n def test_a(): 1"}
    assert headline(review_diff(files)) == "1 test no longer runs on Windows."


def test_a_return_for_the_type_checker_is_no_skip():
    test = "from typing import TYPE_CHECKING\ndef test_a():\n  if TYPE_CHECKING:\n    return\n  assert 1"
    assert table(test).sites == ()


@pytest.mark.parametrize(
    ("code", "is_lost"),
    [("def test_b():\n  assert 1", True), ("class B(TestCase):\n  def test_b(self):\n    assert 1", False)],
)
def test_plain_functions_under_another_runners_file_name_are_not_collected(code, is_lost):
    result = audit_files({"tests/test_a.py": "def test_a():\n  assert 1", "tests/b_tests.py": code})
    assert [finding.rule for finding in result.findings] == ["uncollected-test"] * is_lost


@pytest.mark.parametrize(
    ("body", "kinds"),
    [("return kind == 'date'", []), ("check(kind)", ["needs_care"])],
)
def test_an_import_that_is_named_like_a_gate_is_judged_by_its_code(body, kinds):
    files = {
        "forge/kinds.py": f"import pytest\ndef check(k): pytest.skip('no')\ndef needs_care(kind): {body}\n",
        "tests/test_a.py": "from forge.kinds import needs_care\ndef test_a():\n    needs_care('date')\n",
    }
    sites = audit_files(files).survey.found.sites
    assert [site.kind for site in sites if site.path == "tests/test_a.py"] == kinds
