"""A test that does not apply is a gate with no finding. One that goes dark keeps its finding."""

from textwrap import dedent, indent

import pytest

from bot.reasons.debt import classify
from tests.support import audit_files

HEAD = "import pytest, sys, unittest\n"
SILENT, UNTRACKED = {"note silent-skip"}, {"note untracked-skip"}
BARE, BARE_NOTE = {"warning missing-reason"}, {"note missing-reason"}
SIZES = '@pytest.mark.parametrize("size", [1, 2])'
BASE = "class Checks:\n    def test_a(self):\n        assert f()\nclass TestB(Checks):\n"


def audited(code, path="tests/test_a.py", **others):
    return audit_files({path: HEAD + dedent(code), **others})


def said(result):
    return {f"{finding.level} {finding.rule}" for finding in result.findings}


def guarded(guard, statement, head=SIZES, before="pass"):
    return f"{head}\ndef test_a(size):\n    {before}\n    if {guard}:\n        {statement}\n    assert f()\n"


@pytest.mark.parametrize(
    ("code", "findings"),
    [
        (guarded("size == 2", "return"), set()),
        (guarded("wide", "return", before="wide = size > 1"), set()),
        (guarded("size == 2", "return", "@parameterized.parameters(1, 2)"), set()),
        (guarded("size == 2", "return", "@pytest.fixture(params=[1, 2])\ndef size(request): ..."), set()),
        (guarded("size == 2", "return", "@pytest.fixture\ndef size(): ..."), SILENT),
        (guarded("size in (1, 2)", "return"), SILENT),
        (guarded("size < 3", "return", 'SIZES = [1, 2]\n@pytest.mark.parametrize("size", SIZES)'), SILENT),
        (guarded("size == 2 or config.wide", "return"), SILENT),
        (guarded("size == 2", "return  # crashes"), SILENT),
        (guarded("size == 2", "return  # the sum is wrong"), SILENT),
        (guarded("not result.ok", "return", before="result = solve(size)"), SILENT),
        (guarded("remote", "return  # it must not raise", before="run()"), set()),
        (guarded("remote", "return  # it must not raise"), SILENT),
        (guarded("remote", "return", before="run()"), SILENT),
        (guarded("sys.version_info < (3, 99)", "return"), SILENT),
        (guarded("size == 2", "pytest.skip()"), set()),
        (guarded("not has_yaml", "pytest.skip()"), set()),
        (guarded("config.wide", "pytest.skip()"), BARE_NOTE),
        (guarded("sys.platform != 'linux'", "pytest.skip()"), BARE_NOTE),
        (guarded("sys.platform == 'win32'", "pytest.skip()"), BARE),
        (guarded("size == 2", "pytest.xfail()"), BARE),
        (guarded("size == 2", "pytest.xfail()  # see #12"), BARE_NOTE),
        (guarded("size == 2", "pytest.xfail()  # type: ignore[no such thing]"), BARE),
        (guarded("wasm", "pytest.xfail('fails, since it has no threads')"), set()),
        (guarded("wasm", "pytest.xfail('crashes, since it has no threads')"), UNTRACKED),
        (guarded("wasm", "pytest.skip('off owing to a parsing error')"), UNTRACKED),
        (guarded("old()", "pytest.skip('fails with clay earlier than 1.2')"), set()),
    ],
)
def test_a_guarded_statement(code, findings):
    result = audited(code)
    assert said(result) == findings
    assert len(result.survey.found.sites) == 1


