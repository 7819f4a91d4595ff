from tests.ledgers import skipped
from tests.support import audit_files


def untracked(files):
    return [finding for finding in audit_files(files).findings if finding.rule == "untracked-skip"]


def lines(text):
    return [finding.line for finding in untracked({"tests/test_a.py": text})]


def test_only_a_tracker_silences_an_unconditional_skip():
    log = "https://github.com/acme/gears/actions/runs/1234"
    assert lines(skipped("b/123", "TODO(sam)", f"flaky, {log}", "see #4")) == [6, 9]


def test_a_tracker_may_stand_above_the_guard_or_inside_it():
    text = """
        import sys, unittest
        class T(unittest.TestCase):
            def test_a(self):
                # TODO(#12): fix
                if sys.platform == "win32":
                    self.skipTest("crashes")
            def test_b(self):
                if sys.platform == "win32":
                    # b/12
                    self.skipTest("crashes")
            def test_c(self):
                if sys.platform == "win32":
                    self.skipTest("crashes")
    """
    assert lines(text) == [13]


def test_a_marker_is_reported_where_it_is_defined_and_not_at_each_use():
    text = """
        import pytest
        flaky = pytest.mark.skip(reason="flaky")
        @flaky
        def test_a(): run()
        @flaky
        def test_b(): run()
    """
    assert lines(text) == [2]


def test_gates_and_silent_skips_are_left_alone():
    text = """
        import sys, pytest
        scipy = pytest.importorskip("scipy")
        @pytest.mark.skipif(sys.version_info < (3, 13), reason="crashes")
        def test_a(): run()
        def test_b():
            return
            assert run()
    """
    assert lines(text) == []


def test_a_lit_directive_is_told_to_put_the_link_on_the_next_line():
    config = 'import lit.formats\nconfig.test_format = lit.formats.ShTest()\nconfig.suffixes = [".mlir"]\n'
    [finding] = untracked({"test/lit.cfg.py": config, "test/a.mlir": "// RUN: opt %s\n// XFAIL: *\n"})
    assert "on the next line" in finding.advice


def test_an_explained_conditional_lit_gate_is_clean():
    test = "// RUN: opt %s\n// Internal issue in the parser.\n// UNSUPPORTED: {}\n"
    files = {"test/a.mlir": test.format("valgrind"), "test/b.mlir": test.format("true")}
    assert [f.path for f in untracked({"test/lit.cfg.py": "config.name = 'a'", **files})] == ["test/b.mlir"]


def test_a_guarded_skip_needs_an_issue_only_for_a_fault():
    text = "import pytest\n@pytest.mark.skipif(emulated(), reason={!r})\ndef test_a():\n    assert f()\n"
    reasons = ["tests time out", "off due to an autotuner issue", "off due to the missing timer"]
    assert [lines(text.format(reason)) for reason in reasons] == [[2], [2], []]
