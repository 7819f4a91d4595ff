"""The English for a test that does not work, as patterns for whole words in lower case."""

FLAKY = (
    r"flak(?:e?y|es?|ing|iness)|intermittent(?:ly)?|sporadic(?:ally)?|racy|races?|unreliable|unstable"
    r"|(?:sometimes|occasionally|randomly) (?:fails|hangs|crashes)|(?:fails|hangs|deadlocks) sometimes"
)
BROKEN = (
    r"broken?|breaks|breakages?|fail(?:s|ed|ing|ures?)?|crash(?:es|ed|ing)?|seg ?fault(?:s|ing)?|aborts"
    r"|bug(?:s|gy)?|corrupt\w*|out of memory|segmentation fault|hang(?:s|ing)?|hung|deadlocks?"
    r"|regress(?:ed|ions?)|miscompil\w+|ooms?|time[sd]? out|timing out"
    r"|(?:due to|owing to|because of) (?:[\w-]+ ){1,3}(?:issues?|errors?|problems?)"
    r"|memory leaks?|(?:wrong|incorrect) (?:results?|outputs?|values?)"
    r"|(?:numerical|internal|assertion|compiler|compilation|lowering|llvm|accuracy) (?:errors?|issues?)"
    r"|(?:numerical|accuracy|parity) mismatch\w*|known issues?|not working|stopped working"
)
UNSUPPORTED = (
    r"(?:not|\w*n't|no) (?:yet |currently )?(?:work|support|implement|pass|availab|lower|compil|run)\w*"
    r"|un(?:supported|available|implemented)"
)
FAILS = f"{FLAKY}|{BROKEN}|{UNSUPPORTED}"

# Alone, these prove no breakage, but they cast doubt on a claim that a test does not apply.
FAULTS = r"wrong\w*|incorrect\w*|inaccurate|errors?|mismatch\w*|issues?|problem\w*|leak\w*|abort\w*|nans?"

# Beside a platform or a release these point at it.
TROUBLE = (
    rf"{FAILS}|{FAULTS}|skip\w*|disabl\w+|excluded|slow\w*|time ?outs?|raises"
    r"|limitations?|incomplete|partial\w*"
)

HIDES_FAILURE = "hides_failure"
"""The key of `Site.details` by which a scanner says that the site fires because an assertion failed."""
