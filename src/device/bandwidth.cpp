#include <algorithm>
#include <cmath>

#include "device/comparison.hpp"
#include "device/kernels.hpp"
#include "device/problem.hpp"
#include "device/record.hpp"

namespace rocmcheck::device {
namespace {

constexpr size_t elements_per_row = 64;
constexpr size_t most_rows = size_t{1} << 24;
constexpr size_t chunk_elements = size_t{1} << 18;
constexpr uint64_t largest_units = 64;
constexpr size_t warm_up_launches = 2;
constexpr size_t timed_launches = 7;

// Uploads uniformly scattered values a chunk at a time, so that the host never holds them all.
Expectation upload_values(const Operands& operands) {
  Random random(operands.elements());
  std::vector<int64_t> sums(operands.rows());
  for (size_t done = 0; done < operands.elements(); done += chunk_elements) {
    const size_t count = std::min(chunk_elements, operands.elements() - done);
    std::vector<size_t> index(count);
    std::vector<int64_t> units(count);
    for (size_t i = 0; i < count; ++i) {
      index[i] = random.below(operands.rows());
      units[i] = 1 + static_cast<int64_t>(random.below(largest_units));
      sums[index[i]] += units[i];
    }
    operands.source().write(done * f32.size, pack(f32, units).data(), count * f32.size);
    operands.index().write(done * int64.size, index.data(), count * int64.size);
  }

  Expectation expected{.type = f32, .rows = {}};
  expected.rows.reserve(sums.size());
  for (const int64_t sum : sums) {
    expected.rows.push_back(encode(f32, sum));
  }
  return expected;
}

float median_milliseconds(const Kernels& kernels, const Operands& operands) {
  const Event start(kernels.runtime());
  const Event stop(kernels.runtime());
  std::vector<float> times;
  for (size_t launch = 0; launch < warm_up_launches + timed_launches; ++launch) {
    operands.poison_outputs();
    kernels.launch("start_sum", operands, operands.rows());
    start.record();
    kernels.launch("scatter_sum", operands, operands.elements());
    stop.record();
    times.push_back(stop.milliseconds_since(start));
  }
  times.erase(times.begin(), times.begin() + warm_up_launches);
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

}  // namespace

void measure_bandwidth(const Kernels& kernels, size_t elements) {
  const std::string title = "timed scatter sum (f32, n = " + std::to_string(elements) + ")";
  announce(title);
  const size_t rows = std::clamp<size_t>(elements / elements_per_row, 1, most_rows);
  const Operands operands(kernels.runtime(), f32, elements, rows);
  const Expectation expected = upload_values(operands);

  const double milliseconds = median_milliseconds(kernels, operands);
  report_check(title, operands.out().read(), expected);
  // The least that must move: each value and index read once, and each row written once.
  const size_t bytes = (elements * (f32.size + int64.size)) + (rows * f32.size);
  Record("bandwidth")
      .add("elements", elements)
      .add("rows", rows)
      .add("bytes", bytes)
      .add("nanoseconds", std::llround(milliseconds * 1e6))
      .send();
}

}  // namespace rocmcheck::device
