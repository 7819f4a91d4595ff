"""What became of the issues and pull requests that skips cite. Whatever goes wrong, the answer is unknown."""

import json
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from bot.github.errors import GitHubError, TooLargeError
from bot.model import IssueRef, IssueState, Site
from bot.reasons.trackers import issues_on

if TYPE_CHECKING:
    from bot.github.client import GitHub

BATCH = 100
# Bounds what a generated file can cost an installation.
MAX_ISSUES = 2000
_FIELDS = "... on Issue { closed stateReason } ... on PullRequest { closed merged }"
_BY_REASON: dict[str, IssueState] = {
    "COMPLETED": "completed",
    "NOT_PLANNED": "not-planned",
    "DUPLICATE": "not-planned",
}


def web_hosts(api_url: str) -> set[str]:
    """Name the hosts whose links this API can answer for."""
    address = urlsplit(api_url.lower().rstrip("/"))
    if address.path.endswith("/api/v3"):
        return {address.netloc}
    if address.netloc.startswith("api."):
        return {address.netloc.removeprefix("api.")}
    # Neither an Enterprise address nor GitHub's own, so a proxy that stands in for github.com.
    return {"github.com", address.netloc}


def cited_issues(sites: Iterable[Site], api_url: str = "https://api.github.com") -> list[IssueRef]:
    """Return what the sites cite on the configured host. A link to any other is never followed."""
    return issues_on(web_hosts(api_url), sites)


async def issue_states(
    github: "GitHub",
    repository: str | None,
    refs: Iterable[IssueRef],
    *,
    is_reader_trusted: bool = False,
    on_failure: Callable[[GitHubError], None] = lambda _error: None,
) -> dict[IssueRef, IssueState]:
    """Look up references, where `#12` means one of `repository`. What stays unknown is left out.

    Unless the reader is trusted with all that the token can see, a private repository's issues stay
    unknown to every other repository: anybody who opens a pull request can cite them.
    """
    wanted = [ref for ref in dict.fromkeys(refs) if ref.repository or repository][:MAX_ISSUES]
    states: dict[IssueRef, IssueState] = {}
    try:
        # A fork's code is full of its parent's numbers.
        is_ambiguous = any(not ref.repository for ref in wanted)
        if is_ambiguous and (await github.get(f"/repos/{repository}"))["fork"]:
            wanted = [ref for ref in wanted if ref.repository]
    except GitHubError as error:
        on_failure(error)
        wanted = [ref for ref in wanted if ref.repository]
    for start in range(0, len(wanted), BATCH):
        try:
            states |= await _batch(github, repository or "", wanted[start : start + BATCH], is_reader_trusted)
        except GitHubError as error:
            on_failure(error)
            break
    return states


async def _batch(
    github: "GitHub", home: str, refs: Sequence[IssueRef], is_reader_trusted: bool
) -> dict[IssueRef, IssueState]:
    groups: dict[str, list[IssueRef]] = {}
    for ref in refs:
        groups.setdefault((ref.repository or home).lower(), []).append(ref)
    parts = [f"r{index}: {_selection(*group)}" for index, group in enumerate(groups.items())]
    try:
        data = await github.graphql(f"query {{ {' '.join(parts)} }}")
    except TooLargeError:
        if not (half := len(refs) // 2):
            raise
        first = await _batch(github, home, refs[:half], is_reader_trusted)
        return first | await _batch(github, home, refs[half:], is_reader_trusted)
    states = {}
    for index, (name, cited) in enumerate(groups.items()):
        answer = data.get(f"r{index}")
        if answer and (is_reader_trusted or name == home.lower() or not answer["isPrivate"]):
            states.update({ref: state for ref in cited if (state := _state(answer.get(f"n{ref.number}")))})
    return states


def _selection(repository: str, refs: Sequence[IssueRef]) -> str:
    owner, _, name = map(json.dumps, repository.partition("/"))
    numbers = sorted({ref.number for ref in refs})
    issues = " ".join(f"n{n}: issueOrPullRequest(number: {n}) {{ {_FIELDS} }}" for n in numbers)
    return f"repository(owner: {owner}, name: {name}) {{ isPrivate {issues} }}"


def _state(node: Any) -> IssueState | None:
    if not node:
        return None
    if not node["closed"]:
        return "open"
    if "merged" in node:
        return "merged" if node["merged"] else "closed-unmerged"
    return _BY_REASON.get(node["stateReason"])
