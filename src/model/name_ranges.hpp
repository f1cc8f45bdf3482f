#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace rocmcheck {

// A set of names that is kept and printed as Slurm's host lists are: node[001-016,018],login1.
class NameRanges {
 public:
  // False if it was there already.
  bool add(std::string_view name);
  std::string text() const;

 private:
  using Runs = std::map<std::uint64_t, std::uint64_t>;  // From first to last.
  using RunsByWidth = std::map<std::size_t, Runs>;      // Width 0 is the name with no number.

  static std::string numbers_text(const RunsByWidth& widths);

  std::map<std::pair<std::string, std::string>, RunsByWidth> families_;  // By the text before and after the number.
};

}  // namespace rocmcheck
