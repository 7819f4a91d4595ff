"""What the scanner leaves unread, or remembers, to save time hides no skip."""

from pathlib import Path

import pytest

from bot.conditions import OnPlatform, Unknown
from bot.rules.catalogue import RULES
from bot.rules.examples import snapshot_of
from bot.scan.python.folding import folds
from tests.released.sample import FILES
from tests.support import audit_files

TEST = "\ndef test_a():\n    pytest.skip('why')\n"


def covers(files):
    found = audit_files(files).survey.found
    assert not found.not_analysed
    return [site.covers for site in found.sites]


@pytest.mark.parametrize(
    "table",
    [
        "CASES = [\n    (1, ')'),\n    (2, '\\''),  # ]\n]",
        "CASES: list[int] = dict(\n    text=r'''\nmodule {\n)\n''',\n)  # the end",
        "CASES = (\n    1\n) + (\n    2\n)",
        'NOTE = """\ncases = [\n"""',
        'NOTE = """\ncases = [\n"""\nMORE = """\n]\n"""',
        "@pytest.mark.parametrize(\n    names = [\n        'a',\n    ],\n)",
    ],
)
def test_a_table_of_data_hides_no_skip_after_it(table):
    assert covers({"test_x.py": f"import pytest\n{table}{TEST}"}) == [("test_x.py::test_a",)]


def test_a_skip_between_the_brackets_of_two_strings_is_found():
    code = 'import pytest\nA = """\nx = [\n"""\npytest.importorskip("a")\nB = """\n]\n"""\ndef test_a(): 1\n'
    assert covers({"test_x.py": code}) == [("test_x.py",)]


def test_the_content_of_a_table_is_still_read():
    files = {
        "conftest.py": "IGNORED = [\n    'test_x.py',\n]\ncollect_ignore = IGNORED\n",
        "test_x.py": "def test_a():\n    assert 1\n",
    }
    assert covers(files) == [("test_x.py",)]


def test_an_unchanged_test_follows_its_helper_from_one_scan_to_the_next():
    test = "from testing import prepare\n\ndef test_a():\n    prepare()\n    assert 1\n"
    talks = 'import pytest\n\ndef prepare():\n    """Never a skip."""\n    # skip\n    return 1\n'
    skips = talks.replace("return 1", "pytest.skip('why')\n    return 1")
    for helper, expected in [(talks, []), (skips, [("test_x.py::test_a",)]), (talks, [])]:
        assert covers({"testing.py": helper, "test_x.py": test}) == expected


def test_one_guard_in_two_files_means_what_each_file_imports():
    test = "import pytest\n{}\ndef test_a():\n    if platform == 'win32':\n        pytest.skip('why')\n"
    files = {"test_x.py": test.format("from sys import platform"), "test_y.py": test.format("platform = f()")}
    assert [type(site.guard) for site in audit_files(files).survey.found.sites] == [OnPlatform, Unknown]


def test_folded_and_unfolded_scans_agree(monkeypatch):
    samples = {f"{rule.id}/{n}": each.files for rule in RULES for n, each in enumerate(rule.examples)}
    heads = {name: snapshot_of(files).head for name, files in (samples | {"released": FILES}).items()}
    files = {f"{name}/{path}": head.read(path) for name, head in heads.items() for path in head.entries}
    files |= {f"own/{file.name}": file.read_bytes() for file in Path(__file__).parent.glob("test_*.py")}
    assert sum(any(folds(data)) for data in files.values()) > 20

    folded = audit_files(files).survey.found
    monkeypatch.setattr("bot.scan.python.outline.folds", lambda _: ())
    # A last line that differs keeps the remembered outlines out of it.
    unfolded = audit_files({path: data + b"\n" for path, data in files.items()}).survey.found

    assert len(folded.sites) > 20
    assert (folded.sites, folded.flaws) == (unfolded.sites, unfolded.flaws)
    assert [test.id for test in folded.tests] == [test.id for test in unfolded.tests]
