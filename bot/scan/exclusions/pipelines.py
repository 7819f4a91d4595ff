"""CI files in YAML: their commands, their lists of tests to skip, and test steps that are switched off."""

import posixpath
import re

from yaml import MappingNode, Node, ScalarNode, SequenceNode

from bot.model import Selector
from bot.reasons.failure_words import BROKEN, FLAKY
from bot.scan.exclusions.commands import EXCLUDES, read_arguments, read_script, tests_run_by
from bot.scan.exclusions.lists import NAMES_A_LIST, add_listed
from bot.scan.exclusions.places import ANYWHERE, NAMES_TESTS
from bot.scan.exclusions.sheet import LiveCommand, Sheet
from bot.syntax.shell import COMPUTED, inside
from bot.syntax.yaml_nodes import documents_in, items_in, line_of, node_at, pairs_of, text_at

_FALSE = r"""["']?(?:\$\{\{\s*)?(?:false\b(?:\s*&&[^|]*?)?|[^|\n]*&&\s*false)\s*(?:\}\})?["']?"""
SWITCHES_OFF = (
    re.compile(r"if:(?:.{0,500}&&)?[\s\"'${>|-]*(?i:false)\b"),
    re.compile(r"exclude:[^#]{0,2000}#"),
    re.compile(r"skip: *(?!false\b)\S"),
    re.compile(r"tests?:\s*(?:#.*\s*)*+[-\[][\s\"']*\S+\.py"),
)

_SCRIPT_KEY = re.compile(r"(?:.*[_-])?(?:run|commands?|cmds?|script|bash|test)(?:[_-].*)?", re.IGNORECASE)
_FOLDER_KEYS = ("working-directory", "working_directory", "working_dir", "workingDirectory")


def read_pipeline(sheet: Sheet) -> None:
    # Only a workflow is known to start at the root of the checkout.
    start = "." if sheet.path.startswith(".github/workflows/") else ANYWHERE
    for document in documents_in(sheet.text):
        _Pipeline(sheet, start).visit(document, "", start, ())


