from bot.rules.base import Rule

RULE = Rule(
    id="disabled-but-timed", level="warning", summary="", why="", examples=(), check=lambda _facts: ()
)
