// Changes to the options and folders that a build script gives the compilers.

#include <algorithm>

#include "formats/python/script_layout.hpp"

namespace rocmcheck::python {
namespace {

ScriptWord word_at(std::string_view script, std::string_view bare, Span item) {
  ScriptWord word{.line = source::line_number_at(script, item.begin), .code = item.in(script)};
  const auto literals = find_matches(item.in(bare), R"re(\A([fr]?)(?:"( *)"|'( *)'))re");
  if (!literals.empty()) {
    const auto& parts = literals.front();
    word.text = fmt::format("{}{}", parts[2].in(item.in(script)), parts[3].in(item.in(script)));
    word.whole = parts[0].end == item.end - item.begin && parts[1].in(item.in(bare)) != "f";
  }
  return word;
}

// The items that ROCm gets, if they differ.
std::optional<Strings> changed_items(const std::vector<ScriptWord>& words, char quote, const WordChange& change) {
  Strings kept;
  bool differs = false;
  const ScriptWord* previous = nullptr;
  for (const auto& word : words) {
    const auto changed = change(word, previous);
    // A comprehension goes or stays as a whole.
    if (!word.whole && has_match(bare_script(word.code), R"(\sfor\s)")) {
      return previous == nullptr && changed == Strings() ? changed : std::nullopt;
    }
    const auto quoted = [&](const std::string& text) { return quote + text + quote; };
    differs = differs || changed;
    append(kept, changed ? collect(*changed, quoted)
                         : Strings{word.code.empty() ? quoted(word.text) : std::string(word.code)});
    previous = &word;
  }
  return differs ? std::optional(kept) : std::nullopt;
}

// `list` is the whole expression, and `items` are what ROCm gets in its place.
Replacements twin_for_rocm(std::string_view bare, Span list, const Strings& items) {
  const auto before = bare.substr(0, bare.substr(0, list.begin).find_last_not_of(whitespace) + 1);
  const auto after = trim(bare.substr(list.end, bare.find('\n', list.end) - list.end));
  const auto twin = fmt::format("[{}]", join(items, ", "));
  if (before.ends_with(fmt::format("if {} else", is_rocm))) {
    return {};
  }
  if (after.starts_with(fmt::format("if {} else", is_rocm))) {
    return {{list.begin, list.end, twin}};
  }
  const bool stands_alone = contains("=:,(", before.substr(before.size() - std::min<std::size_t>(before.size(), 1))) &&
                            (after.empty() || contains(",)}", after.substr(0, 1)));
  return {{list.begin, list.begin, fmt::format("{}{} if {} else ", stands_alone ? "" : "(", twin, is_rocm)},
          {list.end, list.end, stands_alone ? "" : ")"}};
}

// As in "-O3 -lineinfo".split().
Replacements change_split_strings(std::string_view script, std::string_view bare, const WordChange& change) {
  Replacements edits;
  for (const auto& match : find_matches(bare, R"re([=:,(+]\s*(['"]( +)['"]\.split\((?:['"] ['"])?\)))re")) {
    const auto line = source::line_number_at(script, match[1].begin);
    const auto words = collect<ScriptWord>(split_any(match[2].in(script)), [&](std::string_view word) {
      return ScriptWord{.text = std::string(word), .whole = true, .line = line};
    });
    if (const auto items = changed_items(words, bare[match[1].begin], change)) {
      append(edits, twin_for_rocm(bare, match[1], *items));
    }
  }
  return edits;
}

Replacements guard_appends(std::string_view script, std::string_view bare, const WordChange& change) {
  Replacements edits;
  std::optional<ScriptWord> previous;
  std::optional<std::string_view> guarded_indent;
  for (const auto& match : find_matches(bare, R"(^([ \t]*)[\w.\[\]"' ]+?\.append\()")) {
    const auto call = source::read_brackets(bare, match[0].end - 1);
    const auto word = call && call->items.size() == 1 ? word_at(script, bare, call->items[0]) : ScriptWord();
    const bool follows = previous && previous->line + 1 == word.line;
    const bool goes = !word.text.empty() && change(word, follows ? &*previous : nullptr) == Strings();
    // Lines that follow each other share one guard.
    if (goes && follows && guarded_indent == match[1].in(script)) {
      edits.push_back({match[1].end, match[1].end, indent_step(script)});
    } else if (goes) {
      edits.push_back(only_without_rocm(script, match[1]));
    }
    guarded_indent = goes ? std::optional(match[1].in(script)) : std::nullopt;
    previous = word;
  }
  return edits;
}

}  // namespace

Replacements change_lists(std::string_view script, std::string_view bare, const WordChange& change) {
  Replacements edits;
  for (const auto& match : find_matches(bare, R"((?:[^\w\])\s]|\b(?:return|else))\s*\[)")) {
    const auto open = match[0].end - 1;
    const auto list = source::read_brackets(bare, open);
    if (!list) {
      continue;
    }
    const auto words = collect<ScriptWord>(list->items, [&](Span item) { return word_at(script, bare, item); });
    if (const auto items =
            changed_items(words, contains(Span{open, list->close}.in(bare), "\"") ? '"' : '\'', change)) {
      append(edits, twin_for_rocm(bare, {open, list->close + 1}, *items));
    }
  }
  return edits;
}

Replacements change_words_on_rocm(std::string_view script, const WordChange& change) {
  const auto bare = bare_script(script);
  auto edits = change_lists(script, bare, change);
  append(edits, change_split_strings(script, bare, change));
  append(edits, guard_appends(script, bare, change));
  return edits;
}

Replacements add_include_folder(std::string_view script, const std::string& folder) {
  const auto bare = bare_script(script);
  const auto list = fmt::format("[{0}{1}{0}]", contains(script, "\"") ? '"' : '\'', folder);
  Replacements edits;
  for (const auto& match : find_matches(bare, R"(\bCUDAExtension\s*\()")) {
    const auto items = source::read_brackets(bare, match[0].end - 1).value_or(source::Bracketed()).items;
    const auto* given =
        first_where(items, [&](Span item) { return has_match(item.in(bare), R"(\Ainclude_dirs\s*=)"); });
    if (given != nullptr) {
      edits.push_back({given->end, given->end, " + " + list});
    } else if (!items.empty()) {
      const auto indent = Span{source::whole_lines(bare, items.back()).begin, items.back().begin}.in(script);
      const auto gap = trim(indent).empty() ? fmt::format("\n{}", indent) : " ";
      edits.push_back({items.back().end, items.back().end, fmt::format(",{}include_dirs={}", gap, list)});
    }
  }
  return edits;
}

}  // namespace rocmcheck::python
