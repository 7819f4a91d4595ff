"""TOML and INI files. One that does not parse is refused with its line."""

import configparser
import re
import tomllib
from typing import Any

from bot.errors import TooDeepError, UnreadableError


def parse_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except ValueError as error:
        raise _invalid("TOML", error) from None
    except RecursionError:
        raise TooDeepError from None


def parse_ini(text: str, parser: configparser.ConfigParser) -> None:
    """Fill a parser that is set up for the dialect."""
    try:
        parser.read_string(text)
    except configparser.Error as error:
        raise _invalid("INI", error) from None


def _invalid(language: str, error: Exception) -> UnreadableError:
    """The parsers give the line only in their message, whose rest may quote the file."""
    line = re.search(r"\bline:? +(\d+)", str(error))
    return UnreadableError(f"not valid {language}{f' on line {line[1]}' if line else ''}")
