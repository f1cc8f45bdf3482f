#pragma once

#include "util/reflect.hpp"

namespace rocmcheck {

// The built-in causes. rules.d/causes describes each, and a test holds the two lists equal.
ROCMCHECK_ENUM(Cause, torch_missing, torch_not_rocm, torch_rocm_mismatch, torch_arch_missing, torch_companion_mismatch,
               torch_shadowed, python_interpreter_missing, python_pip_mismatch, triton_mismatch, pip_build_isolation,
               pip_skipped_rebuild, stale_build_dir, jit_cache_locked, wheel_index_wrong, wheel_python_mismatch,
               wheel_too_large, build_requirement_missing, requirement_invalid, extension_cpu_only,
               extension_cuda_build, extension_arch_missing, extension_torch_abi, extension_python_mismatch,
               package_shadowed, package_file_missing, package_variable_missing, code_object_version,
               required_package_missing, binary_damaged, library_not_found, library_symbol_missing, libstdcxx_too_old,
               glibc_too_old, glibc_execstack, hipify_missing_mapping, hipify_not_run, hipify_name_clash,
               hip_api_changed, cuda_only_code, cuda_headers_mixed_in, half_conversions_disabled, nvcc_flags_to_hipcc,
               submodule_missing, torch_api_changed, rocm_not_found, rocm_component_missing, rocm_version_file_missing,
               rocm_mixed_installs, rocm_too_old, rocm_path_hardcoded, device_libs_missing, blas_arch_missing,
               rocm_repositories_conflict, host_cxx_headers_missing, host_gcc_too_new, host_flags_unsupported,
               wrong_compiler, hip_platform_undefined, cmake_too_new, build_arch_invalid, build_arch_undetected,
               build_out_of_memory, python_headers_missing, package_no_rocm_support, cuda_only_package,
               dependency_conflict, package_version_mismatch, package_arch_unsupported, platform_unsupported,
               gpu_not_found, driver_not_loaded, device_permission, container_devices_missing, gpu_unsupported,
               igpu_selected, gfx_override_wrong, visible_devices_wrong, wsl_runtime_mismatch, pcie_atomics,
               miopen_cache, mpi_gtl_not_linked, gpu_out_of_memory, device_list_mismatch, iommu_not_passthrough,
               extension_link_incomplete, sdist_missing_sources, warp_size_assumed, cuda_branch_skipped,
               hip_link_options, rocm_release_bug, driver_dkms_build_failed, driver_init_failed,
               kernel_runtime_mismatch, gpu_hang, apu_memory_limit, mpi_not_gpu_aware, rccl_ipc_unsupported,
               unexplained_failure, selftest_failed)

// The id of a built-in cause, or of one that a site's own rule file adds.
class CauseId : public std::string {
 public:
  CauseId() = default;
  CauseId(Cause cause) : std::string(name_of(cause)) {}
  explicit CauseId(std::string id) : std::string(std::move(id)) {}

  friend bool operator==(const CauseId& id, Cause cause) { return id.compare(name_of(cause)) == 0; }
  // The compiler cannot check the spelling of a literal.
  friend bool operator==(const CauseId& id, const char* literal) = delete;
};

// The findings of one cause, or only those about one subject.
struct CauseRef {
  CauseRef(Cause cause) : id(cause) {}
  CauseRef(CauseId cause, std::optional<std::string> about = std::nullopt)
      : id(std::move(cause)), subject(std::move(about)) {}

  CauseId id;
  std::optional<std::string> subject;
};

}  // namespace rocmcheck
