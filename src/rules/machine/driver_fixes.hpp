#pragma once

#include "model/facts.hpp"

namespace rocmcheck {

// The kernel's own module is signed with it, so only one that was built afterwards can be refused.
bool is_refused_by_secure_boot(const Driver& driver);

Fix load_driver_fix(const Facts& facts);
// Takes GPUs back from vfio-pci or the like.
Fix rebind_fix(const Facts& facts, const std::vector<const PciGpu*>& gpus);
Fix pcie_atomics_fix(const Facts& facts);

// Shows the driver's lines of the kernel's log.
std::string kernel_log_command(const Facts& facts);

}  // namespace rocmcheck