@pytest.mark.parametrize(
    ("override", "findings"),
    [
        ('def test_a(self):\n    """It keeps no list."""', set()),
        ("def test_a(self):\n    # It keeps no list.\n    pass", set()),
        ("test_a = None  # It keeps no list.", set()),
        ("def test_a(self):\n    pass", SILENT),
        ("def test_a(self):\n    # TODO: bring this back\n    pass", SILENT),
        ("@pytest.mark.skip('no list')\ndef test_a(self):\n    pass", set()),
        ("@pytest.mark.skip('no list')\ndef test_a(self):\n    super().test_a()", set()),
        ("def test_a(self):\n    pytest.skip('no list')", set()),
        ("@pytest.mark.skip('no list')\ndef test_a(self):\n    assert g()", UNTRACKED),
        ("@pytest.mark.skip('off for now')\ndef test_a(self):\n    pass", UNTRACKED),
        ("@pytest.mark.xfail(reason='no list')\ndef test_a(self):\n    super().test_a()", UNTRACKED),
        ("@pytest.mark.skip\ndef test_a(self):\n    pass", BARE | UNTRACKED),
        ("def test_a(self):\n    if not self.has_list:\n        return\n    assert g()", set()),
        ("def test_own(self):\n    if not self.has_list:\n        return\n    assert g()", SILENT),
    ],
)
def test_a_subclass_opts_out(override, findings):
    result = audited(BASE + indent(override, "    ") + "\n")
    (site,) = result.survey.found.sites
    assert said(result) == findings
    assert classify(site).is_debt == bool(findings)


@pytest.mark.parametrize(
    ("mark", "body", "findings"),
    [
        ("skip('not written yet')", "pass", set()),
        ("xfail(reason='to do')", "raise NotImplementedError", set()),
        ("skip('flaky')", "pass", UNTRACKED),
        ("skip('not written yet')", "assert f()", UNTRACKED),
        ("xfail", "# The sum fails here, see #12.\n    assert f()", BARE_NOTE),
        ("xfail", '"""Test that a bad sum fails."""\n    assert f()', BARE | UNTRACKED),
        ("xfail", "# Two small numbers.\n    assert f()", BARE | UNTRACKED),
        ("skipif(not has_yaml)", "assert f()", BARE),
        ("skipif(False, reason='flaky')", "assert f()", set()),
        ("xfail('a known bug')", "assert f()", {"warning ineffective-skip"}),
        ("skipif(slow, 'it is flaky')", "assert f()", {"warning ineffective-skip"}),
        ("parametrize('x', [1, pytest.param(2, marks=pytest.mark.skip)])", "assert f()", BARE),
        ("parametrize('x', [1, pytest.param(2, marks=pytest.mark.xfail)])", "assert f()", BARE),
        ("parametrize('x', [\n# See #12.\npytest.param(2,\nmarks=pytest.mark.xfail)])", "f(x)", BARE_NOTE),
        ("xfail('not sys')", "assert f()", set()),
    ],
)
def test_a_mark(mark, body, findings):
    assert said(audited(f"@pytest.mark.{mark}\ndef test_a(x):\n    {body}\n")) == findings


@pytest.mark.parametrize(
    ("comment", "findings"), [("Retired on purpose.", set()), ("Needs the helper of old.", SILENT)]
)
def test_a_commented_out_test(comment, findings):
    code = f"def test_a():\n    assert f()\n# {comment}\n# def test_b():\n#     assert g()\n"
    assert said(audited(code)) == findings


@pytest.mark.parametrize(
    ("body", "is_site"),
    [
        ("try:\n    pytest.skip('x')\nexcept pytest.skip.Exception:\n    seen()", False),
        ("try:\n    pytest.skip('x')\nexcept pytest.skip.Exception:\n    raise", True),
        ("try:\n    pytest.skip('x')\nexcept unittest.SkipTest:\n    seen()", True),
        ("item = make()\nitem.add_marker(pytest.mark.xfail)", False),
        ("item = request.node\nitem.add_marker(pytest.mark.xfail)", True),
        ("try:\n    f()\nexcept ValueError:\n    return\nraise AssertionError", False),
        ("try:\n    f()\nexcept ValueError:\n    return\nif g():\n    raise AssertionError", True),
        ("try:\n    f()\nexcept ValueError:\n    return\nassert g()", True),
    ],
)
def test_what_a_test_handles_as_its_subject_is_no_site(body, is_site):
    result = audited(f"def test_a(request):\n{indent(body, '    ')}\n")
    assert bool(result.survey.found.sites) == is_site


@pytest.mark.parametrize(
    ("comment", "is_site"),
    [
        ("# def test_b():", False),
        ("# def test_b(): and so on for each.", False),
        ("# def test_b(): assert g()", True),
        ("# def test_b():\n\n#     assert g()", True),
    ],
)
def test_a_signature_with_no_body_is_no_commented_out_test(comment, is_site):
    assert bool(audited(f"{comment}\ndef test_a():\n    assert f()\n").survey.found.sites) == is_site


