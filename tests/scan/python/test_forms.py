"""Each way of writing a skip is found, and each look-alike is not."""

import pytest

from bot.conditions import Not, Unknown
from bot.config.model import Config
from tests.support import audit_files

IMPORTS = "import functools, os, sys, unittest, pytest\n"


def sites(code, config=None, **others):
    files = {"tests/test_x.py": IMPORTS + code, **{f"tests/{name}.py": text for name, text in others.items()}}
    found = audit_files(files, config=config).survey.found
    assert not found.not_analysed
    return [site for site in found.sites if site.path == "tests/test_x.py"]


def above(decorator, prelude=""):
    return f"{prelude}\n@{decorator}\ndef test_a():\n    assert f()\n"


def inside(statement, prelude=""):
    body = statement.replace("\n", "\n        ")
    return (
        f"{prelude}\nclass T(unittest.TestCase):\n    def test_a(self):\n        {body}\n        assert f()\n"
    )


JTU = "from jax._src import test_util as jtu"


@pytest.mark.parametrize(
    ("code", "kind", "condition", "reason"),
    [
        (above("pytest.mark.skip"), "pytest.mark.skip", None, None),
        (above("pytest.mark.skip('why')"), "pytest.mark.skip", None, "why"),
        (above("pytest.mark.skipif(A, B, reason='a' 'b')"), "pytest.mark.skipif", "A or B", "ab"),
        (above("pytest.mark.skipif('os.sep == \"/\"')"), "pytest.mark.skipif", "os.sep == '/'", None),
        (above("pytest.mark.xfail(condition=A, reason=WHY)", "WHY = 'x'"), "pytest.mark.xfail", "A", "x"),
        (above("m.skip(reason='x')", "from pytest import mark as m"), "pytest.mark.skip", None, "x"),
        (above("unless(A, reason='x')", "unless = pytest.mark.skipif"), "pytest.mark.skipif", "A", "x"),
        (above("skipUnless(not A, 'x')", "from unittest import *"), "skipUnless", "A", "x"),
        (above("absltest.skipIf(A, 'x')", "from absl.testing import absltest"), "skipIf", "A", "x"),
        (above("unittest.expectedFailure"), "expectedFailure", None, None),
        (above("jtu.run_on_devices('gpu', 'tpu')", JTU), "run_on_devices", "not on('gpu', 'tpu')", None),
        (inside("self.skipTest(f'no {x}' + '!')"), "skipTest", None, "no {x}!"),
        (inside("raise self.skipTest('x')"), "skipTest", None, "x"),
        (
            inside("raise Stop('%s' % x)", "from unittest.case import SkipTest as Stop"),
            "SkipTest",
            None,
            "%s",
        ),
        (inside("raise unittest.SkipTest"), "SkipTest", None, None),
        (inside("from pytest import skip as leave\nleave(msg='x')"), "pytest.skip", None, "x"),
        (
            inside("if a:\n  pass\nelif b or c:\n  pytest.xfail('x')"),
            "pytest.xfail",
            "not a and (b or c)",
            "x",
        ),
        (inside("if not a:\n  pass\nelse: self.skipTest('x')"), "skipTest", "a", "x"),
        (
            inside("try:\n  g()\nexcept OSError as e:\n  self.skipTest(str(e))"),
            "skipTest",
            "except OSError",
            "{str(e)}",
        ),
        (
            inside("y = pytest.importorskip('yaml').load"),
            "pytest.importorskip",
            "not importable('yaml')",
            "requires yaml",
        ),
        (
            inside("m = pytest.mark.xfail(reason='x')\nrequest.node.add_marker(m)"),
            "pytest.mark.xfail",
            None,
            "x",
        ),
        (inside("match x:\n  case 1:\n    self.skipTest('x')"), "skipTest", None, "x"),
        (inside("self.skip_unless_fast()"), "skip_unless_fast", "skip_unless_fast()", None),
        ("pytestmark = [pytest.mark.slow, pytest.mark.skip('x')]\n", "pytest.mark.skip", None, "x"),
        ("if A:\n    pytest.skip('x', allow_module_level=True)\n", "pytest.skip", "A", "x"),
    ],
)
def test_a_form_is_read(code, kind, condition, reason):
    assert [(site.kind, site.condition, site.reason) for site in sites(code)] == [(kind, condition, reason)]


@pytest.mark.parametrize(
    "code",
    [
        inside("reader.skip(3)"),
        inside("'''self.skipTest(\"x\")'''  # pytest.skip()"),
        inside("with self.assertRaises(unittest.SkipTest):\n  self.skipTest('x')"),
        inside("skip('x')", "def skip(text): print(text)"),
        inside("jtu.create_mesh((2,), 'x')", JTU),
        above("pytest.mark.parametrize('skip', [1])"),
        above("pytest.mark.slow"),
        above("skip", "from other import skip"),
        "def test_a(page):\n    page.skip('x')\n",
        'SAMPLE = """\n# def test_old():\ndef test_b():\n    pytest.skip()\n"""\n',
    ],
)
def test_a_look_alike_is_no_site(code):
    assert sites(code) == []


