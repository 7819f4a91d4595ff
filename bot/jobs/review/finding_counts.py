"""What became of each finding by the time its pull request closed. It shows which rules earn their place."""

import time
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any, NamedTuple

from prometheus_client.core import CounterMetricFamily, Metric
from sqlalchemy import Connection, delete, select

from bot.engine.fingerprints import successors
from bot.engine.review import Review
from bot.github.pulls import get_pull
from bot.jobs.review.assess import assess, collect
from bot.jobs.review.conversation import read_conversation
from bot.jobs.review.plan import Posted
from bot.jobs.review.threads import removed_votes
from bot.queue import tables
from bot.queue.context import Context
from bot.queue.job import Job
from bot.queue.store import insert
from bot.rules.catalogue import RULES_BY_ID

RESOLUTIONS = FIXED, WAIVED, VOTED_DOWN, IGNORED = "fixed", "waived", "voted_down", "ignored"
"""The database keeps these words."""

Totals = Mapping[tuple[str, str], int]
"""By rule and resolution."""


class Reported(NamedTuple):
    fingerprint: str
    rule: str
    path: str | None


async def note_findings(context: Context, review: Review) -> None:
    """Once it is fixed, a finding that stood in the summary alone leaves no trace on GitHub."""
    pull = context.job.partition
    rows = [
        {"pull": pull, "stored_at": time.time(), **Reported(each.fingerprint, each.rule, each.path)._asdict()}
        for each in review.findings
    ]

    def transaction(database: Connection) -> None:
        database.execute(insert(database, tables.reported_findings).on_conflict_do_nothing(), rows)

    if rows and context.store:
        await context.store.run(transaction)


async def count_findings(context: Context) -> None:
    store, job, github = context.store, context.job, context.github
    assert job.number is not None
    reported = await store.run(partial(_uncounted, job)) if store else []
    if not store or not reported:
        return
    pull = await get_pull(github, job.repository, job.number)
    if pull.is_open:
        return  # Reopened. It is counted when it closes again.
    conversation = await read_conversation(context)
    # Judged afresh, because a fix is often merged before its review has run.
    collected = await collect(github, context.sandbox, pull)
    review = await assess(collected, conversation.comments, conversation.state.waivers)
    voted_down = {
        posted.marker.fingerprint
        for each in await github.get_all(f"{pull.api_path}/comments")
        if context.is_ours(each) and _has_thumbs_down(each) and (posted := Posted.read(each))
    }
    voted_down |= await removed_votes(context, pull)
    if any(map(_has_thumbs_down, conversation.summaries)):
        voted_down |= {finding.fingerprint for finding in reported if finding.path is None}
    await store.run(partial(_add, job, tally(reported, review, voted_down)))


def tally(reported: Iterable[Reported], last: Review, voted_down: set[str]) -> Totals:
    """Say what became of each finding, but for those in a file that can no longer be read."""
    resolutions = (
        {each.fingerprint: IGNORED for each in last.findings}
        | {each.finding.fingerprint: WAIVED for each in last.waived}
        | dict.fromkeys(voted_down, VOTED_DOWN)
    )
    reported = list(reported)
    # One that was only moved or reworded is counted once, under its later name.
    renamed = successors({each.fingerprint for each in reported} - resolutions.keys(), resolutions)
    unread = {item.path for item in last.comparison.not_analysed}
    levels = last.comparison.config.rules
    return Counter(
        (rule, resolutions.get(fingerprint, WAIVED if levels.get(rule) == "off" else FIXED))
        for fingerprint, rule, path in reported
        if fingerprint in resolutions or (path not in unread and fingerprint not in renamed)
    )


def findings_metric(database: Connection) -> Metric:
    family = CounterMetricFamily(
        "skipwarden_findings", "Findings of closed pull requests, by their fate.", labels=["rule", "fate"]
    )
    # A series that first appears at 1 would hide that increase from Prometheus.
    totals = {(rule, resolution): 0 for rule in RULES_BY_ID for resolution in RESOLUTIONS}
    totals |= {(row.rule, row.fate): row.total for row in database.execute(select(tables.finding_totals))}
    for labels, total in totals.items():
        family.add_metric(labels, total)
    return family


def _has_thumbs_down(comment: Mapping[str, Any]) -> bool:
    return bool((comment.get("reactions") or {}).get("-1"))


def _keys(job: Job) -> tuple[str, str]:
    """The first release kept a pull request's rows under its repository's name."""
    return job.partition, job.address


def _uncounted(job: Job, database: Connection) -> list[Reported]:
    findings, counted = tables.reported_findings.c, tables.counted_pulls.c
    query = select(findings.fingerprint, findings.rule, findings.path).where(
        findings.pull.in_(_keys(job)), ~select(counted.pull).where(counted.pull.in_(_keys(job))).exists()
    )
    return list({row.fingerprint: Reported(*row) for row in database.execute(query)}.values())


def _add(job: Job, totals: Totals, database: Connection) -> None:
    first = insert(database, tables.counted_pulls).values(pull=job.partition, stored_at=time.time())
    if database.scalar(first.on_conflict_do_nothing().returning(tables.counted_pulls.c.pull)):
        # Sorted, so that two replicas lock the rows in the same order.
        for (rule, resolution), total in sorted(totals.items()):
            row = insert(database, tables.finding_totals).values(rule=rule, fate=resolution, total=total)
            more = {"total": tables.finding_totals.c.total + total}
            database.execute(row.on_conflict_do_update(index_elements=["rule", "fate"], set_=more))
    database.execute(delete(tables.reported_findings).where(tables.reported_findings.c.pull.in_(_keys(job))))
