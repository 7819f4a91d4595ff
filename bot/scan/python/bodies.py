"""What the text of a function's body shows, without parsing it."""

import re

from bot.scan.python.outline import Function

# A longer body is taken to do something.
_SHORT_BYTES = 2000
_COMMENT = re.compile(rb"#.*")
_DOCSTRING = re.compile(rb"\s*r?(\"\"\"|'''|\"|')(.*?)\1", re.DOTALL)
_EMPTY = re.compile(rb"\s*(?:(?:pass|\.\.\.|return(?: None)?|del [\w, ]+)\s*)*")
_UNWRITTEN = re.compile(rb"raise NotImplementedError(?:\(.*\))?")
_DELEGATES = re.compile(rb"(?:return |await )?super\(\)\.(\w+)\([^()]*\)")
_OPENING_COMMENTS = re.compile(rb"(?:\s*+#.*+)*+")


def code_in(data: bytes) -> bytes:
    docstring = _DOCSTRING.match(data)
    return _COMMENT.sub(b"", data[docstring.end() :] if docstring else data)


def is_empty(function: Function, apart_from: str = "") -> bool:
    """Given the source of a skip, a body that only says that it is not written counts too."""
    code = _short_code(function, apart_from)
    return code is not None and bool(_EMPTY.fullmatch(code) or (apart_from and _UNWRITTEN.fullmatch(code)))


def only_delegates(function: Function, apart_from: str) -> bool:
    call = _DELEGATES.fullmatch(_short_code(function, apart_from) or b"")
    return bool(call and call[1].decode() == function.name)


def opening_remarks(function: Function) -> list[str]:
    """Return the comments from the first decorator to the first statement, and the docstring."""
    module = function.module
    opening = _OPENING_COMMENTS.match(module.data, function.body_start, function.end)
    start = opening.end() if opening else function.body_start
    last = function.line + module.data.count(b"\n", function.start, start)
    docstring = _DOCSTRING.match(module.data, start, function.end)
    said = [" ".join(docstring[2].decode(errors="replace").split())] if docstring else []
    return [*module.text().comments(function.outer_line, last), *said]


def _short_code(function: Function, apart_from: str) -> bytes | None:
    if function.end - function.body_start >= _SHORT_BYTES:
        return None
    return code_in(function.body.replace(apart_from.strip().encode(), b"")).strip()
