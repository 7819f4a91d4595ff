"""A new test that the pull request's CI never reports."""

from tests.app.samples import summary

PATH = "tests/test_pack.py"
OLD = "def test_pack(codec):\n    assert codec.pack(1)\n"
NEW = f"{OLD}\n\ndef test_unpack(codec):\n    assert codec.unpack(b'1')\n"
NOTE = "No CI job reports a result for the new test `test_unpack`"


def log(name):
    return {"test": f"{PATH}::{name} PASSED [100%]\n===== 1 passed in 0.02s ====="}


def test_the_note_comes_once_ci_has_finished_and_goes_when_a_job_runs_the_test(app):
    pull = app.create_repo({PATH: OLD}).open_pull({PATH: NEW})
    run = pull.start_run()
    app.settle()
    assert pull.bot_comments == []

    run.finish(logs=log("test_pack"))
    app.settle()
    assert NOTE in summary(pull).body

    pull.run_ci(workflow="GPU", logs=log("test_unpack"))
    app.settle()
    assert NOTE not in summary(pull).body
