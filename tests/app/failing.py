"""Pull requests whose check fails, one for each kind of ground."""

from tests.app.commanding import CONFIG

PATH = "tests/test_pack.py"
TEST = f"{PATH}::test_round_trip"
ENABLED = "import pytest\n\n\ndef test_round_trip(codec):\n    assert codec.unpack(codec.pack(-1)) == -1\n"
DISABLED = ENABLED.replace("def ", '@pytest.mark.skip(reason="loses the sign")\ndef ')
UNEXPLAINED = ENABLED.replace("def ", "@pytest.mark.skip\ndef ")
PASSED = f"{TEST} PASSED [100%]\n===== 1 passed in 0.02s ====="
SKIPPED = f"{TEST} SKIPPED (no codec) [100%]\n===== 1 skipped in 0.02s ====="
FAILED = f"FAILED {TEST} - assert 255 == -1\n===== 1 failed in 0.02s ====="
STRICT = "fail_on: warning\n"


def enabling(app, config=STRICT, **options):
    """It fails for want of results."""
    return app.create_repo({PATH: DISABLED, CONFIG: config}).open_pull({PATH: ENABLED}, fork=True, **options)


def enabling_on_rocm(app, **options):
    """CI, which has no such device, still skips the test."""
    after = ENABLED.replace("import pytest", "import pytest\nfrom jax._src import test_util as jtu")
    before = after.replace("def ", '@jtu.skip_on_devices("rocm")\ndef ')
    pull = app.create_repo({PATH: before, CONFIG: STRICT}).open_pull({PATH: after}, **options)
    pull.run_ci(logs={"test": SKIPPED})
    return pull


def unexplained(app, config=STRICT, text=UNEXPLAINED, **options):
    return app.create_repo({PATH: ENABLED, CONFIG: config}).open_pull({PATH: text}, fork=True, **options)


def failed_in_ci(app, log=FAILED, **options):
    """Another job passes the test, and so does the author."""
    with app.github.lock:
        pull = enabling(app, **{"body": PASSED, **options})
        pull.run_ci(workflow="CPU", logs={"test": PASSED if log == FAILED else SKIPPED})
        pull.run_ci("failure", logs={"test": log})
    return pull


def skipped_in_ci(app):
    return failed_in_ci(app, SKIPPED)


def failed_as_pasted(app):
    with app.github.lock:
        pull = enabling(app, "rules: {failing-results: error}")
        pull.comment(FAILED)
    return pull


def strict_by_organisation(app):
    repo = app.create_repo({PATH: ENABLED})
    app.github.create_repo(f"{repo.owner.login}/.github", {CONFIG: STRICT})
    return repo.open_pull({PATH: UNEXPLAINED})


def waived_by_its_author(app, **options):
    waiver = "# skipwarden: ignore[missing-reason] it is obvious\n@pytest"
    return unexplained(app, text=UNEXPLAINED.replace("@pytest", waiver), **options)


def citing_a_closed_issue(app):
    repo = app.create_repo({PATH: ENABLED, CONFIG: "rules: {expired-skip: error}"})
    repo.open_issue().close()
    return repo.open_pull({PATH: DISABLED.replace("the sign", "the sign, see #1")})


def verdict(app, pull):
    app.settle()
    return pull.check.conclusion
