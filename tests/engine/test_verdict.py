"""Levels, waivers, precedence and the identity of findings."""

import pytest

from bot.config.model import Config
from bot.model import Waiver
from tests.support import found, review_diff

PROJECT = {"pyproject.toml": '[project]\nname = "kit"\nversion = "2.0.0"\n'}


def review(*added, config=None, padding="", **context):
    lines = "".join(f"+{line}\n" for line in added)
    diff = f" import pytest\n{padding}{lines} def test_a():\n     assert 1\n"
    return review_diff({**PROJECT, "test_x.py": diff}, config=config, **context)


def test_a_site_gets_one_inline_finding_and_notes_for_the_rest():
    result = review("@pytest.mark.skip('crashes on Windows in kit 1.0.0, see #1')")
    assert found(result) == [("overbroad-skip", "warning", 2), ("stale-version", "note", 2)]


def test_the_next_rule_speaks_when_the_first_is_off():
    config = Config(rules={"overbroad-skip": "off", "stale-version": "error"})
    result = review("@pytest.mark.skip('crashes on Windows in kit 1.0.0, see #1')", config=config)
    assert (found(result), result.fails) == ([("stale-version", "error", 2)], True)


@pytest.mark.parametrize(("fail_on", "fails"), [("error", False), ("warning", True), ("never", False)])
def test_fail_on(fail_on, fails):
    assert review("@pytest.mark.skip", config=Config(fail_on=fail_on)).fails == fails


@pytest.mark.parametrize(
    ("lines", "is_waived"),
    [
        (["# skipwarden: ignore[missing-reason] obvious", "@pytest.mark.skip"], True),
        (["@pytest.mark.skip  # noqa # Skipwarden: ignore[untracked-skip, Missing_Reason]: obvious"], True),
        (["# skipwarden: ignore[missing-reason]", "@pytest.mark.skip"], False),
        (["# skipwarden: ignore[stale-version] obvious", "@pytest.mark.skip"], False),
        (["# skipwarden: ignore[missing-reason] obvious", "", "@pytest.mark.skip"], False),
    ],
)
def test_a_comment_with_a_reason_waives_one_rule(lines, is_waived):
    result = review(*lines)
    assert ("missing-reason" in [finding.rule for finding in result.findings]) != is_waived
    assert any(waived.waiver == Waiver("missing-reason", "obvious") for waived in result.waived) == is_waived


def test_a_maintainers_waiver_holds_for_the_whole_pull_request():
    waiver = Waiver("missing-reason", "generated", by="octo")
    result = review("@pytest.mark.skip", "@pytest.mark.xfail", waivers=[waiver])
    assert [waived.waiver for waived in result.waived] == [waiver, waiver]


def test_fingerprints_differ_between_findings_and_survive_a_shift_of_lines():
    def prints(padding):
        return [
            f.fingerprint for f in review("@pytest.mark.skip", "@pytest.mark.skip", padding=padding).findings
        ]

    assert prints("") == prints(" import os\n import re\n")
    assert len(set(prints(""))) == len(prints("")) > 1


def test_the_fingerprint_of_version_1_markers_is_unchanged():
    assert review("@pytest.mark.skip").findings[0].fingerprint == "f7c8c992e434020f60065f81"


def test_an_excluded_path_is_not_reviewed():
    assert review("@pytest.mark.skip", config=Config(exclude=("test_*.py",))).comparison.changes == ()


def test_a_bump_notes_an_untouched_marker_once_however_often_it_is_used():
    marker = "import sys, pytest\nnew = pytest.mark.skipif(sys.version_info < (3, 11), reason='x')"
    files = {
        "pyproject.toml": ' [project]\n-requires-python = ">=3.10"\n+requires-python = ">=3.12"\n',
        "tests/__init__.py": marker,
        "tests/test_x.py": "from . import new\n@new\ndef test_a(): ...\n@new\ndef test_b(): ...\n",
    }
    notes = [(f.rule, f.level, f.path, f.cause) for f in review_diff(files).findings]
    assert notes == [("dead-version-guard", "note", "tests/__init__.py", "bump")]
