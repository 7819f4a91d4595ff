"""The marker in which a failing check keeps its grounds."""

import json
import re
from base64 import b64decode, b64encode

from bot.engine.standing import Ground, Standing, unreviewed

_MARKER = re.compile(r"<!-- skipwarden:standing v\d+ (\S+) -->")
# The first release kept no marker, and listed its findings like this.
_LISTED = re.compile(r"^- \*\*(?:Error|Warning)\*\* `([\w-]+)`", re.MULTILINE)


def standing_marker(standing: Standing) -> str:
    stored = {"grounds": standing.grounds, "gaps": sorted(standing.gaps)}
    data = b64encode(json.dumps(stored, separators=(",", ":")).encode()).decode()
    return f"<!-- skipwarden:standing v1 {data} -->"


def read_standing(summary: str) -> Standing:
    """Read the summary of a check that fails. Only the App can write to it."""
    if match := _MARKER.match(summary):
        stored = json.loads(b64decode(match[1]))
        grounds = (
            Ground(rule, tuple(tests), workflow, job) for rule, tests, workflow, job, *_ in stored["grounds"]
        )
        return Standing(tuple(grounds), frozenset(stored["gaps"]))
    rules = dict.fromkeys(_LISTED.findall(summary))
    return Standing(tuple(map(Ground, rules))) if rules else unreviewed(is_config_known=False)
