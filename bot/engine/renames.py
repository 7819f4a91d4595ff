"""Know a test again after it is moved or renamed."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence

from bot.model import Test


def match_tests(base: Sequence[Test], head: Sequence[Test]) -> dict[str, str]:
    """Map the id of each test that survives to its id in the head."""
    old, new = {test.id: test for test in base}, {test.id: test for test in head}
    matched = {name: name for name in old.keys() & new.keys()}
    keys: tuple[Callable[[Test], Hashable | None], ...] = (
        lambda test: (_within_file(test), test.digest),
        lambda test: (test.id.rpartition("::")[0], test.digest) if test.digest else None,
        lambda test: (_last_name(test), test.digest),
        lambda test: _within_file(test),
        lambda test: test.digest or None,
        lambda test: (test.id.partition("::")[0], _last_name(test)),
    )
    for key in keys:
        taken = set(matched.values())
        waiting = defaultdict(list)
        for test in new.values():
            if test.id not in taken and (name := key(test)):
                waiting[name].append(test.id)
        for test in old.values():
            if test.id not in matched and (candidates := waiting.get(key(test))):
                matched[test.id] = candidates.pop(0)
    return matched


def _within_file(test: Test) -> str:
    return test.id.partition("::")[2] or _last_name(test)


def _last_name(test: Test) -> str:
    return test.id.rpartition("::")[2].rpartition("/")[2]
