"""Whether words, or a ticked box, say that tests were run and went well."""

import re

from bot.evidence.descriptions import prose
from bot.evidence.descriptions.prose import any_of

_CLAUSE = re.compile(r",? (?:so|but|because|since|although|and (?=do|no))\b|, (?:which|and)\b")
_DENIED = any_of(
    r"\b(?:not|never|cannot|untested|unable|no longer pass\w*|used to)\b|n['’]t\b|未|没有",
    r"\bno (?:new |unit )?test|\bpreviously\b(?![ -](?:fail|skip|disabl|xfail|broken|flaky))",
)
_UNRELIABLE = any_of(
    r"\b(?:sometimes|occasionally|by (?:accident|mistake)|vacuously|silently|only (?:pass|test)\w*)\b"
)
_SUBJECT = any_of(
    r"test|\b(?:ci|suites?|cases?|UTs?|they|them|these|those|it|all|both|everything|checks?|jobs?|runs?)\b",
    r"\b(?:locally|pipelines?|builds?|bots?|nightly|now|again|check-\w+)\b",
)
# Compilers have passes and functions are passed arguments, so what follows must suit "succeeds".
_NO_OBJECT = (
    r"(?= ?(?:$|[^\w\s`'\"_-])| (?:on|with(?:out)?|for|after|under|across|at|and|now|again|fine|here|there"
    r"|too|both|when|if|using|against|from now|as (?:expected|before|well|of)|\w+ly|\d+"
    r"|in(?! (?:as|by|to|from)\b)|(?:all |the |all the )?(?:\w+ )?(?:tests?|CI|checks))\b)"
)
_NOT_A_NOUN = "".join(
    rf"(?<!\b{word} )" for word in ("the", "of", "on", "these", "two", r"\d", "other", "some")
)
_GOES_WELL = any_of(
    rf"{_NOT_A_NOUN}\bpasses\b{_NO_OBJECT}|(?<!\bthe )(?<!being )\bpass(?:ed|ing)\b{_NO_OBJECT}",
    r"(?:tests?|cases|suites?|checks|jobs|skipped|disabled"
    rf"|\b(?:they|them|all|both|these|those|now|still|and|which|that|CI|UTs?)|[`):]) pass\b{_NO_OBJECT}",
    r"(?<!the )\bpass (?:locally|on|again|with)\b|\b(?:xpass(?:es|ed|ing)|(?:to|now) xpass)\b",
    r"\b(?:is|are|was|were|all|now|CI|went|back|been|stays?|tests?):? (?:green|successful)\b",
    r"\bgreen (?:on|in)\b",
    r"\bsucceed(?:s|ed)?\b|\bsuccessfully (?:ran|run|tested|passed|executed|completed)\b",
    r"\b(?:ran|runs?|running|completed?|executed?|finished)\b[^.]{0,40}\bsuccessfully\b",
    r"\b(?:ran|runs?|works?|working) (?:fine|ok|well|clean(?:ly)?|correctly)\b",
    r"\b(?:works? (?:now|again|as)|now works?)\b",
    r"(?:tests?|\bCI|\bruns?|check-\w+)\b[^.]{0,30}\b(?:is|are|was|looks?) (?:clean|good|fine|ok)\b",
)
_CLAIM = any_of(
    r"\b(?:no|zero|without) (?:new |more |test )?(?:failures?|regressions?)\b|\bno issues (?:seen|found)",
    r"\b(?:tested|verified|validated|confirmed|ran|checked)\b[^.]{0,80}\b(?:locally|manually|by hand)\b",
    r"\b(?:locally|manually) (?:tested|verified|validated|ran)\b|\bworks (?:locally|on my|for me)\b",
    r"(?:^\W*|\b(?:I|we|have|been|was|were|also|stress)[ -])tested\b",
    r"(?:^\W*|\b(?:I|we|I've|we've)(?: have| also)? )(?:verified|validated)\b",
    r"\b(?:been|was|were) (?:verified|validated) (?:on|with|in|by|to)\b",
    r"(?:^\W*|\b(?:I|we) )(?:re-?)?ran\b[^.]{0,80}(?:test|suite|them|check-)",
    r"^\W*(?:all )?pass(?:es|ed|ing)?(?:\W*$| (?:on|locally|with|in|for me)\b)",
    r"^\W*confirmed (?:working|on)\b",
    # 通过 also means "by way of", and then goes on to say how.
    r"(?:测试|单测|用例|验证|CI|本地|全部|均|已).{0,12}(?:通过(?![\w ]{3})|跑通)|已(?:验证|测试)",
)
_FAILURE_IS_GONE = any_of(
    r"\bno longer (?:fail|crash|hang|time|repro)",
    r"(?:\bnot|n['’]t) (?:fail|crash|hang)\w* any ?(?:more|longer)",
    r"(?:could ?n[o'’]t|can ?n?[o'’]t|unable to) repro",
)
_VERDICT = any_of(
    r"^\W*(?:all )?(?:ok|good|fine|success|green|works|done)\W*$|^\W*[✅✔]\W*$",
    r"\b(?:now|correctly|properly) skipped\b|\bskipped\b.{0,40}\b(?:as|correctly|properly)\W*$",
)
_BOX_ON_TESTS = any_of(r"\b(?:py|unit)?test|测试|单测|\bCI\b.{0,20}\b(?:pass|green)")
_BOX_ON_A_RUN = any_of(r"\b(?:pass\w*|green|ran|run|tested|verified|added|written)\b|pytest|测试|单测")
_BOX_ON_RULES = any_of(
    r"\b(?:unnecessary|n/a|read|reviewed|test(?:ing)? plan|test[- ]only|such as|according to)\b"
)
_SOURCE_CODE = re.compile(r"[\"=]|\w\(|(?:Error|Exception)\b|^(?:#|//|;) ")


def is_denied(sentence: str) -> bool:
    return bool(_DENIED.search(sentence))


def is_claim(line: str, *, in_results: bool, is_code: bool = False) -> bool:
    if is_code and _SOURCE_CODE.search(line):
        return False
    if prose.is_box(line):
        is_on_a_run = _BOX_ON_TESTS.search(line) and (in_results or _BOX_ON_A_RUN.search(line))
        return bool(is_on_a_run) and not (is_denied(line) or _BOX_ON_RULES.search(line))
    clauses = (clause for sentence in prose.asserted_sentences(line) for clause in _CLAUSE.split(sentence))
    return any(_claims(clause, in_results) for clause in clauses)


def _claims(clause: str, in_results: bool) -> bool:
    if _FAILURE_IS_GONE.search(clause):
        return True
    if is_denied(clause) or _UNRELIABLE.search(clause) or prose.is_about_other_checks(clause):
        return False
    if _CLAIM.search(clause) or (in_results and _VERDICT.search(clause)):
        return True
    return bool(_GOES_WELL.search(clause) and (in_results or _SUBJECT.search(clause)))
