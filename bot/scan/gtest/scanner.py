"""Entry point of the gtest scanner."""

from bot.model import Scan
from bot.scan.base import Scanner

SCANNER = Scanner(lambda _request: Scan())
