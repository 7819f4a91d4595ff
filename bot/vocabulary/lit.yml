# Features that lit sets on one platform.
lit_features:
  system-linux: linux
  system-darwin: macos
  system-windows: windows

platform_values:
  config.host_os: os
  config.target_os: os
# Names that tests require in order to switch themselves off. No configuration is meant to set them.
# Letter case does not count here, and lit itself sets only the lower-case `true`.
lit_unset_features: ["false", "true", disabled, disable, broken, never, fixme, todo]

# Regular expressions for the features that lit and its LLVM helpers set by themselves.
lit_given_features:
  - (system|target|host|x86_64)[-=].*|.*-registered-target|lit-.*
  - (a|hwa|m|t|ub)san|not_\w+san|(no)?zlib|zstd|valgrind|vg_leak
  - native|shell|symlinks|long_tests|reverse_iteration|non-root-user|can-execute|clang|asserts

# Folders that hold no tests of the project's own, even with a lit configuration in them.
lit_ignored_folders: [Inputs, Output, external, third_party, third-party, vendor]
