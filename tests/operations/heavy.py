"""Small files that are much work to review."""


def inherited(tests, subclasses):
    """A base class of skipped tests, which every subclass inherits."""
    methods = "".join(
        f"    @pytest.mark.skip(reason='broken')\n    def test_{n}(self):\n        assert f({n})\n\n"
        for n in range(tests)
    )
    heirs = "".join(f"class Test{n}(Base): pass\n" for n in range(subclasses))
    return f"import pytest\n\n\nclass Base:\n{methods}\n{heirs}"


def deep(name, levels=900):
    """A chain of classes, in which each set-up may skip and then calls the one above."""
    body = (
        "    def setUp(self):\n        if {0}_{1}():\n            self.skipTest('no')\n"
        "        super().setUp()\n"
        "    def test_a(self):\n        f()\n"
    )
    classes = "".join(f"class Test{n + 1}(Test{n}):\n{body.format(name, n)}" for n in range(levels))
    return f"import unittest\n\n\nclass Test0(unittest.TestCase):\n    pass\n{classes}"
