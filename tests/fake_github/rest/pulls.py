"""Pull requests, their files, reviews and review comments."""

from tests.fake_github.base import ApiError, Json, found, not_found, validation_failed
from tests.fake_github.pulls import Anchor, PullRequest, Review, ReviewComment
from tests.fake_github.rest.issues import (
    MAX_BODY,
    add_reaction,
    checked_body,
    list_reactions,
    sorted_by_query,
    title_and_body,
)
from tests.fake_github.routing import REPO, Call, Reply, route, take
from tests.fake_github.shapes.code import commit_json, file_json, is_too_large
from tests.fake_github.shapes.conversation import (
    full_label_json,
    listed_pull_json,
    pull_json,
    review_comment_json,
    review_json,
)

PULL = REPO + "/pulls/{pull_number}"
COMMENT = REPO + "/pulls/comments/{comment_id}"
READ, WRITE = "pull_requests:read", "pull_requests:write"
_STATES = {"COMMENT": "COMMENTED", "APPROVE": "APPROVED", "REQUEST_CHANGES": "CHANGES_REQUESTED"}
_SIDES = ("LEFT", "RIGHT")


def _pull(call: Call) -> PullRequest:
    pull = call.repo.issues.get(call.number("pull_number"))
    if not isinstance(pull, PullRequest):
        raise not_found()
    return pull


def _labels(pull: PullRequest) -> Json:
    return {"labels": [full_label_json(pull.repo, name) for name in pull.read_labels()]}


def _listed(pull: PullRequest) -> Json:
    return listed_pull_json(pull) | _labels(pull)


def _unprocessable(reason: str) -> ApiError:
    """It does not say which comment is at fault."""
    return ApiError(422, "Unprocessable Entity", [reason])


@route("GET", REPO + "/pulls", READ)
def list_pulls(call: Call) -> Reply:
    state, base = call.query.get("state", "open"), call.query.get("base")
    pulls = [pull for pull in call.repo.pulls if state in ("all", pull.state) and base in (None, pull.base)]
    owner, colon, branch = call.query.get("head", "").partition(":")
    if colon:  # without its owner, the filter is ignored
        pulls = [
            pull for pull in pulls if (pull.head_owner.login.lower(), pull.branch) == (owner.lower(), branch)
        ]
    return call.page(sorted_by_query(call, pulls), _listed)


@route("GET", REPO + "/commits/{commit_sha}/pulls", READ)
def list_pulls_of_commit(call: Call) -> Reply:
    return call.page(call.repo.own_pulls_at(call.params["commit_sha"]), _listed)


@route("GET", PULL, READ)
def get_pull(call: Call) -> Json:
    if call.accepts("(diff|patch)"):
        raise ApiError(406, "The fake serves no diff media type, which GitHub refuses past 300 files.")
    pull = _pull(call)
    return pull_json(pull) | _labels(pull)


@route("POST", REPO + "/pulls", WRITE)
def create_pull(call: Call) -> Reply:
    repo, (title, body) = call.repo, title_and_body(call, is_new=True)
    head, base = (take(call.body, name, str, required=True) for name in ("head", "base"))
    for field, branch in (("head", head), ("base", base)):
        if branch not in repo.branches:
            raise validation_failed("PullRequest", field, f"{field} is invalid")
    if any((pull.branch, pull.base, pull.state) == (head, base, "open") for pull in repo.pulls):
        raise validation_failed("PullRequest", "head", f"A pull request already exists for {head}.")
    sha, draft = repo.branches[head], bool(take(call.body, "draft", bool))
    if not repo.git.commits_between(repo.branches[base], sha):
        raise validation_failed("PullRequest", "head", f"No commits between {base} and {head}")
    pull = PullRequest(repo, call.user, title or "", body, base, repo, head, sha, draft)
    return Reply(pull_json(pull) | _labels(pull), 201)


@route("PATCH", PULL, WRITE)
def edit_pull(call: Call) -> Json:
    pull, (title, body) = _pull(call), title_and_body(call, is_new=False)
    state = take(call.body, "state", str, among=("open", "closed"))
    pull.edit(title=title, body=body, by=call.user.login)
    if state not in (None, pull.state):
        (pull.close if state == "closed" else pull.reopen)(by=call.user.login)
    return pull_json(pull) | _labels(pull)


@route("GET", PULL + "/files", READ)
def list_files(call: Call) -> Reply:
    pull = _pull(call)
    diffs = pull.diff()[: call.hub.settings.max_pull_files]
    return call.page(diffs, lambda diff: file_json(pull.repo, pull.head_sha, diff))


@route("GET", PULL + "/commits", READ)
def list_commits(call: Call) -> Reply:
    pull = _pull(call)
    commits = pull.repo.git.commits_between(pull.base_sha, pull.head_sha)[:250]
    return call.page(commits, lambda sha: commit_json(pull.repo, sha))


def _is_visible(call: Call, review: Review) -> bool:
    return review.state != "PENDING" or review.user is call.caller.user


@route("GET", PULL + "/reviews", READ)
def list_reviews(call: Call) -> Reply:
    return call.page([review for review in _pull(call).reviews if _is_visible(call, review)], review_json)


