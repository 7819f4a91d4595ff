from bot.rules.base import Rule

RULE = Rule(
    id="missing-registration", level="error", summary="", why="", examples=(), check=lambda _facts: ()
)
