"""Repositories, commits and diffs as JSON."""

from __future__ import annotations

from typing import TYPE_CHECKING
from urllib.parse import quote

from tests.fake_github.base import Json, iso
from tests.fake_github.shapes.accounts import user_json

if TYPE_CHECKING:
    from tests.fake_github.diffs import FileDiff
    from tests.fake_github.repo import Repo

_REPO_LINKS = """archive assignees blobs branches collaborators comments commits compare contents contributors
deployments downloads events forks git_commits git_refs git_tags hooks issue_comment issue_events issues keys
labels languages merges milestones notifications pulls releases stargazers statuses subscribers subscription
tags teams trees""".split()  # noqa: SIM905
_REPO_COUNTS = """forks forks_count open_issues open_issues_count size stargazers_count watchers
watchers_count""".split()  # noqa: SIM905


def minimal_repo_json(repo: Repo) -> Json:
    """As inside a workflow run: it lacks even the default branch."""
    return {
        "id": repo.id,
        "node_id": f"R_{repo.id}",
        "name": repo.name,
        "full_name": repo.full_name,
        "owner": user_json(repo.owner),
        "private": repo.private,
        "fork": repo.parent is not None,
        "description": None,
        "url": repo.url,
        "html_url": repo.html_url,
        **{f"{link}_url": f"{repo.url}/{link}" for link in _REPO_LINKS},
    }


def repo_json(repo: Repo) -> Json:
    return minimal_repo_json(repo) | {
        "visibility": "private" if repo.private else "public",
        "default_branch": repo.default_branch,
        "archived": repo.archived,
        "has_issues": repo.has_issues,
        "topics": [],
        **dict.fromkeys(("clone_url", "git_url", "ssh_url", "svn_url"), f"{repo.html_url}.git"),
        **dict.fromkeys(("created_at", "updated_at", "pushed_at"), iso(repo.created_at)),
        **dict.fromkeys(("homepage", "language", "license", "mirror_url")),
        **dict.fromkeys(("has_discussions", "has_downloads", "has_pages", "has_projects", "has_wiki"), False),
        **dict.fromkeys(("disabled", "is_template"), False),
        **dict.fromkeys(_REPO_COUNTS, 0),
    }


def commit_link(repo: Repo, sha: str) -> Json:
    return {"sha": sha, "url": f"{repo.url}/commits/{sha}"}


def git_commit_json(repo: Repo, sha: str) -> Json:
    commit = repo.git.commit(sha)
    person = {"name": commit.author, "email": commit.email, "date": iso(commit.time)}
    return {
        "url": f"{repo.url}/git/commits/{sha}",
        "author": person,
        "committer": person,
        "message": commit.message,
        "tree": {"sha": commit.tree, "url": f"{repo.url}/git/trees/{commit.tree}"},
        "verification": {"verified": False, "reason": "unsigned"}
        | dict.fromkeys(("payload", "signature", "verified_at")),
    }


def commit_json(repo: Repo, sha: str) -> Json:
    commit = repo.git.commit(sha)
    return commit_link(repo, sha) | {
        "node_id": f"C_{sha}",
        "html_url": f"{repo.html_url}/commit/{sha}",
        "comments_url": f"{repo.url}/commits/{sha}/comments",
        "commit": git_commit_json(repo, sha) | {"comment_count": 0},
        "author": None,
        "committer": None,
        "parents": [
            commit_link(repo, each) | {"html_url": f"{repo.html_url}/commit/{each}"}
            for each in commit.parents
        ],
    }


def head_commit_json(repo: Repo, sha: str) -> Json:
    commit = repo.git.commit(sha)
    person = {"name": commit.author, "email": commit.email}
    return {
        "id": sha,
        "tree_id": commit.tree,
        "message": commit.message,
        "timestamp": iso(commit.time),
        "author": person,
        "committer": person,
    }


def is_too_large(repo: Repo, diff: FileDiff) -> bool:
    return len(diff.rows) > repo.hub.settings.max_patch_lines


def file_json(repo: Repo, head: str, diff: FileDiff) -> Json:
    path = quote(diff.path, safe="")
    shape = {
        "sha": diff.sha,
        "filename": diff.path,
        "status": diff.status,
        "additions": diff.additions,
        "deletions": diff.deletions,
        "changes": diff.additions + diff.deletions,
        "blob_url": f"{repo.html_url}/blob/{head}/{path}",
        "raw_url": f"{repo.html_url}/raw/{head}/{path}",
        "contents_url": f"{repo.url}/contents/{path}?ref={head}",
    }
    if diff.status == "renamed":
        shape["previous_filename"] = diff.old_path
    if diff.patch and not is_too_large(repo, diff):
        shape["patch"] = diff.patch
    return shape
