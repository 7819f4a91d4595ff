"""What a trial remembers, in a marker of its pull request's description. Pure."""

import json
import re
from base64 import b64decode, b64encode
from dataclasses import asdict, dataclass, fields

from bot.report.trial.pull_request import Stage, lead, title
from bot.text import unify_line_ends

_TABLE, _END = "<!-- skipwarden:trial-table -->", "<!-- skipwarden:trial-end -->"
# Each marker starts a line, which users' text in a table never does.
_OUR_PART = re.compile(
    rf"^<!-- skipwarden:trial v1 (?P<data>[\w+/=]+) -->$.*?^{_TABLE}$(?P<table>.*?)^{_END}",
    re.MULTILINE | re.DOTALL,
)


@dataclass(frozen=True, kw_only=True)
class TrialRecord:
    stage: Stage
    branch: str
    base: str
    commit: str
    """Ours on top of `base`, which lifts every site."""
    sites: list[str]
    """As `KEY:LINE` at the base. Sites that are alike share a key."""
    verdicts: dict[str, str]
    """By site. Empty until CI is judged, and for good if it showed no test results."""
    restored: str = ""
    """Ours on top of `commit`, which puts back what was not proved."""
    cause: str = ""
    """Why it was cut short."""
    table: str
    """Markdown. It follows the marker, and is not stored in it."""

    @property
    def passed(self) -> list[str]:
        return [site for site, verdict in self.verdicts.items() if verdict == "passes"]

    @property
    def title(self) -> str:
        return title(self.stage, len(self.sites), len(self.passed))

    def description(self, present: str = "") -> str:
        """Replace our part of the present description, and keep what people have written around it."""
        stored = {name: value for name, value in asdict(self).items() if name != "table"}
        data = b64encode(json.dumps(stored, separators=(",", ":")).encode()).decode()
        said = lead(self.stage, len(self.sites), len(self.passed), self.cause)
        ours = "\n\n".join([f"<!-- skipwarden:trial v1 {data} -->", said, _TABLE, self.table, _END])
        present = unify_line_ends(present)
        if old := _OUR_PART.search(present):
            return f"{present[: old.start()]}{ours}{present[old.end() :]}"
        return f"{ours}\n\n{present}".strip()


def read_record(description: str) -> TrialRecord | None:
    """Give this only a text that we wrote. None stands for a later format too."""
    match = _OUR_PART.search(unify_line_ends(description))
    if not match:
        return None
    try:
        stored = json.loads(b64decode(match["data"])) | {"table": match["table"].strip()}
        return TrialRecord(
            **{item.name: stored[item.name] for item in fields(TrialRecord) if item.name in stored}
        )
    except (ValueError, TypeError):
        return None


def key_in(site: str) -> str:
    return site.rpartition(":")[0]
