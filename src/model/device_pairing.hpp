#pragma once

#include "model/facts/gpu.hpp"
#include "model/facts/selftest.hpp"

namespace rocmcheck {

// The HIP runtime's devices beside the visible GPUs of sysfs. It points into both lists.
struct DevicePairing {
  std::vector<std::pair<const HipDevice*, const Gpu*>> pairs;
  std::vector<const Gpu*> unlisted;       // Visible by sysfs, and not listed by the runtime.
  std::vector<const HipDevice*> unknown;  // Listed by the runtime alone, as under WSL.

  const Gpu* gpu_of(std::uint32_t device) const;
};

// By PCI slot, and then by processor, since a hypervisor can show the two different addresses.
DevicePairing pair_devices(const std::vector<HipDevice>& devices, const std::vector<Gpu>& gpus);

// The processor that the runtime should report: the true one, or the override's.
std::optional<std::string> expected_processor(const Gpu& gpu);

}  // namespace rocmcheck
