"""The issues, pull requests and bugs that a skip cites, in its reason or in the comments beside it."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import lru_cache
from types import MappingProxyType
from typing import NamedTuple

from bot.model import IssueRef, IssueState, Site


class Tracker(NamedTuple):
    label: str
    """Its short spelling: `#12`, `owner/name#12`, `b/12`, `KEY-12`, or a link without its scheme."""
    url: str | None = None
    issue: IssueRef | None = None
    """Set where a GitHub host could say what became of it."""
    host: str | None = None
    """The host that its link names; None for a short form, which means the repository's own."""
    is_cause: bool = False
    """It is cited as what broke the test, so its being merged mends nothing."""


class Cited(NamedTuple):
    """What a host said of the trackers."""

    states: Mapping[IssueRef, IssueState] = MappingProxyType({})
    own_pulls: frozenset[IssueRef] = frozenset()
    """The pull requests that are cited by a skip which they themselves added."""


# GraphQL's Int has 32 bits.
_NUMBER = r"[1-9][0-9]{0,8}(?![0-9A-Za-z]|\.[0-9])"
_NAME = r"[A-Za-z0-9_.-]{1,100}"
_MENTION = re.compile(
    rf"""
      (?P<link>(?i:https?://|(?<![\w./-])(?:www\.)?(?=github\.com/))[^\s<>"'`()\[\]{{}}|\\]+)
    | (?<![\w/.-])(?:
        (?P<repository>[A-Za-z0-9-]{{1,39}}/{_NAME})\#(?P<theirs>{_NUMBER})
      | (?P<noun>(?i:gh|issue|pr|pull\ request)(?::?\ ?\#|[-:]\ ?|\ (?=[0-9]{{2}})|)|\#)(?P<ours>{_NUMBER})
      | (?P<other>
          (?i:(?:b|cl|bug|nvbugs?|crbug(?:\.com)?)/|rdar://(?:problem/)?|bpo-)[0-9]+
        | (?i:bug|nvbug|ticket)\ ?\#?[0-9]{{3,}}(?!\.[0-9])
        | [A-Za-z][\w.-]{{0,99}}\#{_NUMBER}
        | T[0-9]{{6,}}\b
      )
      | (?P<key>[A-Z]{{2,12}})-(?P<serial>{_NUMBER})(?![-/]\w)
    )
    """,
    re.VERBOSE,
)
_GITHUB_LINK = re.compile(
    rf"(?:www\.)?([\w.:-]+)/({_NAME}/{_NAME})/(?:issues|pull)/({_NUMBER})", re.IGNORECASE | re.ASCII
)
_TRACKER_LINK = re.compile(
    r"/(?:issues?|bugs?|\+bug|tickets?|browse|discussions|merge_requests|pulls?|pull-requests|_workitems/edit)"
    r"/(?:[a-z]+-)?[0-9]|show_bug\.cgi|/(?:PR|D|T|issue)[0-9]{3,}|/\+/[0-9]"
    r"|^(?:bugs?|bugzilla|bugreports|issues|issuetracker|jira|tracker|crbug|nvbugs\w*|b)[./].*[0-9]{3}",
    re.IGNORECASE,
)
# Standards, number formats, products and models are written like JIRA keys.
_NOT_A_PROJECT = re.compile(
    "UTF|UCS|SHA|MD|CRC|AES|RSA|ISO|IEEE|RFC|PEP|NEP|SPEC|CP|GB|TLS|HTTP|FP|BF|TF|INT|UINT|FLOAT|SM|MI|RTX|GTX"
    "|GFX|CUDA|CUDNN|ROCM|GCC|CLANG|MSVC|AVX|ARM|PY|GPU|TPU|CPU|TP|DP|PP|EP|GPT|GLM|LLAMA|RESNET|VGG|CIFAR"
    "|MATH|AIME|TOP|UTC|GMT|WGS|EPSG|CF|WIN|RHEL"
)
_ORDINAL = re.compile(
    r"\b(?:step|case|test|gpu|device|core|rank|arg(?:ument)?|item|option|attempt|run|job|build|line) $", re.I
)
_INTRODUCED = re.compile(r"(?:\bsee:? |\b(?:todo|fixme)[(: ]+|\b(?:in|by) |^)$", re.IGNORECASE)
_WORD_BEFORE = re.compile(r"([\w']+) $")
_PLAIN_WORD = re.compile(
    "see|the|an?|this|in|to|by|of|on|for|from|with|per|and|or|until|once|when|after|since|known|open|github"
    "|tracking|related|also|ref|cf|fix(?:es)?|pending|needs|flaky|broken|fails",
    re.IGNORECASE,
)
_BLAMED_BEFORE = re.compile(
    r"\b(?:since|after|following|due to|because of|as of|bisected to|starting (?:with|from)"
    r"|(?:broke|broken|caused|introduced|exposed|triggered|regressed|regressions?|disabled|skipped|added"
    r"|changed|removed)(?: \w+)? (?:by|in|from|with))[:( ]+(?:(?:the|merging|merge|of|pr|commit|see)[: ]+)*$",
    re.IGNORECASE,
)
_AWAITED = re.compile(
    r"\b(?:re-?enable|enable|remove|unskip|restore|revisit|retry|fixed|pass(?:es)?|works?)\b[^.;]* after\b",
    re.I,
)
_BLAMED_AFTER = re.compile(
    r"\)?,? (?:which )?(?:has )?"
    r"(?:broke|breaks|introduced|caused|causes|regressed|exposed|changed|removed)\b",
    re.IGNORECASE,
)
# Such a comment says why the test exists, and only happens to stand above a skip.
_ABOUT_THE_TEST = re.compile(
    r"\bregression tests?\b|^\W*(?:tests? (?:case )?(?:for|from)"
    r"|repro\w*|(?:taken |adapted )?from|based on)\b",
    re.IGNORECASE,
)
_FILLER = re.compile(r"(?:\W|see|also|and|github|gh|issues?|ref|cf)*", re.IGNORECASE)
_CONTEXT = 80


