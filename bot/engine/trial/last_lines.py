"""Find the line of a runner's output that says why a test failed, where its result does not."""

import re

from bot.evidence.logs.lines import clean
from bot.evidence.runners import RUNNERS
from bot.model import TestId

_ERROR = re.compile(
    r"^[ \t]*(?:E +)?((?:\w+\.)*+\w*(?:Error|Exception|Exit)(?::.*)?"
    r"|pytest\.PytestUn\w+Warning: .*"
    r"|(?<=E   )(?:assert |Failed: ).*|(?:python\S* -m )?\S+: (?:fatal )?error: .*|\S+: Failure\n.*"
    r"|\S+\.go:\d+:\d+: .*|error\[E\d+\]: .*|\[ERROR\] \S+\.java:\[\d.*|Cannot find module .*)$",
    re.MULTILINE,
)
_MAX_MENTIONS = 20
# The line above the cause, where NAME is the test's. These runners also quote the source of its neighbours.
_HEADINGS = (
    r"=== \w+ +(?:\S*/)?NAME(?:/.*)?(?:\n +.*)*?\n\s*Error Trace:.*(?:\n\s+\S+:\d+)*",  # testify
    r"● (?:.* › )?NAME",  # Jest
    r"FAIL .* > NAME(?:\n FAIL .*)*",  # Vitest
    r"\d+\) .* › NAME(?: @.*)?[ ─]*",  # Playwright
    r"(?:\d+\) )?NAME:",  # Mocha
    r"✖ NAME \([\d.]+ms\)(?=\n )",  # node:test
    r"\[ERROR\] (?:\S*\.)?NAME\b.* <<< \w+!",  # Surefire
    r"\S+ > (?:.* > )?NAME\b.* FAILED",  # Gradle
    r"thread '(?:\S*::)?NAME(?:::\S*)?' .*panicked at .*:",  # Rust
)


def failure_line(test: TestId, output: str) -> str:
    """The first error below the last mention of the test. A summary's mention stands above others' errors."""
    text = clean(output)
    if naming := RUNNERS[test.runner].naming:
        name = ".*".join(map(re.escape, naming.pieces(test.last_name)))
        heading = "|".join(_HEADINGS).replace("NAME", name)
        cause = re.search(rf"(?m)^ *(?:{heading})\n\s*(.+)", text)
        return " ".join(cause[1].split()) if cause else last_line(output) if _ERROR.search(text) else ""
    mentions = re.finditer(rf"^(?!.*FAILED).*\b{re.escape(test.last_name)}\b.*", text, re.MULTILINE)
    for mention in list(mentions)[: -_MAX_MENTIONS - 1 : -1]:
        if error := _ERROR.search(text, mention.start()):
            return " ".join(error[1].split())
    return ""


def was_never_awaited(test: TestId, output: str) -> bool:
    """unittest calls an `async def` of a plain TestCase, runs none of it, and reports a pass."""
    return bool(test.names) and bool(
        re.search(rf"[.']{re.escape(test.last_name)}' was never awaited", output)
    )


def last_line(output: str) -> str:
    text = clean(output)
    errors = _ERROR.findall(text) or re.findall(r"(?m)^ERROR: .*", text)
    return " ".join((errors[-1] if errors else text.rstrip().rpartition("\n")[2]).split())
