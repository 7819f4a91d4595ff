"""One installation cannot hurt another. These check the order of events; `make bench` takes the times."""

import asyncio
from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest

from bot.github.auth import App
from bot.github.client import GitHub, Token, connect
from bot.github.files import RemoteFiles
from bot.queue.context import JobKind, JobSettings
from bot.queue.job import Job
from bot.queue.runner import DONE, JobRunner, Retry
from bot.queue.slots import Slots
from bot.sandbox.pool import Sandbox
from bot.sandbox.turns import Turns
from tests.app import worker_tasks
from tests.app.samples import ENABLED, FAULTY, PATH, RESULTS, assert_reviewed_once, start_faulty_pull
from tests.operations.database import sql


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.01)


async def test_turns_go_round_the_tenants_and_a_cancelled_waiter_costs_none():
    turns, order = Turns.of(1), []

    async def use(tenant):
        async with turns.take(tenant):
            order.append(tenant)

    async with turns.take("first"):
        tasks = [asyncio.create_task(use(tenant)) for tenant in "xaaaybbc"]
        await asyncio.sleep(0)
        tasks[4].cancel()
        await asyncio.wait([tasks[4]])
    tasks[0].cancel()  # Its turn has just come.
    await asyncio.wait(tasks)

    assert ("".join(order), turns.held, turns.waiting) == ("abcaba", 0, set())


