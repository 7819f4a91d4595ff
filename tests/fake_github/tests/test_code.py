import base64

from tests.fake_github import Submodule, Symlink
from tests.fake_github.gitstore import git
from tests.fake_github.tests.client import Client

RAW = "application/vnd.github.raw+json"


def test_git_itself_accepts_the_repository(repo, pull):
    odd = {"a/b": "1", "a.b": "2", "a-b/ü #?.py": "3", "link": Symlink("a/b"), "README.md": None}
    pull.push(odd)
    repo.tag("v1", annotated=True)
    pull.merge()

    git(repo.git_dir, "fsck", "--strict")
    names = git(repo.git_dir, "ls-tree", "-rz", "--name-only", "main").decode().split("\0")
    assert names == ["a-b/ü #?.py", "a.b", "a/b", "link", "tests/a.py", ""]


def test_base_sha_is_not_the_merge_base(repo, pull, api):
    fork_point = repo.branches["main"]
    tip = repo.commit({"new.py": "1"})
    pull.push({"b.py": "2"})

    assert api.get("pulls/1").json["base"]["sha"] == tip
    comparison = api.get(f"compare/{tip}...{pull.head_sha}").json
    assert comparison["merge_base_commit"]["sha"] == fork_point == pull.merge_base
    assert (comparison["status"], comparison["ahead_by"], comparison["behind_by"]) == ("diverged", 2, 1)
    assert [file["filename"] for file in comparison["files"]] == ["b.py", "tests/a.py"]
    assert "files" not in api.get(f"compare/main...{pull.branch}?per_page=1&page=2").json
    assert api.get("compare/main...nowhere").status == 404
    assert len(api.get("pulls/1/commits").json) == 2


def test_files_lack_a_patch_where_they_do_on_github(github, repo, api):
    github.settings.max_patch_lines = 10
    files = {"big.txt": "x\n" * 11, "image.png": b"\0\1", "small.txt": "diff --git a b\n@@ -1 +1 @@"}
    repo.open_pull(
        files | {"tests/a.py": None, "tests/b.py": repo.read("tests/a.py"), "README.md": Symlink("x")}
    )

    listed = {file["filename"]: file for file in api.get("pulls/1/files").json}
    assert [name for name, file in listed.items() if "patch" in file] == ["README.md", "small.txt"]
    assert listed["README.md"]["status"] == "changed"
    assert listed["tests/b.py"]["previous_filename"] == "tests/a.py"
    assert listed["small.txt"]["patch"].startswith("@@ -0,0 +1,2 @@\n+diff --git a b\n")
    assert listed["big.txt"]["additions"] == 11


def test_lists_are_paged_and_capped(github, repo, api):
    github.settings.max_pull_files = 120
    repo.open_pull({f"{number:03}.py": str(number) for number in range(130)})

    assert len(api.get("pulls/1/files").json) == 30
    first = api.get("pulls/1/files?per_page=500")
    second = api.get(first.next)
    assert (len(first.json), len(second.json), second.next) == (100, 20, None)
    assert api.get("pulls/1").json["changed_files"] == 130


def test_trees_and_blobs(github, repo, api):
    head = repo.commit({"vendor": Submodule("1" * 40)})

    tree = api.get(f"git/trees/{head}?recursive=1").json
    assert [(each["path"], each["type"]) for each in tree["tree"]] == [
        ("README.md", "blob"),
        ("tests", "tree"),
        ("tests/a.py", "blob"),
        ("vendor", "commit"),
    ]
    blob = f"git/blobs/{tree['tree'][0]['sha']}"
    assert (
        base64.b64decode(api.get(blob).json["content"]) == api.get(blob, Accept=RAW).content == b"Widgets\n"
    )
    github.settings.max_tree_entries = 3
    cut = api.get("git/trees/main?recursive=1").json
    assert (cut["truncated"], len(cut["tree"]), tree["truncated"]) == (True, 3, False)
    assert [each["path"] for each in api.get(f"git/trees/{tree['tree'][1]['sha']}").json["tree"]] == ["a.py"]
    assert api.get(f"git/blobs/{'2' * 40}").status == 404


def test_contents_follow_symlinks_and_stop_at_their_limit(github, repo, api):
    repo.commit({"docs/a #1.md": Symlink("../README.md"), "dangling": Symlink("nowhere")})

    assert base64.b64decode(api.get("contents/docs/a%20%231.md").json["content"]) == b"Widgets\n"
    assert api.get("contents/dangling").json["target"] == "nowhere"
    assert [each["path"] for each in api.get("contents/tests?ref=main").json] == ["tests/a.py"]
    assert api.get("contents/README.md?ref=nowhere").status == 404
    github.settings.max_contents_bytes = 4
    assert api.get("contents/README.md").json["encoding"] == "none"
    assert api.get("contents/README.md", Accept=RAW).content == b"Widgets\n"


