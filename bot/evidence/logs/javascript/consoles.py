"""Hands lines to all of these readers."""

import re

from bot.evidence.logs.javascript.jest import JestReader
from bot.evidence.logs.javascript.mocha import MochaReader
from bot.evidence.logs.javascript.node import NodeReader, TapReader
from bot.evidence.logs.javascript.playwright import PlaywrightReader
from bot.evidence.logs.javascript.vitest import VitestReader
from bot.evidence.logs.lines import shorten
from bot.evidence.tally import Tally

_READERS = (JestReader, VitestReader, PlaywrightReader, MochaReader, NodeReader, TapReader)
_RUNNERS = {"jest", "vitest", "playwright", "mocha", "node-test", "tap"}
_LINE = re.compile(r"\n([ \t]*+)(\S.*)")
# The titles above the first mark of a block may stand in the one before.
_LOOK_BACK = 4_000


class Consoles:
    STARTS = "|".join(reader.STARTS for reader in _READERS)
    _IS_THEIRS = re.compile(f"{STARTS}|- ").match

    def __init__(self, tally: Tally) -> None:
        self._tally = tally
        self._readers = [reader(tally).read for reader in _READERS]
        self.is_wanted = False
        """Whether the block in hand has a line that starts as one of theirs does."""
        self._was_wanted = False
        self._passed_over = ""

    def read_line(self, indent: int, line: str) -> None:
        for read in self._readers:
            read(indent, line)

    def read_block(self, block: str) -> None:
        # A run's last lines may have no mark.
        is_awake, self._was_wanted = self.is_wanted or self._was_wanted, self.is_wanted
        if not is_awake:
            self._passed_over = block[-_LOOK_BACK:]
            return
        lines = _LINE.findall(self._passed_over + block)
        self._tally.lines += len(lines)
        self._passed_over, self.is_wanted = "", False
        for indent, line in lines:
            self.read_line(len(indent), shorten(line).rstrip())

    def has_read(self, line: str) -> bool:
        """Known only at the end, since a person may write the same marks."""
        return bool(self._IS_THEIRS(line)) and not _RUNNERS.isdisjoint(self._tally.runners)
