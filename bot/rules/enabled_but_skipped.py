from bot.rules.base import Rule

RULE = Rule(
    id="enabled-but-skipped", level="warning", summary="", why="", examples=(), check=lambda _facts: ()
)
