"""Find the untouched tests that use a helper, marker, fixture or base class whose skips changed."""

import re
from collections.abc import Iterator
from posixpath import basename

from bot import limits
from bot.errors import UnreadableError
from bot.model import NotAnalysed
from bot.scan.python.layout import folders_above, is_named_as_test, is_python, is_test_code, nearness
from bot.scan.python.outline import Assignment, Binding, Class, Definition, outline
from bot.snapshot import Snapshot, Tree
from bot.vocabulary import Vocabulary

_INHERITANCE = re.compile(rb"\bclass \w+\([^)]*\)|(?:def |[\w()]+\.)(?:async)?set_?up\w*\(", re.IGNORECASE)
_SKIPS = re.compile(rb"skip|xfail|expectedfailure|@[\w.]*(?:requires|needs|only|_on_)")
_TESTS_THE_MACHINE = re.compile(rb"platform|os\.name|version|environ|getenv|\bis_\w+\(|\A(?:True|False)\Z")
_PREDICATE_BYTES = 400
_SHARED_CLASS = re.compile("Base|Mixin|Common|Abstract|Shared")
_IGNORING = re.compile(r"^(?:(?:el)?if .*|.*(?:collect_ignore|\.py[\"']).*)", re.MULTILINE)
_REACHES_ALL = re.compile(rb"autouse|def pytest_")


def users_of_changes(snapshot: Snapshot, _vocabulary: Vocabulary) -> Iterator[str | NotAnalysed]:
    needles: dict[str, list[bytes]] = {}
    for path in snapshot.changed:
        is_edited = path in snapshot.base and path in snapshot.head
        if is_python(path) and is_test_code(path) and (is_edited or basename(path) == "conftest.py"):
            needles[path] = _changed_names(path, snapshot)
    needles = {path: names for path, names in needles.items() if names}
    candidates = [
        path
        for path, entry in (snapshot.head.entries.items() if needles else ())
        if is_python(path)
        and not entry.is_symlink
        and is_test_code(path)
        and any(path.startswith(_range(origin)) for origin in needles)
    ]
    candidates.sort(key=lambda path: -max(nearness(path, origin) for origin in needles))
    for origin in needles:
        if left := sum(path.startswith(_range(origin)) for path in candidates[limits.SEARCHED_FILES :]):
            total = sum(path.startswith(_range(origin)) for path in candidates)
            share = f"{total - left:,} of {total:,} test files"
            yield NotAnalysed(origin, f"its users were searched for in only {share}, which is the limit")
    for path in candidates[: limits.SEARCHED_FILES]:
        try:
            data = snapshot.head.read(path)
        except UnreadableError:
            yield path  # It may be a user, and the scan will say why it cannot be read.
            continue
        if any(_uses(path, data, origin, names) for origin, names in needles.items()):
            yield path


def _range(origin: str) -> str:
    """Return the folder whose files can be expected to use this one."""
    is_local = basename(origin) == "conftest.py" or (is_named_as_test(origin) and "util" not in origin)
    return folders_above(origin)[0] if is_local else ""


def _uses(path: str, data: bytes, origin: str, names: list[bytes]) -> bool:
    module = basename(origin.removesuffix(".py").removesuffix("/__init__"))
    is_visible = (
        module == "conftest" or origin.endswith("__init__.py") or module.encode(errors="replace") in data
    )
    return path.startswith(_range(origin)) and is_visible and any(name in data for name in names)


def _changed_names(path: str, snapshot: Snapshot) -> list[bytes]:
    """Name what other files may use, and whose skipping lines differ. The empty name matches any file."""
    old, new = _shared_definitions(path, snapshot.base), _shared_definitions(path, snapshot.head)
    before, after = ({name: _around_skips(text) for name, text in side.items()} for side in (old, new))
    changed = [name for name in before | after if before.get(name, b"") != after.get(name, b"")]
    sources = (before.get(name, b"") + after.get(name, b"") for name in changed)
    if basename(path) == "conftest.py" and (
        any(map(_REACHES_ALL.search, sources))
        or _ignores(path, snapshot.base) != _ignores(path, snapshot.head)
    ):
        return [b""]
    # Another base class, or a call of its set-up, brings skips that are written elsewhere.
    changed += [n for n in old.keys() & new.keys() if _inheritance(old[n]) != _inheritance(new[n])]
    changed += [n for n in old.keys() & new.keys() if old[n] != new[n] and _is_predicate(old[n], new[n])]
    return [name.encode() for name in changed]


def _is_predicate(*texts: bytes) -> bool:
    """Guards look into a flag or a short function that tests the platform, a version or CI."""
    return any(len(text) < _PREDICATE_BYTES and _TESTS_THE_MACHINE.search(text) for text in texts)


def _inheritance(text: bytes) -> list[bytes]:
    return [b"".join(found.split()).replace(b",)", b")") for found in _INHERITANCE.findall(text)]


def _ignores(path: str, tree: Tree) -> list[str]:
    """Return the lines of a conftest file that can decide which files are collected."""
    text = tree.text(path) or ""
    return _IGNORING.findall(text) if "collect_ignore" in text else []


def _shared_definitions(path: str, tree: Tree) -> dict[str, bytes]:
    try:
        module = outline(path, tree.read(path))
    except UnreadableError:
        return {}
    is_test_file = is_named_as_test(path) and "util" not in basename(path)
    return {
        name: b"\n".join(map(_text, bindings))
        for name, bindings in module.bindings.items()
        if not is_test_file or (isinstance(bindings[-1], Class) and _SHARED_CLASS.search(name))
    }


def _text(binding: Binding) -> bytes:
    if isinstance(binding, Definition):
        return binding.module.data[max(binding.outer_start - 1, 0) : binding.end]
    return binding.value.text.encode() if isinstance(binding, Assignment) and binding.value else b""


def _around_skips(text: bytes) -> bytes:
    """Keep the lines near a skip, so that other edits to a long class send us on no search."""
    lines, lowered = text.split(b"\n"), text.lower().split(b"\n")
    hits = [number for number, line in enumerate(lowered) if _SKIPS.search(line)]
    near = sorted({0, *(number + step for number in hits for step in range(-4, 5))} if hits else ())
    return b"\n".join(lines[number].strip() for number in near if 0 <= number < len(lines))
