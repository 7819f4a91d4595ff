"""Find the skips that cite the pull request which added them. Its being merged mends nothing."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from posixpath import basename
from typing import TYPE_CHECKING

from bot.github.errors import GitHubError
from bot.model import IssueRef, IssueState, Site
from bot.reasons.trackers import Cited, trackers_in, trackers_of

if TYPE_CHECKING:
    from bot.github.client import GitHub

# Each page of a diff is a request. A pull request past these limits stays unknown.
MAX_PULLS = 50
_MAX_FILES = 300


def is_in(ref: IssueRef, repository: str) -> bool:
    return (ref.repository or repository).lower() == repository.lower()


async def with_own_pulls(
    github: "GitHub",
    repository: str,
    states: Mapping[IssueRef, IssueState],
    sites: Iterable[Site],
    on_failure: Callable[[GitHubError], None],
) -> Cited:
    """Read the diff of each merged pull request of this repository that a site cites."""
    merged = {ref for ref, state in states.items() if state == "merged" and is_in(ref, repository)}
    citing = defaultdict(list)
    for site in sites if merged else ():
        for tracker in trackers_of(site):
            if tracker.issue and tracker.issue in merged and not tracker.is_cause:
                citing[tracker.issue].append(site)
    answers: dict[IssueRef, bool | None] = dict.fromkeys(citing)
    try:
        for ref in list(citing)[:MAX_PULLS]:
            answers[ref] = await _adds_one_of(github, repository, ref, citing[ref])
    except GitHubError as error:
        on_failure(error)
    return Cited(
        {ref: state for ref, state in states.items() if answers.get(ref, False) is not None},
        frozenset(ref for ref, is_own in answers.items() if is_own),
    )


async def _adds_one_of(
    github: "GitHub", repository: str, ref: IssueRef, sites: Sequence[Site]
) -> bool | None:
    answer: bool | None = False
    count = 0
    async for file in github.pages(f"/repos/{repository}/pulls/{ref.number}/files"):
        if (count := count + 1) > _MAX_FILES:
            return None
        # By name alone, since the file may have moved to another folder.
        here = [site for site in sites if basename(site.path) == basename(file["filename"])]
        if here and file["additions"] and "patch" not in file:
            answer = None
        added = (line[1:].strip() for line in file.get("patch", "").split("\n") if line.startswith("+"))
        if here and any(_is_citation(line, ref, here) for line in added):
            return True
    return answer


def _is_citation(line: str, ref: IssueRef, sites: Sequence[Site]) -> bool:
    """A fix may name its own number in the same file, so the line must also be one of a site's."""
    if all(tracker.issue != ref for tracker in trackers_in(line)):
        return False
    texts = (text for site in sites for text in (site.reason or "", *site.comments) if trackers_in(text))
    return any(line in site.source for site in sites) or any(text in line for text in texts)
