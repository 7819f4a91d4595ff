"""Go tests that `go test` does not see: misnamed, renamed on purpose, or commented out."""

import re
from collections.abc import Iterator
from dataclasses import replace

from bot.evidence.runners import GO
from bot.model import Flaw, FlawKind, Selector, Test, TestId
from bot.scan.braces.edits import with_text
from bot.scan.braces.silent import commented_test
from bot.scan.go.outline import GoFile, GoFunction
from bot.scan.go.reach import GoPackage
from bot.scan.silent_forms import RENAMED
from bot.syntax.braces import digest_of
from bot.table import Scan
from bot.text import quote

_MISNAMED = re.compile(r"test(?=[A-Z_])|Test(?=[a-z])")
_SWITCHED_OFF = re.compile(
    r"(?i:_+|x+_?|(?:skip|skipped|disable|disabled|ignore|broken)_?)(Test(?![a-z])\w*)"
)
_COMMENTED = re.compile(rb"^(?:// ?|/\* ?)?func (Test\w+)\(\w+ \*testing\.T\) \{", re.MULTILINE)


def lost_tests(file: GoFile, package: GoPackage) -> Iterator[Scan]:
    place, live = TestId(GO.name, file.path), {function.name for function in package.functions}
    for function in file.functions:
        renamed = _SWITCHED_OFF.fullmatch(function.name)
        if (renamed or _MISNAMED.match(function.name)) and _is_unused(function, package):
            name = function.node.child_by_field_name("name") or function.node
            proper = renamed[1] if renamed else f"Test{function.name[4].upper()}{function.name[5:]}"
            mend = None if proper in live else with_text(name.byte_range, proper, file.source)
            test = place.inner(function.name if proper in live else proper)
            line = file.source.line_of(name.start_byte)
            written = (Test(test, digest_of(function.body, file.source), is_collected=False, line=line),)
            if renamed:
                site = file.page.site("renamed", name.byte_range, (), [Selector(test)], test.short_name)
                yield Scan((replace(site, effect="silent", form=RENAMED, removal=mend),), tests=written)
                continue
            message = f"`go test` does not take {quote(function.name)} for a test, and nothing calls it."
            advice = "Start its name with `Test` and a capital letter, or delete it."
            flaw = Flaw(FlawKind.UNCOLLECTED, function.name, message, advice, mend)
            yield Scan(flaws=(file.page.placed(flaw, name.byte_range, test.short_name),), tests=written)
    for match in _COMMENTED.finditer(file.source.data):
        if file.source.in_comment(match.start(1)) and match[1].decode() not in live:
            test = place.inner(match[1].decode())
            yield commented_test(file.page, match.span(1), test)


def _is_unused(function: GoFunction, package: GoPackage) -> bool:
    is_helper = ".Helper()" in function.file.source.text(function.body)
    return (
        not (function.receiver or is_helper)
        and function.takes_only_a_test
        and not any(package.mentions(function))
    )


def unrun_suites(package: GoPackage) -> set[str]:
    """Name the suites that nothing mentions but their own declaration and methods."""
    suites = {function.receiver for function in package.functions if function.is_test and function.receiver}
    return {suite for suite in suites if not any(_makes(file, suite) for file in package.files)}


def _makes(file: GoFile, suite: str) -> bool:
    for match in file.source.find(re.compile(rb"\b%b\b" % re.escape(suite).encode())):
        function, name = file.function_at(match.start()), file.source.node_at(match.start())
        is_declared = name.parent and name.parent.type == "type_spec"
        if not (is_declared or (function and function.receiver == suite)):
            return True
    return False
