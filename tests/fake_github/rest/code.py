"""Repositories and what git holds: refs, commits, comparisons, trees, blobs and contents."""

from __future__ import annotations

import base64
import itertools
import posixpath
import re
from typing import TYPE_CHECKING
from urllib.parse import quote

from tests.fake_github.base import ApiError, Json, found
from tests.fake_github.gitstore import GITLINK, LINK, TREE, Entry
from tests.fake_github.routing import REPO, Call, Reply, route
from tests.fake_github.shapes.accounts import user_json
from tests.fake_github.shapes.code import commit_json, commit_link, file_json, git_commit_json, repo_json

if TYPE_CHECKING:
    from tests.fake_github.repo import Repo

READ = "contents:read"
_UNPAGED_COMMITS = 250
_RAW = {"Content-Type": "application/vnd.github.raw"}


def commit_named(call: Call, name: str) -> str:
    if not (sha := call.repo.find_commit(name)):
        raise ApiError(422, f"No commit found for SHA: {name}")
    return sha


@route("GET", REPO, "metadata:read")
def get_repo(call: Call) -> Json:
    parent = call.repo.parent
    origin = {"parent": repo_json(parent), "source": repo_json(parent)} if parent else {}
    return repo_json(call.repo) | origin | {"network_count": 0, "subscribers_count": 0}


@route("GET", REPO + "/collaborators/{username}/permission", "metadata:read")
def get_permission(call: Call) -> Json:
    login = call.params["username"]
    if not call.caller.is_granted(call.repo):
        raise ApiError(403, "Must have push access to view collaborator permission.")
    if not (user := call.hub.users.get(login.lower())):
        raise ApiError(404, f"{login} is not a user")
    role, permission = ("", "none") if user.type == "Bot" else call.repo.role(login)
    return {"permission": permission, "role_name": role, "user": user_json(user) | {"role_name": role}}


@route("GET", REPO + "/branches", READ)
def list_branches(call: Call) -> Reply:
    def shape(branch: tuple[str, str]) -> Json:
        return {"name": branch[0], "commit": commit_link(call.repo, branch[1]), "protected": False}

    return call.page(list(call.repo.branches.items()), shape)


@route("GET", REPO + "/branches/{branch}", READ)
def get_branch(call: Call) -> Json:
    repo, name = call.repo, call.params["branch"]
    if not (sha := repo.refs.get(f"refs/heads/{name}")):
        raise ApiError(404, "Branch not found")
    url = f"{repo.url}/branches/{quote(name)}"
    return {
        "name": name,
        "commit": commit_json(repo, sha),
        "protected": False,
        "protection": {"enabled": False},
        "protection_url": f"{url}/protection",
        "_links": {"self": url, "html": f"{repo.html_url}/tree/{quote(name)}"},
    }


@route("GET", REPO + "/rules/branches/{branch}", "metadata:read")
def list_branch_rules(call: Call) -> Reply:
    """Those of rulesets alone. A classic protection is not listed."""
    required_by = call.hub.settings.resolution_required.get(call.params["branch"])
    parameters = {
        "dismiss_stale_reviews_on_push": False,
        "require_code_owner_review": False,
        "require_last_push_approval": False,
        "required_approving_review_count": 0,
        "required_review_thread_resolution": required_by == "ruleset",
    }
    rules = [{"type": "deletion"}, {"type": "pull_request", "parameters": parameters}]
    source = {"ruleset_source_type": "Repository", "ruleset_source": call.repo.full_name, "ruleset_id": 1}
    return call.page(rules, lambda rule: rule | source)


@route("GET", REPO + "/tags", "metadata:read")
def list_tags(call: Call) -> Reply:
    """By name, backwards: the first is not always the newest."""
    repo = call.repo

    def shape(name: str) -> Json:
        archives = {
            f"{kind}_url": f"{repo.url}/{kind}/refs/tags/{quote(name)}" for kind in ("zipball", "tarball")
        }
        commit = commit_link(repo, repo.resolve(f"refs/tags/{name}"))
        return {"name": name, "node_id": f"REF_{name}", "commit": commit, **archives}

    return call.page(sorted(repo.refs_under("refs/tags/"), reverse=True), shape)


