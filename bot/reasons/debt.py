"""Tell a permanent gate (the test cannot run here) from debt (it should run, and does not)."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from bot.conditions import ALWAYS, Atom, Condition, InCI, OnPlatform, VersionCheck, atoms
from bot.logic import evaluate, in_ci
from bot.model import Site
from bot.reasons.failure_words import BROKEN, FAULTS, FLAKY, HIDES_FAILURE
from bot.reasons.trackers import awaited_trackers, remarks, trackers_in

Cause = Literal[
    "broken",
    "flaky",
    "waiting",
    "slow",
    "other",
    "unexplained",
    "hardware",
    "platform",
    "dependency",
    "version",
    "parameters",
    "design",
]
DEBT_CAUSES: tuple[Cause, ...] = ("broken", "flaky", "waiting", "slow", "other", "unexplained")


class Classification(NamedTuple):
    cause: Cause
    needs_tracker: bool = False
    """Nothing in the code will ever bring the test back: only an issue can."""

    @property
    def is_debt(self) -> bool:
        return self.cause in DEBT_CAUSES


def _words(*alternatives: str) -> re.Pattern[str]:
    """Match whole words in lower-case text."""
    return re.compile(rf"\b(?:{'|'.join(alternatives)})(?!\w)")


_DEBT_WORDS: dict[Cause, re.Pattern[str]] = {
    "flaky": _words(FLAKY),
    "broken": _words(BROKEN),
    "waiting": _words(
        r"todo|fixme|until|yet|for now|temporar(?:y|ily)|re-?enable\w*|pending|waiting|blocked (?:on|by)|wip",
        r"enable (?:this |it )?(?:test )?(?:after|once|when)|investigat\w+|not currently|currently not",
        r"(?:un|not )implemented|missing implementation|deferred|revisit\w*",
        r"before (?:it (?:is|can be) )?(?:re-?)?enabl\w+|^blocked",
    ),
}
# Words of breakage that here describe the test's subject, or an environment that lacks something.
_NOT_BREAKAGE = _words(
    r"(?:failed|fails|failure) to (?:import|load|find)|import (?:failed|fails|failure)|regression tests?",
    r"(?:not|never|no) (?:expecting )?(?:fail|crash|hang|race)\w*|numerically unstable",
    r"(?:linear|logistic) regression|(?:oom|crash|failure|race|deadlock) tests|only a bug|can only fail",
    r"(?:(?:tests?|checks?) (?:for|that)|covers) [^.;]*|(?<=--)[\w-]+ [^.;]*|unavailable (?:/|or) failed",
)
_ON_PURPOSE = _words(
    r"manual(?:ly)?|by design|on purpose|intentional(?:ly)?|deliberate(?:ly)?|self-skips|negative test",
    r"not (?:applicable|relevant|meaningful|intended)|n/a|irrelevant|(?:not|n't) (?:apply|make sense)",
    r"(?:already )?(?:covered|tested|executed) (?:by|in|elsewhere)|split into|moved? to|superseded|redundant",
    r"(?:local(?:ly)?|debugging|benchmarking) only|for (?:local|debugging|benchmarking)",
)
_BY_DESIGN = _words(
    r"helpers?|fixtures?|support module|not a test|no tests|(?:base|abstract) (?:test )?class|standalone",
    _ON_PURPOSE.pattern,
)
# Nothing was asserted before such a return, so only the author can say that getting there is the test.
_RUNNING_IS_THE_CHECK = _words(r"(?:not|\w+n't|without) (?:rais|crash|throw|fail|error)\w*|smoke")
_OLD_RELEASE = _words(
    r"too old|(?:old|older|earlier) (?:versions?|releases?)|(?:on|with|in) older(?! [cgt]pus?\b)",
    r"(?:older than|earlier than|prior to) v?\d+\.[\d.]*\d",
    r"(?:build|version|release) (?:lacks|predates|does not (?:include|have))",
)
_GATE_WORDS: dict[Cause, re.Pattern[str]] = {
    "hardware": _words(
        r"(?:multi-)?(?:[cgtxn]pu|device|accelerator|core|chip)s?|tpu ?v\w+|cuda|rocm|sm_?\d+\w?",
        r"capability|ampere|hopper|blackwell",
    ),
    "version": _words(r"newer|versions?|or later"),
    "platform": _words(r"windows|linux|mac ?os|darwin|posix|platforms?|pypy|32-bit|arm64|aarch64"),
    "dependency": _words(
        r"installed|import\w*|(?:not |un)available|not found",
        r"(?:requires?|needs?|no) (?![\w.-]*64)[\w.-]+(?: (?:and|or) [\w.-]+)?$",
    ),
    "design": _BY_DESIGN,
}
_LACKING = _words(
    r"not installed|(?:not |un)available|ha(?:s|ve) no|lack(?:s|ing| of)|do(?:es)? ?n[o']t have"
)
_FAULTS = _words(FAULTS)
_FAILS = _words(r"fail\w*")
_SAYS_NOTHING = re.compile(r"\b(?:noqa|(?:type|pragma|pylint|pyright|ruff|fmt|skipwarden):)[^#]*|TODO\S*")
_WORD = re.compile(r"[^\W\d]{2,}")
_ONE_DEVICE = re.compile(r"(?:\w+ )?(?:[cgtxn]pu|cuda|rocm|nvidia|amd)[- ]only\.?")
_HAS_FLAG = re.compile(r"not (?:\w+\.)*_?ha(?:s|ve)_\w+", re.IGNORECASE)
# Such a test is written for a developer's machine, or needs what CI lacks.
_FOR_LOCAL_RUNS = _words(r"local(?:ly)?|network|internet|requires|needs (?:an?|[0-9]+)|hardware")
_COSTLY = _words(
    r"slow(?:er|ly|ness)?|(?:too|very|takes?) long|expensive|costly|heavy",
    r"speed(?:s|ing)? up|time[- ]consuming",
    r"(?:long|excessive|reduc\w+|sav\w+|cut\w*|limit\w*) (?:[\w-]+ ){0,3}(?:run ?)?times?",
)
_EXCEPTION = re.compile(r"\b(?!Import|ModuleNotFound|NotImplemented)[A-Z]\w*(?:Error|Exception)\b")
# The exception is what the test checks for, or what the platform lacks.
_ABOUT_AN_EXCEPTION = _words(
    r"not?|\w+n't|cannot|never|only|without|instead|rather|requires?|needs?|expect\w*|tests?|check\w*",
    _LACKING.pattern,
)


def classify(site: Site) -> Classification:
    reason, comments = (site.reason or "").lower(), remarks(site)
    if site.form.gate == "import":
        return Classification("dependency")
    if ends_with_an_upgrade(site.guard):
        return Classification("version")
    always = _fires_in_ci(site) or is_unconditional(site)
    if not always and _OLD_RELEASE.search(reason):
        return Classification("version")
    # Beside a reason, a comment is as often about the test as about the skip, unless it is a to-do.
    is_comment_relevant = always or not reason or "TODO" in comments or "FIXME" in comments
    texts = [site.reason or "", comments] if is_comment_relevant else [site.reason or ""]
    said = " . ".join(texts).lower()
    is_limit = not always and bool(_LACKING.search(reason))
    # To fail for want of something is no breakage.
    cause = _debt_named(_FAILS.sub(" ", said) if is_limit else said)
    if site.is_placeholder and cause in (None, "waiting") and not _BY_DESIGN.search(said):
        return Classification("waiting")
    if cause:
        is_breakage = _debt_named(reason or comments.lower()) in ("broken", "flaky")
        # A lit gate has no reason of its own, and the comment that explains it is no promise to remove it.
        return Classification(cause, always or (is_breakage and not site.form.takes_no_remark))
    if any(map(trackers_in, texts)) and awaited_trackers(site):
        return Classification("waiting", always)
    return _without_words_of_debt(site, reason, comments.lower(), always=always)


def _without_words_of_debt(site: Site, reason: str, comments: str, *, always: bool) -> Classification:
    only_in_ci = always and not is_unconditional(site)
    if _does_not_apply(site, comments):
        return Classification("parameters" if site.still_runs == "other parameters" else "design")
    if site.details.get(HIDES_FAILURE) or _blames_an_exception(site):
        return Classification("broken", True)
    if site.effect == "silent" and (always or not site.form.gate):
        return Classification("design" if _ON_PURPOSE.search(comments) else _unsorted(site))
    if site.form.gate == "collection" or (always and _BY_DESIGN.search(reason or comments)):
        return Classification("design")
    if site.effect == "xfail" and (always or not _LACKING.search(reason)):
        return Classification("broken", always)
    if site.lane and _ONE_DEVICE.fullmatch(reason):
        return Classification("hardware")
    is_for_local_runs = only_in_ci and bool(_FOR_LOCAL_RUNS.search(reason))
    # CI could run it, so it is debt. In CI alone it is a choice, which no issue would reverse.
    if always and not is_for_local_runs and _COSTLY.search(reason or comments):
        return Classification("slow", not only_in_ci)
    if only_in_ci and (gate := _gate_named(reason)):
        return Classification(gate)
    if is_for_local_runs:
        return Classification("design")
    return Classification(_unsorted(site), True) if always else Classification(_gate(site, reason))


def _unsorted(site: Site) -> Cause:
    """What stands beside a silent form is as often its own code, commented out, as a reason."""
    is_explained = site.reason or (site.effect != "silent" and has_remark(site))
    return "other" if is_explained else "unexplained"


def _blames_an_exception(site: Site) -> bool:
    """One that the guard itself catches is how the test finds that something is missing."""
    reason = site.reason or ""
    match = _EXCEPTION.search(reason)
    if not match or match[0] in (site.condition or ""):
        return False
    # What follows its name is often its own message, so only the next words count.
    before = reason[: match.start()].split()[-6:]
    after = re.split("[:(]", reason[match.end() :])[0].split()[:3]
    return not _ABOUT_AN_EXCEPTION.search(" ".join(before + after).lower())


def _does_not_apply(site: Site, comments: str) -> bool:
    """Only a guard explains itself: where there is none, somebody has to say why."""
    if site.still_runs is None or site.effect == "xfail":
        return False
    if site.still_runs == "its first part":
        return bool(_RUNNING_IS_THE_CHECK.search(comments))
    if _FAULTS.search((site.reason or comments).lower()):
        return False
    return site.guard != ALWAYS or site.still_runs == "its callers" or bool(site.reason) or has_remark(site)


def has_remark(site: Site) -> bool:
    """Whether a comment beside the site may be its reason."""
    comments = (_SAYS_NOTHING.sub("", comment) for comment in site.comments)
    return any(
        len(_WORD.findall(text)) > 1 or trackers_in(text) or _debt_named(text.lower()) in ("broken", "flaky")
        for text in comments
    )


def is_unconditional(site: Site) -> bool:
    """A disabled registration is: its guard only says which backend's call it is."""
    if site.lane:
        return True
    return site.guard == ALWAYS and _is_always_reached(site)


