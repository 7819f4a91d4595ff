"""Signed deliveries to the App, sent once and never retried, as GitHub's are."""

from __future__ import annotations

import asyncio
import hmac
import ipaddress
import itertools
import json
import random
import time
import uuid
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode, urlsplit

import aiohttp

from tests.fake_github.base import Json, locked
from tests.fake_github.shapes.accounts import organization_json, user_json
from tests.fake_github.shapes.code import repo_json

if TYPE_CHECKING:
    from tests.fake_github.accounts import User
    from tests.fake_github.hub import FakeGitHub
    from tests.fake_github.repo import Repo

_REPLY_SECONDS = 10
_NEEDS = {
    "check_run": "checks",
    "check_suite": "checks",
    "create": "contents",
    "issue_comment": "issues",
    "issues": "issues",
    "merge_group": "merge_queues",
    "pull_request": "pull_requests",
    "status": "statuses",
    "workflow_run": "actions",
}


@dataclass(eq=False)
class Delivery:
    id: int
    guid: str
    event: str
    payload: Json = field(repr=False)
    delivered_at: float
    redelivery: bool = False
    url: str = ""
    status: int | None = None  # None until it is sent; 0 if the App could not be reached
    duration: float = 0

    @property
    def action(self) -> str | None:
        return self.payload.get("action")


class Webhooks:
    def __init__(self, hub: FakeGitHub) -> None:
        self.hub = hub
        self.urls: list[str] = []  # used in turn, like replicas behind a load balancer
        self.configured_url: str | None = None  # what the App's settings say, if not the first of `urls`
        self.content_type = "json"  # or "form"
        self.down = False  # while true, deliveries fail without being sent
        self.duplicates = 0.0  # the chance that a delivery arrives twice
        self.jitter = 0.0  # each waits up to this many seconds, which reorders them
        self.dice = random.Random(0)
        self.deliveries: list[Delivery] = []
        self.in_flight = 0
        self.last_activity = 0.0
        self._held: list[Delivery] | None = None
        self._turns = itertools.count()
        self._queue: asyncio.Queue[Delivery] = asyncio.Queue()

    def sent(self, event: str, action: str | None = None) -> list[Delivery]:
        return [each for each in self.deliveries if each.event == event and action in (None, each.action)]

    def emit(self, repo: Repo, event: str, action: str | None, sender: User, **parts: Any) -> None:
        """Announce an event, if the App is installed there, subscribes to it and may see it."""
        installation = repo.find_installation()
        if not installation or installation.suspended_at:
            return
        if event not in self.hub.app.events or _NEEDS[event] not in installation.permissions:
            return
        payload = ({"action": action} if action else {}) | parts
        payload["repository"] = repo_json(repo)
        payload["sender"] = user_json(sender)
        payload["installation"] = {"id": installation.id, "node_id": f"I_{installation.id}"}
        if repo.owner.type == "Organization":
            payload["organization"] = organization_json(repo.owner)
        self.announce(event, payload)

    def announce(self, event: str, payload: Json) -> None:
        for observer in self.hub.observers:
            observer.announced(event, payload)
        self.send(event, payload)

    @locked
    def send(self, event: str, payload: Json) -> Delivery:
        """Sign and deliver any payload, even one that GitHub would never send."""
        delivery = self._start(
            Delivery(self.hub.next_id(), str(uuid.uuid4()), event, payload, self.hub.now())
        )
        if self.duplicates and self.dice.random() < self.duplicates:
            self.redeliver(delivery)
        return delivery

    @locked
    def redeliver(self, delivery: Delivery) -> Delivery:
        again = Delivery(
            self.hub.next_id(), delivery.guid, delivery.event, delivery.payload, self.hub.now(), True
        )
        return self._start(again)

    @locked
    def hold(self) -> None:
        """Keep deliveries back until `release`."""
        self._held = self._held or []

    @locked
    def release(self, *, shuffle: int | None = None, reverse: bool = False) -> None:
        """Send what was held: in order, reversed, or shuffled with this seed."""
        held, self._held = self._held or [], None
        if shuffle is not None:
            random.Random(shuffle).shuffle(held)
        for delivery in reversed(held) if reverse else held:
            self._dispatch(delivery)

    def flush(self, timeout: float = 30) -> None:
        """Block until the App has answered every delivery that is not held."""
        self.hub.wait_for(lambda: not self.in_flight, timeout)

    def request(self, delivery: Delivery) -> tuple[dict[str, str], bytes]:
        """The headers and body of a delivery, for a test that posts it by itself."""
        text = json.dumps(delivery.payload, ensure_ascii=False, separators=(",", ":"))
        is_form = self.content_type == "form"
        body = (urlencode({"payload": text}) if is_form else text).encode()
        secret = self.hub.app.webhook_secret.encode()
        return {
            "Content-Type": "application/x-www-form-urlencoded" if is_form else "application/json",
            "User-Agent": "GitHub-Hookshot/fake",
            "X-GitHub-Delivery": delivery.guid,
            "X-GitHub-Event": delivery.event,
            "X-GitHub-Hook-ID": "1",
            "X-GitHub-Hook-Installation-Target-ID": str(self.hub.app.id),
            "X-GitHub-Hook-Installation-Target-Type": "integration",
            "X-Hub-Signature": "sha1=" + hmac.new(secret, body, "sha1").hexdigest(),
            "X-Hub-Signature-256": "sha256=" + hmac.new(secret, body, "sha256").hexdigest(),
        }, body

    def _start(self, delivery: Delivery) -> Delivery:
        self.deliveries.append(delivery)
        if self._held is None:
            self._dispatch(delivery)
        else:
            self._held.append(delivery)
        return delivery

    def _dispatch(self, delivery: Delivery) -> None:
        if self.down or not self.urls:
            delivery.status = 0
            return
        delivery.url = self._next_url()
        self.in_flight += 1
        loop, wait = self.hub.server.loop, self.jitter * self.dice.random()
        if wait:
            loop.call_soon_threadsafe(loop.call_later, wait, self._queue.put_nowait, delivery)
        else:
            loop.call_soon_threadsafe(self._queue.put_nowait, delivery)

    def _next_url(self) -> str:
        return _on_loopback(self.urls[next(self._turns) % len(self.urls)])

    async def deliver_forever(self) -> None:
        """One at a time, so that order changes only when a test asks for that."""
        connector = aiohttp.TCPConnector(force_close=True)
        timeout = aiohttp.ClientTimeout(total=_REPLY_SECONDS)
        async with aiohttp.ClientSession(connector=connector, timeout=timeout) as session:
            while True:
                delivery = await self._queue.get()
                with self.hub.lock:
                    if self.urls and delivery.url not in self.urls:  # that replica has left the balancer
                        delivery.url = self._next_url()
                headers, body = self.request(delivery)
                started = time.monotonic()
                try:
                    async with session.post(
                        delivery.url, data=body, headers=headers, allow_redirects=False
                    ) as reply:
                        status = reply.status
                except (aiohttp.ClientError, TimeoutError):
                    status = 0
                with self.hub.lock:
                    self.last_activity = time.monotonic()
                    delivery.status, delivery.duration = status, self.last_activity - started
                    self.in_flight -= 1


def _on_loopback(url: str) -> str:
    host = urlsplit(url).hostname or ""
    try:
        if host == "localhost" or ipaddress.ip_address(host).is_loopback:
            return url
    except ValueError:
        pass
    raise ValueError(f"The fake GitHub delivers to loopback only, not to {url}")
