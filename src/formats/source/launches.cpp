#include "formats/source/launches.hpp"

#include <algorithm>

#include "util/strings.hpp"

namespace rocmcheck::source {
namespace {

// hipify cuts the settings at each comma outside round brackets, takes < for a bracket, and joins their lines.
bool spoils_settings(std::string_view code, std::string_view text) {
  const auto items = read_brackets(fmt::format("({})", code), 0).value_or(Bracketed()).items;
  const auto plain = replace_all(code, "->", "");
  return items.size() < 2 || has_match(code, R"(\{[^}()]*,|<[^>()]*,[^()]*>|^[ \t]*#)") || contains(text, "//") ||
         std::ranges::count(plain, '<') > std::ranges::count(plain, '>');
}

// hipify moves the character before the kernel's name into its macro, and brackets that name in the settings too.
bool spoils_name(std::string_view code, std::string_view text, std::size_t launch, std::string_view settings) {
  const auto statement = code.substr(0, launch).find_last_of(";{}") + 1;
  // Its macro is a statement, so it cannot be part of an expression.
  if (has_match(Span{statement, launch}.in(code), R"(\?[^)]*\z|\?[^;]*>>>|\breturn\b)")) {
    return true;
  }
  const auto names = find_matches(Span{statement, launch}.in(code), R"(([\w:#]+)\s*(?:<[^<>]*(?:<.*>)?[^<>]*>\s*)?\z)");
  if (names.empty()) {
    return trim(code.substr(0, launch)).ends_with(')');
  }
  const auto begin = statement + names[0][1].begin;
  const auto before = begin - std::min<std::size_t>(begin, 1);
  const bool joins_line =
      text[before] == '\n' && has_match(whole_lines(text, {before, before}).in(text), R"(//|\A\s*#|\\\r?$)");
  return joins_line || contains(settings, Span{before, launch}.in(text));
}

// clang takes no bare {8, 8} as a size, and hipify cuts it at the comma.
Replacements sizes_as_calls(std::string_view code, Span settings) {
  Replacements edits;
  const auto listed = fmt::format("({})", settings.in(code));
  for (const auto item : read_brackets(listed, 0).value_or(Bracketed()).items) {
    if (has_match(item.in(listed), R"(\A(?:dim3\s*)?\{[^{}]*\}\z)")) {
      const auto at = [&](std::size_t position) { return settings.begin + position - 1; };
      edits.push_back({at(item.begin), at(listed.find('{', item.begin) + 1), "dim3("});
      edits.push_back({at(item.end - 1), at(item.end), ")"});
    }
  }
  return edits;
}

}  // namespace

Replacements repair_launches(std::string_view text) {
  const auto code = contains(text, "<<<") ? live_code(text) : "";
  Replacements edits;
  for (const auto& match : find_matches(code, R"(<<<([^;]*?)>>>\s*(\(?))")) {
    const auto launch = match[0].begin;
    const auto settings = match[1].in(text);
    if (const auto calls = sizes_as_calls(code, match[1]); !calls.empty()) {
      append(edits, calls);
    } else if (match[2].in(code).empty() || spoils_settings(match[1].in(code), settings) ||
               spoils_name(code, text, launch, settings)) {
      edits.push_back({launch, match[1].begin, "<<\\\n< /* The split keeps hipify from spoiling this launch. */ "});
    }
  }
  return edits;
}

}  // namespace rocmcheck::source
