import csv
import io
import json

import pytest

from tests.ledgers import skipped
from tests.support import run_cli

TWINS = """import pytest
@pytest.mark.parametrize("n", [
    pytest.param(1, marks=pytest.mark.skip(reason="crashes")),
    pytest.param(2, marks=pytest.mark.skip(reason="crashes")),
])
def test_a(n): run(n)
"""


def audit(folder, *options):
    return run_cli("audit", "--trial", "trial.json", *options, cwd=folder)


def try_out(folder, source, *verdicts):
    (folder / "test_a.py").write_text(source)
    sites = json.loads(run_cli("audit", "--format", "json", cwd=folder).stdout)["sites"]
    tried = [
        {**site, "verdict": verdict, "detail": "=boom\n::error" if verdict == "fails" else "", "runs": 3}
        for site, verdict in zip(sorted(sites, key=lambda site: site["line"]), verdicts, strict=False)
    ]
    (folder / "trial.json").write_text(json.dumps({"schema": 1, "sites": tried}), encoding="utf-16")


def verdicts(done):
    return [
        (s["line"], s["due"], s["trial"] and s["trial"]["verdict"]) for s in json.loads(done.stdout)["sites"]
    ]


def test_verdicts_follow_shifted_lines_and_what_passed_is_due(tmp_path):
    source = skipped("crashes", "hangs", "wrong result")
    try_out(tmp_path, source, "fails", "passes")
    (tmp_path / "test_a.py").write_text(f"\n\n\n{source}")
    done = audit(tmp_path, "--format", "json")
    assert (verdicts(done), done.stderr) == (
        [(9, True, "passes"), (6, False, "fails"), (12, False, None)],
        "",
    )
    assert verdicts(audit(tmp_path, "--format", "json", "--class", "due")) == [(9, True, "passes")]
    text = audit(tmp_path).stdout
    assert "Due (1)\n\n1 skip passed the trial:\n" in text
    assert "    trial: fails (3 runs): =boom ::error\n" in text
    assert "Trial: passes 1, fails 1." in text
    rows = csv.DictReader(io.StringIO(audit(tmp_path, "--format", "csv").stdout))
    cells = [(row["due"], row["trial"], row["trial_detail"]) for row in rows]
    assert cells == [("yes", "passes", ""), ("no", "fails", "'=boom ::error"), ("no", "", "")]


def test_an_edited_skip_loses_its_verdict(tmp_path):
    try_out(tmp_path, skipped("crashes"), "passes")
    (tmp_path / "test_a.py").write_text(skipped("hangs"))
    done = audit(tmp_path, "--format", "json")
    assert verdicts(done) == [(3, False, None)]
    assert "1 verdict of 1 left out" in done.stderr


def test_twins_are_told_apart_by_their_order_or_not_at_all(tmp_path):
    try_out(tmp_path, TWINS, "fails", "passes")
    (tmp_path / "test_a.py").write_text(f"\n{TWINS}")
    assert verdicts(audit(tmp_path, "--format", "json")) == [(5, True, "passes"), (4, False, "fails")]
    try_out(tmp_path, TWINS, "passes")
    assert verdicts(audit(tmp_path, "--format", "json")) == [(3, False, None), (4, False, None)]


@pytest.mark.parametrize(
    ("content", "why"),
    [
        (None, "cannot read trial.json"),
        ("3 passed", "it is not JSON"),
        ("[]", "no list of `sites`"),
        ('{"schema": 2, "sites": []}', "`schema` is not 1"),
        ('{"schema": 1, "sites": [{"path": "a.py"}]}', "site 1 has no `verdict`"),
        ('{"schema": 1, "sites": [{"verdict": ["ok"]}]}', "is none of passes"),
        ('{"schema": 1, "sites": [{"verdict": "fails", "path": 1}]}', "the `path` of site 1"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, content, why):
    if content:
        (tmp_path / "trial.json").write_text(content)
    done = audit(tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert why in done.stderr


def test_fix_does_not_pass_over_the_verdicts_in_silence(tmp_path):
    assert "`skipwarden trial --fix`" in audit(tmp_path, "--fix").stderr


@pytest.mark.parametrize("form", ["text", "html", "json"])
@pytest.mark.parametrize("verdict", ["fails", "not-run"])
def test_a_skip_that_failed_its_trial_is_not_recommended_for_one(tmp_path, form, verdict):
    try_out(tmp_path, skipped("crashes until 2020-01-01"), verdict)
    said = " ".join(audit(tmp_path, "--format", form).stdout.split())
    assert ("try enabling this test" in said) is (verdict != "fails")
    assert ("failed a trial" in said) is (verdict == "fails")
