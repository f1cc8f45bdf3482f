#pragma once

// The part of rocm_smi_lib's ABI that the helper calls. tests/device/abi_check.cpp compares it with
// the real header.

#include <cstdint>

namespace rocmcheck::device::smi {

using Status = int;

inline constexpr Status success = 0;
inline constexpr int component_driver = 0;
inline constexpr int memory_vram = 0;
inline constexpr uint32_t sensor_edge = 0;
inline constexpr uint32_t sensor_junction = 1;
inline constexpr int temperature_current = 0;
inline constexpr uint64_t block_memory_controller = 1;

struct ErrorCount {
  uint64_t correctable = 0;
  uint64_t uncorrectable = 0;
};

using Init = Status(uint64_t flags);
using ShutDown = Status();
using StatusString = Status(Status status, const char** text);
using VersionString = Status(int component, char* text, uint32_t capacity);
using DeviceCount = Status(uint32_t* count);
using PciId = Status(uint32_t device, uint64_t* id);
using Memory = Status(uint32_t device, int type, uint64_t* bytes);
using Temperature = Status(uint32_t device, uint32_t sensor, int metric, int64_t* millidegrees);
using EccEnabled = Status(uint32_t device, uint64_t* blocks);
using EccCount = Status(uint32_t device, uint64_t block, ErrorCount* count);

}  // namespace rocmcheck::device::smi
