from bot.rules.base import Rule

RULE = Rule(id="overbroad-skip", level="warning", summary="", why="", examples=(), check=lambda _facts: ())
