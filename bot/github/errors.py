"""What can go wrong in a call to GitHub. The text is fit to show a user, and holds no secret."""

import json
import time
from collections.abc import Mapping, Sequence
from typing import Any

from bot.errors import UnreadableError
from bot.text import one_line

# What GitHub asks for when a rate limit names no time.
DEFAULT_WAIT_SECONDS = 60.0


class GitHubError(Exception):
    """GitHub refused a call. Trying again will not help, unless a subclass says otherwise."""

    def __init__(self, message: str, *, status: int | None = None, call: str = "") -> None:
        answer = f"{status} {message}" if status else message
        super().__init__(f"{call}: {answer}" if call else answer)
        self.message = message
        """GitHub's own words."""
        self.status = status


class UnauthorizedError(GitHubError):
    """401: the token or the App's key is not accepted."""


class ForbiddenError(GitHubError):
    """403, other than a rate limit."""


class NotFoundError(GitHubError):
    """404 or 410: it is not there, or we may not see it."""


class UnprocessableError(GitHubError):
    """422: the request breaks one of GitHub's rules."""


class TooLargeError(GitHubError):
    """A download passed the caller's limit, or a query passed GitHub's."""


class OverBudgetError(GitHubError, UnreadableError):
    """We did not ask, since the account's own budget of calls is spent. The rest of the job goes on."""


class UnavailableError(GitHubError):
    """A 5xx, a time-out or a broken connection. A write may have taken effect all the same."""


class RateLimitError(GitHubError):
    """Nothing was done. Try again after `wait` seconds."""

    def __init__(self, message: str, *, wait: float, status: int | None = None, call: str = "") -> None:
        super().__init__(message, status=status, call=call)
        self.wait = wait


TRANSIENT = (UnavailableError, RateLimitError)
"""The errors that a job should let through, so that the queue runs it again later."""

_BY_STATUS = {
    401: UnauthorizedError,
    403: ForbiddenError,
    404: NotFoundError,
    410: NotFoundError,
    422: UnprocessableError,
}


def error_for(call: str, status: int, headers: Mapping[str, str], body: bytes) -> GitHubError:
    message = _message(body)
    is_too_quick = status == 422 and "submitted too quickly" in message
    if status == 429 or (status == 403 and _is_limited(headers, message)) or is_too_quick:
        return RateLimitError(message, wait=rate_limit_wait(headers), status=status, call=call)
    kind = UnavailableError if status >= 500 else _BY_STATUS.get(status, GitHubError)
    return kind(message, status=status, call=call)


def graphql_error(answer: Mapping[str, Any], headers: Mapping[str, str]) -> GitHubError | None:
    """GraphQL fails with status 200. A field that is missing or hidden is no failure."""
    errors: Sequence[Mapping[str, Any]] = answer.get("errors") or []
    kinds = {error.get("type") for error in errors} - {"NOT_FOUND", "FORBIDDEN"}
    if answer.get("data") is not None and not kinds:
        return None
    said = "; ".join(dict.fromkeys(str(error.get("message")) for error in errors[:3]))
    message = said or str(answer.get("message") or "the reply holds no data")
    if kinds & {"RATE_LIMITED", "RATE_LIMIT"} or _is_limited(headers, message):
        return RateLimitError(message, wait=rate_limit_wait(headers), call="GraphQL")
    if "RESOURCE_LIMITS_EXCEEDED" in kinds:
        return TooLargeError(message, call="GraphQL")
    # GitHub reports its own time-outs as errors with no type.
    kind = UnavailableError if kinds & {None, "INTERNAL", "SERVICE_UNAVAILABLE"} else GitHubError
    return kind(message, call="GraphQL")


def _is_limited(headers: Mapping[str, str], message: str) -> bool:
    return (
        "retry-after" in headers
        or headers.get("x-ratelimit-remaining") == "0"
        or "rate limit" in message.lower()
    )


def rate_limit_wait(headers: Mapping[str, str]) -> float:
    try:
        if "retry-after" in headers:
            return max(float(headers["retry-after"]), 1)
        if headers.get("x-ratelimit-remaining") == "0":
            return max(float(headers["x-ratelimit-reset"]) - time.time(), 1)
    except (KeyError, ValueError):
        pass
    return DEFAULT_WAIT_SECONDS


def _message(body: bytes) -> str:
    try:
        reply = json.loads(body)
        details = reply.get("errors") or []
        parts = [reply["message"], *(details if isinstance(details, list) else [details])]
    except (ValueError, KeyError, AttributeError):
        return "(no message)"
    words = [part.get("message") or json.dumps(part) if isinstance(part, dict) else part for part in parts]
    return one_line(": ".join(map(str, words)), 500)
