"""Read `.github/CI_PERMISSIONS.json`: an object that maps each login to what it may do."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from bot.text import decode, quote

PERMISSIONS_PATH = ".github/CI_PERMISSIONS.json"
PERMISSIONS_BYTES = 1024 * 1024

_RIGHTS = ("can_tag_run_ci_label", "can_rerun_failed_ci")
_COOLDOWN = "cooldown_interval_minutes"


@dataclass(frozen=True)
class Grant:
    rights: frozenset[str] = frozenset()
    cooldown_minutes: float | None = None
    problem: str = ""
    """What is wrong with the entry or the whole file. With one, nothing is granted."""


@dataclass(frozen=True)
class CiPermissions:
    grants: Mapping[str, Grant] = field(default_factory=dict)
    problem: str = ""

    def grant(self, login: str) -> Grant:
        return self.grants.get(_fold(login), Grant(problem=self.problem))


def parse_ci_permissions(data: bytes) -> CiPermissions:
    """Never raises. A broken entry costs only its own user's rights, and unknown keys are ignored."""
    text = decode(data)
    if not text.strip():
        return CiPermissions(problem="it is empty")
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        return CiPermissions(problem=f"line {error.lineno} is not valid JSON ({error.msg})")
    except (ValueError, RecursionError):
        return CiPermissions(problem="it holds a value that is too long or too deeply nested")
    if not isinstance(document, dict):
        return CiPermissions(problem="it must be an object whose keys are logins")
    grants: dict[str, Grant] = {}
    for login, entry in document.items():
        grant = _read_grant(login, entry)
        if grants.setdefault(_fold(login), grant) != grant:
            grants[_fold(login)] = Grant(problem=f"{quote(login)} is listed twice, with different rights")
    return CiPermissions(grants)


def _read_grant(login: str, entry: object) -> Grant:
    if not isinstance(entry, dict):
        return Grant(problem=f"the entry of {quote(login)} must be an object")
    values = {_fold(key): value for key, value in entry.items() if value is not None}
    flags = {right: _fold(str(values.get(right, False))) for right in _RIGHTS}
    for right, flag in flags.items():
        if flag not in ("true", "false"):
            return Grant(problem=f"`{right}` of {quote(login)} must be true or false")
    minutes = _number(values[_COOLDOWN]) if _COOLDOWN in values else None
    if minutes is not None and not 0 <= minutes < math.inf:
        return Grant(problem=f"`{_COOLDOWN}` of {quote(login)} must be a number, 0 or more")
    return Grant(frozenset(right for right, flag in flags.items() if flag == "true"), minutes)


def _number(value: object) -> float:
    try:
        return float(str(value))
    except ValueError:
        return math.nan


def _fold(name: str) -> str:
    """Logins ignore case on GitHub."""
    return name.strip().removeprefix("@").lower()