def trackers_of(site: Site) -> tuple[Tracker, ...]:
    found: dict[tuple[str, str], Tracker] = {}
    for text in (site.reason or "", remarks(site)):
        for tracker in trackers_in(text):
            found.setdefault((tracker.host or "github.com", tracker.label.lower()), tracker)
    return tuple(found.values())


def awaited_trackers(site: Site) -> list[Tracker]:
    """Leave out a bare link above an `if`: as a rule it says why the test was written."""
    if not site.guard_line:
        return list(trackers_of(site))
    above = [text for text in site.comments if text not in site.guard_source + site.source]
    is_bare = _FILLER.fullmatch(_MENTION.sub("", " ".join(above)))
    doubtful = set(trackers_in(" ".join(above))).difference(trackers_in(site.reason or "")) if is_bare else ()
    return [tracker for tracker in trackers_of(site) if tracker not in doubtful]


def remarks(site: Site) -> str:
    """Join the comments that may concern the skip, since a sentence can run over several lines."""
    kept, leads_on = [], False
    for comment in site.comments:
        if leads_on or _ABOUT_THE_TEST.search(comment):
            leads_on = comment.endswith((" for", " from", " on", ":"))
        else:
            kept.append(comment)
    return " ".join(kept)


@lru_cache(maxsize=8192)
def trackers_in(text: str) -> tuple[Tracker, ...]:
    # Every form has a number, and most reasons have none.
    return tuple(_trackers(" ".join(text.split()))) if re.search("[0-9]", text) else ()


def issues_on(hosts: Collection[str], sites: Iterable[Site]) -> list[IssueRef]:
    """Return what the sites cite on the GitHub that goes by these names, each once."""
    here, elsewhere = {}, set()
    for tracker in (tracker for site in sites for tracker in trackers_of(site)):
        if tracker.issue and tracker.host in (None, *hosts):
            here[tracker.issue] = True
        elif tracker.issue:
            # A reference names no host, so this host's answer would be taken for the other's.
            elsewhere.add(tracker.issue)
    return [issue for issue in here if issue not in elsewhere]


def _trackers(text: str) -> Iterator[Tracker]:
    for match in _MENTION.finditer(text):
        before = text[max(0, match.start() - _CONTEXT) : match.start()]
        if tracker := _read(match, before):
            blamed = _BLAMED_BEFORE.search(before) and not _AWAITED.search(before)
            yield tracker._replace(is_cause=bool(blamed or _BLAMED_AFTER.match(text, match.end())))


def _read(match: re.Match[str], before: str) -> Tracker | None:
    if match["link"]:
        return _link(match["link"].rstrip(".,;:!?*"))
    if match["theirs"]:
        return Tracker(match[0], issue=IssueRef(match["repository"], int(match["theirs"])))
    if match["ours"]:
        return _bare_number(match["noun"], int(match["ours"]), before)
    if match["key"]:
        is_plausible = len(match["serial"]) > 1 or _INTRODUCED.search(before)
        return Tracker(match[0]) if is_plausible and not _NOT_A_PROJECT.fullmatch(match["key"]) else None
    return Tracker(match[0])


def _link(link: str) -> Tracker | None:
    scheme, _, address = link.partition("://") if link.lower().startswith("http") else ("https", "", link)
    url = f"{scheme.lower()}://{address}"
    if (match := _GITHUB_LINK.match(address)) and not match[2].endswith("/-"):
        return Tracker(f"{match[2]}#{match[3]}", url, IssueRef(match[2], int(match[3])), match[1].lower())
    return Tracker(address, url) if _TRACKER_LINK.search(address) else None


def _bare_number(noun: str, number: int, before: str) -> Tracker | None:
    if noun == "#" and _ORDINAL.search(before):
        return None
    # Grace Hopper, not an issue.
    if noun == "GH" and number == 200:
        return None
    word = match[1] if (match := _WORD_BEFORE.search(before)) else ""
    # "NumPy issue 12" is a tracker, but not this repository's twelfth.
    if word.lower() == "upstream" or (word and noun != "#" and not _PLAIN_WORD.fullmatch(word)):
        return Tracker(f"#{number}")
    return Tracker(f"#{number}", issue=IssueRef(None, number))
