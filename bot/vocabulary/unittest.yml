# unittest, and absl's copy of it.
aliases:
  unittest.case: unittest
  unittest2: unittest
  absl.testing.absltest: unittest

skips:
  "*.skipTest": { use: call, parameters: "reason=None", reason: reason, needs_reason: true }
  unittest.SkipTest: { use: exception, parameters: "reason=None", reason: reason, needs_reason: true }
  unittest.skip: { use: decorator, parameters: "reason=None", reason: reason, needs_reason: true }
  unittest.skipIf: { use: decorator, parameters: "condition, reason=None", when: condition, reason: reason, needs_reason: true }
  unittest.skipUnless:
    { use: decorator, parameters: "condition, reason=None", when: not condition, reason: reason, needs_reason: true }
  unittest.expectedFailure: { use: decorator, effect: xfail }
  unittest.expectedFailureIf:
    { use: decorator, effect: xfail, parameters: "condition, reason=None", when: condition, reason: reason }

# It keeps a base class from running on its own; the subclasses run all its tests.
implicit_skips: [unittest.skipThisClass]
