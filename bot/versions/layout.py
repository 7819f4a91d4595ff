"""What paths alone tell about where a project declares things."""

import posixpath
from collections.abc import Iterable

MANIFESTS = ("pyproject.toml", "setup.cfg", "setup.py")
VERSION_MODULES = ("version.py", "_version.py", "__about__.py", "__version__.py")
PLAIN_VERSION_FILES = ("VERSION", "VERSION.txt", "version.txt")
SOURCE_FOLDERS = ("", "src", "lib", "python")

_NOT_THE_PROJECT = {"doc", "docs", "example", "examples", "test", "tests", "tools", "scripts", "benchmarks"}


def project_folders(paths: Iterable[str]) -> set[str]:
    """Return each folder that has a manifest; the root is the empty string."""
    split = (posixpath.split(path) for path in paths if path.endswith(MANIFESTS))
    return {folder for folder, name in split if name in MANIFESTS}


def main_subfolder(folders: Iterable[str]) -> str | None:
    """Return the folder of the project, should the root turn out to declare none."""
    top = {folder for folder in folders if folder and "/" not in folder} - _NOT_THE_PROJECT
    if "python" in top:
        return "python"
    return top.pop() if len(top) == 1 else None


def is_variant(name: str) -> bool:
    """Tell a manifest that a build copies over pyproject.toml, such as `pyproject_cpu.toml`."""
    return name.startswith(("pyproject_", "pyproject-")) and name.endswith(".toml") and "/" not in name


def may_declare(path: str, folder: str) -> bool:
    """Tell whether a file could hold a version or a floor of the project in `folder`."""
    prefix = f"{folder}/" if folder else ""
    if not path.startswith(prefix):
        return False
    relative = path.removeprefix(prefix)
    *parents, name = relative.split("/")
    if relative in MANIFESTS or is_variant(relative):
        return True
    if parents and parents[0] in SOURCE_FOLDERS:
        del parents[0]
    if len(parents) > 2 or _NOT_THE_PROJECT.intersection(parents):
        return False
    stem, extension = posixpath.splitext(name.lower())
    if "requirements" in relative.lower():
        return extension in (".txt", ".in") and "lock" not in stem
    if name == "__init__.py":
        return len(parents) == 1
    return stem.strip("_") in ("version", "about", "meta", "metadata", "release", "pkginfo")