@pytest.mark.parametrize(("installations", "begun"), [(1, 3), (3, 8), (20, 24), (100, 32)])
async def test_only_so_many_jobs_begin_while_the_others_wait_midway(installations, begun):
    slots = Slots(4)

    async def wait_midway(installation):
        async with slots.take(installation):
            with slots.lend():
                await asyncio.Event().wait()

    tasks = [asyncio.create_task(wait_midway(n // 2 % installations)) for n in range(200)]
    for _ in range(200):
        await asyncio.sleep(0)
    waiting = slots.waiting
    for task in tasks:
        task.cancel()
    await asyncio.wait(tasks)

    assert len(tasks) - waiting == begun


def test_a_burst_leaves_a_slot_for_another_installation(github, start_app, database_url):
    app = start_app(DATABASE_URL=database_url, SKIPWARDEN_CONCURRENCY="2", SKIPWARDEN_DRAIN="0")
    repo = app.create_repo({PATH: ENABLED})
    held = github.faults.hold("GET", f"/{repo.full_name}/compare/", times=None)
    burst = [repo.open_pull({PATH: FAULTY}, body=RESULTS) for _ in range(3)]
    github.webhooks.flush()
    held.wait()
    other = start_faulty_pull(app)
    github.wait_for(lambda: other.check)
    github.wait_for(lambda: app.metric("queue_jobs") == {("running",): 1, ("waiting",): 2})
    assert held.hits == 1

    # A restart counts against the job that runs, and not against those that wait.
    app.kill()
    sql(database_url, "UPDATE workflow_status SET recovery_attempts = 5 WHERE status = 'PENDING'")
    app.environment["PORT"] = app.url.rpartition(":")[2]
    app.start()
    starts = "SELECT recovery_attempts FROM workflow_status WHERE status = 'PENDING' ORDER BY 1"
    github.wait_for(lambda: held.hits == 2 and sql(database_url, starts) == [(5,), (5,), (6,)])

    held.release()
    app.settle()
    for pull in (*burst, other):
        assert_reviewed_once(pull)


def test_a_job_that_waits_to_write_holds_no_slot(github, start_app):
    app = start_app(SKIPWARDEN_CONCURRENCY="1", SKIPWARDEN_WRITE_INTERVAL="600", SKIPWARDEN_DRAIN="0")
    paced = start_faulty_pull(app)
    github.wait_for(lambda: paced.reviews)
    other = start_faulty_pull(app)
    github.wait_for(lambda: other.reviews)

    assert paced.check is None


@pytest.fixture
async def tenants(github, monkeypatch):
    """`files(owner)` gives a new job's view of that owner's repository."""
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    async with connect(github.api_url, write_interval=0) as connection, AsyncExitStack() as stack:
        clients = {owner: GitHub(connection, Token(github.personal_token())) for owner in "abc"}

        def start(work):
            task = asyncio.create_task(work)
            stack.push_async_callback(asyncio.wait, [task])
            stack.callback(task.cancel)
            return task

        yield SimpleNamespace(
            connection=connection,
            files=lambda owner: RemoteFiles(clients[owner], f"{owner}/widgets"),
            sandbox=lambda **options: stack.enter_async_context(Sandbox(**options)),
            start=start,
        )


@pytest.mark.parametrize("owners", ["aa", pytest.param("ab", marks=pytest.mark.faults)])
@pytest.mark.parametrize("content", ["stall", pytest.param("dawdle", marks=pytest.mark.faults)])
async def test_a_review_of_many_passes_waits_once_for_slow_files(github, tenants, tmp_path, owners, content):
    sandbox = await tenants.sandbox(deadline=3)
    contents = {f"{n}.py": f"{content} {n}" for n in range(9)}
    repos = {owner: github.create_repo(f"{owner}/widgets", contents) for owner in set(owners)}
    begun = tmp_path / "begun"
    begun.touch()
    slow = []
    for owner in owners:
        files = tenants.files(owner)
        tree = await files.tree(repos[owner].branches["main"])
        slow.append(tenants.start(sandbox.run(partial(worker_tasks.read_slowly, tree, begun), files)))
    await until(lambda: len(set(begun.read_text().split())) == 2)

    workers = [await sandbox.run(worker_tasks.process_id, tenants.files("c")) for _ in range(12)]

    # A worker that a slow file had got in between would have been replaced.
    assert len(set(workers)) == 1
    assert not any(task.done() for task in slow)


async def test_time_spent_waiting_for_a_worker_or_a_write_is_not_the_jobs_own(github, tenants, tmp_path):
    sandbox = await tenants.sandbox(workers=1, deadline=600)
    repo = github.create_repo("c/widgets")
    app = App(tenants.connection, str(github.app.id), github.app.private_key)
    account, issue = app.installation(repo.installation.id).account, repo.open_issue()
    await sandbox.run(worker_tasks.process_id, tenants.files("a"))

    async def parse(context):
        await asyncio.gather(*(context.sandbox.run(int, tenants.files("c")) for _ in range(2)))

    async def write(context):
        await context.github.post(f"/repos/c/widgets/issues/{issue.number}/comments", {"body": "Words"})

    async def write_and_stall(context):
        await write(context)
        await asyncio.Event().wait()

    kinds = {each.__name__: JobKind(each) for each in (parse, write, write_and_stall)}
    runner = JobRunner(kinds, app, sandbox, JobSettings(timeout=2))
    async with account.writing:
        hog = tenants.start(sandbox.run(partial(worker_tasks.wait_for, tmp_path / "go"), tenants.files("a")))
        jobs = [Job(kind=kind, installation=repo.installation.id, repository="c/widgets") for kind in kinds]
        runs = [tenants.start(runner.run(job, None)) for job in jobs]
        assert (await asyncio.wait(runs, timeout=2.2))[0] == set()
        (tmp_path / "go").touch()
    *outcomes, stalled = await asyncio.gather(hog, *runs)

    assert (outcomes, type(stalled)) == ([None, DONE, DONE], Retry)


async def test_tasks_and_results_are_packed_and_unpacked_beside_the_event_loop(tenants):
    sandbox = await tenants.sandbox()
    sent = await sandbox.run(partial(list, [worker_tasks.Witness()]), tenants.files("a"))

    assert sent[0] == {"packed": "off the main thread", "unpacked": "off the main thread"}


@pytest.mark.skipif(not Path("/proc/self/statm").exists(), reason="only Linux has the memory cap")
async def test_a_worker_that_has_grown_to_half_its_cap_is_replaced(tenants):
    run = partial((await tenants.sandbox(workers=1, memory_mib=256)).run, files=tenants.files("a"))
    first = await run(partial(worker_tasks.keep, 1))

    assert await run(partial(worker_tasks.keep, 128)) == first != await run(worker_tasks.process_id)
