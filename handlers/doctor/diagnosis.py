"""What one check found."""

from typing import Literal, NamedTuple

Severity = Literal["ok", "warning", "error", "unknown"]


class Diagnosis(NamedTuple):
    check: str
    status: Severity
    message: str
    remedy: str = ""
