"""A repository: its refs, its people, and all that lives in it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from tests.fake_github.base import CONTRIBUTOR, MAINTAINER, locked
from tests.fake_github.checks import CheckRun, CheckSuite, Status
from tests.fake_github.gitstore import Files, GitStore, git, init_bare
from tests.fake_github.issues import Comment, Issue
from tests.fake_github.pulls import PullRequest, ReviewComment
from tests.fake_github.shapes.ci import status_event_json

if TYPE_CHECKING:
    from tests.fake_github.accounts import App, Installation, User
    from tests.fake_github.hub import FakeGitHub
    from tests.fake_github.workflows import WorkflowRun

_PERMISSION_OF_ROLE = {
    "admin": "admin",
    "maintain": "write",
    "write": "write",
    "triage": "read",
    "read": "read",
}


class Repo:
    def __init__(
        self,
        hub: FakeGitHub,
        owner: User,
        name: str,
        private: bool,
        default_branch: str,
        *,
        parent: Repo | None = None,
        clone_of: Path | str | None = None,
    ) -> None:
        self.hub, self.owner, self.name, self.parent = hub, owner, name, parent
        self.private, self.default_branch = private, default_branch
        self.id, self.created_at = hub.next_id(), hub.now()
        self.has_issues = True
        self.archived = False
        self.collaborators = {(owner.login.lower() if parent else MAINTAINER): ("admin", "admin")}
        self.refs: dict[str, str] = {}
        self.issues: dict[int, Issue] = {}  # pull requests too
        self.comments: dict[int, Comment] = {}
        self.review_comments: dict[int, ReviewComment] = {}
        self.label_ids: dict[str, int] = {}
        self.check_runs: list[CheckRun] = []
        self.check_suites: dict[tuple[int, str], CheckSuite] = {}
        self.statuses: list[Status] = []
        self.runs: list[WorkflowRun] = []
        self.workflow_ids: dict[str, int] = {}
        self.label_workflows: dict[str, tuple[str, Sequence[str]]] = {}
        self.git_dir = hub.folder / f"{self.id}.git"
        source = Path(clone_of) if clone_of else None
        if source and (source / ".git").is_dir():
            source /= ".git"
        init_bare(self.git_dir, default_branch, parent.git.path if parent else source)
        self.git: GitStore = parent.git if parent else GitStore(self.git_dir)
        if source:
            listing = git(
                source, "for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/tags"
            )
            (self.git_dir / "packed-refs").write_bytes(listing)
            self.refs = {line[41:]: line[:40] for line in listing.decode().splitlines()}
        hub.repos[self.full_name.lower()] = self

    def __repr__(self) -> str:
        return f"<Repo {self.full_name}>"

    @property
    def full_name(self) -> str:
        return f"{self.owner.login}/{self.name}"

    @property
    def url(self) -> str:
        return f"{self.hub.api_url}/repos/{self.full_name}"

    @property
    def html_url(self) -> str:
        return f"{self.hub.web_url}/{self.full_name}"

    @locked
    def rename(self, name: str) -> None:
        """The old name still finds it: REST redirects, and GraphQL follows by itself."""
        self.name = name
        self.hub.repos[self.full_name.lower()] = self

    def find_installation(self) -> Installation | None:
        return next((each for each in self.hub.installations.values() if self in each.repos), None)

    @property
    @locked
    def installation(self) -> Installation:
        if not (installation := self.find_installation()):
            raise LookupError(f"The App is not installed on {self.full_name}")
        return installation

    @property
    @locked
    def pulls(self) -> list[PullRequest]:
        return [issue for issue in self.issues.values() if isinstance(issue, PullRequest)]

    @property
    def branches(self) -> dict[str, str]:
        return self.refs_under("refs/heads/")

    @locked
    def refs_under(self, prefix: str) -> dict[str, str]:
        return {
            ref.removeprefix(prefix): sha for ref, sha in sorted(self.refs.items()) if ref.startswith(prefix)
        }

    def set_ref(self, ref: str, sha: str) -> None:
        self.refs[ref] = sha
        (self.git_dir / ref).parent.mkdir(parents=True, exist_ok=True)
        (self.git_dir / ref).write_text(sha + "\n")

    def delete_ref(self, ref: str) -> None:
        del self.refs[ref]
        (self.git_dir / ref).unlink(missing_ok=True)

    @locked
    def find_object(self, name: str) -> str | None:
        """The object that a ref or a (short) id names."""
        name = self.default_branch if name == "HEAD" else name
        for prefix in ("", "refs/", "refs/heads/", "refs/tags/"):
            if prefix + name in self.refs:
                return self.refs[prefix + name]
        stored = self.git.read(name) if re.fullmatch(r"[0-9a-f]{7,40}", name) else None
        return stored[0] if stored else None

    @locked
    def find_commit(self, name: str) -> str | None:
        plain, steps = re.findall(r"(?s)\A(.*?)((?:[~^]\d*)*)\Z", name)[0]
        sha = self.find_object(plain)
        if sha and (steps or self.git.content(sha, "commit") is None):
            stored = self.git.read(f"{sha}{steps}^{{commit}}")
            return stored[0] if stored else None
        return sha

    def resolve(self, name: str | None) -> str:
        if not (sha := self.find_commit(name or "HEAD")):
            raise LookupError(f"{self.full_name} has no commit {name or self.default_branch}")
        return sha

    @locked
    def read(self, path: str, at: str | None = None) -> bytes | None:
        entry = self.git.entry(self.resolve(at), path)
        return self.git.content(entry.sha) if entry else None

    @locked
    def add_collaborator(self, login: str, role: str = "write", *, based_on: str = "read") -> None:
        """`role` is admin, maintain, write, triage, read, or a custom one that extends `based_on`."""
        self.collaborators[self.hub.user(login).login.lower()] = role, _PERMISSION_OF_ROLE.get(role, based_on)

    def role(self, login: str) -> tuple[str, str]:
        return self.collaborators.get(login.lower(), ("", "none") if self.private else ("read", "read"))

    def permission(self, login: str) -> str:
        return self.role(login)[1]

    @locked
    def commit(
        self, files: Files, *, branch: str | None = None, message: str = "Change", by: str = MAINTAINER
    ) -> str:
        """Commit straight to a branch. To move the head of a pull request, use its `push`."""
        ref = f"refs/heads/{branch or self.default_branch}"
        if ref not in self.refs and branch not in (None, self.default_branch):
            raise LookupError(f"{self.full_name} has no branch {branch}: use create_branch")
        parents = [self.refs[ref]] if ref in self.refs else []
        self.set_ref(ref, self.git.write_commit(parents, files, by, message, self.hub.now()))
        return self.refs[ref]

    @locked
    def create_branch(self, name: str, at: str | None = None, *, by: str = MAINTAINER) -> str:
        sha = self.resolve(at)
        self.set_ref(f"refs/heads/{name}", sha)
        self._announce_ref(name, "branch", by)
        return sha

    @locked
    def tag(self, name: str, at: str | None = None, *, annotated: bool = False, by: str = MAINTAINER) -> str:
        sha = target = self.resolve(at)
        if annotated:
            tagger = f"{by} <{by}@example.com> {int(self.hub.now())} +0000"
            target = self.git.write(
                "tag", f"object {sha}\ntype commit\ntag {name}\ntagger {tagger}\n\n{name}\n".encode()
            )
        self.set_ref(f"refs/tags/{name}", target)
        self._announce_ref(name, "tag", by)
        return sha

    def _announce_ref(self, name: str, kind: str, by: str) -> None:
        details = {"master_branch": self.default_branch, "description": None, "pusher_type": "user"}
        self.hub.webhooks.emit(self, "create", None, self.hub.user(by), ref=name, ref_type=kind, **details)

    @locked
    def fork(self, owner: str) -> Repo:
        if existing := self.hub.repos.get(f"{owner}/{self.name}".lower()):
            return existing
        fork = Repo(self.hub, self.hub.user(owner), self.name, self.private, self.default_branch, parent=self)
        if sha := self.find_commit("HEAD"):
            fork.set_ref(f"refs/heads/{self.default_branch}", sha)
        return fork

    @locked
    def open_issue(self, title: str = "A bug", body: str | None = None, *, author: str = MAINTAINER) -> Issue:
        issue = Issue(self, self.hub.user(author), title, body)
        issue.announce("opened", issue.user)
        return issue

    @locked
    def open_pull(
        self,
        files: Files | None = None,
        *,
        title: str = "Change some tests",
        body: str | None = None,
        author: str = CONTRIBUTOR,
        fork: bool = False,
        draft: bool = False,
        base: str | None = None,
        branch: str | None = None,
        head: str | None = None,
    ) -> PullRequest:
        """Commit the files on top of `head`, by default the tip of the base, and propose the result."""
        base = base or self.default_branch
        number = len(self.issues) + 1
        sha = self.resolve(head or base)
        if files is not None:
            # The number keeps apart pull requests that make the same change within a second.
            sha = self.git.write_commit([sha], files, author, f"{title}\n\nChange {number}", self.hub.now())
        source = self.fork(author) if fork else self
        user = self.hub.user(author)
        return PullRequest(self, user, title, body, base, source, branch or f"change-{number}", sha, draft)

    @locked
    def open_commit_as_pull(
        self, commit: str, *, base: str | None = None, body: str | None = None, fork: bool = False
    ) -> PullRequest:
        """Propose a commit of a borrowed clone. The base branch is moved back to the commit's parent."""
        details = self.git.commit(self.resolve(commit))
        self.set_ref(f"refs/heads/{base or self.default_branch}", details.parents[0])
        title = details.message.partition("\n")[0]
        return self.open_pull(head=details.sha, base=base, title=title, body=body, fork=fork)

    @locked
    def set_status(
        self,
        sha: str,
        context: str,
        state: str,
        *,
        target_url: str | None = None,
        description: str | None = None,
    ) -> Status:
        """Report a commit status, as Jenkins does."""
        hub = self.hub
        status = Status(
            self, hub.next_id(), self.resolve(sha), context, state, target_url, description, hub.now()
        )
        self.statuses.append(status)
        hub.webhooks.emit(self, "status", None, hub.user(MAINTAINER), **status_event_json(status))
        return status

    @locked
    def run_on_label(self, label: str, workflow: str = "CI", jobs: Sequence[str] = ("test",)) -> None:
        """Start a fresh run of this workflow whenever a pull request gets the label."""
        self.label_workflows[label] = workflow, jobs

    def check_suite(self, app: App, sha: str) -> CheckSuite:
        if (app.id, sha) not in self.check_suites:
            self.check_suites[app.id, sha] = CheckSuite(self, self.hub.next_id(), app, sha, self.hub.now())
        return self.check_suites[app.id, sha]

    def own_pulls_at(self, sha: str) -> list[PullRequest]:
        """The pull requests that GitHub links to a commit: never those from forks."""
        return [
            pull
            for pull in self.pulls
            if sha in pull.heads and pull.head_repo is self and pull.state == "open"
        ]
