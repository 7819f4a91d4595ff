"""A guard on a class attribute is settled for each class that sets it."""

import pytest

from tests.support import review_diff

SOURCE = """
     import unittest
     class Fast(unittest.TestCase):
         INTERPRET = False
         def setUp(self):
             {set_up}
    +        if self.INTERPRET:
    +            self.skipTest("hangs, see #3")
         def test_a(self): assert 1
     class Slow(Fast):
         INTERPRET = {value}
"""


def states(source):
    rows = review_diff({"test_a.py": source}).comparison.coverage.rows
    return {row.test.names[0]: row.after for row in rows}


@pytest.mark.parametrize(
    ("set_up", "value", "expected"),
    [
        ("pass", "True", {"Fast": "runs", "Slow": "skipped"}),
        ("assert self.INTERPRET == mode()", "True", {"Fast": "runs", "Slow": "skipped"}),
        ("pass", "is_slow()", {"Fast": "runs", "Slow": "depends"}),
        ("self.INTERPRET = is_slow()", "True", {"Fast": "depends", "Slow": "depends"}),
        ("setattr(self, 'INTERPRET', 1)", "True", {"Fast": "depends", "Slow": "depends"}),
        ("vars(self).update(INTERPRET=1)", "True", {"Fast": "depends", "Slow": "depends"}),
    ],
)
def test_the_nearest_value_counts_unless_code_may_change_it(set_up, value, expected):
    assert states(SOURCE.format(set_up=set_up, value=value)) == expected


def test_flipping_the_flag_is_reported_though_no_skip_changed():
    source = SOURCE.format(set_up="pass", value="False").replace("    +", "     ").rstrip()
    flipped = source.removesuffix("         INTERPRET = False")
    assert states(f"{flipped}    -    INTERPRET = False\n    +    INTERPRET = True\n") == {"Slow": "skipped"}
