"""Open a trial's pull request. A second attempt finds what the first one left, and carries on from there."""

from contextlib import suppress
from functools import partial
from hashlib import sha256
from typing import NamedTuple

from bot.engine.ledger import Ledger
from bot.errors import InputError
from bot.github.branches import create_branch, delete_branch, get_commit, tip_of, write_commit, write_tree
from bot.github.client import GitHub, Payload
from bot.github.errors import TRANSIENT, ForbiddenError, GitHubError, NotFoundError, UnprocessableError
from bot.github.files import RemoteFiles
from bot.github.pulls import TRIAL_BRANCH
from bot.github.repository import config_of_tree
from bot.jobs.ledger.update import read_ledger
from bot.jobs.trial.history import TrialPull, trials_from, turns
from bot.jobs.trial.record import TrialRecord
from bot.jobs.trial.tasks import choose_batch
from bot.queue.context import Context
from bot.report.trial.pull_request import lift_message
from bot.snapshot import Tree


class TrialBase(NamedTuple):
    """The commit that a trial starts from."""

    files: RemoteFiles
    tree: Tree
    ledger: Ledger
    source_url: str


async def read_base(context: Context, repository: Payload, commit: str) -> TrialBase:
    files = RemoteFiles(context.github, context.repository)
    tree = await files.tree(commit)
    ledger = await read_ledger(context, repository, await config_of_tree(tree, files), commit, None)
    return TrialBase(files, tree, ledger, f"{repository['html_url']}/blob/{commit}")


def branch_for(request: str) -> str:
    """Each request has a branch of its own, so none is ever overwritten, and a repeat is known by it."""
    return f"{TRIAL_BRANCH}{sha256(request.encode()).hexdigest()[:8]}"


async def open_trial(context: Context, pusher: GitHub, branch: str, earlier: list[TrialPull]) -> int | None:
    """Return the pull request's number, or None if there is nothing to try."""
    github, name = context.github, context.repository
    repository = await github.get(f"/repos/{name}")
    commit = await tip_of(github, name, branch)
    begun = await get_commit(github, name, commit) if commit else None
    start = (
        begun.parents[0]
        if begun and begun.parents
        else await tip_of(github, name, repository["default_branch"])
    )
    if start is None:
        raise InputError("the repository has no default branch")
    base = await read_base(context, repository, start)
    task = partial(choose_batch, base.tree, base.ledger, turns(earlier), base.source_url)
    batch = await context.sandbox.run(task, base.files)
    if not batch.sites:
        return None

    tree = await write_tree(pusher, name, start, batch.files, await base.files.executables(start))
    if commit is None:
        commit = await write_commit(pusher, name, tree, start, lift_message(len(batch.sites)))
        await create_branch(pusher, name, branch, commit)
    elif begun != (tree, (start,)):
        raise InputError(f"the branch {branch} exists already, and holds other changes")
    record = TrialRecord(
        stage="trying",
        branch=branch,
        base=start,
        commit=commit,
        sites=batch.sites,
        verdicts={},
        table=batch.table,
    )
    return await _propose(context, pusher, record, repository["default_branch"])


async def _propose(context: Context, pusher: GitHub, record: TrialRecord, target: str) -> int:
    # No draft: many workflows pass over drafts, and would prove nothing.
    request = {"title": record.title, "body": record.description(), "head": record.branch, "base": target}
    try:
        return int((await context.github.post(f"/repos/{context.repository}/pulls", request))["number"])
    except TRANSIENT:
        raise
    except GitHubError:
        # An earlier attempt's may not have been listed yet.
        for trial in await trials_from(context, record.branch):
            return trial.number
        await drop_branch(context, pusher, record)
        raise


async def drop_branch(context: Context, pusher: GitHub, record: TrialRecord) -> None:
    """Delete the branch if it holds our commit alone. A rule may forbid that, which does no harm."""
    if await tip_of(context.github, context.repository, record.branch) == record.commit:
        with suppress(ForbiddenError, NotFoundError, UnprocessableError):
            await delete_branch(pusher, context.repository, record.branch)
