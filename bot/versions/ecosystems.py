"""What the manifests of Go, npm, Cargo, Maven and Gradle declare. Each reader gets them nearest first."""

import json
import re
import tomllib
from collections.abc import Sequence
from typing import Any, NamedTuple
from xml.etree import ElementTree

from bot.syntax.constants import Located
from bot.versions.files import project_version
from bot.versions.model import Declared, Versions
from bot.versions.order import parse_release, point
from bot.versions.quantities import normalise

# Before this, the line named a dialect, and older toolchains still built the module.
_GO_ENFORCES = (1, 21)
_LOWER_BOUND = re.compile(r"\s*(?:>=?|\^|~|=)?\s*v?(\d+(?:\.\d+){0,2})")
_JAVA_PROPERTIES = (
    "maven.compiler.release",
    "maven.compiler.source",
    "maven.compiler.target",
    "java.version",
)
_GRADLE_JAVA = re.compile(
    r"(?:^|\{)[ \t]*(?:[\w.]*(?:source|target)Compatibility|options\.release)"
    r"\W+(?:set\(|JavaVersion\.VERSION_)?([\d._]+)",
    re.MULTILINE,
)
_GRADLE_VERSION = re.compile(r"""^[ \t]*version[ \t]*=?[ \t]*['"]?(\d[\w.-]*)['"]?[ \t]*$""", re.MULTILINE)


class ManifestText(NamedTuple):
    path: str
    text: str

    def declares(self, key: str, written: str, version: str | None = None) -> Declared:
        """Cite the line that has both the key and what is written for it."""
        lines = enumerate(self.text.split("\n"), 1)
        line = next((number for number, text in lines if key in text and written in text), None)
        return Declared(version or written, "file", self.path, line)

    def project(self, written: object) -> Declared | None:
        if not isinstance(written, str):
            return None
        return project_version(Located(written, self.path, self.declares("version", written).line or 1))


def _versions(name: object, project: Declared | None, quantity: str, floor: Declared | None) -> Versions:
    names = (normalise(name.rpartition("/")[2]),) if isinstance(name, str) and name else ()
    return Versions(names, project, {quantity: floor} if floor and floor.release else {})


def read_go(manifests: Sequence[ManifestText]) -> Versions:
    """A module's version is that of its tag."""
    own = manifests[0]
    module = re.search(r'^module\s+"?([^\s"]+?)(?:/v\d+)?"?\s*(?://.*)?$', own.text, re.MULTILINE)
    line = re.search(r"^go\s+(\S+)", own.text, re.MULTILINE)
    release = parse_release(line[1]) if line else None
    floor = own.declares("go ", line[1]) if line and release and release.numbers >= _GO_ENFORCES else None
    return _versions(module and module[1], None, "go", floor)


def read_npm(manifests: Sequence[ManifestText]) -> Versions:
    """A private package inside another is a part of it, such as an app for its tests."""
    packages = [(each, json.loads(each.text)) for each in manifests]
    own, package = next((pair for pair in packages if not pair[1].get("private")), packages[-1])
    floor = None
    for each, fields in packages:
        if ranges := fields.get("engines", {}).get("node"):
            bounds = [_LOWER_BOUND.match(way) for way in ranges.split("||")]
            lowest = min((bound[1] for bound in bounds if bound), key=_height, default="")
            floor = each.declares('"node"', ranges, lowest) if all(bounds) else None
            break
    return _versions(package.get("name"), own.project(package.get("version")), "node", floor)


def read_cargo(manifests: Sequence[ManifestText]) -> Versions:
    tables = [(each, tomllib.loads(each.text)) for each in manifests]
    own = tables[0][1].get("package", {})

    def inherited(key: str) -> tuple[ManifestText, Any]:
        if not isinstance(own.get(key), dict):
            return manifests[0], own.get(key)
        shared = ((each, table["workspace"]) for each, table in tables if "workspace" in table)
        return next(((each, it.get("package", {}).get(key)) for each, it in shared), (manifests[0], None))

    (versioned, version), (bounded, rust) = inherited("version"), inherited("rust-version")
    floor = bounded.declares("rust-version", rust) if rust else None
    return _versions(own.get("name"), versioned.project(version), "rust", floor)


def read_java(manifests: Sequence[ManifestText]) -> Versions:
    if manifests[0].path.endswith("pom.xml"):
        return _read_maven([each for each in manifests if each.path.endswith("pom.xml")])
    projects = (each.project(match[1]) for each in manifests for match in _GRADLE_VERSION.finditer(each.text))
    floor = None
    for each in manifests:
        if found := _GRADLE_JAVA.findall(each.text):
            written = min(found, key=lambda text: _height(_java_release(text)))
            floor = each.declares("", written, _java_release(written))
            break
    return _versions(None, next(filter(None, projects), None), "java", floor)


def _read_maven(manifests: Sequence[ManifestText]) -> Versions:
    """A profile is left alone: it holds for some builds only."""
    poms = [(each, ElementTree.fromstring(each.text.lstrip())) for each in manifests]
    properties = {
        element.tag.rpartition("}")[2]: (each, (element.text or "").strip())
        for each, pom in reversed(poms)
        for element in pom.findall("{*}properties/*")
    }

    def expanded(each: ManifestText, written: str) -> tuple[ManifestText, str]:
        return properties.get(written[2:-1], (each, "")) if written.startswith("${") else (each, written)

    named = ((each, text.strip()) for each, pom in poms if (text := pom.findtext("{*}version")))
    versioned, version = expanded(*next(named, (manifests[0], "")))
    compilers = (
        (each, text.strip())
        for each, pom in poms
        for plugin in pom.findall("{*}build//{*}plugin[{*}artifactId='maven-compiler-plugin']")
        for key in ("release", "source")
        if (text := plugin.findtext(f"{{*}}configuration/{{*}}{key}"))
    )
    floors = (expanded(*pair) for pair in (*compilers, *filter(None, map(properties.get, _JAVA_PROPERTIES))))
    floor = next(
        (each.declares(">", f">{text}<", _java_release(text)) for each, text in floors if text), None
    )
    return _versions(poms[0][1].findtext("{*}artifactId"), versioned.project(version), "java", floor)


def _java_release(written: str) -> str:
    """Java 8 is also written `1.8` and `1_8`."""
    return re.sub(r"^1[._]", "", written)


def _height(version: str) -> tuple[int, ...]:
    release = parse_release(version)
    return point(release.numbers if release else ())
