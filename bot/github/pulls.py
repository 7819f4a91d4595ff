"""Read a pull request: where it stands, its three trees, its diff and its conversation."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple
from urllib.parse import quote

from bot.errors import InputError
from bot.github.client import GitHub
from bot.github.diff import FileDiff
from bot.github.errors import NotFoundError

TRIAL_BRANCH = "skipwarden/trial-"
"""Starts the name of every branch that we write to."""


@dataclass(frozen=True, kw_only=True)
class Pull:
    repository: str
    number: int
    head: str
    head_branch: str
    head_repository: int | None
    """Its id; None once the fork is deleted."""
    target_branch: str
    last_known_tip: str
    """GitHub's `base.sha`, which is neither the merge base nor always the branch's newest commit."""
    author: str | None
    description: str
    is_draft: bool
    is_open: bool
    url: str
    repository_url: str

    @property
    def api_path(self) -> str:
        return f"/repos/{self.repository}/pulls/{self.number}"

    @property
    def comments_path(self) -> str:
        return f"/repos/{self.repository}/issues/{self.number}/comments"

    @property
    def source_url(self) -> str:
        """The base repository serves a fork's commits too, even once the fork is deleted."""
        return f"{self.repository_url}/blob/{self.head}"

    @property
    def is_trial(self) -> bool:
        """Any token can tell this, without knowing which App is ours."""
        return self.head_branch.startswith(TRIAL_BRANCH) and (self.author or "").endswith("[bot]")

    def has_same_diff(self, other: "Pull") -> bool:
        return (self.head, self.target_branch) == (other.head, other.target_branch)


class Ancestry(NamedTuple):
    merge_base: str
    tip: str


def login_of(written: Mapping[str, Any]) -> str | None:
    """Name the author of a pull request, comment or review. A deleted account has none."""
    login: str | None = (written.get("user") or {}).get("login")
    return login


async def get_pull(github: GitHub, repository: str, number: int) -> Pull:
    pull = await github.get(f"/repos/{repository}/pulls/{number}")
    return Pull(
        repository=pull["base"]["repo"]["full_name"],
        number=number,
        head=pull["head"]["sha"],
        head_branch=pull["head"]["ref"],
        head_repository=(pull["head"]["repo"] or {}).get("id"),
        target_branch=pull["base"]["ref"],
        last_known_tip=pull["base"]["sha"],
        author=login_of(pull),
        description=pull["body"] or "",
        is_draft=bool(pull.get("draft")),
        is_open=pull["state"] == "open",
        url=pull["html_url"],
        repository_url=pull["base"]["repo"]["html_url"],
    )


async def get_ancestry(github: GitHub, pull: Pull) -> Ancestry:
    # Once a pull request is merged its branch contains it, and may itself be gone.
    target = quote(pull.target_branch) if pull.is_open else pull.last_known_tip
    try:
        # Only the first page holds patches, on which a large diff times out. Every page names the merge base.
        reply = await github.get(
            f"/repos/{pull.repository}/compare/{target}...{pull.head}", per_page=1, page=2
        )
    except NotFoundError as error:
        if "common ancestor" in error.message:
            raise InputError("the pull request and its target branch have no commit in common") from None
        raise
    return Ancestry(reply["merge_base_commit"]["sha"], reply["base_commit"]["sha"])


async def get_diffs(github: GitHub, pull: Pull, paths: set[str]) -> dict[str, FileDiff]:
    """Read the diff of these files. It is the current head's, so check afterwards that this has not moved."""
    diffs = {}
    async for file in github.pages(f"{pull.api_path}/files"):
        if file["filename"] in paths:
            # A binary file, a pure rename and a very large diff have no patch.
            diffs[file["filename"]] = FileDiff.parse(file.get("patch") or "")
        if len(diffs) == len(paths):
            break
    return diffs
