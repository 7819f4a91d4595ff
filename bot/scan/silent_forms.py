"""The ways to switch a test off without a skip that every language has."""

from bot.model import Form

EARLY_RETURN = Form(harm="The test returns before it has checked anything, and is reported as passed.")
COMMENTED_OUT = Form(harm="This test is commented out, so no report will mention it.")
RENAMED = Form(harm="This name keeps the test from being collected, so no report will mention it.")
CONDITIONAL_DEFINITION = Form(
    "requirement", harm="The tests under this `if` are not defined, so no report will mention them."
)
EMPTY_OVERRIDE = Form(harm="This override empties an inherited test, which no report will list as skipped.")
