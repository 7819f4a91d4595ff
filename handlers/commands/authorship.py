"""Which commands an edit gives. A person is charged only with a command that they wrote.

A maintainer can edit anyone's comment, so an author could leave a command where tidying it, or
mending a typo, would give it in the maintainer's name.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from bot.github.client import GitHub
from bot.github.edits import edit_history
from bot.github.errors import ForbiddenError
from bot.text import same_text
from handlers.commands.matching import Request, requests_on
from handlers.commands.parser import command_lines, plain_lines

# With this share of a name's characters in someone else's text, the editor only mended it.
_MENDED = 2 / 3
# Each version is parsed, which can take a second for 65,536 characters.
_VERSIONS, _CHARACTERS = 20, 100_000


class CommentVersion(NamedTuple):
    editor: str | None
    """None where anyone may have written it."""
    body: str


class EditedCommands(NamedTuple):
    """What an edit asks for. A command that it only brings out of a quote, code or prose is in neither."""

    written: list[Request]
    reworded: list[Request]
    """Made, in part, of text that the editor had not given as a command."""


class _Text(NamedTuple):
    lines: Counter[str]
    commands: dict[str, list[Request]]

    @classmethod
    def of(cls, body: str) -> "_Text":
        return cls(
            Counter(plain_lines(body)), {line: list(requests_on(line)) for line in command_lines(body)}
        )


async def versions_up_to(
    github: GitHub, node_id: str, before: str, edit: CommentVersion
) -> list[CommentVersion]:
    """Return a comment's versions up to this edit, oldest first. After a gap, the first has no editor."""
    try:
        revisions, is_cut = await edit_history(github, node_id, _VERSIONS)
    except ForbiddenError:
        revisions, is_cut = (), True
    versions: list[CommentVersion] = []
    for editor, text in reversed(revisions):
        if text is None:
            versions, is_cut = [], True
        elif (
            versions
            and editor == edit.editor
            and same_text(text, edit.body)
            and same_text(versions[-1].body, before)
        ):
            return [*_newest(versions), edit]
        else:
            versions.append(CommentVersion(None if is_cut and not versions else editor, text))
    return [CommentVersion(None, before), edit]


def _newest(versions: list[CommentVersion]) -> list[CommentVersion]:
    while len(versions) > 1 and sum(len(version.body) for version in versions) > _CHARACTERS:
        versions = [CommentVersion(None, versions[1].body), *versions[2:]]
    return versions


def last_edit(versions: Sequence[CommentVersion]) -> EditedCommands:
    """Replay a comment's versions, oldest first."""
    replay = _Replay()
    return [replay.step(version) for version in versions][-1]


class _Replay:
    def __init__(self) -> None:
        self._text = _Text.of("")
        self._editors: set[str | None] = set()
        self._given: dict[str | None, set[str | Request]] = {}
        """The lines and commands that each person has written."""
        self._dropped: set[str] = set()

    def step(self, version: CommentVersion) -> EditedCommands:
        before, after = self._text, _Text.of(version.body)
        self._text = after
        self._editors.add(version.editor)
        given = self._given.setdefault(version.editor, set())
        is_alone = len(self._editors) == 1
        removed = list(before.lines - after.lines)
        self._dropped.update(removed)
        taken = _folded([line for line in removed if line not in given])
        # Text that comes back was cut and pasted, or saved from a page that was out of date.
        gone = "" if is_alone else _folded([line for line in self._dropped if line not in given])

        @cache
        def is_exposed(name: str) -> bool:
            inert = (line for line in removed if name not in _names(before.commands.get(line, ())))
            return _mentions(_folded(list(inert)), name)

        @cache
        def is_mended(name: str) -> bool:
            share = _characters_in_order(name, taken) / len(name)
            return share >= (1 if is_alone else _MENDED) or _mentions(gone, name)

        edit = EditedCommands([], [])
        for line, requests in _new_lines(before, after):
            # Of two equal lines, we cannot tell which is the new one.
            has_twin = line in before.lines and not is_alone
            is_whole = bool(requests) or not (taken or gone or has_twin)
            for request in requests:
                if is_exposed(request.command.name):
                    is_whole = False
                elif request in given or not (has_twin or is_mended(request.command.name)):
                    edit.written.append(request)
                else:
                    edit.reworded.append(request)
                    is_whole = False
            if is_whole:
                given.add(line)
        given.update(edit.written)
        return edit


def _new_lines(before: _Text, after: _Text) -> Iterator[tuple[str, list[Request]]]:
    for line, requests in after.commands.items():
        if line not in before.commands and after.lines[line] > before.lines[line]:
            yield line, requests


def _names(requests: Sequence[Request]) -> list[str]:
    return [request.command.name for request in requests]


def _folded(lines: Sequence[str]) -> str:
    return " ".join(lines).lower().replace("_", "-")


def _mentions(text: str, name: str) -> bool:
    return bool(re.search(rf"{re.escape(name)}(?!-?\w)", text))


def _characters_in_order(name: str, text: str) -> int:
    """The length of their longest common subsequence, in few steps however long the text is."""
    ends = [0]  # Where in the text that many characters have been found, at the earliest.
    for character in name:
        for count in reversed(range(len(ends))):
            if end := text.find(character, ends[count]) + 1:
                ends[count + 1 : count + 2] = [min([end, *ends[count + 1 : count + 2]])]
    return len(ends) - 1
