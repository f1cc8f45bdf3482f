#include "probes/machine/gpu_health.hpp"

#include "probes/machine/rocm_libraries.hpp"
#include "probes/smi_readings.hpp"

namespace rocmcheck {
namespace {

// The chosen install's or the system's. torch's copy is passed over, since `check` runs none of the code that it
// judges.
std::optional<std::string> smi_library(Folders& folders, const Facts& facts) {
  const auto* component = facts.rocm ? facts.rocm->component("rocm-smi") : nullptr;
  if (component != nullptr && component->library) {
    return *component->library;
  }
  const auto found = find_rocm_library(folders, Facts(), "librocm_smi64.so");
  return found ? std::optional(found->path) : std::nullopt;
}

Result<SmiReadings> take_readings(Folders& folders, const Facts& facts) {
  if (!folders.host().is_live()) {
    return fail("no program runs under --root");
  }
  const auto library = smi_library(folders, facts);
  return library ? read_smi(folders.host(), *library) : fail("librocm_smi64 is not installed");
}

// Its numbering is not HIP's, so GPUs are matched by address. A partition's number may stand in the function's place.
bool is_reading_of(const SmiGpu& reading, const Gpu& gpu) {
  if (!gpu.pci_address || !gpu.partition) {
    return reading.pci_address == gpu.pci_address;
  }
  const auto slot = gpu.pci_address->substr(0, gpu.pci_address->size() - 1);
  return (reading.pci_address == gpu.pci_address && reading.partition == gpu.partition) ||
         (reading.pci_address == slot + std::to_string(*gpu.partition) && gpu.partition != 0U);
}

GpuHealth health_of(const SmiGpu& reading) {
  const auto degrees = reading.millidegrees ? std::optional(*reading.millidegrees / 1000) : std::nullopt;
  return {reading.memory_used_bytes, degrees, reading.ecc, reading.ecc_correctable, reading.ecc_uncorrectable};
}

}  // namespace

void probe_gpu_health(Folders& folders, Facts& facts) {
  if (std::ranges::all_of(facts.gpus, &Gpu::is_withheld)) {
    return;
  }
  auto readings = take_readings(folders, facts);
  if (!readings) {
    facts.gaps.push_back({"smi", "driver version and GPU health", readings.error().message});
    return;
  }
  if (!facts.machine.driver.version) {
    facts.machine.driver.version = readings->driver_version;
  }
  for (auto& gpu : facts.gpus) {
    const auto found = std::ranges::find_if(readings->gpus, [&](const SmiGpu& one) { return is_reading_of(one, gpu); });
    if (found != readings->gpus.end()) {
      gpu.health = health_of(*found);
      gpu.memory_bytes = gpu.memory_bytes ? gpu.memory_bytes : found->memory_total_bytes;
    }
  }
  if (std::ranges::none_of(facts.gpus, [](const Gpu& gpu) { return gpu.health.has_value(); })) {
    facts.gaps.push_back({"smi", "GPU health", "librocm_smi64 lists none of the GPUs"});
  }
}

}  // namespace rocmcheck
