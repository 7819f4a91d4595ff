"""A unit of work, as the database stores it. One release must be able to run another's jobs."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from typing import Any

VERSION = 1


class LaterFormatError(ValueError):
    """A later release stored the job, in a way that this one would misread."""


@dataclass(frozen=True, kw_only=True)
class Job:
    kind: str
    installation: int
    repository: str
    """`owner/name`."""
    repository_id: int | None = None
    """It outlasts a rename. Jobs that the first release stored have none."""
    number: int | None = None
    """The pull request or issue. Jobs with the same repository and number run one at a time."""
    data: Mapping[str, Any] = field(default_factory=dict)
    """JSON values only."""
    delivery: str = ""
    """The GUID of the webhook that caused it, directly or through another job."""
    attempt: int = 1
    """Counts failures. Waiting for a rate limit is not one."""
    limited_for: float = 0
    """The seconds that it has waited for rate limits."""
    failure: str | None = None
    """Why it failed for good. All that is left to do is to tell the user."""

    def __str__(self) -> str:
        return f"{self.kind} of {self.repository}#{self.number or ''} (delivery {self.delivery})"

    @property
    def address(self) -> str:
        """The pull request by its repository's name, which was the first release's partition."""
        return f"{self.repository.lower()}#{self.number or ''}"

    @property
    def partition(self) -> str:
        return self.address if self.repository_id is None else f"{self.repository_id}#{self.number or ''}"

    def to_json(self) -> dict[str, Any]:
        return {"version": VERSION, **asdict(self)}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Job":
        """Read a stored job. Keys that a later release added are ignored."""
        if stored["version"] > VERSION:
            raise LaterFormatError(f"it has format {stored['version']}, and this release reads {VERSION}")
        return cls(**{item.name: stored[item.name] for item in fields(cls) if item.name in stored})
