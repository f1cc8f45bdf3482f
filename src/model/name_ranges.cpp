#include "model/name_ranges.hpp"

#include "util/strings.hpp"

namespace rocmcheck {
namespace {

constexpr std::string_view digits = "0123456789";

// The last number of a host's own label, not of its domain or folder.
std::string_view number_in(std::string_view name) {
  constexpr std::size_t longest = 18;
  const auto label_start = name.rfind('/') + 1;
  const auto label_end = contains(name, "#") ? std::string_view::npos : name.find('.', label_start);
  auto last = name.find_last_of(digits, label_end);
  last = last == std::string_view::npos ? name.find_last_of(digits) : last;
  if (last == std::string_view::npos) {
    return name.substr(name.size());
  }
  const auto first = name.find_last_not_of(digits, last) + 1;
  return last - first < longest ? name.substr(first, last + 1 - first) : name.substr(name.size());
}

struct Run {
  std::uint64_t first;
  std::uint64_t last;
  std::size_t width;
};

}  // namespace

bool NameRanges::add(std::string_view name) {
  const auto text = number_in(name);
  const auto number = parse_unsigned(text).value_or(0);
  auto& runs = families_[{{name.begin(), text.begin()}, {text.end(), name.end()}}][text.size()];
  auto next = runs.upper_bound(number);
  auto run = next == runs.begin() ? runs.end() : std::prev(next);
  if (run != runs.end() && run->second >= number) {
    return false;
  }
  if (run == runs.end() || run->second + 1 != number) {
    run = runs.emplace(number, number).first;
  }
  run->second = number;
  if (next != runs.end() && next->first == number + 1) {
    run->second = next->second;
    runs.erase(next);
  }
  return true;
}

std::string NameRanges::numbers_text(const RunsByWidth& widths) {
  std::vector<Run> merged;
  for (const auto& [width, runs] : widths) {
    for (const auto& [first, last] : width == 0 ? Runs() : runs) {
      // 9 runs on into 10, but not into 010.
      if (!merged.empty() && merged.back().last + 1 == first && std::to_string(first).size() == width) {
        merged.back().last = last;
      } else {
        merged.push_back({first, last, width});
      }
    }
  }
  Strings pieces;
  for (const auto& [first, last, width] : merged) {
    pieces.push_back(fmt::format("{:0{}}", first, width) + (last == first ? "" : fmt::format("-{:0{}}", last, width)));
  }
  const auto text = join(pieces, ",");
  return text.find_first_not_of(digits) == std::string_view::npos ? text : "[" + text + "]";
}

std::string NameRanges::text() const {
  Strings names;
  for (const auto& [around, widths] : families_) {
    if (widths.contains(0)) {
      names.push_back(around.first);
    }
    if (widths.rbegin()->first > 0) {
      names.push_back(around.first + numbers_text(widths) + around.second);
    }
  }
  return join(names, ",");
}

}  // namespace rocmcheck
