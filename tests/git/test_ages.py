from datetime import date

import pytest

from bot.config.model import Config
from bot.engine.audit import survey
from bot.git.ages import read_ages
from bot.git.audited import collect_tree
from bot.git.remote import parse_remote
from tests.ledgers import skipped
from tests.support import TODAY, GitRepo

REASON = "the eviction order differs between two runs of the same program"
OLD = date(2019, 3, 4)


@pytest.fixture
def project(tmp_path):
    repo = GitRepo(tmp_path / "project")
    repo.commit({"test_a.py": skipped(REASON)}, when="2019-03-04T23:30:00-08:00")
    return repo


def ages(folder, revision=None):
    with collect_tree(folder, revision) as audited:
        sites = survey(audited.tree, Config()).found.sites
        return read_ages(audited.repository, audited.commit, sites, today=TODAY)


def test_an_age_survives_a_rename_and_a_move_into_a_class_of_another_file(project):
    project.commit({"test_a.py": None, "é b/test_b.py": skipped(REASON), "test_c.py": "x = 1\n"})
    assert ages(project.path).since == {("é b/test_b.py", 3): OLD}
    moved = (
        f"import pytest\nclass TestC:\n    @pytest.mark.skip(reason={REASON!r})\n    def test_1(): run(1)\n"
    )
    project.commit({"é b/test_b.py": "import pytest\n", "test_c.py": moved})
    assert ages(project.path, "HEAD").since == {("test_c.py", 3): OLD}


def cases(**bodies):
    lines = (f"    def test_{name}(self):\n{body}        run('{name}')\n\n" for name, body in bodies.items())
    return "import unittest\nclass TestA(unittest.TestCase):\n" + "".join(lines)


SKIP = f"        self.skipTest({REASON!r})\n"
LATER, NEW = "2026-02-03T12:00:00Z", date(2026, 2, 3)


def days(folder):
    return [day for _, day in sorted(ages(folder).since.items())]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"test_a.py": cases(a=SKIP, b=SKIP)}, [OLD, NEW]),
        ({"test_a.py": cases(a=SKIP, b="", c=""), "test_b.py": cases(a=SKIP, b="")}, [OLD, NEW]),
        ({"test_a.py": cases(a="", b=SKIP)}, [NEW]),
        ({"test_a.py": cases(b="", c="", d="", a=SKIP)}, [OLD]),
        ({"test_a.py": cases(a=f"        if slow():\n    {SKIP}", b="")}, [OLD]),
        ({"test_a.py": cases(a="", b="").replace("('a')\n", f"('a')\n{SKIP}")}, [OLD]),
        ({"test_a.py": cases(b=""), "test_b.py": cases(a=f"        warm()\n{SKIP}        cool()\n")}, [OLD]),
        ({"test_a.py": cases(a=SKIP, b="").replace("\n", "\r\n").encode()}, [OLD]),
        ({"test_a.py": None, 'test_"b"\t[1].py': cases(a=SKIP, b="")}, [OLD]),
    ],
    ids=[
        "copied",
        "copied-file",
        "given-to-another-test",
        "moved",
        "guarded",
        "lower",
        "edited",
        "crlf",
        "renamed",
    ],
)
def test_a_skip_keeps_its_age_only_with_its_test(tmp_path, files, expected):
    repo = GitRepo(tmp_path)
    repo.commit({"test_a.py": cases(a=SKIP, b="")}, when="2019-03-04T12:00:00Z")
    repo.commit(files, when=LATER)
    for setting in ("diff.noprefix=true", "diff.interHunkContext=9", "color.ui=always", "log.showRoot=false"):
        repo.git("config", *setting.split("="))
    assert days(repo.path) == expected


@pytest.mark.parametrize("commits", [1, 3])
def test_a_merged_skip_is_as_old_as_its_own_commit(project, commits):
    project.git("checkout", "-q", "-b", "work")
    for number in range(commits):
        when = f"2021-01-0{number + 1}T12:00:00Z"
        project.commit({"test_a.py": skipped(REASON, REASON) + "\n" * number}, when=when)
    project.git("checkout", "-q", "main")
    project.commit({"other.py": ""})
    project.git("merge", "-q", "work", "-m", "merge")
    assert days(project.path) == [OLD, date(2021, 1, 1)]


def test_an_age_survives_the_renaming_of_the_folder_of_tests(project):
    project.commit({"test_a.py": None, "unit/test_a.py": skipped(REASON)})
    project.commit({"unit/test_a.py": None, "tests/test_a.py": skipped(REASON)})
    assert days(project.path) == [OLD]


def test_a_version_that_the_clone_lacks_costs_only_its_own_file(project):
    project.commit({"test_b.py": skipped("b")}, when=LATER)
    blob = project.git("rev-parse", "HEAD:test_b.py")
    project.commit({"test_b.py": skipped("b", "c")})
    (project.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    found = ages(project.path)
    assert found.since == {("test_a.py", 3): OLD}
    assert "could not trace 1 file (test_b.py" in found.why_unknown


def test_a_listed_reformatting_is_passed_over(project):
    commit = project.commit({"test_a.py": skipped(REASON).replace("'", '"')})
    project.commit({".git-blame-ignore-revs": f"# black\r\n{commit}\r\n{'1' * 40}\r\n".encode()})
    assert ages(project.path).since == {("test_a.py", 3): OLD}


def test_uncommitted_skips_are_new_and_a_staged_rename_is_not(project):
    project.git("mv", "test_a.py", "test_b.py")
    project.write({"test_new.py": skipped("new")})
    assert ages(project.path).since == {("test_b.py", 3): OLD, ("test_new.py", 3): TODAY}


def test_many_files_are_dated_without_writing_to_the_repository(project):
    names = [f"part{number}/test_a.py" for number in range(201)]
    project.commit({name: skipped(name) for name in names}, when="2024-05-06T12:00:00Z")
    before = set(project.path.rglob("*"))
    expected = {(name, 3): date(2024, 5, 6) for name in names} | {("test_a.py", 3): OLD}
    assert ages(project.path).since == expected
    assert set(project.path.rglob("*")) == before


def test_a_shallow_clone_and_a_plain_folder_have_no_ages(project, tmp_path):
    project.commit({})
    project.git("clone", "-q", "--depth=1", project.path.as_uri(), tmp_path / "shallow")
    (tmp_path / "plain").mkdir()
    for folder, why in (("shallow", "shallow"), ("plain", "not in a git repository")):
        found = ages(tmp_path / folder)
        assert not found.since
        assert why in found.why_unknown


@pytest.mark.parametrize(
    ("address", "web_url"),
    [
        ("git@github.com:acme/gears.git", "https://github.com/acme/gears"),
        ("ssh://git@ssh.github.com:443/acme/gears", "https://github.com/acme/gears"),
        ("https://user:secret@GitHub.com/acme/gears.js.git/", "https://github.com/acme/gears.js"),
        ("https://git.example.com:8443/acme/gears", "https://git.example.com:8443/acme/gears"),
        ("/srv/acme/gears", None),
        ("file:///acme/gears", None),
        ("C:/acme/gears", None),
    ],
)
def test_a_remote_gives_its_web_address_without_credentials(address, web_url):
    remote = parse_remote(address)
    assert (remote and remote.web_url) == web_url
