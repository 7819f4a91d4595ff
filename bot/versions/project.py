"""Put together what the files of one tree declare."""

import posixpath
from collections.abc import Iterable
from typing import TypeVar

from bot.config.model import Config
from bot.snapshot import Tree
from bot.versions.files import Files, join, project_version
from bot.versions.layout import is_variant, main_subfolder, project_folders
from bot.versions.manifests import Manifest, read_pyproject, read_setup_cfg, read_setup_py
from bot.versions.model import Declared, Versions
from bot.versions.quantities import normalise
from bot.versions.requirements import floor_of, height, minimums_of, read_requirements
from bot.versions.version_files import VersionFiles

_Value = TypeVar("_Value")


def read_project(tree: Tree, config: Config) -> Versions:
    files = Files(tree)
    folders = project_folders(tree.entries)
    project = _Project(files, "")
    if not project.is_declared and not files.unreadable and (subfolder := main_subfolder(folders)):
        project = _Project(files, subfolder)
        # Its manifest speaks for the tests beside it, but not for other packages there.
        folders = {*folders, *_top_level_packages(tree)}
    if config.version_file:
        version = project.version_files.in_file(join(config.version_file))
    else:
        version = project.version()
    minimums = project.minimums()
    return Versions(
        names=tuple(dict.fromkeys(map(normalise, filter(None, (project.name, *config.names))))),
        project=version,
        minimums=minimums,
        other_projects=tuple(sorted(folders - {"", project.folder})),
        is_complete=not files.unreadable,
        unread=files.unread,
    )


def _top_level_packages(tree: Tree) -> list[str]:
    places = (path.partition("/") for path in tree.entries if path.endswith("/__init__.py"))
    return [folder for folder, _, rest in places if rest == "__init__.py" and "test" not in folder]


class _Project:
    def __init__(self, files: Files, folder: str):
        self.folder = folder
        self.version_files = VersionFiles(files, folder)
        self._files = files
        self._manifests: list[Manifest] = []
        if text := files.text(path := join(folder, "pyproject.toml")):
            self._manifests.append(read_pyproject(path, text))
        if text := files.text(path := join(folder, "setup.cfg")):
            self._manifests.append(read_setup_cfg(path, text))
        if text := files.text(path := join(folder, "setup.py")):
            self._manifests.append(read_setup_py(path, text, self.version_files.constant))
        self.is_declared = any(m.name or m.python or m.lists_dependencies for m in self._manifests)
        broken = self._note_broken(self._manifests)
        if not self.is_declared:
            files.unreadable.update(broken)
        self._has_all_manifests = not any(posixpath.dirname(path) == folder for path in files.unreadable)
        self.name = _first(manifest.name for manifest in self._manifests)
        if not self.name and self._has_all_manifests:
            self.name = self.version_files.only_package()

    def version(self) -> Declared | None:
        sources = self.version_files
        for manifest in self._manifests:
            version = (
                (manifest.version and project_version(manifest.version))
                or (manifest.version_file and sources.in_file(manifest.version_file))
                or (manifest.version_attribute and sources.at_attribute(manifest.version_attribute))
            )
            if version:
                return version
        return sources.of_project(self.name) if self.name else None

    def minimums(self) -> dict[str, Declared]:
        minimums = self.version_files.minimums() | self._floors(self._manifests)
        # A floor holds only if it holds for each kind of hardware that has a manifest of its own.
        prefix = f"{self.folder}/" if self.folder else ""
        for path in self._files.tree.entries:
            if path.startswith(f"{prefix}pyproject") and is_variant(path.removeprefix(prefix)):
                variant = [read_pyproject(path, self._files.text(path) or "")]
                self._note_broken(variant)
                theirs = self._floors(variant)
                minimums = {
                    name: min(floor, theirs[name], key=height)
                    for name, floor in minimums.items()
                    if name in theirs
                }
        return minimums

    def _note_broken(self, manifests: list[Manifest]) -> list[str]:
        broken = {m.broken.path: m.broken.why for m in manifests if m.broken}
        self._files.faults |= broken
        return list(broken)

    def _floors(self, manifests: list[Manifest]) -> dict[str, Declared]:
        specifier = _first(manifest.python for manifest in manifests)
        python = floor_of(specifier.text, specifier) if specifier else None
        paths = [path for m in manifests for path in m.requirement_files if path in self._files.tree]
        if not paths and self._has_all_manifests and not any(m.lists_dependencies for m in manifests):
            paths = [join(self.folder, "requirements.txt")]
        requirements = [item for manifest in manifests for item in manifest.requirements]
        requirements += [item for path in paths for item in read_requirements(self._files, path, set())]
        return minimums_of(requirements, python) | ({"python": python} if python else {})


def _first(values: Iterable[_Value | None]) -> _Value | None:
    return next(filter(None, values), None)
