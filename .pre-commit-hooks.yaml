- id: skipwarden
  name: skipwarden
  description: Review the skips that the commit adds, changes or removes.
  language: python
  entry: skipwarden review --staged
  # pre-commit hides the output of a hook that passes, so a warning must fail to be seen.
  args: [--fail-on, warning]
  # It reads the index itself: a deleted file or a new version can change what a skip means.
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"
