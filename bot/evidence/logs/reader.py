"""Hands each line of a log to the runners' readers; one log may hold runs of several."""

import re
from collections.abc import Iterable

from bot.evidence.logs import crashes
from bot.evidence.logs.bazel import BazelReader
from bot.evidence.logs.cargo import CargoReader
from bot.evidence.logs.ctest import CTestReader
from bot.evidence.logs.go import GoReader
from bot.evidence.logs.gtest import GTestReader
from bot.evidence.logs.java import GradleReader, SurefireReader
from bot.evidence.logs.javascript.consoles import Consoles
from bot.evidence.logs.lines import shorten
from bot.evidence.logs.lit import LitReader
from bot.evidence.logs.pytest import PytestReader
from bot.evidence.logs.scripts import ScriptReader
from bot.evidence.logs.trial import TrialReader
from bot.evidence.logs.unittest import UnittestReader
from bot.evidence.logs.unpack import StreamError
from bot.evidence.tally import Tally

_READERS = (
    GTestReader,
    ScriptReader,
    LitReader,
    CTestReader,
    BazelReader,
    TrialReader,
    UnittestReader,
    PytestReader,
)
# These are asked only about the lines that start as theirs do.
_OTHERS = (GoReader, CargoReader, SurefireReader, GradleReader)
_AFTER_A_NAME = "|".join(reader.AFTER_A_NAME for reader in _OTHERS)
_OTHER_STARTS = "|".join(
    [*(each.STARTS for each in (*_OTHERS, Consoles)), rf"[A-Za-z0-9_$.-]++(?:{_AFTER_A_NAME})"]
)
_IS_ANOTHERS = re.compile(_OTHER_STARTS).match
_IS_JAVASCRIPTS = re.compile(Consoles.STARTS).match
_STARTS = "|".join([*(reader.STARTS for reader in _READERS), crashes.STARTS, _OTHER_STARTS])
# A choice that starts with a plain character or set costs least.
# Most lines of a big log concern no runner, and are passed over without leaving the regex engine.
_CANDIDATE = re.compile(rf"\n[ \t]*+(?=\S)(?:{PytestReader.PLAIN_PASS}|((?:{_STARTS}).*))")
_BLANK_LINES = re.compile(r"\n\n+")
# Real runners' lines reach the limit on bytes first; this bounds the time that a flood of tiny ones takes.
MAX_LINES = 8_000_000


class LogReader:
    def __init__(self, tally: Tally) -> None:
        self._tally = tally
        self._pytest = PytestReader(tally)
        gtest, trial, script = GTestReader(tally), TrialReader(tally), ScriptReader(tally)
        self._go, self._cargo, self.consoles = GoReader(tally), CargoReader(tally), Consoles(tally)
        self._others = (self._go.read, self._cargo.read, SurefireReader(tally).read, GradleReader(tally).read)
        # In the order in which they are asked: pytest's lines have the loosest shapes.
        self._readers = (
            gtest.read,
            script.read,
            LitReader(tally).read,
            CTestReader(tally).read,
            BazelReader(tally).read,
            trial.read,
            UnittestReader(tally, gtest, trial, script).read,
            self._pytest.read,
        )

    def read_line(self, line: str) -> bool:
        """Read one stripped line, and say whether it was a runner's."""
        if _IS_ANOTHERS(line):
            self.consoles.is_wanted |= bool(_IS_JAVASCRIPTS(line))
            if any(read(line) for read in self._others):
                return True
        is_read = False
        for read in self._readers:  # A generator here doubles the time a line takes.
            if is_read := read(line):
                break
        # The sign of a crash is often on the line that began the test.
        running = self._tally.running
        if running and not line.endswith(running[1]) and (crash := crashes.CRASH.search(line)):
            self._tally.crash = self._tally.crash or crash[0]
            return True
        return is_read

    def read_blocks(self, blocks: Iterable[str]) -> None:
        for block in blocks:
            candidates = _CANDIDATE.findall(_BLANK_LINES.sub("\n", block))
            self._tally.lines += len(candidates)
            if self._tally.lines > MAX_LINES:
                raise StreamError(f"it has over {MAX_LINES:,} lines of test output")
            for passed, passed_on_worker, line in candidates:
                if line:
                    self.read_line(shorten(line).rstrip())
                else:
                    self._pytest.read_pass(passed or passed_on_worker)
            self.consoles.read_block(block)
        self.end()

    def end(self) -> None:
        self._tally.break_off()
        self._go.end()
        self._cargo.end()