class _Pipeline:
    def __init__(self, sheet: Sheet, start: str) -> None:
        self._sheet, self._start = sheet, start
        self._seen: set[int] = set()
        self._checkout = ""

    def visit(self, node: Node, key: str, folder: str, headings: tuple[int, ...]) -> None:
        # An alias is the node of its anchor, which is read once.
        if id(node) in self._seen:
            return
        self._seen.add(id(node))
        if isinstance(node, MappingNode):
            self._mapping(node, key, self._folder_of(node, folder))
        elif isinstance(node, ScalarNode):
            self._scalar(node, key, folder, headings)
        elif NAMES_A_LIST.search(key) and NAMES_TESTS.search(key):
            for item in (item for item in node.value if isinstance(item, ScalarNode)):
                line = line_of(item)
                comments = self._sheet.comments(line, line) or self._sheet.above(headings[0])
                add_listed(self._sheet, key, item.value, line, comments)
        else:
            for item in node.value:
                self.visit(item, key, folder, headings)
                # The lines of such a list share one shell.
                if isinstance(item, ScalarNode) and (moved := re.fullmatch(r"cd +(\S+)", item.value)):
                    folder = inside(folder, moved[1])

    def _folder_of(self, node: MappingNode, folder: str) -> str:
        if steps := node_at(node, "steps"):
            own = (s for s in items_in(steps) if "/checkout" in text_at(s, "uses"))
            paths = (text_at(s, "with", "path") for s in own if not text_at(s, "with", "repository"))
            self._checkout = next(paths, "")
        given = [text_at(node, "defaults", "run", _FOLDER_KEYS[0]), *(text_at(node, k) for k in _FOLDER_KEYS)]
        if any(given):
            folder = inside(self._start, next(filter(None, given)))
        if not self._checkout or folder.startswith(COMPUTED):
            return folder
        # The tree lies in a folder of the workspace, so paths hold a part that is not ours.
        own_path = posixpath.normpath(self._checkout)
        if f"{folder}/".startswith(f"{own_path}/"):
            return inside(COMPUTED, folder[len(own_path) + 1 :])
        return COMPUTED if folder == "." else folder

    def _mapping(self, node: MappingNode, name: str, folder: str) -> None:
        switch = next((key for key, value in pairs_of(node) if _is_off(key.value, value)), None)
        if switch and (selectors := self._tests_of(node, folder)) is not None:
            line = line_of(switch)
            why = text_at(node, "skip")
            comments = self._sheet.comments(line, line) or self._sheet.above(line_of(node))
            label = text_at(node, "name") or text_at(node, "label") or " ".join(text_at(node, "run").split())
            comments = comments if why.lower() in ("", "true") else [why, *comments]
            self._sheet.add("disabled-step", label or name, line, selectors, comments=comments)
            return
        if _calls_a_test_workflow(node):
            self._sheet.commands.append(LiveCommand())
        self._dropped_rows(node, name, folder)
        outer = self._sheet.task
        self._sheet.task += text_at(node, "if")
        for key, value in pairs_of(node):
            self.visit(value, key.value, folder, (line_of(key), line_of(node)))
        self._sheet.task = outer

    def _dropped_rows(self, job: MappingNode, name: str, folder: str) -> None:
        """Most rows that a matrix excludes are builds that nobody wants. A comment tells those that broke."""
        excluded = node_at(job, "strategy", "matrix", "exclude")
        for row in excluded.value if isinstance(excluded, SequenceNode) else ():
            line = line_of(row)
            comments = self._sheet.comments(line, line)
            is_broken = comments and re.search(rf"\b(?:{FLAKY}|{BROKEN})\b", " ".join(comments).lower())
            if is_broken and (selectors := self._tests_of(job, folder)) is not None:
                values = [f"{key.value} is {_spelled(value)}" for key, value in pairs_of(row)]
                entry = f"{name}::{', '.join(values)}"
                self._sheet.add(
                    "matrix-exclude", entry, line, selectors, conditions=values, comments=comments
                )
                self._sheet.commands.append(LiveCommand(self._sheet.sites[-1:], is_run=False))

    def _tests_of(self, node: Node, folder: str) -> list[Selector] | None:
        """Return what a step or a job would run, or None if that is no tests."""
        found: list[list[Selector] | None] = []
        for step in (node, *items_in(node_at(node, "steps"))):
            scripts = (items_in(value) for key, value in pairs_of(step) if _SCRIPT_KEY.fullmatch(key.value))
            script = "\n".join(
                item.value for items in scripts for item in items if isinstance(item, ScalarNode)
            )
            if script and isinstance(step, MappingNode):
                found.append(tests_run_by(self._sheet, script, self._folder_of(step, folder)))
        if _calls_a_test_workflow(node):
            found.append([])
        is_of_tests = any(each is not None for each in found)
        return [selector for each in found for selector in each or ()] if is_of_tests else None

    def _scalar(self, node: ScalarNode, key: str, folder: str, headings: tuple[int, ...]) -> None:
        text: str = node.value
        if text.lstrip().startswith("-") and EXCLUDES.search(text):
            read_arguments(self._sheet, key, text, line_of(node), folder, headings)
        elif _SCRIPT_KEY.fullmatch(key) and (
            self._sheet.is_thorough or "pytest" in text or EXCLUDES.search(text)
        ):
            read_script(self._sheet, text, line_of(node), folder, headings)


def _calls_a_test_workflow(job: Node) -> bool:
    called = text_at(job, "uses")
    return ".github/workflows/" in called and bool(NAMES_TESTS.search(posixpath.basename(called)))


def _spelled(node: Node) -> str:
    return " ".join(item.value for item in items_in(node) if isinstance(item, ScalarNode)).strip()


def _is_off(key: str, value: Node) -> bool:
    if isinstance(value, MappingNode | SequenceNode):
        return False
    if key == "skip":  # Buildkite takes `true` or a reason.
        return value.value.lower() not in ("", "false") and not re.search(r"[${]", value.value)
    return key == "if" and bool(re.fullmatch(_FALSE, value.value.strip().lower()))
