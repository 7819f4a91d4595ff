"""Entry point of the registration scanner."""

import re
from collections.abc import Iterator
from dataclasses import replace

from bot.errors import UnreadableError
from bot.evidence.runners import PYTEST
from bot.model import NotAnalysed, TestId
from bot.scan.base import Scanner, ScanRequest
from bot.scan.registration.contract import SUITE_JOINT, Contract, read_contract
from bot.snapshot import Snapshot
from bot.syntax.python import parse_python
from bot.table import Placement, Scan
from bot.text import decode, detect_encoding
from bot.vocabulary import Vocabulary

_TEST_PATH = re.compile("test|bench", re.IGNORECASE)
_CALL = re.compile(rb"register_\w+_ci\b")


def wants(request: ScanRequest) -> Iterator[str]:
    return (path for path in request.paths if path.endswith(".py"))


def scan(request: ScanRequest) -> Scan:
    contract = read_contract(request.reference, request.vocabulary)
    found = Scan.join(_scan_file(path, request, contract) for path in request.paths)
    return Scan.join([found, Scan(not_analysed=contract.unread)]) if found.placements else found


def _may_register(path: str, contract: Contract) -> bool:
    if contract.may_collect(path):
        return True
    return bool(_TEST_PATH.search(path)) and (not contract.knows_all_folders or contract.never_collects(path))


def _scan_file(path: str, request: ScanRequest, contract: Contract) -> Scan:
    if contract.is_by_hand(path):
        return Scan(placements=(Placement(TestId(PYTEST.name, path)),))
    if not _may_register(path, contract):
        return Scan()
    is_collected = contract.may_collect(path)
    try:
        data = request.tree.read(path)
    except UnreadableError as error:
        return Scan(not_analysed=(NotAnalysed(path, str(error)),) if is_collected else ())
    if not is_collected:
        data = data if detect_encoding(data) in ("utf-8", "utf-8-sig") else decode(data).encode()
        if not _CALL.search(data) or not (contract.is_found or b"est_time" in data or b"ci_register" in data):
            return Scan()
    from bot.scan.registration.module import RegisteredFile  # Most projects register nothing.

    try:
        found = RegisteredFile(path, parse_python(data), contract, request.vocabulary).scan()
    except UnreadableError as error:
        return Scan(not_analysed=(NotAnalysed(path, str(error)),))
    # With no collector in the repository or among its imports, nothing says what a call must look like.
    return found if contract.is_found or b"ci_register" in data else replace(found, flaws=())


def also_affected(snapshot: Snapshot, vocabulary: Vocabulary) -> Iterator[str]:
    """Yield the untouched files that a changed collector or runner may now reject, take up or pass over."""
    layouts = vocabulary.registration_layouts.values()
    names = {
        path.rpartition("/")[2] for each in layouts for path in (each.collector, each.runner, each.labels)
    }
    if not any(path.rpartition("/")[2] in names for path in snapshot.changed):
        return
    before, after = read_contract(snapshot.tip, vocabulary), read_contract(snapshot.merged, vocabulary)
    if before.unread or after.unread:
        return
    withdrawn = list(_withdrawn(before, after))
    now_needs_main = after.needs_main and not before.needs_main
    for path, entry in snapshot.merged.entries.items():
        # A file that the target branch has changed since is not what the merge will hold.
        if snapshot.head.entries.get(path) != entry:
            continue
        is_collected = after.may_collect(path)
        is_stricter = after.strict_folder(path) and not before.strict_folder(path)
        if is_stricter or is_collected != before.may_collect(path):
            yield path
        elif is_collected and (withdrawn or now_needs_main):
            text = snapshot.head.text(path) or ""
            lacks_main = now_needs_main and text and "__main__" not in text
            if lacks_main or any(all(word in text for word in words) for words in withdrawn):
                yield path


def _withdrawn(before: Contract, after: Contract) -> Iterator[list[str]]:
    """Yield, for each name that is no longer accepted, words that a file which uses it must contain."""
    for backend, suites in after.suites.items():
        if backend not in before.suites:
            yield [f"register_{backend}_ci"]
        yield from (suite.split(SUITE_JOINT) for suite in before.suites.get(backend, suites) - suites)
    if before.labels is not None and after.labels is not None:
        yield from ([label] for label in before.labels - after.labels)
    for function, old in (before.functions or {}).items():
        new = after.signature(function)
        if new is None or new.required - old.required:
            yield [function]
        elif old.keywords and new.keywords:
            yield from ([function, keyword] for keyword in old.keywords - new.keywords)


SCANNER = Scanner(wants, scan, also_affected)
