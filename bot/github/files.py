"""The files of a repository's commits, through the API, with no clone."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, NamedTuple

from cachetools import LRUCache

from bot import limits
from bot.errors import InputError, NoSuchTagError, UnreadableError
from bot.github.client import Account, GitHub
from bot.github.errors import ForbiddenError, NotFoundError, OverBudgetError, TooLargeError, UnavailableError
from bot.snapshot import TOO_LARGE, Entry, FetchedBlobs, Tagged, Tags, Tree, blob_id

# GraphQL cuts a blob's text here.
_GRAPHQL_TEXT_BYTES = 512_000
_BATCH_BLOBS = 250
_BATCH_BYTES = 12 * limits.MIB
# What one job may hold, and how many calls it may spend on blobs that GraphQL cannot carry.
_JOB_BYTES = 128 * limits.MIB
_SINGLE_READS = 200
_TREE_FILES = 500_000
_SYMLINK_MODE, _EXECUTABLE_MODE = "120000", "100755"

_TAGS = """refs(refPrefix: "refs/tags/", first: 100, orderBy: {field: TAG_COMMIT_DATE, direction: DESC}) {
  nodes { name } }"""
_TAG = """ref(qualifiedName: %s) {
  target { ... on Commit { committedDate } ... on Tag { target { ... on Commit { committedDate } } } } }"""
_BLOB_AT = "b%d: object(expression: %s) { ... on Blob { text } }"
_IN_REPOSITORY = "query($owner: String!, $name: String!) { repository(owner: $owner, name: $name) { %s } }"


class _Listing(NamedTuple):
    entries: dict[str, Entry]
    sizes: dict[str, int]
    """By blob id."""
    executables: set[str]


# An object's id fixes its content, so these never go stale. Keys hold the account and the
# repository, so that nobody is served what they may not read.
_listings: LRUCache[tuple[Account, str, str], _Listing] = LRUCache(
    300_000, getsizeof=lambda listing: len(listing.entries) + 10
)
_contents: LRUCache[tuple[Account, str, str], bytes] = LRUCache(
    48 * limits.MIB, getsizeof=lambda data: len(data) + 512
)


@dataclass
class FetchedTags(Tags):
    """The newest tags. They are fetched only once the engine asks for them."""

    names: list[str] | None = None
    contents: dict[tuple[str, tuple[str, ...]], Tagged | UnreadableError] = field(default_factory=dict)

    def __iter__(self) -> Iterator[str]:
        return iter(self.names or ())


@dataclass
class RemoteFiles:
    """One job's view of one repository. Its trees hold only the blobs that were asked for."""

    github: GitHub
    repository: str
    blobs: FetchedBlobs = field(default_factory=FetchedBlobs)
    tags: FetchedTags = field(default_factory=FetchedTags)
    _sizes: list[dict[str, int]] = field(default_factory=list)
    _bytes_held: int = 0
    _single_reads: int = 0

    async def tree(self, sha: str) -> Tree:
        """List the files of a commit, given by its full id."""
        listing = await self._list(sha)
        self._sizes.append(listing.sizes)
        return Tree(listing.entries, self.blobs)

    async def executables(self, sha: str) -> set[str]:
        return (await self._list(sha)).executables

    async def fetch_wanted(self) -> bool:
        """Fetch or refuse all that was asked for since the last call. Say whether there was any."""
        wanted = sorted(self.blobs.wanted)
        self.blobs.wanted.clear()
        missing = [oid for oid in wanted if self._admit(oid)]
        for batch in self._batches(oid for oid in missing if self._size(oid) <= _GRAPHQL_TEXT_BYTES):
            await self._fetch_batch(batch)
        for oid in missing:
            if oid not in self.blobs.contents:
                await self._fetch_one(oid)
        return bool(wanted)

    async def fetch_tags(self) -> list[str]:
        # While files are missing, one of them may yet give the version, and another pass is due anyway.
        if self.tags.names is None and not self.blobs.wanted:
            refs = (await self._query(_TAGS))["refs"] or {}
            self.tags.names = [node["name"] for node in refs.get("nodes") or () if node]
        return list(self.tags)

    async def fetch_tag(self, name: str, paths: Sequence[str]) -> Tagged | UnreadableError:
        key = (name, tuple(paths))
        if key not in self.tags.contents:
            try:
                self.tags.contents[key] = await self._tag(name, paths)
            except (OverBudgetError, ForbiddenError, TooLargeError) as error:
                # A plain error, since the worker imports nothing of the server's.
                self.tags.contents[key] = UnreadableError(f"the tag {name} could not be fetched: {error}")
        return self.tags.contents[key]

    async def _tag(self, name: str, paths: Sequence[str]) -> Tagged | UnreadableError:
        ref = f"refs/tags/{name}"
        blobs = (_BLOB_AT % (n, json.dumps(f"{ref}:{path}")) for n, path in enumerate(paths))
        found = await self._query(" ".join([_TAG % json.dumps(ref), *blobs]))
        target = (found["ref"] or {}).get("target") or {}
        # An annotated tag is an object of its own, which points at the commit.
        if not (stamp := target.get("target", target).get("committedDate")):
            return NoSuchTagError(f"{self.repository} has no tag {name}")
        texts = {path: (found[f"b{n}"] or {}).get("text") for n, path in enumerate(paths)}
        files = {path: text.encode(errors="replace") for path, text in texts.items() if text}
        return Tagged(datetime.fromisoformat(stamp).astimezone(UTC).date(), files)

    async def _list(self, sha: str) -> _Listing:
        key = (self.github.account, self.repository, sha)
        if listing := _listings.get(key):
            return listing
        path = f"/repos/{self.repository}/git/trees/{sha}"
        reply = await self.github.get(path, recursive=1)
        listing = await self._list_by_folder(path) if reply["truncated"] else _listing_of(reply["tree"])
        if _listings.getsizeof(listing) <= _listings.maxsize:
            _listings[key] = listing
        return listing

    async def _list_by_folder(self, path: str) -> _Listing:
        reply = await self.github.get(path)
        if reply["truncated"]:
            raise InputError("one folder holds more files than GitHub will list")
        listing = _listing_of(reply["tree"])
        for folder in reply["tree"]:
            if folder["type"] == "tree":
                inner = await self._list(folder["sha"])
                listing.entries.update({f"{folder['path']}/{name}": e for name, e in inner.entries.items()})
                listing.sizes.update(inner.sizes)
                listing.executables.update(f"{folder['path']}/{name}" for name in inner.executables)
            if len(listing.entries) > _TREE_FILES:
                raise InputError(f"the repository holds more than the limit of {_TREE_FILES:,} files")
        return listing

    def _size(self, oid: str) -> int:
        return next((sizes[oid] for sizes in self._sizes if oid in sizes), 0)

    def _admit(self, oid: str) -> bool:
        """Settle a blob without GitHub where that can be done. Return True if it must be fetched."""
        size = self._size(oid)
        if size > limits.SOURCE_BYTES:
            self.blobs.refused[oid] = TOO_LARGE
        elif self._bytes_held + size > _JOB_BYTES:
            self.blobs.refused[oid] = f"past the limit of {_JOB_BYTES // limits.MIB} MiB of files in one job"
        else:
            self._bytes_held += size
            known = _contents.get((self.github.account, self.repository, oid))
            if known is None:
                return True
            self.blobs.contents[oid] = known
        return False

    def _batches(self, oids: Iterable[str]) -> Iterator[list[str]]:
        batch: list[str] = []
        size = 0
        for oid in oids:
            if len(batch) == _BATCH_BLOBS or size + self._size(oid) > _BATCH_BYTES:
                yield batch
                batch, size = [], 0
            batch.append(oid)
            size += self._size(oid)
        if batch:
            yield batch

    async def _fetch_batch(self, oids: list[str]) -> None:
        fields = " ".join(
            f'b{n}: object(oid: "{oid}") {{ ... on Blob {{ text }} }}' for n, oid in enumerate(oids)
        )
        try:
            found = await self._query(fields)
        except (UnavailableError, TooLargeError) as error:
            # GitHub gives up on a query after ten seconds, however often it is sent.
            if isinstance(error, UnavailableError) and sum(map(self._size, oids)) <= 2 * _GRAPHQL_TEXT_BYTES:
                raise
            # A single blob is left to REST.
            if len(oids) > 1:
                await self._fetch_batch(oids[: len(oids) // 2])
                await self._fetch_batch(oids[len(oids) // 2 :])
            return
        for n, oid in enumerate(oids):
            data = ((found[f"b{n}"] or {}).get("text") or "").encode(errors="replace")
            # The text of a binary, cut or re-encoded file no longer has the blob's id.
            if blob_id(data) == oid:
                self._keep(oid, data)

    async def _fetch_one(self, oid: str) -> None:
        self._single_reads += 1
        if self._single_reads > _SINGLE_READS:
            self.blobs.refused[oid] = f"past the limit of {_SINGLE_READS} large or non-UTF-8 files in one job"
            return
        path = f"/repos/{self.repository}/git/blobs/{oid}"
        try:
            self._keep(oid, await self.github.get_bytes(path, limit=limits.SOURCE_BYTES))
        except TooLargeError:
            self.blobs.refused[oid] = TOO_LARGE
        except OverBudgetError as error:
            self.blobs.refused[oid] = str(error)
        except (NotFoundError, ForbiddenError) as error:
            self.blobs.refused[oid] = f"GitHub would not serve it (status {error.status})"

    def _keep(self, oid: str, data: bytes) -> None:
        self.blobs.contents[oid] = _contents[self.github.account, self.repository, oid] = data

    async def _query(self, fields: str) -> Any:
        owner, _, name = self.repository.partition("/")
        found = (await self.github.graphql(_IN_REPOSITORY % fields, owner=owner, name=name))["repository"]
        if found is None:
            raise NotFoundError(f"cannot read the repository {self.repository}", call="GraphQL")
        return found


def _listing_of(items: Iterable[dict[str, Any]]) -> _Listing:
    # Submodules and folders are no files.
    blobs = [item for item in items if item["type"] == "blob"]
    return _Listing(
        {item["path"]: Entry(item["sha"], item["mode"] == _SYMLINK_MODE) for item in blobs},
        {item["sha"]: item.get("size", 0) for item in blobs},
        {item["path"] for item in blobs if item["mode"] == _EXECUTABLE_MODE},
    )
