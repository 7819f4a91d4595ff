# `tags` are how code names a platform, and `words` how a skip's reason does.
# A `rare` platform is listed in the coverage table only for tests whose guards name it.
# One with `libraries` is also listed for the files that import one of them.
platforms:
  cpu: { axis: device, title: CPU, words: [cpu, cpus] }
  cuda: { axis: device, title: CUDA, tags: [gpu, nvidia], words: [cuda, nvidia, gpu, gpus] }
  rocm: { axis: device, title: ROCm, tags: [gpu, hip, amd], words: [rocm, amd, gpu, gpus] }
  tpu: { axis: device, title: TPU, words: [tpu, tpus], libraries: [jax, jaxlib, torch_xla, tensorflow] }
  oneapi: { axis: device, title: oneAPI, rare: true, words: [oneapi] }
  xpu: { axis: device, title: XPU, rare: true, words: [xpu] }
  npu: { axis: device, title: NPU, rare: true, words: [npu] }
  mps: { axis: device, title: MPS, rare: true, words: [mps] }
  linux: { axis: os, title: Linux, tags: [linux2, posix], words: [linux] }
  macos: { axis: os, title: macOS, tags: [darwin, posix], words: [macos, mac, osx, darwin] }
  windows: { axis: os, title: Windows, tags: [win32, win, nt], words: [windows, win32] }
  other-os: { axis: os, title: other systems, rare: true }

ci_variables: [CI, GITHUB_ACTIONS]

# Flags of JavaScript and Java whose definition cannot be read, in lower case and without underscores.
# Each stands for a system, or for `ci`.
platform_flags:
  { iswindows: windows, iswin: windows, iswin32: windows, isoswindows: windows, onwindows: windows, ismac: macos,
    ismacos: macos, isosx: macos, isdarwin: macos, isosmac: macos, isosmacosx: macos, islinux: linux,
    isoslinux: linux, isci: ci }
