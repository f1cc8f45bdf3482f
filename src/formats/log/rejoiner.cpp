#include "formats/log/rejoiner.hpp"

#include "util/strings.hpp"

namespace rocmcheck {
namespace {

constexpr std::size_t most_rows = 3;
constexpr std::size_t narrowest_text = 28;
constexpr std::size_t narrowest_terminal = 60;
constexpr std::size_t widest_row = 260;

}  // namespace

bool Rejoiner::continues(std::string_view text, std::uint64_t number) const {
  if (rows_.empty() || rows_.back().number + 1 != number || text.empty() || text.size() > widest_row) {
    return false;
  }
  const auto& last = rows_.back();
  const auto first_word = std::min(text.find(' '), text.size());
  const bool had_no_room = last.line.size() + first_word >= narrowest_text || last.text.ends_with(':');
  return had_no_room && !starts_afresh(text);
}

std::string_view Rejoiner::opening_of(const LogMessage& message, std::uint64_t number) const {
  const bool is_open =
      !rows_.empty() && (rows_.back().text.ends_with("warning:") || rows_.back().text.ends_with("note:"));
  return is_open && continues(message.text, number) ? std::string_view(rows_.back().text) : "";
}

// A terminal cuts anywhere and adds nothing, so without a separator the rows count as they are.
JoinedRows Rejoiner::joined(std::size_t first, std::string_view separator) const {
  const auto& start = rows_[first];
  JoinedRows rows{.text = separator.empty() ? start.line.substr(start.line.rfind(start.text)) : start.text,
                  .line = start.number};
  rows.first_row_end = rows.text.size();
  for (auto next = first + 1; next < rows_.size(); ++next) {
    rows.last_row_begin = rows.text.append(separator).size();
    rows.text += separator.empty() ? rows_[next].line : rows_[next].text;
  }
  return rows;
}

std::vector<JoinedRows> Rejoiner::add(std::string_view line, const LogMessage& message, std::uint64_t number) {
  if (!continues(message.text, number)) {
    rows_.clear();
  } else if (rows_.size() == most_rows) {
    rows_.erase(rows_.begin());
  }
  if (message.text.empty() || message.text.size() > widest_row) {
    return {};
  }
  rows_.push_back({std::string(line), std::string(message.text), number});
  std::vector<JoinedRows> ways;
  for (std::size_t first = 0; first + 1 < rows_.size(); ++first) {
    ways.push_back(joined(first, " "));
    const auto width = rows_[first].line.size();
    if (width >= narrowest_terminal && line.size() <= width && rows_[rows_.size() - 2].line.size() == width) {
      ways.push_back(joined(first, ""));
    }
  }
  return ways;
}

}  // namespace rocmcheck
