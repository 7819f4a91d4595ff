"""The rules on a skip's form and logic: where each fires, and where it must not."""

from textwrap import indent

import pytest

from tests.support import apply_suggestion, audit_files

PRELUDE = """\
import functools, sys, unittest, pytest, torch
from jax._src import test_util as jtu
ENABLED = False
def is_slow(): return probe()
try:
    from fast import is_fast
except ImportError:
    is_fast = None
"""
GATE = "if not jtu.is_cuda_compute_capability_at_least('8.0'):\n  self.skipTest('needs sm80')"
TOOLKIT = "if not jtu.is_cuda_version_at_least(13, 0):\n  self.skipTest('too old')"


def module(body="", decorators="", before=""):
    method = f"{decorators}\ndef test_a(self):\n{indent(body, '  ')}\n  self.assertTrue(f())\n"
    return f"{PRELUDE}{before}\nclass T(unittest.TestCase):\n{indent(method, '  ')}"


def findings(code, rule, path="tests/test_x.py"):
    result = audit_files({path: code})
    assert not result.survey.found.not_analysed
    return [finding for finding in result.findings if finding.rule == rule]


FIRES = [
    ("ineffective-skip", module("unittest.SkipTest('x')")),
    ("ineffective-skip", module("return unittest.skip('x')")),
    ("ineffective-skip", module("raise unittest.skip('x')")),
    ("ineffective-skip", module("self.skipTest")),
    ("ineffective-skip", module("if False:\n  self.skipTest('x')")),
    ("ineffective-skip", module("if not is_slow:\n  self.skipTest('x')")),
    ("ineffective-skip", module("if jtu.is_device_cuda() and jtu.is_device_rocm():\n  self.skipTest('x')")),
    ("ineffective-skip", module(decorators="@unittest.skipUnless(torch.cuda.is_available, 'x')")),
    ("ineffective-skip", module(decorators="@pytest.skip('x')")),
    ("ineffective-skip", module(decorators="@pytest.mark.skipIf(A, reason='x')")),
    ("ineffective-skip", module(before="pytest.mark.skipif(A, reason='x')")),
    ("ineffective-skip", module(before="pytestmarks = pytest.mark.skip('x')")),
    ("ineffective-skip", module(before="@pytest.mark.skip('x')\n@pytest.fixture\ndef disk(): ...")),
    ("overbroad-skip", module("if jtu.is_device_rocm and n > 2:\n  self.skipTest('x')")),
    ("overbroad-skip", module(decorators="@unittest.skipIf(is_slow, 'x')")),
    ("overbroad-skip", module("self.skipTest('wrong result on AMD GPUs')")),
    ("overbroad-skip", module("self.skipTest('a GPU compiler fault')")),
    ("overbroad-skip", module(GATE)),
    ("overbroad-skip", module(GATE.replace("sm80", "CUDA capability 8"), "@jtu.run_on_devices('gpu')")),
    ("overbroad-skip", module("self.skipTest('hangs on ROCm')").replace("test_a", "test_gpu_sum")),
    ("overbroad-skip", module(decorators="@unittest.skipIf(sys.platform == 'win32' or 'darwin', 'x')")),
    ("overbroad-skip", module(decorators="@unittest.skip(sys.platform == 'win32')")),
    ("overbroad-skip", module(before="old = lambda: g()", decorators="@unittest.skipIf(old, 'x')")),
    ("ineffective-skip", module(decorators="@unittest.skipIf(sys.platform == 'windows', 'x')")),
    ("never-runs", module(decorators="@unittest.skipIf(wide(), 'x')\n@unittest.skipUnless(wide(), 'y')")),
    ("overbroad-skip", module(GATE, "@jtu.run_on_devices('gpu')")),
    ("never-runs", module("if jtu.is_device_cuda():\n  self.skipTest('x')", "@jtu.run_on_devices('cuda')")),
    ("never-runs", module(decorators="@jtu.skip_on_devices('cpu', 'tpu')\n@jtu.skip_on_devices('gpu')")),
    ("overbroad-skip", module(decorators="@pytest.mark.skipif")),
    ("overbroad-skip", module(decorators="@unittest.skip('requires Python 3.14 or newer')")),
    ("overbroad-skip", module(before="pytestmark = [pytest.mark.skipif()]")),
    ("overbroad-skip", module(decorators="@unittest.skipUnless(sys.platform == 'linux2', 'x')")),
    ("overbroad-skip", module("if not sys.platform.startswith('windows'):\n  self.skipTest('x')")),
    ("overbroad-skip", module(TOOLKIT, "@jtu.run_on_devices('gpu')")),
    ("ineffective-skip", module(decorators="@unittest.skipIf(sys.platform == 'linux2', 'x')")),
    ("missing-reason", module("raise unittest.SkipTest()")),
    ("missing-reason", module("pytest.skip('  ')")),
    ("missing-reason", module(decorators="@unittest.skip")),
    ("missing-reason", module(before="slow = pytest.mark.skipif(A)", decorators="@slow")),
    ("silent-skip", module("try:\n  import x\nexcept ImportError:\n  print('no x')\n  return")),
    ("silent-skip", module() + "class U(T):\n  test_a = None\n"),
    ("silent-skip", module() + "class U(T):\n  def test_a(self):\n    pass\n"),
    ("silent-skip", module() + "  # def test_b(self):\n  #   self.fail()\n"),
]
SILENT = [
    ("overbroad-skip", module(decorators="@pytest.mark.skipif(True)")),
    ("overbroad-skip", module(decorators="@pytest.mark.skipif(reason='flaky')")),
    ("overbroad-skip", module(decorators="@unittest.skipUnless(sys.platform in ('linux', 'linux2'), 'x')")),
    ("overbroad-skip", module(decorators="@unittest.skipUnless(sys.platform.startswith('win'), 'x')")),
    ("overbroad-skip", module(TOOLKIT, "@jtu.run_on_devices('cuda')")),
    ("overbroad-skip", module(TOOLKIT.replace("if not", "if jtu.is_device_cuda() and not"))),
    ("overbroad-skip", module(TOOLKIT.replace("if not", "if"))),
    ("overbroad-skip", module(TOOLKIT.replace("too old", "needs CUDA 13"))),
    ("ineffective-skip", module(decorators="@unittest.skipIf(sys.platform in ('win32', 'windows'), 'x')")),
    ("ineffective-skip", module(decorators="@unittest.skipIf(sys.platform == 'cygwin', 'x')")),
    (
        "ineffective-skip",
        module("import platform\nif platform.system().lower() == 'linux': pytest.skip('x')"),
    ),
    ("overbroad-skip", module(decorators="@unittest.skip('a' if x == 1 else 'b')")),
    ("never-runs", module("if ok: self.skipTest('x')\nok = g()\nif not ok: self.skipTest('y')")),
    ("silent-skip", module("#   def test_inner():")),
    ("ineffective-skip", module("error = unittest.SkipTest('x')\nraise error")),
    ("ineffective-skip", module("if ENABLED:\n  self.skipTest('x')")),
    ("ineffective-skip", module("seen = False\nif seen:\n  self.skipTest('x')")),
    ("ineffective-skip", module("if not is_fast:\n  self.skipTest('x')")),
    (
        "ineffective-skip",
        module("if not jtu.test_device_matches(['cpu', 'gpu', 'tpu']):\n  self.skipTest('x')"),
    ),
    ("ineffective-skip", module(before="def later(f):\n  return unittest.skip('x')(f)")),
    ("ineffective-skip", module(before="def later(f):\n  return unittest.skip('x')")),
    ("ineffective-skip", module("unittest.skip('x')(T.test_b)")),
    ("overbroad-skip", module("is_slow = probe()\nif is_slow:\n  self.skipTest('x')")),
    ("overbroad-skip", module("if torch.version.hip:\n  self.skipTest('x')")),
    ("overbroad-skip", module("if self.big:\n  self.skipTest('x')") + "  @property\n  def big(self): ...\n"),
    ("overbroad-skip", module("self.skipTest('fails on CPU and on TPU')")),
    ("overbroad-skip", module("self.skipTest('only works on Linux')")),
    ("overbroad-skip", module("self.skipTest('wrong on sliding windows')")),
    ("overbroad-skip", module("self.skipTest('hangs on TPU')", "@jtu.run_on_devices('tpu')")),
    ("overbroad-skip", module("if fine():\n  return\nself.skipTest('hangs on TPU')")),
    ("overbroad-skip", module(GATE, "@jtu.skip_on_devices('rocm')")),
    ("overbroad-skip", module(GATE.replace("if not", "if jtu.is_device_cuda() and not"))),
    ("overbroad-skip", module(GATE.replace("if not", "if impl == 'cudnn' and not"))),
    ("overbroad-skip", module(GATE.replace("needs sm80", "needs an NVIDIA card"))),
    (
        "overbroad-skip",
        module(GATE) + "  def setUp(self):\n    if jtu.is_device_rocm(): self.skipTest('x')\n",
    ),
    ("never-runs", module(decorators="@jtu.skip_on_devices('cpu', 'tpu')\n@jtu.skip_on_devices('cuda')")),
    ("never-runs", module("self.skipTest('x')", "@jtu.run_on_devices('cuda')")),
    (
        "never-runs",
        module(decorators="@jtu.skip_on_devices('tpu')")
        + "class U(T):\n  def setUp(self):\n    if jtu.device_under_test() != 'tpu': self.skipTest('x')\n",
    ),
    ("missing-reason", module(decorators="@jtu.skip_on_devices('tpu')\n@unittest.expectedFailure")),
    ("missing-reason", module(decorators="@pytest.mark.xfail(raises=KeyError)")),
    ("missing-reason", module("self.skipTest(why)")),
    ("silent-skip", module("if jax.process_index() > 2:\n  return")),
    ("silent-skip", module("if a:\n  self.other_way()\n  return")),
    ("silent-skip", module("def inner():\n  return")),
    ("silent-skip", module() + "  def test_b(self): pass\n"),
    ("silent-skip", module() + "  # def test_a(self):\n"),
]


