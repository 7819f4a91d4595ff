"""The project's version and its declared minimums."""

from collections.abc import Iterable
from dataclasses import replace

from bot.config.model import Config
from bot.snapshot import Snapshot, Tree
from bot.versions.layout import main_subfolder, may_declare, project_folders
from bot.versions.model import Declared, Versions
from bot.versions.refs import version_of_refs
from bot.vocabulary import Vocabulary


def read_versions(
    tree: Tree, config: Config, vocabulary: Vocabulary, branch: str | None = None, tags: Iterable[str] = ()
) -> Versions:
    return _settle([_read(tree, config)], config, branch, tags)[0]


def versions_around(snapshot: Snapshot, vocabulary: Vocabulary) -> tuple[Versions, Versions]:
    """Return the versions of the target branch now, and as they will be after the merge."""
    config = snapshot.config
    now = merged = _read(snapshot.tip, config)
    if may_bump(snapshot, vocabulary):
        base, head = _read(snapshot.base, config), _read(snapshot.head, config)
        earlier = (*now.unread, *base.unread)
        unread = (*head.unread, *(replace(file, why=f"before this change: {file.why}") for file in earlier))
        if now.is_complete and base.is_complete and head.is_complete:
            merged = _merge(base, head, now)
        else:
            # Half of the picture would look like a bump, and a bump reads the whole tree.
            now = merged = Versions(now.names, is_complete=False)
        merged = replace(merged, unread=unread)
    before, after = _settle([now, merged], config, snapshot.target_branch, snapshot.tags)
    return before, after


def may_bump(snapshot: Snapshot, vocabulary: Vocabulary) -> bool:
    """Tell from the paths alone whether the pull request could change a version."""
    folders = {"", main_subfolder(project_folders(snapshot.head.entries)) or ""}
    configured = (snapshot.config.version_file or "").removeprefix("./")
    return any(
        path == configured or may_declare(path, folder) for path in snapshot.changed for folder in folders
    )


def _read(tree: Tree, config: Config) -> Versions:
    # Most reviews need no version, and `packaging` is slow to import.
    from bot.versions.project import read_project

    return read_project(tree, config)


def _merge(base: Versions, head: Versions, tip: Versions) -> Versions:
    minimums = {
        name: _winner(base.minimums.get(name), head.minimums.get(name), tip.minimums.get(name))
        for name in sorted({*head.minimums, *tip.minimums})
    }
    return Versions(
        names=head.names if head.names != base.names else tip.names,
        project=_winner(base.project, head.project, tip.project),
        minimums={name: floor for name, floor in minimums.items() if floor},
        other_projects=tuple(sorted({*head.other_projects, *tip.other_projects})),
    )


def _winner(base: Declared | None, head: Declared | None, tip: Declared | None) -> Declared | None:
    """A value that the pull request changes wins; otherwise the tip's."""
    is_changed = (base and base.version) != (head and head.version)
    return head if is_changed or base == tip else tip


def _settle(
    states: list[Versions], config: Config, branch: str | None, tags: Iterable[str]
) -> list[Versions]:
    """Take the project's version from the config, else the files, else the branch, else a tag."""
    if config.version:
        return [replace(state, project=Declared(config.version, "config")) for state in states]
    if all(state.project or not state.is_complete for state in states):
        return states
    named = version_of_refs(states[-1].names, branch, tags)
    return [replace(state, project=state.project or named) for state in states]
