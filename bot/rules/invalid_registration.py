from bot.rules.base import Rule

RULE = Rule(
    id="invalid-registration", level="error", summary="", why="", examples=(), check=lambda _facts: ()
)
