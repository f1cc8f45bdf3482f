// A stand-in libamdhip64 that forwards to the CUDA driver and NVRTC, so that the unmodified
// programs run the same kernel source on an NVIDIA GPU. HIP's error codes are the driver's.

#include <dlfcn.h>

#include <array>
#include <cstdio>
#include <cstdlib>

#include "exports.hpp"

namespace {

// What hiprtc has built in and NVRTC lacks, or has under another name.
constexpr const char* prelude = R"(
#define __HIPCC_RTC__
#define __builtin_memcpy memcpy
#define __shfl_down(value, distance) __shfl_down_sync(0xffffffffu, value, distance)
struct __half { unsigned short bits; };
__device__ inline float __half2float(__half value) {
  float result;
  asm("cvt.f32.f16 %0, %1;" : "=f"(result) : "h"(value.bits));
  return result;
}
__device__ inline __half __float2half(float value) {
  __half result;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(result.bits) : "f"(value));
  return result;
}
#line 1
)";

constexpr int cuda_warp_size = 10;
constexpr int cuda_integrated = 18;
constexpr int cuda_capability_major = 75;
constexpr int cuda_capability_minor = 76;

void* open_first(std::initializer_list<const char*> names) {
  for (const char* const name : names) {
    if (void* const library = dlopen(name, RTLD_NOW)) {
      return library;
    }
  }
  (void)std::fprintf(stderr, "%s\n", dlerror());
  std::abort();
}

template <typename... Arguments>
int call(void* library, const char* name, Arguments... arguments) {
  return reinterpret_cast<int (*)(Arguments...)>(dlsym(library, name))(arguments...);
}

template <typename... Arguments>
int driver(const char* name, Arguments... arguments) {
  static void* const library = open_first({"libcuda.so.1"});  // NOLINT(*-non-const-global-*)
  static const int started = call(library, "cuInit", 0U);
  return started != 0 ? started : call(library, name, arguments...);
}

template <typename... Arguments>
int nvrtc(const char* name, Arguments... arguments) {
  return call(open_first({"libnvrtc.so.13", "libnvrtc.so.12"}), name, arguments...);
}

int attribute(int which, int device) {
  int value = 0;
  driver("cuDeviceGetAttribute", &value, which, device);
  return value;
}

}  // namespace

hip::Status hipRuntimeGetVersion(int* version) {
  *version = 60'000'000;
  return hip::success;
}

const char* hipGetErrorName(hip::Status status) {
  const char* name = nullptr;
  driver("cuGetErrorName", status, &name);
  return name;
}

hip::Status hipGetDeviceCount(int* count) {
  return driver("cuDeviceGetCount", count);
}

hip::Status hipGetDevicePropertiesR0600(void* out, int device) {
  std::array<char, hip::name_capacity> name{};
  driver("cuDeviceGetName", name.data(), int{name.size()}, device);
  size_t memory = 0;
  const hip::Status status = driver("cuDeviceTotalMem_v2", &memory, device);
  const std::string arch = "sm_" + std::to_string(attribute(cuda_capability_major, device)) +
                           std::to_string(attribute(cuda_capability_minor, device));
  fill(out, hip::properties_r0600, {.name = name.data(), .arch = arch, .memory = memory});
  return status;
}

hip::Status hipDeviceGetAttribute(int* value, int which, int device) {
  const int translated = which == hip::attribute_wavefront_size ? cuda_warp_size : cuda_integrated;
  return driver("cuDeviceGetAttribute", value, translated, device);
}

hip::Status hipDeviceGetPCIBusId(char* address, int capacity, int device) {
  return driver("cuDeviceGetPCIBusId", address, capacity, device);
}

hip::Status hipSetDevice(int device) {
  hip::Handle context = nullptr;
  const hip::Status status = driver("cuDevicePrimaryCtxRetain", &context, device);
  return status != hip::success ? status : driver("cuCtxSetCurrent", context);
}

hip::Status hipDeviceSynchronize() {
  return driver("cuCtxSynchronize");
}
hip::Status hipMalloc(void** memory, size_t size) {
  return driver("cuMemAlloc_v2", memory, size);
}
hip::Status hipFree(void* memory) {
  return driver("cuMemFree_v2", memory);
}

hip::Status hipMemset(void* memory, int byte, size_t size) {
  return driver("cuMemsetD8_v2", memory, static_cast<unsigned char>(byte), size);
}

hip::Status hipMemcpy(void* to, const void* from, size_t size, int direction) {
  const bool to_device = direction == hip::copy_to_device;
  return driver(to_device ? "cuMemcpyHtoD_v2" : "cuMemcpyDtoH_v2", to, from, size);
}

hip::Status hipModuleLoadData(hip::Handle* module, const void* image) {
  return driver("cuModuleLoadData", module, image);
}

hip::Status hipModuleGetFunction(hip::Handle* function, hip::Handle module, const char* name) {
  return driver("cuModuleGetFunction", function, module, name);
}

hip::Status hipModuleLaunchKernel(hip::Handle function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                  unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                                  hip::Handle stream, void** arguments, void** extra) {
  return driver("cuLaunchKernel", function, grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_bytes, stream,
                arguments, extra);
}

hip::Status hipEventCreate(hip::Handle* event) {
  return driver("cuEventCreate", event, 0U);
}
hip::Status hipEventDestroy(hip::Handle event) {
  return driver("cuEventDestroy_v2", event);
}
hip::Status hipEventSynchronize(hip::Handle event) {
  return driver("cuEventSynchronize", event);
}

hip::Status hipEventRecord(hip::Handle event, hip::Handle stream) {
  return driver("cuEventRecord", event, stream);
}

hip::Status hipEventElapsedTime(float* milliseconds, hip::Handle start, hip::Handle stop) {
  return driver("cuEventElapsedTime", milliseconds, start, stop);
}

const char* hiprtcGetErrorString(hip::Status /*status*/) {
  return "NVRTC failed";
}

hip::Status hiprtcCreateProgram(hip::Handle* program, const char* source, const char* name, int header_count,
                                const char* const* headers, const char* const* header_names) {
  const std::string whole = std::string(prelude) + source;
  return nvrtc("nvrtcCreateProgram", program, whole.c_str(), name, header_count, headers, header_names);
}

hip::Status hiprtcCompileProgram(hip::Handle program, int count, const char* const* options) {
  return nvrtc("nvrtcCompileProgram", program, count, options);
}

hip::Status hiprtcGetProgramLogSize(hip::Handle program, size_t* size) {
  return nvrtc("nvrtcGetProgramLogSize", program, size);
}

hip::Status hiprtcGetProgramLog(hip::Handle program, char* bytes) {
  return nvrtc("nvrtcGetProgramLog", program, bytes);
}

hip::Status hiprtcGetCodeSize(hip::Handle program, size_t* size) {
  return nvrtc("nvrtcGetCUBINSize", program, size);
}

hip::Status hiprtcGetCode(hip::Handle program, char* bytes) {
  return nvrtc("nvrtcGetCUBIN", program, bytes);
}
