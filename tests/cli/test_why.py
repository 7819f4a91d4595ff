"""`skipwarden why`."""

import pytest

from tests.support import GitRepo, run_cli, run_json

FILES = {
    "pyproject.toml": '[project]\nname = "kiln"\nversion = "1.0"\nrequires-python = ">=3.11"\n',
    "tests/base.py": """
        import unittest
        from jax._src import test_util as jtu
        class KilnCase(unittest.TestCase):
            def setUp(self):
                if jtu.is_device_rocm():
                    self.skipTest("hangs on ROCm, see #4")
    """,
    "tests/oven_test.py": """
        import sys, jax, pytest
        from jax._src import test_util as jtu
        from base import KilnCase
        class OvenTest(KilnCase):
            @jtu.skip_on_devices("cpu")
            def test_fire(self):
                if jax.device_count() < 8:
                    self.skipTest("too few devices")
                assert 1
            @parameterized.named_parameters(("hot", 1))
            def test_fire_twice(self, heat):
                assert 1
        @pytest.mark.skipif(sys.version_info < (3, 8), reason="old")
        def test_cool():
            assert 1
        class Helpers:
            def test_lost(self):
                assert 1
    """,
    "tests/test_wheel.py": """
        import pytest
        from lathe import only_on
        @pytest.mark.xfail(reason="wobbles, see #5")
        def test_spin():
            assert 1
        @only_on("wet")
        def test_trim():
            assert 1
        class TestKick:
            def __init__(self): pass
            def test_kick(self):
                assert 1
    """,
    "tests/wet clay/test_slip.py": "def test_slip(): assert 1\n",
    "ci/run_cuda.sh": "pytest tests --deselect tests/oven_test.py::OvenTest::test_fire_twice  # slow\n",
    "test/lit.cfg.py": "config.suffixes = ['.mlir']\n",
    "test/Glaze/mix.mlir": "// UNSUPPORTED: system-windows\n// RUN: true\n",
    "src/clay_test.cc": "#include <gtest/gtest.h>\nTEST_P(Clay, DISABLED_Dries) { EXPECT_TRUE(1); }\n",
}
FIRE = "tests/oven_test.py::OvenTest::test_fire"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    repo = GitRepo(tmp_path_factory.mktemp("kiln"))
    repo.commit(FILES)
    return repo.path


def ask(project, *words):
    return run_json("why", *words, cwd=project)


def test_each_lane_has_its_verdict_and_the_lines_behind_it(project):
    assert run_cli("why", "test_fire", cwd=project / "ci").stdout.splitlines() == [
        FIRE,
        "  CPU: skipped [2]",
        "  CUDA, TPU: depends (needs 8 devices) [3]",
        "  ROCm: skipped [1]",
        "",
        '  [1] tests/base.py:6  skipTest if jtu.is_device_rocm()  "hangs on ROCm, see #4"',
        "  [2] tests/oven_test.py:5  skip_on_devices if on('cpu')",
        '  [3] tests/oven_test.py:8  skipTest if jax.device_count() < 8  "too few devices"',
    ]


def test_the_json_has_the_sites_and_a_row_for_each_lane(project):
    answer = ask(project, "test_fire_twice")
    assert {(s["path"], s["line"], s["class"]) for s in answer["sites"]} == {
        ("tests/base.py", 6, "debt"),
        ("ci/run_cuda.sh", 1, "debt"),
    }
    [test] = answer["tests"]
    assert [(lane["platform"], lane["state"], len(lane["sites"])) for lane in test["lanes"]] == [
        ("cpu", "runs", 0),
        ("cuda", "runs", 0),
        ("rocm", "skipped", 1),
        ("tpu", "runs", 0),
        ("ci/run_cuda.sh", "skipped", 1),
    ]


@pytest.mark.parametrize(
    "name",
    [
        FIRE,
        f"`{FIRE}`",
        f"{FIRE}[a b::c.d]",
        f"FAILED {FIRE} - AssertionError: 1",
        f"[gw3] [ 12%] SKIPPED {FIRE}",
        f"{FIRE} PASSED [ 50%]",
        f"/home/runner/work/kiln/{FIRE}",
        "oven_test.py::OvenTest::test_fire",
        "tests\\oven_test.py::OvenTest::test_fire",
        "OvenTest::test_fire",
        "OvenTest.test_fire",
        "tests.oven_test.OvenTest.test_fire",
        "test_fire (oven_test.OvenTest)",
        "ERROR: test_fire (__main__.OvenTest.test_fire)",
        "[  SKIPPED ] OvenTest.test_fire3 (dtype=f32)",
        "tests/oven_test.py::OvenTestCUDA::test_fire_cuda_float32",
        "SKIPPED [1] tests/oven_test.py:8: too few devices",
        "SKIPPED [1] tests/oven_test.py:6: hangs on ROCm",
        f"0.31s call     {FIRE}",
        "____ OvenTest.test_fire (i=1) ____",
    ],
)
def test_a_name_is_taken_as_any_runner_prints_it(project, name):
    assert [test["test"] for test in ask(project, name)["tests"]] == [FIRE]


