"""Run the heavy half of the engine in worker processes, with a deadline and a memory cap."""

import asyncio
import io
import logging
import os
import pickle
import sys
import time
from collections.abc import Callable
from contextlib import AsyncExitStack, nullcontext, suppress
from copy import copy
from typing import Any, Self, TypeVar

from cachetools import TTLCache

from bot.errors import InputError, UnreadableError
from bot.github.client import Account, Pause
from bot.github.files import FetchedTags, RemoteFiles
from bot.limits import MIB
from bot.sandbox import worker
from bot.sandbox.turns import Turns
from bot.snapshot import FetchedBlobs

logger = logging.getLogger(__name__)
T = TypeVar("T")

# Each pass follows imports one step further. What is still wanted after these is not analysed.
_PASSES = 12
# Past this many, the fault is not in single files.
_CASUALTIES = 8
_START_SECONDS = 120
# Both in deadlines: when a pass counts as long, and how long its installation then keeps to the slow lane.
_LONG_PASS, _SLOW_FOR = 1 / 4, 3
_PASSED_ON = ("PATH", "HOME", "LANG", "LC_ALL", "LD_LIBRARY_PATH", "PYTHONPATH", "PYTHONHOME", "SYSTEMROOT")


class WorkerError(Exception):
    """The worker crashed or stalled."""

    def __init__(self, cause: str, oid: str | None = None, *, is_certain: bool = False) -> None:
        super().__init__(cause)
        self.oid = oid
        """The blob that it read last."""
        self.is_certain = is_certain
        """A fresh worker would fare no better."""


class _Pieces(io.BytesIO):
    """Pickle's C code keeps the interpreter's lock until it calls Python. With this it does at each frame."""

    def read(self, size: int | None = -1) -> bytes:
        return super().read(size)

    def write(self, data: Any) -> int:
        return super().write(data)


class _Worker:
    """One process, kept between jobs because the scanners cache their parses."""

    def __init__(self, deadline: float, memory_mib: int) -> None:
        self._deadline = deadline
        self._memory_mib = memory_mib
        self._process: asyncio.subprocess.Process | None = None
        self._busy_since: float | None = None

    @property
    def busy_seconds(self) -> float:
        """The time of the present or the last pass, without that of starting the process."""
        return time.monotonic() - self._busy_since if self._busy_since else 0

    async def run(self, task: bytes, files: RemoteFiles) -> Any:
        was_warm = self._process is not None
        try:
            return await self._converse(task, files)
        except WorkerError as error:
            await self.stop()
            if error.is_certain or not was_warm:
                raise
        except InputError:
            raise
        except BaseException:
            await self.stop()
            raise
        # It may have been killed while idle, or be full of other jobs' parses.
        return await self.run(task, files)

    async def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(ProcessLookupError):
                process.kill()
            await process.communicate()

    async def _start(self) -> None:
        self._process = await asyncio.create_subprocess_exec(
            sys.executable,
            "-P",  # A `bot` folder in the working directory must not shadow ours.
            "-c",
            f"from bot.sandbox.worker import main; main({self._memory_mib * MIB})",
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            env={name: os.environ[name] for name in _PASSED_ON if name in os.environ},
        )
        try:
            async with asyncio.timeout(_START_SECONDS):
                await self._receive()
        except (asyncio.IncompleteReadError, TimeoutError):
            # No file is to blame, so this is no WorkerError.
            raise ChildProcessError("the worker process did not start") from None

    async def _converse(self, task: bytes, files: RemoteFiles) -> Any:
        last = self._busy_since = None
        if self._process is None:
            await self._start()
        self._busy_since = time.monotonic()
        try:
            kind, value = await self._exchange(task)
            while kind in (worker.READ, worker.TAGS, worker.TAG):
                answer: object
                try:
                    if kind == worker.READ:
                        answer, last = files.blobs.read(value), value
                    else:
                        answer = await (files.fetch_tag(*value) if kind == worker.TAG else files.fetch_tags())
                except UnreadableError as error:
                    answer = error
                kind, value = await self._exchange(pickle.dumps(answer))
        except TimeoutError:
            cause = f"took longer than the limit of {self._deadline:g} s to analyse"
            raise WorkerError(cause, last, is_certain=True) from None
        except (asyncio.IncompleteReadError, ConnectionError):
            # The parser is C, which dies where Python would raise MemoryError.
            cause = f"crashed the parser, or needed more than the limit of {self._memory_mib:,} MiB"
            raise WorkerError(cause, last) from None
        if kind == worker.BAD_INPUT:
            raise InputError(value)
        if kind == worker.OUT_OF_MEMORY:
            raise WorkerError(f"needed more than the limit of {self._memory_mib:,} MiB to analyse", last)
        if kind == worker.FAILED:
            logger.error("The engine failed after reading blob %s:\n%s", last, value)
            raise WorkerError("met a fault in Skipwarden, which is in its log", last, is_certain=True)
        return value

    async def _exchange(self, message: bytes) -> tuple[int, Any]:
        assert self._process
        assert self._process.stdin
        async with asyncio.timeout(self._deadline):
            self._process.stdin.write(worker.LENGTH.pack(len(message)) + message)
            await self._process.stdin.drain()
            return await self._receive()

    async def _receive(self) -> tuple[int, Any]:
        assert self._process
        assert self._process.stdout
        header = await self._process.stdout.readexactly(worker.LENGTH.size)
        kind, value = pickle.loads(await self._process.stdout.readexactly(*worker.LENGTH.unpack(header)))
        return kind, value


