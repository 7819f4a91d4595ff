"""The record of what was asked of the fake."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any, Protocol

from tests.fake_github.base import Json


@dataclass
class Exchange:
    method: str
    path: str  # decoded, and without the prefix of an Enterprise Server
    query: dict[str, str]
    headers: dict[str, str] = field(repr=False)  # names in lower case
    time: float  # time.monotonic()
    body: Any = None
    route: str = ""  # the path's template in GitHub's OpenAPI description
    kind: str = "other"  # read (GraphQL queries too), write, token, download or other
    caller: str = ""  # "app", "installation ID", "user LOGIN" or "anonymous"
    permissions: dict[str, str] = field(default_factory=dict)  # those of an installation's token
    status: int = 0
    error: str = ""
    injected: bool = False  # the reply was a fault that the test asked for

    def matches(self, method: str, pattern: str) -> bool:
        return method in ("*", self.method) and re.search(pattern, self.path) is not None

    def __str__(self) -> str:
        return f"{self.method} {self.path} -> {self.status} {self.error}".rstrip()


class Observer(Protocol):
    def exchanged(self, exchange: Exchange, reply: Any) -> None: ...

    def announced(self, event: str, payload: Json) -> None: ...


class RequestLog:
    """Every request once it is answered, refused ones included."""

    def __init__(self) -> None:
        self.all: list[Exchange] = []

    @property
    def reads(self) -> list[Exchange]:
        return [exchange for exchange in self.all if exchange.kind == "read"]

    @property
    def writes(self) -> list[Exchange]:
        return [exchange for exchange in self.all if exchange.kind == "write"]

    def matching(self, method: str = "*", pattern: str = "") -> list[Exchange]:
        """Those whose path contains the regular expression."""
        return [exchange for exchange in self.all if exchange.matches(method, pattern)]

    def clear(self) -> None:
        self.all = []
