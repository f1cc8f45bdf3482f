#include <array>
#include <cstdio>
#include <cstdlib>

#include "device/failure.hpp"
#include "device/library.hpp"
#include "device/modes.hpp"
#include "device/record.hpp"
#include "device/smi_abi.hpp"

namespace rocmcheck::device {
namespace {

void require_smi_success(const Library& library, const char* call, smi::Status status) {
  if (status == smi::success) {
    return;
  }
  const char* text = nullptr;
  if (auto* const describe = library.find<smi::StatusString>("rsmi_status_string")) {
    describe(status, &text);
  }
  throw Failure(call, text != nullptr ? text : "status " + std::to_string(status), status);
}

// A reading that this release or this GPU lacks is left out, and the others still count.
template <typename Function, typename... Arguments>
bool query(const Library& library, const char* name, Arguments... arguments) {
  auto* const function = library.find<Function>(name);
  return function != nullptr && function(arguments...) == smi::success;
}

void report_driver(const Library& library) {
  std::array<char, 256> version{};
  if (query<smi::VersionString>(library, "rsmi_version_str_get", smi::component_driver, version.data(),
                                uint32_t{version.size() - 1})) {
    Record("driver").add("version", version.data()).send();
  }
}

void add_address(Record& record, uint64_t id) {
  const auto bits = [id](int first, int count) {
    return static_cast<unsigned>((id >> first) & ((uint64_t{1} << count) - 1));
  };
  std::array<char, 32> address{};
  (void)std::snprintf(address.data(), address.size(), "%04x:%02x:%02x.%x", bits(32, 32), bits(8, 8), bits(3, 5),
                      bits(0, 3));
  record.add("pci", address.data()).add("partition", bits(28, 4));
}

void add_memory(Record& record, const Library& library, uint32_t device) {
  uint64_t bytes = 0;
  if (query<smi::Memory>(library, "rsmi_dev_memory_usage_get", device, smi::memory_vram, &bytes)) {
    record.add("memory_used", bytes);
  }
  if (query<smi::Memory>(library, "rsmi_dev_memory_total_get", device, smi::memory_vram, &bytes)) {
    record.add("memory_total", bytes);
  }
}

// MI300 has no edge sensor, and older cards have no other.
void add_temperature(Record& record, const Library& library, uint32_t device) {
  for (const uint32_t sensor : {smi::sensor_edge, smi::sensor_junction}) {
    int64_t millidegrees = 0;
    if (query<smi::Temperature>(library, "rsmi_dev_temp_metric_get", device, sensor, smi::temperature_current,
                                &millidegrees)) {
      record.add("millidegrees", millidegrees);
      return;
    }
  }
}

void add_ecc(Record& record, const Library& library, uint32_t device) {
  uint64_t blocks = 0;
  if (!query<smi::EccEnabled>(library, "rsmi_dev_ecc_enabled_get", device, &blocks)) {
    return;
  }
  record.add("ecc", (blocks & smi::block_memory_controller) != 0);

  smi::ErrorCount total;
  bool counted = false;
  for (uint64_t block = 1; block != 0; block <<= 1U) {
    smi::ErrorCount count;
    if ((blocks & block) != 0 && query<smi::EccCount>(library, "rsmi_dev_ecc_count_get", device, block, &count)) {
      total.correctable += count.correctable;
      total.uncorrectable += count.uncorrectable;
      counted = true;
    }
  }
  if (counted) {
    record.add("ecc_correctable", total.correctable).add("ecc_uncorrectable", total.uncorrectable);
  }
}

void report_gpu(const Library& library, uint32_t device) {
  uint64_t id = 0;
  if (!query<smi::PciId>(library, "rsmi_dev_pci_id_get", device, &id)) {
    return;  // Its index is not HIP's, so only the address says which GPU this is.
  }
  Record record("gpu");
  add_address(record, id);
  add_memory(record, library, device);
  add_temperature(record, library, device);
  add_ecc(record, library, device);
  record.send();
}

}  // namespace

void report_health(const std::string& smi_library) {
  // Otherwise it takes locks in /dev/shm, which stay held if the time limit ends this process.
  setenv("RSMI_MUTEX_THREAD_ONLY", "1", 1);
  const Library library(smi_library);

  announce("rsmi_init");
  require_smi_success(library, "rsmi_init", library.require<smi::Init>("rsmi_init")(0));
  report_driver(library);

  announce("reading the GPUs");
  uint32_t count = 0;
  const char* const count_devices = "rsmi_num_monitor_devices";
  require_smi_success(library, count_devices, library.require<smi::DeviceCount>(count_devices)(&count));
  for (uint32_t device = 0; device < count; ++device) {
    report_gpu(library, device);
  }
  query<smi::ShutDown>(library, "rsmi_shut_down");
}

}  // namespace rocmcheck::device
