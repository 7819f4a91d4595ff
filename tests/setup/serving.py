"""`skipwarden serve` with no credentials, and a visitor who has no browser."""

import html
import re
from http.client import HTTPConnection
from typing import NamedTuple
from urllib.parse import urlencode, urljoin, urlsplit

from tests.app.forked import ForkedServer
from tests.app.harness import RunningApp

WEBHOOK = "https://hooks.example"
_PAGE = re.compile(r"open (http://\S+)/")
_LISTENING = re.compile(r"Listening on (http://[\d.:]+)(/[\w/]+)")


class Answer(NamedTuple):
    status: int
    text: str
    location: str | None


def fetch(url, form=None, **headers):
    address = urlsplit(url)
    sent = {name.replace("_", "-"): value for name, value in headers.items()}
    connection = HTTPConnection(address.netloc, timeout=60)
    try:
        if form is not None:
            sent["content-type"] = "application/x-www-form-urlencoded"
        method, body = ("GET", None) if form is None else ("POST", urlencode(form))
        connection.request(method, f"{address.path or '/'}?{address.query}", body, sent)
        reply = connection.getresponse()
        return Answer(reply.status, reply.read().decode(), reply.getheader("location"))
    finally:
        connection.close()


def send(url, form):
    """Send a form, and get the page that it leads to."""
    answer = fetch(url, form)
    return fetch(urljoin(url, answer.location)) if answer.location else answer


def attribute(page, before):
    return html.unescape(re.search(f'{before}="([^"]*)"', page.text)[1])


class NewServer(RunningApp):
    def __init__(self, github, folder, spawn=ForkedServer, **environment):
        self.saved = folder / "config" / "skipwarden" / "credentials.json"
        blank = dict.fromkeys(("APP_ID", "PRIVATE_KEY", "WEBHOOK_SECRET"), "")
        super().__init__(github, folder, spawn, XDG_CONFIG_HOME=str(folder / "config"), **blank | environment)

    def start(self):
        self.launch()
        self.url = self._wait(lambda: _PAGE.search(self.log, self._log_start), "serve its set-up page")[1]

    def restart_as_app(self):
        super().start()

    def register(self, organisation="", **more):
        """Go through both sites' forms, and return the address that GitHub sends the browser back to."""
        page = send(self.url, {"webhook": WEBHOOK, "organisation": organisation, **more})
        theirs = send(attribute(page, "action"), {"manifest": attribute(page, 'name="manifest" value')})
        return fetch(self.github.web_url + attribute(theirs, "action"), {}).location

    def become_app(self):
        listening = self._wait(lambda: _LISTENING.search(self.log, self._log_start), "start as the App")
        self.github.webhooks.urls = [self.url + listening[2]]
        return listening[1]
