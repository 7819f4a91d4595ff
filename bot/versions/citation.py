"""Say where a version was read."""

from bot.text import quote
from bot.versions.model import Declared


def cite(declared: Declared) -> str:
    if declared.origin == "file":
        place = quote(f"{declared.path}:{declared.line}")
        return f"{place} at the tag {quote(declared.tag)}" if declared.tag else place
    if declared.origin == "asked":
        return "the minimum being checked"
    if declared.origin in ("branch", "tag"):
        return f"from the {declared.origin} {quote(declared.path or '')}"
    return "set in the config" if declared.origin == "config" else "the release being checked"