class Sandbox:
    """A few workers, started when first needed. Use it in `async with`.

    Installations take turns, one pass at a time. Those with slow input share the slow lane, which
    is all the workers but one, since a small review needs several turns and must not wait at each.
    """

    def __init__(self, *, deadline: float = 20, memory_mib: int = 1024, workers: int = 2) -> None:
        self._workers = [_Worker(deadline, memory_mib) for _ in range(workers)]
        # Last in, first out: the worker with the warmest cache goes first.
        self._idle = list(self._workers)
        self._turns, self._slow_lane = Turns.of(workers), Turns.of(max(workers - 1, 1))
        self._slow: TTLCache[Account, bool] = TTLCache(1024, ttl=_SLOW_FOR * deadline)
        self._deadline = deadline
        self._pause: Pause = nullcontext
        # By repository, so that each push to a pull request does not wait out the same file again.
        self._casualties: TTLCache[str, dict[str, str]] = TTLCache(1024, ttl=15 * 60)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        for each in self._workers:
            await each.stop()

    def pausing(self, pause: Pause) -> Self:
        """Return the same workers, for one job, which enters `pause` while it waits for one."""
        sandbox = copy(self)
        sandbox._pause = pause
        return sandbox

    async def run(self, task: Callable[[], T], files: RemoteFiles) -> T:
        """Run a pure task, fetching what it asks for, until it asks for nothing more.

        `task` is a `partial` of an importable function, such as `compare` or `survey`, whose
        trees and tags come from `files`.
        """
        packed = await asyncio.to_thread(_pack, task)
        known = self._casualties.get(files.repository, {})
        files.blobs.refused.update(known)
        casualties: dict[str, str] = {}
        passes = 0
        while True:
            try:
                reply = await self._run_once(packed, files)
            except WorkerError as error:
                if error.oid is None or len(casualties) == _CASUALTIES:
                    raise WorkerError(f"the input {error}") from None
                logger.warning("Blob %s %s", error.oid, error)
                files.blobs.refused[error.oid] = casualties[error.oid] = str(error)
                continue
            passes += 1
            if passes == _PASSES or not await files.fetch_wanted():
                break
        if casualties:
            self._casualties[files.repository] = known | casualties
        # Only now, since the results of earlier passes are not needed.
        result: T = await asyncio.to_thread(pickle.load, _Pieces(reply))
        return result

    async def _run_once(self, task: bytes, files: RemoteFiles) -> Any:
        account = files.github.account
        while True:
            async with AsyncExitStack() as held:
                async with self._pause():
                    if is_in_lane := account in self._slow:
                        await held.enter_async_context(self._slow_lane.take(account))
                    await held.enter_async_context(self._turns.take(account))
                if account in self._slow and not is_in_lane:
                    continue
                chosen = self._idle.pop()
                held.callback(self._idle.append, chosen)
                running = asyncio.create_task(chosen.run(task, files))
                held.push_async_callback(_end, running)
                if not is_in_lane and await self._is_in_the_way(running, chosen, account):
                    self._slow[account] = is_in_lane = True
                    if not self._slow_lane.has_room_for(account):
                        continue  # The pass starts again, once it is its turn there.
                    await held.enter_async_context(self._slow_lane.take(account))
                await asyncio.wait([running])
                if chosen.busy_seconds >= self._deadline * (_LONG_PASS if is_in_lane else 1):
                    self._slow[account] = True
                return running.result()

    async def _is_in_the_way(self, running: asyncio.Task[Any], chosen: _Worker, account: Account) -> bool:
        """Wait until the pass ends, or has grown long while another installation waits for a worker."""
        long = self._deadline * _LONG_PASS
        while (await asyncio.wait([running], timeout=long / 10))[1]:
            if chosen.busy_seconds >= long and self._turns.waiting - {account}:
                return True
        return False


async def _end(running: asyncio.Task[Any]) -> None:
    running.cancel()
    await asyncio.gather(running, return_exceptions=True)


def _pack(task: Callable[[], object]) -> bytes:
    buffer = _Pieces()
    pickler = pickle.Pickler(buffer, pickle.HIGHEST_PROTOCOL)
    pickler.dispatch_table = {
        FetchedBlobs: lambda _: (worker.ServerBlobs, ()),
        FetchedTags: lambda _: (worker.ServerTags, ()),
    }
    pickler.dump(task)
    return buffer.getvalue()
