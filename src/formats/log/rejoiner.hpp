#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "formats/log/message.hpp"

namespace rocmcheck {

// Neighbouring lines, joined as they would have been if wrapping had parted them.
struct JoinedRows {
  std::string text;
  std::uint64_t line = 0;
  std::size_t first_row_end = 0;
  std::size_t last_row_begin = 0;
};

// Word wrapping leaves no mark, and a short paste does not show a terminal's width. So each line is also offered joined
// to the one or two before it.
class Rejoiner {
 public:
  // The earlier line that this one is sure to go on from, or "".
  std::string_view opening_of(const LogMessage& message, std::uint64_t number) const;
  // The ways in which this line may end a wrapped one.
  std::vector<JoinedRows> add(std::string_view line, const LogMessage& message, std::uint64_t number);

 private:
  struct Row {
    std::string line;
    std::string text;
    std::uint64_t number = 0;
  };

  bool continues(std::string_view text, std::uint64_t number) const;
  JoinedRows joined(std::size_t first, std::string_view separator) const;

  std::vector<Row> rows_;
};

}  // namespace rocmcheck
