"""Find the line of a runner's output that says why a test failed, where its result does not."""

import re

from bot.evidence.logs.lines import clean
from bot.model import TestId

_ERROR = re.compile(
    r"^[ \t]*(?:E +)?((?:\w+\.)*+\w*(?:Error|Exception|Exit)(?::.*)?"
    r"|(?:python\S* -m )?\S+: (?:fatal )?error: .*|\S+: Failure\n.*)$",
    re.MULTILINE,
)
_MAX_MENTIONS = 20


def failure_line(test: TestId, output: str) -> str:
    """The first error below the last mention of the test. A summary's mention stands above others' errors."""
    text = clean(output)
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
