import pytest

from bot.github.client import GitHub, Token, connect
from bot.github.issue_states import cited_issues, issue_states
from bot.model import IssueRef, Site


async def look_up(fake, home, refs, **options):
    async with connect(fake.api_url, write_interval=0) as connection:
        client = GitHub(connection, Token(fake.personal_token("maintainer")))
        return await issue_states(client, home, refs, **options)


async def test_every_state_is_read_and_what_is_missing_stays_unknown(github):
    repo = github.create_repo("acme/widgets", {"a": "1"})
    repo.open_issue()
    for reason in ("completed", "not_planned", "duplicate"):
        repo.open_issue().close(reason)
    repo.open_pull({"a": "2"}).close()
    repo.open_pull({"a": "3"}).merge()
    refs = [*(IssueRef(None, n) for n in range(1, 8)), IssueRef("ACME/Widgets", 2), IssueRef("no/such", 1)]
    states = await look_up(github, "acme/widgets", refs)
    assert [states.get(ref) for ref in refs] == [
        *("open", "completed", "not-planned", "not-planned", "closed-unmerged", "merged"),
        *(None, "completed", None),
    ]


async def test_references_are_sent_in_batches(github):
    github.create_repo("acme/widgets").open_issue()
    refs = [IssueRef("acme/widgets", number) for number in range(150, 0, -1)]
    assert await look_up(github, None, refs) == {refs[-1]: "open"}
    assert len(github.log.all) == 2


@pytest.mark.parametrize("status", [401, 403, 502])
async def test_a_failure_leaves_the_state_unknown(github, status):
    github.create_repo("acme/widgets").open_issue().close()
    github.faults.fail("POST", "graphql", status=status, times=10)
    failures = []
    assert await look_up(github, "acme/widgets", [IssueRef(None, 1)], on_failure=failures.append) == {}
    assert [failure.status for failure in failures] == [status]


async def test_a_private_repository_is_not_told_to_another(github):
    github.create_repo("acme/secret", private=True).open_issue().close()
    refs = [IssueRef("acme/secret", 1)]
    assert await look_up(github, "acme/widgets", refs) == {}
    assert await look_up(github, "acme/secret", refs) == {refs[0]: "completed"}
    assert await look_up(github, "acme/widgets", refs, is_reader_trusted=True) == {refs[0]: "completed"}


async def test_a_bare_number_in_a_fork_is_unknown(github):
    fork = github.create_repo("acme/widgets", {"a": "1"}).fork("vendor")
    fork.open_issue().close()
    refs = [IssueRef(None, 1), IssueRef(fork.full_name, 1)]
    assert await look_up(github, fork.full_name, refs) == {refs[1]: "completed"}


@pytest.mark.parametrize(
    ("api_url", "numbers"),
    [
        ("https://api.github.com", [1, 2]),
        ("https://git.example.com/api/v3/", [1, 3]),
        ("https://api.example.ghe.com", [1]),
    ],
)
def test_only_the_configured_host_is_asked(api_url, numbers):
    links = [("github.com", 2), ("git.example.com", 3), ("github.com", 4), ("git.example.com", 4)]
    reason = " ".join(["#1", *(f"https://{host}/a/b/issues/{number}" for host, number in links)])
    site = Site(path="t.py", line=1, end_line=1, kind="skipTest", reason=reason)
    assert [ref.number for ref in cited_issues([site], api_url)] == numbers
