"""What the Actions runs of a pull request's head commit show of some tests."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from hashlib import sha256

from cachetools import TTLCache

from bot import limits
from bot.errors import UnreadableError
from bot.evidence.model import Kind, Origin, Reading, Source, SourceState
from bot.evidence.read import NOT_TEXT
from bot.evidence.tally import FAILURES
from bot.github.ci_outputs import Need, Output, list_outputs
from bot.github.client import Account
from bot.github.errors import GitHubError, NotFoundError, RateLimitError, TooLargeError
from bot.github.files import RemoteFiles
from bot.github.pulls import Pull
from bot.model import TestId
from bot.sandbox.downloads import read_download
from bot.sandbox.pool import Sandbox, WorkerError
from bot.sandbox.tasks import read_ci_output
from bot.text import plural

MAX_LOGS = 100
MAX_ARTIFACTS = 50
# Results that one review holds, after all but those of its own tests are dropped.
MAX_RESULTS = 200_000
# No download starts after the first, and none lasts beyond the second: a job has ten minutes.
_START_SECONDS, _DOWNLOAD_SECONDS = 180, 120
# Reviews come first when an installation's hourly budget runs low.
_SPARE_CALLS = 200
_AT_ONCE = 3
_TOO_LARGE = f"it is larger than the limit of {limits.LOG_BYTES // limits.MIB} MiB"
_EXPIRED = "it has expired"
_GONE = 410


def _size(reading: Reading) -> int:
    return 5 + len(reading.tests) + sum(1 + len(run.tests) + len(run.files) for run in reading.runs)


# A finished job's log and an artifact never change. Keys hold the account, so that nobody is served
# what they may not read, and a digest of the tests, since a reading holds no others.
_readings: TTLCache[tuple[Account, str, str], Reading] = TTLCache(MAX_RESULTS, 24 * 3600, getsizeof=_size)


async def read_ci(
    pull: Pull, tests: Sequence[TestId], known: Sequence[TestId], files: RemoteFiles, sandbox: Sandbox
) -> list[Reading]:
    """Return a reading for each job and report, oldest first. What was not read says why."""
    outputs = await list_outputs(files.github, pull)
    chosen, left_out = _within_limits(outputs)
    read = dict(zip(chosen, await _OutputReader(tests, known, files, sandbox).read_all(chosen), strict=True))
    readings = [read[output] for output in outputs if output in read and _counts(output, read[output])]
    if left_out:
        why = f"past the limit of {MAX_LOGS} logs and {MAX_ARTIFACTS} artifacts"
        label = plural(left_out, "more output")
        readings.append(Reading(Source(label, Origin.CI, state=SourceState.UNKNOWN, why=why)))
    return readings


def _within_limits(outputs: Sequence[Output]) -> tuple[list[Output], int]:
    """Choose what to read, in order, and count the current outputs that find no room."""
    chosen, left_out = [], 0
    room = {False: MAX_LOGS, True: MAX_ARTIFACTS}
    # Reports are small and name every test, and a job that is named after tests likely runs them.
    for output in sorted(
        outputs, key=lambda o: (o.need, not o.source.is_artifact, "test" not in o.source.label.lower())
    ):
        if output.need is not Need.CURRENT and output.cut_short:
            continue
        room[output.source.is_artifact] -= output.path is not None
        if output.path is None or room[output.source.is_artifact] >= 0:
            chosen.append(output)
        else:
            left_out += output.need is Need.CURRENT
    return chosen, left_out


def _counts(output: Output, reading: Reading) -> bool:
    if output.source.is_artifact and reading.source.why == NOT_TEXT:
        return False
    # Its job has been run again, whose new report may have another name, or be yet to come.
    if output.predates_rerun and reading.statuses.intersection(FAILURES):
        return False
    return output.need is Need.CURRENT or (
        reading.kind is Kind.RESULTS and reading.source.state is SourceState.READ
    )


class _OutputReader:
    def __init__(
        self, tests: Sequence[TestId], known: Sequence[TestId], files: RemoteFiles, sandbox: Sandbox
    ) -> None:
        self._files, self._sandbox = files, sandbox
        self._task = partial(read_ci_output, tests=tests, known=known)
        self._digest = sha256(repr((tests, known)).encode(errors="backslashreplace")).hexdigest()
        self._turn = asyncio.Semaphore(_AT_ONCE)
        self._last_start = time.monotonic() + _START_SECONDS
        self._held = 0

    async def read_all(self, outputs: Sequence[Output]) -> list[Reading]:
        tasks = [asyncio.create_task(self._read(output)) for output in outputs]
        try:
            return await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def _read(self, output: Output) -> Reading:
        if output.path is None:
            return Reading(output.source)
        async with self._turn:
            reading = await self._content(output, output.path)
        self._held += _size(reading)
        if self._held > MAX_RESULTS:
            reading = _unread(f"past the limit of {MAX_RESULTS:,} results in a review")
        state, why = reading.source.state, reading.source.why
        if state is SourceState.READ and output.cut_short:
            state, why = SourceState.UNKNOWN, output.cut_short
        return replace(
            reading, source=replace(output.source, state=state, why=why, was_stopped=bool(output.cut_short))
        )

    async def _content(self, output: Output, path: str) -> Reading:
        key = (self._files.github.account, path, self._digest)
        if known := _readings.get(key):
            return known
        if reading := self._refusal(output):
            return reading
        try:
            reading = await read_download(
                self._task, path, self._files, self._sandbox, seconds=_DOWNLOAD_SECONDS
            )
        except TooLargeError:
            reading = _unread(_TOO_LARGE)
        except WorkerError as error:
            reading = _unread(str(error))
        except RateLimitError:
            raise
        except (GitHubError, UnreadableError) as error:
            reading = _after_failure(output, error)
            if reading.source.state is not SourceState.EXPIRED:
                return reading  # The next review tries again.
        _readings[key] = reading
        return reading

    def _refusal(self, output: Output) -> Reading | None:
        if output.source.state is SourceState.EXPIRED:
            return _unread(_EXPIRED, SourceState.EXPIRED)
        if output.size > limits.LOG_BYTES:
            return _unread(_TOO_LARGE)
        if time.monotonic() > self._last_start:
            return _unread(f"past the limit of {_START_SECONDS} s for downloads in a review")
        if self._files.github.account.remaining.get("core", _SPARE_CALLS) < _SPARE_CALLS:
            return _unread("too few API calls are left this hour")
        return None


def _after_failure(output: Output, error: GitHubError | UnreadableError) -> Reading:
    if isinstance(error, UnreadableError):
        return _unread(str(error))
    if error.status == _GONE:
        return _unread(_EXPIRED, SourceState.EXPIRED)
    if isinstance(error, NotFoundError) and not output.is_run_finished:
        return _unread("", SourceState.PENDING)
    status = f" (status {error.status})" if error.status else ""
    return _unread(output.cut_short or f"GitHub would not serve it{status}")


def _unread(why: str, state: SourceState = SourceState.UNKNOWN) -> Reading:
    return Reading(Source("", Origin.CI, state=state, why=why))
