"""What a description's words amount to, short of results: links, claims and names."""

import re
from collections.abc import Iterator


def _pattern(*alternatives: str) -> re.Pattern[str]:
    return re.compile("|".join(alternatives), re.IGNORECASE)


_URL = re.compile(r"https?://[^\s<>\"'`)\]|]+", re.IGNORECASE)
_RUN_URL = _pattern(
    r"/actions/runs/\d|/runs/\d|/checks\b|/(?:builds?|jobs?|pipelines?)/\d|/job/[^/]+/|/_build/|/#/builders/",
    r"/blue/organizations/|/invocations?/|/view/gs/|/user-attachments/|/files/\d+/|/assets/\d+/",
    r"//(?:gist|user-images|private-user-images|paste|pastebin|hud|jenkins|app\.circleci|cirrus-ci)[.-]",
    r"\.(?:log|png|jpe?g|gif|webp)(?:$|\?)",
)
_NOT_A_RUN = _pattern(
    r"/(?:issues|pull|commit|blob|tree|compare|wiki|discussions|releases|browse)/(?!\d+/checks)",
    r"badge|shields\.io|\.svg\b|//docs?\.|/docs?/|readthedocs|contributing",
)
_LINK_TEXT = _pattern(r"(?<![\w-])(?:logs?|(?:ci|test) (?:run|job|report|output|result)s?|screenshots?)\b")
_BOX = re.compile(r"(?:[-*+]|\d{1,3}\.) +\[ ?([xX ]) ?\] ")
_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+|[。！；]")
_CLAUSE = re.compile(r",? (?:so|but|because|since|although) ")
_WHEN = _pattern(r"\bwhen(?:ever)?\b[^,]*")
_TICKED = _pattern(r"\b(?:py|unit)?test|测试|单测|\bCI\b.{0,20}\b(?:pass|green)")
_NOT_A_CLAIM = _pattern(r"\b(?:unnecessary|n/a|read|reviewed|test(?:ing)? plan|test[- ]only)\b")
_NOT_YET = _pattern(
    r"\b(?:will|would|should|shall|ought|must|might|may|once|until|unless|if|whether)\b",
    r"\b(?:expect(?:s|ing)?|expected(?! (?:fail|pass))|hope\w*|wait\w*|pending|todo|tbd|please|needs? to)\b",
    r"\b(?:make sure|ensure|(?:verify|check|confirm) that)\b",
    r"\b(?:to (?:make|get|keep|pass)|e\.g|such as|for example)\b",
    r"^\W*(?:verify|check|confirm)\b|'ll\b|\?|预期|应该|将会|等待|确保",
)
_DENIED = _pattern(
    r"\b(?:not|never|cannot|untested|unable|no longer pass\w*|used to|previously)\b|n['’]t\b|未|没有",
    r"\bno (?:new |unit )?test",
)
_OTHER_CHECKS = _pattern(r"\b(?:lint|format|pre-commit|mypy|ruff|flake8|clang-|style|type.?check)")
_TESTS = _pattern(r"test|\bci\b|\bsuites?\b|\bUTs?\b|测试|单测|用例")
_SUBJECT = _pattern(
    r"test|\b(?:ci|suites?|cases?|UTs?|they|them|these|those|it|all|both|everything|checks?|jobs?|runs?)\b",
    r"\b(?:locally|pipelines?|builds?|nightly|now|again|check-\w+)\b",
)
_PASSES = _pattern(
    # Compilers have passes, and functions are passed arguments.
    r"(?<!\bthe )\bpass(?:es|ed|ing)\b(?![_-]| (?:the|an?|to|as (?:an?|the)|by|through|it|into)\b)",
    r"(?:tests?|cases|suites?|checks|jobs"
    r"|\b(?:they|them|all|both|these|those|now|still|and|which|CI|UTs?)|[`):])"
    r" pass\b(?![_-]| (?:the|an?|to|through|it)\b)|(?<!the )\bpass (?:locally|on|again|with)\b",
    r"\b(?:green|succeed(?:s|ed)?|successfully|(?:is|was|are|were) successful)\b",
    r"\b(?:works? (?:fine|now|well|again|correctly|as)|now works?)\b",
)
_CLAIM = _pattern(
    r"\b(?:no|zero|without) (?:new |more |test )?(?:failures?|regressions?)\b",
    r"\bno longer (?:fail|crash|hang)",
    r"\b(?:tested|verified|validated|confirmed|ran|checked)\b[^.]{0,80}\b(?:locally|manually|by hand)\b",
    r"\b(?:locally|manually) (?:tested|verified|validated|ran)\b|\bworks (?:locally|on my|for me)\b",
    r"(?:^\W*|\b(?:I|we|have|been|was|were|also) )(?:tested|verified|validated)\b",
    r"(?:^\W*|\b(?:I|we) )(?:re-?)?ran\b[^.]{0,80}(?:test|suite|them)",
    r"^\W*(?:all )?pass(?:es|ed|ing)?(?:\W*$| (?:on|locally|with|in)\b)",
    r"(?:测试|单测|用例|验证|CI|本地|全部|均|已).{0,12}通过|已(?:验证|测试)",
)
_SHORT_VERDICT = _pattern(r"^\W*(?:all )?(?:ok|good|fine|success|green|works)\W*$|^\W*[✅✔]\W*$")
_TEST_NAME = re.compile(
    r"\btest_\w|\btest[A-Z]\w|\w_(?:unit)?tests?\b|\.py::\w|(?<![:\w/])//[\w/.-]*:\w|\w\.(?:mlir|ll|test)\b"
    r"|\b[A-Z]\w*Tests?[.:]+\w|\bTest[A-Z]\w*[.:]+\w|--gtest_filter"
)
_COMMAND = re.compile(
    r"(?:^|[`/ ])(?:pytest|py\.test|unittest|ctest|tox|nox|(?:llvm-)?lit)"
    r"(?:$|`| +(?:-|\S*[/.]))"
    r"|\b(?:bazel(?:isk)?|buck2?|cargo|go|npm|make|meson) test\b|\b(?:ninja|make|--target) check\b"
    r"|\brun_(?:tests?|suite)\b"
)


