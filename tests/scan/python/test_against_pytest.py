"""pytest is the oracle: small suites are composed from the forms, run, and compared with our table."""

import random
import subprocess
import sys
from textwrap import indent

import pytest
from defusedxml import ElementTree

from bot.engine.cells import cell_of, switches_of
from bot.model import Lane
from bot.versions.model import Versions
from bot.vocabulary import load_vocabulary
from tests.support import audit_files, node

HERE = {"win32": "windows", "darwin": "macos"}.get(sys.platform, "linux")
GUARDS = [
    "sys.platform == 'win32'",
    "sys.platform != 'win32'",
    "os.name == 'posix'",
    "sys.platform.startswith('darwin')",
]
CONFTEST = """
import os, sys, pytest

def pytest_runtest_setup(item):
    found = item.get_closest_marker("on_windows")
    if found is not None and sys.platform != "win32":
        pytest.skip("needs Windows")

@pytest.fixture
def posix_free():
    if os.name == "posix":
        pytest.skip("not on POSIX")

@pytest.fixture
def too_late(request):
    request.applymarker(pytest.mark.skip(reason="late"))
"""
HEAD = """import os, sys, unittest, pytest
no_posix = pytest.mark.usefixtures("posix_free")
def gate(wanted=None):
    if wanted is not None:
        return pytest.mark.skip(reason="wanted")
    return lambda test: test
def skip_for(why):
    def decorate(test):
        return unittest.skipIf(os.name == "posix", why)(test)
    return decorate
"""
# Every test fails if it runs, so that a pass means that its body was lost.
TEST = "def test_a(self{}):\n    assert False\n"
CAUGHT = "def test_a(self):\n    try:\n        {}\n    except Exception:\n        pass\n    assert False\n"
METHODS = [
    TEST.format(""),
    "@pytest.mark.skip(reason='x')\n" + TEST.format(""),
    "@pytest.mark.skipif({guard}, reason='x')\n" + TEST.format(""),
    "@pytest.mark.xfail({guard}, reason='x')\n" + TEST.format(""),
    "@unittest.skipUnless({guard}, 'x')\n" + TEST.format(""),
    "@unittest.expectedFailure\n" + TEST.format(""),
    "@pytest.mark.skip_if({guard}, reason='x')\n" + TEST.format(""),
    "@pytest.mark.on_windows\n" + TEST.format(""),
    "@no_posix\n" + TEST.format(""),
    "@pytest.mark.usefixtures('too_late')\n" + TEST.format(""),
    "@gate()\n" + TEST.format(""),
    "@gate(wanted=1)\n" + TEST.format(""),
    "@skip_for('x')\n" + TEST.format(""),
    "def test_a(self):\n    if {guard}:\n        pytest.skip('x')\n    assert False\n",
    CAUGHT.format("raise unittest.SkipTest('x')"),
    CAUGHT.format("pytest.skip('x')"),
    "def test_a(self):\n    pytestmark = pytest.mark.skip(reason='x')\n    assert False\n",
    "def setUp(self):\n    if {guard}:\n        raise unittest.SkipTest('x')\n" + TEST.format(""),
    "@pytest.mark.skip(reason='x')\ndef setup_method(self, method):\n    pass\n" + TEST.format(""),
]
CLASSES = [
    "class TestX:",
    "class TestX(unittest.TestCase):",
    "@unittest.skipIf({guard}, 'x')\nclass TestX:",
    "@unittest.skipIf({guard}, 'x')\nclass TestX(unittest.TestCase):",
]
TOPS = [
    *[""] * 4,
    "pytestmark = pytest.mark.skipif({guard}, reason='x')",
    "pytestmark = pytest.mark.skip(reason='x')\npytestmark = pytest.mark.filterwarnings('ignore')",
]
# pytest reports an error for these, or never runs the body. Each must draw a warning.
BROKEN = [
    "@pytest.mark.skipif(os.name == 'x', 'a reason')\ndef test_a(): assert False",
    "@pytest.mark.skip(True, reason='x')\ndef test_a(): assert False",
    "@pytest.mark.xfail('known bug')\ndef test_a(): assert False",
    "pytest.skip('x')\ndef test_a(): assert False",
    "def skip_never(why):\n    return unittest.skipIf(False, why)\n"
    "class TestX(unittest.TestCase):\n    @skip_never\n    def test_a(self): assert False",
    "@unittest.skip\nclass TestX(unittest.TestCase):\n    def test_a(self): assert False",
    "class TestX(unittest.TestCase):\n    @classmethod\n    def setUpClass(cls):\n        cls.skipTest('x')\n"
    "    def test_a(self): assert False",
]


def suites():
    chance = random.Random(10)
    composed = {}
    for number, method in enumerate(METHODS * 4):
        parts = (chance.choice(TOPS), CLASSES[number // len(METHODS)], indent(method, "    "))
        text = "\n".join(part.format(guard=chance.choice(GUARDS)) for part in parts)
        composed[f"test_{number}.py"] = HEAD + text
    composed["test_empty.py"] = f"{HEAD}class TestX:\n    @pytest.mark.parametrize('n', [])\n" + indent(
        TEST.format(", n"), "    "
    )
    broken = {f"test_broken_{number}.py": HEAD + text for number, text in enumerate(BROKEN)}
    return composed, broken


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    """Return what pytest made of each file, and our audit of them all."""
    folder = tmp_path_factory.mktemp("suites")
    composed, broken = suites()
    files = composed | broken | {"conftest.py": CONFTEST, "pytest.ini": "[pytest]"}
    for name, text in files.items():
        (folder / name).write_text(text)
    options = ["-q", "--tb=no", "--assert=plain", "--continue-on-collection-errors", "--junitxml=out.xml"]
    command = [sys.executable, "-m", "pytest", "--disable-plugin-autoload", *options]
    subprocess.run(command, cwd=folder, capture_output=True, check=False)
    outcomes = {}
    for case in ElementTree.parse(folder / "out.xml").iter("testcase"):
        file = (case.get("classname") or case.get("name")).partition(".")[0] + ".py"
        outcome = next(iter(case), None)
        kind = "passed" if outcome is None else outcome.tag
        outcomes[file] = "xfail" if kind == "skipped" and outcome.get("type") == "pytest.xfail" else kind
    return outcomes, audit_files(files)


def test_our_table_agrees_with_pytest(both):
    outcomes, audit = both
    composed, _ = suites()
    ours = {}
    for name in composed:
        switches = switches_of(node(f"{name}::TestX::test_a"), audit.survey.found, Versions())
        ours[name] = cell_of(None, switches, Lane(HERE), load_vocabulary()).after
    theirs = {name: outcomes[name].replace("failure", "runs") for name in composed}
    assert {
        composed[name].removeprefix(HEAD): (ours[name], theirs[name])
        for name in composed
        if ours[name] != theirs[name]
    } == {}
    assert set(theirs.values()) == {"runs", "skipped", "xfail"}


def test_each_form_that_pytest_cannot_use_draws_a_warning(both):
    outcomes, audit = both
    _, broken = suites()
    assert {outcomes.get(name, "not collected") for name in broken} == {"error", "passed", "not collected"}
    warned = {finding.path for finding in audit.findings if finding.rule == "ineffective-skip"}
    assert warned >= broken.keys()
