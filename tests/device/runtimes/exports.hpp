#pragma once

// What the stand-in runtimes export, each with the type that the helper calls it by.

#include <cstring>
#include <string>

#include "device/hip_abi.hpp"

namespace hip = rocmcheck::device::hip;

#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
hip::RuntimeGetVersion hipRuntimeGetVersion;
hip::GetErrorName hipGetErrorName;
hip::GetDeviceCount hipGetDeviceCount;
hip::GetDeviceProperties hipGetDeviceProperties, hipGetDevicePropertiesR0600;
hip::DeviceGetAttribute hipDeviceGetAttribute;
hip::DeviceGetPciBusId hipDeviceGetPCIBusId;
hip::SetDevice hipSetDevice;
hip::DeviceSynchronize hipDeviceSynchronize;
hip::Malloc hipMalloc;
hip::Free hipFree;
hip::Memset hipMemset;
hip::Memcpy hipMemcpy;
hip::ModuleLoadData hipModuleLoadData;
hip::ModuleGetFunction hipModuleGetFunction;
hip::ModuleLaunchKernel hipModuleLaunchKernel;
hip::EventCreate hipEventCreate;
hip::EventDestroy hipEventDestroy;
hip::EventRecord hipEventRecord;
hip::EventSynchronize hipEventSynchronize;
hip::EventElapsedTime hipEventElapsedTime;
hip::RtcGetErrorString hiprtcGetErrorString;
hip::RtcCreateProgram hiprtcCreateProgram;
hip::RtcCompileProgram hiprtcCompileProgram;
hip::RtcGetSize hiprtcGetProgramLogSize, hiprtcGetCodeSize;
hip::RtcGetBytes hiprtcGetProgramLog, hiprtcGetCode;
}
// NOLINTEND(readability-identifier-naming)
#pragma GCC visibility pop

struct DeviceProperties {
  std::string name;
  std::string arch;
  size_t memory = 0;
};

inline void fill(void* out, const hip::PropertiesLayout& layout, const DeviceProperties& device) {
  auto* const bytes = static_cast<char*>(out);
  std::memset(bytes, 0, layout.size);
  device.name.copy(bytes, hip::name_capacity - 1);
  device.arch.copy(bytes + layout.arch_name, hip::name_capacity - 1);
  std::memcpy(bytes + layout.total_memory, &device.memory, sizeof device.memory);
}
