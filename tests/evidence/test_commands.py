"""The commands that we suggest, run by a real shell on the real runners."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from bot.evidence.model import Evidence, Source
from bot.evidence.proof import prove
from bot.evidence.read import read_text
from bot.evidence.runners import command_for
from bot.model import Lane
from bot.table import Placement, Table
from tests.support import audit_files, node, nodes

PATH = "tests/test_dot.py"
# As absl and parameterized do, it puts numbered tests in the place of the one that is written.
OPS = """
import sys
import unittest

def twice(test):
    sys._getframe(1).f_locals.update({f"{test.__name__}{n}": test for n in (0, 1)})

class OpsTest(unittest.TestCase):
    @twice
    def test_dot(self): pass
    def test_dot_general(self): pass
    def test_sum(self): pass
    def test_sum_axis(self): pass

class MoreOpsTest(unittest.TestCase):
    def test_dot(self): pass
    def test_sum(self): pass
"""
MAIN = '\nif __name__ == "__main__":\n    unittest.main()\n'


def table_of(files):
    return audit_files(files).survey.found


def run(command, files, folder):
    for path, text in files.items():
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).write_text(text)
    env = {"PATH": f"{Path(sys.executable).parent}:{os.defpath}", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    done = subprocess.run(
        ["sh", "-c", command], cwd=folder, env=env, capture_output=True, text=True, check=True
    )
    return done.stdout + done.stderr


@pytest.mark.parametrize(
    ("wanted", "collected"),
    [
        ("OpsTest::test_sum", None),
        ("OpsTest::test_dot", "OpsTest::test_dot0 OpsTest::test_dot1"),
        (
            "OpsTest::test_dot MoreOpsTest::test_sum",
            "OpsTest::test_dot0 OpsTest::test_dot1 MoreOpsTest::test_sum",
        ),
        ("MoreOpsTest::test_dot MoreOpsTest::test_sum", None),
    ],
)
def test_pytest_collects_exactly_the_tests(tmp_path, wanted, collected):
    files = {PATH: OPS, "pytest.ini": ""}
    command = command_for((node(f"{PATH}::{name}") for name in wanted.split()), table_of(files))
    output = run(f"{command} --collect-only -qq", files, tmp_path)
    found = [line.partition("::")[2] for line in output.splitlines() if line.startswith(PATH)]
    assert found == (collected or wanted).split()


def test_a_long_selection_is_continued_over_short_lines(tmp_path):
    names = [f"test_{word}_of_a_wide_matrix" for word in ("sum", "dot", "min", "max", "mean", "norm")]
    methods = "".join(f"    @twice\n    def {name}(self): pass\n" for name in names)
    files = {"test_a.py": f"{OPS}\nclass WideTest(unittest.TestCase):\n{methods}", "pytest.ini": ""}
    command = command_for((node(f"test_a.py::WideTest::{name}") for name in names[:5]), table_of(files))
    assert max(map(len, command.split("\n"))) <= 80
    assert "10 passed" in run(command, files, tmp_path)


@pytest.mark.parametrize("main", ["", MAIN])
@pytest.mark.parametrize("name", ["OpsTest::test_sum", "MoreOpsTest::test_dot"])
def test_a_project_with_no_sign_of_pytest_gets_unittest(tmp_path, main, name):
    files = {PATH: f"import lib\nfrom . import util{OPS}{main}", "lib.py": ""}
    files |= {"tests/__init__.py": "", "tests/util.py": ""}
    test = node(f"{PATH}::{name}")
    command = command_for([test], table_of(files))
    assert command.startswith("python3 -m unittest -v")
    reading = read_text(run(command, files, tmp_path), Source("a comment"))
    assert reading.runs[0].passed == 1
    assert prove([test], Evidence((reading,)))[0].outcome == "passed"


def test_unittest_finds_generated_tests(tmp_path):
    files = {PATH: OPS.replace("test_dot_general", "test_cross") + MAIN}
    command = command_for(nodes(f"{PATH}::OpsTest::test_dot"), table_of(files))
    assert "Ran 2 tests" in run(command, files, tmp_path)


@pytest.mark.parametrize(
    ("main", "name", "expected"),
    [
        ("unittest.main()", "test_sum", f"python3 {PATH} -v OpsTest.test_sum"),
        ("absltest.main()", "test_sum", f"python3 {PATH} OpsTest.test_sum"),
        ("absltest.main()", "test_dot", f"python3 {PATH} -- -k '*.OpsTest*.test_dot*'"),
        ("sys.exit(pytest.main([__file__]))", "test_sum", f"python3 {PATH}"),
    ],
)
def test_a_registered_file_is_run_as_a_script(main, name, expected):
    found = table_of({PATH: OPS + MAIN.replace("unittest.main()", main), "pytest.ini": ""})
    table = Table(tests=found.tests, placements=(Placement(node(PATH), (Lane("cuda", "nightly"),)),))
    assert command_for(nodes(f"{PATH}::OpsTest::{name}"), table) == expected


def test_a_file_stands_for_all_its_tests_or_for_too_many():
    table = table_of({PATH: "".join(f"def test_{n}(): pass\n" for n in range(30))})
    assert command_for(table.by_id, table) == f"pytest -v {PATH}"
    assert command_for(list(table.by_id)[:25], table) == f"pytest -v {PATH}"
    lines = command_for(list(table.by_id)[:9], table).split("\n")
    assert all(line.endswith(" \\") for line in lines[:-1])
    assert 2 < len(lines) < 9
    assert max(map(len, lines)) <= 80


def test_each_runner_has_its_command():
    assert command_for(
        nodes("t/a.py::test_b", "t/it's.mlir", "-x.py", "t/a.cc::S::N"), Table()
    ).splitlines() == [
        "pytest -v t/a.py::test_b ./-x.py",
        "lit -v 't/it'\"'\"'s.mlir'",
        "GTEST_FILTER='S.N:*/S.N/*:S/*.N:*/S/*.N' ctest --verbose",
    ]
    assert command_for([], Table()) == ""


def test_a_hostile_name_stays_text(tmp_path):
    path = "test_$(touch x) `touch y`;'a.py"
    files = {path: "def test_a(): pass\ndef test_b(): pass\n"}
    assert "1 passed" in run(command_for(nodes(f"{path}::test_a"), table_of(files)), files, tmp_path)
    assert not {"x", "y"} & {each.name for each in tmp_path.iterdir()}
    assert command_for(nodes("test_\ntouch x\n.py::test_a"), Table()) == ""
