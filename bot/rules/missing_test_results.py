from bot.rules.base import Rule

RULE = Rule(
    id="missing-test-results", level="warning", summary="", why="", examples=(), check=lambda _facts: ()
)
