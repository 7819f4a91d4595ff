"""Issues, and the conversation that pull requests share with them."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from tests.fake_github.base import CONTRIBUTOR, MAINTAINER, Json, locked
from tests.fake_github.shapes.conversation import REACTIONS, comment_json, issue_json, label_json

if TYPE_CHECKING:
    from tests.fake_github.accounts import User
    from tests.fake_github.repo import Repo


@dataclass(eq=False)
class Reaction:
    id: int
    user: User
    content: str
    created_at: float


@dataclass
class Edit:
    editor: User
    at: float
    body: str  # as it stood afterwards


@dataclass(eq=False)
class Remark:
    """What both kinds of comment have."""

    repo: Repo = field(repr=False)
    user: User
    body: str

    def __post_init__(self) -> None:
        self.hub = self.repo.hub
        self.id = self.hub.next_id()
        self.created_at = self.updated_at = self.hub.now()
        self.first_body = self.body
        self.edits: list[Edit] = []
        self.reacted: list[Reaction] = []

    @property
    def reactions(self) -> list[str]:
        return [reaction.content for reaction in self.reacted]

    @locked
    def react(self, content: str, by: str = MAINTAINER) -> Reaction:
        """GitHub sends no webhook for a reaction."""
        if content not in REACTIONS:
            raise ValueError(f"{content} is not one of {REACTIONS}")
        user = self.hub.user(by)
        reaction = next((each for each in self.reacted if (each.user, each.content) == (user, content)), None)
        if not reaction:
            reaction = Reaction(self.hub.next_id(), user, content, self.hub.now())
            self.reacted.append(reaction)
        return reaction

    @locked
    def edit(self, body: str, by: str | None = None) -> None:
        before, editor = self.body, self.hub.user(by) if by else self.user
        if body != before:
            self.body, self.updated_at = body, self.hub.now()
            self.edits.append(Edit(editor, self.updated_at, body))
            self.announce("edited", editor, changes={"body": {"from": before}})

    def announce(self, action: str, sender: User, **parts: Any) -> None:
        """The App subscribes to no event about review comments."""


@dataclass(eq=False)
class Comment(Remark):
    issue: Issue = field(repr=False)

    @locked
    def tick(self, text: str, by: str = MAINTAINER) -> None:
        """Tick the first empty box whose line contains the text."""
        self._set_box(text, " ", "x", by)

    @locked
    def untick(self, text: str, by: str = MAINTAINER) -> None:
        self._set_box(text, "xX", " ", by)

    def _set_box(self, text: str, old: str, new: str, by: str) -> None:
        box = rf"(?m)^(\s*[-*+] \[)[{old}](?=\] .*{re.escape(text)})"
        body, count = re.subn(box, rf"\g<1>{new}", self.body, count=1)
        if not count:
            raise LookupError(f"No box [{old[0]}] beside {text!r} in:\n{self.body}")
        self.edit(body, by)

    @locked
    def delete(self, by: str = MAINTAINER) -> None:
        self.issue.comments = [each for each in self.issue.comments if each is not self]
        del self.repo.comments[self.id]
        self.announce("deleted", self.hub.user(by))

    def announce(self, action: str, sender: User, **parts: Any) -> None:
        parts |= {"issue": issue_json(self.issue), "comment": comment_json(self)}
        self.hub.webhooks.emit(self.repo, "issue_comment", action, sender, **parts)


class Issue:
    is_pull = False
    permission = "issues"

    def __init__(self, repo: Repo, user: User, title: str, body: str | None) -> None:
        self.hub, self.repo, self.user, self.title, self.body = repo.hub, repo, user, title, body or None
        self.id, self.number = self.hub.next_id(), len(repo.issues) + 1
        self.created_at = self.updated_at = self.hub.now()
        self.state = "open"
        self.state_reason: str | None = None
        self.closed_at: float | None = None
        self.is_locked = False  # refuses an App's new comments
        self.first_body = self.body or ""
        self.edits: list[Edit] = []
        self.comments: list[Comment] = []
        self.labels: list[str] = []
        self._label_lag: dict[str, int] = {}
        repo.issues[self.number] = self

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.repo.full_name}#{self.number}>"

    @property
    def html_url(self) -> str:
        return f"{self.repo.html_url}/{'pull' if self.is_pull else 'issues'}/{self.number}"

    @property
    def bot_comments(self) -> list[Comment]:
        return [comment for comment in self.comments if comment.user is self.hub.app.bot]

    @locked
    def comment(self, body: str, by: str = CONTRIBUTOR) -> Comment:
        comment = Comment(self.repo, self.hub.user(by), body, self)
        self.comments.append(comment)
        self.repo.comments[comment.id] = comment
        self.updated_at = comment.created_at
        comment.announce("created", comment.user)
        return comment

    @locked
    def edit(self, *, title: str | None = None, body: str | None = None, by: str | None = None) -> None:
        changes: Json = {}
        if title is not None and title != self.title:
            changes["title"], self.title = {"from": self.title}, title
        if body is not None and body != (self.body or ""):
            changes["body"], self.body = {"from": self.body or ""}, body or None
            self.edits.append(Edit(self.actor(by), self.hub.now(), body))
        if changes:
            self.announce("edited", self.actor(by), changes=changes)

    @locked
    def close(self, reason: str = "completed", by: str = MAINTAINER) -> None:
        """`reason` is completed, not_planned or duplicate."""
        self.state, self.closed_at = "closed", self.hub.now()
        self.state_reason = None if self.is_pull else reason
        self.announce("closed", self.hub.user(by))

    @locked
    def reopen(self, by: str = MAINTAINER) -> None:
        self.state, self.closed_at = "open", None
        self.state_reason = None if self.is_pull else "reopened"
        self.announce("reopened", self.hub.user(by))

    @locked
    def label(self, name: str, by: str = MAINTAINER) -> None:
        name = self._spelling(name)
        if name not in self.labels:
            self.repo.label_ids.setdefault(name, self.hub.next_id())
            self.labels.append(name)
            self._label_lag[name] = self.hub.settings.label_lag
            self.announce("labeled", self.hub.user(by), label=label_json(self.repo, name))
            self.after_label(name, by)

    @locked
    def unlabel(self, name: str, by: str = MAINTAINER) -> None:
        name = self._spelling(name)
        self.labels.remove(name)
        self.announce("unlabeled", self.hub.user(by), label=label_json(self.repo, name))

    def _spelling(self, name: str) -> str:
        return next((known for known in self.repo.label_ids if known.lower() == name.lower()), name)

    def after_label(self, name: str, by: str) -> None:
        """Only a pull request starts workflows."""

    def read_labels(self) -> list[str]:
        """The labels that one read through the API sees, which new ones may not have reached."""
        visible = [name for name in self.labels if self._label_lag.get(name, 0) <= 0]
        self._label_lag = {name: reads - 1 for name, reads in self._label_lag.items()}
        return visible

    def actor(self, by: str | None) -> User:
        return self.hub.user(by) if by else self.user

    def announce(self, action: str, sender: User, **parts: Any) -> None:
        self.updated_at = self.hub.now()
        self.hub.webhooks.emit(self.repo, "issues", action, sender, issue=issue_json(self), **parts)
