"""Keep users' text from being a command to a terminal, or to the CI runner that reads our output.

GitHub's runner obeys `::name` after a line's indentation, and `##[name]` anywhere. Azure's and
TeamCity's obey `##vso[` and `##teamcity[`.
"""

import re

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# Each match ends with the one character that has to be spelled another way. Each branch starts with a
# literal, which lets the search skip ahead.
_COMMAND = re.compile(r"\n[^\S\r\n]*:(?=:)|\r[^\S\r\n]*:(?=:)|##[a-zA-Z]*\[")


def printable(text: str) -> str:
    """Unlike `one_line`, keep the spaces: this is for source code and paths."""
    return _UNPRINTABLE.sub("\ufffd", text.expandtabs(4))


def command_lines(command: str) -> list[str]:
    return [printable(line) for line in command.split("\n")] if command else []


def has_log_command(text: str) -> bool:
    return _COMMAND.search(f"\n{text}") is not None


def without_log_commands(text: str, escape: str = "\\{:c}") -> str:
    """`escape` formats a character's code, for a language that can spell it without loss."""
    return _COMMAND.sub(lambda match: match[0][:-1] + escape.format(ord(match[0][-1])), f"\n{text}")[1:]
