"""Writing to git through the API: blobs, trees, commits and branches."""

from base64 import b64decode

from tests.fake_github.base import ApiError, Json
from tests.fake_github.gitstore import FILE, PROGRAM, Entry
from tests.fake_github.rest.code import entry_json, ref_json, whole_git_commit_json
from tests.fake_github.routing import REPO, Call, Reply, route, take

WRITE = "contents:write"


def _existing(call: Call, sha: str, kind: str) -> str:
    if call.repo.git.content(sha, kind) is None:
        raise ApiError(422, f"{sha} is not a valid {kind}")
    return sha


def _branch(call: Call) -> str:
    name = call.params["ref"].removeprefix("heads/")
    if name not in call.repo.branches:
        raise ApiError(422, "Reference does not exist")
    return name


@route("POST", REPO + "/git/blobs", WRITE)
def create_blob(call: Call) -> Reply:
    content = take(call.body, "content", str, required=True)
    is_base64 = take(call.body, "encoding", str, among=("utf-8", "base64")) == "base64"
    sha = call.repo.git.write("blob", b64decode(content) if is_base64 else content.encode())
    return Reply({"sha": sha, "url": f"{call.repo.url}/git/blobs/{sha}"}, 201)


@route("POST", REPO + "/git/trees", WRITE)
def create_tree(call: Call) -> Reply:
    repo, base = call.repo, take(call.body, "base_tree", str)
    files = {
        take(item, "path", str, required=True): Entry(
            take(item, "mode", str, required=True, among=(FILE, PROGRAM)),
            _existing(call, take(item, "sha", str, required=True), "blob"),
        )
        for item in take(call.body, "tree", list, required=True)
    }
    if any(path.startswith(".github/workflows/") for path in files):
        call.require("workflows:write")
    sha = repo.git.write_tree(base and _existing(call, base, "tree"), files)
    tree = [entry_json(repo, name, entry) for name, entry in repo.git.tree(sha).items()]
    return Reply({"sha": sha, "url": f"{repo.url}/git/trees/{sha}", "tree": tree, "truncated": False}, 201)


@route("POST", REPO + "/git/commits", WRITE)
def create_commit(call: Call) -> Reply:
    tree = _existing(call, take(call.body, "tree", str, required=True), "tree")
    parents = [_existing(call, sha, "commit") for sha in take(call.body, "parents", list) or ()]
    message = take(call.body, "message", str, required=True)
    sha = call.repo.git.commit_tree(tree, parents, call.user.login, message, call.hub.now())
    return Reply(whole_git_commit_json(call.repo, sha), 201)


@route("POST", REPO + "/git/refs", WRITE)
def create_ref(call: Call) -> Reply:
    ref, sha = (take(call.body, name, str, required=True) for name in ("ref", "sha"))
    if ref in call.repo.refs:
        raise ApiError(422, "Reference already exists")
    if not ref.startswith("refs/heads/"):
        raise ApiError(422, "The fake makes only branches")
    call.repo.create_branch(
        ref.removeprefix("refs/heads/"), _existing(call, sha, "commit"), by=call.user.login
    )
    return Reply(ref_json(call.repo, ref), 201)


@route("PATCH", REPO + "/git/refs/{ref}", WRITE)
def update_ref(call: Call) -> Json:
    repo, name = call.repo, _branch(call)
    old, new = repo.branches[name], _existing(call, take(call.body, "sha", str, required=True), "commit")
    if not take(call.body, "force", bool) and repo.git.merge_base(old, new) != old:
        raise ApiError(422, "Update is not a fast forward")
    repo.set_ref(f"refs/heads/{name}", new)
    for pull in repo.own_pulls_at(old):
        if pull.branch == name and new != old:
            pull.push_commit(new, call.user)
    return ref_json(repo, f"refs/heads/{name}")


@route("DELETE", REPO + "/git/refs/{ref}", WRITE)
def delete_ref(call: Call) -> Reply:
    repo, name = call.repo, _branch(call)
    for pull in repo.own_pulls_at(repo.branches[name]):
        if pull.branch == name:
            pull.close(by=call.user.login)
    repo.delete_ref(f"refs/heads/{name}")
    return Reply(None, 204)
