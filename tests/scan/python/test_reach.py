"""A site covers the tests that it really affects."""

from tests.support import audit_files, review_diff, shifts, spelled


def reach(files):
    """Map each site's reason to the tests that it covers, without their file."""
    sites = audit_files(files).survey.found.sites
    return {site.reason: sorted(test.short_name for test in site.tests) for site in sites}


def test_set_up_reaches_subclasses_unless_they_replace_it():
    code = """
        import unittest

        class Base(unittest.TestCase):
            def setUp(self):
                self.skipTest("set-up")
            def test_a(self): assert 1

        class Inherits(Base):
            def test_b(self): assert 2

        class Extends(Base):
            def setUp(self):
                super().setUp()

        class Replaces(Base):
            def setUp(self):
                self.x = 1
    """
    expected = ["Base::test_a", "Extends::test_a", "Inherits::test_a", "Inherits::test_b"]
    assert reach({"test_x.py": code}) == {"set-up": expected}


def test_a_mixins_skip_covers_the_classes_that_do_not_override_the_test():
    code = """
        import pytest

        class Shared:
            @pytest.mark.skip("method")
            def test_a(self): assert 1

        class TestOne(Shared): ...

        @pytest.mark.skip("class")
        class TestTwo(Shared):
            def test_a(self): assert 2

            class TestInner:
                def test_b(self): assert 3
    """
    assert reach({"test_x.py": code}) == {
        "method": ["TestOne::test_a"],
        "class": ["TestTwo::TestInner::test_b", "TestTwo::test_a"],
    }


def test_a_skip_in_a_helper_covers_its_callers():
    code = """
        import unittest

        class T(unittest.TestCase):
            def _run(self, n):
                if n > 2:
                    self.skipTest("helper")
                self.assertTrue(n)
            def _twice(self):
                self._run(2)
            def test_a(self): self._twice()
            def test_b(self): assert 1
    """
    assert reach({"test_x.py": code}) == {"helper": ["T::test_a"]}


def test_fixtures_reach_those_that_ask_for_them():
    conftest = """
        import pytest

        @pytest.fixture
        def gpu():
            pytest.skip("gpu")

        @pytest.fixture(name="model")
        def make_model(gpu): ...

        @pytest.fixture(params=[1, pytest.param(2, marks=pytest.mark.skip("size"))])
        def size(request): ...
    """
    tests = """
        import pytest

        def test_direct(gpu): ...
        def test_indirect(model, size): ...
        @pytest.mark.usefixtures("gpu")
        def test_marked(): ...
        @pytest.mark.parametrize("gpu", [1])
        def test_given(gpu): ...

        class TestOwn:
            @pytest.fixture
            def gpu(self): ...
            @pytest.fixture(autouse=True)
            def always(self):
                pytest.skip("auto")
            def test_a(self, gpu): ...
    """
    assert reach({"tests/conftest.py": conftest, "tests/deep/test_x.py": tests}) == {
        "gpu": ["test_direct", "test_indirect", "test_marked"],
        "size": ["test_indirect"],
        "auto": ["TestOwn::test_a"],
    }


def test_marked_parameters_are_followed_through_lists():
    code = """
        import pytest

        ODD = [pytest.param(1, marks=[pytest.mark.xfail(reason="odd")])]
        ALL = [0] + ODD

        @pytest.mark.parametrize("n", ALL)
        def test_a(n): ...
        def test_b(): ...
    """
    assert reach({"test_x.py": code}) == {"odd": ["test_a"]}


def test_a_skip_on_import_covers_the_file_and_those_that_import_it():
    files = {
        "tests/base.py": "import pytest\nnp = pytest.importorskip('numpy')\n",
        "tests/test_x.py": "from base import np\ndef test_a(): ...\n",
        "tests/test_y.py": "def test_b(): ...\n",
    }
    [site] = audit_files(files).survey.found.sites
    assert (site.covers, spelled(site.tests)) == (("tests/test_x.py",), ("tests/test_x.py::test_a",))


def test_conftest_ignores_files_and_skips_marks():
    conftest = """
        import sys, pytest

        collect_ignore = []
        POSIX = ["test_fork.py"]
        if sys.platform == "win32":
            collect_ignore += POSIX
        collect_ignore_glob = ["old/*"]

        def pytest_collection_modifyitems(config, items):
            if config.getoption("--slow"):
                return
            for item in items:
                if "slow" in item.keywords:
                    item.add_marker(pytest.mark.skip(reason="needs --slow"))
    """
    files = {
        "t/conftest.py": conftest,
        "t/test_fork.py": "def test_a(): ...\n",
        "t/old/test_old.py": "def test_b(): ...\n",
        "t/test_long.py": "import pytest\n@pytest.mark.slow\ndef test_c(): ...\ndef test_d(): ...\n",
    }
    assert [(site.kind, site.covers) for site in audit_files(files).survey.found.sites] == [
        ("collect_ignore", ("t/test_fork.py",)),
        ("collect_ignore_glob", ("t/old/test_old.py",)),
        ("pytest.mark.skip", ("t/test_long.py::test_c",)),
        ("pytest.mark.slow", ("t/test_long.py::test_c",)),
    ]


def test_a_new_skip_in_a_base_class_reaches_files_that_the_pull_request_leaves_alone():
    base = """
         import sys, unittest

         class Case(unittest.TestCase):
             def setUp(self):
        +        if sys.platform == "darwin":
        +            self.skipTest("no inotify")
                 self.x = 1
    """
    user = "from tests.base import Case\nclass T(Case):\n    def test_a(self): assert 1\n"
    review = review_diff({"tests/base.py": base, "tests/io/test_x.py": user})
    assert [change.site.covers for change in review.comparison.changes] == [("tests/io/test_x.py::T",)]
    assert shifts(review, -1) == {("tests/io/test_x.py::T::test_a", "macos")}


def test_an_edited_marker_is_one_change_that_reaches_all_its_uses():
    marks = """
         import sys, pytest
        -portable = pytest.mark.skipif(sys.platform != "linux", reason="not ported")
        +portable = pytest.mark.skipif(sys.platform == "win32", reason="not ported")
    """
    user = "from . import portable\n@portable\ndef test_a(): ...\n@portable\ndef test_b(): assert 1\n"
    review = review_diff({"tests/__init__.py": marks, "tests/test_x.py": user})
    assert [(change.change, change.site.path) for change in review.comparison.changes] == [
        ("modified", "tests/__init__.py")
    ]
    assert shifts(review, 1) == {(f"tests/test_x.py::test_{name}", "macos") for name in "ab"}


def test_cycles_of_classes_imports_and_helpers_end():
    files = {
        "tests/test_x.py": "from test_y import B, m\nclass TestA(B):\n @m\n def test_a(self): self.f()\n",
        "tests/test_y.py": """
            from test_x import TestA, m
            class B(TestA):
                def f(self):
                    self.g()
                def g(self):
                    self.f()
                    self.skipTest("round")
        """,
    }
    assert "TestA::test_a" in reach(files)["round"]


def test_bases_that_are_unpacked_from_a_list_bring_their_tests():
    code = """
        import unittest

        class Sums:
            def test_add(self): assert 1

        KITS = (
            Sums,
        )

        @unittest.skip("all")
        class TestAll(unittest.TestCase, *KITS):
            def test_own(self): assert 2
    """
    assert reach({"test_a.py": code}) == {"all": ["TestAll::test_add", "TestAll::test_own"]}
