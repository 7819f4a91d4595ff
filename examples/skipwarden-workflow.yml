# Save as .github/workflows/skipwarden.yml. It needs no checkout and no secret, and works for forks.
name: Skipwarden

on:
  pull_request:
    # `edited`, because the description can hold the test results.
    types: [opened, synchronize, reopened, ready_for_review, edited]
  # A merge queue waits for each required check. This one has judged the pull request, so there it passes.
  merge_group:

permissions:
  contents: read
  pull-requests: read
  issues: read # the state of the issues that skips cite
  actions: read # the test results of finished runs

concurrency:
  # Each entry of a merge queue has a ref of its own, and no number.
  group: skipwarden-${{ github.event.pull_request.number || github.ref }}
  cancel-in-progress: true

jobs:
  skips:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      # Name the repository that holds your copy of Skipwarden, and a tag or commit of it.
      - uses: OWNER/skipwarden@main
