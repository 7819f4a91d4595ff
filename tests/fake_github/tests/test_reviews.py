import pytest


def review(api, *comments, **fields):
    drafts = [{"path": "tests/a.py", "body": "Look"} | comment for comment in comments]
    return api.post("pulls/1/reviews", {"event": "COMMENT", "body": "Review", "comments": drafts} | fields)


def lines(api):
    return [(each["start_line"], each["line"]) for each in api.get("pulls/1/comments").json]


def test_a_review_anchors_to_changed_and_context_lines(pull, api):
    reply = review(api, {"line": 7}, {"start_line": 9, "line": 11}, {"line": 30, "side": "LEFT"})

    assert (reply.status, reply.json["user"]["login"]) == (200, "skipwarden[bot]")
    assert lines(api) == [(None, 7), (9, 11), (None, 30)]
    assert pull.review_comments[2].diff_hunk.endswith("\n-line 30")


@pytest.mark.parametrize(
    "bad",
    [
        {"line": 14},
        {"start_line": 10, "line": 30},
        {"start_line": 10, "line": 10},
        {"line": 10, "path": "README.md"},
        {"line": 10, "side": "right"},
        {"line": 10, "start_line": None},
        {"line": 10, "body": "x" * 65_537},
        {"subject_type": "file"},
    ],
)
def test_one_bad_comment_fails_the_whole_review(pull, api, bad):
    assert review(api, {"line": 10}, bad).status == 422
    assert (pull.reviews, pull.review_comments) == ([], [])


@pytest.mark.parametrize(
    "fields", [{"body": ""}, {"body": "x" * 65_537}, {"commit_id": "1" * 40}, {"event": "NOTE"}]
)
def test_a_bad_review_is_refused(pull, api, fields):
    assert review(api, {"line": 10}, **fields).status == 422


def test_a_pending_review_blocks_the_next_until_it_is_deleted(pull, api):
    pending = api.post("pulls/1/reviews", {"body": "Draft"}).json
    assert pending["state"] == "PENDING"
    assert review(api).status == 422
    assert api.send("DELETE", f"pulls/1/reviews/{pending['id']}").status == 200

    submitted = f"pulls/1/reviews/{review(api).json['id']}"
    assert api.send("DELETE", submitted).status == 422
    api.send("PUT", submitted, {"body": "Better"})
    assert api.get(submitted).json["body"] == "Better"
    assert len(api.get("pulls/1/reviews").json) == 1


def test_comments_move_with_their_lines_until_these_change(pull, api, edited):
    review(api, {"start_line": 9, "line": 10}, {"line": 30})

    pull.push({"tests/a.py": "new\n" + edited(10, 30)})
    assert lines(api) == [(10, 11), (None, 31)]
    pull.push({"tests/a.py": "new\n" + edited(9, 10, 30)})
    assert lines(api) == [(None, None), (None, 31)]
    assert api.get("pulls/1/comments").json[0]["original_line"] == 10


def test_comments_survive_a_rebase_but_not_leaving_the_diff(repo, pull, api, edited):
    review(api, {"line": 10}, {"line": 29})
    old_head = pull.head_sha
    tip = repo.commit({"other.py": "1"})

    pull.rebase()
    assert (pull.merge_base, lines(api)) == (tip, [(None, 10), (None, 29)])
    assert review(api, commit_id=old_head).status == 422
    pull.force_push({"tests/a.py": edited(10)})
    assert lines(api) == [(None, 10), (None, None)]


def test_a_review_of_an_earlier_commit_is_judged_by_that_diff(pull, api, edited):
    reviewed = pull.head_sha
    pull.push({"tests/a.py": edited(10, 20)})

    assert review(api, {"line": 20}, commit_id=reviewed).status == 422
    assert review(api, {"line": 10}, {"line": 30}, commit_id=reviewed).status == 200
    assert lines(api) == [(None, 10), (None, None)]


def test_review_comments_are_edited_answered_voted_on_and_resolved(pull, api):
    review(api, {"line": 10})
    [comment] = pull.review_comments
    path = f"pulls/comments/{comment.id}"

    assert api.patch(path, {"body": "Fixed"}).json["body"] == comment.body == "Fixed"
    comment.react("-1", by="alice")
    assert api.post(f"{path}/reactions", {"content": "eyes"}).status == 201
    assert [each["content"] for each in api.get(f"{path}/reactions").json] == ["-1", "eyes"]
    assert api.get(path).json["reactions"]["-1"] == 1
    answer = api.post(f"pulls/1/comments/{comment.id}/replies", {"body": "Thanks"}).json
    assert answer["in_reply_to_id"] == comment.id
    comment.resolve()
    pull.review_comment("tests/a.py", 30, "And this?")
    fields = "isResolved comments(first: 5) { totalCount }"
    data = api.query_repo(f"pullRequest(number: 1) {{ reviewThreads(first: 5) {{ nodes {{ {fields} }} }} }}")
    threads = data["data"]["repository"]["pullRequest"]["reviewThreads"]["nodes"]
    assert [(each["isResolved"], each["comments"]["totalCount"]) for each in threads] == [
        (True, 2),
        (False, 1),
    ]
    assert api.send("DELETE", f"pulls/comments/{answer['id']}").status == 204
    assert len(pull.review_comments) == 2
