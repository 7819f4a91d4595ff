aliases:
  sglang.srt.utils.common: sglang.srt.utils

device_libraries: [sglang, sgl_kernel]

predicates:
  sglang.srt.utils.is_hip: on("rocm")
  sglang.srt.utils.is_cuda: on("cuda")
  sglang.srt.utils.is_cuda_alike: on("gpu")
  sglang.srt.utils.is_npu: on("npu")
  sglang.srt.utils.is_xpu: on("xpu")
  sglang.srt.utils.is_cpu: on("cpu") and unknown
  sglang.test.test_utils.is_in_ci: in_ci()
  sglang.utils.is_in_ci: in_ci()
  sglang.test.test_utils.is_in_amd_ci: on("rocm") and in_ci()

ci_variables: [SGLANG_IS_IN_CI]

return_idioms: [get_rank]
