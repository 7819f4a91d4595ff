"""Quantities that follow a minimum release, and `audit --minimum`, from real git."""

import pytest

from tests.releases import CONFIG, COUNTER, GUARDS, PATH, guarded, manifest
from tests.support import GitRepo, run_cli, run_json


@pytest.fixture
def repo(tmp_path):
    repo = GitRepo(tmp_path / "gears")
    for tag, counter, when in (
        ("v1.2.0", 40, "2026-03-18T23:30:00-02:00"),
        ("v1.3.0", 44, "2026-05-01T12:00:00Z"),
    ):
        repo.commit(
            {COUNTER: f"// Raised often.\r\n#define ABI {counter}\r\n", "pins": f"lib 0.{counter}.*\n"},
            when=when,
        )
        repo.git("tag", "-a", "-m", tag, tag)
    repo.commit(CONFIG | manifest("1.2") | guarded(*GUARDS) | {COUNTER: "#define ABI 46\n"})
    return repo


def due(*args):
    sites = run_json("audit", *args)["sites"]
    return {site["condition"]: [each["level"] for each in site["due_by"]] for site in sites if site["due"]}


def test_a_counter_is_dead_by_its_value_at_the_tag_and_a_date_or_a_pin_is_a_note(repo):
    assert due(repo.path) == {
        "ABI < 40": ["warning"],
        "not built_since(2026, 3, 18)": ["note"],
        "LIB < (0, 40)": ["note"],
        "ABI < 39 or not built_since(2026, 1, 1)": ["note"],
    }
    text = " ".join(run_cli("audit", repo.path).stdout.replace("`", "").split())
    assert "the minimum, gears-core 1.2, has 40 (core/abi.h:2 at the tag v1.2.0)" in text
    assert "dates from 2026-03-19" in text


def test_only_what_is_proved_is_fixed(repo):
    patch = run_cli("audit", repo.path, "--diff").stdout
    assert [line for line in patch.split("\n") if line.startswith("-@")] == [
        '-@pytest.mark.skipif(ABI < 40, reason="too old")'
    ]


def test_a_coming_minimum_is_read_at_its_tag(repo):
    more = due(repo.path, "--minimum", "Gears_Core>=1.3.0").keys() - due(repo.path).keys()
    assert more == {"ABI <= 40", "ABI < 44", "not built_since(2026, 3, 19)"}
    assert (
        "-@pytest.mark.skipif(ABI < 44"
        in run_cli("audit", repo.path, "--minimum=gears-core=1.3", "--diff").stdout
    )


def test_the_next_release_is_read_from_the_tree_and_its_date_is_unknown(repo):
    found = run_json("audit", repo.path, "--minimum", "gears-core=1.4.0")
    conditions = {site["condition"] for site in found["sites"] if site["due"]}
    assert {"ABI < 46", "not built_since(2026, 3, 18)"} <= conditions
    assert "not built_since(2026, 3, 19)" not in conditions
    [unknown] = found["not_analysed"]
    assert "no tag v1.4.0" in unknown["why"]
    assert "guards on the date of build are due" in unknown["why"]


def test_a_counter_or_a_date_can_be_asked_about_itself(repo):
    found = due(repo.path, "--minimum", "abi=46", "--minimum", "build=2026-03-19")
    assert found["ABI < 46"] == found["not built_since(2026, 3, 19)"] == ["warning"]


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["gears-core"], "is not NAME=VERSION"),
        (["gears-cor=1.3"], "did you mean gears-core?"),
        (["gears=1.5"], "--release"),
        (["gears-core=new"], "must be a version"),
        (["abi=1.5"], "must be a whole number"),
        (["build=2026-02-30"], "must be a date"),
        (["gears-core=1.1"], "is 1.2 already"),
        (["gears-core=1.3", "--fix"], "still needed"),
    ],
)
def test_a_minimum_that_makes_no_sense_is_refused(repo, args, cause):
    done = run_cli("audit", repo.path, "--minimum", *args)
    assert (done.returncode, cause in done.stderr) == (2, True)


def test_without_the_tag_it_is_unknown_and_said(repo, tmp_path):
    repo.git("clone", "-q", "--depth=1", "--no-tags", f"file://{repo.path}", tmp_path / "shallow")
    found = run_json("audit", tmp_path / "shallow")
    assert not any(site["due"] for site in found["sites"])
    [unknown] = found["not_analysed"]
    assert unknown["path"] == "pyproject.toml"
    assert "this shallow clone has no tag v1.2 " in unknown["why"]


def test_a_file_without_the_value_is_unknown_and_said(repo):
    repo.git("tag", "-f", "v1.2.0", repo.commit({COUNTER: None}))
    [unknown] = run_json("audit", repo.path)["not_analysed"]
    assert "no value is found in core/abi.h at the tag v1.2.0" in unknown["why"]


def test_no_tag_is_missed_where_no_guard_needs_it_or_in_another_project(repo):
    repo.git("tag", "-d", "v1.2.0")
    repo.write(guarded("sys.platform == 'win32'"))
    assert run_json("audit", repo.path)["not_analysed"] == []
    repo.write(guarded(*GUARDS) | manifest("1.2", name="user-of-gears"))
    assert run_json("audit", repo.path)["not_analysed"] == []


def review(repo, files):
    repo.commit(files)
    return run_json("review", "--repo", repo.path, "--base", "HEAD^", "--head", "HEAD")


def test_a_bump_lists_what_it_outdates(repo):
    findings = review(repo, manifest("1.3"))["findings"]
    lines = guarded(*GUARDS)[PATH].split("\n")
    assert {
        (f["rule"], f["cause"], lines[f["line"] - 1][20:].partition(", reason")[0]) for f in findings
    } == {
        ("dead-version-guard", "bump", "ABI <= 40"),
        ("dead-version-guard", "bump", "ABI < 44"),
        ("expired-skip", "bump", "not built_since(2026, 3, 19)"),
    }


def test_a_review_says_that_the_tag_of_a_bump_is_missing(repo):
    [unknown] = review(repo, manifest("1.4.0"))["not_analysed"]
    assert "no tag v1.4.0" in unknown["why"]


def test_a_new_guard_that_the_minimum_has_passed_is_dead(repo):
    found = review(repo, guarded(*GUARDS, "ABI < 12", "ABI < 47"))
    assert [(f["rule"], f["level"]) for f in found["findings"]] == [("dead-version-guard", "warning")]


def test_a_counter_must_say_where_it_is_written(repo):
    entry = "{scale: counter, follows: {minimum: gears-core, tag: 'v{version}'}}"
    repo.write({".github/skipwarden.yml": f"vocabulary:\n  quantities:\n    abi: {entry}\n"})
    [problem] = run_json("audit", repo.path)["config_problems"]
    assert "files" in problem
