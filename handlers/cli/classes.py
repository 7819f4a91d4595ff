"""The value of `--class`."""

import argparse

from bot.engine.filters import CLASSES


def classes_in(text: str) -> list[str]:
    words = text.lower().replace(",", " ").split()
    if not words or not set(words) <= set(CLASSES):
        raise argparse.ArgumentTypeError(f"'{text}' is none of {', '.join(CLASSES)}")
    return words
