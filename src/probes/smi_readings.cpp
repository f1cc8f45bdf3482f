#include "probes/smi_readings.hpp"

#include "probes/device_helper.hpp"

namespace rocmcheck {
namespace {

SmiGpu gpu_from(const HelperRecord& record) {
  const auto ecc = record.number("ecc");
  return {.pci_address = record.text("pci").value_or(""),
          .partition = record.number("partition").value_or(0),
          .memory_used_bytes = record.number("memory_used"),
          .memory_total_bytes = record.number("memory_total"),
          .millidegrees = record.signed_number("millidegrees"),
          .ecc = ecc ? std::optional(*ecc != 0) : std::nullopt,
          .ecc_correctable = record.number("ecc_correctable"),
          .ecc_uncorrectable = record.number("ecc_uncorrectable")};
}

}  // namespace

Result<SmiReadings> read_smi(const Host& host, const std::string& library, std::chrono::milliseconds time_limit) {
  const auto helper = find_device_helper(host);
  if (!helper) {
    return fail(helper);
  }
  const auto answer = ask_for_records(host, {.words = {*helper, "smi", library}, .time_limit = time_limit});
  if (answer.failure) {
    return fail(answer.failure->summary());
  }
  SmiReadings readings;
  for (const auto& record : answer.records) {
    if (record.kind == "driver") {
      readings.driver_version = record.text("version");
    } else if (record.kind == "gpu") {
      readings.gpus.push_back(gpu_from(record));
    }
  }
  return readings;
}

}  // namespace rocmcheck
