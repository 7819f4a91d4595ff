"""A repository's trials, as GitHub has them. Nothing about them is in the database."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from bot.github.client import Payload
from bot.github.edits import last_text_by
from bot.jobs.trial.record import TrialRecord, key_in, read_record
from bot.queue.context import Context
from bot.report.trial.pull_request import REST_DAYS


@dataclass(frozen=True)
class TrialPull:
    number: int
    record: TrialRecord | None
    """None if someone has deleted our versions of the description, or a later release wrote it."""
    is_open: bool
    is_merged: bool
    age: timedelta

    @property
    def declined(self) -> list[str]:
        """The sites that it held when a person closed it. To close one that we left is only to tidy up."""
        record = self.record
        if not record or self.is_open or self.is_merged or record.stage in ("closing", "closed", "left"):
            return []
        return record.passed if record.stage == "proved" else record.sites


async def all_trials(context: Context) -> list[TrialPull]:
    """Oldest first. Only this list can be narrowed to an author, and we open no other pull requests."""
    listed = await context.github.get_all(
        f"/repos/{context.repository}/issues", creator=context.bot_login, state="all", direction="asc"
    )
    return await _ours(context, (each for each in listed if each.get("pull_request")))


async def trials_from(context: Context, branch: str) -> list[TrialPull]:
    head = f"{context.repository.partition('/')[0]}:{branch}"
    return await _ours(
        context, await context.github.get_all(f"/repos/{context.repository}/pulls", head=head, state="all")
    )


async def _ours(context: Context, listed: Iterable[Payload]) -> list[TrialPull]:
    return [
        TrialPull(
            each["number"],
            # Anyone with write access can edit a description, and such an edit counts for nothing.
            read_record(await last_text_by(context.github, each, context.bot_login) or ""),
            is_open=each["state"] == "open",
            is_merged=bool(each.get("pull_request", each).get("merged_at")),
            age=datetime.now(UTC) - datetime.fromisoformat(each["created_at"]),
        )
        for each in listed
        if context.is_ours(each)
    ]


async def store(context: Context, trial: TrialPull, record: TrialRecord, *, close: bool = False) -> TrialPull:
    """One write changes the marker, the words and the state, so they never disagree."""
    path = f"/repos/{context.repository}/pulls/{trial.number}"
    present = (await context.github.get(path))["body"] or ""
    edit = {"title": record.title, "body": record.description(present)}
    stored = await context.github.patch(path, edit | ({"state": "closed"} if close else {}))
    return replace(trial, record=record, is_open=stored["state"] == "open")


def turns(trials: Iterable[TrialPull]) -> dict[str, int | None]:
    """For each key that was tried, its place in the line, or None if it is not to be tried now."""
    places: dict[str, int | None] = {}
    declined: dict[str, None] = {}
    for trial in trials:
        if record := trial.record:
            rests = record.verdicts and trial.age < timedelta(REST_DAYS)
            places |= dict.fromkeys(map(key_in, record.sites), None if rests else trial.number)
            declined |= dict.fromkeys(map(key_in, trial.declined))
    return places | declined
