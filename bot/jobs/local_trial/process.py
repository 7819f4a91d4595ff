"""Run the user's command once, and read what it reports."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from bot.errors import InputError
from bot.evidence.model import Origin, Reading, Source
from bot.evidence.read import read_stream
from bot.evidence.selections import Selection, UserCommand
from bot.limits import LOG_BYTES, MIB
from bot.text import decode

PLACEHOLDER = "{}"
_SOURCE = Source("the trial", Origin.CI)
_LOOKS_PER_TIMEOUT = 10
_GRACE_SECONDS = 3


@dataclass(frozen=True)
class Ended:
    reading: Reading
    """Its report where it wrote one, and otherwise `printed`."""
    printed: Reading
    output: str
    """The end of it."""
    status: int
    cut_short: str = ""
    """Why the command did not come to its own end."""
    is_hung: bool = False


def run_once(command: UserCommand, selection: Selection, timeout: float) -> Ended:
    """It is ended once no test has finished for `timeout` seconds."""
    log, report = Path(command.scratch, "output.log"), Path(command.report)
    report.unlink(missing_ok=True)
    for path, text in selection.files.items():
        Path(path).write_text(text)
    words = list(command.words)
    at = words.index(PLACEHOLDER) if PLACEHOLDER in words else len(words)
    words[at : at + 1] = selection.arguments
    environment = {**os.environ, **selection.environment}
    for name, options in selection.options.items():
        environment[name] = f"{os.environ.get(name, '')} {options}".lstrip()
    with log.open("wb") as output:
        try:
            process = subprocess.Popen(
                words,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                env=environment,
                start_new_session=True,
            )
        except OSError as error:
            raise InputError(f"cannot start {words[0]}: {error.strerror}") from error
        try:
            stopped = _wait(process, log, timeout)
        finally:
            _end(process)
    status = process.returncode
    why = stopped or _death(status)
    reading = _read(report) if report.exists() and not why else None
    with log.open("rb") as file:
        file.seek(max(0, log.stat().st_size - MIB))
        text = decode(file.read())
    printed = _read(log)
    return Ended(reading if reading and reading.runs else printed, printed, text, status, why, bool(stopped))


def _read(file: Path) -> Reading:
    with file.open("rb") as stream:
        return read_stream(stream, _SOURCE)


def _wait(process: "subprocess.Popen[bytes]", log: Path, timeout: float) -> str:
    idle = size = finished = 0
    while idle < _LOOKS_PER_TIMEOUT:
        with suppress(subprocess.TimeoutExpired):
            process.wait(timeout / _LOOKS_PER_TIMEOUT)
            return ""
        idle += 1
        if size != (size := log.stat().st_size):
            if size > LOG_BYTES:
                return f"it printed more than {LOG_BYTES // MIB} MiB"
            reading = _read(log)
            if finished < (now := len(reading.tests) + sum(len(run.tests) for run in reading.runs)):
                idle, finished = 0, now
    return f"it did not end within {timeout:g} seconds"


def _end(process: "subprocess.Popen[bytes]") -> None:
    """What the command started goes with it. `docker run` needs a moment to pass the signal on."""
    if sys.platform == "win32":
        process.kill()
        process.wait()
        return
    for ending in (signal.SIGTERM, signal.SIGKILL):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, ending)
        with suppress(subprocess.TimeoutExpired):
            process.wait(_GRACE_SECONDS)


def _death(status: int) -> str:
    # A shell reports a signal as 128 and its number.
    number = -status if status < 0 else status - 128
    is_signal = status < 0 or 0 < number <= signal.SIGTERM
    return f"the process died: {signal.strsignal(number)}" if is_signal else ""
