"""A file reads the same however it was saved, or is listed as not analysed with the cause."""

import pytest

from bot import limits
from tests.support import audit_files, review_diff

CODE = "import pytest\n\n@pytest.mark.skip(reason='café')\ndef test_a():\n    assert 1\n"


def scanned(content, name="test_x.py"):
    return audit_files({name: content}).survey.found


@pytest.mark.parametrize(
    "saved",
    [
        CODE.replace("\n", "\r\n").encode(),
        CODE.replace("\n", "\r").encode(),
        CODE.encode("utf-8-sig"),
        CODE.encode("utf-16"),
        CODE.replace("    ", "\t").encode(),
        CODE.rstrip().encode(),
        CODE.replace("pytest\n\n", "pytest\n\f\n").encode(),
        ("# -*- coding: mac-roman -*-\n" + CODE.replace("\n\n", "\n")).encode("mac-roman"),
        CODE.encode("cp1252"),
    ],
)
def test_the_way_a_file_was_saved_changes_nothing(saved):
    [site] = scanned(saved).sites
    assert (site.line, site.reason, site.covers) == (3, "café", ("test_x.py::test_a",))


@pytest.mark.parametrize(
    "newer",
    [
        "type Pair[T] = tuple[T, T]",
        "def first[T=int](x: T): ...",
        "class Box[T: int = int]:\n    pass",
        "x = t'{y}'",
        "try:\n    pass\nexcept A, B:\n    pass",
        "lazy import json",
    ],
)
def test_newer_syntax_is_read(newer):
    found = scanned(f"{newer}\n{CODE}")
    assert (len(found.sites), found.not_analysed) == (1, ())


@pytest.mark.parametrize(
    "body",
    [
        '    text = """\nnot indented\ndef test_fake():\n    pass\n"""\n',
        "    x = [\n1,\n]\n",
        "    x = 1 + \\\n2\n",
        "    text = ':)'\n# a comment at the margin\n",
        "    if x:\n        y = 1\n    else:\n        y = 2\n",
        "    def inner():\n        return\n",
    ],
)
def test_odd_bodies_hide_no_skip(body):
    found = scanned(
        f"import pytest\ndef test_a():\n{body}    pytest.skip('a')\n{body}def test_b():\n{body}{CODE}"
    )
    assert [site.reason for site in found.sites] == ["a", "café"]
    assert {str(test.id) for test in found.tests} == {"test_x.py::test_a", "test_x.py::test_b"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CODE.replace("test_a()", "test_a("), "syntax error at line"),
        (CODE + "    pytest.skip('x'\n", "syntax error at line"),
        ("# coding: klingon\n" + CODE, "unknown encoding klingon"),
        (CODE + "x" * 300 + "\0", "binary"),
        ("".join(f"{' ' * depth}if x:\n" for depth in range(600)) + " " * 600 + "'s'\n", "nested deeper"),
        (f"import pytest\npytest.skip({'-' * 300}1)\n", "too deeply nested"),
        (CODE + "#" * limits.SOURCE_BYTES, "larger than"),
    ],
    ids=lambda value: value[-20:].replace("\0", ""),
)
def test_a_file_that_cannot_be_read_is_listed_with_the_cause(content, cause):
    found = scanned(content.encode())
    assert found.sites == ()
    assert [cause in item.why for item in found.not_analysed] == [True]


def test_a_parse_that_takes_too_long_is_given_up(monkeypatch):
    monkeypatch.setattr(limits, "PARSE_SECONDS", 0)
    assert "to parse" in scanned(CODE + "# a long file\n" * 2000).not_analysed[0].why


def test_a_file_that_breaks_does_not_look_as_if_its_skips_were_removed():
    diff = " import pytest\n @pytest.mark.skip('x')\n-def test_a():\n+def test_a(:\n     assert 1\n"
    comparison = review_diff({"test_x.py": diff}).comparison
    assert (comparison.changes, [item.path for item in comparison.not_analysed]) == ((), ["test_x.py"])


@pytest.mark.parametrize("name", ["my tests/test_é [1].py", "-x/a.b/test_.py", "t/\udcff_test.py"])
def test_odd_file_names(name):
    assert [site.covers for site in scanned(CODE, name).sites] == [(f"{name}::test_a",)]
