"""Versions that are written in a file of their own, or in the package."""

import posixpath
import re
from collections.abc import Iterable

from bot.syntax.constants import Located
from bot.versions.files import Files, join, project_version
from bot.versions.layout import PLAIN_VERSION_FILES, SOURCE_FOLDERS, VERSION_MODULES
from bot.versions.model import Declared
from bot.versions.module import NOT_PYTHON, VersionModule
from bot.versions.quantities import normalise

_NAMES = ("__version__", "version", "VERSION", "_version")
_MINIMUM = re.compile(r"_*min(?:imum)?_(\w+)_version", re.IGNORECASE)


class VersionFiles:
    def __init__(self, files: Files, folder: str):
        self._files = files
        self._folder = folder
        self._modules: dict[str, VersionModule] = {}

    def in_file(self, path: str, names: Iterable[str] = _NAMES) -> Declared | None:
        if path.endswith(".py"):
            values = filter(None, map(self._module(path).named, names))
        else:
            lines = enumerate((self._files.text(path) or "").split("\n"), 1)
            values = filter(None, (_plain_version(line, path, number) for number, line in lines))
        return next(filter(None, (project_version(value) for value in values)), None)

    def at_attribute(self, dotted: str) -> Declared | None:
        module, _, name = dotted.rpartition(".")
        stem = module.replace(".", "/")
        paths = self._existing(f"{stem}.py", f"{stem}/__init__.py")
        return self.in_file(paths[0], [name]) if paths else None

    def of_project(self, project: str) -> Declared | None:
        """Look where projects keep their version by custom."""
        package = self._package(project)
        plain = self._existing(*PLAIN_VERSION_FILES, *(f"{package}/{name}" for name in PLAIN_VERSION_FILES))
        # All are read before one is chosen, so that one pass asks for them all.
        found = [self.in_file(path) for path in (*self._version_modules(project), *plain)]
        if version := next(filter(None, found), None):
            return version
        if self._files.unreadable:
            return None
        paths = self._existing(f"{package}/__init__.py", f"{package}.py")
        return self.in_file(paths[0], ["__version__"]) if paths else None

    def constant(self, project: str, name: str) -> Located | None:
        modules = [self._module(path) for path in self._version_modules(project)]
        return next(filter(None, (module.named(name) for module in modules)), None)

    def minimums(self) -> dict[str, Declared]:
        """Return floors such as `_minimum_numpy_version`, from the version modules read so far."""
        return {
            normalise(match[1]): floor
            for module in self._modules.values()
            if not module.path.endswith("__init__.py")
            for name in module.assigned
            if (match := _MINIMUM.fullmatch(name))
            and (value := module.named(name))
            and (floor := project_version(value))
        }

    def only_package(self) -> str | None:
        """Name a project that has no manifest after its one package with a version module."""
        packages = {
            parts[-2]
            for path in self._files.tree.entries
            if path.endswith(VERSION_MODULES)
            and (parts := path.split("/"))[-1] in VERSION_MODULES
            and len(parts) > 1
            and "/".join(parts[:-2]) in SOURCE_FOLDERS
        }
        packages -= {"test", "tests", "tools", "scripts", "docs"}
        return packages.pop() if len(packages) == 1 else None

    def _package(self, project: str) -> str:
        """Return the import name, which may differ from the distribution's in case and punctuation."""
        names = [project.replace("-", "_"), normalise(project).replace("-", "_"), project.replace("-", "/")]
        files = ("__init__.py", *VERSION_MODULES)
        return next((n for n in names if self._existing(*(f"{n}/{file}" for file in files))), names[0])

    def _version_modules(self, project: str) -> list[str]:
        package = self._package(project)
        return self._existing(
            *(posixpath.join(package, inner, name) for inner in ("", "_src") for name in VERSION_MODULES)
        )

    def _existing(self, *names: str) -> list[str]:
        paths = (join(self._folder, source, name) for source in SOURCE_FOLDERS for name in names)
        return [path for path in paths if path in self._files.tree]

    def _module(self, path: str) -> VersionModule:
        if path not in self._modules:
            self._modules[path] = VersionModule(path, self._files.text(path) or "")
            # A package's `__init__.py` is only a guess at where the version is.
            if self._modules[path].is_broken and not path.endswith("__init__.py"):
                self._files.faults[path] = NOT_PYTHON
        return self._modules[path]


def _plain_version(line: str, path: str, number: int) -> Located | None:
    """Read `1.2.3`, or `version = "1.2.3"` as TOML, JSON, YAML and shell write it."""
    match = re.fullmatch(
        r"""(?:["']?_*version_*["']?\s*[=:]\s*)?["']?([\w.+-]+)["']?,?""", line.strip(), re.I
    )
    return Located(match[1], path, number) if match else None