@pytest.mark.parametrize(("last", "sites"), [("pass", 1), ("test()", 2)])
def test_a_wrapper_that_passes_a_skip_on_is_a_site_only_inside(last, sites):
    code = f"""
        def apart(test):
            def wrapper():
                outcome = ask(test)
                if outcome.why:
                    pytest.skip(outcome.why)
                {last}
            return wrapper
        @apart
        def test_a():
            assert f()
    """
    assert len(audited(code).survey.found.sites) == sites


@pytest.mark.parametrize(
    ("path", "others", "is_site"),
    [
        ("docs/tour.py", {}, False),
        ("tests/data/tour.py", {}, False),
        ("docs/test_tour.py", {"pytest.ini": "[pytest]\ntestpaths = tests", "tests/a.py": ""}, False),
        ("docs/tour.py", {"run_tests.sh": "pytest docs/tour.py"}, True),
        ("examples/test_tour.py", {}, True),
        ("checks/test_tour.py", {"pytest.ini": "[pytest]\ntestpaths = tests", "tests/a.py": ""}, True),
    ],
)
def test_a_sample_is_not_the_projects_test(path, others, is_site):
    result = audited("@pytest.mark.xfail\ndef test_a():\n    assert f()\n", path, **others)
    assert any(site.path == path for site in result.survey.found.sites) == is_site


@pytest.mark.parametrize(
    ("guard", "name", "findings"),
    [
        (">= (3, 13)", "test_flag_before_313", set()),
        (">= (3, 13)", "test_flag", {"warning inverted-guard"}),
        ("< (3, 12, 99)", "test_flag", set()),
        ("< (3, 11, 99)", "test_flag", {"warning version-mismatch"}),
    ],
)
def test_a_version_guard_that_agrees_with_its_reason_in_other_terms(guard, name, findings):
    mark = f"@pytest.mark.skipif(sys.version_info {guard}, reason='the flag requires Python 3.13')"
    assert said(audited(f"{mark}\ndef {name}():\n    assert f()\n")) == findings


@pytest.mark.parametrize(("mark", "level"), [("skip('slow, see #12')", "note"), ("slow", "warning")])
def test_a_class_that_would_be_skipped_anyway_loses_little_by_its_name(mark, level):
    code = f"@pytest.mark.{mark}\nclass Sums:\n    def test_a(self):\n        assert f()\n"
    assert said(audited(code)) == {f"{level} uncollected-test"}


def test_an_example_that_is_named_like_a_test_keeps_its_note_on_testpaths():
    settings = {"pytest.ini": "[pytest]\ntestpaths = tests", "tests/a.py": ""}
    result = audited("def test_a():\n    assert f()\n", "examples/test_tour.py", **settings)
    assert said(result) == {"note uncollected-test"}


@pytest.mark.parametrize(
    ("mark", "caller", "findings"),
    [
        ("@pytest.mark.skip", "return test_case(1)", set()),
        ("@pytest.mark.skip", "assert f()", BARE | UNTRACKED),
        (f"@pytest.mark.skip\n{SIZES}", "test_case(1)", BARE | UNTRACKED),
        ("@pytest.mark.skip(reason='crashes')", "test_case(1)", UNTRACKED),
    ],
)
def test_a_helper_that_is_named_like_a_test(mark, caller, findings):
    code = f"{mark}\ndef test_case(size):\n    assert size\ndef test_a():\n    {caller}\n"
    assert said(audited(code)) == findings


@pytest.mark.parametrize(("comment", "finding"), [("# UTC has leap seconds", BARE_NOTE), ("", BARE)])
def test_a_comment_above_a_list_explains_its_marks(comment, finding):
    code = f"{comment}\nSCALES = [\n    1,\n    pytest.param(2, marks=pytest.mark.xfail),\n]\n"
    test = "@pytest.mark.parametrize('scale', SCALES)\ndef test_a(scale):\n    assert scale\n"
    assert said(audited(code + test)) - UNTRACKED == finding