def name(value):
    return value.removeprefix(PRELUDE)[-90:]


@pytest.mark.parametrize(("rule", "code"), FIRES, ids=name)
def test_fires_once(rule, code):
    assert len(findings(code, rule)) == 1


@pytest.mark.parametrize(("rule", "code"), SILENT, ids=name)
def test_stays_silent(rule, code):
    assert findings(code, rule) == []


def test_a_file_for_one_vendor_or_platform_may_skip_as_widely_as_it_likes():
    assert not findings(module(GATE), "overbroad-skip", "tests/mosaic/kernel_test.py")
    assert not findings(module("self.skipTest('hangs on TPU')"), "overbroad-skip", "tests/tpu_ops_test.py")


@pytest.mark.parametrize(
    ("rule", "code"),
    [
        ("overbroad-skip", module("if jtu.is_device_rocm:  # is_device_rocm\n  self.skipTest('x')")),
        ("ineffective-skip", module(decorators="@unittest.skipUnless(is_slow, 'x')")),
        ("ineffective-skip", module("unittest.SkipTest(\n  'x')")),
    ],
    ids=name,
)
def test_a_suggestion_clears_its_finding(rule, code):
    [finding] = findings(code, rule)
    assert findings(apply_suggestion(code, finding.suggestion), rule) == []


def test_a_reason_that_stands_in_a_comment_is_only_a_note():
    [finding] = findings(module(decorators="@unittest.skip  # leaks a file handle"), "missing-reason")
    assert finding.level == "note"
