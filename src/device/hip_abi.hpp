#pragma once

// The part of the HIP 5, 6 and 7 ABI that the helper calls, so that it builds without ROCm.
// Enumerations are ints and handles are void pointers. tests/device/abi_check.cpp compares every
// declaration with the real headers.

#include <cstddef>

namespace rocmcheck::device::hip {

using Status = int;
using Handle = void*;

inline constexpr Status success = 0;
inline constexpr Status error_no_device = 100;

inline constexpr int copy_to_device = 1;
inline constexpr int copy_to_host = 2;

inline constexpr int attribute_integrated = 16;
inline constexpr int attribute_wavefront_size = 87;

// Offsets in hipDeviceProp_t, which starts with the device's name.
struct PropertiesLayout {
  size_t size;
  size_t total_memory;
  size_t arch_name;
};

inline constexpr size_t name_capacity = 256;
inline constexpr PropertiesLayout properties_r0000{.size = 792, .total_memory = 256, .arch_name = 396};
inline constexpr PropertiesLayout properties_r0600{.size = 1472, .total_memory = 288, .arch_name = 1160};

using RuntimeGetVersion = Status(int* version);
using GetErrorName = const char*(Status status);
using GetDeviceCount = Status(int* count);
using GetDeviceProperties = Status(void* properties, int device);
using DeviceGetAttribute = Status(int* value, int attribute, int device);
using DeviceGetPciBusId = Status(char* address, int capacity, int device);
using SetDevice = Status(int device);
using DeviceSynchronize = Status();

using Malloc = Status(void** memory, size_t size);
using Free = Status(void* memory);
using Memset = Status(void* memory, int byte, size_t size);
using Memcpy = Status(void* to, const void* from, size_t size, int direction);

using ModuleLoadData = Status(Handle* module, const void* image);
using ModuleGetFunction = Status(Handle* function, Handle module, const char* name);
using ModuleLaunchKernel = Status(Handle function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                                  unsigned block_y, unsigned block_z, unsigned shared_bytes, Handle stream,
                                  void** arguments, void** extra);

using EventCreate = Status(Handle* event);
using EventDestroy = Status(Handle event);
using EventRecord = Status(Handle event, Handle stream);
using EventSynchronize = Status(Handle event);
using EventElapsedTime = Status(float* milliseconds, Handle start, Handle stop);

using RtcGetErrorString = const char*(Status status);
using RtcCreateProgram = Status(Handle* program, const char* source, const char* name, int header_count,
                                const char* const* headers, const char* const* header_names);
using RtcCompileProgram = Status(Handle program, int option_count, const char* const* options);
// The log and the code are read alike: first the size, then the bytes.
using RtcGetSize = Status(Handle program, size_t* size);
using RtcGetBytes = Status(Handle program, char* bytes);

}  // namespace rocmcheck::device::hip
