# Regular expressions for the macros that define a test as `MACRO(Suite, Name) { ... }`.
gtest_macros: ['(\w+_)?TEST(_[FP])?']

# Macros from other files that may skip the test that uses them.
gtest_skip_macros: []

# Preprocessor names that are defined on one platform.
cpp_platform_macros:
  _WIN32: windows
  WIN32: windows
  GTEST_OS_WINDOWS: windows
  __APPLE__: macos
  GTEST_OS_MAC: macos
  __linux__: linux
  GTEST_OS_LINUX: linux
  GOOGLE_CUDA: cuda
  TENSORFLOW_USE_ROCM: rocm
  USE_ROCM: rocm
  __HIP_PLATFORM_AMD__: rocm
