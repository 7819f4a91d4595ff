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

# Folders that hold no tests of the project's own, even with a lit configuration in them.
lit_ignored_folders: [Inputs, external, third_party, third-party, vendor]
