"""Actions: workflow runs, their attempts, jobs, logs and artifacts."""

from __future__ import annotations

import io
import re
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from tests.fake_github.base import ApiError, as_bytes, iso, locked
from tests.fake_github.checks import CONCLUSIONS, CheckRun, CheckSuite
from tests.fake_github.shapes.ci import run_json, workflow_json

if TYPE_CHECKING:
    from tests.fake_github.accounts import User
    from tests.fake_github.pulls import PullRequest

# By name: files to zip, or bytes to serve as they are (a raw artifact, or a ready-made zip).
Artifacts = Mapping[str, Mapping[str, str | bytes] | bytes]
_DAY = 24 * 3600
_MAX_RERUNS = 50
_FAILED = ("failure", "cancelled", "timed_out")


@dataclass(eq=False)
class Job:
    run: WorkflowRun = field(repr=False)
    attempt: int
    check: CheckRun  # a job is also a check run, with the same id
    log: bytes | None = field(default=None, repr=False)

    @property
    def id(self) -> int:
        return self.check.id

    @property
    def name(self) -> str:
        return self.check.name

    @property
    def conclusion(self) -> str | None:
        return self.check.conclusion


@dataclass(eq=False)
class Artifact:
    run: WorkflowRun = field(repr=False)
    id: int
    name: str
    content: bytes = field(repr=False)
    created_at: float
    expired: bool = False


@dataclass
class Attempt:
    number: int
    actor: User
    started_at: float
    updated_at: float
    status: str
    conclusion: str | None = None
    jobs: list[Job] = field(default_factory=list)