HELPERS = """
import functools, importlib, sys, unittest, pytest

def _optional(name):
    try:
        importlib.import_module(name)
        has = True
    except ImportError:
        has = False
    mark = pytest.mark.skipif(not has, reason=f"requires {name}")
    return has, mark

has_scipy, requires_scipy = _optional("scipy")
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX")
also_posix = posix_only
later = functools.partial(pytest.mark.skip, reason="later")

def not_on(platform):
    return unittest.skipIf(sys.platform == platform, "wrong platform")

def networked(test):
    @functools.wraps(test)
    def wrapper(*args):
        if offline():
            raise unittest.SkipTest("offline")
        return test(*args)
    return wrapper

def timed(test):
    return test

def want_disk():
    if full():
        pytest.skip("no room")

def make_disk():
    want_disk()
    return object()
"""


@pytest.mark.parametrize(
    ("code", "kind"),
    [
        (above("requires_scipy", "from . import requires_scipy"), "requires_scipy"),
        (above("tests.posix_only", "import tests"), "posix_only"),
        (above("also_posix", "from tests import *"), "also_posix"),
        (above("later()", "from tests import later"), "later"),
        (above("not_on('darwin')", "from tests import not_on"), "not_on"),
        (above("networked", "from tests import networked"), "networked"),
        (inside("want_disk()", "from tests import want_disk"), "want_disk"),
        ("from . import posix_only\npytestmark = posix_only\n", "posix_only"),
        (above("timed", "from tests import timed"), None),
        (inside("disk = make_disk()", "from tests import make_disk"), None),
    ],
)
def test_a_projects_own_helper_is_resolved_through_imports(code, kind):
    found = sites(code, __init__=HELPERS)
    assert [(site.kind, site.is_indirect) for site in found] == ([(kind, True)] if kind else [])


def test_a_repository_can_teach_us_a_helper_from_outside_it():
    form = {"use": "decorator", "parameters": "board, why=None", "when": "on(board)", "reason": "why"}
    config = Config(vocabulary={"skips": {"rig.not_on": form}, "platforms": {"fpga": {"axis": "device"}}})
    code = above("rig.not_on('fpga', why='no timer')", "import rig")
    assert sites(code) == []
    [site] = sites(code, config)
    assert (site.reason, site.guard.names) == ("no timer", {"fpga"})


def test_a_site_stands_on_the_first_line_of_its_call_and_keeps_the_comments_beside_it():
    [site] = sites(
        inside("# far away\nx = 1\n# above\nif a:  # beside\n  self.skipTest(\n    '# no')  # after")
    )
    assert (site.line, site.end_line, site.guard_line) == (9, 10, 8)
    assert site.comments == ("above", "beside", "after")


def test_a_marker_in_product_code_is_found_by_its_modules_name():
    files = {
        "kit/markers.py": "import pytest\nlengthy = pytest.mark.skipif(fast(), reason='takes minutes')\n",
        "tests/test_x.py": above("lengthy", "from kit.markers import lengthy"),
    }
    assert [site.kind for site in audit_files(files).survey.found.sites] == ["lengthy"]


def test_a_backslash_that_is_inlined_into_an_f_string_is_survived():
    [site] = sites(inside("end = '\\0'\nif text == f'{end}':\n  self.skipTest('x')"))
    assert site.condition == "text == f'{end}'"


def test_a_gate_in_product_code_is_found_by_its_own_name():
    files = {
        "kit/devices.py": "import unittest\ndef require_board():\n    raise unittest.SkipTest('no board')\n",
        "tests/test_x.py": inside(
            "require_board()", "import unittest\nfrom kit.devices import require_board"
        ),
    }
    assert "require_board" in [site.kind for site in audit_files(files).survey.found.sites]


def test_an_f_string_of_python_3_12_is_read_by_any_interpreter():
    [site] = sites(inside('self.skipTest(f"no {x["k"]}")'))
    assert site.reason.replace("'", '"') == 'no {x["k"]}'


def test_markers_from_one_factory_do_not_share_its_local_variable():
    code = """
        import pytest

        def probe(name):
            try:
                __import__(name)
                has = True
            except ImportError:
                has = False
            return has, pytest.mark.skipif(not has, reason=f"requires {name}")

        has_clay, requires_clay = probe("clay")
        has_sand, requires_sand = probe("sand")

        @requires_clay
        def test_a(): ...
        @requires_sand
        def test_b(): ...
    """
    sites = audit_files({"tests/test_a.py": code}).survey.found.sites
    assert [site.guard for site in sites] == [Not(Unknown("requires_clay")), Not(Unknown("requires_sand"))]
