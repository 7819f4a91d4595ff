import codecs
from dataclasses import replace
from textwrap import dedent

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.config.model import Config
from bot.engine import fixes
from bot.engine.audit import audit, survey
from bot.engine.edits import EditError, apply_edits
from bot.model import Suggestion
from bot.snapshot import Tree
from tests.support import TODAY

PROJECT = '[project]\nname = "gears"\nversion = "2.0"\nrequires-python = ">=3.11"\n'
TWO_GUARDS = dedent("""\
    import sys, unittest
    class T(unittest.TestCase):
        def setUp(self):
            if sys.version_info < (3, 9):
                self.skipTest("needs Python 3.9")
            if sys.version_info < (3, 10):
                self.skipTest("needs Python 3.10")
        def test_a(self):
            assert run()
""")


def plan(text, read=None):
    tree = Tree.of({"pyproject.toml": PROJECT, "tests/test_a.py": text})
    return fixes.plan_fixes(tree, audit(survey(tree, Config()), today=TODAY), read or tree.read, today=TODAY)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    ends=st.lists(st.sampled_from(["\n", "\r\n", "\r"]), min_size=4, max_size=4),
    saved=st.sampled_from(
        [
            (b"", "utf-8"),
            (b"", "cp1252"),
            (codecs.BOM_UTF8, "utf-8"),
            (codecs.BOM_UTF16_LE, "utf-16-le"),
            (codecs.BOM_UTF16_BE, "utf-16-be"),
            (codecs.BOM_UTF32_LE, "utf-32-le"),
        ]
    ),
    line=st.integers(1, 4),
    text=st.sampled_from(["", "né = 0"]),
)
def test_an_edit_keeps_every_other_byte(ends, saved, line, text):
    mark, encoding = saved
    lines = [f"v{index} = 'é'\f{end}" for index, end in enumerate(ends)]
    before = mark + "".join(lines).encode(encoding)
    lines[line - 1] = text and text + ends[line - 1]
    assert apply_edits(before, [Suggestion(line, line, text)]) == mark + "".join(lines).encode(encoding)


def test_a_declared_encoding_and_a_missing_last_line_end_are_kept():
    before = "# coding: koi8-r\r\nx = 'я'".encode("koi8-r")
    after = apply_edits(before, [Suggestion(2, 2, "y = 'ю'\nz = 1")])
    assert after == "# coding: koi8-r\r\ny = 'ю'\r\nz = 1".encode("koi8-r")


@pytest.mark.parametrize(
    ("data", "text"), [(b"# coding: ascii\nx = 1\n", "é"), (b"\nx = '\x81'\n", "\ufffd")]
)
def test_text_that_cannot_be_saved_as_it_was_is_refused(data, text):
    with pytest.raises(EditError):
        apply_edits(data, [Suggestion(2, 2, text)])


@pytest.mark.parametrize("newer_syntax", ["", "type Pair[T] = tuple[T, T]\n"])
def test_two_edits_never_empty_a_block_together(newer_syntax):
    [fix] = plan(TWO_GUARDS + newer_syntax)
    compile(fix.after.removesuffix(newer_syntax.encode()), "test_a.py", "exec")
    assert b"needs Python 3.9" not in fix.after
    assert plan(fix.after) == []


def suggest(monkeypatch, *edits):
    """Stand in for a rule that goes wrong: one edit for each of the first findings."""
    real = fixes.fixable

    def fixable(findings):
        found = real(findings)
        return [replace(f, suggestion=edit) for f, edit in zip(found, edits[-len(found) :], strict=False)]

    monkeypatch.setattr(fixes, "fixable", fixable)


@pytest.mark.parametrize(
    ("edit", "why"),
    [
        (Suggestion(5, 5, "", True), "no longer parse"),
        (Suggestion(8, 9, "", True), "would lose tests/test_a.py::T::test_a"),
        (Suggestion(1, 1, "import sys, unittest", True), "does not settle"),
    ],
)
def test_a_harmful_edit_is_refused(monkeypatch, edit, why):
    suggest(monkeypatch, edit)
    [fix] = plan(TWO_GUARDS)
    assert (fix.after, fix.applied) == (fix.before, [])
    assert why in fix.refused[0][1]


def test_of_two_overlapping_edits_the_second_is_worked_out_anew(monkeypatch):
    suggest(monkeypatch, Suggestion(4, 5, "", True), Suggestion(4, 5, "        pass", True))
    [fix] = plan(TWO_GUARDS.replace("    def test_a", "        start()\n    def test_a"))
    assert b"def setUp(self):\n        pass\n        start()\n    def test_a" in fix.after


def test_a_file_that_differs_from_the_audited_one_is_left_alone():
    [fix] = plan(TWO_GUARDS, read=lambda _path: b"# new\n" + TWO_GUARDS.encode())
    assert not fix.applied
    assert "not the one that was audited" in fix.refused[0][1]
