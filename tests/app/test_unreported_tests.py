"""A new test that the pull request's CI never reports."""

from tests.app.samples import summary

PATH = "tests/test_pack.py"
OLD = "def test_pack(codec):\n    assert codec.pack(1)\n"
NEW = f"{OLD}\n\ndef test_unpack(codec):\n    assert codec.unpack(b'1')\n"
LOG = f"{PATH}::test_pack PASSED [100%]\n===== 1 passed in 0.02s ====="


def test_the_note_comes_once_ci_has_finished(app):
    pull = app.create_repo({PATH: OLD}).open_pull({PATH: NEW})
    app.settle()
    assert pull.bot_comments == []

    pull.run_ci(logs={"test": LOG})
    app.settle()
    assert "No CI job reports a result for the new test `test_unpack`" in summary(pull).body
