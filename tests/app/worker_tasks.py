"""Tasks for the worker process that behave as a parser may on a bad file."""

import os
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
