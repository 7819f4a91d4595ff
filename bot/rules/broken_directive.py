from bot.model import FlawKind
from bot.rules.base import Example, Rule


def _test(*added: str) -> dict[str, str]:
    lines = [" // RUN: tile-opt %s", *(f"+// {line}" for line in added)]
    return {"test/lit.cfg.py": 'config.suffixes = [".mlir"]', "test/gemm.mlir": "\n".join(lines)}


RULE = Rule(
    id="broken-directive",
    level="error",
    summary="lit cannot parse a directive.",
    why="lit reports such a test as Unresolved, which fails the suite. It is neither run nor skipped.",
    details="""\
`XFAIL:`, `REQUIRES:` and `UNSUPPORTED:` take features joined by commas, `!`, `&&`, `||` and parentheses.
`*` works only as a whole item of `XFAIL:`, a pattern is written `{{regex}}`, and a remark or a link needs a
line of its own. lit reads these keywords anywhere on a line, in prose and in FileCheck prefixes too.

A last `RUN:` that ends in a backslash and a bad `ALLOW_RETRIES:` are reported as well. Only files that lit
would run are checked: those with a `RUN:` line and a test suffix, under a lit configuration.""",
    examples=(
        Example("A wildcard outside XFAIL", _test("UNSUPPORTED: *")),
        Example("A remark on the directive's line", _test("XFAIL: * // see #14")),
        Example("The remark on its own line", _test("XFAIL: *", "see #14"), fires=False),
    ),
    reports=FlawKind.UNPARSABLE,
)