def ref_json(repo: Repo, ref: str) -> Json:
    sha, kind, _ = found(repo.git.read(found(repo.refs.get(ref))))
    target = {"type": kind, "sha": sha, "url": f"{repo.url}/git/{kind}s/{sha}"}
    return {"ref": ref, "node_id": f"REF_{ref}", "url": f"{repo.url}/git/{quote(ref)}", "object": target}


@route("GET", REPO + "/git/ref/{ref}", READ)
def get_ref(call: Call) -> Json:
    return ref_json(call.repo, f"refs/{call.params['ref']}")


@route("GET", REPO + "/git/matching-refs/{ref}", READ)
def list_matching_refs(call: Call) -> list[Json]:
    prefix = f"refs/{call.params['ref']}"
    return [ref_json(call.repo, prefix + rest) for rest in call.repo.refs_under(prefix)]


@route("GET", REPO + "/commits/{ref}", READ)
def get_commit(call: Call) -> Reply | Json:
    repo, sha = call.repo, commit_named(call, call.params["ref"])
    if call.accepts("sha"):
        return Reply(sha.encode(), headers={"Content-Type": "application/vnd.github.sha; charset=utf-8"})
    parents = repo.git.commit(sha).parents
    diffs = repo.git.diff(parents[0] if parents else repo.git.write("tree", b""), sha)
    files = [file_json(repo, sha, diff) for diff in diffs[: call.hub.settings.max_compare_files]]
    return commit_json(repo, sha) | {"files": files}


@route("GET", REPO + "/git/commits/{commit_sha}", READ)
def get_git_commit(call: Call) -> Json:
    sha = call.params["commit_sha"]
    found(call.repo.git.content(sha, "commit") if re.fullmatch("[0-9a-f]{40}", sha) else None)
    return whole_git_commit_json(call.repo, sha)


def whole_git_commit_json(repo: Repo, sha: str) -> Json:
    outer = commit_json(repo, sha)
    return git_commit_json(repo, sha) | {key: outer[key] for key in ("sha", "node_id", "html_url", "parents")}


def _compared_commit(call: Call, name: str) -> str:
    owner, colon, branch = name.partition(":")
    repo = found(call.hub.repos.get(f"{owner}/{call.repo.name}".lower())) if colon else call.repo
    return found(repo.find_commit(branch if colon else name) if repo.git is call.repo.git else None)


@route("GET", REPO + "/compare/{basehead}", READ)
def compare(call: Call) -> Reply:
    repo, basehead = call.repo, call.params["basehead"]
    base, head = (_compared_commit(call, name) for name in basehead.partition("...")[::2])
    if not (merge_base := repo.git.merge_base(base, head)):
        raise ApiError(404, f"No common ancestor between {base} and {head}.")
    ahead, behind = repo.git.commits_between(base, head), repo.git.commits_between(head, base)
    if call.query.keys() & {"page", "per_page"}:
        reply = call.page(ahead, lambda sha: commit_json(repo, sha))
    else:
        reply = Reply([commit_json(repo, sha) for sha in ahead[-_UNPAGED_COMMITS:]])
    page = f"{repo.html_url}/compare/{quote(basehead)}"
    reply.body = {
        "url": f"{repo.url}/compare/{quote(basehead)}",
        "html_url": page,
        "permalink_url": page,
        "diff_url": f"{page}.diff",
        "patch_url": f"{page}.patch",
        "base_commit": commit_json(repo, base),
        "merge_base_commit": commit_json(repo, merge_base),
        "status": ("diverged" if behind else "ahead") if ahead else ("behind" if behind else "identical"),
        "ahead_by": len(ahead),
        "behind_by": len(behind),
        "total_commits": len(ahead),
        "commits": reply.body,
    }
    if call.query.get("page", "1") == "1":
        diffs = repo.git.diff(merge_base, head)[: call.hub.settings.max_compare_files]
        reply.body["files"] = files = [file_json(repo, head, diff) for diff in diffs]
        if sum(len(file.get("patch", "")) for file in files) > call.hub.settings.max_compare_patch_bytes:
            raise ApiError(500, "Server Error: Sorry, this diff is taking too long to generate.")
    return reply


