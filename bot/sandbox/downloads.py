"""Read a log or an artifact: streamed to a temporary file, and from there through the worker."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import ExitStack, aclosing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from bot import limits
from bot.errors import UnreadableError
from bot.github.client import GitHub
from bot.github.files import RemoteFiles
from bot.sandbox.pool import Sandbox

logger = logging.getLogger(__name__)
T = TypeVar("T")


async def read_download(
    read: Callable[[Path], T], path: str, files: RemoteFiles, sandbox: Sandbox, *, seconds: float
) -> T:
    """Give the download at an API path to `read`, which the worker must be able to import.

    Raises GitHubError, WorkerError, or UnreadableError if it takes over `seconds` or cannot be saved.
    """
    with ExitStack() as stack:
        try:
            file = Path(stack.enter_context(TemporaryDirectory(prefix="skipwarden-")), "download")
            async with asyncio.timeout(seconds):
                await files.github.retrying(partial(_save, files.github, path, file))
        except TimeoutError:
            raise UnreadableError(f"its download took longer than the limit of {seconds:g} s") from None
        except OSError as error:
            logger.warning("Cannot save a download in TMPDIR: %s", error)
            raise UnreadableError("Skipwarden could not save it to a temporary file") from None
        return await sandbox.run(partial(read, file), files)


async def _save(github: GitHub, path: str, file: Path) -> None:
    with file.open("wb") as saved:
        async with aclosing(github.download(path, limit=limits.LOG_BYTES)) as chunks:  # type: ignore[type-var]
            async for chunk in chunks:
                saved.write(chunk)
