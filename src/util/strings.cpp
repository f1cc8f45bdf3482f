#include "util/strings.hpp"

#include <algorithm>
#include <bitset>
#include <charconv>
#include <limits>
#include <numeric>

namespace rocmcheck {
namespace {

constexpr auto npos = std::string_view::npos;

}  // namespace

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i <= to.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

std::string_view trim(std::string_view text, std::string_view characters) {
  const auto first = text.find_first_not_of(characters);
  if (first == npos) {
    return {};
  }
  return text.substr(first, text.find_last_not_of(characters) - first + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (auto end = text.find(separator); end != npos; end = text.find(separator)) {
    pieces.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  pieces.push_back(text);
  return pieces;
}

std::vector<std::string_view> split_any(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  // find_first_of would call memchr for every byte.
  std::bitset<std::numeric_limits<unsigned char>::max() + 1> is_separator;
  std::ranges::for_each(separators, [&](unsigned char c) { is_separator[c] = true; });
  const auto separates = [&](unsigned char c) -> bool { return is_separator[c]; };
  for (const auto* start = std::ranges::find_if_not(text, separates); start != text.end();) {
    const auto* end = std::find_if(start, text.end(), separates);
    pieces.emplace_back(start, end);
    start = std::find_if_not(end, text.end(), separates);
  }
  return pieces;
}

std::vector<std::string_view> split_lines(std::string_view text) {
  auto lines = split(text, '\n');
  if (lines.back().empty()) {
    lines.pop_back();
  }
  for (auto& line : lines) {
    if (line.ends_with('\r')) {
      line.remove_suffix(1);
    }
  }
  return lines;
}

std::optional<std::pair<std::string_view, std::string_view>> split_once(std::string_view text,
                                                                        std::string_view separator) {
  const auto at = text.find(separator);
  if (at == npos) {
    return std::nullopt;
  }
  return std::pair{text.substr(0, at), text.substr(at + separator.size())};
}

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != npos;
}

std::string to_lower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (is_upper(c)) {
      c = static_cast<char>(c - 'A' + 'a');
    }
  }
  return lower;
}

std::string to_upper(std::string_view text) {
  std::string upper(text);
  std::ranges::transform(upper, upper.begin(),
                         [](char c) { return is_lower(c) ? static_cast<char>(c - 'a' + 'A') : c; });
  return upper;
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string replaced;
  for (auto at = text.find(from); at != npos && !from.empty(); at = text.find(from)) {
    replaced.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return replaced.append(text);
}

std::string join(const Strings& pieces, std::string_view separator) {
  std::string joined;
  for (const auto& piece : pieces) {
    if (&piece != &pieces.front()) {
      joined += separator;
    }
    joined += piece;
  }
  return joined;
}

std::string join_non_empty(Strings pieces, std::string_view separator) {
  std::erase(pieces, "");
  return join(pieces, separator);
}

std::string join_in_prose(const Strings& pieces, std::size_t limit) {
  if (pieces.size() < 2) {
    return join(pieces, "");
  }
  Strings leading = pieces;
  leading.resize(std::min(limit, pieces.size() - 1));
  const auto last = pieces.size() > limit ? fmt::format("{} more", pieces.size() - limit) : pieces.back();
  return join(leading, ", ") + " and " + last;
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::optional<std::uint64_t> parse_unsigned(std::string_view text, int base) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, base);
  if (error != std::errc() || end != text.end()) {
    return std::nullopt;
  }
  return number;
}

bool matches_glob(std::string_view text, std::string_view pattern) {
  std::size_t at = 0;
  std::size_t in_pattern = 0;
  std::size_t after_star = npos;
  std::size_t star_took_to = 0;
  while (at < text.size()) {
    const bool more_pattern = in_pattern < pattern.size();
    if (more_pattern && pattern[in_pattern] == '*') {
      after_star = ++in_pattern;
      star_took_to = at;
    } else if (more_pattern && (pattern[in_pattern] == '?' || pattern[in_pattern] == text[at])) {
      ++in_pattern;
      ++at;
    } else if (after_star != npos) {
      in_pattern = after_star;
      at = ++star_took_to;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*', in_pattern) == npos;
}

bool matches_any_glob(std::string_view text, const Strings& patterns) {
  return std::ranges::any_of(patterns, [&](const std::string& pattern) { return matches_glob(text, pattern); });
}

std::string suggestion(std::string_view word, const Strings& candidates) {
  constexpr std::size_t longest_word = 80;
  const auto lower = to_lower(word.substr(0, longest_word));
  const std::string* best = nullptr;
  std::size_t best_distance = std::max<std::size_t>(2, lower.size() / 3) + 1;
  for (const auto& candidate : candidates) {
    const auto distance = edit_distance(lower, to_lower(candidate));
    if (distance < best_distance) {
      best = &candidate;
      best_distance = distance;
    }
  }
  return best == nullptr ? "" : fmt::format(" (did you mean '{}'?)", *best);
}

}  // namespace rocmcheck
