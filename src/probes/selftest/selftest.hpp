#pragma once

#include <chrono>
#include <functional>

#include "host/host.hpp"
#include "knowledge/knowledge.hpp"
#include "model/facts.hpp"

namespace rocmcheck {

// 96 MiB of values and indices, which leaves room for the runtime's own within 256 MiB.
inline constexpr std::uint64_t default_timed_elements = std::uint64_t{1} << 23U;
inline constexpr std::uint64_t most_timed_elements = std::uint64_t{1} << 34U;

struct SelftestOptions {
  bool compile_only = false;
  bool rocm_was_named = false;
  std::optional<std::uint32_t> device;
  std::optional<std::uint64_t> elements;
  std::optional<std::chrono::seconds> time_limit;  // For each program that is run, in place of its own.
  std::function<void(std::string_view)> progress;
};

// Compiles and runs the kernels, and fills facts.selftest. The other facts must be there already.
// A stage that fails is a fact. The error is for what kept the test from being made.
Result<void> probe_selftest(const Host& host, const Knowledge& knowledge, const SelftestOptions& options, Facts& facts);

}  // namespace rocmcheck
