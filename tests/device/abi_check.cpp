// Compares the helper's declarations with real headers. abi_test.cpp compiles this file against each
// release; it has nothing to run. The HIP 7 headers at hand lack hiprtc.h, so that is always 5.2's.

#define __HIP_PLATFORM_AMD__           // NOLINT(*-reserved-identifier,cert-dcl*,*-identifier-naming)
#define __HIP_DISABLE_CPP_FUNCTIONS__  // NOLINT(*-reserved-identifier,cert-dcl*,*-identifier-naming)

#include <hip/hip_runtime_api.h>
#include <hip/hip_version.h>
#include <hip/hiprtc.h>
#include <rocm_smi/rocm_smi.h>

#include <type_traits>

#include "device/hip_abi.hpp"
#include "device/smi_abi.hpp"

namespace {

namespace hip = rocmcheck::device::hip;
namespace smi = rocmcheck::device::smi;

#ifdef EXPECTED_HIP_MAJOR  // abi_test.cpp sets it, and the linter does not.
static_assert(HIP_VERSION_MAJOR == EXPECTED_HIP_MAJOR, "these are another release's headers");
#endif

// A type as the calling convention sees it: no const, and no names of enumerations or structs.
template <typename T>
struct Erased {
  using Type = std::conditional_t<std::is_class_v<T>, void, T>;
};
template <typename T>
using ErasedType = typename Erased<std::remove_cv_t<T>>::Type;

template <typename T>
  requires std::is_enum_v<T>
struct Erased<T> {
  static_assert(sizeof(T) == sizeof(int) || sizeof(T) == sizeof(uint64_t));
  using Type = std::conditional_t<sizeof(T) == sizeof(int), int, uint64_t>;
};

template <typename T>
struct Erased<T*> {
  using Type = ErasedType<T>*;
};

template <typename Return, typename... Parameters>
struct Erased<Return(Parameters...)> {
  using Type = ErasedType<Return>(ErasedType<Parameters>...);
};

template <typename Ours, typename Real>
constexpr bool matches(Real* /*function*/) {
  return std::is_same_v<ErasedType<Ours>, ErasedType<Real>>;
}

static_assert(!matches<hip::Free>(hipMalloc), "the comparison must be able to fail");

static_assert(matches<hip::RuntimeGetVersion>(hipRuntimeGetVersion));
static_assert(matches<hip::GetErrorName>(hipGetErrorName));
static_assert(matches<hip::GetDeviceCount>(hipGetDeviceCount));
static_assert(matches<hip::GetDeviceProperties>(hipGetDeviceProperties));
static_assert(matches<hip::DeviceGetAttribute>(hipDeviceGetAttribute));
static_assert(matches<hip::DeviceGetPciBusId>(hipDeviceGetPCIBusId));
static_assert(matches<hip::SetDevice>(hipSetDevice));
static_assert(matches<hip::DeviceSynchronize>(hipDeviceSynchronize));
static_assert(matches<hip::Malloc>(hipMalloc));
static_assert(matches<hip::Free>(hipFree));
static_assert(matches<hip::Memset>(hipMemset));
static_assert(matches<hip::Memcpy>(hipMemcpy));
static_assert(matches<hip::ModuleLoadData>(hipModuleLoadData));
static_assert(matches<hip::ModuleGetFunction>(hipModuleGetFunction));
static_assert(matches<hip::ModuleLaunchKernel>(hipModuleLaunchKernel));
static_assert(matches<hip::EventCreate>(hipEventCreate));
static_assert(matches<hip::EventDestroy>(hipEventDestroy));
static_assert(matches<hip::EventRecord>(hipEventRecord));
static_assert(matches<hip::EventSynchronize>(hipEventSynchronize));
static_assert(matches<hip::EventElapsedTime>(hipEventElapsedTime));
static_assert(matches<hip::RtcGetErrorString>(hiprtcGetErrorString));
static_assert(matches<hip::RtcCreateProgram>(hiprtcCreateProgram));
static_assert(matches<hip::RtcCompileProgram>(hiprtcCompileProgram));
static_assert(matches<hip::RtcGetSize>(hiprtcGetProgramLogSize));
static_assert(matches<hip::RtcGetSize>(hiprtcGetCodeSize));
static_assert(matches<hip::RtcGetBytes>(hiprtcGetProgramLog));
static_assert(matches<hip::RtcGetBytes>(hiprtcGetCode));

static_assert(hip::success == hipSuccess && hip::success == HIPRTC_SUCCESS);
static_assert(hip::error_no_device == hipErrorNoDevice);
static_assert(hip::copy_to_device == hipMemcpyHostToDevice);
static_assert(hip::copy_to_host == hipMemcpyDeviceToHost);
static_assert(hip::attribute_integrated == hipDeviceAttributeIntegrated);
static_assert(hip::attribute_wavefront_size == hipDeviceAttributeWarpSize);

template <typename Properties>
constexpr bool has_layout(const hip::PropertiesLayout& layout) {
  return sizeof(Properties) == layout.size && offsetof(Properties, name) == 0 &&
         offsetof(Properties, totalGlobalMem) == layout.total_memory &&
         offsetof(Properties, gcnArchName) == layout.arch_name && sizeof(Properties::name) == hip::name_capacity &&
         sizeof(Properties::gcnArchName) == hip::name_capacity;
}

#if HIP_VERSION_MAJOR >= 6
static_assert(matches<hip::GetDeviceProperties>(hipGetDevicePropertiesR0600));
static_assert(has_layout<hipDeviceProp_tR0600>(hip::properties_r0600));
#else
static_assert(has_layout<hipDeviceProp_t>(hip::properties_r0000));
#endif

static_assert(matches<smi::Init>(rsmi_init));
static_assert(matches<smi::ShutDown>(rsmi_shut_down));
static_assert(matches<smi::StatusString>(rsmi_status_string));
static_assert(matches<smi::VersionString>(rsmi_version_str_get));
static_assert(matches<smi::DeviceCount>(rsmi_num_monitor_devices));
static_assert(matches<smi::PciId>(rsmi_dev_pci_id_get));
static_assert(matches<smi::Memory>(rsmi_dev_memory_usage_get));
static_assert(matches<smi::Memory>(rsmi_dev_memory_total_get));
static_assert(matches<smi::Temperature>(rsmi_dev_temp_metric_get));
static_assert(matches<smi::EccEnabled>(rsmi_dev_ecc_enabled_get));
static_assert(matches<smi::EccCount>(rsmi_dev_ecc_count_get));

static_assert(smi::success == RSMI_STATUS_SUCCESS);
static_assert(smi::component_driver == RSMI_SW_COMP_DRIVER);
static_assert(smi::memory_vram == RSMI_MEM_TYPE_VRAM);
static_assert(smi::sensor_edge == RSMI_TEMP_TYPE_EDGE);
static_assert(smi::sensor_junction == RSMI_TEMP_TYPE_JUNCTION);
static_assert(smi::temperature_current == RSMI_TEMP_CURRENT);
static_assert(smi::block_memory_controller == RSMI_GPU_BLOCK_UMC);
static_assert(sizeof(smi::ErrorCount) == sizeof(rsmi_error_count_t));
static_assert(offsetof(smi::ErrorCount, uncorrectable) == offsetof(rsmi_error_count_t, uncorrectable_err));

}  // namespace
