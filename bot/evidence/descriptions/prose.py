"""What a description's words amount to, short of results: links, names, and what they assert."""

import re
from collections.abc import Iterator
from itertools import takewhile


def any_of(*alternatives: str) -> re.Pattern[str]:
    return re.compile("|".join(alternatives), re.IGNORECASE)


_URL = re.compile(r"https?://[^\s<>\"'`)\]|]+", re.IGNORECASE)
_RUN_URL = any_of(
    r"/actions/runs/\d|/runs/\d|/checks\b|/(?:builds?|jobs?|pipelines?)/\d|/job/[^/]+/|/_build/|/#/builders/",
    r"/blue/organizations/|/invocations?/|/view/gs/|/user-attachments/|/files/\d+/|/assets/\d+/",
    r"//(?:gist|user-images|private-user-images|paste|pastebin|hud|jenkins|app\.circleci|cirrus-ci)[.-]",
    r"\.(?:log|png|jpe?g|gif|webp)(?:$|\?)",
)
# These are runs even where the address also holds "/commit/", "/pull/" or "/blob/".
_SURELY_A_RUN = any_of(r"/actions/runs/|//hud\.|//sponge|/testrun/|\.log$")
_NOT_A_RUN = any_of(
    r"/(?:issues|pull|commit|blob|tree|compare|wiki|discussions|releases|browse)/(?!\d+/checks)",
    r"badge|shields\.io|\.svg\b|//docs?\.|/docs?/|readthedocs|contributing",
    r"//(?:bugs|bugzilla|discourse|discuss|huggingface|arxiv|pypi|reviews|stackoverflow)\.",
)
_LINK_TEXT = any_of(
    r"(?<![\w-])(?:logs?|(?:ci|test) (?:run|job|report|output|result)s?|screenshots?)\b(?!\()",
    r"\b(?:ci|run|job|build|results?)(?:: *|\]\()$",
)
_BOX = re.compile(r"(?:[-*+]|\d{1,3}\.) +\[ ?([xX ]) ?\] ")
_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+|[。！；]")
_ASIDE = re.compile(r"\([^()]*\)")
_NEXT_CLAUSE = re.compile(r"(, (?:and|so|which|but) | (?:so|but|because) )")
_WHEN = any_of(r"\bwhen(?:ever)?\b[^,]*")
_NOT_YET = any_of(
    r"\b(?:will|would|should|shall|ought|must|might|may|once|until|unless|if|whether)\b",
    r"\b(?:expect(?:s|ing)?|expected(?! (?:fail|pass))|hope\w*|wait\w*|pending|todo|tbd|please|needs? to)\b",
    r"\b(?:make sure|ensure|(?:verify|check|confirm) that)\b",
    r"\b(?:to (?:make|get|keep|pass)|e\.g|such as|for example)\b",
    r"\b(?:goal|aim|keeping|to have)\b|^\W*after (?:the )?(?:ci|tests?) (?:is|are|pass)",
    r"^\W*(?:verify|check|confirm)\b(?!-)|'ll\b|\?|预期|应该|将会|等待|确保",
)
_PURPOSE = any_of(r" so (?:that |(?:the )?CI ).*")
_DONE = any_of(r"\b(?:checked|verified|confirmed)\b")
_OTHER_CHECKS = any_of(r"\b(?:lint|format|pre-commit|mypy|ruff|flake8|clang-|style|type.?check)")
_TESTS = any_of(r"test|\bci\b|\bsuites?\b|\bUTs?\b|测试|单测|用例")
_TEST_NAME = re.compile(
    r"\btest_\w|\btest[A-Z]\w|\w_(?:unit)?tests?\b|\.py::\w|(?<![:\w/])//[\w/.-]*:\w|\w\.(?:mlir|ll|test)\b"
    r"|\b(?!Google|Py|Unit)[A-Z]\w+Tests?\b|\bTest(?!Results?\b|Plan\b|Case\b)[A-Z]\w|--gtest_filter"
    r"|\btests?/[\w/.+-]{1,200}\.(?:c|cc|cpp|cu|hip|s|mir|td|f90)\b"
)
_COMMAND = re.compile(
    r"(?:^|[`/ ])(?:pytest|py\.test|unittest|ctest|tox|nox|(?:llvm-)?lit)"
    r"(?:$|`| +(?:-|\S*[/.]))"
    r"|\b(?:bazel(?:isk)?|buck2?|cargo|go|npm|make|meson) test\b|\b(?:ninja|make|--target) check\b"
    r"|\brun_(?:tests?|suite)\b|(?:^|`|\$ )pytest \w|\bcheck-(?:all|llvm|clang|mlir|lldb?|flang|cxx|libc)\b"
)


def is_box(line: str) -> bool:
    return bool(_BOX.match(line))


def is_unticked(line: str) -> bool:
    return bool((box := _BOX.match(line)) and box[1] == " ")


def without_addresses(line: str) -> str:
    return _URL.sub("", line)


def links(line: str, *, in_results: bool) -> Iterator[str]:
    """Addresses of runs, logs and screenshots. Under a heading for results, most addresses are one."""
    start = 0
    for match in _URL.finditer(line):
        url, lead, start = match[0].rstrip(".,;:"), line[start : match.start()][-60:], match.end()
        announced = (in_results or _LINK_TEXT.search(lead)) and not is_box(line)
        if _SURELY_A_RUN.search(url) or (not _NOT_A_RUN.search(url) and (announced or _RUN_URL.search(url))):
            yield url


def asserted_sentences(line: str) -> list[str]:
    """The sentences that tell what happened, and not what will, might or ought to."""
    sentences = _SENTENCE_END.split(line.replace("e.g. ", "e.g "))
    return [fact for s in sentences if not s.endswith("?") and (fact := _WHEN.sub("", _before_doubt(s)))]


def _before_doubt(sentence: str) -> str:
    """In "they pass, so the skip should go", the doubt does not reach back to the first clause."""
    sentence = sentence.replace("as expected", "as")
    sentence = _PURPOSE.sub("", sentence)
    if _DONE.search(sentence):
        sentence = sentence.replace(" if ", " with ")
    if not _NOT_YET.search(sentence):
        return sentence
    sentence = _ASIDE.sub(lambda aside: "" if _NOT_YET.search(aside[0]) else aside[0], sentence)
    return "".join(takewhile(lambda part: not _NOT_YET.search(part), _NEXT_CLAUSE.split(sentence)))


def is_about_other_checks(sentence: str) -> bool:
    return bool(_OTHER_CHECKS.search(sentence)) and not _TESTS.search(sentence)


def is_command(line: str) -> bool:
    return bool(_COMMAND.search(line))


def names_tests(line: str) -> bool:
    # A template's checklist often holds a general command, which the author did not write.
    return bool(_TEST_NAME.search(line) or (not is_box(line) and is_command(line)))
