"""Run the heavy half of the engine in worker processes, with a deadline and a memory cap."""

import asyncio
import io
import logging
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Self, TypeVar

from cachetools import TTLCache

from bot.errors import InputError, UnreadableError
from bot.github.files import FetchedTags, RemoteFiles
from bot.limits import MIB
from bot.sandbox import worker
from bot.snapshot import FetchedBlobs

logger = logging.getLogger(__name__)
T = TypeVar("T")

# Each pass follows imports one step further. What is still wanted after these is not analysed.
_PASSES = 12
# Past this many, the fault is not in single files.
_CASUALTIES = 8
_START_SECONDS = 120
_PASSED_ON = ("PATH", "HOME", "LANG", "LC_ALL", "LD_LIBRARY_PATH", "PYTHONPATH", "PYTHONHOME", "SYSTEMROOT")


class WorkerError(Exception):
    """The worker crashed or stalled."""

    def __init__(self, cause: str, oid: str | None = None, *, is_certain: bool = False) -> None:
        super().__init__(cause)
        self.oid = oid
        """The blob that it read last."""
        self.is_certain = is_certain
        """A fresh worker would fare no better."""


class _Worker:
    """One process, kept between jobs because the scanners cache their parses."""

    def __init__(self, deadline: float, memory_mib: int) -> None:
        self._deadline = deadline
        self._memory_mib = memory_mib
        self._process: asyncio.subprocess.Process | None = None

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
        last = None
        if self._process is None:
            await self._start()
        try:
            kind, value = await self._exchange(task)
            while kind in (worker.READ, worker.TAGS):
                answer: object
                try:
                    answer = files.blobs.read(value) if kind == worker.READ else await files.fetch_tags()
                    last = value or last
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
    """A few workers, started when first needed. Use it in `async with`."""

    def __init__(self, *, deadline: float = 20, memory_mib: int = 1024, workers: int = 2) -> None:
        self._workers = [_Worker(deadline, memory_mib) for _ in range(workers)]
        # Last in, first out: the worker with the warmest cache goes first.
        self._idle: asyncio.LifoQueue[_Worker] = asyncio.LifoQueue()
        for each in self._workers:
            self._idle.put_nowait(each)
        # By repository, so that each push to a pull request does not wait out the same file again.
        self._casualties: TTLCache[str, dict[str, str]] = TTLCache(1024, ttl=15 * 60)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        for each in self._workers:
            await each.stop()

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
                result: T = await self._run_once(packed, files)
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
        return result

    async def _run_once(self, task: bytes, files: RemoteFiles) -> Any:
        chosen = await self._idle.get()
        try:
            return await chosen.run(task, files)
        finally:
            self._idle.put_nowait(chosen)


def _pack(task: Callable[[], object]) -> bytes:
    buffer = io.BytesIO()
    pickler = pickle.Pickler(buffer, pickle.HIGHEST_PROTOCOL)
    pickler.dispatch_table = {
        FetchedBlobs: lambda _: (worker.ServerBlobs, ()),
        FetchedTags: lambda _: (worker.ServerTags, ()),
    }
    pickler.dump(task)
    return buffer.getvalue()
