from bot.rules.base import Rule

RULE = Rule(id="expired-skip", level="note", summary="", why="", examples=(), check=lambda _facts: ())
