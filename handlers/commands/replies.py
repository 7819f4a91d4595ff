"""Our reply to a command, which is also the record that keeps it from being carried out twice."""

import json
import re
from base64 import b64decode, b64encode
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any

from bot.queue.context import Context

_MARKER = re.compile(r"<!-- skipwarden:reply v\d+ (\w+) (\S*) -->")


@dataclass(frozen=True, kw_only=True)
class Receipt:
    is_final: bool = True
    verdict: str = "done"
    head: str = ""
    planned: dict[str, int] = field(default_factory=dict)
    """The id of each run to start again, and its attempt before that."""
    lead: str = ""
    """What the reply says before it comes to the runs."""
    charged_to: str = ""
    """Whose cooldown it starts."""
    charged_at: float = 0


def read_receipt(context: Context, comment: dict[str, Any]) -> tuple[str, Receipt] | None:
    """Return the key of the command that a comment answers, and its receipt."""
    # Only the very start is ours for certain: the rest can quote a user.
    match = _MARKER.match(comment.get("body") or "")
    if not match or not context.is_ours(comment):
        return None
    try:
        stored = json.loads(b64decode(match[2]))
        receipt = Receipt(**{item.name: stored[item.name] for item in fields(Receipt) if item.name in stored})
    except (ValueError, TypeError):
        # Whatever it said, the command was answered.
        receipt = Receipt()
    return match[1], receipt


class Reply:
    def __init__(self, context: Context, number: int, key: str, comments: list[dict[str, Any]]) -> None:
        self._context, self._number, self.key = context, number, key
        self._id: int | None = None
        self.receipt: Receipt | None = None
        """From an earlier attempt or delivery, until this one writes."""
        for comment in comments:
            if (found := read_receipt(context, comment)) and found[0] == key:
                self._id, self.receipt = comment["id"], found[1]

    async def write(self, text: str, receipt: Receipt) -> None:
        """Post the reply, or edit it if it is there."""
        data = b64encode(json.dumps(asdict(receipt), separators=(",", ":")).encode()).decode()
        comment = {"body": f"<!-- skipwarden:reply v1 {self.key} {data} -->\n\n{text.strip()}"}
        github, issues = self._context.github, f"/repos/{self._context.repository}/issues"
        if self._id is None:
            self._id = (await github.post(f"{issues}/{self._number}/comments", comment))["id"]
        else:
            await github.patch(f"{issues}/comments/{self._id}", comment)
        self.receipt = receipt

    async def finish(self, text: str, verdict: str, receipt: Receipt | None = None) -> None:
        await self.write(text, replace(receipt or self.receipt or Receipt(), is_final=True, verdict=verdict))
