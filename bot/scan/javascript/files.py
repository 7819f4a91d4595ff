"""Scan JavaScript test files, each by itself."""

import re
from collections.abc import Iterator, Sequence

from bot.model import NotUnderstood, Site, Test, TestId
from bot.scan.base import ScanRequest
from bot.scan.braces.files import scan_each
from bot.scan.javascript.calls import CalledSkips
from bot.scan.javascript.focus import focus_sites
from bot.scan.javascript.frameworks import Frameworks
from bot.scan.javascript.names import JsModule
from bot.scan.javascript.outline import JsOutline
from bot.scan.javascript.shared import place_shared
from bot.scan.javascript.silent import commented_tests, conditional_definitions, early_returns
from bot.scan.javascript.sites import declared_sites
from bot.scan.javascript.sites import is_idle as has_no_work
from bot.snapshot import Tree
from bot.syntax.braces import digest_of
from bot.table import Scan
from bot.text import decode
from bot.versions.packages import NPM, home_of
from bot.vocabulary import load_vocabulary

_MAY_HOLD_TESTS = re.compile(r"(?i:it|test|describe|specify|suite|context)\w*\s*[.(`\[]|\.skip")
_PUT_ASIDE = re.compile(r"^(?!.*__tests__/).*\.(?:test|spec)\.(?:skip|skipped|disabled?|off|bak)\.\w+$")
_MENTION = re.compile(
    rb"(?<![\w$.])(?:(?:it|test|describe|suite)(?:\.skip\w*|\[)|x(?:it|test|describe)\b(?![ ,]*[,}]))"
)


def scan_files(request: ScanRequest) -> Scan:
    frameworks = Frameworks(request.tree, request.vocabulary)
    return scan_each(request, lambda path: _scan_file(path, request, frameworks))


def _scan_file(path: str, request: ScanRequest, frameworks: Frameworks) -> Scan:
    text, vocabulary = decode(request.tree.read(path)), request.vocabulary
    if not _MAY_HOLD_TESTS.search(text):
        return Scan()
    module = JsModule(path, text, request.tree)
    outline, source = JsOutline(module, vocabulary), module.source
    place_shared(outline)
    outline.runner = frameworks.runner_of(module, imports_test=outline.callees.imports_test)
    home = home_of(path, NPM, request.tree)
    tests = tuple(
        Test(
            test,
            digest_of(first.body or first.call, source),
            is_collected=not _PUT_ASIDE.search(path),
            line=source.line_of(first.call.start_byte),
            home=home,
        )
        for test, (first, *_) in outline.tests.by_id.items()
    )
    sites = (
        *declared_sites(outline, vocabulary),
        *CalledSkips(outline, vocabulary).find(),
        *focus_sites(outline, vocabulary),
        *early_returns(outline, vocabulary),
        *conditional_definitions(outline, vocabulary),
    )
    found = Scan(sites, tests=tests, not_understood=tuple(_not_understood(outline, sites)))
    return Scan.join([found, *commented_tests(outline)])


def _not_understood(outline: JsOutline, sites: Sequence[Site]) -> Iterator[NotUnderstood]:
    """An `it.skip` that is exported, or assigned later, may skip tests that we do not see."""
    source = outline.source
    for match in source.find(_MENTION):
        line, name = source.line_of(match.start()), source.node_at(match.start())
        is_read = any(site.line <= line <= site.end_line for site in sites)
        if not is_read and outline.callees.of(name):
            yield outline.module.page.not_understood(match[0].decode().rstrip("["), match.start())


def is_idle(test: TestId, text: str) -> bool:
    outline = JsOutline(JsModule(test.path, text, Tree.of({})), load_vocabulary())
    place_shared(outline)
    blocks = [block for block in outline.root.tests() if block.names == test.names]
    return bool(blocks) and all(map(has_no_work, blocks))
