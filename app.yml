# The App's manifest, in Probot's format. `skipwarden serve` registers the App from it.
name: Skipwarden
url: https://example.com # required; set-up puts the server's own address here
description: Reviews skipped tests on every pull request, and tracks each skip until it can go.
public: false

default_events:
  - pull_request # review a pull request; count the fate of its findings when it closes
  - issue_comment # slash commands, ticked checklist items, results that the author posts
  - check_run # the re-run button of our check
  - check_suite # "Re-run all checks"
  - workflow_run # wait for an Actions run that starts, and read its test results when it ends
  - merge_group # report in a merge queue, which waits for a required check
  - create # refresh the ledger when a release branch is made

default_permissions:
  metadata: read # who has write access; GitHub requires it of every App
  # Set-up offers `write` here, for the branches of trials and to resolve the threads of fixed findings.
  contents: read # files at the merge base and the head
  pull_requests: write # the review, the summary comment and the CI label
  issues: write # reactions to commands, the state of cited issues, the ledger issue
  checks: write # our check run and its annotations
  actions: write # read logs and artifacts, and rerun failed jobs
  merge_queues: read # hear of the commits that a merge queue tries
  statuses: read # name a failed status, such as Jenkins's, that no App can rerun
