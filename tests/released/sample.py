"""A pull request that touches every scanner. `67893c8.json` holds what that release printed for it."""

from bot.rules.examples import diff_lines

FILES = {
    "pyproject.toml": """
        [project]
        name = "kit"
        version = "2.0.0"
        requires-python = ">=3.11"
    """,
    "tests/test_io.py": """
         import os, sys, unittest
         import pytest

         IN_CI = os.environ.get("CI")
         ON_WINDOWS = sys.platform == "win32"

         class TestIO:
        +    @pytest.mark.skipif(sys.version_info < (3, 9), reason="needs Python 3.9")
             def test_read(self):
                 assert read()

        -    @pytest.mark.skip(reason="loses the sign, see #12")
             def test_write(self):
                 assert write()

             def test_seek(self):
        +        quiet = os.getenv("CI")
        +        if quiet and ON_WINDOWS:
        +            pytest.skip()
        +        unittest.SkipTest("slow")
                 assert seek()

        -    @pytest.mark.xfail(ON_WINDOWS, reason="no lowering in kit 0.9.0")
        +    @pytest.mark.xfail(ON_WINDOWS, reason="no lowering in kit 1.0.0")
             def test_tell(self):
        +        if IN_CI:
        +            return
                 assert tell()
    """,
    "test/registered/test_rope.py": """
         from sglang.test.ci.ci_register import register_amd_ci, register_cuda_ci

        -register_cuda_ci(est_time=9, suite="unit")
        +register_cuda_ci(est_time=9, suite="unit", disabled="unknown est_time")
        +register_amd_ci(est_time=5 * 60, suite="unit")
    """,
    "lit/lit.cfg.py": 'config.suffixes = [".mlir"]',
    "lit/gemm.mlir": " // RUN: opt %s\n+// XFAIL: *\n+// UNSUPPORTED: *",
    "cpp/tile_test.cc": "-TEST(Tile, Huge) {}\n+TEST(Tile, DISABLED_Huge) {}\n+TEST(Tile, DISABLE_Wide) {}",
}
DESCRIPTION = "tests/test_io.py::TestIO::test_write PASSED\n1 passed in 0.1s\n"
CHANGE = ("--base", "HEAD^", "--head", "HEAD")
COMMANDS = {
    "review": ("review", *CHANGE, "--body", "-", "--format", "json"),
    "audit": ("audit", "--format", "json"),
    "results": ("results", "-", "--format", "json"),
}


def commit_to(repo):
    for without in "+-":
        sides = {
            path: [line[1:] for line in diff_lines(text) if line[0] != without]
            for path, text in FILES.items()
        }
        repo.commit({path: "\n".join([*lines, ""]) for path, lines in sides.items()}, "2026-01-01T00:00:00Z")
    return repo
