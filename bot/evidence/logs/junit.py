"""JUnit XML as a stream."""

import re
from collections import OrderedDict
from collections.abc import Iterable
from xml.etree.ElementTree import ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser

from bot.errors import UnreadableError
from bot.evidence.logs.junit_names import Attributes, case_address, case_name
from bot.evidence.model import Address, Status
from bot.evidence.tally import MAX_NAME, STRICT_XPASS, OpenRun, Tally

MAX_DEPTH = 100
# The parser holds a whole tag or comment, and every distinct name, in memory.
MAX_TOKEN = 8 * 1024 * 1024
MAX_NAMES_SIZE = 100_000
# Under xdist, other tests can come between the attempts of one.
_RECENT_PASSES = 1_000

_START = re.compile(r"\s*+<(?:\?xml|!--|!DOCTYPE|(?:\w+:)?test(?:suites?|case)\b)", re.IGNORECASE)
_ROOT = re.compile(r"<(?:\w+:|!DOCTYPE )?test(?:suites?|case)[\s>/\[]", re.IGNORECASE)
# Runners copy colour codes into their reports, though XML forbids them.
_FORBIDDEN = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|&#(?:x0{0,3}1[bB]|27|x?0);")
_CHILDREN = {"failure": Status.FAILED, "error": Status.ERROR, "skipped": Status.SKIPPED}
_WORDS = {
    Status.PASSED: "run completed pass passed success successful succeeded ok flaky fixed done",
    Status.FAILED: "fail failed failure timeout timedout regression",
    Status.ERROR: "error errored broken crashed aborted interrupted",
    Status.SKIPPED: "skip skipped ignored pending todo unsupported",
    Status.NOT_RUN: "notrun disabled suppressed filtered silenced untested notexecuted cancelled canceled",
}
_ATTRIBUTES = {word: status for status, words in _WORDS.items() for word in words.split()}
_PRECEDENCE = (Status.FAILED, Status.ERROR, Status.XFAILED, Status.SKIPPED, Status.NOT_RUN, Status.PASSED)
_NOT_A_LETTER = re.compile("[^a-z]")
# A JUnit 5 test under a title of its own, or one of its parameters: `shop.CartTest.[1] 7`.
_DISPLAY_NAME = re.compile(r"(?:[a-z]\w*+\.)++[A-Z][\w$]*+\.(?:\w++ |\W)")
# Go's converters give a test's whole output as its message.
_GO_MESSAGE = re.compile(r"(?m)^ +\S+\.go:\d+: (.*)")


def is_junit(head: str) -> bool:
    """Whether a file that starts so is a report, and not a description that quotes one."""
    if not _START.match(head) or not (root := _ROOT.search(head)):
        return False
    return "```" not in head[: root.start()]


def read_junit(texts: Iterable[str], tally: Tally) -> None:
    """Add the report's one run to the tally. A report that breaks off leaves only its outcomes."""
    report = _Report(tally)
    parser = DefusedXMLParser(target=report)
    held, started = "", False
    try:
        for text in texts:
            text = held + text if started else text.lstrip()
            started = started or bool(text)
            split = text.rfind("&", -8)  # a character reference may continue in the next block
            text, held = (text[:split], text[split:]) if split >= 0 else (text, "")
            report.unparsed += len(text)
            parser.feed(_FORBIDDEN.sub("", text))
            if report.unparsed > MAX_TOKEN:
                raise UnreadableError(f"the XML has a tag or comment of over {MAX_TOKEN >> 20} MiB")
        parser.feed(held)
        parser.close()
    except DefusedXmlException as error:
        raise UnreadableError("the XML declares entities, which are refused as unsafe") from error
    except ParseError as error:
        raise UnreadableError(f"the XML is damaged or cut short ({error})") from error
    tally.summarise(report.draft)


