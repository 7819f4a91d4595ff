import os

import pytest

from bot.errors import InputError, UnreadableError
from bot.folder import folder_tree, without_environments

KEPT = ["pyvenv.cfg", "tests/env/test_a.py", "tests/test_b.py"]
LEFT_OUT = ["any/pyvenv.cfg", "any/x.py", "c/conda-meta/h", "c/x.py", "node_modules/x.py", "a/.tox/x.py"]


def test_environments_are_known_by_what_they_hold(tmp_path):
    for path in KEPT + LEFT_OUT:
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(path)
    tree = folder_tree(tmp_path)
    assert [tree.text(path) for path in tree.entries] == KEPT
    assert without_environments(KEPT + LEFT_OUT) == KEPT


def test_a_loop_of_links_and_a_pipe_do_not_hang(tmp_path):
    (tmp_path / "loop").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "pipe.py")
    tree = folder_tree(tmp_path)
    for path, why in (("loop", "symbolic link"), ("pipe.py", "not a regular file")):
        with pytest.raises(UnreadableError, match=why):
            tree.read(path)


def test_a_missing_folder(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        folder_tree(tmp_path / "missing")
