import os
import shutil

import pytest

from bot import limits
from bot.errors import InputError, UnreadableError
from bot.git import Repository
from bot.git.branches import collect_change
from tests.support import GitRepo


def changes(folder, *args, **options):
    """Return the head's text of each changed file; None where it is gone or unreadable."""
    with Repository(folder) as repository:
        snapshot = collect_change(repository, *args, **options).snapshot
        return {path: snapshot.head.text(path) for path in snapshot.changed}


ODD_NAMES = ["-rf.py", "a b.py", "tab\there.py", "new\nline.py", 'q"uote.py', "ünï/çode.py", ":(top)*.py"]


@pytest.mark.parametrize("name", [*ODD_NAMES, os.fsdecode(b"latin\xe9.py")])
def test_odd_names_read_alike_on_disk_staged_and_committed(repo, name):
    repo.commit({})
    repo.write({name: "x = 1\n"})
    assert changes(repo.path) == {name: "x = 1\n"}
    repo.git("add", "-A")
    assert changes(repo.path, staged=True) == {name: "x = 1\n"}
    repo.commit({})
    assert changes(repo.path, "HEAD^", "HEAD") == {name: "x = 1\n"}


def test_the_working_tree_has_staged_unstaged_and_untracked_files_but_no_ignored_ones(repo):
    repo.commit({".gitignore": "build/\n", "staged": "0", "edited": "0", "deleted": "0", "same": "0"})
    repo.write({"staged": "1", "edited": "1"})
    repo.git("add", "staged", "edited")
    repo.write({"edited": "2", "deleted": None, "new": "3", "build/out": "4", "same": "0", "intended": "5"})
    repo.write({"env/pyvenv.cfg": "", "env/lib/test_other.py": ""})
    assert changes(repo.path, staged=True) == {"staged": "1", "edited": "1"}
    repo.git("add", "--intent-to-add", "intended")
    assert changes(repo.path) == {"staged": "1", "edited": "2", "deleted": None, "new": "3", "intended": "5"}


def test_a_crlf_checkout_is_no_change(repo):
    repo.commit({".gitattributes": "*.py text eol=crlf\n", "a.py": "a\nb\n"})
    repo.write({"a.py": b"a\r\nb\r\n"})
    assert changes(repo.path) == {}


def test_files_outside_a_sparse_checkout_are_not_deleted(repo):
    repo.commit({"kept/a.py": "a", "left/b.py": "b"})
    repo.git("sparse-checkout", "set", "--cone", "--sparse-index", "kept")
    assert not (repo.path / "left").exists()
    assert changes(repo.path) == {}


def test_a_file_past_the_limit_is_refused_and_the_next_is_read(repo):
    repo.commit({"big.py": b"#" * (limits.SOURCE_BYTES + 1), "small.py": "x"})
    repo.write({"new.py": b"#" * (limits.SOURCE_BYTES + 1)})
    with Repository(repo.path) as repository:
        tree = repository.working_tree()
        for name in ("big.py", "new.py"):
            with pytest.raises(UnreadableError, match="4 MiB"):
                tree.read(name)
            assert tree.read("small.py") == b"x"


def test_links_are_not_followed(repo, tmp_path):
    repo.commit({"tests/a.py": "inside"})
    shutil.move(repo.path / "tests", tmp_path / "outside")
    (tmp_path / "outside/a.py").write_text("outside")
    (repo.path / "tests").symlink_to(tmp_path / "outside")
    (repo.path / "link.py").symlink_to(tmp_path / "outside/a.py")
    unread = {"link.py": None, "tests": None, "tests/a.py": None}
    assert changes(repo.path) == unread
    repo.commit({})
    assert changes(repo.path, "HEAD^", "HEAD") == unread


def test_submodules_and_nested_repositories_are_left_out(repo):
    repo.commit({})
    GitRepo(repo.path / "vendor").commit({"test_a.py": ""})
    assert changes(repo.path) == {}
    repo.git("-c", "advice.addEmbeddedRepo=false", "add", "vendor")
    assert changes(repo.path, staged=True) == {}
    repo.commit({})
    assert changes(repo.path, "HEAD^", "HEAD") == {}


