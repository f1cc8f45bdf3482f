#include "formats/diagnostics.hpp"

#include <re2/re2.h>

#include <utility>

namespace rocmcheck {
namespace {

void take_note(const FileAndLine& place, const std::string& text, bool is_first, Diagnostic& error) {
  static const RE2 expanded(R"(note: expanded from macro '(\w+)')", RE2::Latin1);
  if (contains(text, "requested here") || contains(text, "in expansion of macro")) {
    error.places.insert(error.places.begin() + std::min<std::ptrdiff_t>(1, std::ssize(error.places)), place);
  }
  // Only the first note can name the macro that has the error itself.
  if (std::string name; is_first && RE2::FullMatch(text, expanded, &name)) {
    error.macro = {name, place.file};
  }
  // Which overload is missing shows only in the notes, so the first that names an argument's type joins the message.
  const auto conversion = text.find("no known conversion from '");
  if (conversion != std::string::npos && !contains(error.message, " from '")) {
    error.message += " (" + text.substr(conversion) + ")";
  }
}

}  // namespace

std::vector<Diagnostic> parse_diagnostics(std::string_view output, std::size_t most, const WarningTest& is_fatal) {
  static const RE2 included(R"((?:In file included| +) from (.+?):(\d+)(?::\d+)?[:,])", RE2::Latin1);
  static const RE2 placed(R"((\S.*?):(\d+):(?:\d+:)? +(.*))", RE2::Latin1);
  static const RE2 error(R"((?:[\w+./-]+: )?(?:fatal )?error: (.*))", RE2::Latin1);
  static const RE2 warning("warning: (.*)", RE2::Latin1);
  std::vector<Diagnostic> errors;
  // The compilers print the chain of includes before a message, and GCC the chain of templates too.
  std::vector<FileAndLine> includes;
  std::vector<FileAndLine> templates;
  bool notes_belong_to_error = false;
  bool awaits_note = false;
  std::uint64_t number = 0;
  for (const auto view : split_lines(output)) {
    ++number;
    const std::string line(view);
    FileAndLine place;
    std::string text;
    std::string message;
    if (RE2::FullMatch(line, included, &place.file, &place.line)) {
      includes.insert(line.starts_with("In") ? includes.begin() : includes.end(), place);
      continue;
    }
    const bool has_place = RE2::FullMatch(line, placed, &place.file, &place.line, &text);
    if (RE2::FullMatch(has_place ? text : line, error, &message) ||
        (is_fatal && RE2::FullMatch(text, warning, &message) && is_fatal(place, message))) {
      if (errors.size() == most) {
        break;
      }
      auto& places = errors.emplace_back(Diagnostic{number, message}).places;
      append(places, has_place ? std::vector{place} : std::vector<FileAndLine>());
      append(places, std::exchange(templates, {}));
      append(places, std::exchange(includes, {}));
      notes_belong_to_error = awaits_note = true;
    } else if (has_place && text.starts_with("warning: ")) {
      templates.clear();
      includes.clear();
      notes_belong_to_error = false;
    } else if (has_place && text.starts_with("required ")) {
      templates.push_back(place);
    } else if (has_place) {
      if (notes_belong_to_error) {
        take_note(place, text, std::exchange(awaits_note, false), errors.back());
      }
      includes.clear();
    }
  }
  return errors;
}

}  // namespace rocmcheck
