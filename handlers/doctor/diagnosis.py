"""What one check found."""

from typing import Literal, NamedTuple

Status = Literal["ok", "warning", "error", "unknown"]


class Diagnosis(NamedTuple):
    check: str
    status: Status
    message: str
    remedy: str = ""
