"""`skipwarden audit --platform`, `--runs-on`, `--class` and `--test`."""

import pytest

from tests.support import GitRepo, run_cli, run_json

REGISTER = "from sglang.test.ci.ci_register import register_amd_ci, register_cuda_ci\n"
CUDA, ROCM = 'register_cuda_ci(est_time=5, suite="a")\n', 'register_amd_ci(est_time=5, suite="b"{})\n'
FILES = {
    "tests/oven_test.py": """
        import jax, unittest
        from jax._src import test_util as jtu
        class OvenTest(unittest.TestCase):
            @jtu.skip_on_devices("rocm")
            def test_not_rocm(self): assert 1
            @jtu.skip_on_devices("gpu")
            def test_no_gpu(self): assert 1
            @jtu.skip_on_devices("tpu")
            def test_not_tpu(self): assert 1
            @unittest.skip("flaky")
            @jtu.skip_on_devices("rocm")
            def test_nowhere(self): assert 1
            def test_some_types(self):
                if jtu.is_device_rocm() and self.dtype == "f8":
                    self.skipTest("crashes, see #3")
            @unittest.skipIf(jax.device_count() < 2, "needs two")
            def test_alike(self): assert 1
            def test_listed(self): assert 1
            def test_multi(self): assert 1
            @unittest.skipIf(jtu.is_device_rocm, "broken on ROCm, see #4")
            def test_uncalled(self): assert 1
    """,
    "ci/run_rocm.sh": r"""
        pytest tests \
          -k 'not test_listed' \
          --deselect tests/oven_test.py::OvenTest::test_multi
    """,
    "ci/run_cuda.sh": "pytest tests --deselect tests/oven_test.py::OvenTest::test_multi\n",
    "test/registered/test_cuda.py": f"{REGISTER}{CUDA}def test_a(): assert 1\n",
    "test/registered/test_both.py": f"{REGISTER}{CUDA}{ROCM.format('')}def test_b(): assert 1\n",
    "test/registered/test_off.py": REGISTER
    + CUDA
    + ROCM.format(", disabled='hangs'")
    + "def test_c(): assert 1\n",
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    repo = GitRepo(tmp_path_factory.mktemp("kiln"))
    repo.commit(FILES)
    return repo.path


def report(project, *flags):
    return run_json("audit", *flags, cwd=project)


def places(found):
    return {f"{site['path'].rpartition('/')[2]}:{site['line']}" for site in found}


def lines(*numbers):
    return {f"oven_test.py:{number}" for number in numbers}


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("--platform TPU", lines(8, 10, 16, 20)),
        ("--platform nvidia", lines(6, 10, 16, 20) | {"run_cuda.sh:1"}),
        (
            "--platform amd",
            lines(4, 6, 10, 11, 15, 16, 20) | {"run_rocm.sh:2", "run_rocm.sh:3", "test_off.py:3"},
        ),
        ("--platform tpu --class gate", lines(8, 16)),
        ("--class flaky,broken", lines(10, 15, 20) | {"test_off.py:3"}),
        ("--class flaky --class due", lines(10)),
        ("--test test_nowhere --test test_c", lines(10, 11) | {"test_off.py:3"}),
        ("--test OvenTest.test_nowhere --platform cuda", lines(10)),
        ("--test test_b", set()),
    ],
)
def test_filters_combine(project, flags, expected):
    assert places(report(project, *flags.split())["sites"]) == expected


def test_what_runs_on_one_platform_and_not_on_another(project):
    found = report(project, "--platform", "rocm", "--runs-on", "cuda")
    assert {gap["test"].rpartition("::")[2]: (gap["how"], places(gap["sites"])) for gap in found["gaps"]} == {
        "test_not_rocm": ("skipped", lines(4)),
        "test_some_types": ("skipped in more cases", lines(15)),
        "test_listed": ("left out of a command", {"run_rocm.sh:2"}),
        "test_a": ("not registered", set()),
        "test_c": ("skipped", {"test_off.py:3"}),
    }
    assert places(found["sites"]) == lines(4, 15) | {"run_rocm.sh:2", "test_off.py:3"}
    assert report(project, "--platform", "cuda", "--runs-on", "rocm")["gaps"] == []
    assert len(report(project, "--platform", "rocm", "--runs-on", "cuda", "--class", "gate")["gaps"]) == 1


def test_every_format_says_that_it_is_narrowed(project):
    flags = ("--platform", "rocm", "--runs-on", "cuda")
    text = run_cli("audit", *flags, cwd=project).stdout
    assert "On CUDA and not on ROCm: 5 tests (2 skipped, " in text
    assert "Not registered for ROCm (1 file)\ntest/registered/test_cuda.py  (1 test)" in text
    assert "\n      tests/oven_test.py::OvenTest::test_not_rocm\n" in text
    page = run_cli("audit", *flags, "--format", "html", cwd=project)
    assert "only skips that act on ROCm and spare CUDA" in page.stdout
    assert "no row stands for the 1 test not registered" in page.stderr
    assert "Listed: only" not in run_cli("audit", cwd=project).stdout


def test_findings_and_the_status_follow_the_filter(project):
    for test, status in (("test_uncalled", 1), ("test_alike", 0)):
        assert run_cli("audit", "--test", test, "--fail-on", "warning", cwd=project).returncode == status


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ("--platform rcom", "Did you mean rocm?"),
        ("--platform gpu", "stands for cuda and rocm"),
        ("--platform rocm --platform tpu", "takes one platform"),
        ("--runs-on cuda", "needs --platform"),
        ("--platform rocm --runs-on hip", "the same platform"),
        ("--class dept", "is none of due, debt, gate"),
        ("--test test_alke", "Did you mean"),
        ("--platform rocm --fix", "take no filter"),
    ],
)
def test_a_wrong_filter_is_refused(project, flags, said):
    done = run_cli("audit", *flags.split(), cwd=project)
    assert (done.returncode, done.stdout) == (2, "")
    assert said in done.stderr
