"""The features that a suite's configuration can set, where its text settles that."""

import re
from collections.abc import Iterable

_LISTED = r"""\s*['"][^'"@%{]*['"]\s*"""
_PLAIN_USE = re.compile(
    rf"available_features\.(?:add|append|remove|discard)\({_LISTED}\)"
    rf"|available_features(?:\.update\(|\s*[+|]?=)\s*(?:set\()?[\[{{](?:{_LISTED},?)*\s*[\]}}]\)?[ \t]*$"
    rf"|['\"]\s+(?:not\s+)?in\s+config\.available_features",
    re.MULTILINE,
)
_HARMLESS_CALL = re.compile(
    r"\b(?:initialize\(lit_config,|(?:get|has)attr\()\s*config\b"
    r"|\bload_config\(\s*config,[^\n]*(?:\n[^\n]*)?lit\.cfg(?:\.py)?['\"]"
)
# Any of these lets code that we do not see add a feature.
_OPEN_END = re.compile(
    r"available_features|feature_config|\buse_lld\b|\b(?:exec|eval|execfile|globals|locals)\("
    r"|[(,=\[]\s*(?:llvm_)?config\s*(?:[,)\]]|$)|^\s*@(?!LIT_SITE_CFG_IN_HEADER@)\w+@",
    re.MULTILINE,
)
_COMMENT_LINE = re.compile(r"^[ \t]*#.*", re.MULTILINE)
_WORD = re.compile(r"""['"]([-+=.\w]+)['"]""")


def possible_features(configs: Iterable[str | None]) -> frozenset[str] | None:
    """Return every name that the files may add; None if one is unread, or may compute some."""
    names: set[str] = set()
    for text in configs:
        if text is None:
            return None
        code = _COMMENT_LINE.sub("", text)
        if _OPEN_END.search(_HARMLESS_CALL.sub("", _PLAIN_USE.sub("", code))):
            return None
        names.update(_WORD.findall(code))
    return frozenset(names)
