"""Tell, without loading any scanner, that a commit holds only files that none of them reads.

The pre-commit hook runs on every commit, and loading the engine is most of its time. The list names what
is known to be harmless, so a new scanner's files are reviewed without an entry here. A test holds it
against every scanner.
"""

import os
import re
from pathlib import Path

from bot.git.process import Git

SUFFIXES = (
    *(".md", ".markdown", ".rst", ".adoc", ".pdf", ".po", ".css", ".scss"),
    *(".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".ico", ".woff", ".woff2", ".ttf"),
)
_MAY_HOLD_A_VERSION = re.compile(
    r"(?:^|/)_*(?:version|about|meta|metadata|release|pkginfo)_*\.\w+$", re.IGNORECASE
)
# A lit suite chooses its tests' suffixes itself.
_LIT_CONFIGS = ":(top,glob)**/lit.*cfg*"
_OUR_CONFIG = ":(top,icase).github/skipwarden.y*ml"


def is_prose(path: str) -> bool:
    return path.endswith(SUFFIXES) and not _MAY_HOLD_A_VERSION.search(path)


def only_prose_is_staged() -> bool:
    """Any doubt, such as an error of git's, is for the full review to settle."""
    git = Git(Path(), os.environ)
    staged = git.attempt("diff-index", "--cached", "--name-only", "-z", "--no-renames", "HEAD", "--", ":/")
    paths = os.fsdecode(staged.stdout).split("\0")[:-1]
    if not paths or not all(map(is_prose, paths)):
        return False
    # A merge is reviewed against the other branch, from which more may differ.
    if git.attempt("rev-parse", "--quiet", "--verify", "MERGE_HEAD").returncode != 1:
        return False
    listed = git.attempt("ls-files", "-z", "--full-name", "--", _LIT_CONFIGS, _OUR_CONFIG)
    configs = os.fsdecode(listed.stdout).split("\0")[:-1]
    suites = tuple(path[: path.rfind("/") + 1] for path in configs if "/lit." in f"/{path}")
    if listed.returncode or any(path.startswith(suites) for path in paths):
        return False
    if len(suites) == len(configs):
        return True
    # The config may name any file as the version's, or fail every commit while it cannot be read.
    words = {"fail_on_unread", *(path.rpartition("/")[2] for path in paths)}
    search = ("grep", "--cached", "--quiet", "--fixed-strings", *(f"-e{word}" for word in words))
    return git.attempt(*search, "--", _OUR_CONFIG).returncode == 1
