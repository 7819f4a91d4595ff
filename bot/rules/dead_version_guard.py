from bot.rules.base import Rule

RULE = Rule(
    id="dead-version-guard", level="warning", summary="", why="", examples=(), check=lambda _facts: ()
)