class _Report:
    """The parser's target. Counts come from the test cases: the suites' own totals vary by dialect."""

    def __init__(self, tally: Tally) -> None:
        self._tally = tally
        self.draft = OpenRun("junit")
        self.unparsed = 0
        self._depth = self._names_size = 0
        self._names: set[str] = set()
        self._suites: list[Attributes] = []
        self._name = self._reason = ""
        self._address: Address | None = None
        self._is_todo = False
        self._status: Status | None = None
        self._unknown = ""  # a status that the open test case has, and we cannot place
        self._is_pytest = False
        self._passes: OrderedDict[str, None] = OrderedDict()

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self._check_limits(tag, attributes)
        tag = tag.rpartition("}")[2].lower()
        attributes = {key.lower(): value for key, value in attributes.items()}
        if tag in ("testsuites", "testsuite"):
            kept = (key for key in ("name", "file", "tests", "hostname") if key in attributes)
            self._suites.append({key: attributes[key][:MAX_NAME] for key in kept})
            self._is_pytest |= attributes.get("name") in ("pytest", "pytest tests")
            self._passes.clear()
        elif tag == "testcase":
            self._name, self._reason = case_name(self._suites, attributes), ""
            self._address, self._is_todo = case_address(self._suites, attributes), False
            self._open(attributes)
        elif tag == "property" and self._address and attributes.get("name") == "fail":
            self._status = self._status and Status.XFAILED  # Playwright's `test.fail`
        elif tag in _CHILDREN and self._status and not self._is_todo:
            self._is_todo = (
                attributes.get("type") == "todo"
            )  # node:test adds the failure, which does not count
            xfail = tag == "skipped" and attributes.get("type", "").lower() == "pytest.xfail"
            status = Status.XFAILED if xfail else _CHILDREN[tag]
            if _PRECEDENCE.index(status) <= _PRECEDENCE.index(self._status):
                self._status, self._reason = status, _reason(attributes.get("message", ""))

    def end(self, tag: str) -> None:
        self._depth -= 1
        tag = tag.rpartition("}")[2].lower()
        if tag in ("testsuites", "testsuite"):
            self._suites.pop()
        elif self._status and tag == "testcase":
            self._close(self._status)
            self._status = None

    def _open(self, attributes: dict[str, str]) -> None:
        said = [attributes[key] for key in ("result", "status") if attributes.get(key)]
        words = [_NOT_A_LETTER.sub("", text.lower()) for text in said]
        statuses = [_ATTRIBUTES[word] for word in words if word in _ATTRIBUTES]
        self._status = min(statuses, key=_PRECEDENCE.index, default=Status.PASSED)
        self._unknown = next((word for word in words if word and word not in _ATTRIBUTES), "")

    def _close(self, status: Status) -> None:
        if status is Status.PASSED and self._unknown:
            raise UnreadableError(f"a test case has the unknown status {self._unknown[:40]!r}")
        # pytest-rerunfailures leaves an empty test case for each attempt but the last.
        if self._name in self._passes:
            del self._passes[self._name]
            self.draft.counts[Status.PASSED] -= 1
        if self._is_pytest and status is Status.PASSED:
            self._passes[self._name] = None
            if len(self._passes) > _RECENT_PASSES:
                self._passes.popitem(last=False)
        self.draft.counts[status] += 1
        if status is Status.FAILED and self._reason.startswith(STRICT_XPASS):
            status, self._reason = Status.XPASSED, STRICT_XPASS
        if not self._address:
            self.draft.hides_passes |= bool(_DISPLAY_NAME.match(self._name))
            self._tally.add(self.draft, self._name, status, self._reason)
        elif self._suites[1:] and self._suites[0].get("name") == "":
            # Playwright has a suite for each file in each project, and gives the project as its host.
            name = f"[{self._suites[-1].get('hostname', '')}] {self._address}"
            self._tally.add(self.draft, name, status, self._reason, self._address)
        else:
            self._tally.add_another(self.draft, self._address, status, self._reason)

    def data(self, text: str) -> None:
        self.unparsed = 0

    def close(self) -> None:
        """The parser asks its target for a result; ours is in the tally."""

    def _check_limits(self, tag: str, attributes: dict[str, str]) -> None:
        self.unparsed = 0
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise UnreadableError(f"the XML is nested over {MAX_DEPTH} levels deep")
        if tag not in self._names or not self._names.issuperset(attributes):
            self._names_size += len(tag) + sum(len(name) for name in attributes if name not in self._names)
            self._names.update(attributes, (tag,))
            if self._names_size > MAX_NAMES_SIZE:
                raise UnreadableError("the XML has too many kinds of element for a test report")


def _reason(message: str) -> str:
    said = _GO_MESSAGE.findall(message) if message.startswith("=== RUN") else ()
    if message == "true":  # node:test's, where no reason was given
        return ""
    return said[-1] if said else message.partition("\n")[0]
