from bot.rules.base import Rule

RULE = Rule(id="ineffective-skip", level="warning", summary="", why="", examples=(), check=lambda _facts: ())
