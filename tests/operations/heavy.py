"""Small files that are much work to review."""


def inherited(tests, subclasses):
    """A base class of skipped tests, which every subclass inherits."""
    methods = "".join(
        f"    @pytest.mark.skip(reason='broken')\n    def test_{n}(self):\n        assert f({n})\n\n"
        for n in range(tests)
    )
    heirs = "".join(f"class Test{n}(Base): pass\n" for n in range(subclasses))
    return f"import pytest\n\n\nclass Base:\n{methods}\n{heirs}"


def deep(name, chains=15, levels=200):
    """Chains of classes, in which each set-up may skip and then calls the one above."""
    classes = "".join(
        f"class Test{n}({f'Test{n - 1}' if n % levels else 'unittest.TestCase'}):\n"
        f"    def setUp(self):\n        if {name}_{n}():\n            self.skipTest('no')\n"
        "        super().setUp()\n    def test_a(self):\n        f()\n"
        for n in range(chains * levels)
    )
    return f"import unittest\n\n\n{classes}"