def entry_json(repo: Repo, path: str, entry: Entry) -> Json:
    shape: Json = {"path": path, "mode": entry.mode, "type": entry.type, "sha": entry.sha}
    if entry.type == "blob":
        shape["size"] = repo.git.size(entry)
    if entry.mode != GITLINK:
        shape["url"] = f"{repo.url}/git/{entry.type}s/{entry.sha}"
    return shape


@route("GET", REPO + "/git/trees/{tree_sha}", READ)
def get_tree(call: Call) -> Json:
    repo, limit = call.repo, call.hub.settings.max_tree_entries
    name, _, folder = call.params["tree_sha"].partition(":")
    commit = repo.find_commit(name)
    sha = found(repo.git.entry(commit, folder)).sha if commit else found(repo.find_object(name))
    if repo.git.content(sha, "tree") is None:
        raise ApiError(422, "Invalid object requested. SHA must identify a commit or a tree.")
    if "recursive" in call.query:  # with any value, even "false"
        entries = list(itertools.islice(repo.git.walk(sha), limit + 1))
        truncated, entries = len(entries) > limit, entries[:limit]
    else:
        truncated, entries = False, list(repo.git.tree(sha).items())
    tree = [entry_json(repo, path, entry) for path, entry in entries]
    return {"sha": sha, "url": f"{repo.url}/git/trees/{sha}", "tree": tree, "truncated": truncated}


@route("GET", REPO + "/git/blobs/{file_sha}", READ)
def get_blob(call: Call) -> Reply | Json:
    repo, sha = call.repo, call.params["file_sha"]
    if not re.fullmatch("[0-9a-f]{40}", sha):
        raise ApiError(422, "The sha parameter must be exactly 40 characters and contain only [0-9a-f].")
    content = found(repo.git.content(sha))
    if call.accepts("raw"):
        return Reply(content, headers=dict(_RAW))
    return {
        "sha": sha,
        "node_id": f"B_{sha}",
        "url": f"{repo.url}/git/blobs/{sha}",
        "size": len(content),
    } | _base64(content)


def _base64(content: bytes) -> Json:
    return {"encoding": "base64", "content": base64.encodebytes(content).decode()}


def _content_json(repo: Repo, commit: str, path: str, entry: Entry) -> Json:
    kind = {TREE: "dir", LINK: "symlink", GITLINK: "submodule"}.get(entry.mode, "file")
    url, git_url = (
        f"{repo.url}/contents/{quote(path)}?ref={commit}",
        f"{repo.url}/git/{entry.type}s/{entry.sha}",
    )
    page = f"{repo.html_url}/blob/{commit}/{quote(path)}"
    return {
        "type": kind,
        "name": posixpath.basename(path),
        "path": path,
        "sha": entry.sha,
        "size": repo.git.size(entry),
        "url": url,
        "git_url": git_url,
        "html_url": page,
        "download_url": None,
        "_links": {"self": url, "git": git_url, "html": page},
    }


@route("GET", REPO + "/contents/{path}", READ)
def get_contents(call: Call) -> Reply | Json | list[Json]:
    repo, path, ref = call.repo, call.params["path"].strip("/"), call.query.get("ref", "HEAD")
    if not (commit := repo.find_commit(ref)):
        raise ApiError(404, f"No commit found for the ref {ref}")
    entry = found(repo.git.entry(commit, path))
    if entry.mode == TREE:
        children = list(repo.git.tree(entry.sha).items())[:1000]
        return [_content_json(repo, commit, posixpath.join(path, name), child) for name, child in children]
    if entry.mode == GITLINK:
        return _content_json(repo, commit, path, entry) | {"submodule_git_url": f"{repo.html_url}.git"}
    if entry.mode == LINK:
        target = found(repo.git.content(entry.sha)).decode(errors="replace")
        linked = repo.git.entry(commit, posixpath.normpath(posixpath.join(posixpath.dirname(path), target)))
        if not linked or linked.mode in (TREE, LINK, GITLINK) or target.startswith("/"):
            return _content_json(repo, commit, path, entry) | {"target": target}
        entry = linked
    content = found(repo.git.content(entry.sha))
    if call.accepts("raw"):
        return Reply(content, headers=dict(_RAW))
    too_large = len(content) > call.hub.settings.max_contents_bytes
    return _content_json(repo, commit, path, entry) | (
        {"encoding": "none", "content": ""} if too_large else _base64(content)
    )
