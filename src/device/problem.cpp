#include "device/problem.hpp"

namespace rocmcheck::device {
namespace {

// Fewer than f16 can count exactly.
constexpr int64_t row_capacity = 1500;
constexpr size_t crowded_rows = 8;
constexpr uint64_t crowded_one_in = 12;
constexpr uint64_t tie_one_in = 4;

bool stays_empty(size_t row, size_t rows) {
  return row % 7 == 3 || row == rows - 1;
}

// The crowded rows are neighbours, so that in f16 they also contend for the same words.
size_t draw_row(Random& random, const std::vector<int64_t>& counts) {
  while (true) {
    const bool crowd = counts.size() > crowded_rows && random.below(crowded_one_in) == 0;
    const size_t row = random.below(crowd ? crowded_rows : counts.size());
    if (!stays_empty(row, counts.size()) && counts[row] < row_capacity) {
      return row;
    }
  }
}

// Rows of one sign show a minimum or maximum that wrongly starts from zero.
int64_t draw_units(Random& random, size_t row, int64_t largest) {
  const auto magnitude = 1 + static_cast<int64_t>(random.below(static_cast<uint64_t>(largest)));
  const bool negative = row % 5 == 1 || (row % 5 != 2 && random.below(2) == 0);
  return negative ? -magnitude : magnitude;
}

}  // namespace

Problem make_problem(const ElementType& type, Shape shape, uint64_t seed) {
  Random random(seed);
  Problem problem{.rows = shape.rows, .index = {}, .units = {}};
  std::vector<int64_t> counts(shape.rows);
  for (size_t i = 0; i < shape.elements; ++i) {
    const size_t row = draw_row(random, counts);
    ++counts[row];
    problem.index.push_back(static_cast<int64_t>(row));
  }

  std::vector<int64_t> latest(shape.rows);
  for (const int64_t index : problem.index) {
    const auto row = static_cast<size_t>(index);
    if (latest[row] == 0 || random.below(tie_one_in) != 0) {
      latest[row] = draw_units(random, row, type.exact_units / counts[row]);
    }
    problem.units.push_back(latest[row]);
  }
  return problem;
}

std::vector<RowReference> reference_for(const Problem& problem) {
  const auto elements = static_cast<int64_t>(problem.units.size());
  std::vector<RowReference> rows(problem.rows, {.arg_min = elements, .arg_max = elements});
  for (size_t i = 0; i < problem.units.size(); ++i) {
    RowReference& row = rows[static_cast<size_t>(problem.index[i])];
    const int64_t units = problem.units[i];
    if (row.count == 0 || units < row.min) {
      row.min = units;
      row.arg_min = static_cast<int64_t>(i);
    }
    if (row.count == 0 || units > row.max) {
      row.max = units;
      row.arg_max = static_cast<int64_t>(i);
    }
    row.sum += units;
    ++row.count;
  }
  return rows;
}

Problem as_segments(const Problem& problem) {
  std::vector<std::vector<int64_t>> rows(problem.rows);
  for (size_t i = 0; i < problem.units.size(); ++i) {
    rows[static_cast<size_t>(problem.index[i])].push_back(problem.units[i]);
  }
  Problem segments{.rows = problem.rows, .index = {0}, .units = {}};
  for (const std::vector<int64_t>& row : rows) {
    segments.units.insert(segments.units.end(), row.begin(), row.end());
    segments.index.push_back(static_cast<int64_t>(segments.units.size()));
  }
  return segments;
}

}  // namespace rocmcheck::device
