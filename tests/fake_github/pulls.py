"""Pull requests, their reviews, and how review comments follow the code."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from tests.fake_github.base import CONTRIBUTOR, MAINTAINER, locked
from tests.fake_github.issues import Issue, Remark
from tests.fake_github.shapes.code import head_commit_json
from tests.fake_github.shapes.conversation import pull_json
from tests.fake_github.workflows import Artifacts, WorkflowRun

if TYPE_CHECKING:
    from tests.fake_github.accounts import User
    from tests.fake_github.checks import CheckRun
    from tests.fake_github.diffs import FileDiff
    from tests.fake_github.gitstore import Files
    from tests.fake_github.repo import Repo


@dataclass(eq=False)
class Review:
    pull: PullRequest = field(repr=False)
    id: int
    user: User
    body: str
    state: str
    commit_id: str
    submitted_at: float | None

    @property
    def comments(self) -> list[ReviewComment]:
        return [comment for comment in self.pull.review_comments if comment.review is self]


@dataclass(frozen=True)
class Anchor:
    commit_id: str
    path: str
    side: str
    line: int
    start_line: int | None
    position: int


@dataclass(eq=False)
class ReviewComment(Remark):
    review: Review = field(repr=False)
    original: Anchor
    diff_hunk: str = field(repr=False)
    anchor: Anchor | None  # None once outdated
    in_reply_to: ReviewComment | None = field(default=None, repr=False)
    resolved_by: User | None = None

    @property
    def path(self) -> str:
        return self.original.path

    @property
    def line(self) -> int | None:
        return self.anchor.line if self.anchor else None

    @property
    def start_line(self) -> int | None:
        return self.anchor.start_line if self.anchor else None

    @locked
    def reply(self, body: str, by: str = CONTRIBUTOR) -> ReviewComment:
        pull, user = self.review.pull, self.hub.user(by)
        review = pull.add_review(user, "", "COMMENTED", pull.head_sha)
        first = self.in_reply_to or self
        return pull.keep(
            replace(first, user=user, body=body, review=review, in_reply_to=first, resolved_by=None)
        )

    @locked
    def resolve(self, by: str = MAINTAINER) -> None:
        (self.in_reply_to or self).resolved_by = self.hub.user(by)

    @locked
    def delete(self) -> None:
        pull = self.review.pull
        pull.review_comments = [each for each in pull.review_comments if each is not self]
        del self.repo.review_comments[self.id]


class PullRequest(Issue):
    is_pull = True
    permission = "pull_requests"

    def __init__(
        self,
        repo: Repo,
        user: User,
        title: str,
        body: str | None,
        base: str,
        head_repo: Repo,
        branch: str,
        sha: str,
        draft: bool,
    ) -> None:
        super().__init__(repo, user, title, body)
        self.base, self.branch, self.draft = base, branch, draft
        self.head_repo: Repo | None = head_repo
        self.head_owner = head_repo.owner
        self.heads: list[str] = []  # every commit that has been its head
        self.head_lag = 0.0  # for so many seconds after a push, the API gives the head before it
        self._pushed_at: list[float] = []
        self.merge_commit: str | None = None
        self.merged_by: User | None = None
        self.reviews: list[Review] = []
        self.review_comments: list[ReviewComment] = []
        self._move_head(sha, user)
        self.announce("opened", user)

    @property
    def head_sha(self) -> str:
        return self.heads[-1]

    @property
    def shown_head(self) -> str:
        known = sum(time.monotonic() - at >= self.head_lag for at in self._pushed_at[1:])
        return self.heads[known]

    @property
    @locked
    def merge_base(self) -> str:
        return self.repo.git.merge_base(self.base_sha, self.head_sha) or self.base_sha

    @property
    def check_runs(self) -> list[CheckRun]:
        """The App's, at every head that this pull request has had."""
        return [run for run in self.repo.check_runs if run.head_sha in self.heads and run.app is self.hub.app]

    @property
    def check(self) -> CheckRun | None:
        return next((run for run in reversed(self.check_runs) if run.head_sha == self.head_sha), None)

    @property
    def runs(self) -> list[WorkflowRun]:
        return [run for run in self.repo.runs if run.pull is self]

    def diff(self, at: str | None = None) -> list[FileDiff]:
        sha = at or self.head_sha
        return self.repo.git.diff(self.repo.git.merge_base(self.base_sha, sha) or self.base_sha, sha)

    @locked
    def push(self, files: Files, *, message: str = "Address the review", by: str | None = None) -> str:
        return self._push(self.head_sha, files, message, by)

    @locked
    def force_push(self, files: Files, *, message: str = "Start again", by: str | None = None) -> str:
        """Replace the branch with one commit of these files, on the tip of the base."""
        return self._push(self.repo.resolve(self.base), files, message, by)

    @locked
    def rebase(self, by: str | None = None) -> str:
        """Squash onto the tip of the base. Where both changed a file, the pull request's version wins."""
        changes = self.repo.git.changes(self.merge_base, self.head_sha)
        return self._push(self.repo.resolve(self.base), changes, self.title, by)

    def _push(self, parent: str, files: Any, message: str, by: str | None) -> str:
        actor = self.actor(by)
        message += f"\n\nChange {self.number}.{len(self.heads)}"
        self.push_commit(
            self.repo.git.write_commit([parent], files, actor.login, message, self.hub.now()), actor
        )
        return self.head_sha

    def push_commit(self, sha: str, actor: User) -> None:
        before = self.head_sha
        self._move_head(sha, actor)
        if self.state == "open":
            self.announce("synchronize", actor, before=before, after=sha)

    def _move_head(self, sha: str, actor: User) -> None:
        self.heads.append(sha)
        self._pushed_at.append(time.monotonic())
        # The tip of the base at the last push: neither its present tip nor the merge base.
        self.base_sha = self.repo.resolve(self.base)
        self.repo.set_ref(f"refs/pull/{self.number}/head", sha)
        if self.head_repo:
            self.head_repo.set_ref(f"refs/heads/{self.branch}", sha)
        self._follow_comments()

    @locked
    def retarget(self, base: str, by: str | None = None) -> None:
        changes = {"base": {"ref": {"from": self.base}, "sha": {"from": self.base_sha}}}
        self.base_sha, self.base = self.repo.resolve(base), base
        self._follow_comments()
        self.announce("edited", self.actor(by), changes=changes)

    @locked
    def ready(self, by: str | None = None) -> None:
        self.draft = False
        self.announce("ready_for_review", self.actor(by))

    @locked
    def convert_to_draft(self, by: str | None = None) -> None:
        self.draft = True
        self.announce("converted_to_draft", self.actor(by))

    @locked
    def merge(self, by: str = MAINTAINER) -> str:
        git, parents = self.repo.git, [self.repo.resolve(self.base), self.head_sha]
        changes = git.changes(self.merge_base, self.head_sha)
        self.merge_commit = git.write_commit(parents, changes, by, f"Merge #{self.number}", self.hub.now())
        self.merged_by = self.hub.user(by)
        self.repo.set_ref(f"refs/heads/{self.base}", self.merge_commit)
        self.close(by=by)
        return self.merge_commit

    @locked
    def join_merge_queue(self, by: str = MAINTAINER, *, ref: str | None = None) -> str:
        """Return the queue's commit, a new one as under "Squash and merge"."""
        git, base = self.repo.git, self.repo.resolve(self.base)
        changes = git.changes(self.merge_base, self.head_sha)
        sha = git.write_commit([base], changes, by, f"{self.title} (#{self.number})", self.hub.now())
        ref = ref or f"refs/heads/gh-readonly-queue/{self.base}/pr-{self.number}-{base}"
        self.repo.set_ref(ref, sha)
        group = {"head_sha": sha, "head_ref": ref, "base_sha": base, "base_ref": f"refs/heads/{self.base}"}
        group["head_commit"] = head_commit_json(self.repo, sha)
        self.hub.webhooks.emit(
            self.repo, "merge_group", "checks_requested", self.hub.user(by), merge_group=group
        )
        return sha

    @locked
    def delete_fork(self) -> None:
        """`head.repo` becomes null, and the base repository goes on serving the commits."""
        fork = self.head_repo
        if fork is None or fork is self.repo:
            raise ValueError(f"{self} has no fork")
        del self.hub.repos[fork.full_name.lower()]
        for pull in self.repo.pulls:
            if pull.head_repo is fork:
                pull.head_repo = None

    @locked
    def start_run(
        self,
        workflow: str = "CI",
        jobs: Sequence[str] = ("test",),
        *,
        status: str = "in_progress",
        event: str = "pull_request",
        needs: Mapping[str, Sequence[str]] | None = None,
        by: str | None = None,
    ) -> WorkflowRun:
        """Start an Actions run at the head. `status` may be queued, or action_required (unapproved)."""
        return WorkflowRun(self, workflow, jobs, status, event, needs or {}, self.actor(by))

    @locked
    def run_ci(
        self,
        jobs: Mapping[str, str] | str = "success",
        *,
        workflow: str = "CI",
        logs: Mapping[str, str | bytes] | None = None,
        artifacts: Artifacts | None = None,
    ) -> WorkflowRun:
        """`start_run` and `finish` in one."""
        names = list(logs or ["test"]) if isinstance(jobs, str) else list(jobs)
        run = self.start_run(workflow, names)
        run.finish(jobs, logs=logs, artifacts=artifacts)
        return run

    def after_label(self, name: str, by: str) -> None:
        if name in self.repo.label_workflows:
            self.start_run(*self.repo.label_workflows[name], status="queued", by=by)

    def add_review(self, user: User, body: str, state: str, commit_id: str) -> Review:
        submitted = None if state == "PENDING" else self.hub.now()
        self.reviews.append(Review(self, self.hub.next_id(), user, body, state, commit_id, submitted))
        return self.reviews[-1]

    @locked
    def review_comment(self, path: str, line: int, body: str, by: str = MAINTAINER) -> ReviewComment:
        """A person's inline comment on a line of the head."""
        diff = next((each for each in self.diff() if each.path == path), None)
        if not diff or not (row := diff.row("RIGHT", line)):
            raise LookupError(f"{path}:{line} is not in the diff")
        review = self.add_review(self.hub.user(by), "", "COMMENTED", self.head_sha)
        anchor = Anchor(self.head_sha, path, "RIGHT", line, None, row.position)
        return self.keep(
            ReviewComment(self.repo, review.user, body, review, anchor, diff.hunk_up_to(row), anchor)
        )

    def keep(self, comment: ReviewComment) -> ReviewComment:
        if comment.anchor and comment.anchor.commit_id != self.head_sha:
            comment.anchor = self._follow(comment.anchor)
        self.review_comments.append(comment)
        self.repo.review_comments[comment.id] = comment
        return comment

    def _follow_comments(self) -> None:
        for comment in self.review_comments:
            comment.anchor = self._follow(comment.anchor) if comment.anchor else None

    def _follow(self, anchor: Anchor) -> Anchor | None:
        """A comment moves with its lines, and is outdated once one changes or they leave the diff."""
        lines: list[int | None] = list(range(anchor.start_line or anchor.line, anchor.line + 1))
        if anchor.side == "RIGHT":
            for change in self.repo.git.diff(anchor.commit_id, self.head_sha):
                if change.old_path == anchor.path:
                    lines = [line and change.follow(line) for line in lines]
        diff = next((each for each in self.diff() if each.path == anchor.path), None)
        last = lines[-1]
        if not diff or not last or None in lines or not (row := diff.row(anchor.side, last)):
            return None
        start = lines[0] if anchor.start_line else None
        return Anchor(self.head_sha, anchor.path, anchor.side, last, start, row.position)

    def announce(self, action: str, sender: User, **parts: Any) -> None:
        self.updated_at = self.hub.now()
        parts |= {"number": self.number, "pull_request": pull_json(self)}
        parts["pull_request"]["head"]["sha"] = self.head_sha
        self.hub.webhooks.emit(self.repo, "pull_request", action, sender, **parts)
        # A push to a fork is not seen by the base repository's Apps, so it asks them for no checks.
        if action in ("opened", "synchronize") and self.head_repo is self.repo:
            self.repo.check_suite(self.hub.app, self.head_sha).announce("requested", sender)
