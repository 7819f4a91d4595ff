"""Time whole processes, in turns, so that a slow spell of the machine falls on all of them."""

import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

_STOPWATCH = Path(__file__).with_name("stopwatch.py")


class BenchmarkError(Exception):
    """A figure cannot be taken; the message says why."""


@dataclass
class Timed:
    command: Sequence[str | Path]
    runs: int
    did_the_work: Callable[[bytes], object] = bool
    """Judges the output: a tool that passes over the files would look fast."""
    folder: Path | None = None
    """Where it runs, if that matters."""
    cpu_seconds: list[float] = field(default_factory=list)
    peak_mb: float = 0

    @property
    def seconds(self) -> float:
        return median(self.cpu_seconds)


def take_turns(contenders: Sequence[Timed], folder: Path, environment: Mapping[str, str]) -> None:
    rounds = max((contender.runs for contender in contenders), default=0)
    for number in range(rounds):
        print(f"Round {number + 1} of {rounds}", file=sys.stderr)
        for contender in contenders:
            # One with fewer runs has them spread over all the rounds.
            if len(contender.cpu_seconds) < round(contender.runs * (number + 1) / rounds):
                _run_once(contender, folder, environment)


def _run_once(timed: Timed, folder: Path, environment: Mapping[str, str]) -> None:
    output = folder / "output"
    done = subprocess.run(
        [sys.executable, "-I", "-S", _STOPWATCH, output, *timed.command],
        cwd=timed.folder or folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )
    status, seconds, peak = done.stdout.split() or ("none", "", "")
    # Each of these tools exits with 1 for a finding.
    if status not in ("0", "1") or not timed.did_the_work(output.read_bytes()):
        command = " ".join(map(str, timed.command))
        raise BenchmarkError(f"`{command}` did not do its work (status {status})\n{done.stderr[-2000:]}")
    timed.cpu_seconds.append(float(seconds))
    timed.peak_mb = max(timed.peak_mb, int(peak) / 1e6)
