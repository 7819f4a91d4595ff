import io
import json
from pathlib import Path

import pytest

from handlers.cli.main import main

SAMPLES = Path(__file__).parent / "samples"


def test_text_leads_with_the_failure_and_the_early_stop(capsys):
    assert main(["results", str(SAMPLES / "lit-max-failures.txt")]) == 0
    assert capsys.readouterr().out.splitlines()[2:5] == [
        "lit: 1 failed, 1 passed, 1 skipped, 5 not run",
        "  The run stopped early, leaving 5 tests unrun.",
        "  failed: Tile E2E :: b1.mlir",
    ]


def test_json_from_standard_input(capsys, monkeypatch):
    log = b"a.py::test_b SKIPPED (no GPU) [100%]\n1 skipped in 1s"
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(log)))
    assert main(["results", "-", "--format", "json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["schema"], report["evidence"], report["runs"][0]["skipped"]) == (1, "results", 1)
    assert report["runs"][0]["tests"] == [{"name": "a.py::test_b", "outcome": "skipped", "reason": "no GPU"}]


def test_a_link_is_not_verified(capsys):
    main(["results", str(SAMPLES / "description-actions-link.md")])
    assert "Linked, not verified: https://" in capsys.readouterr().out


def test_a_log_cannot_drive_the_terminal(capsys, tmp_path):
    (tmp_path / "a.log").write_text("FAILED a.py::test_b - \x1bc\x07\n")
    main(["results", str(tmp_path / "a.log")])
    out = capsys.readouterr().out
    assert "a.py::test_b" in out
    assert out.replace("\n", "").isprintable()


@pytest.mark.parametrize(
    ("name", "why"), [("absent.log", "No such file"), ("cut.xml", "cut short"), ("", "directory")]
)
def test_an_unreadable_file_gets_one_line(capsys, tmp_path, name, why):
    (tmp_path / "cut.xml").write_text("<testsuite><testcase")
    assert main(["results", str(tmp_path / name)]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert why in line
