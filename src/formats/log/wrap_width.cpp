#include "formats/log/wrap_width.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "util/strings.hpp"

namespace rocmcheck {
namespace {

constexpr std::size_t narrowest = 40;
constexpr std::size_t widest = 320;

std::size_t characters_in(std::string_view line) {
  constexpr unsigned continuation_mask = 0xC0;
  constexpr unsigned continuation = 0x80;
  const auto starts_character = [](char c) {
    return (static_cast<unsigned char>(c) & continuation_mask) != continuation;
  };
  return static_cast<std::size_t>(std::ranges::count_if(line, starts_character));
}

// Rules and padding fill a line without being cut.
bool is_drawn_to_width(std::string_view line) {
  constexpr std::array<std::string_view, 8> endings{"====", "----", "____", "****", "!!!!", "    ", "│", "─"};
  return std::ranges::any_of(endings, [&](auto ending) { return line.ends_with(ending); });
}

// Repeats of one message have one length too, but they end alike.
std::string ending_of(std::string_view line) {
  constexpr std::size_t compared = 6;
  std::string ending(line.substr(line.size() - compared));
  std::erase_if(ending, is_digit);
  return ending;
}

}  // namespace

bool fills_width(std::string_view line, std::size_t width) {
  const bool is_full = line.size() == width || (line.size() > width && characters_in(line) == width);
  return is_full && !is_drawn_to_width(line);
}

std::size_t guess_wrap_width(std::string_view text) {
  std::map<std::size_t, std::set<std::string>, std::greater<>> endings;
  for (const auto line : split_lines(text)) {
    if (const auto width = characters_in(line); width >= narrowest && !is_drawn_to_width(line)) {
      endings[width].insert(ending_of(line));
    }
  }
  constexpr std::array<std::size_t, 4> usual_widths{80, 100, 120, 132};
  constexpr std::size_t enough_lines = 3;
  // A pasted report may have a few longer lines of prose around the wrapped part.
  std::size_t longer = 0;
  for (const auto& [width, distinct] : endings) {
    const auto needed = includes(usual_widths, width) && longer == 0 ? 2 : enough_lines * (longer + 1);
    if (width <= widest && distinct.size() >= needed) {
      return width;
    }
    longer += distinct.size();
  }
  return 0;
}

}  // namespace rocmcheck
