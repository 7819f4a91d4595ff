# Where a project keeps the collector that reads `register_*_ci` calls, and the runner that uses it.
# The contract is read from those two files. The other keys say what cannot be read from them, or
# stand in where the repository lacks the file.
registration_layouts:
  sglang:
    collector: python/sglang/test/ci/ci_register.py
    runner: test/run_suite.py
    folders: ["test/registered/**/*.py"]
    exempt: ["**/conftest.py", "**/__init__.py"]
    by_hand: ["test/manual/**"]
    needs_main: true
    pytest_backends: []
    suites_in_workflows: [amd, npu]
  miles:
    collector: tests/ci/ci_register.py
    runner: tests/ci/run_suite.py
    labels: tests/ci/labels.py
    folders: ["tests/fast/**/test_*.py", "tests/fast-gpu/**/test_*.py", "tests/e2e/**/test_*.py", "tests/ci/**/test_*.py"]
    self_registering: { tests/fast/: cpu }
    pytest_backends: [cpu]
  other:
    collector: "**/ci_register.py"
    runner: "**/run_suite.py"

# How collectors and runners spell things. Each value is a regular expression.
registration_signs:
  # Names of their tables.
  positional_table: _PARAM_ORDER|_POSITIONAL_PARAMS
  keyword_table: _KWARG_ONLY|_VALID_KWARGS|_ALL_PARAMS
  suite_table: \w*SUITES
  checked_table: _?SUITE_CHECKED_BACKENDS
  label_table: KNOWN_LABELS
  # Names of their arguments.
  strict_flag: sanity_check
  lane_argument: checked_backends
  # Words in the errors that they raise.
  needs_main: __main__
  literals_only: must be a literal
  needs_label: at least one \w* ?label
  one_backend_folder: is forbidden in
  forbids_mention: file mentions register
  rejects_suite: (?i)unknown suite

# A reason says only that the estimate is missing when it has a `subject` and a `missing` word,
# and no words but those and `filler`. Each value is a regular expression for lower-case text.
estimate_words:
  subject: "est[ _-]?times?|(un)?estimat(e|es|ed|ion)|durations?|timings?|timed|how long\
    |(run ?)?time(?=.*(unknown|not known|measured|tbd))|(?<=unknown |measure )(the )?(run ?)?time"
  missing: "unknown|missing|no|not|none|todo|tbd|fixme|un(measured|calibrated|estimated|specified|determined)\
    |unset|without|lack(s|ing)?|need(s|ed)?|require[sd]|pending|await(s|ing)?|waiting|until|placeholder\
    |unavailable|to be (measured|determined)"
  filler: "an?|the|is|are|was|be|been|has|have|do|does|we|it|its|this|to|of|for|in|on|yet|still|so|far|now\
    |first|currently|temporarily|ci|test|file|time|run|runs|runtime|execution|value|data|info|information\
    |known?|measured?|measuring|measurements?|set|add(ed)?|fill(ed)?|provided?|determined?|given|specified\
    |available|calibrated?|calibration|profil(e|ed|ing)|benchmarked|recorded|collected|takes?|get\
    |real|actual|accurate|proper|reliable|disabled?|skip(ped)?|due|because"