def _place(pull: PullRequest, commit: str, draft: Json) -> tuple[Anchor, str]:
    """Where a comment of a new review goes, and the hunk above it."""
    path, body = take(draft, "path", str, required=True), take(draft, "body", str, required=True)
    line, start = take(draft, "line", int), take(draft, "start_line", int)
    side = take(draft, "side", str, among=_SIDES) or "RIGHT"
    start_side = take(draft, "start_side", str, among=_SIDES) or side
    if unknown := draft.keys() - {"path", "body", "line", "side", "start_line", "start_side"}:
        raise _unprocessable(f"Field is not defined on DraftPullRequestReviewThread: {min(unknown)}")
    if not body.strip() or len(body) > MAX_BODY:
        raise _unprocessable(f"Body is blank or too long (maximum is {MAX_BODY} characters)")
    if not (diff := next((each for each in pull.diff(commit) if each.path == path), None)):
        raise _unprocessable("Path could not be resolved")
    if is_too_large(pull.repo, diff):
        raise _unprocessable(f"Diff entry {path} diff is too large")
    if line is None or not (row := diff.row(side, line)):
        raise _unprocessable("Line could not be resolved")
    if start is not None:
        first = diff.row(start_side, start)
        if first and first.position >= row.position:
            raise _unprocessable("Pull request review thread start line must precede the end line.")
        if not first or first.hunk != row.hunk:
            raise _unprocessable(
                "Pull request review thread start line must be part of the same hunk as the line."
            )
    return Anchor(commit, path, side, line, start, row.position), diff.hunk_up_to(row)


@route("POST", PULL + "/reviews", WRITE)
def create_review(call: Call) -> Json:
    pull, body = _pull(call), take(call.body, "body", str) or ""
    commit, drafts = (
        take(call.body, "commit_id", str) or pull.head_sha,
        take(call.body, "comments", list) or [],
    )
    event = take(call.body, "event", str, among=list(_STATES))
    if any(review.state == "PENDING" and review.user is call.user for review in pull.reviews):
        raise _unprocessable("User can only have one pending review per pull request")
    if commit not in pull.repo.git.commits_between(pull.base_sha, pull.head_sha):
        raise _unprocessable("The commitOID is not part of the pull request")
    if len(body) > MAX_BODY:
        raise _unprocessable(f"Body is too long (maximum is {MAX_BODY} characters)")
    if event in ("COMMENT", "REQUEST_CHANGES") and not body.strip():
        raise _unprocessable(f"A body is required with the event {event}")
    places = [_place(pull, commit, draft) for draft in drafts]
    review = pull.add_review(call.user, body, _STATES.get(event, "PENDING"), commit)
    for draft, (anchor, hunk) in zip(drafts, places, strict=True):
        pull.keep(ReviewComment(pull.repo, call.user, draft["body"], review, anchor, hunk, anchor))
    return review_json(review)


def _review(call: Call) -> Review:
    reviews = {review.id: review for review in _pull(call).reviews if _is_visible(call, review)}
    return found(reviews.get(call.number("review_id")))


@route("GET", PULL + "/reviews/{review_id}", READ)
def get_review(call: Call) -> Json:
    return review_json(_review(call))


@route("PUT", PULL + "/reviews/{review_id}", WRITE)
def update_review(call: Call) -> Json:
    review = _review(call)
    review.body = checked_body(call, "PullRequestReview")
    return review_json(review)


@route("DELETE", PULL + "/reviews/{review_id}", WRITE)
def delete_review(call: Call) -> Json:
    review = _review(call)
    if review.state != "PENDING":
        raise _unprocessable("Can not delete a non-pending pull request review")
    for comment in review.comments:
        comment.delete()
    review.pull.reviews.remove(review)
    return review_json(review)


@route("GET", PULL + "/comments", READ)
def list_review_comments(call: Call) -> Reply:
    comments = [comment for comment in _pull(call).review_comments if comment.review.state != "PENDING"]
    return call.page(
        comments[::-1] if call.query.get("direction") == "desc" else comments, review_comment_json
    )


def _comment(call: Call) -> ReviewComment:
    return found(call.repo.review_comments.get(call.number("comment_id")))


@route("GET", COMMENT, READ)
def get_review_comment(call: Call) -> Json:
    return review_comment_json(_comment(call))


@route("PATCH", COMMENT, WRITE)
def edit_review_comment(call: Call) -> Json:
    comment = _comment(call)
    comment.edit(checked_body(call, "PullRequestReviewComment"), call.user.login)
    return review_comment_json(comment)


@route("DELETE", COMMENT, WRITE)
def delete_review_comment(call: Call) -> Reply:
    _comment(call).delete()
    return Reply(None, 204)


@route("POST", PULL + "/comments/{comment_id}/replies", WRITE)
def reply_to_review_comment(call: Call) -> Reply:
    reply = _comment(call).reply(checked_body(call, "PullRequestReviewComment"), call.user.login)
    return Reply(review_comment_json(reply), 201)


@route("GET", COMMENT + "/reactions", READ)
def list_review_comment_reactions(call: Call) -> Reply:
    return list_reactions(call, _comment(call))


@route("POST", COMMENT + "/reactions", WRITE)
def react_to_review_comment(call: Call) -> Reply:
    return add_reaction(call, _comment(call))
