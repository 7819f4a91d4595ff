"""Turn an example, written as a diff, into the pull request that it describes."""

from collections.abc import Mapping
from textwrap import dedent

from bot.snapshot import FetchedBlobs, Snapshot, Tree


def diff_lines(text: str) -> list[str]:
    """Return the lines of an example file, each starting with a space, `+` or `-`."""
    lines = dedent(text).strip("\n").split("\n")
    if any(line.startswith(("+", "-")) for line in lines):
        return [line or " " for line in lines]
    return [f" {line}" for line in lines]


def snapshot_of(files: Mapping[str, str]) -> Snapshot:
    blobs = FetchedBlobs()
    base, head = (Tree.of(_side(files, without), blobs) for without in "+-")
    return Snapshot(base, head, tip=base)


def _side(files: Mapping[str, str], without: str) -> dict[str, str]:
    texts = {
        path: "".join(f"{line[1:]}\n" for line in diff_lines(text) if line[0] != without)
        for path, text in files.items()
    }
    return {path: text for path, text in texts.items() if text.strip()}
