"""GitHub's limits, which a test may lower at any time to reach them cheaply."""

from dataclasses import dataclass, field


@dataclass(slots=True)
class Settings:
    max_page_size: int = 100
    max_tree_entries: int = 100_000
    max_blob_text_bytes: int = 512_000  # GraphQL
    max_contents_bytes: int = 1024 * 1024
    max_pull_files: int = 3000
    max_compare_files: int = 300
    max_compare_patch_bytes: int = 20_000_000  # not documented: past it, listing the files times out
    max_graphql_lookups: int = 1000  # not documented: objects and issues that one query may resolve
    max_patch_lines: int = 3000  # GitHub does not document where a diff becomes too big to show
    rate_limit: int = 5000  # an hour, for each installation or person; GraphQL counts apart
    writes_per_minute: int | None = None  # GitHub allows 80, which would make most tests wait
    token_seconds: float = 3600
    download_link_seconds: float = 60
    clock_skew: float = 0  # how far GitHub's clock is ahead of ours, for JWTs and the Date header
    label_lag: int = 0  # how many reads miss a label after it is added
    # The branches that require conversation resolution, and by what: "protection" or "ruleset".
    resolution_required: dict[str, str] = field(default_factory=dict)
    # github.com allows both of these. The fake refuses, so that a forgotten header fails a test.
    anonymous_reads: bool = False
    unversioned_requests: bool = False
