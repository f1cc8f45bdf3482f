#pragma once

#include "knowledge/knowledge.hpp"
#include "model/version.hpp"
#include "util/reflect.hpp"

namespace rocmcheck {

// A processor that --arch accepts. rules.d/matrix/gpus.toml explains the keys.
struct GpuArch {
  static constexpr std::string_view table = "gpu";
  static constexpr std::string_view location = "matrix/gpus";

  std::string id;
  std::string family;
  bool integrated = false;
  Strings features;
  bool xnack_per_process = false;
  bool needs_pcie_atomics = false;
  bool retired = false;
  bool prefers_hipblaslt = false;
  std::optional<Version> runtime_since;
  std::optional<std::string> runs_as;
  Strings pci;
  Strings integrated_pci_ids;
  ROCMCHECK_FIELDS(id, family, integrated, features, xnack_per_process, needs_pcie_atomics, retired, prefers_hipblaslt,
                   runtime_since, runs_as, pci, integrated_pci_ids)

  Result<void> validate() const;
  Strings test(const Knowledge& knowledge) const;
};

struct GpuProduct {
  const GpuArch* arch = nullptr;  // Null for a device that the table lacks.
  std::string name;               // May be empty.
};

// By PCI device id: four hex digits in lower case.
GpuProduct find_gpu_product(const Knowledge& knowledge, std::string_view pci_id);

}  // namespace rocmcheck
