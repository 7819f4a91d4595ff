"""The fixes as a patch that `git apply` accepts."""

import difflib
import io
import re
from collections.abc import Iterable, Iterator
from hashlib import sha256

from bot.engine.fixes import FileFix
from bot.report.plain import has_log_command

_NEEDS_QUOTING = re.compile(rb'[\x00-\x1f"\\\x7f]')


def patch_of(fixes: Iterable[FileFix]) -> bytes:
    """A patch cannot be escaped, so one that holds a command to GitHub's runner tells it not to listen."""
    patch = b"".join(_lines(fixes))
    if not has_log_command(patch.decode(errors="replace")):
        return patch
    # No patch can hold its own hash. `git apply` and `patch` pass over both lines.
    token = sha256(patch).hexdigest().encode()
    return b"::stop-commands::%b\n%b::%b::\n" % (token, patch, token)


def _lines(fixes: Iterable[FileFix]) -> Iterator[bytes]:
    for fix in fixes:
        old, new = (io.BytesIO(data).readlines() for data in (fix.before, fix.after))
        old_name, new_name = (_name(f"{side}/{fix.path}") for side in "ab")
        for line in difflib.diff_bytes(difflib.unified_diff, old, new, old_name, new_name):
            yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"


def _name(path: str) -> bytes:
    name = path.encode(errors="surrogateescape")
    if _NEEDS_QUOTING.search(name):
        return b'"%b"' % _NEEDS_QUOTING.sub(lambda match: b"\\%03o" % match[0][0], name)
    # A tab tells `patch` where a name with spaces ends.
    return name + b"\t" if b" " in name else name
