"""Replace a file on disk in one step."""

import os
import stat
import tempfile
from contextlib import suppress
from pathlib import Path

from bot.errors import InputError

_WRITABLE = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


def replace_file(file: Path, before: bytes, after: bytes) -> None:
    """Keep its mode and owner. Whatever goes wrong, the file is whole: the old one or the new."""
    temporary = None
    try:
        details = file.lstat()
        # A rename asks only for the folder's permission, and root may write anything.
        if not details.st_mode & _WRITABLE or not os.access(file, os.W_OK):
            raise InputError(f"{file} is read-only, and was left alone")
        handle, name = tempfile.mkstemp(dir=file.parent, prefix=".skipwarden-")
        temporary = Path(name)
        with os.fdopen(handle, "wb") as stream:
            stream.write(after)
            stream.flush()
            os.fsync(handle)
        with suppress(PermissionError, AttributeError):  # Only root can give a file away; Windows cannot.
            os.chown(temporary, details.st_uid, details.st_gid)
        temporary.chmod(stat.S_IMODE(details.st_mode))
        if not stat.S_ISREG(details.st_mode) or file.read_bytes() != before:
            raise InputError(f"{file} changed meanwhile, and was left alone")
        temporary.replace(file)
    except OSError as error:
        raise InputError(f"cannot write {file}: {error.strerror}") from error
    finally:
        if temporary:
            temporary.unlink(missing_ok=True)
