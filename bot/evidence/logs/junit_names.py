"""The name of a test case in each dialect of JUnit XML."""

import re
from collections.abc import Mapping, Sequence

from bot.evidence.logs.cargo import nextest_address
from bot.evidence.logs.javascript.mocha import without_hook
from bot.evidence.logs.javascript.titles import IS_FILE, titled
from bot.evidence.model import Address

Attributes = Mapping[str, str]
_FILE_NAME = re.compile(r"[^\s\[(]+\.\w+")


def case_name(suites: Sequence[Attributes], case: Attributes) -> str:
    """The name that the runner's text output would give."""
    suite = suites[-1].get("name", "") if suites else ""
    owner, name = case.get("classname", ""), case.get("name", "")
    lit_suite = suite.replace(".", "-")
    if owner.startswith(f"{lit_suite}.") and _FILE_NAME.fullmatch(name):
        folder = owner.removeprefix(f"{lit_suite}.")
        return f"{suite} :: {name if folder == lit_suite else f'{folder}/{name}'}"
    if not owner and suite == "pytest":
        return f"{name}.*"  # a module that was skipped or failed as it was collected
    return name if owner in ("", name) else f"{owner.removeprefix('__main__.')}.{name}"


def case_address(suites: Sequence[Attributes], case: Attributes) -> Address | None:
    """For JavaScript and Rust. The names of Go's and Java's cases can be taken apart again."""
    owner, name = case.get("classname", ""), case.get("name", "")
    root, suite = (suites[0], suites[-1]) if suites else ({}, {})
    tool, file = root.get("name", ""), case.get("file") or suite.get("file", "")
    if tool == "nextest-run":
        return nextest_address(owner, name)
    if tool in ("jest tests", "Mocha Tests"):
        # Mocha's own report has the suites' titles as the class, and the others have them in the name.
        title = (f"{owner} {name}" if suite is root else name).strip()
        return without_hook(titled(file, [title], tool.split()[0].lower()))._replace(is_flat=True)
    if IS_FILE(owner) and tool not in ("pytest", "pytest tests"):
        joint = " > " if tool == "vitest tests" or " › " not in name else " › "
        return titled(owner, () if name == owner else name.split(joint))
    if owner == "test" and not root.get("name") and "tests" not in root:  # node:test
        return (
            titled(name, ())
            if IS_FILE(name)
            else titled(file, [*(s.get("name", "") for s in suites[1:]), name], "node-test")
        )
    return None
