"""Things that go wrong on request. `pattern` is a regular expression searched for in the path."""

from __future__ import annotations

import random
import threading
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from tests.fake_github.base import locked

if TYPE_CHECKING:
    from tests.fake_github.accounts import Installation
    from tests.fake_github.hub import FakeGitHub
    from tests.fake_github.log import Exchange

DISCONNECT = 0


@dataclass(eq=False)
class Fault:
    method: str
    pattern: str
    times: int | None = 1  # None: until cleared
    after: bool = False  # the request takes effect first
    status: int | None = None
    seconds: float = 0
    holds: bool = False
    spare: int = 0  # so many matching requests pass first
    hits: int = 0
    reached: threading.Event = field(default_factory=threading.Event)
    released: threading.Event = field(default_factory=threading.Event)

    def wait(self, timeout: float = 30) -> None:
        """Block until a request has met this fault."""
        if not self.reached.wait(timeout):
            raise TimeoutError(f"No {self.method} {self.pattern} within {timeout} s")

    def release(self) -> None:
        """Let held requests go on, and catch no more."""
        self.released.set()


@dataclass
class _Chaos:
    dice: random.Random
    before: float
    after: float
    rate_limit: float


class Faults:
    def __init__(self, hub: FakeGitHub) -> None:
        self.hub = hub
        self._planned: list[Fault] = []
        self._chaos: _Chaos | None = None

    def fail(
        self,
        method: str = "*",
        pattern: str = "",
        *,
        status: int = 502,
        after: bool = False,
        times: int | None = 1,
        spare: int = 0,
    ) -> Fault:
        """Answer with this status, or with DISCONNECT close the connection."""
        return self._plan(Fault(method, pattern, times, after, status, spare=spare))

    def delay(
        self, method: str = "*", pattern: str = "", *, seconds: float, times: int | None = None
    ) -> Fault:
        return self._plan(Fault(method, pattern, times, seconds=seconds))

    def hold(
        self, method: str = "*", pattern: str = "", *, after: bool = False, times: int | None = 1
    ) -> Fault:
        """Keep the request waiting until the fault's `release`."""
        return self._plan(Fault(method, pattern, times, after, holds=True))

    @locked
    def rate_limit(
        self,
        installation: Installation,
        seconds: float = 1,
        *,
        secondary: bool = False,
        status: int = 403,
        retry_after: bool = True,
        resources: tuple[str, ...] = ("core", "graphql"),
    ) -> None:
        """Refuse this installation's requests for a while, and no other's."""
        budget = f"installation {installation.id}"
        if secondary:
            self.hub.limits.pause(budget, seconds, status, retry_after)
        else:
            for resource in resources:
                self.hub.limits.exhaust(budget, resource, seconds, status)

    @locked
    def random(self, seed: int, *, before: float = 0.02, after: float = 0.05, rate_limit: float = 0) -> None:
        """Chances for each request: a 5xx, a 5xx once a write took effect, a one-second secondary limit."""
        self._chaos = _Chaos(random.Random(seed), before, after, rate_limit)

    @locked
    def clear(self) -> None:
        for fault in self._planned:
            fault.release()
        self._planned, self._chaos = [], None
        self.hub.limits.clear()

    @locked
    def _plan(self, fault: Fault) -> Fault:
        self._planned.append(fault)
        return fault

    @locked
    def draw(self, exchange: Exchange) -> list[Fault]:
        """The faults that this request meets. Failures queue up: a request uses only one."""
        drawn: list[Fault] = []
        for fault in self._planned:
            spent = fault.released.is_set() or (fault.times is not None and fault.hits >= fault.times)
            second_failure = fault.status is not None and any(each.status is not None for each in drawn)
            if spent or second_failure or not exchange.matches(fault.method, fault.pattern):
                continue
            if fault.spare:
                fault.spare -= 1
            else:
                fault.hits += 1
                drawn.append(fault)
        return drawn or self._roll(exchange)

    def _roll(self, exchange: Exchange) -> list[Fault]:
        if not (chaos := self._chaos):
            return []
        roll, status = chaos.dice.random(), chaos.dice.choice((500, 502, 503, 504))
        if roll < chaos.before:
            return [Fault("*", "", status=status)]
        if roll < chaos.before + chaos.after and exchange.kind == "write":
            return [Fault("*", "", after=True, status=status)]
        if 1 - roll < chaos.rate_limit and exchange.caller.startswith("installation"):
            self.hub.limits.pause(exchange.caller, 1, chaos.dice.choice((403, 429)))
        return []
