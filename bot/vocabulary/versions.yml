# The keys of `version_values` and `version_checks` are qualified names. A key also matches any
# longer name that ends with it, so `test_util.numpy_version` holds wherever that module lives.

# What is versioned. A distribution needs an entry only for other `imports`, or other `words` in reasons.
quantities:
  python: { title: Python, words: [python, cpython, py] }
  node: { title: Node.js, words: [node, node.js, nodejs] }
  go: { title: Go, words: [go, golang] }
  java: { title: Java, words: [java, jdk, jre] }
  rust: { title: Rust, words: [rust, rustc, msrv] }
  numpy: { title: NumPy, words: [np] }
  scipy: { title: SciPy }
  pandas: { words: [pd] }
  torch: { title: PyTorch, words: [pytorch] }
  tensorflow: { title: TensorFlow, words: [tf] }
  matplotlib: { words: [mpl] }
  scikit-learn: { imports: [sklearn] }
  scikit-image: { imports: [skimage] }
  pillow: { imports: [PIL] }
  pyyaml: { imports: [yaml] }
  python-dateutil: { imports: [dateutil] }
  beautifulsoup4: { imports: [bs4] }
  attrs: { imports: [attr] }
  jaxlib: { words: [jax] }
  jaxlib-extension:
    title: jaxlib_extension_version
    scale: counter
    words: [jaxlib, jax, xla_extension, extension]
    follows:
      project: jax
      minimum: jaxlib
      tag: jax-v{version}
      files: [jaxlib/xla_client.py, jaxlib/xla/xla_client.py]
      pattern: '^_version = (\d+)'
  ifrt: { title: ifrt_version, scale: counter }
  libtpu:
    follows:
      project: jax
      minimum: jaxlib
      tag: jax-v{version}
      files: [setup.py]
      pattern: '^_libtpu_version = .([\d.*]+).$'
  libtpu-date:
    title: libtpu
    scale: date
    words: [libtpu, cloud tpu]
    follows: { project: jax, minimum: jaxlib, tag: "jax-v{version}" }
  stablehlo: { title: StableHLO }
  pjrt-api: { title: the PJRT C API, words: [pjrt, pjrt c api] }
  cuda-toolkit: { title: CUDA, words: [cuda], packing: '(\d\d)(\d\d)0' }
  rocm-toolkit: { title: ROCm, words: [rocm, hip] }
  cudnn: { title: cuDNN, packing: '(\d)(\d\d?)(\d\d)' }
  tpu-generation: { title: TPU generation, scale: generation, words: [tpu, tpus] }
  compute-capability:
    title: compute capability
    scale: generation
    words: [capability, capabilities, compute, cc, sm]
    joined: [sm]

# Names and calls whose value is a version. `NAME.__version__` needs no entry.
version_values:
  sys.version_info: python
  sys.version: python
  platform.python_version: python
  _src.lib.version: jaxlib
  _src.lib.version_str: jaxlib
  jax.lib.__version__: jaxlib
  _src.lib.__version__: jaxlib
  jaxlib.version: jaxlib
  test_util.jaxlib_version: jaxlib
  jaxlib_extension_version: jaxlib-extension
  xla_extension_version: jaxlib-extension
  xla_client._version: jaxlib-extension
  ifrt_version: ifrt
  test_util.numpy_version: numpy
  test_util.get_tpu_version: tpu-generation
  get_rocm_version: rocm-toolkit
  cudnn_get_version: cudnn
  check_cudnn_version: cudnn
  cudnn_version: cudnn
  torch.backends.cudnn.version: cudnn
  torch.torch_version.__version__: torch
  TORCH_VERSION: torch
  torch.version.cuda: cuda-toolkit
  torch.version.hip: rocm-toolkit
  _get_torch_cuda_version: cuda-toolkit
  _get_torch_rocm_version: rocm-toolkit
  get_device_capability: compute-capability
  django.VERSION: django

# Values named `__version__` that are no plain strings, and compare as versions.
version_objects: [torch.__version__, torch.torch_version.__version__]

# Functions that turn a version into something comparable, by the last part of their name.
version_parsers:
  - Version
  - parse
  - parse_version
  - version_parse
  - parse_version_string
  - LooseVersion
  - StrictVersion
  - NumpyVersion
  - TorchVersion
  - version_tuple
  - _version_as_tuple

# Calls that compare a version themselves. In `parameters`, `package` names the quantity, `operator`
# holds the comparison, `variant` narrows the test in a way that we do not follow, and the rest
# spell the bound. A check is false outside `only_on`, and true outside `true_off`.
version_checks:
  test_util.is_cuda_compute_capability_at_least:
    { quantity: compute-capability, parameters: [capability], only_on: [cuda] }
  test_util.is_cuda_compute_capability_equal:
    { quantity: compute-capability, operator: "==", parameters: [capability], only_on: [cuda] }
  test_util.is_device_tpu_at_least: { quantity: tpu-generation, parameters: [version], only_on: [tpu] }
  test_util.is_device_tpu:
    { quantity: tpu-generation, operator: "==", parameters: [version, variant], only_on: [tpu] }
  test_util.is_libtpu_at_least: { quantity: libtpu, parameters: [version_str], true_off: [tpu] }
  test_util.is_cloud_tpu_at_least: { quantity: libtpu-date, parameters: [year, month, day], true_off: [tpu] }
  test_util.if_cloud_tpu_at_least: { quantity: libtpu-date, parameters: [year, month, day], true_off: [tpu] }
  test_util.is_cuda_version_at_least: { quantity: cuda-toolkit, parameters: [major, minor] }
  test_util.stablehlo_version_at_least: { quantity: stablehlo, parameters: [required_version] }
  test_util.pjrt_c_api_version_at_least: { quantity: pjrt-api, parameters: [major_version, minor_version] }
  module_available: { parameters: [package, minversion] }
  minversion: { parameters: [package, version] }
  is_torch_version: { quantity: torch, parameters: [operator, version] }
  torch_version_at_least: { quantity: torch, parameters: [min_version] }
