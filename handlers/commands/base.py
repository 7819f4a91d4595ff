"""What a command is, what it is given, and what it answers."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from bot.config.model import Config
from bot.queue.context import Context
from handlers.commands.access import Access
from handlers.commands.replies import Receipt, Reply

Verdict = Literal["done", "nothing", "refused"]


@dataclass(frozen=True)
class Answer:
    verdict: Verdict
    text: str = ""
    """Markdown for the reply. With none, the reaction says it all."""
    receipt: Receipt | None = None


@dataclass(frozen=True, kw_only=True)
class Invocation:
    """One use of one command."""

    context: Context
    arguments: str
    time: datetime
    """When it was given, by GitHub's clock."""
    number: int
    pull: dict[str, Any]
    """The pull request as it is now; empty on an issue."""
    config: Config
    access: Access
    reply: Reply
    available: Sequence["Command"]


@dataclass(frozen=True, kw_only=True)
class Command:
    name: str
    arguments: str = ""
    """As the help shows them."""
    summary: str
    who: str
    run: Callable[[Invocation], Awaitable[Answer]]
    """It may run again after a failure. One whose answer has text is not run again once that is posted."""
    is_ci: bool = False
    """A repository may have its own handler for it."""
    works_on_issues: bool = False

    @property
    def usage(self) -> str:
        return f"{self.name} {self.arguments}".strip()
