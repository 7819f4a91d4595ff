"""Gather what shows whether a pull request's tests ran."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any

from bot.engine.compare import Comparison
from bot.evidence.job_platforms import jobs_elsewhere
from bot.evidence.model import Evidence, Origin, Reading, Source, SourceState
from bot.github.files import RemoteFiles
from bot.github.pulls import Pull, login_of
from bot.jobs.review.ci_evidence import read_ci
from bot.model import TestId
from bot.sandbox.pool import Sandbox, WorkerError
from bot.sandbox.tasks import read_texts
from bot.vocabulary import Vocabulary
from bot.vocabulary.platforms import axis_of

_NEWEST_COMMENTS = 100


async def gather_evidence(
    pull: Pull,
    comparison: Comparison,
    comments: Sequence[Mapping[str, Any]],
    template: str,
    sandbox: Sandbox,
    files: RemoteFiles,
) -> Evidence:
    """Every source of evidence joins here."""
    readings = await _read_authors_texts(pull, comments, template, sandbox, files)
    if tests := tests_to_look_for(comparison):
        readings += await read_ci(pull, tests, comparison.known_tests, files, sandbox)
    vocabulary = comparison.config.full_vocabulary
    jobs = (reading.source.label for reading in readings if reading.source.origin is Origin.CI)
    return Evidence(
        tuple(readings),
        _enabled_only_on_devices(comparison, vocabulary),
        jobs_elsewhere(comparison.coverage.gains, jobs, vocabulary),
    )


def tests_to_look_for(comparison: Comparison) -> tuple[TestId, ...]:
    """The tests whose outcome a rule or the summary may ask for. With none, CI is left unread."""
    changed = (test for c in comparison.changes if not c.tests_deleted for test in c.site.listed_as)
    return tuple(sorted({*comparison.coverage.tests, *comparison.new_tests, *changed}))


def _enabled_only_on_devices(comparison: Comparison, vocabulary: Vocabulary) -> frozenset[TestId]:
    coverage = comparison.coverage
    anywhere = (test for test, on in coverage.gains if on == "cpu" or axis_of(on, vocabulary) != "device")
    return frozenset(coverage.enabled).difference(anywhere)


async def _read_authors_texts(
    pull: Pull, comments: Sequence[Mapping[str, Any]], template: str, sandbox: Sandbox, files: RemoteFiles
) -> list[Reading]:
    """Read the description and the author's comments. The description has no date, and counts as oldest."""
    texts = [(pull.description, Source("the description", Origin.DESCRIPTION, pull.url))]
    authors = [comment for comment in comments if pull.author and login_of(comment) == pull.author]
    for comment in authors[-_NEWEST_COMMENTS:]:
        time = datetime.fromisoformat(comment["updated_at"]).timestamp()
        source = Source("a comment by the author", Origin.COMMENT, comment["html_url"], time)
        texts.append((comment.get("body") or "", source))
    try:
        return await sandbox.run(partial(read_texts, texts, template), files)
    except WorkerError as error:
        return [Reading(replace(source, state=SourceState.UNKNOWN, why=str(error))) for _, source in texts]
