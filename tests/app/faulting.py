"""Play a story once calmly, and then again with a fault at each of its calls in turn."""

from collections import Counter

import pytest

from tests.fake_github.routing import path_pattern

_KINDS = {
    "refused": {"status": 403},
    "not-found": {"status": 404},
    "down": {"status": 502, "times": None},
    "lost-reply": {"status": 502, "after": True},
}
# For `parametrize`. One kind is quick enough for `make test`.
FAULTS = [
    pytest.param(kind, id=name, marks=() if name == "refused" else pytest.mark.faults)
    for name, kind in _KINDS.items()
]


def with_each_call_failing(app, fault, prepare, act):
    """Yield what `prepare` returned, once `act` has met the fault and the server is idle, and the call.

    The fault is over by then. `prepare` may return the same pull request each time.
    """

    def play(arm=lambda: None):
        subject = prepare()
        app.settle()
        app.github.log.clear()
        armed = arm()
        act(subject)
        app.settle()
        app.github.faults.clear()
        return subject, armed

    play()
    seen, hits = Counter(), 0
    for call in list(app.github.log.all):
        if call.kind not in ("read", "write") or (fault.get("after") and call.kind == "read"):
            continue
        pattern = path_pattern(call.route or call.path).pattern + "$"
        spare = seen[call.method, pattern]
        seen[call.method, pattern] += 1
        subject, armed = play(
            lambda: app.github.faults.fail(call.method, pattern, spare=spare, **fault)  # noqa: B023
        )
        hits += bool(armed.hits)
        yield subject, f"{call.method} {call.route or call.path} after {spare} like it"
    assert hits > seen.total() / 2, "The faults met too few calls"