def _fires_in_ci(site: Site) -> bool:
    """Such a skip hides a test from CI as well as an unconditional one does."""
    return InCI() in atoms(site.guard) and evaluate(site.guard, in_ci()) is True and _is_always_reached(site)


def _is_always_reached(site: Site) -> bool:
    return not site.tests or len(site.reached_when) < len(site.tests)


@lru_cache(maxsize=4096)
def ends_with_an_upgrade(guard: Condition) -> bool:
    """Tell whether new enough software stops the guard from firing, with no edit."""

    def in_the_future(atom: Atom) -> bool | None:
        if isinstance(atom, VersionCheck) and atom.scale != "generation":
            return atom.operator in (">", ">=", "!=")
        return None

    is_versioned = any(in_the_future(atom) is not None for atom in atoms(guard))
    return is_versioned and evaluate(guard, in_the_future) is False


@lru_cache(maxsize=8192)
def _debt_named(text: str) -> Cause | None:
    if not any(words.search(text) for words in _DEBT_WORDS.values()):
        return None
    text = _NOT_BREAKAGE.sub(" ", text)
    return next((cause for cause, words in _DEBT_WORDS.items() if words.search(text)), None)


def _gate(site: Site, reason: str) -> Cause:
    if cause := _gate_tested(site.guard) or _gate_named(reason):
        return cause
    if site.form.gate == "requirement":
        return "dependency"
    condition = site.condition or ""
    named = _gate_named(condition.lower().replace("_", " "))
    return named or ("dependency" if _HAS_FLAG.search(condition) else "parameters")


@lru_cache(maxsize=4096)
def _gate_tested(guard: Condition) -> Cause | None:
    for atom in atoms(guard):
        if isinstance(atom, OnPlatform):
            return "hardware" if atom.axis == "device" else "platform"
        if isinstance(atom, VersionCheck):
            return "hardware" if atom.scale == "generation" else "version"
    return None


@lru_cache(maxsize=8192)
def _gate_named(text: str) -> Cause | None:
    return next((cause for cause, words in _GATE_WORDS.items() if words.search(text)), None)
