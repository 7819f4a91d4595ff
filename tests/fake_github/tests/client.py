"""A plain HTTP client for testing the fake. It follows no redirect and raises on no status."""

import http.client
import json
from dataclasses import dataclass, field
from typing import Any, Self
from urllib.parse import urlsplit

from tests.fake_github import FakeGitHub, Repo


@dataclass
class Response:
    status: int
    headers: http.client.HTTPMessage
    content: bytes

    @property
    def json(self) -> Any:
        return json.loads(self.content)

    @property
    def next(self) -> str | None:
        links = self.headers.get("Link", "").split(", ")
        return next((link[1 : link.index(">")] for link in links if link.endswith('"next"')), None)


def fetch(
    method: str, url: str, body: bytes | None = None, headers: dict[str, str] | None = None
) -> Response:
    parts = urlsplit(url)
    connection = http.client.HTTPConnection(parts.netloc, timeout=20)
    try:
        connection.request(method, url.removeprefix(f"http://{parts.netloc}"), body, headers or {})
        response = connection.getresponse()
        return Response(response.status, response.headers, response.read())
    finally:
        connection.close()


@dataclass
class Client:
    """A path is a whole address, or starts with "/" at the API's root, or else at the repository."""

    github: FakeGitHub
    token: str | None
    repo: Repo | None = None
    headers: dict[str, str] = field(
        default_factory=lambda: {"User-Agent": "test", "X-GitHub-Api-Version": "2022-11-28"}
    )

    @classmethod
    def of(cls, repo: Repo) -> Self:
        return cls(repo.hub, repo.hub.installation_token(repo), repo)

    def send(self, method: str, path: str, body: Any = None, **headers: str) -> Response:
        if path.startswith("/"):
            path = self.github.api_url + path
        elif self.repo and not path.startswith("http://"):
            path = f"{self.repo.url}/{path}".rstrip("/")
        sent = self.headers | {name.replace("_", "-"): value for name, value in headers.items()}
        if self.token:
            sent["Authorization"] = f"Bearer {self.token}"
        return fetch(method, path, None if body is None else json.dumps(body).encode(), sent)

    def get(self, path: str, **headers: str) -> Response:
        return self.send("GET", path, **headers)

    def post(self, path: str, body: Any = None) -> Response:
        return self.send("POST", path, body)

    def patch(self, path: str, body: Any) -> Response:
        return self.send("PATCH", path, body)

    def graphql(self, query: str, **variables: Any) -> Any:
        return self.post(self.github.graphql_url, {"query": query, "variables": variables}).json

    def query_repo(self, fields: str) -> Any:
        assert self.repo
        query = "query($owner: String!, $name: String!) { repository(owner: $owner, name: $name) { %s } }"
        return self.graphql(query % fields, owner=self.repo.owner.login, name=self.repo.name)
