"""Who may do what. Each question returns None for yes, and otherwise the refusal to reply with."""

import math
from datetime import UTC, datetime

from bot.config.ci_permissions import PERMISSIONS_PATH, CiPermissions
from bot.github.ci_setup import CiSetup, read_ci_permissions, read_ci_setup
from bot.github.repository import can_write
from bot.queue.context import Context
from bot.report.markdown import prose
from bot.text import plural, quote
from handlers.commands.replies import read_receipt


class Access:
    """One person's rights on one pull request. GitHub is asked only what is needed, and once."""

    def __init__(self, context: Context, actor: str, author: str) -> None:
        self._context = context
        self.actor = actor
        self.is_author = actor.lower() == author.lower()
        self._can_write: bool | None = None
        self._setup: CiSetup | None = None
        self._permissions: CiPermissions | None = None

    async def can_write(self) -> bool:
        if self._can_write is None:
            self._can_write = await can_write(self._context.github, self._context.repository, self.actor)
        return self._can_write

    async def ci_setup(self) -> CiSetup:
        if self._setup is None:
            self._setup = await read_ci_setup(self._context.github, self._context.repository)
        return self._setup

    async def refuse_unless_involved(self) -> str | None:
        if self.is_author or await self.can_write():
            return None
        return f"{quote(self.actor)} may not do that: it is for the author and people with write access."

    async def refuse_label(self) -> str | None:
        """Being the author gives no right: the label admits their code to the CI machines."""
        return await self._refuse("add the CI label", "can_tag_run_ci_label", "people with write access")

    async def refuse_rerun(self) -> str | None:
        if self.is_author:
            return None
        return await self._refuse(
            "rerun CI", "can_rerun_failed_ci", "the author and people with write access"
        )

    async def refuse_in_cooldown(self, now: datetime, default_minutes: float) -> str | None:
        if await self.can_write():
            return None
        permissions = await self._read_permissions()
        own = permissions.grant(self.actor).cooldown_minutes if permissions else None
        minutes = default_minutes if own is None else own
        last = await self._last_rerun(now.timestamp() - minutes * 60) if minutes else None
        if last is None:
            return None
        left = math.ceil(min(minutes - (now.timestamp() - last) / 60, minutes))
        return (
            f"Nothing was rerun: {quote(self.actor)} has a cooldown of "
            f"{plural(math.ceil(minutes), 'minute')} between reruns. "
            f"Try again in {plural(left, 'minute')}, or ask a maintainer."
        )

    async def _refuse(self, action: str, right: str, otherwise: str) -> str | None:
        refusal = f"{quote(self.actor)} may not {action}"
        permissions = await self._read_permissions()
        if permissions is None:
            return None if await self.can_write() else f"{refusal}: that is for {otherwise}."
        grant = permissions.grant(self.actor)
        if grant.problem:
            return f"{refusal} until `{PERMISSIONS_PATH}` is mended: {prose(grant.problem, 300)}."
        if right in grant.rights:
            return None
        return f"{refusal}: that takes `{right}` in `{PERMISSIONS_PATH}` on the default branch."

    async def _read_permissions(self) -> CiPermissions | None:
        path = (await self.ci_setup()).permissions_path
        if path and self._permissions is None:
            self._permissions = await read_ci_permissions(
                self._context.github, self._context.repository, path
            )
        return self._permissions

    async def _last_rerun(self, after: float) -> float | None:
        """Our own replies, on every pull request of the repository, say who reran and when."""
        context = self._context
        since = datetime.fromtimestamp(max(after, 0), UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        comments = await context.github.get_all(f"/repos/{context.repository}/issues/comments", since=since)
        receipts = [found[1] for comment in comments if (found := read_receipt(context, comment))]
        times = [receipt.charged_at for receipt in receipts if receipt.charged_to == self.actor.lower()]
        return max((time for time in times if time > after), default=None)
