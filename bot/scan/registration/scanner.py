"""Entry point of the registration scanner."""

import re
from collections.abc import Iterator
from dataclasses import replace

from bot.errors import UnreadableError
from bot.model import NotAnalysed, Scan
from bot.scan.base import Scanner, ScanRequest
from bot.scan.registration.calls import SUITE_JOINT
from bot.scan.registration.contract import Contract, read_contract
from bot.scan.registration.module import RegisteredFile
from bot.snapshot import Snapshot
from bot.syntax.python import parse_python
from bot.text import decode, detect_encoding
from bot.vocabulary import Vocabulary

_TEST_PATH = re.compile("test|bench", re.IGNORECASE)
_CALL = re.compile(rb"register_\w+_ci\b")


def scan(request: ScanRequest) -> Scan:
    paths = [path for path in request.paths if path.endswith(".py")]
    if not paths:
        return Scan()
    contract = read_contract(request.reference, request.vocabulary)
    scans = [_scan_file(path, request, contract) for path in paths if _may_register(path, contract)]
    if any(found.tests for found in scans):
        scans.append(Scan(not_analysed=contract.unread))
    return Scan.join(scans)


def _may_register(path: str, contract: Contract) -> bool:
    if contract.may_collect(path):
        return True
    return bool(_TEST_PATH.search(path)) and (not contract.knows_all_folders or contract.never_collects(path))


def _scan_file(path: str, request: ScanRequest, contract: Contract) -> Scan:
    is_collected = contract.may_collect(path)
    try:
        data = request.tree.read(path)
    except UnreadableError as error:
        return Scan(not_analysed=(NotAnalysed(path, str(error)),) if is_collected else ())
    if not is_collected:
        data = data if detect_encoding(data) in ("utf-8", "utf-8-sig") else decode(data).encode()
        if not _CALL.search(data) or not (contract.is_found or b"est_time" in data or b"ci_register" in data):
            return Scan()
    try:
        found = RegisteredFile(path, parse_python(data), contract, request.vocabulary).scan()
    except UnreadableError as error:
        return Scan(not_analysed=(NotAnalysed(path, str(error)),))
    # With no collector in the repository or among its imports, nothing says what a call must look like.
    return found if contract.is_found or b"ci_register" in data else replace(found, flaws=())


def also_affected(snapshot: Snapshot, vocabulary: Vocabulary) -> Iterator[str]:
    """Yield the untouched files that a stricter collector or runner may now reject."""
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
        if snapshot.head.entries.get(path) != entry or not after.may_collect(path):
            continue
        if after.strict_folder(path) and not before.strict_folder(path):
            yield path
        elif withdrawn or now_needs_main:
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


SCANNER = Scanner(scan, also_affected)
