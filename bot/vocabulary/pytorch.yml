device_libraries: [torch, triton]

skips:
  torch.testing._internal.common_utils.skipIfRocm:
    { use: decorator, parameters: "func=None, *, msg=None", when: on("rocm"), reason: msg }
  torch.testing._internal.common_utils.runOnRocm: { use: decorator, when: not on("rocm") }
  torch.testing._internal.common_utils.skipIfXpu:
    { use: decorator, parameters: "func=None, *, msg=None", when: on("xpu"), reason: msg }
  torch.testing._internal.common_utils.skipIfMPS: { use: decorator, when: on("mps") }
  torch.testing._internal.common_utils.skipIfWindows:
    { use: decorator, parameters: "func=None, *, msg=None", when: on("windows"), reason: msg }
  torch.testing._internal.common_utils.skipIfTorchDynamo:
    { use: decorator, parameters: "msg=None", when: under_dynamo(), reason: msg }
  torch.testing._internal.common_utils.xfailIfTorchDynamo: { use: decorator, effect: xfail, when: under_dynamo() }
  torch.testing._internal.common_utils.slowTest: { use: decorator, when: not slow_tests_enabled() }
  torch.testing._internal.common_device_type.onlyCPU: { use: decorator, when: not on("cpu") }
  # PyTorch calls a ROCm device "cuda" too.
  torch.testing._internal.common_device_type.onlyCUDA: { use: decorator, when: not on("gpu") }
  torch.testing._internal.common_device_type.skipCPUIf:
    { use: decorator, parameters: "dep, reason=None", when: on("cpu") and dep, reason: reason }
  torch.testing._internal.common_device_type.skipCUDAIf:
    { use: decorator, parameters: "dep, reason=None", when: on("gpu") and dep, reason: reason }
  torch.testing._internal.common_device_type.skipCUDAIfRocm:
    { use: decorator, parameters: "func=None, *, msg=None", when: on("rocm"), reason: msg }
  torch.testing._internal.common_device_type.skipCUDAIfNotRocm: { use: decorator, when: on("cuda") }
  torch.testing._internal.common_distributed.skip_if_lt_x_gpu: { use: decorator, parameters: x, when: gpu_count() < x }
  torch.testing._internal.common_distributed.requires_nccl: { use: decorator, when: not has_nccl() }

predicates:
  torch.cuda.is_available: on("gpu")
  torch.xpu.is_available: on("xpu")
  torch.backends.mps.is_available: on("mps")
  torch.cuda.is_bf16_supported: unknown
  torch.distributed.is_available: unknown

flags:
  torch.version.hip: on("rocm")
  torch.testing._internal.common_utils.TEST_WITH_ROCM: on("rocm")
  torch.testing._internal.common_utils.TEST_CUDA: on("gpu")
  torch.testing._internal.common_cuda.TEST_CUDA: on("gpu")
  torch.testing._internal.common_utils.IS_WINDOWS: on("windows")
  torch.testing._internal.common_utils.IS_MACOS: on("macos")
  torch.testing._internal.common_utils.IS_LINUX: on("linux")

implicit_skips:
  - torch.testing._internal.common_utils.parametrize
  - torch.testing._internal.common_device_type.ops
  - torch.testing._internal.common_device_type.dtypes
