"""The process that parses files, where a crash or a stall costs the server nothing.

It runs one function at a time for `pool`, and asks it for each blob. That tells the pool
which file was being read when the process died, and keeps file contents out of the task.
"""

import gc
import os
import pickle
import signal
import struct
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

from bot.errors import InputError, UnreadableError
from bot.snapshot import Tagged

LENGTH = struct.Struct("!Q")

# Each message from the worker is one of these and a value. That of DONE is itself a pickle.
READY, READ, TAGS, TAG, DONE, BAD_INPUT, FAILED, OUT_OF_MEMORY = range(8)


def _send(kind: int, value: Any = None) -> None:
    data = pickle.dumps((kind, value), pickle.HIGHEST_PROTOCOL)
    try:
        sys.__stdout__.buffer.write(LENGTH.pack(len(data)) + data)  # type: ignore[union-attr]
        sys.__stdout__.buffer.flush()  # type: ignore[union-attr]
    except BrokenPipeError:
        os._exit(0)  # The server is gone.


def _receive() -> Any:
    return pickle.loads(_read(*LENGTH.unpack(_read(LENGTH.size))))


def _read(size: int) -> bytes:
    data = sys.stdin.buffer.read(size)
    if len(data) < size:
        os._exit(0)  # The server is gone.
    return data


def _ask(kind: int, value: Any = None) -> Any:
    _send(kind, value)
    answer = _receive()
    if isinstance(answer, UnreadableError):
        raise answer
    return answer


class ServerBlobs:
    def read(self, oid: str) -> bytes:
        return cast(bytes, _ask(READ, oid))


class ServerTags:
    def __iter__(self) -> Iterator[str]:
        yield from _ask(TAGS)

    def read(self, name: str, paths: Sequence[str]) -> Tagged:
        return cast(Tagged, _ask(TAG, (name, paths)))


def _limit_memory(size: int) -> None:
    # Windows has no such module, and macOS refuses the limit.
    with suppress(ImportError, ValueError, OSError):
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (size, size))


def _resident_bytes() -> int:
    with suppress(OSError):  # Only Linux has it.
        return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
    return 0


def main(memory_bytes: int) -> None:
    import bot.engine.compare  # noqa: F401  # Loaded now, so that no file's deadline pays for it.

    # Ctrl-C and systemd signal the whole process group, and the server stops us once its jobs are done.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    sys.stdout = sys.stderr
    _limit_memory(memory_bytes)
    # At the usual rate, looking for garbage takes a third of a large review's time.
    gc.freeze()
    gc.set_threshold(20_000, 2, 2)
    _send(READY)
    # The scanners' caches count files and not bytes. The pool starts another process in our place.
    while _resident_bytes() < memory_bytes / 2:
        try:
            _send(DONE, pickle.dumps(_receive()(), pickle.HIGHEST_PROTOCOL))
        except InputError as error:
            _send(BAD_INPUT, str(error))
        except MemoryError:
            _send(OUT_OF_MEMORY)
        except Exception:
            _send(FAILED, traceback.format_exc())
    os._exit(0)