@pytest.mark.parametrize(
    ("name", "files", "count"),
    [
        ("setUpClass (tests.oven_test.OvenTest) ... skipped", {"tests/oven_test.py"}, 2),
        ("SKIPPED [3] tests/test_wheel.py: broken", {"tests/test_wheel.py"}, 3),
        ("tests/wet clay/test_slip.py::test_slip PASSED", {"tests/wet clay/test_slip.py"}, 1),
        ("OvenTest", {"tests/oven_test.py"}, 2),
        ("tests.oven_test.OvenTest", {"tests/oven_test.py"}, 2),
        ("./tests/test_wheel.py", {"tests/test_wheel.py"}, 3),
        ("//tests:oven_test_gpu", {"tests/oven_test.py"}, 3),
        ("test/", {"test/Glaze/mix.mlir"}, 1),
        ("UNSUPPORTED: KILN :: Glaze/mix.mlir (3 of 9)", {"test/Glaze/mix.mlir"}, 1),
        ("KILN :: Glaze/mix.mlir", {"test/Glaze/mix.mlir"}, 1),
        ("[ RUN      ] Wet/Clay.DISABLED_Dries/2", {"src/clay_test.cc"}, 1),
        ("3/9 Test #3: Clay.Dries ....", {"src/clay_test.cc"}, 1),
    ],
)
def test_classes_files_targets_and_other_runners(project, name, files, count):
    tests = [test["test"] for test in ask(project, name)["tests"]]
    assert ({test.partition("::")[0] for test in tests}, len(tests)) == (files, count)


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("test_col", "Did you mean `tests/oven_test.py::test_cool`"),
        ("WheelTest.test_spin", "Did you mean `tests/test_wheel.py::test_spin`"),
        ("tests/test_wheeel.py", "Did you mean `tests/test_wheel.py`"),
        ("test_lost", "is written at `tests/oven_test.py:17`, but no runner"),
        ("test_fire_twize", f"Did you mean `{FIRE}_twice`"),
        ("tests/oven_test.py:999", "there is no test or skip at"),
        ("zzz", "no test is named `zzz`\n"),
        ("::", "no test is named"),
        (" ", "give the name of a test"),
    ],
)
def test_an_unknown_name_gets_the_nearest(project, name, said):
    done = run_cli("why", name, cwd=project)
    assert (done.returncode, done.stdout) == (2, "")
    assert said in done.stderr


def test_a_guess_at_a_generated_name_is_called_one(project):
    assert ask(project, "test_fire")["exact"]
    assert not ask(project, "test_fire7")["exact"]
    said = run_cli("why", "test_fire_twice_hot", cwd=project).stdout
    assert "taken for a case of `test_fire_twice`" in said


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("test_spin", ["Linux, macOS, Windows: expected to fail [1]"]),
        ("test_cool", ["TPU: runs\n", "(cannot fire on these lanes)", "warning[dead-version-guard]"]),
        ("test_kick", ["Everywhere: not collected", "tests/test_wheel.py:9", "`__init__`"]),
        ("test_trim", [": depends", "tests/test_wheel.py:6", "was not understood"]),
        ("test_fire_twice", ["`ci/run_cuda.sh`: left out [2]", "slow"]),
    ],
)
def test_what_is_no_plain_skip_is_told_too(project, name, lines):
    said = run_cli("why", name, cwd=project).stdout
    assert [line for line in lines if line not in said] == []


def test_only_a_finding_about_the_test_fails_the_command(project):
    assert run_cli("why", "test_cool", "--fail-on", "warning", cwd=project).returncode == 1
    assert run_cli("why", "test_spin", "--fail-on", "warning", cwd=project).returncode == 0


def test_a_registered_file_is_told_by_its_lanes(tmp_path):
    header = "from sglang.test.ci.ci_register import register_amd_ci, register_cuda_ci\n"
    body = "def test_a(): assert 1\n"
    calls = (
        'register_cuda_ci(est_time=5, suite="a")\nregister_amd_ci(est_time=5, suite="b", disabled="hangs")\n'
    )
    GitRepo(tmp_path).commit({"test/registered/test_a.py": header + calls + body})
    said = run_cli("why", "test_a", "--repo", tmp_path, "--rev", "HEAD").stdout
    assert "  CUDA: runs\n  ROCm: skipped [1]\n\n" in said
    GitRepo(tmp_path).write({"test/registered/test_b.py": header + calls.split("\n")[0] + "\n" + body})
    assert "  CUDA: runs\n  ROCm: not registered\n" in run_cli("why", "test_b.py", cwd=tmp_path).stdout


def test_a_file_that_was_not_read_is_never_passed_over(tmp_path):
    GitRepo(tmp_path).write({"test_a.py": "def test_a(): assert 1\n", "test_b.py": b"#" * 5_000_000})
    assert "`test_b.py` was not analysed: larger" in run_cli("why", "test_b.py::test_b", cwd=tmp_path).stderr
    assert "would be missed in 1 file not analysed" in run_cli("why", "test_a", cwd=tmp_path).stdout
