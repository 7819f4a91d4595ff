"""Entry point of the python scanner."""

from bot.model import Scan
from bot.scan.base import Scanner

SCANNER = Scanner(lambda _request: Scan())
