"""Hands each line of a log to the runners' readers; one log may hold runs of several."""

import re
from collections.abc import Iterable

from bot.evidence.lines import shorten
from bot.evidence.runners.bazel import BazelReader
from bot.evidence.runners.ctest import CTestReader
from bot.evidence.runners.gtest import GTestReader
from bot.evidence.runners.lit import LitReader
from bot.evidence.runners.pytest import PytestReader
from bot.evidence.runners.unittest import UnittestReader
from bot.evidence.tally import Tally

# In the order in which they are asked: pytest's lines have the loosest shapes.
_READERS = (GTestReader, LitReader, CTestReader, BazelReader, UnittestReader, PytestReader)
# Most lines of a big log concern no runner, and are passed over without leaving the regex engine.
_CANDIDATE = re.compile(r"\n[ \t]*+((?:" + "|".join(reader.STARTS for reader in _READERS) + r").*)")


class LogReader:
    def __init__(self, tally: Tally) -> None:
        gtest = GTestReader(tally)
        others = (LitReader(tally), CTestReader(tally), BazelReader(tally), UnittestReader(tally, gtest))
        self._readers = (gtest.read, *(reader.read for reader in others), PytestReader(tally).read)

    def read_line(self, line: str) -> bool:
        """Read one stripped line, and say whether it was a runner's."""
        for read in self._readers:  # noqa: SIM110 (a generator here doubles the time a line takes)
            if read(line):
                return True
        return False

    def read_blocks(self, blocks: Iterable[str]) -> None:
        for block in blocks:
            for line in _CANDIDATE.findall(block):
                self.read_line(shorten(line).rstrip())