def test_branches_tags_and_commits(github, repo, api):
    sha = repo.create_branch("release/1.0")
    repo.tag("v1.9", annotated=True)
    repo.tag("v1.10")

    assert [each["name"] for each in api.get("branches").json] == ["main", "release/1.0"]
    assert api.get("branches/release/1.0").json["commit"]["sha"] == sha
    assert [(each["name"], each["commit"]["sha"]) for each in api.get("tags").json] == [
        ("v1.9", sha),
        ("v1.10", sha),
    ]
    assert api.get("git/ref/tags/v1.9").json["object"]["type"] == "tag"
    assert len(api.get("git/matching-refs/tags/v1").json) == 2
    assert api.get("commits/release/1.0", Accept="application/vnd.github.sha").content.decode() == sha
    assert len(api.get("commits/v1.9").json["files"]) == 2
    assert api.get(f"git/commits/{sha}").json["tree"]["sha"] == repo.git.commit(sha).tree
    created = github.webhooks.sent("create")[0].payload
    assert (created["ref"], created["ref_type"]) == ("release/1.0", "branch")


def test_a_fork_is_found_by_branch_and_outlives_its_deletion(repo, api, pull):
    forked = repo.open_pull({"b.py": "fork\n"}, fork=True, author="alice", branch="fix")

    assert [each["number"] for each in api.get("pulls?head=alice:fix").json] == [2]
    assert len(api.get("pulls?head=fix").json) == 2
    assert api.get(f"commits/{forked.head_sha}/pulls").json == []
    assert len(api.get(f"commits/{pull.head_sha}/pulls").json) == 1
    assert api.get("/repos/alice/widgets").json["parent"]["full_name"] == "acme/widgets"
    forked.delete_fork()
    forked.edit(body="Still here")
    assert api.get("pulls/2").json["head"]["repo"] is None
    assert api.get(f"contents/b.py?ref={forked.head_sha}", Accept=RAW).content == b"fork\n"
    forked.close()
    assert [each["number"] for each in api.get("pulls?state=closed").json] == [2]


def test_a_commit_of_an_existing_clone_opens_as_a_pull_request(github, repo):
    commit = repo.commit({"README.md": "Changed\n"})
    repo.commit({"later.py": ""})
    before = sorted(repo.git_dir.rglob("*"))

    copy = github.create_repo("mirror/widgets", clone_of=repo.git_dir)
    copy.open_commit_as_pull(commit[:10], fork=True).push({"more.py": "1"})

    files = Client.of(copy).get("pulls/1/files").json
    assert [file["filename"] for file in files] == ["README.md", "more.py"]
    assert sorted(repo.git_dir.rglob("*")) == before


def test_only_the_first_page_of_a_comparison_times_out(github, repo, pull, api):
    github.settings.max_compare_patch_bytes = 0
    path = f"compare/main...{pull.head_sha}?per_page=1"
    assert api.get(path).status == 500
    assert api.get(f"{path}&page=2").json["merge_base_commit"]["sha"] == pull.merge_base


def test_the_rules_of_a_branch_are_those_of_rulesets_alone(github, repo, api):
    github.settings.resolution_required = {"main": "protection", "release/1": "ruleset"}
    rules = [api.get(f"rules/branches/{branch}").json[-1] for branch in ("main", "release/1")]
    assert [rule["parameters"]["required_review_thread_resolution"] for rule in rules] == [False, True]


def test_a_branch_is_written_step_by_step_and_only_with_the_right(repo, api):
    blob = {"content": "bmV3Cg==", "encoding": "base64"}
    assert api.post("git/blobs", blob).status == 403
    repo.installation.permissions["contents"] = "write"
    api, base = Client.of(repo), repo.branches["main"]
    entry = {
        "path": "tests/a.py",
        "mode": "100755",
        "type": "blob",
        "sha": api.post("git/blobs", blob).json["sha"],
    }
    assert api.post("git/trees", {"tree": [entry | {"path": ".github/workflows/ci.yml"}]}).status == 403
    tree = api.post("git/trees", {"base_tree": repo.git.commit(base).tree, "tree": [entry]}).json["sha"]

    def commit(parent, message):
        return api.post("git/commits", {"message": message, "tree": tree, "parents": [parent]}).json["sha"]

    first = commit(base, "One")
    branch = {"ref": "refs/heads/a/b", "sha": first}
    assert [api.post("git/refs", branch).status for _ in range(2)] == [201, 422]
    assert (repo.read("tests/a.py", "a/b"), repo.read("README.md", "a/b")) == (b"new\n", b"Widgets\n")
    request = {"title": "Try", "head": "a/b", "base": "main"}
    assert [api.post("pulls", request).status for _ in range(2)] == [201, 422]

    (pull,), second = repo.pulls, commit(first, "Two")
    assert api.patch("git/refs/heads/a/b", {"sha": commit(base, "Aside")}).status == 422
    assert (api.patch("git/refs/heads/a/b", {"sha": second}).status, pull.head_sha) == (200, second)
    assert api.patch("pulls/1", {"body": "Done", "state": "closed"}).json["state"] == "closed"
    assert [api.send("DELETE", "git/refs/heads/a/b").status for _ in range(2)] == [204, 422]
