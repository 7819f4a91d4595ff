import subprocess

import pytest

from bot.errors import InputError
from bot.git import Repository
from bot.git.branches import collect_change


def collect(repo, *args, **options):
    with Repository(repo.path) as repository:
        return collect_change(repository, *args, **options)


@pytest.mark.parametrize(
    ("refs", "base", "target"),
    [
        (["heads/main", "heads/master"], "main", "main"),
        (["heads/master"], "master", "master"),
        (["heads/main", "remotes/origin/main"], "origin/main", "main"),
        (["remotes/origin/main", "remotes/upstream/master"], "upstream/master", "master"),
        (["remotes/company/main"], "company/main", "main"),
        ([], "HEAD", "topic"),
    ],
)
def test_the_default_base(repo, refs, base, target):
    repo.git("checkout", "-q", "-b", "topic")
    repo.commit({})
    for ref in refs:
        repo.git("update-ref", f"refs/{ref}", "HEAD")
    change = collect(repo)
    assert (change.base, change.snapshot.target_branch) == (base, target)


def test_the_remote_says_which_branch_is_the_default_even_on_that_branch(repo):
    repo.commit({})
    repo.git("update-ref", "refs/remotes/origin/release/1.2", "HEAD")
    repo.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/release/1.2")
    change = collect(repo)
    assert (change.base, change.snapshot.target_branch) == ("origin/release/1.2", "release/1.2")
    repo.git("checkout", "-q", "-b", "release/1.2")
    repo.commit({"unpushed.py": ""})
    change = collect(repo)
    assert (change.base, change.snapshot.changed) == ("origin/release/1.2", ["unpushed.py"])


def test_a_checkout_with_no_default_branch_does_not_pass_as_unchanged(repo):
    repo.commit({})
    repo.git("checkout", "-q", "--detach")
    repo.git("branch", "-q", "-D", "main")
    with pytest.raises(InputError, match="give --base"):
        collect(repo)


def test_only_a_branch_names_the_target(repo):
    repo.commit({})
    commit = repo.commit({})
    repo.git("tag", "-a", "-m", "release", "v1")
    assert [collect(repo, base).snapshot.target_branch for base in ("v1", "main^", commit)] == [None] * 3
    assert collect(repo, "main", target_branch="stable").snapshot.target_branch == "stable"


def test_files_start_at_the_merge_base_and_the_config_comes_from_the_tip(repo):
    repo.commit({".github/skipwarden.yml": "fail_on: note\n"})
    repo.git("branch", "topic")
    repo.commit({".github/skipwarden.yml": "fail_on: warning\n", "theirs": ""})
    repo.git("checkout", "-q", "topic")
    repo.commit({".github/skipwarden.yml": "fail_on: never\n", "ours": ""})
    snapshot = collect(repo).snapshot
    assert snapshot.changed == [".github/skipwarden.yml", "ours"]
    assert snapshot.config.fail_on == "warning"


def test_during_a_merge_the_other_branchs_files_are_no_change(repo):
    repo.commit({"both": "0\n"})
    repo.git("branch", "topic")
    repo.commit({"theirs": "1", "both": "1\n"})
    repo.git("checkout", "-q", "topic")
    repo.commit({"both": "2\n"})
    with pytest.raises(subprocess.CalledProcessError):
        repo.git("merge", "-q", "main")
    assert collect(repo).snapshot.changed == ["both"]
    with pytest.raises(InputError, match="both has a merge conflict"):
        collect(repo, staged=True)
    repo.git("add", "both")
    assert collect(repo, staged=True).snapshot.changed == ["both"]


@pytest.mark.parametrize(
    "name", ["nope", "", "--all", "a b", "a\nb", "@{upstream}", "HEAD:a", "HEAD~9", "HEAD@{9}"]
)
def test_an_unknown_revision(repo, name):
    repo.commit({"a": ""})
    with pytest.raises(InputError, match="unknown revision"):
        collect(repo, name)


def test_unrelated_histories(repo):
    repo.commit({"a": ""})
    repo.git("checkout", "-q", "--orphan", "other")
    repo.commit({"b": ""})
    with pytest.raises(InputError, match="unrelated"):
        collect(repo, "main")
