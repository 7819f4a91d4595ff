"""Where GitHub gives up on a call that it would answer for a smaller repository."""

import time

import pytest

from bot.evidence.model import SourceState
from bot.github.ci_outputs import Need, list_outputs
from bot.github.client import GitHub, Token, connect
from bot.github.errors import RateLimitError
from bot.github.files import RemoteFiles
from bot.github.issue_states import issue_states
from bot.github.pulls import get_ancestry, get_pull
from bot.github.repository import load_config
from bot.model import IssueRef
from handlers.commands.authorship import CommentVersion, versions_up_to

FILES = {f"test_{n}.py": f"x = {n}\n" for n in range(9)}


@pytest.fixture
def repo(github):
    return github.create_repo(files=FILES)


@pytest.fixture
async def client(github, repo):
    async with connect(github.api_url, write_interval=0) as connection:
        yield GitHub(connection, Token(github.installation_token(repo)))


@pytest.mark.parametrize(("lookups", "single_reads"), [(3, 0), (0, len(FILES))])
async def test_a_batch_of_files_that_costs_too_much_is_halved(github, repo, client, lookups, single_reads):
    github.settings.max_graphql_lookups = lookups
    files = RemoteFiles(client, repo.full_name)
    tree = await files.tree(repo.branches["main"])
    files.blobs.wanted.update(entry.oid for entry in tree.entries.values())
    await files.fetch_wanted()
    assert {path: tree.read(path).decode() for path in FILES} == FILES
    assert len(github.log.matching("GET", "/git/blobs/")) == single_reads


async def test_a_batch_of_issues_that_costs_too_much_is_halved(github, repo, client):
    github.settings.max_graphql_lookups = 2
    refs = [IssueRef(repository=repo.full_name, number=repo.open_issue().number) for _ in range(7)]
    assert await issue_states(client, repo.full_name, refs) == dict.fromkeys(refs, "open")


async def test_a_secondary_limit_with_status_200_is_waited_for(github, repo, client):
    github.faults.rate_limit(repo.installation, 300, secondary=True, status=200)
    with pytest.raises(RateLimitError) as caught:
        await client.graphql("query { rateLimit { remaining } }")
    assert 200 < caught.value.wait <= 301
    assert client.account.limited_until > time.monotonic() + 200
    assert [each.status for each in github.log.all] == [200]


@pytest.mark.parametrize("pushes", [0, 2])
async def test_the_merge_base_is_found_however_large_the_diff(github, repo, client, pushes):
    github.settings.max_compare_patch_bytes = 0
    fork_point = repo.branches["main"]
    pull = repo.open_pull({"a": "a\n"})
    for n in range(pushes):
        pull.push({"a": f"{n}\n"})
    repo.commit({"b": "b\n"})
    ancestry = await get_ancestry(client, await get_pull(client, repo.full_name, pull.number))
    assert ancestry == (fork_point, repo.branches["main"])


@pytest.mark.parametrize("status", [400, 403, 404, 410, 422])
@pytest.mark.parametrize("listed", ["runs", "jobs", "artifacts"])
async def test_a_list_that_is_refused_is_unknown_and_says_why(github, repo, client, listed, status):
    opened = repo.open_pull({"a": "a\n"})
    # Even of a run that a newer one has replaced, since a job in it may have failed.
    opened.run_ci("cancelled")
    opened.start_run()
    pull = await get_pull(client, repo.full_name, opened.number)
    github.faults.fail("GET", f"/{listed}$", status=status, times=None)
    outputs = await list_outputs(client, pull)
    unknown = [output for output in outputs if output.source.state is SourceState.UNKNOWN]
    assert len(unknown) == (1 if listed == "runs" else 2)
    assert all(each.need is Need.CURRENT and f"its {listed}" in each.source.why for each in unknown)


@pytest.mark.parametrize(("edits", "size", "known"), [(3, 1, 4), (25, 1, 20), (5, 40_000, 3)])
async def test_a_long_history_is_cut_and_then_has_no_first_writer(repo, client, edits, size, known):
    comment = repo.open_issue().comment("0" * size, by="writer")
    for n in range(1, edits + 1):
        before = comment.body
        comment.edit(str(n) * size)
    versions = await versions_up_to(
        client, f"IC_{comment.id}", before, CommentVersion("writer", comment.body)
    )
    first = "writer" if known == edits + 1 else None
    assert [version.editor for version in versions] == [first, *["writer"] * (known - 1)]


@pytest.mark.parametrize("status", [403, 404])
async def test_an_organisations_config_that_is_refused_is_not_taken_for_none(github, repo, client, status):
    github.create_repo("acme/.github", {".github/skipwarden.yml": "fail_on: note\n"})
    assert not (await load_config(client, repo.full_name)).is_unread
    github.faults.fail("GET", r"/\.github/contents/", status=status)
    assert (await load_config(client, repo.full_name)).is_unread
