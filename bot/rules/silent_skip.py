from bot.rules.base import Rule

RULE = Rule(id="silent-skip", level="note", summary="", why="", examples=(), check=lambda _facts: ())