def test_nothing_that_the_repository_names_is_run(repo, tmp_path):
    repo.commit({".gitattributes": "a.py filter=one diff=x\nb.py filter=Two.v=2\n", "a.py": "1", "b.py": "1"})
    program = tmp_path / "hooks/post-index-change"
    program.parent.mkdir()
    program.write_text(f"#!/bin/sh\ntouch '{tmp_path}/ran'\n")
    program.chmod(0o755)
    for key in (
        "core.fsmonitor",
        "filter.one.clean",
        "filter.Two.v=2.process",
        "diff.x.textconv",
        "diff.external",
    ):
        repo.git("config", key, program)
    repo.git("config", "filter.one.required", "true")
    repo.git("config", "core.hooksPath", program.parent)
    repo.write({"a.py": "2"})
    # An index no newer than its files makes git compare their content.
    os.utime(repo.path / ".git/index", (1, 1))
    index = (repo.path / ".git/index").read_bytes()

    assert changes(repo.path) == {"a.py": "2"}
    assert changes(repo.path, staged=True) == {}
    assert not (tmp_path / "ran").exists()
    assert (repo.path / ".git/index").read_bytes() == index


def test_a_bare_repository_needs_a_head(repo, tmp_path):
    repo.commit({})
    repo.commit({"a": "1"})
    repo.git("clone", "-q", "--bare", ".", tmp_path / "bare")
    assert changes(tmp_path / "bare", "main^", "main") == {"a": "1"}
    with pytest.raises(InputError, match="no working tree: give --head"):
        changes(tmp_path / "bare")


def test_a_subfolder_of_a_linked_worktree_stands_for_all_of_it(repo, tmp_path):
    repo.commit({"top": "0", "sub/a": "0"})
    repo.git("worktree", "add", "-q", "-b", "topic", tmp_path / "linked")
    (tmp_path / "linked/top").write_text("1")
    assert changes(tmp_path / "linked/sub") == {"top": "1"}
    with Repository(tmp_path / "linked/sub") as repository:
        assert (repository.root, repository.prefix) == ((tmp_path / "linked").resolve(), "sub")


def test_sha256(repo):
    shutil.rmtree(repo.path / ".git")
    repo.git("init", "-q", "-b", "main", "--object-format=sha256")
    repo.commit({"same": "0", "edited": "0"})
    repo.write({"edited": "1"})
    os.utime(repo.path / "same", (1, 1))
    assert changes(repo.path) == {"edited": "1"}


def test_before_the_first_commit_every_file_is_new(repo):
    repo.write({"a": "1"})
    assert changes(repo.path) == {"a": "1"}
    assert changes(repo.path, staged=True) == {}


def test_a_partial_clone_fetches_only_when_asked(repo, tmp_path, monkeypatch):
    first = repo.commit({"a": "old"})
    repo.commit({"a": "new"})
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "-q", "--filter=blob:none", repo.path.as_uri(), tmp_path / "partial")
    with Repository(tmp_path / "partial") as repository:
        with pytest.raises(UnreadableError, match="partial clone"):
            repository.tree(first).read("a")
        assert repository.tree(repository.resolve("HEAD")).read("a") == b"new"
    monkeypatch.setenv("GIT_NO_LAZY_FETCH", "0")
    with Repository(tmp_path / "partial") as repository:
        assert repository.tree(first).read("a") == b"old"


def test_tags_are_those_that_the_commit_reaches_newest_first(repo):
    for tag, day in (("v2.0", 1), ("v1.9", 2), ("v1.10", 2), ("v3.0", 3)):
        repo.commit({}, when=f"2026-01-0{day}T00:00:00Z")
        repo.git("tag", tag)
    with Repository(repo.path) as repository:
        tags = repository.tags(repository.resolve("HEAD^"))
        assert list(tags) == list(tags) == ["v1.10", "v1.9", "v2.0"]


def test_a_hooks_variables_apply_to_its_own_repository_only(repo, tmp_path, monkeypatch):
    repo.commit({"a": "0"})
    other = GitRepo(tmp_path / "other")
    other.commit({"b": "0"})
    repo.write({"a": "1"})
    repo.git("add", "a", env={"GIT_INDEX_FILE": ".git/next-index"})
    monkeypatch.chdir(repo.path)
    monkeypatch.setenv("GIT_DIR", ".git")
    monkeypatch.setenv("GIT_INDEX_FILE", ".git/next-index")
    assert changes(".", staged=True) == {"a": "1"}
    assert changes(other.path, staged=True) == {}


def test_a_plain_folder_is_no_repository(repo, tmp_path):
    assert Repository.find(tmp_path) is None


@pytest.mark.parametrize("later", ["2\n", None], ids=["edited", "deleted"])
def test_a_file_that_changes_after_the_listing_reads_as_it_was_listed(repo, later):
    repo.commit({"a.py": "1\n"})
    with Repository(repo.path) as repository:
        tree = repository.working_tree()
        repo.write({"a.py": later})
        assert tree.text("a.py") == "1\n"
