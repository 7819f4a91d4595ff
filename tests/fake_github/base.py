"""What every part of the fake shares: the lock, errors and small formats."""

from __future__ import annotations

import functools
from collections.abc import Callable
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, Protocol, TypeVar

if TYPE_CHECKING:
    from tests.fake_github.hub import FakeGitHub

Json = dict[str, Any]
MAINTAINER = "maintainer"
CONTRIBUTOR = "contributor"


class _Part(Protocol):
    @property
    def hub(self) -> FakeGitHub: ...


_Self = TypeVar("_Self", bound=_Part)
_Args = ParamSpec("_Args")
_Result = TypeVar("_Result")


def locked(
    method: Callable[Concatenate[_Self, _Args], _Result],
) -> Callable[Concatenate[_Self, _Args], _Result]:
    """Run under the one lock that requests hold too, so that each action is atomic."""

    @functools.wraps(method)
    def wrapper(self: _Self, /, *args: _Args.args, **kwargs: _Args.kwargs) -> _Result:
        with self.hub.lock:
            return method(self, *args, **kwargs)

    return wrapper


class ApiError(Exception):
    def __init__(
        self,
        status: int,
        message: str,
        errors: list[Any] | None = None,
        headers: dict[str, str] | None = None,
    ) -> None:
        super().__init__(message)
        self.status = status
        self.headers = headers or {}
        self.body: Json = {
            "message": message,
            "documentation_url": "https://docs.github.com/rest",
            "status": str(status),
        }
        if errors:
            self.body["errors"] = errors


def not_found() -> ApiError:
    return ApiError(404, "Not Found")


def found(value: _Result | None) -> _Result:
    if value is None:
        raise not_found()
    return value


def invalid_request(detail: str) -> ApiError:
    """A body that does not fit the endpoint's schema."""
    return ApiError(422, f"Invalid request.\n\n{detail}")


def validation_failed(resource: str, field: str, message: str) -> ApiError:
    error = {"resource": resource, "code": "custom", "field": field, "message": message}
    return ApiError(422, "Validation Failed", [error])


def iso(seconds: float | None) -> str | None:
    return None if seconds is None else datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def as_bytes(content: str | bytes) -> bytes:
    return content.encode() if isinstance(content, str) else content
