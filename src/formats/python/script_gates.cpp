// Ways past the tests for CUDA in a build script.

#include <algorithm>
#include <utility>

#include "formats/python/script_layout.hpp"

namespace rocmcheck::python {
namespace {

struct Statement {
  Span indent;
  std::string_view keyword;  // `if`, `elif` or `assert`, or else it is an assignment or a call.
  Span targets;              // The names that it assigns, with the equals sign, or the word `return`.
  Span value;                // The test, the assigned value or the call.
};

std::vector<Statement> statements_of(std::string_view bare) {
  std::vector<Statement> statements;
  std::size_t end = 0;
  for (const auto& match : find_matches(
           bare, R"(^([ \t]*)(?:((?:el)?if|assert)\b *|(return +|\(?\w+(?: *, *\w+)*\)? *\+?= *)|[\w.]+\())")) {
    if (match[0].begin < end) {
      continue;
    }
    const bool is_call = match[2].in(bare).empty() && match[3].in(bare).empty();
    const auto begin = is_call ? match[1].end : match[0].end;
    end = end_of_clause(bare, begin, match[2].in(bare).empty() ? "" : ":,");
    statements.push_back(
        {match[1], match[2].in(bare), match[3], {begin, begin + trim(Span{begin, end}.in(bare)).size()}});
  }
  return statements;
}

constexpr auto asks_for_cuda =
    R"(CUDA_HOME|CUDA_PATH|nvcc|version\.cuda|_get_cuda_arch_flags|cuda\.(?:is_available|device_count|get_device_\w+))";

// That pattern, with the names of the script's variables and functions that get their values from it.
std::string with_dependent_names(std::string_view script, std::string_view bare,
                                 const std::vector<Statement>& statements) {
  std::string pattern = asks_for_cuda;
  for (const auto& function : blocks_of(bare, "def")) {
    const auto text = Span{function.name.end, function.body.end}.in(script);
    pattern += has_match(text, pattern) ? fmt::format(R"(|\b{}\b)", function.name.in(bare)) : "";
  }
  for (const auto& statement : statements) {
    const auto targets = statement.targets.in(bare);
    // A list of options only holds such a value, and ROCm's build needs the rest of it.
    const bool depends = contains(targets, "=") && !statement.value.in(bare).starts_with('[') &&
                         has_match(statement.value.in(script), pattern);
    for (const auto& name : depends ? find_matches(targets, R"(\w+)") : std::vector<source::Groups>()) {
      pattern += fmt::format(R"(|\b{}\b)", name[0].in(targets));
    }
  }
  return pattern;
}

// The test fails on ROCm, or it holds there.
std::vector<Replacements> ways_to_decide(std::string_view bare, const Statement& statement) {
  const auto test = statement.value;
  const std::string_view gap = bare[test.begin - 1] == ' ' ? "" : " ";
  const auto joined = [&](const std::string& first) {
    const bool is_compound =
        has_match(test.in(bare), first.ends_with("or ") ? R"(\b(?:and|if)\b)" : R"(\b(?:or|if)\b)");
    return Replacements{{test.begin, test.begin, fmt::format("{}{}{}", gap, first, is_compound ? "(" : "")},
                        {test.end, test.end, is_compound ? ")" : ""}};
  };
  return {joined(fmt::format("not {} and ", is_rocm)),
          joined(statement.keyword.empty() ? fmt::format("bool({}) or ", is_rocm) : fmt::format("{} or ", is_rocm))};
}

// The test of each `a if test else b` in the value that depends on CUDA.
std::vector<Statement> inline_tests(std::string_view script, std::string_view bare, Span value,
                                    const std::string& needs_cuda) {
  std::vector<Statement> tests;
  for (const auto& match : find_matches(value.in(bare), R"(\bif +(.+?) +else\b)")) {
    const Span test{value.begin + match[1].begin, value.begin + match[1].end};
    if (has_match(test.in(script), needs_cuda)) {
      tests.push_back({.keyword = "if", .value = test});
    }
  }
  return tests;
}

// ROCm does without the failing part of a statement: the test of an inline `if`, some items of a list, or all of it.
std::vector<Replacements> ways_to_do_without(std::string_view script, std::string_view bare, const Statement& statement,
                                             const std::string& needs_cuda) {
  // With a macro or an extension left out, the build would succeed and be another.
  constexpr auto is_needed = R"(['"]-[DU]|define_macros|Extension\s*\(|\bsetup\s*\(|\bsources\b)";
  const auto value = statement.value;
  auto ways = collect<Replacements>(inline_tests(script, bare, value, needs_cuda),
                                    [&](const Statement& test) { return ways_to_decide(bare, test).front(); });
  if (!has_match(value.in(bare), R"(subprocess|check_output|check_call|Popen|\brun\()")) {
    ways.push_back(change_lists(script, bare, [&](const ScriptWord& word, const ScriptWord* /*previous*/) {
      const auto at = static_cast<std::size_t>(word.code.data() - script.data());
      const bool goes =
          at >= value.begin && at < value.end && has_match(word.code, needs_cuda) && !has_match(word.code, is_needed);
      return goes ? std::optional(Strings()) : std::nullopt;
    }));
  }
  if (!has_match(value.in(script), is_needed)) {
    ways.push_back({only_without_rocm(script, statement.indent)});
  }
  return ways;
}

}  // namespace

std::vector<Replacements> ways_past_cuda(std::string_view script, const std::vector<int>& failing) {
  const auto bare = bare_script(script);
  const auto statements = statements_of(bare);
  const auto needs_cuda = with_dependent_names(script, bare, statements);
  std::vector<Replacements> ways;
  for (const auto& statement : statements) {
    const auto first = source::line_number_at(script, statement.indent.begin);
    const auto last = source::line_number_at(script, statement.value.end);
    const bool fails = std::ranges::any_of(
        failing, [&](int line) { return std::cmp_less_equal(first, line) && std::cmp_less_equal(line, last); });
    // A script that does not stop may still leave its extensions out, by a test of what it has learnt about CUDA.
    const bool may_leave_out = failing.empty() && !statement.keyword.empty();
    for (const auto& test : inline_tests(script, bare, failing.empty() ? statement.value : Span(), needs_cuda)) {
      append(ways, ways_to_decide(bare, test));
    }
    if (!has_match(statement.value.in(script), fails || may_leave_out ? needs_cuda : asks_for_cuda)) {
      continue;
    }
    const bool is_truth =
        has_match(statement.value.in(bare), R"(\bis (?:not )?None|is_available\(\) *(?:$|and\b|or\b))");
    if (!statement.keyword.empty() || (is_truth && !statement.targets.in(bare).empty())) {
      append(ways, ways_to_decide(bare, statement));
    }
    if (fails && statement.keyword.empty() && !statement.targets.in(bare).starts_with("return ")) {
      append(ways, ways_to_do_without(script, bare, statement, needs_cuda));
    }
  }
  std::erase_if(ways, [](const Replacements& way) { return way.empty(); });
  return ways;
}

std::optional<std::size_t> line_of_builder_that_needs_cuda(std::string_view script) {
  for (const auto& builder : blocks_of(bare_script(script), "class")) {
    const auto body = builder.body.in(script);
    const auto uses =
        find_matches(body, R"(^[^#\n]*(?:/bin/nvcc|CUDA_HOME *[+,)]|['"]nvcc['"], *['"]-|version\.cuda\.))");
    if (has_match(builder.heading.in(script), "BuildExtension|build_ext") && !uses.empty() && !knows_rocm(body)) {
      return source::line_number_at(script, builder.body.begin + uses.front()[0].begin);
    }
  }
  return std::nullopt;
}

}  // namespace rocmcheck::python
