"""Primary and secondary rate limits, for each installation or person."""

from __future__ import annotations

import math
import time
from collections import defaultdict, deque
from dataclasses import dataclass
from typing import TYPE_CHECKING

from tests.fake_github.base import ApiError

if TYPE_CHECKING:
    from tests.fake_github.hub import FakeGitHub


@dataclass
class Window:
    reset: int
    used: int = 0


class PrimaryLimitError(ApiError):
    """GraphQL reports this one with status 200."""


class RateLimits:
    def __init__(self, hub: FakeGitHub) -> None:
        self.hub = hub
        self._windows: dict[tuple[str, str], Window] = {}
        self._pauses: dict[str, tuple[float, bool]] = {}
        self._statuses: dict[str, int] = {}
        self._writes: defaultdict[str, deque[float]] = defaultdict(deque)

    def window(self, budget: str, resource: str) -> Window:
        window = self._windows.get((budget, resource))
        if not window or window.reset <= time.time():
            window = self._windows[budget, resource] = Window(int(time.time()) + 3600)
        return window

    def exhaust(self, budget: str, resource: str, seconds: float, status: int) -> None:
        self._windows[budget, resource] = Window(
            math.ceil(time.time() + seconds), self.hub.settings.rate_limit
        )
        self._statuses[budget] = status

    def pause(self, budget: str, seconds: float, status: int, retry_after: bool = True) -> None:
        self._pauses[budget] = time.time() + seconds, retry_after
        self._statuses[budget] = status

    def clear(self) -> None:
        self._windows.clear()
        self._pauses.clear()
        self._statuses.clear()

    def admit(self, budget: str, resource: str, is_write: bool) -> None:
        now, status = time.time(), self._statuses.get(budget, 403)
        until, retry_after = self._pauses.get(budget, (0, True))
        if is_write and until <= now:
            until, retry_after = self._count_write(budget, now), True
        if until > now:
            headers = {"Retry-After": str(math.ceil(until - now))} if retry_after else {}
            message = (
                "You have exceeded a secondary rate limit. Please wait a few minutes before you try again."
            )
            error = ApiError(status, message, headers=headers)
            if status == 200 and resource == "graphql":
                error.body = {"errors": [{"message": message}]}
            elif status == 200:  # Only GraphQL refuses with that status.
                error.status = 403
            raise error
        window = self.window(budget, resource)
        if window.used >= self.hub.settings.rate_limit:
            raise PrimaryLimitError(status, f"API rate limit exceeded for {budget.replace(' ', ' ID ')}.")
        window.used += 1

    def _count_write(self, budget: str, now: float) -> float:
        """When this write could be made, if not now."""
        allowed, recent = self.hub.settings.writes_per_minute, self._writes[budget]
        while recent and recent[0] <= now - 60:
            recent.popleft()
        if allowed and len(recent) >= allowed:
            return recent[0] + 60
        recent.append(now)
        return 0

    def figures(self, budget: str, resource: str) -> dict[str, int]:
        window, limit = self.window(budget, resource), self.hub.settings.rate_limit
        return {
            "limit": limit,
            "used": window.used,
            "remaining": max(0, limit - window.used),
            "reset": window.reset,
        }

    def headers(self, budget: str, resource: str) -> dict[str, str]:
        figures = {**self.figures(budget, resource), "resource": resource}
        return {f"X-RateLimit-{name.title()}": str(value) for name, value in figures.items()}
