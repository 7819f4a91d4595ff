import csv

from bot.report.ledger.csv_report import ledger_csv
from bot.report.ledger.html_report import ledger_html
from bot.report.ledger.text_report import ledger_lines
from tests.ledgers import ledger_of

USES = "from {} import marker\n@marker\ndef test_1(): run(1)\n@marker\ndef test_2(): run(2)\n"


def marked(module, definition):
    return {f"{module}.py": f"import sys, pytest\n{definition}\n", f"test_{module}.py": USES.format(module)}


def text_of(ledger):
    return "\n".join(line.plain for line in ledger_lines(ledger))


def row_of(ledger):
    return next(csv.DictReader(ledger_csv(ledger).decode().splitlines()))


def test_the_uses_of_a_marker_fall_due_with_it_and_those_of_its_namesake_do_not():
    ledger = ledger_of(
        marked("conftest", 'marker = pytest.mark.skip(reason="down until 2020-01-01")')
        | marked("test_util", 'marker = pytest.mark.skip(reason="down until 2099-01-01")')
    )
    assert [(entry.site.path, entry.status) for entry in ledger.entries] == [
        *[("test_conftest.py", "due")] * 2,
        *[("test_test_util.py", "debt")] * 2,
    ]
    assert "Due (1 finding, 2 skips)" in text_of(ledger)
    assert (row_of(ledger)["due"], row_of(ledger)["findings"]) == ("yes", "expired-skip")
    assert b"This is at its definition" in ledger_html(ledger)


def test_a_use_has_the_tracker_and_class_written_beside_its_marker():
    definition = (
        '# TODO(b/12): crashes\nmarker = pytest.mark.skipif(sys.platform == "win32", reason="Windows")'
    )
    for entry in ledger_of(marked("conftest", definition)).entries:
        assert (entry.classification.cause, [tracker.label for tracker in entry.trackers]) == (
            "broken",
            ["b/12"],
        )


def test_a_call_is_not_due_while_its_helper_has_another_skip():
    text = """import sys, pytest
def skip_if_unfit():
    if sys.platform == "win32": pytest.skip("needs fork()")
    if is_remote(): pytest.skip("down until 2020-01-01")
def test_a():
    skip_if_unfit()
    assert run()
"""
    statuses = {entry.site.line: entry.status for entry in ledger_of({"test_a.py": text}).entries}
    assert statuses == {3: "gate", 4: "due", 6: "gate"}


def test_a_comment_explains_a_skip_with_no_reason_and_commented_code_does_not():
    text = """import pytest
def test_a(): assert run()

# TODO(sam): too slow
# @pytest.mark.gpu
# def test_b():
#     assert run()
"""
    ledger = ledger_of({"test_a.py": text})
    assert row_of(ledger)["comment"] == "TODO(sam): too slow"
    assert "in test_b\n    # TODO(sam): too slow\n" in text_of(ledger)
