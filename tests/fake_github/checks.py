"""Check runs, their suites, and commit statuses."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from tests.fake_github.base import MAINTAINER, Json, iso, locked
from tests.fake_github.shapes.ci import check_run_json, check_suite_json

if TYPE_CHECKING:
    from tests.fake_github.accounts import App, User
    from tests.fake_github.repo import Repo

# The worst conclusion stands for the whole.
CONCLUSIONS = ("action_required", "failure", "timed_out", "cancelled", "success", "neutral", "skipped")


@dataclass(eq=False)
class Status:
    repo: Repo = field(repr=False)
    id: int
    sha: str
    context: str
    state: str
    target_url: str | None
    description: str | None
    created_at: float


@dataclass(eq=False)
class CheckSuite:
    repo: Repo = field(repr=False)
    id: int
    app: App
    head_sha: str
    created_at: float
    runs: list[CheckRun] = field(default_factory=list, repr=False)
    is_reset: bool = False

    @property
    def latest(self) -> list[CheckRun]:
        return list({run.name: run for run in self.runs}.values())

    @property
    def status(self) -> str:
        if self.is_reset or not self.runs:
            return "queued"
        return "completed" if all(run.conclusion for run in self.latest) else "in_progress"

    @property
    def conclusion(self) -> str | None:
        if self.status != "completed":
            return None
        worst = min((run.conclusion or "" for run in self.latest), key=CONCLUSIONS.index)
        return "neutral" if worst == "skipped" else worst

    def announce(self, action: str, sender: User) -> None:
        hub = self.repo.hub
        if action == "completed" or hub.app.permissions.get("checks") == "write":
            hub.webhooks.emit(self.repo, "check_suite", action, sender, check_suite=check_suite_json(self))


@dataclass(eq=False)
class CheckRun:
    suite: CheckSuite = field(repr=False)
    name: str
    status: str = "queued"
    conclusion: str | None = None
    external_id: str = ""
    details_url: str | None = None
    output: Json = field(default_factory=dict)  # title, summary, text
    annotations: list[Json] = field(default_factory=list)
    actions: list[Json] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.repo, self.app, self.head_sha = self.suite.repo, self.suite.app, self.suite.head_sha
        self.hub = self.repo.hub
        self.id = self.hub.next_id()
        self.started_at = iso(self.hub.now())
        self.completed_at: str | None = None
        self.suite.runs.append(self)
        self.repo.check_runs.append(self)

    @locked
    def rerequest(self, by: str = MAINTAINER) -> None:
        """Press "Re-run". That resets the suite, and leaves this run as it is."""
        self.suite.is_reset = True
        self.announce("rerequested", self.hub.user(by))

    @locked
    def rerequest_suite(self, by: str = MAINTAINER) -> None:
        """Press "Re-run all checks"."""
        self.suite.is_reset = True
        self.suite.announce("rerequested", self.hub.user(by))

    @locked
    def press(self, identifier: str, by: str = MAINTAINER) -> None:
        """Press one of the buttons that the App put on this run."""
        if identifier not in [action["identifier"] for action in self.actions]:
            raise LookupError(f"No button {identifier!r} among {self.actions}")
        self.announce("requested_action", self.hub.user(by), requested_action={"identifier": identifier})

    def announce(self, action: str, sender: User, **parts: Any) -> None:
        self.hub.webhooks.emit(
            self.repo, "check_run", action, sender, check_run=check_run_json(self), **parts
        )
