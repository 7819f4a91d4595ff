"""What a Java expression or a condition of JUnit 5 says of the platform, of CI and of the version of Java."""

import re
from typing import cast

from tree_sitter import Node

from bot.conditions import Condition, InCI, Operator, Unknown, VersionCheck, all_of, any_of, negate
from bot.scan.braces.systems import flag_meaning
from bot.scan.java.outline import Annotation, JavaFile
from bot.syntax.braces import parts, spelled
from bot.vocabulary.platforms import on_system

_OS_NAME = re.compile(
    r'(?:System\.getProperty\("os\.name"(?:, "\w*")?\)|(?:\w+\.)?(?:getOsName\(\)|OS_NAME))'
    r"(?:\.toLowerCase\([\w.]*\))?"
    r'\.(?:contains|startsWith|equals\w*)\("(?i:(win|mac|linux))[\w ]*"\)'
)
_CURRENT_OS = re.compile(r"OS\.(\w+)\.isCurrentOs\(\)")
_VARIABLE = re.compile(r'System\.getenv\("(\w+)"\) ([=!])= null')
_FEATURE = re.compile(r"Runtime\.version\(\)\.(?:feature|major)\(\) ([<>]=?|[=!]=) (\d{1,3})")
_AT_LEAST = re.compile(r"(?:\w+\.)?isJavaVersionAt(Least|Most)\((?:\w+\.)?JAVA_(?:1_)?(\d{1,3})\)")
_JRE = re.compile(r"(?:JRE\.)?(?:JAVA_)?(\d{1,3})")


class JavaMeaning:
    def __init__(self, file: JavaFile) -> None:
        self._source, self._vocabulary = file.source, file.vocabulary

    def __call__(self, node: Node) -> Condition | None:
        text = spelled(node, self._source)
        if match := _OS_NAME.fullmatch(text) or _CURRENT_OS.fullmatch(text):
            return self._on(match[1])
        if (match := _VARIABLE.fullmatch(text)) and match[1] in self._vocabulary.ci_variables:
            return InCI() if match[2] == "!" else negate(InCI())
        if match := _FEATURE.fullmatch(text):
            return _java(cast(Operator, match[1]), match[2])
        if match := _AT_LEAST.fullmatch(text):
            return _java(">=" if match[1] == "Least" else "<=", match[2])
        is_name = re.fullmatch(r"[\w.]+(?:\(\))?", text)
        return flag_meaning(text.removesuffix("()"), self._vocabulary) if is_name else None

    def _on(self, name: str) -> Condition:
        system = name.rpartition(".")[2].lower()
        return on_system("macos" if system == "mac" else system, self._vocabulary)

    def of_annotation(self, annotation: Annotation, text: str) -> Condition:
        """Return when it matches, be it one that enables or one that disables."""
        subject = re.sub("^(?:En|Dis)abled", "", annotation.name)
        given = {key: self._listed(value) for key, value in annotation.values.items()}
        if subject == "OnOs" and "value" in given:
            chips = [Unknown(f"on {' or '.join(given['architectures'])}")] if "architectures" in given else []
            return all_of([any_of(map(self._on, given["value"])), *chips])
        signs: dict[str, Operator] = {"value": "==", "versions": "==", "min": ">=", "max": "<="}
        releases = [
            (signs.get(key.removesuffix("Version")), _JRE.fullmatch(each))
            for key, listed in given.items()
            for each in listed
            if key != "disabledReason"
        ]
        if subject in ("OnJre", "ForJreRange") and releases and all(all(pair) for pair in releases):
            checks = (_java(sign, match[1]) for sign, match in releases if sign and match)
            return any_of(checks) if subject == "OnJre" else all_of(checks)
        named, matches = (given.get(key, [""])[0].strip('"') for key in ("named", "matches"))
        is_ci = named in self._vocabulary.ci_variables and matches in ("true", ".*", ".+")
        return InCI() if subject == "IfEnvironmentVariable" and is_ci else Unknown(text)

    def _listed(self, value: Node) -> list[str]:
        listed = parts(value) if value.type.endswith("array_initializer") else []
        return [self._source.text(each) for each in listed or [value]]


def _java(sign: Operator, release: str) -> VersionCheck:
    return VersionCheck("java", sign, (int(release),), digits=1)