class WorkflowRun:
    def __init__(
        self,
        pull: PullRequest,
        name: str,
        jobs: Sequence[str],
        status: str,
        event: str,
        needs: Mapping[str, Sequence[str]],
        actor: User,
    ) -> None:
        self.hub, self.repo, self.pull = pull.hub, pull.repo, pull
        self.name, self.event, self.needs, self.job_names = name, event, needs, list(jobs)
        self.id, self.head_sha, self.head_branch = self.hub.next_id(), pull.head_sha, pull.branch
        self.workflow_id = self.repo.workflow_ids.setdefault(name, self.hub.next_id())
        self.path = f".github/workflows/{re.sub(r'[^a-z0-9]+', '-', name.lower())}.yml"
        self.number = 1 + sum(run.name == name for run in self.repo.runs)
        self.created_at = self.hub.now()
        self.suite = CheckSuite(
            self.repo, self.hub.next_id(), self.hub.actions_app, self.head_sha, self.created_at
        )
        self.attempts: list[Attempt] = []
        self.artifacts: list[Artifact] = []
        self.reruns: list[str] = []  # "all" or "failed", for each rerun that was accepted
        self.logs_expired = False
        self.repo.runs.append(self)
        if status == "action_required":
            self.attempts.append(Attempt(1, actor, self.created_at, self.created_at, "completed", status))
        else:
            self._begin(actor, status, kept={})
        self._announce("requested")

    def __repr__(self) -> str:
        return f"<WorkflowRun {self.name} attempt {self.attempt}: {self.conclusion or self.status}>"

    @property
    def attempt(self) -> int:
        return len(self.attempts)

    @property
    def status(self) -> str:
        return self.attempts[-1].status

    @property
    def conclusion(self) -> str | None:
        return self.attempts[-1].conclusion

    @property
    def jobs(self) -> list[Job]:
        return self.attempts[-1].jobs

    @locked
    def finish_job(self, name: str, conclusion: str = "success", log: str | bytes = "") -> None:
        """A text log gets Actions' BOM and timestamps. Bytes are served as they are."""
        job = {job.name: job for job in self.jobs}[name]
        now = iso(self.hub.now()) or ""
        job.check.status, job.check.conclusion, job.check.completed_at = "completed", conclusion, now
        if isinstance(log, str):
            lines = log.removesuffix("\n").split("\n")
            log = ("\ufeff" + "".join(f"{now[:-1]}.0000000Z {line}\n" for line in lines)).encode()
        job.log = None if conclusion == "skipped" else log
        self.attempts[-1].status = "in_progress"
        job.check.announce("completed", self.attempts[-1].actor)

    @locked
    def upload(self, name: str, content: Mapping[str, str | bytes] | bytes) -> Artifact:
        # Ids fall while times rise: on GitHub only `created_at` tells which of two namesakes is newer.
        earlier = [each for each in self.artifacts if each.name == name]
        identity = earlier[-1].id - 10_000_000 if earlier else self.hub.next_id()
        created = max([self.hub.now(), *(each.created_at + 1 for each in earlier)])
        self.artifacts.append(Artifact(self, identity, name, _pack(content), created))
        return self.artifacts[-1]

    @locked
    def finish(
        self,
        jobs: Mapping[str, str] | str = "success",
        *,
        logs: Mapping[str, str | bytes] | None = None,
        artifacts: Artifacts | None = None,
        conclusion: str | None = None,
    ) -> None:
        """End the unfinished jobs: all with one conclusion, or each with its own (by default, success)."""
        attempt, logs = self.attempts[-1], logs or {}
        unfinished = [job.name for job in attempt.jobs if not job.conclusion]
        ends = dict.fromkeys(unfinished, jobs) if isinstance(jobs, str) else jobs
        if self.status == "completed" or not {*ends, *logs} <= set(unfinished):
            raise ValueError(f"{self} has these jobs left to finish: {unfinished}")
        for name in unfinished:
            self.finish_job(name, ends.get(name, "success"), logs.get(name, ""))
        for name, content in (artifacts or {}).items():
            self.upload(name, content)
        worst = min((job.conclusion or "" for job in attempt.jobs), key=CONCLUSIONS.index, default="skipped")
        attempt.status, attempt.conclusion, attempt.updated_at = (
            "completed",
            conclusion or worst,
            self.hub.now(),
        )
        self._announce("completed")

    @locked
    def age(self, days: float) -> None:
        """Make it older. After 30 days it cannot be rerun."""
        self.created_at -= days * _DAY
        for attempt in self.attempts:
            attempt.started_at -= days * _DAY
            attempt.updated_at -= days * _DAY

    @locked
    def expire(self) -> None:
        """Let its logs and artifacts pass their retention."""
        self.logs_expired = True
        for artifact in self.artifacts:
            artifact.expired = True

    @locked
    def rerun(self, by: str, *, failed_only: bool = False) -> None:
        if self.status != "completed":
            raise ApiError(403, "This workflow is already running")
        if self.hub.now() - self.created_at > 30 * _DAY:
            raise ApiError(403, "Unable to retry this workflow run because it was created over a month ago")
        again = self._failed_and_dependents() if failed_only else set(self.job_names)
        if failed_only and not again:
            raise ApiError(403, "This workflow run cannot be retried")
        self.reruns.append("failed" if failed_only else "all")
        if not failed_only:
            self.artifacts = []
        self._begin(
            self.hub.user(by), "queued", kept={job.name: job for job in self.jobs if job.name not in again}
        )
        if len(self.reruns) > _MAX_RERUNS:
            self.finish("failure")

    def _failed_and_dependents(self) -> set[str]:
        names = {job.name for job in self.jobs if job.conclusion in _FAILED}
        while more := {name for name, needs in self.needs.items() if names.intersection(needs)} - names:
            names |= more
        return names

    def _begin(self, actor: User, status: str, kept: Mapping[str, Job]) -> None:
        """Jobs that are not rerun appear in the new attempt too, under new ids."""
        now = self.hub.now()
        attempt = Attempt(self.attempt + 1, actor, now, now, status)
        self.attempts.append(attempt)
        for name in self.job_names:
            job = Job(self, attempt.number, CheckRun(self.suite, name, status))
            if old := kept.get(name):
                job.log, job.check.status, job.check.conclusion = old.log, "completed", old.conclusion
                job.check.started_at, job.check.completed_at = old.check.started_at, old.check.completed_at
            attempt.jobs.append(job)

    def _announce(self, action: str) -> None:
        parts = {"workflow_run": run_json(self), "workflow": workflow_json(self)}
        self.hub.webhooks.emit(self.repo, "workflow_run", action, self.attempts[-1].actor, **parts)


def _pack(content: Mapping[str, str | bytes] | bytes) -> bytes:
    if isinstance(content, bytes):
        return content
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, data in content.items():
            archive.writestr(path, as_bytes(data))
    return buffer.getvalue()
