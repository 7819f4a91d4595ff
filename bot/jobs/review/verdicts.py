"""Put a verdict on a commit. GitHub asks only whether our check passes there, and for no pull request."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

from bot.engine.standing import NOT_FAILING, Standing, unreviewed
from bot.github.errors import TRANSIENT, GitHubError, UnavailableError, UnprocessableError
from bot.github.pulls import Pull, get_pull
from bot.github.repository import load_config
from bot.jobs.kinds import REVIEW
from bot.jobs.review.checks import (
    CheckRun,
    CheckTarget,
    by_pull,
    list_check_runs,
    plan_check,
    pull_number,
    standing_of,
    write_check,
)
from bot.queue.context import Context
from bot.report.review.check import CheckOutput, failed_check_output


@contextmanager
def insisting() -> Iterator[None]:
    """Have the job run again after a refusal too, where giving up would cost a verdict or a tick."""
    try:
        yield
    except TRANSIENT:
        raise
    except GitHubError as error:
        raise UnavailableError(str(error)) from error


@dataclass(frozen=True)
class HeadCheck:
    """Our runs at a pull request's head."""

    context: Context
    pull: Pull
    runs: Sequence[CheckRun]
    inherited: Standing = NOT_FAILING
    """From an earlier pull request of this commit that was closed while it failed."""

    @classmethod
    async def read(cls, context: Context, pull: Pull) -> "HeadCheck":
        with insisting():
            runs = await list_check_runs(context.github, pull.repository, pull.head, context.app.id)
            check = cls(context, pull, runs)
            # Until it has a verdict of its own, or closing one and opening another would lift a failure.
            if check.run is None or (check.run["conclusion"] == "failure" and not check.standing.grounds):
                for number, run in by_pull(runs).items():
                    if (
                        number < pull.number
                        and standing_of(run).grounds
                        and not await check._shares_head(number)
                    ):
                        return replace(check, inherited=standing_of(run))
        return check

    @property
    def run(self) -> CheckRun | None:
        return by_pull(self.runs).get(self.pull.number)

    @property
    def standing(self) -> Standing:
        own = [standing_of(run) for run in self.runs if pull_number(run) == self.pull.number]
        # A run that was written without sight of the others knows nothing of their grounds.
        while len(own) > 1 and own[-1] == unreviewed(is_config_known=False) and own[-2].grounds:
            own.pop()
        return own[-1] if own and own[-1].grounds else self.inherited

    async def write(self, output: CheckOutput) -> None:
        others = {number: run for number, run in by_pull(self.runs).items() if number != self.pull.number}
        is_failing = output.conclusion == "failure"
        with insisting():
            if not is_failing and (other := await self._first_failing(others)):
                remark = f"#{other} has the same commit, and fails. Mend it or close it."
                output = replace(
                    output.with_remark(remark), title=f"Fails with #{other}", conclusion="failure"
                )
            try:
                await self._write(output)
            except UnprocessableError:
                await self._write(replace(output, annotations=()))
        for number, run in others.items():
            if not standing_of(run).grounds and (run["conclusion"] == "failure") != is_failing:
                job = replace(self.context.job, kind=REVIEW, number=number, attempt=1, failure=None)
                await self.context.enqueue(replace(job, data={"shares_head_with": self.pull.number}))

    async def _write(self, output: CheckOutput) -> None:
        pull, rerun = self.pull, bool(self.context.job.data.get("rerun"))
        # GitHub goes by the commit's newest run, which may be that of another pull request.
        is_hidden = (
            self.runs and self.runs[-1] is not self.run and self.runs[-1]["conclusion"] != output.conclusion
        )
        write = plan_check(
            output,
            None if is_hidden else self.run,
            CheckTarget(pull.head, pull.number, pull.url),
            rerun=rerun,
        )
        await write_check(self.context.github, pull.repository, write)

    async def _first_failing(self, others: dict[int, CheckRun]) -> int | None:
        """Otherwise a second pull request, as a draft or to a laxer branch, would turn the first green."""
        for number, run in others.items():
            if standing_of(run).grounds and await self._shares_head(number):
                return number
        return None

    async def _shares_head(self, number: int) -> bool:
        other = await get_pull(self.context.github, self.pull.repository, number)
        return other.is_open and other.head == self.pull.head


async def report_unreviewed(context: Context, pull: Pull, cause: str) -> None:
    """An outage must not lift a check that was blocking this very commit, or that may have been."""
    try:
        check = await HeadCheck.read(context, pull)
    except UnavailableError:
        check = HeadCheck(context, pull, (), unreviewed(is_config_known=False))
    standing = (
        check.standing if check.standing.grounds else await standing_of_unread(context, pull.target_branch)
    )
    await check.write(failed_check_output(cause, standing))


async def standing_of_unread(context: Context, branch: str | None) -> Standing:
    """What was not reviewed passes only where the repository is known to allow that."""
    with suppress(GitHubError):
        config = await load_config(context.github, context.repository, branch)
        return unreviewed(is_config_known=True) if config.fail_on_unread else NOT_FAILING
    return unreviewed(is_config_known=False)
