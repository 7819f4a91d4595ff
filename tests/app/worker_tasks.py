"""Tasks for the worker process that behave as a parser may on a bad file."""

import os
import threading
import time

from bot.errors import UnreadableError


def read_all(tree):
    found = {}
    for path, entry in tree.entries.items():
        try:
            data = tree.read(path)
        except UnreadableError as error:
            found[path] = str(error)
            continue
        if data == b"crash":
            os.abort()
        elif data == b"stall":
            time.sleep(600)
        elif data == b"grow":
            bytearray(2**31)
        elif data == b"raise":
            raise KeyError(entry.oid)
        found[path] = data
    return found


def follow(tree, path):
    """Each file names the next, as imports do."""
    while (text := tree.text(path)) in tree:
        path = text
    return text


def process_id():
    return os.getpid()


def read_slowly(tree, begun):
    """Each file passes a deadline of 3 s, or stays well under it. `begun` gets this process's id."""
    for path in tree.entries:
        try:
            data = tree.read(path)
        except UnreadableError:
            continue
        with begun.open("a") as log:
            print(os.getpid(), file=log)
        time.sleep(600 if data.startswith(b"stall") else 2)


def wait_for(file):
    while not file.exists():
        time.sleep(0.01)


_kept = []


def keep(mebibytes):
    _kept.append(b"x" * (mebibytes * 2**20))
    return os.getpid()


def _thread():
    return (
        "on the main thread"
        if threading.current_thread() is threading.main_thread()
        else "off the main thread"
    )


def _arrive(packed):
    return {"packed": packed, "unpacked": _thread()}


class Witness:
    """Comes back from the worker as a record of where the server packed and unpacked it."""

    def __init__(self, packed=None):
        self.packed = packed

    def __reduce__(self):
        return (_arrive, (self.packed,)) if self.packed else (Witness, (_thread(),))