def is_unticked(line: str) -> bool:
    return bool((box := _BOX.match(line)) and box[1] == " ")


def without_addresses(line: str) -> str:
    return _URL.sub("", line)


def links(line: str, *, in_results: bool) -> Iterator[str]:
    """Addresses of runs, logs and screenshots. Under a heading for results, most addresses are one."""
    start = 0
    for match in _URL.finditer(line):
        url, lead, start = match[0].rstrip(".,;:"), line[start : match.start()][-60:], match.end()
        if not _NOT_A_RUN.search(url) or "/actions/runs/" in url:
            announced = (in_results or _LINK_TEXT.search(lead)) and not _BOX.match(line)
            if announced or _RUN_URL.search(url):
                yield url


def asserted_sentences(line: str) -> list[str]:
    """The sentences that tell what happened, and not what will, might or ought to."""
    sentences = _SENTENCE_END.split(line.replace("e.g. ", "e.g "))
    return [_WHEN.sub("", s) for s in sentences if not _NOT_YET.search(s.replace("as expected", "as"))]


def is_about_other_checks(sentence: str) -> bool:
    return bool(_OTHER_CHECKS.search(sentence)) and not _TESTS.search(sentence)


def is_claim(line: str, *, in_results: bool) -> bool:
    if _BOX.match(line):
        return bool(_TICKED.search(line)) and not (_DENIED.search(line) or _NOT_A_CLAIM.search(line))
    for sentence in (clause for whole in asserted_sentences(line) for clause in _CLAUSE.split(whole)):
        if _DENIED.search(sentence) or is_about_other_checks(sentence):
            continue
        if _CLAIM.search(sentence) or (in_results and _SHORT_VERDICT.match(sentence)):
            return True
        if _PASSES.search(sentence) and (in_results or _SUBJECT.search(sentence)):
            return True
    return False


def names_tests(line: str) -> bool:
    # A template's checklist often holds a general command, which the author did not write.
    return bool(_TEST_NAME.search(line) or (not _BOX.match(line) and _COMMAND.search(line)))
