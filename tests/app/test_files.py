"""Files through the API, and the worker process that reads them."""

import os
import signal
import sys
from functools import partial
from pathlib import Path

import pytest

from bot.config.model import Config
from bot.engine.audit import survey
from bot.github.client import GitHub, Token, connect
from bot.github.files import RemoteFiles
from bot.sandbox.pool import Sandbox
from tests.app import worker_tasks
from tests.app.samples import ENABLED, FAULTY, PATH, RESULTS, statuses
from tests.fake_github import Submodule, Symlink


@pytest.fixture
async def remote(github, monkeypatch):
    """Make a repository, and return its files and its tree."""
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    async with connect(github.api_url, write_interval=0) as connection:

        async def make(contents):
            repo = github.create_repo(files=contents)
            files = RemoteFiles(GitHub(connection, Token(github.personal_token())), repo.full_name)
            return files, await files.tree(repo.branches["main"])

        yield make


@pytest.fixture
async def sandbox():
    async with Sandbox() as running:
        yield running


async def test_every_file_arrives_byte_for_byte_or_is_refused_with_the_cause(github, remote, sandbox):
    exact = {
        "plain.py": b"x = 1\n",
        "empty.py": b"",
        "crlf #1 {a}.py": b"\xef\xbb\xbfx = 1\r\n",
        "latin.py": b"# coding: latin-1\nx = '\xe9'\n",
        "wide.py": "x = 1\n".encode("utf-16"),
        "long.py": b"# line\n" * 80_000,
    }
    others = {
        "huge.py": b"#" * (4 * 1024 * 1024 + 1),
        "link.py": Symlink("plain.py"),
        "sub": Submodule("1" * 40),
    }
    files, tree = await remote(exact | others)

    found = await sandbox.run(partial(worker_tasks.read_all, tree), files)

    assert found == exact | {"huge.py": "larger than the limit of 4 MiB", "link.py": "a symbolic link"}
    assert len(github.log.matching("POST", "graphql")) == 1
    assert len(github.log.matching("GET", "/git/blobs/")) <= 4


async def test_a_truncated_tree_is_listed_folder_by_folder(github, remote):
    github.settings.max_tree_entries = 5
    paths = ["top.py", *(f"a/{inner}/{n}.py" for inner in "bc" for n in range(3)), "d/e.py"]
    _, tree = await remote({path: path for path in paths})
    assert sorted(tree.entries) == sorted(paths)


async def test_passes_follow_a_chain_of_files_and_fetch_no_other(github, remote, sandbox):
    files, tree = await remote({"a": "b", "b": "c", "c": "the end", "unrelated": "x"})

    assert await sandbox.run(partial(worker_tasks.follow, tree, "a"), files) == "the end"
    assert tree.entries["unrelated"].oid not in files.blobs.contents
    assert files.tags.names is None


async def test_tags_are_fetched_newest_first_once_they_are_asked_for(github, remote, sandbox):
    files, _ = await remote({"a": "a"})
    repo = github.repos["acme/widgets"]
    for name in ("v0.9", "v0.10"):
        github.advance(60)
        repo.tag(name, repo.commit({"a": name}))

    assert await sandbox.run(partial(list, files.tags), files) == ["v0.10", "v0.9"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("crash", "crashed the parser, or needed more than the limit of 512 MiB"),
        ("stall", "took longer than the limit of 2 s to analyse"),
        ("raise", "met a fault in Skipwarden, which is in its log"),
        pytest.param(
            "grow",
            "needed more than the limit of 512 MiB to analyse",
            marks=pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap"),
        ),
    ],
)
async def test_one_bad_file_costs_only_itself(remote, content, cause):
    files, tree = await remote({"a.py": "a", "bad.py": content, "c.py": "c"})
    async with Sandbox(deadline=2 if content == "stall" else 60, memory_mib=512) as sandbox:
        found = await sandbox.run(partial(worker_tasks.read_all, tree), files)
    assert found == {"a.py": b"a", "bad.py": cause, "c.py": b"c"}


async def test_the_worker_is_kept_between_jobs_and_replaced_if_it_is_killed(remote, sandbox):
    files, tree = await remote({PATH: FAULTY})
    first = await sandbox.run(worker_tasks.process_id, files)
    assert await sandbox.run(worker_tasks.process_id, files) == first != os.getpid()

    os.kill(first, signal.SIGKILL)
    surveyed = await sandbox.run(partial(survey, tree, Config(), tags=files.tags), files)
    assert ([site.line for site in surveyed.found.sites], surveyed.found.not_analysed) == ([5], ())


@pytest.mark.parametrize("size", [1, 100])
def test_a_first_review_takes_at_most_twenty_reads(app, size):
    paths = [f"test/registered/test_{n}.py" for n in range(size)]
    extras = {
        "pyproject.toml": '[project]\nname = "widgets"\nversion = "1.0"\n',
        "pull_request_template.md": "Why?",
    }
    repo = app.create_repo({path: f"{ENABLED}# {path}\n" for path in paths} | extras)
    start = repo.branches["main"]
    repo.commit({".github/skipwarden.yml": "fail_on: error\n"})
    pull = repo.open_pull({path: f"{FAULTY}# {path}\n" for path in paths}, head=start, body=RESULTS)
    app.settle()

    assert statuses(pull) == ["open"] * min(size, 30)
    assert len(app.github.log.reads) <= 20, "\n".join(map(str, app.github.log.reads))
