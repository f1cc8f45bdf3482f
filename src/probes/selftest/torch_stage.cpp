#include "probes/selftest/workbench.hpp"

namespace rocmcheck {
namespace {

// Importing torch from a cluster's file system can take minutes.
constexpr std::chrono::seconds import_time_limit{240};
constexpr std::chrono::seconds time_limit_a_device{30};

// One answer for each device that Python started on. The last also has the way that Python ended.
std::vector<ChildAnswer> split_by_device(const ChildAnswer& whole) {
  std::vector<ChildAnswer> parts(1);
  bool any_started = false;
  for (const auto& record : whole.records) {
    if (record.kind == "device" && std::exchange(any_started, true)) {
      parts.emplace_back();
    }
    parts.back().records.push_back(record);
    parts.back().seconds += static_cast<double>(record.number("milliseconds").value_or(0)) / 1000;
  }
  // The import's time counts for the first device.
  double rest = whole.seconds;
  for (auto& part : parts) {
    rest -= part.seconds;
    if (auto wrong = wrong_results_in(part.records); !wrong.empty()) {
      part.failure = {.wrong_results = std::move(wrong)};
    }
  }
  parts.front().seconds += std::max(rest, 0.0);
  if (whole.failure && whole.failure->ended_early()) {
    parts.back().messages = whole.messages;
    parts.back().failure = whole.failure;
    parts.back().failure->wrong_results = wrong_results_in(parts.back().records);
  }
  return parts;
}

ChildAnswer run_python(const Workbench& bench, const std::string& python, const std::vector<HipDevice>& devices) {
  Strings words{python, bench.file("torch_stage.py")};
  for (const auto& device : devices) {
    words.push_back(fmt::format("cuda:{}", device.index));
  }
  bench.announce(fmt::format("running torch's scatter on {} with {}", counted(devices.size(), "GPU"), python));
  const auto time_limit = import_time_limit + time_limit_a_device * static_cast<int>(devices.size());
  return ask_for_records(bench.host, bench.request(words, time_limit));
}

}  // namespace

void torch_stage(const Workbench& bench, std::vector<HipDevice> devices) {
  const auto& facts = bench.facts;
  const Stage for_all{.name = StageName::torch};
  if (!facts.torch || devices.empty()) {
    bench.record_obstacle(for_all, StageStatus::not_run, facts.torch ? StageObstacle::device : StageObstacle::torch);
    return;
  }
  if (!facts.has_rocm_torch()) {
    bench.record_obstacle(for_all, StageStatus::failed, StageObstacle::rocm_torch);
    return;
  }
  if (!facts.python || !facts.python->executable) {
    bench.record_obstacle(for_all, StageStatus::not_run, StageObstacle::interpreter);
    return;
  }
  // One process serves all the devices, since the import takes longest. Another starts where one has failed.
  const auto& python = *facts.python->executable;
  while (!devices.empty()) {
    const auto answer = run_python(bench, python, devices);
    if (std::ranges::count(answer.records, "device", &HelperRecord::kind) == 0) {
      bench.record({.name = StageName::torch, .tool = python}, answer);
      return;
    }
    for (const auto& part : split_by_device(answer)) {
      if (!devices.empty()) {
        bench.record({.name = StageName::torch, .device = devices.front().index, .tool = python}, part);
        devices.erase(devices.begin());
      }
    }
  }
}

}  // namespace rocmcheck
