from bot.model import FlawKind
from bot.rules.base import Example, Rule

RULE = Rule(
    id="focused-test",
    level="warning",
    summary="An `.only` switches the other tests off.",
    why="A focus is meant for one developer's run. Once it is merged, CI tests little and can stay green.",
    details="""\
The message says how much goes dark: the rest of the file in Jest and Vitest, and every other file too
in Mocha and Playwright. `fit`, `fdescribe` and `{ only: true }` count. One under a condition is left alone.

It is a note in node:test, which needs `--test-only` to heed it, and in a Jest file with no other test.""",
    examples=(
        Example(
            "A focus that was left in",
            {
                "test/sum.test.js": """
                    -it("adds", () => {
                    +it.only("adds", () => {
                       expect(sum([1, 2])).toBe(3);
                     });
                     it("adds nothing", () => {
                       expect(sum([])).toBe(0);
                     });
                """
            },
        ),
        Example(
            "An option of the code under test",
            {
                "test/query.test.js": """
                     it("leaves out child tables", () => {
                    +  expect(query("users", { only: true })).toContain("ONLY");
                     });
                """
            },
            fires=False,
        ),
    ),
    reports=FlawKind.FOCUSED,
)
