# pytest, and the parts of the standard library that guards use.
aliases:
  _pytest.outcomes: pytest

skips:
  pytest.mark.skip: { use: decorator, mark: true, parameters: "reason=None", reason: reason, needs_reason: true }
  pytest.mark.skipif:
    { use: decorator, mark: true, parameters: "condition=True, *, reason=None", when: condition, reason: reason, needs_reason: true }
  pytest.mark.xfail:
    use: decorator
    mark: true
    effect: xfail
    parameters: "condition=True, *, reason=None"
    when: condition
    reason: reason
    needs_reason: true
  pytest.skip: { use: call, parameters: "reason=None, *, msg=None", reason: reason or msg, needs_reason: true }
  pytest.skip.Exception: { use: exception, parameters: "msg=None", reason: msg, needs_reason: true }
  pytest.xfail: { use: call, effect: xfail, parameters: "reason=None", reason: reason, needs_reason: true }
  pytest.importorskip:
    use: call
    parameters: "modname, minversion=None, reason=None"
    when: not importable(modname, minversion)
    reason: reason or f"requires {modname}"

text_values: [torch.version.hip]

mark_appliers: [applymarker, add_marker]

platform_values:
  sys.platform: os
  os.name: os
  platform.system: os

platform_spellings:
  sys.platform: [linux, darwin, win32]
  os.name: [posix, nt]
  platform.system: [Linux, Darwin, Windows]

return_idioms: [TYPE_CHECKING]
