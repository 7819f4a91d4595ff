# What one would write to list skips with Semgrep.
rules:
  - { id: skip-test, languages: [python], severity: INFO, message: skip, pattern: $A.skipTest(...) }
  - { id: raised, languages: [python], severity: INFO, message: skip, pattern: raise unittest.SkipTest(...) }
  - { id: skip, languages: [python], severity: INFO, message: skip, pattern: unittest.skip(...) }
  - { id: skip-if, languages: [python], severity: INFO, message: skip, pattern: unittest.skipIf(...) }
  - { id: on-devices, languages: [python], severity: INFO, message: skip, pattern: $A.skip_on_devices(...) }
