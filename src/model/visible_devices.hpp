#pragma once

// The visibility variables, read as the HSA runtime and HIP read them. The two differ in nearly every detail.

#include "model/facts/gpu.hpp"

namespace rocmcheck {

struct DeviceSelection {
  std::vector<std::uint32_t> indexes;  // Into the devices on offer, in their new order.
  FilterStop stop = FilterStop::none;
  std::string stopped_at;
  std::uint32_t entries_unread = 0;
};

// Both take one UUID per device on offer: "GPU-" and 16 hex digits in lower case, or "" for a device with none.

// ROCR_VISIBLE_DEVICES
DeviceSelection select_as_rocr(std::string_view value, const Strings& uuids);
// HIP_VISIBLE_DEVICES and CUDA_VISIBLE_DEVICES
DeviceSelection select_as_hip(std::string_view value, const Strings& uuids);

// HIP drops double quotes around a value, and takes a pair with nothing inside for no value at all.
bool hip_reads(std::string_view value);

}  // namespace rocmcheck
