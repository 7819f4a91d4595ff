import pytest

from tests.fake_github.tests.client import Client

BLOB = "{ ... on Blob { text byteSize isBinary isTruncated } }"


def test_blobs_are_cut_binary_or_absent(repo, api):
    head = repo.commit({"big": "x" * 512_001, "image": b"\0"})
    oid = repo.git.entry(head, "README.md").sha
    fields = [f'{name}: object(expression: "{head}:{name}") {BLOB}' for name in ("big", "image", "gone")]

    reply = api.query_repo(" ".join([*fields, f'small: object(oid: "{oid}") {BLOB}']))
    blobs = reply["data"]["repository"]
    assert (len(blobs["big"]["text"]), blobs["big"]["byteSize"], blobs["big"]["isTruncated"]) == (
        512_000,
        512_001,
        True,
    )
    assert (blobs["image"]["text"], blobs["image"]["isBinary"]) == (None, True)
    assert (blobs["small"]["text"], blobs["gone"]) == ("Widgets\n", None)
    assert "errors" not in reply


def test_a_tree_lists_its_entries(repo, api):
    reply = api.query_repo(
        'object(expression: "HEAD:tests") { ... on Tree { entries { path mode type size } } }'
    )

    [entry] = reply["data"]["repository"]["object"]["entries"]
    assert entry == {
        "path": "tests/a.py",
        "mode": 0o100644,
        "type": "blob",
        "size": len(repo.read("tests/a.py")),
    }


def test_a_missing_issue_leaves_the_rest_of_the_answer(repo, pull, api):
    pull.merge()
    repo.open_issue().close("not_planned")
    states = "{ ... on Issue { issueState: state stateReason } ... on PullRequest { state merged } }"

    reply = api.query_repo(" ".join(f"n{n}: issueOrPullRequest(number: {n}) {states}" for n in (1, 2, 3)))
    assert reply["data"]["repository"] == {
        "n1": {"state": "MERGED", "merged": True},
        "n2": {"issueState": "CLOSED", "stateReason": "NOT_PLANNED"},
        "n3": None,
    }
    assert [(each["type"], each["path"]) for each in reply["errors"]] == [("NOT_FOUND", ["repository", "n3"])]


def test_a_private_repository_of_another_owner_is_not_found(github, api):
    github.create_repo("other/secret", private=True)

    reply = api.graphql('{ repository(owner: "other", name: "secret") { name } }')
    assert (reply["data"], reply["errors"][0]["type"]) == ({"repository": None}, "NOT_FOUND")


def test_tags_are_ordered_by_date_and_paged(github, repo, api):
    for name in ("v1.9", "v1.10", "v0.1"):
        github.advance(60)
        repo.tag(name, repo.commit({"version": name}), annotated=name == "v1.10")

    def page(after):
        order = "orderBy: {field: TAG_COMMIT_DATE, direction: DESC}"
        fields = "nodes { name target { __typename } } pageInfo { hasNextPage endCursor }"
        reply = api.query_repo(
            f'refs(refPrefix: "refs/tags/", {order}, first: 2, after: {after}) {{ {fields} }}'
        )
        return reply["data"]["repository"]["refs"]

    first = page("null")
    second = page(f'"{first["pageInfo"]["endCursor"]}"')
    found = [(each["name"], each["target"]["__typename"]) for each in first["nodes"] + second["nodes"]]
    assert found == [("v0.1", "Commit"), ("v1.10", "Tag"), ("v1.9", "Commit")]
    assert (first["pageInfo"]["hasNextPage"], second["pageInfo"]["hasNextPage"]) == (True, False)


def test_a_comment_remembers_who_edited_it(pull, api):
    node = api.post("issues/1/comments", {"body": "- [ ] Seen"}).json["node_id"]
    pull.comments[0].tick("Seen", by="bob")
    fields = (
        "author { login } editor { login } userContentEdits(first: 5) { nodes { diff editor { login } } }"
    )

    comment = api.graphql(
        f"query($id: ID!) {{ node(id: $id) {{ ... on IssueComment {{ {fields} }} }} }}", id=node
    )
    assert comment["data"]["node"] == {
        "author": {"login": "skipwarden"},
        "editor": {"login": "bob"},
        "userContentEdits": {
            "nodes": [
                {"diff": "- [x] Seen", "editor": {"login": "bob"}},
                {"diff": "- [ ] Seen", "editor": {"login": "skipwarden"}},
            ]
        },
    }


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ("stars", "Cannot query field"),
        ("{", "Syntax Error"),
        ('refs(refPrefix: "refs/tags/") { totalCount }', "`first` or `last`"),
        ('refs(refPrefix: "refs/tags/", first: 101) { totalCount }', "exceeds the limit"),
        ('object(oid: "main") { oid }', "GitObjectID"),
    ],
)
def test_bad_queries_get_errors(api, fields, complaint):
    assert complaint in api.query_repo(fields)["errors"][0]["message"]


def test_resolving_a_thread_takes_the_right_to_write_contents(repo, pull, api):
    comment = pull.review_comment("tests/a.py", 10, "Why?")
    mutation = "mutation($id: ID!) { resolveReviewThread(input: {threadId: $id}) { thread { isResolved } } }"
    refusal = api.graphql(mutation, id=f"PRRT_{comment.id}")
    assert (refusal["data"], refusal["errors"][0]["type"]) == ({"resolveReviewThread": None}, "FORBIDDEN")

    repo.installation.permissions["contents"] = "write"
    answer = Client.of(repo).graphql(mutation, id=f"PRRT_{comment.id}")
    assert answer == {"data": {"resolveReviewThread": {"thread": {"isResolved": True}}}}
    assert len(repo.hub.log.writes) == 2
