"""The values that pass between GitHub's Actions API, the rerun command and its reply."""

from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import NamedTuple


class RunState(Enum):
    FAILED = auto()
    """Or cancelled, or timed out."""
    SKIPPED = auto()
    FINISHED = auto()
    RUNNING = auto()
    AWAITS_APPROVAL = auto()
    NO_RERUNS_LEFT = auto()
    FOR_WRITERS = auto()
    STARTED = auto()
    TOO_OLD = auto()
    SUPERSEDED = auto()
    REFUSED = auto()


@dataclass(frozen=True)
class FailedTests:
    names: tuple[str, ...] = ()
    jobs: tuple[str, ...] = ()
    unread_logs: int = 0


@dataclass(frozen=True, kw_only=True)
class WorkflowRun:
    id: int
    lineage: tuple[int, str]
    """Its workflow, and the event that started it."""
    name: str
    url: str
    attempt: int
    state: RunState
    is_for_pull: bool = True
    """A pull request started it, and not a push, a schedule or a dispatch."""
    refusal: str = ""
    """GitHub's words, where it would not start the run."""
    failed: FailedTests = FailedTests()

    @property
    def is_due(self) -> bool:
        return self.state in (RunState.FAILED, RunState.SKIPPED)

    def without_write_access(self) -> "WorkflowRun":
        """Anyone can open a pull request from a branch whose pushes deploy or release."""
        return replace(self, state=RunState.FOR_WRITERS) if self.is_due and not self.is_for_pull else self


class OutsideFailure(NamedTuple):
    """A failed status or check of another CI system, such as Jenkins."""

    name: str
    url: str | None
