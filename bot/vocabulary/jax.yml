aliases:
  jax.test_util: jax._src.test_util

device_libraries: [jax, jaxlib]

skips:
  jax._src.test_util.skip_on_devices:
    { use: decorator, parameters: "*devices, skip_reason=None", when: "on(*devices)", reason: skip_reason }
  jax._src.test_util.run_on_devices:
    { use: decorator, parameters: "*devices, skip_reason=None", when: "not on(*devices)", reason: skip_reason }
  jax._src.test_util.skip_on_flag:
    { use: decorator, parameters: "flag_name, skip_value", when: flag(flag_name) == skip_value }
  jax._src.test_util.skip_under_pytest: { use: decorator, parameters: "reason=None", when: under_pytest(), reason: reason }
  jax._src.test_util.device_supports_buffer_donation: { use: decorator, when: not supports_buffer_donation() }

predicates:
  jax._src.test_util.test_device_matches: on(*args)
  jax._src.test_util.is_device_rocm: on("rocm")
  jax._src.test_util.is_device_cuda: on("cuda")
  jax._src.test_util.is_device_oneapi: on("oneapi")
  jax._src.test_util.is_device_tpu: on("tpu") and unknown
  jax._src.test_util.is_device_tpu_at_least: on("tpu") and unknown
  jax._src.test_util.is_cloud_tpu: on("tpu") and unknown
  jax._src.test_util.is_cuda_compute_capability_at_least: on("cuda") and unknown
  jax._src.test_util.is_cuda_compute_capability_equal: on("cuda") and unknown

platform_values:
  jax._src.test_util.device_under_test: device
  jax.default_backend: device

# These skip when there are too few devices, which is a need of the test and no decision about it.
implicit_skips:
  - jax._src.test_util.create_mesh
  - jax._src.test_util.create_global_mesh
  - jax._src.test_util.with_mesh
  - jax._src.test_util.with_mesh_from_kwargs
  - jax._src.test_util.with_explicit_mesh
  - jax._src.test_util.with_user_mesh
  - jax._src.test_util.with_and_without_mesh
  # This one skips only where there is no case to run.
  - jax._src.internal_test_util.test_harnesses.parameterized

# The surplus processes of a multi-process test leave early on purpose.
return_idioms: [process_index]

vendor_paths: [mosaic, mgpu, plgpu, cudnn, stablehlo]
