"""A question that several parts of Skipwarden ask gets the same answer in each."""

from io import BytesIO

import pytest

from bot.evidence.model import Source
from bot.evidence.read import read_stream
from bot.text import decode
from tests.support import audit_files, found


@pytest.mark.parametrize("guard", ['sys.platform.startswith("win")', 'platform.system() != "Linux"'])
def test_a_guard_means_the_same_in_a_test_and_in_a_lit_configuration(guard):
    files = {
        "tests/test_a.py": f"import platform, sys, pytest\nif {guard}:\n    pytest.skip('x')",
        "lit/lit.cfg.py": f"import platform, sys\nif {guard}:\n    config.unsupported = True",
    }
    in_lit, in_test = (site.guard for site in audit_files(files).survey.found.sites)
    assert in_lit == in_test
    assert "OnPlatform" in repr(in_lit)


@pytest.mark.parametrize("word", ["hangs", "deadlocks", "segfaults", "crashes"])
def test_a_word_for_failing_counts_in_every_rule(word):
    files = {
        "pyproject.toml": '[project]\nname = "meshlib"\nversion = "1.4.0"',
        "test_a.py": f"import pytest\n@pytest.mark.skip('{word} in meshlib 1.2.0')\ndef test_a(): 1",
    }
    assert found(audit_files(files)) == [("stale-version", "warning", 2), ("untracked-skip", "note", 2)]


def test_one_stray_byte_spoils_no_other_character():
    data = "test_a ✅\ntest_b ✅\n".encode() + b"caf\xe9\n"
    assert decode(data) == "test_a ✅\ntest_b ✅\ncafé\n"
    assert read_stream(BytesIO(data), Source("a.md"), "a.md").kind == "results"
