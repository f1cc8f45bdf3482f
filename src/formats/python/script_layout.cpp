#include "formats/python/script_layout.hpp"

#include <algorithm>

namespace rocmcheck::python {
namespace {

// A function that imports torch has a local name for it, which has no value before that line.
Replacements import_torch_in_functions(std::string_view script, std::string_view bare) {
  Replacements edits;
  for (const auto& function : blocks_of(bare, "def")) {
    const auto body = function.body.in(bare);
    const auto imports = find_matches(body, R"(^[ \t]*import +torch\b[^.]*$)");
    if (!imports.empty() && body.find(is_rocm) < imports.front()[0].begin) {
      const auto first = function.body.begin + body.find_first_not_of(whitespace);
      const Span indent{source::whole_lines(bare, {first, first}).begin, first};
      edits.push_back({first, first, fmt::format("import torch\n{}", indent.in(script))});
    }
  }
  return edits;
}

}  // namespace

std::string bare_script(std::string_view script) {
  std::string bare(script);
  const auto* const pieces =
      R"re((#.*)|"""((?s:\\.|.)*?)"""|'''((?s:\\.|.)*?)'''|"((?:\\.|[^"\n])*)"|'((?:\\.|[^'\n])*)'|(\r))re";
  for (const auto& match : find_matches(script, pieces)) {
    for (auto group = match.begin() + 1; group != match.end(); ++group) {
      std::fill(&bare[group->begin], &bare[group->end], ' ');
    }
  }
  return bare;
}

std::size_t end_of_clause(std::string_view bare, std::size_t at, std::string_view stops) {
  for (; at < bare.size() && !contains(stops, bare.substr(at, 1)) && bare[at] != '\n'; ++at) {
    if (contains("([{", bare.substr(at, 1))) {
      at = source::read_brackets(bare, at).value_or(source::Bracketed{.close = bare.size() - 1}).close;
    } else if (bare[at] == '\\') {
      at = std::min(bare.find('\n', at), bare.size() - 1);
    }
  }
  return at;
}

std::string indent_step(std::string_view script) {
  return contains(script, "\n\t") ? "\t" : "    ";
}

// A statement of several lines needs no more indenting, since brackets join them.
Replacement only_without_rocm(std::string_view script, Span indent) {
  return {indent.end, indent.end, fmt::format("if not {}:\n{}{}", is_rocm, indent.in(script), indent_step(script))};
}

std::vector<Block> blocks_of(std::string_view bare, std::string_view keyword) {
  return collect<Block>(find_matches(bare, fmt::format(R"(^{} +(\w+))", keyword)), [&](const source::Groups& match) {
    const auto colon = std::min(end_of_clause(bare, match[0].end, ":"), bare.size() - 1);
    const auto begin = source::whole_lines(bare, {colon, colon}).end;
    const auto lines = find_matches(bare.substr(begin), R"(\A(?:[ \t)\]}].*\n?|\n)*)");
    return Block{match[1], {match[0].begin, colon}, {begin, begin + lines.front()[0].end}};
  });
}

Replacements import_torch(std::string_view script) {
  const auto bare = bare_script(script);
  const auto first_use = bare.find(is_rocm);
  const auto head = std::string_view(bare).substr(0, first_use);
  if (first_use == std::string::npos || has_match(head, R"(^import +(?:[\w. ]+, *)*torch(?:\.[\w.]+)? *(?:,|$))")) {
    return import_torch_in_functions(script, bare);
  }
  auto imports = find_matches(head, R"(^from +torch\b)");
  imports = imports.empty() ? find_matches(head, R"(^(?:import|from +[^_\s]\S* +import) )") : imports;
  const auto position = imports.empty() ? 0 : imports.front()[0].begin;
  auto edits = import_torch_in_functions(script, bare);
  edits.push_back({position, position, "import torch\n"});
  return edits;
}

bool knows_rocm(std::string_view script) {
  return has_match(script, R"(version\.hip|ROCM_HOME|IS_HIP_EXTENSION)");
}

}  // namespace rocmcheck::python
